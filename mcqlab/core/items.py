"""Items and the bank that holds them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest

import pandas as pd

from mcqlab.core.statistics import NO_STATISTICS, Statistics

LETTERS = "ABCDEFGHIJ"
TEXT_COLUMNS = ("family", "subject", "grade", "level", "split", "annotated_by", "passage")
NUMBER_COLUMNS = ("difficulty", "discrimination", "guessing", "p_value", "sample_size")
OPTION_COLUMNS = ("count", "share", "rationale", "estimate")


def digest(value: object) -> str:
    """A stable name for anything that JSON can write."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def squash(text: str) -> str:
    """Text with its spacing made regular. Case is kept: Co and CO differ."""
    return " ".join(text.split())


@dataclass(frozen=True)
class Option:
    letter: str
    text: str
    is_key: bool = False
    rationale: str = ""
    estimate: float | None = None


@dataclass(frozen=True)
class Item:
    """A multiple-choice item. Where several options are keys, any one of them is right."""

    item_id: str
    stem: str
    options: tuple[Option, ...]
    passage: str = ""
    family: str = ""
    subject: str = ""
    grade: str = ""
    level: str = ""
    split: str = ""
    annotated_by: str = ""
    extra: Mapping[str, str] = field(default_factory=dict)

    @property
    def keys(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if option.is_key)

    @property
    def distractors(self) -> tuple[Option, ...]:
        return tuple(option for option in self.options if not option.is_key)

    @property
    def key_letters(self) -> tuple[str, ...]:
        return tuple(option.letter for option in self.keys)

    @property
    def key(self) -> str:
        return " or ".join(self.key_letters)

    @property
    def option_texts(self) -> dict[str, str]:
        """By letter."""
        return {option.letter: option.text for option in self.options}

    @property
    def chance(self) -> float:
        return len(self.keys) / len(self.options)

    @property
    def prompt(self) -> str:
        """All that a test taker reads before the options."""
        return f"{self.passage}\n{self.stem}".strip()

    @property
    def has_estimates(self) -> bool:
        return all(option.estimate is not None for option in self.options)

    @property
    def has_rationales(self) -> bool:
        return all(option.rationale for option in self.options)

    def with_keys(self, letters: Collection[str]) -> "Item":
        return replace(self, options=tuple(replace(option, is_key=option.letter in letters) for option in self.options))

    @cached_property
    def fingerprint(self) -> str:
        """Equal for items with the same words, whatever their id, key or order of options."""
        return digest([squash(self.prompt), sorted(squash(option.text) for option in self.options)])

    @property
    def derived_id(self) -> str:
        """The id of an item whose file gives it none."""
        return f"Q-{self.fingerprint[:8]}"

    @property
    def has_derived_id(self) -> bool:
        """Further copies of such an item are numbered after it."""
        return self.derived_id in (self.item_id, self.item_id.rpartition("-")[0])


@dataclass(frozen=True)
class Bank:
    """`statistics` has, by id, those of the items that have any."""

    items: tuple[Item, ...]
    name: str = "bank"
    statistics: Mapping[str, Statistics] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.items)

    def __iter__(self) -> Iterator[Item]:
        return iter(self.items)

    def __getitem__(self, item_id: str) -> Item:
        return self.by_id[item_id]

    def __repr__(self) -> str:
        return f"Bank({self.name!r}, {len(self)} items)"

    @cached_property
    def by_id(self) -> dict[str, Item]:
        return {item.item_id: item for item in self.items}

    def subset(self, positions: Iterable[int]) -> "Bank":
        return self.with_items(self.items[position] for position in positions)

    def with_items(self, items: Iterable[Item]) -> "Bank":
        return replace(self, items=tuple(items))

    def statistics_of(self, item: Item) -> Statistics:
        return self.statistics.get(item.item_id, NO_STATISTICS)

    def observed_p(self, item: Item) -> float | None:
        statistics = self.statistics_of(item)
        if statistics.p_value is not None or (shares := statistics.option_shares) is None:
            return statistics.p_value
        return sum(share for share, option in zip(shares, item.options, strict=True) if option.is_key)

    def is_piloted(self, item: Item) -> bool:
        return self.statistics_of(item).difficulty is not None or self.observed_p(item) is not None

    def to_frame(self) -> pd.DataFrame:
        """A row per item, in the documented columns that hold anything, then the user's own."""
        letters = sorted({option.letter.lower() for item in self for option in item.options})
        order = ["item_id", *TEXT_COLUMNS, "stem", *(f"option_{letter}" for letter in letters), "key"]
        order += [*NUMBER_COLUMNS, *(f"{kind}_{letter}" for kind in OPTION_COLUMNS for letter in letters)]
        rows = [_filled_cells(item, self.statistics_of(item)) for item in self]
        filled = set().union(*rows)
        known = pd.DataFrame(rows, columns=[column for column in order if column in filled])
        frame = pd.concat([known, pd.DataFrame([dict(item.extra) for item in self])], axis=1)
        return frame.fillna(dict.fromkeys(frame.select_dtypes(exclude="number"), ""))


def _filled_cells(item: Item, statistics: Statistics) -> dict[str, object]:
    cells = {name: getattr(item, name) for name in ("item_id", "stem", "key", *TEXT_COLUMNS)}
    cells |= {name: getattr(statistics, name) for name in NUMBER_COLUMNS}
    for option, count, share in zip_longest(item.options, statistics.counts, statistics.shares):
        letter = option.letter.lower()
        cells[f"option_{letter}"], cells[f"count_{letter}"], cells[f"share_{letter}"] = option.text, count, share
        cells[f"rationale_{letter}"], cells[f"estimate_{letter}"] = option.rationale, option.estimate
    return {name: value for name, value in cells.items() if value is not None and value != ""}
