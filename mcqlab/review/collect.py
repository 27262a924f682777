"""Every rule's flags in one table, worst first."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from mcqlab.core.items import Bank
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.blending import Difficulties
from mcqlab.ml.difficulty import Predictions
from mcqlab.review.flags import RULES, SEVERITIES, Flag
from mcqlab.review.observed import observed_flags
from mcqlab.review.predicted import predicted_flags
from mcqlab.review.responses import response_flags
from mcqlab.review.thresholds import Thresholds
from mcqlab.review.wording import wording_flags

COLUMNS = ["item_id", "rule", "severity", "evidence", "action"]


def flag(
    bank: Bank | Source | None = None,
    predictions: Predictions | None = None,
    analysis: Analysis | Mapping[str, Analysis] | None = None,
    *,
    difficulties: Difficulties | None = None,
    thresholds: Thresholds | None = None,
    information: bool = False,
) -> pd.DataFrame:
    """A row per flag, worst first. `information` adds findings that are too common to be flags.

    An item in an analysis is judged by its responses, not by the bank's own statistics. Several analyses are given
    by their administrations' titles, and the flags then have the column `administration`.
    """
    bank, thresholds = None if bank is None else as_bank(bank), thresholds or Thresholds()
    analyses = {"": analysis} if isinstance(analysis, Analysis) else analysis or {}
    found = [
        replace(raised, administration=title)
        for title, each in analyses.items()
        for raised in response_flags(each, thresholds)
    ]
    analysed = {item_id for each in analyses.values() for item_id in each.responses.item_ids}
    if bank:
        found += wording_flags(bank, thresholds)
        found += [
            raised for item in bank if item.item_id not in analysed for raised in observed_flags(bank, item, thresholds)
        ]
    if predictions and isinstance(analysis, Analysis):
        statistics = {**predictions.bank.statistics, **analysis.statistics}
        predictions = replace(predictions, bank=replace(predictions.bank, statistics=statistics))
    if predictions:
        found += predicted_flags(predictions, difficulties, thresholds)
    shown = sorted((raised for raised in found if information or raised.severity != "information"), key=_worst_first)
    return pd.DataFrame(
        [vars(raised) for raised in shown],
        columns=[*COLUMNS, *["administration"] * ("" not in analyses and bool(analyses))],
    )


def _worst_first(raised: Flag) -> tuple[int, int, float]:
    return SEVERITIES.index(raised.severity), list(RULES).index(raised.rule), -raised.strength
