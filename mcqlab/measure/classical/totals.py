"""Total scores and their reliability."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcqlab.core.forms import Forms
from mcqlab.core.matrix import RIGHT, Floats, Ints, Matrix, Rows
from mcqlab.core.responses import Responses


class Totals:
    """`right` and `shown` count the scored items; `points` and `possible` add those credited to everyone.

    Where people saw different items, a proportion correct stands in for the total score.
    """

    def __init__(self, responses: Responses) -> None:
        self.responses, self.scores = responses, responses.scores
        self.is_counted, self.is_credited = responses.has_scoring("scored"), responses.has_scoring("credited")
        counted = self._of(self.is_counted)
        self.right, self.shown = counted.count(RIGHT, axis=1), counted.count(None, axis=1)
        credit = self._of(self.is_credited).count(None, axis=1)
        self.points, self.possible = self.right + credit, self.shown + credit
        self.proportion: Floats = self.right / np.maximum(self.shown, 1)

    def passes(self, cut: float) -> np.ndarray:
        """`cut` is a proportion of the possible points, which holds across forms of different lengths."""
        return np.asarray(self.points / np.maximum(self.possible, 1) >= cut - 1e-9)

    @cached_property
    def forms(self) -> Forms | None:
        """Forms with the same scored items are one here, since their totals mean the same."""
        return self.responses.forms and self.responses.forms.merged(np.flatnonzero(self.is_counted | self.is_credited))

    @cached_property
    def percentile(self) -> Floats:
        """Mid-ranks from 0 to 1, so that tied people always fall in the same band."""
        _, rank, counts = np.unique(self.proportion, return_inverse=True, return_counts=True)
        return np.asarray((counts.cumsum() - counts / 2)[rank] / len(rank))

    def rest(self, item: int, rows: Rows, right: np.ndarray) -> Floats:
        """The proportion correct on a person's other scored items; NaN where there are none."""
        own = int(self.is_counted[item])
        others = self.shown[rows] - own
        return np.asarray((self.right[rows] - (right if own else 0)) / np.where(others > 0, others, np.nan))

    @cached_property
    def strata(self) -> Ints:
        """Groups within which people count as equally able: the same form and the same total."""
        if self.forms:
            groups = self.forms.of_person * (self.scores.items + 1) + self.right
        else:
            groups = np.rint(self.proportion * np.median(self.shown)).astype(int)
        return np.unique(groups, return_inverse=True)[1]

    def _of(self, chosen: np.ndarray) -> Matrix:
        return self.scores if chosen.all() else self.scores.take(columns=np.flatnonzero(chosen))


@dataclass(frozen=True)
class Reliability:
    """Of one form. `alpha_without` has a value for each of its scored items, which are at `columns`."""

    name: str
    people: int
    possible: int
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
    if not (forms := totals.responses.forms):
        return []
    return [
        _of_form(totals, name, np.flatnonzero(forms.of_person == form), holds)
        for form, (name, holds) in enumerate(zip(forms.names, forms.holds, strict=True))
        if (holds & totals.is_counted).any()
    ]


def whole_test_reliability(totals: Totals, by_form: list[Reliability]) -> Reliability | None:
    """Where everyone had the same scored items, on however many forms."""
    if not (by_form and totals.responses.forms and totals.forms and len(totals.forms.names) == 1):
        return None
    everyone = np.arange(totals.scores.people)
    return by_form[0] if len(by_form) == 1 else _of_form(totals, "", everyone, totals.responses.forms.holds[0])


def _of_form(totals: Totals, name: str, members: Ints, holds: np.ndarray) -> Reliability:
    total, columns = totals.points[members].astype(float), np.flatnonzero(holds & totals.is_counted)
    centred = total - total.mean()
    scores = totals.scores if len(members) == totals.scores.people else totals.scores.take(members)
    right = (scores.column(item)[1] == RIGHT for item in columns.tolist())
    p, covariance = np.array([(each.mean(), centred @ each / len(total)) for each in right]).T
    variances, k = p * (1 - p), len(columns)
    without = _alpha(k - 1, variances.sum() - variances, total.var() - 2 * covariance + variances)
    sd = float(total.std(ddof=1)) if len(total) > 1 else np.nan
    alpha, possible = float(_alpha(k, variances.sum(), total.var())), int(totals.possible[members[0]])
    return Reliability(name, len(total), possible, columns, float(total.mean()), sd, alpha, without)


def _alpha(items: int, item_variance: Floats | float, total_variance: Floats | float) -> Floats:
    """k/(k - 1) · (1 - Σ item variances / total variance)"""
    variance = np.where((np.asarray(total_variance) > 1e-9) & (items > 1), total_variance, np.nan)
    return np.asarray(items / max(items - 1, 1) * (1 - item_variance / variance))
