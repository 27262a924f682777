"""What holds forms, and a sample and its anchors, on one scale."""

import numpy as np
from numpy.typing import NDArray

from mcqlab.core.forms import Forms, connected_sets, weakest_link
from mcqlab.core.matrix import Floats, Ints, Matrix
from mcqlab.core.words import counted
from mcqlab.measure.irt.em import Solution
from mcqlab.measure.irt.structure import likelihood_terms

_FEWEST_PER_FORM = 20
_FEWEST_COMMON_ITEMS = 5


def connect_forms(scores: Matrix, forms: Forms | None, anchors: Ints) -> tuple[Ints, Ints | None, list[str]]:
    """Each item's connected set; each person's form, if each form can have a mean of its own; and any warning."""
    sets = np.zeros(scores.items, np.intp) if scores.is_complete else connected_sets(scores, anchors)
    if scores.is_complete or sets.any():
        return sets, None, []
    if forms is None or len(forms.holds) == 1 or not forms.holds.any(1).all():
        return sets, None, []
    common = weakest_link(forms, anchors)
    warning = f"Weak link: the forms have only {counted(common, 'item')} in common, so comparisons are rough."
    is_large = np.bincount(forms.of_person).min() >= _FEWEST_PER_FORM
    return sets, forms.of_person if is_large else None, [warning] if common < _FEWEST_COMMON_ITEMS else []


def anchor_drift(solution: Solution, is_anchor: NDArray[np.bool_], sd: float) -> dict[str, Floats]:
    """How much harder each anchor would be if set free, beyond the median anchor; and that figure's error."""
    if is_anchor.sum() < 3:
        return {}
    x = solution.x.copy()
    for _ in range(10):
        gradient, information = likelihood_terms(x, solution.nodes, solution.counts)
        precision = np.maximum(information[:, 1, 1], 1e-9)
        x[:, 1] += np.clip(gradient[:, 1] / precision, -1, 1)
    drift = np.where(is_anchor, (solution.x[:, 1] - x[:, 1]) * sd / x[:, 0], np.nan)
    error = np.where(is_anchor, sd / np.abs(x[:, 0]) / np.sqrt(precision), np.nan)
    # The median's own variance is π/2 that of a mean.
    of_median = np.pi / 2 * np.nanmedian(error) ** 2 / is_anchor.sum()
    return {"drift": drift - np.nanmedian(drift), "se_drift": np.sqrt(error**2 + of_median)}
