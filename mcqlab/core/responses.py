"""Raw answers with their keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.matrix import NOT_SHOWN, RIGHT, WRONG, Ints, Matrix

# In a matrix of choices, 0 is "not shown", and an item's options count from FIRST_OPTION.
OMITTED, FIRST_OPTION = 1, 2
_MOST_CELLS = 500_000_000

Blanks = Literal["auto", "wrong", "missing"]
BLANK_READINGS: dict[Blanks, str] = {
    "auto": "Wrong on a person's own form, missing outside it",
    "wrong": "Always wrong",
    "missing": "Always missing",
}


@dataclass(frozen=True)
class ItemAnswers:
    """Any one of `keys` is right. With `select_all`, an option such as "AC" is a set that must match exactly."""

    item_id: str
    options: tuple[str, ...]
    keys: tuple[str, ...]
    select_all: bool = False
    option_count: int | None = None

    @property
    def key(self) -> str:
        return " or ".join(self.keys)

    @property
    def chance(self) -> float | None:
        return len(self.keys) / self.option_count if self.option_count else None


@dataclass(frozen=True)
class Responses:
    """`people` has `person_id`, and the columns that could serve as groups. It holds no names or addresses.

    Where `is_scored`, the file held only right and wrong, and every item's options are "0" and "1".
    """

    name: str
    items: tuple[ItemAnswers, ...] = field(repr=False)
    choices: Matrix = field(repr=False)
    people: pd.DataFrame = field(repr=False)
    is_scored: bool
    blank_reading: str
    notes: tuple[str, ...] = ()

    @property
    def item_ids(self) -> list[str]:
        return [item.item_id for item in self.items]

    @property
    def group_columns(self) -> list[str]:
        return list(self.people.columns[1:])

    @cached_property
    def scores(self) -> Matrix:
        return self.choices.recode(
            [
                np.array(
                    [NOT_SHOWN, WRONG, *(RIGHT if name in item.keys else WRONG for name in item.options)], np.uint8
                )
                for item in self.items
            ]
        )

    def with_keys(self, keys: Mapping[str, Sequence[str]]) -> "Responses":
        """The same answers, with these items' accepted options changed."""
        by_id = {item.item_id: item for item in self.items}
        for item_id, accepted in keys.items():
            if self.is_scored:
                raise InputError(f"{self.name} holds only right and wrong, so it cannot be scored by another key.")
            if item_id not in by_id or not accepted or not set(accepted) <= set(by_id[item_id].options):
                raise InputError(f"{self.name} has no item {item_id} with the option {' or '.join(accepted)}.")
            by_id[item_id] = replace(by_id[item_id], keys=tuple(accepted))
        return replace(self, items=tuple(by_id.values()))

    def with_blanks(self, blanks: Blanks) -> "Responses":
        if blanks == "auto":
            return self
        if blanks == "missing":
            tables = [self._codes(item) * (self._codes(item) != OMITTED) for item in self.items]
            return replace(self, choices=self.choices.recode(tables), blank_reading="Every blank counts as missing.")
        if self.choices.people * self.choices.items > _MOST_CELLS:
            raise InputError(f"{self.name} has too many blanks to count them all as wrong.")
        choices = Matrix(np.maximum(self.choices.dense(), OMITTED))
        return replace(self, choices=choices, blank_reading="Every blank counts as wrong.")

    def _codes(self, item: ItemAnswers) -> Ints:
        return np.arange(FIRST_OPTION + len(item.options), dtype=self.choices.values.dtype)
