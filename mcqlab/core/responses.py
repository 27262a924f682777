"""Raw answers, with how each item is scored."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.forms import Forms, find_forms
from mcqlab.core.matrix import NOT_SHOWN, RIGHT, WRONG, Ints, Matrix
from mcqlab.core.words import header_key, listing

# In a matrix of choices, 0 is "not shown", and an item's options count from FIRST_OPTION.
OMITTED, FIRST_OPTION = 1, 2
# The option that stands for every answer that names none.
UNREADABLE = "(other)"
_MOST_CELLS = 500_000_000

Blanks = Literal["auto", "wrong", "missing"]
BLANK_READINGS: dict[Blanks, str] = {
    "auto": "Wrong on a person's own form, missing outside it",
    "wrong": "Always wrong",
    "missing": "Always missing",
}
# A pretest item is calibrated, and counts in no score. A dropped one is not calibrated either.
# A credited one gives a point to all who were shown it.
Scoring = Literal["scored", "pretest", "dropped", "credited"]


@dataclass(frozen=True)
class ItemAnswers:
    """Any one of `keys` is right; without keys, the item counts for nothing.

    With `select_all`, an option such as "AC" is a set that must match exactly.
    """

    item_id: str
    options: tuple[str, ...]
    keys: tuple[str, ...]
    select_all: bool = False
    option_count: int | None = None
    scoring: Scoring = "scored"

    @property
    def key(self) -> str:
        return " or ".join(self.keys)

    @property
    def chance(self) -> float | None:
        return len(self.keys) / self.option_count if self.option_count else None

    def rescored(self, keys: Sequence[str] | None = None, scoring: Scoring | None = None) -> "ItemAnswers":
        """A key that nobody chose joins the options."""
        keys = self.keys if keys is None else tuple(keys)
        options = tuple(dict.fromkeys([*self.options, *keys]))
        return replace(self, options=options, keys=keys, scoring=scoring or self.scoring)


@dataclass(frozen=True)
class Responses:
    """`people` has `person_id`, and the columns that could serve as groups. It holds no names or addresses.

    Where `is_scored`, the file held only right and wrong, and every item's options are "0" and "1".
    `form_names` has each person's form, where the file named them.
    """

    name: str
    items: tuple[ItemAnswers, ...] = field(repr=False)
    choices: Matrix = field(repr=False)
    people: pd.DataFrame = field(repr=False)
    is_scored: bool
    blank_reading: str
    notes: tuple[str, ...] = ()
    form_names: pd.Categorical | None = field(default=None, repr=False)

    @cached_property
    def item_ids(self) -> list[str]:
        return [item.item_id for item in self.items]

    @property
    def group_columns(self) -> list[str]:
        return list(self.people.columns[1:])

    @cached_property
    def forms(self) -> Forms | None:
        return find_forms(self.choices, self.form_names)

    @cached_property
    def scores(self) -> Matrix:
        """Right or wrong by each item's key, whether or not the item counts."""

        def by_choice(item: ItemAnswers) -> Ints:
            marks = [RIGHT if option in item.keys else WRONG for option in item.options]
            return np.array([NOT_SHOWN, WRONG, *marks], np.uint8)

        return self.choices.recode(list(map(by_choice, self.items)))

    @cached_property
    def digest(self) -> str:
        """Names the people and their answers, however the file was saved."""
        values = self.choices.values
        parts = (values.sorted_indices().indices, values.indptr) if self.choices.is_sparse else ()
        cells = values.sorted_indices().data if self.choices.is_sparse else values.T
        hashed = hashlib.sha256(f"{values.shape} {self.people['person_id'].tolist()}".encode())
        for array in (*(part.astype("<i8") for part in parts), np.ascontiguousarray(cells, np.uint8)):
            hashed.update(array.data)
        return hashed.hexdigest()

    @property
    def grouping_digest(self) -> int:
        """Names each person's groups and form."""
        labels = self.people.iloc[:, 1:].assign(**{"": "" if self.form_names is None else self.form_names})
        return hash((*labels.columns, pd.util.hash_pandas_object(labels).to_numpy().tobytes()))

    def group_column(self, name: str) -> str:
        """The column of that name, whatever its case or punctuation."""
        if found := next((column for column in self.group_columns if header_key(column) == header_key(name)), None):
            return found
        known = listing(self.group_columns) or "none"
        raise InputError(f"'{name}' is not among the group columns of {self.name} ({known}). Name it when reading.")

    def has_scoring(self, *kinds: Scoring) -> np.ndarray:
        """True for each item that has a key and is treated in one of these ways."""
        return np.array([bool(item.keys) and item.scoring in kinds for item in self.items], bool)

    def with_item(self, changed: ItemAnswers) -> "Responses":
        return replace(self, items=tuple(changed if item.item_id == changed.item_id else item for item in self.items))

    def with_keys(self, keys: Mapping[str, Sequence[str]]) -> "Responses":
        """The same answers, with these items' accepted options changed."""
        by_id = {item.item_id: item for item in self.items}
        for item_id, accepted in keys.items():
            if self.is_scored:
                raise InputError(f"{self.name} holds only right and wrong, so it cannot be scored by another key.")
            if item_id not in by_id or not accepted or not set(accepted) <= set(by_id[item_id].options):
                raise InputError(f"{self.name} has no item {item_id} with the option {' or '.join(accepted)}.")
            by_id[item_id] = by_id[item_id].rescored(accepted)
        return replace(self, items=tuple(by_id.values()))

    def with_options_first(self, first: Sequence[Sequence[str]]) -> "Responses":
        """The same answers, with each item's options starting with these, in this order."""
        orders = [tuple(dict.fromkeys([*own, *item.options])) for own, item in zip(first, self.items, strict=True)]
        if all(order == item.options for order, item in zip(orders, self.items, strict=True)):
            return self
        tables = [
            np.array([NOT_SHOWN, OMITTED, *(FIRST_OPTION + order.index(option) for option in item.options)], np.uint8)
            for order, item in zip(orders, self.items, strict=True)
        ]
        items = tuple(replace(item, options=order) for order, item in zip(orders, self.items, strict=True))
        return replace(self, items=items, choices=self.choices.recode(tables))

    def without_unkeyed_items(self) -> "Responses":
        keyed = np.flatnonzero([bool(item.keys) for item in self.items])
        if len(keyed) == len(self.items):
            return self
        return replace(self, items=tuple(self.items[n] for n in keyed), choices=self.choices.take(columns=keyed))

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
