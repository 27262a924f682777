"""Who was shown which items, and whether that joins everyone on one scale."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from mcqlab.core.matrix import NOT_SHOWN, Ints, Matrix, Rows

# More patterns of answers than this, without names to vouch for them, are an adaptive test or a random draw.
MOST_UNNAMED_FORMS = 20


@dataclass(frozen=True)
class Forms:
    """Each form's name, each person's form, and a forms x items table of what each holds."""

    names: tuple[str, ...]
    of_person: Ints
    holds: np.ndarray

    def merged(self, columns: Rows = slice(None)) -> "Forms":
        """Over these items only, with forms that hold the same ones taken as one."""
        holds = self.holds[:, columns]
        _, firsts, kind = np.unique(holds, axis=0, return_index=True, return_inverse=True)
        order = firsts.argsort()
        names = tuple(self.names[first] for first in firsts[order])
        return Forms(names, order.argsort()[kind.ravel()][self.of_person], holds[firsts[order]])


def patterns(matrix: Matrix) -> tuple[Ints, Ints, Ints]:
    """For the distinct sets of items shown: the first person with each, each person's set, and each set's size."""
    if matrix.is_complete:
        return np.zeros(1, np.intp), np.zeros(matrix.people, np.intp), np.array([matrix.people])
    weights = np.random.default_rng(0).integers(1, 2**62, matrix.items, dtype=np.uint64)
    marks = np.zeros(matrix.people, np.uint64)
    for item, weight in enumerate(weights):
        marks[matrix.column(item)[0]] += weight
    return np.unique(marks, return_index=True, return_inverse=True, return_counts=True)[1:]


def find_forms(matrix: Matrix, names: pd.Categorical | None = None) -> Forms | None:
    """By each person's form's name, or else by the items shown. None where there are no fixed forms."""
    if names is None and len(np.unique(matrix.count(None, axis=1))) > MOST_UNNAMED_FORMS:
        return None
    firsts, pattern, _ = patterns(matrix)
    if names is not None and not names.isna().any():
        _, first_of_name, of_person = np.unique(names.codes, return_index=True, return_inverse=True)
        is_fixed = np.array_equal(pattern[first_of_name][of_person], pattern)
        # A name for each person or two is a serial number, not a form.
        if is_fixed and len(first_of_name) <= max(MOST_UNNAMED_FORMS, matrix.people / 2):
            return Forms(tuple(names[first_of_name]), of_person, _shown(matrix, first_of_name))
    if len(firsts) > MOST_UNNAMED_FORMS:
        return None
    order = firsts.argsort()
    of_person = order.argsort()[pattern]
    return Forms(_name_patterns(of_person, len(firsts), names), of_person, _shown(matrix, firsts[order]))


def connected_sets(matrix: Matrix, joined: Ints) -> Ints:
    """A number per item, shared by items that test takers connect. The `joined` items are known to share a scale."""
    shown = matrix.values != NOT_SHOWN
    # Most dense designs are connected within two steps of the first item, which is far cheaper to show.
    if not matrix.is_sparse and shown[shown[:, shown.any(0).argmax()]].any(0).all():
        return np.zeros(matrix.items, np.intp)
    link = sparse.csr_array(np.isin(np.arange(matrix.items), joined)[None])
    edges = sparse.vstack([sparse.csr_array(shown), link]).tocsr()
    labels = connected_components(sparse.block_array([[None, edges], [edges.T, None]]), directed=False)[1]
    return np.unique(labels[edges.shape[0] :], return_inverse=True)[1]


def weakest_link(forms: Forms, joined: Ints) -> int:
    """The fewest common items that the best chain through all the forms has to rely on."""
    holds = forms.holds.astype(int)
    anchors = holds[:, joined].sum(1)
    common = np.maximum(holds @ holds.T, np.minimum.outer(anchors, anchors))
    counts = np.unique(common)[::-1]
    return int(next(count for count in counts if connected_components(common >= count, directed=False)[0] == 1))


def _shown(matrix: Matrix, people: Ints) -> np.ndarray:
    return np.asarray(matrix.take(people).dense() != NOT_SHOWN)


def _name_patterns(of_person: Ints, count: int, names: pd.Categorical | None) -> tuple[str, ...]:
    """After the form that most of a pattern's takers were given, if that tells the patterns apart."""
    if names is not None:
        usual = [pd.Series(names[of_person == form]).mode().tolist()[:1] for form in range(count)]
        if len(distinct := dict.fromkeys(name for found in usual for name in found)) == count:
            return tuple(distinct)
    return tuple(f"Form {number}" for number in range(1, count + 1))
