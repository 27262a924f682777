"""Each item's difficulty and discrimination."""

from typing import Any

import numpy as np
import pandas as pd

from mcqlab.core.matrix import RIGHT, Floats
from mcqlab.core.proportions import Z_95, wilson_interval
from mcqlab.measure.classical.totals import Reliability, Totals

_TAIL = 0.27


def item_statistics(totals: Totals, forms: list[Reliability]) -> pd.DataFrame:
    """A row per item, with 95% intervals. `undefined` says why a correlation is missing."""
    table = pd.DataFrame(statistics_of_item(totals, item) for item in range(totals.scores.items))
    table.insert(2, "p_low", np.nan)
    table.insert(3, "p_high", np.nan)
    table["p_low"], table["p_high"] = wilson_interval(table["p_value"], table["n"].where(table["n"] > 0))
    without = np.full(len(table), np.nan)
    # An item on several forms gets the figure of the largest.
    for form in sorted(forms, key=lambda form: form.people):
        without[form.columns] = form.alpha_without
    table.insert(8, "alpha_without", without)
    return table


def statistics_of_item(totals: Totals, item: int) -> dict[str, Any]:
    rows, values = totals.scores.column(item)
    right = values == RIGHT
    r, low, high = _correlation(right, totals.rest(item, rows, right))
    upper, lower = right[totals.percentile[rows] > 1 - _TAIL], right[totals.percentile[rows] < _TAIL]
    return {
        "n": len(right),
        "p_value": right.mean() if len(right) else np.nan,
        "item_rest": r,
        "item_rest_low": low,
        "item_rest_high": high,
        "upper_lower": upper.mean() - lower.mean() if len(upper) and len(lower) else np.nan,
        "undefined": _why_undefined(right) if np.isnan(r) else "",
    }


def _correlation(right: np.ndarray, rest: Floats) -> tuple[float, float, float]:
    """Fisher's interval assumes normal data and is too narrow for easy or hard items; this one uses the moments."""
    if (is_alone := np.isnan(rest)).any():
        right, rest = right[~is_alone], rest[~is_alone]
    if len(right) < 2 or right.all() or not right.any() or np.ptp(rest) == 0:
        return np.nan, np.nan, np.nan
    p, n = right.mean(), len(right)
    x, y = (right - p) / np.sqrt(p * (1 - p)), (rest - rest.mean()) / rest.std()
    r = float(np.clip(x @ y / n, -1, 1))
    if n < 5 or abs(r) > 1 - 1e-9:
        return r, -1.0, 1.0
    influence = x * y - r / 2 * (x * x + y * y)
    # With only a few in the smaller group, the moments themselves are too uncertain to narrow it.
    error = np.sqrt(influence @ influence / n / (n - 3)) / (1 - r**2)
    error = error if min(p, 1 - p) * n >= 20 else max(error, 1 / np.sqrt(n - 3))
    low, high = np.tanh(np.arctanh(r) + Z_95 * error * np.array([-1, 1]))
    return r, low, high


def _why_undefined(right: np.ndarray) -> str:
    if not len(right):
        return "Undefined: nobody was shown it."
    if right.all() or not right.any():
        return f"Undefined: everyone got it {'right' if right.all() else 'wrong'}."
    return "Undefined: the scores on the other items do not vary."
