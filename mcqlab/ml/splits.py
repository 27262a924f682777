"""Splits that keep a family, and duplicates, on one side."""

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold

from mcqlab.core.errors import InputError
from mcqlab.core.identity import related_groups
from mcqlab.core.items import Bank

FOLDS = 5


def assign_folds(bank: Bank, seed: int, folds: int = FOLDS) -> NDArray[np.intp]:
    """Each item's fold."""
    groups = related_groups(bank.items)
    if (count := len(set(groups))) < folds:
        raise InputError(
            f"{bank.name} has too few families ({count}) to test on items that the model has not met: {folds} are "
            "needed. A family should hold versions of one item, not a whole topic."
        )
    # GroupKFold's own shuffle gives up on folds of equal size, so the groups are renumbered at random instead.
    renumbered = np.random.default_rng(seed).permutation(count)[groups]
    fold_of_item = np.empty_like(groups)
    for fold, (_, held_out) in enumerate(GroupKFold(folds).split(groups, groups=renumbered)):
        fold_of_item[held_out] = fold
    return fold_of_item


def split_three_ways(bank: Bank, seed: int) -> tuple[Bank, Bank, Bank]:
    """Training, validation and test items, 65/15/20."""
    rest, test = _split(bank, assign_folds(bank, seed) == 0)
    return *split_off_validation(rest, seed), test


def split_off_validation(bank: Bank, seed: int) -> tuple[Bank, Bank]:
    """Training and validation items, 65 to 15, which is 13 to 3."""
    return _split(bank, assign_folds(bank, seed, folds=16) < 3)


def _split(bank: Bank, is_held_out: NDArray[np.bool_]) -> tuple[Bank, Bank]:
    return bank.subset(np.flatnonzero(~is_held_out)), bank.subset(np.flatnonzero(is_held_out))
