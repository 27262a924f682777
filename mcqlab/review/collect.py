"""Every rule's flags in one table, worst first."""

from dataclasses import replace

import pandas as pd

from mcqlab.core.items import Bank
from mcqlab.formats.banks import as_bank
from mcqlab.formats.tables import Source
from mcqlab.measure.analysis import Analysis
from mcqlab.measure.analysis.observed import with_observations
from mcqlab.measure.blending import Estimates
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
    analysis: Analysis | None = None,
    *,
    estimates: Estimates | None = None,
    thresholds: Thresholds | None = None,
    information: bool = False,
) -> pd.DataFrame:
    """A row per flag, worst first. `information` adds findings that are too common to be flags.

    An item in the analysis is judged by its responses, not by the bank's own statistics.
    """
    bank = None if bank is None else as_bank(bank)
    thresholds = thresholds or Thresholds()
    found = list(response_flags(analysis, thresholds)) if analysis else []
    analysed = set(analysis.responses.item_ids if analysis else ())
    if bank:
        found += wording_flags(bank, thresholds)
        found += [
            raised for item in bank if item.item_id not in analysed for raised in observed_flags(item, thresholds)
        ]
    if predictions and analysis:
        predictions = replace(predictions, bank=with_observations(predictions.bank, analysis))
    if predictions:
        found += predicted_flags(predictions, estimates, thresholds)
    shown = sorted((raised for raised in found if information or raised.severity != "information"), key=_worst_first)
    return pd.DataFrame([vars(raised) for raised in shown], columns=COLUMNS)


def _worst_first(raised: Flag) -> tuple[int, int, float]:
    return SEVERITIES.index(raised.severity), list(RULES).index(raised.rule), -raised.strength
