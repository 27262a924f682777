"""Splits that keep a family, and duplicates, on one side."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mcqlab.core.errors import InputError
from mcqlab.core.identity import related_groups
from mcqlab.core.items import Item

FOLDS = 5


def assign_folds(items: Sequence[Item], seed: int, folds: int = FOLDS) -> NDArray[np.intp]:
    """Each item's fold. Groups are dealt in random order, each to the smallest fold so far."""
    groups = related_groups(items)
    sizes = np.bincount(groups)
    if len(sizes) < folds:
        raise InputError(
            f"These items form only {len(sizes)} families, and {folds} are needed to test on items that the "
            "model has not met. A family should hold versions of one item, not a whole topic."
        )
    fold_of_group = np.empty_like(sizes)
    filled = np.zeros(folds, dtype=int)
    for group in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of_group[group] = filled.argmin()
        filled[fold_of_group[group]] += sizes[group]
    return fold_of_group[groups]


def paper_split(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item], list[Item]]:
    """Training, validation and test items, 65/15/20."""
    rest, test = _part(items, assign_folds(items, seed) == 0)
    return *validation_split(rest, seed), test


def validation_split(items: Sequence[Item], seed: int) -> tuple[list[Item], list[Item]]:
    """Training and validation items, 65 to 15, which is 13 to 3."""
    return _part(items, assign_folds(items, seed, folds=16) < 3)


def _part(items: Sequence[Item], chosen: NDArray[np.bool_]) -> tuple[list[Item], list[Item]]:
    others, picked = ([items[row] for row in np.flatnonzero(side).tolist()] for side in (~chosen, chosen))
    return others, picked
