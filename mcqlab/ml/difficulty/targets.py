"""What a model is trained to predict, from the statistics a bank has."""

import math
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mcqlab.core.items import Bank, Item

Target = Literal["b", "logit"]
# A true minus sign, since a spreadsheet takes a cell that starts with a hyphen for a formula.
SCALES: dict[Target, str] = {"b": "IRT b", "logit": "−logit p"}


def observed_difficulty(bank: Bank, item: Item, target: Target) -> float | None:
    """IRT b, or -logit p with p = (k + 0.5)/(n + 1) from counts, else clipped to 0.01-0.99."""
    if target == "b":
        return bank.statistics_of(item).difficulty
    if (p := bank.observed_p(item)) is None:
        return None
    n = bank.statistics_of(item).respondents
    p = (p * n + 0.5) / (n + 1) if n else min(max(p, 0.01), 0.99)
    return math.log((1 - p) / p)


def observed_difficulties(bank: Bank, target: Target) -> NDArray[np.float64]:
    return np.array([observed_difficulty(bank, item, target) for item in bank], dtype=float)


def labelled(bank: Bank, target: Target) -> Bank:
    """The items whose difficulty is known, in an order that does not depend on the file's."""
    known = [item for item in bank if observed_difficulty(bank, item, target) is not None]
    return bank.with_items(sorted(known, key=lambda item: (item.fingerprint, item.item_id)))


def choose_target(bank: Bank) -> Target:
    """IRT b where the bank has it, unless p-values cover over twice as many items."""
    with_b = sum(bank.statistics_of(item).difficulty is not None for item in bank)
    return "b" if with_b and 2 * with_b >= sum(bank.observed_p(item) is not None for item in bank) else "logit"
