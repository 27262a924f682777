"""Total scores and their reliability."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcqlab.core.forms import Forms, find_forms
from mcqlab.core.matrix import RIGHT, Floats, Ints, Matrix, Rows


class Totals:
    """Where people saw different items, a proportion correct stands in for the total score."""

    def __init__(self, scores: Matrix) -> None:
        self.scores = scores
        self.right, self.shown = scores.count(RIGHT, axis=1), scores.count(None, axis=1)
        self.proportion: Floats = self.right / np.maximum(self.shown, 1)

    @cached_property
    def forms(self) -> Forms | None:
        return find_forms(self.scores)

    @cached_property
    def percentile(self) -> Floats:
        """Mid-ranks from 0 to 1, so that tied people always fall in the same band."""
        _, level, counts = np.unique(self.proportion, return_inverse=True, return_counts=True)
        return np.asarray((counts.cumsum() - counts / 2)[level] / len(level))

    def rest(self, rows: Rows, right: np.ndarray) -> Floats:
        """The proportion correct on a person's other items; NaN where there are none."""
        others = self.shown[rows] - 1
        return np.asarray((self.right[rows] - right) / np.where(others > 0, others, np.nan))

    @cached_property
    def strata(self) -> Ints:
        """Levels within which people count as equally able: the same form and the same total."""
        if self.forms:
            levels = self.forms.of_person * (self.scores.items + 1) + self.right
        else:
            levels = np.rint(self.proportion * np.median(self.shown)).astype(int)
        return np.unique(levels, return_inverse=True)[1]


@dataclass(frozen=True)
class Reliability:
    """Of one form. `alpha_without` has a value for each of its items, which are at `columns`."""

    people: int
    columns: Ints
    mean: float
    sd: float
    alpha: float
    alpha_without: Floats

    @property
    def sem(self) -> float:
        return float(self.sd * np.sqrt(1 - self.alpha)) if self.alpha >= 0 else np.nan


def reliability(totals: Totals) -> list[Reliability]:
    """Cronbach's alpha needs a fixed form, so there is one for each form, and none for an adaptive test."""
    if not (forms := totals.forms):
        return []
    return [
        _of_form(totals, forms.of_person == form, np.flatnonzero(holds))
        for form, holds in enumerate(forms.holds)
        if holds.any()
    ]


def _of_form(totals: Totals, members: np.ndarray, columns: Ints) -> Reliability:
    total = totals.right[members].astype(float)
    centred = total - total.mean()
    scores = totals.scores if totals.scores.is_complete else totals.scores.take(np.flatnonzero(members), columns)
    right = (scores.column(item)[1] == RIGHT for item in range(len(columns)))
    p, covariance = np.array([(each.mean(), centred @ each / len(total)) for each in right]).T
    variances, k = p * (1 - p), len(columns)
    without = _alpha(k - 1, variances.sum() - variances, total.var() - 2 * covariance + variances)
    sd = float(total.std(ddof=1)) if len(total) > 1 else np.nan
    return Reliability(
        len(total), columns, float(total.mean()), sd, float(_alpha(k, variances.sum(), total.var())), without
    )


def _alpha(items: int, item_variance: Floats | float, total_variance: Floats | float) -> Floats:
    """k/(k - 1) · (1 - Σ item variances / total variance)"""
    variance = np.where((np.asarray(total_variance) > 1e-9) & (items > 1), total_variance, np.nan)
    return np.asarray(items / max(items - 1, 1) * (1 - item_variance / variance))
