"""Every rule's flags in one table, worst first."""

import pandas as pd

from mcqlab.bank import Bank
from mcqlab.difficulty import Predictions
from mcqlab.review.flags import RULES, SEVERITIES, Flag
from mcqlab.review.observed import observed_flags
from mcqlab.review.predicted import predicted_flags
from mcqlab.review.thresholds import Thresholds
from mcqlab.review.wording import wording_flags

COLUMNS = ["item_id", "rule", "severity", "evidence", "action"]


def flag(
    bank: Bank,
    predictions: Predictions | None = None,
    *,
    thresholds: Thresholds | None = None,
    information: bool = False,
) -> pd.DataFrame:
    """A row per flag, worst first. `information` adds findings that are too common to be flags."""
    thresholds = thresholds or Thresholds()
    found = list(wording_flags(bank, thresholds))
    found += [raised for item in bank for raised in observed_flags(item, thresholds)]
    if predictions:
        found += predicted_flags(predictions, thresholds)
    shown = sorted((raised for raised in found if information or raised.severity != "information"), key=_worst_first)
    return pd.DataFrame([vars(raised) for raised in shown], columns=COLUMNS)


def _worst_first(raised: Flag) -> tuple[int, int, float]:
    return SEVERITIES.index(raised.severity), list(RULES).index(raised.rule), -raised.strength
