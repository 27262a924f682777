"""Who was shown which items, and whether that joins everyone on one scale."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mcqlab.core.matrix import NOT_SHOWN, Ints, Matrix

MOST_FORMS = 20


@dataclass(frozen=True)
class Forms:
    """Each person's form, and a forms x items table of what each holds."""

    of_person: Ints
    holds: np.ndarray


def patterns(matrix: Matrix) -> tuple[Ints, Ints, Ints]:
    """For the distinct sets of items shown: the first person with each, each person's set, and each set's size."""
    weights = np.random.default_rng(0).integers(1, 2**62, matrix.items, dtype=np.uint64)
    marks = np.zeros(matrix.people, np.uint64)
    for item, weight in enumerate(weights):
        marks[matrix.column(item)[0]] += weight
    return np.unique(marks, return_index=True, return_inverse=True, return_counts=True)[1:]


def find_forms(matrix: Matrix) -> Forms | None:
    """None where there are no fixed forms to speak of, as in an adaptive test."""
    if matrix.is_complete:
        return Forms(np.zeros(matrix.people, np.intp), np.ones((1, matrix.items), bool))
    if len(np.unique(matrix.count(None, axis=1))) > MOST_FORMS:
        return None
    firsts, of_person, _ = patterns(matrix)
    if len(firsts) > MOST_FORMS:
        return None
    order = firsts.argsort()
    return Forms(order.argsort()[of_person], matrix.take(firsts[order]).dense() != NOT_SHOWN)


def separate_sets(matrix: Matrix, joined: Ints) -> int:
    """How many sets of items have no test taker in common. The `joined` items are known to share a scale."""
    shown = matrix.values != NOT_SHOWN
    if not matrix.is_sparse:
        # Most dense designs are linked within two steps of the first item, which is far cheaper to show.
        reached = shown[shown[:, shown.any(0).argmax()]].any(0)
        if reached.all():
            return 1
    link = sparse.csr_array(np.isin(np.arange(matrix.items), joined)[None])
    edges = sparse.vstack([sparse.csr_array(shown), link]).tocsr()
    labels = connected_components(sparse.block_array([[None, edges], [edges.T, None]]), directed=False)[1]
    return len(set(labels[edges.shape[0] :][matrix.count(None, axis=0) > 0]))


def weakest_link(forms: Forms, joined: Ints) -> int:
    """The fewest common items that the best chain through all the forms has to rely on."""
    holds = forms.holds.astype(int)
    anchors = holds[:, joined].sum(1)
    common = np.maximum(holds @ holds.T, np.minimum.outer(anchors, anchors))
    levels = np.unique(common)[::-1]
    return int(next(level for level in levels if connected_components(common >= level, directed=False)[0] == 1))
