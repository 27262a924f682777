"""A project's items: every version of each, and which of them make up the bank today."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import zip_longest
from typing import Literal

from mcqlab.core.items import Bank, Item, Option
from mcqlab.core.statistics import NO_STATISTICS, Statistics
from mcqlab.core.versions import Content, Variant, Version

ChangeKind = Literal["upload", "edit", "rekey"]


@dataclass(frozen=True)
class Tags:
    """What the bank says of an item that no test taker sees. Changing it makes no new version."""

    item_id: str
    family: str = ""
    subject: str = ""
    grade: str = ""
    level: str = ""
    split: str = ""
    extra: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, item: Item) -> "Tags":
        return cls(item.item_id, item.family, item.subject, item.grade, item.level, item.split, dict(item.extra))

    def differences(self, other: "Tags") -> list[str]:
        """The names of the columns that differ, apart from the id."""
        own, others = ({**vars(each), "item_id": "", "extra": "", **each.extra} for each in (self, other))
        return [name for name in others | own if own.get(name, "") != others.get(name, "")]


@dataclass(frozen=True)
class Supplied:
    """What the user's file said of one version. Rationales and estimates are in the options' order, or empty."""

    statistics: Statistics = NO_STATISTICS
    rationales: tuple[str, ...] = ()
    estimates: tuple[float | None, ...] = ()
    annotated_by: str = ""

    @classmethod
    def of(cls, item: Item, statistics: Statistics) -> "Supplied":
        rationales = tuple(option.rationale for option in item.options)
        estimates = tuple(option.estimate for option in item.options) if item.has_estimates else ()
        return cls(statistics, rationales if any(rationales) else (), estimates, item.annotated_by)

    def carried(self, old: Content, new: Content) -> "Supplied":
        """For a version in the same wording. Under another key, only the options' counts and shares still hold."""
        counts, shares = new.in_order(self.statistics.counts, old), new.in_order(self.statistics.shares, old)
        has_same_key = old.ids_of(old.keys) == new.ids_of(new.keys)
        kept = self.statistics if has_same_key else Statistics(sample_size=self.statistics.sample_size)
        rationales, estimates = new.in_order(self.rationales, old), new.in_order(self.estimates, old)
        return Supplied(replace(kept, counts=counts, shares=shares), rationales, estimates, self.annotated_by)


NOTHING_SUPPLIED = Supplied()


@dataclass(frozen=True)
class ItemHistory:
    """Version numbers: `current` is the bank's, `uploaded` the last from a file, and `edited` the last made here."""

    tags: Tags
    versions: Mapping[int, Version]
    supplied: Mapping[int, Supplied]
    current: int
    uploaded: int | None
    edited: int | None = None

    @property
    def version(self) -> Version:
        return self.versions[self.current]

    def version_for(self, uid: int, item: Item, is_cosmetic: bool = False) -> Version:
        """The version that reads as the item does, or else the next one.

        The same words, in another order or with another key, are always the same wording.
        """
        content, newest_first = Content.of(item), sorted(self.versions.values(), key=lambda each: -each.number)
        if not newest_first:
            return Version(uid, 1, content)
        if same := next((each for each in (self.version, *newest_first) if each.content.reads_as(content)), None):
            return same
        twin = next((each for each in (self.version, *newest_first) if each.content.words == content.words), None)
        parent, number = twin or self.version, newest_first[0].number + 1
        wording = parent.wording if twin or is_cosmetic else number
        return Version(uid, number, Content.of(item, parent.content), parent.number, wording)

    def is_rekey_undone_by(self, version: Version) -> bool:
        """Whether it goes back to an earlier key, from one that was chosen in the project."""
        if self.edited is None:
            return False
        chosen, key = self.versions[self.edited].variant().key_ids, version.variant().key_ids
        earlier = {each.variant().key_ids for number, each in self.versions.items() if number != self.edited}
        return self.version.variant().key_ids == chosen != key and key in earlier

    def with_version(self, version: Version) -> "ItemHistory":
        return replace(self, versions={**self.versions, version.number: version}, current=version.number)

    def supplied_for(self, version: Version) -> Supplied:
        """With the statistics of the latest version in the same wording, if it has none of its own."""
        own = self.supplied.get(version.number, NOTHING_SUPPLIED)
        for number in sorted(self.supplied, reverse=True) if version.is_cosmetic else ():
            other = self.versions[number]
            if own.statistics == NO_STATISTICS and other.wording == version.wording:
                own = replace(own, statistics=self.supplied[number].carried(other.content, version.content).statistics)
        return own

    def as_item(self, version: Version | None = None) -> Item:
        version, tags = version or self.version, self.tags
        content, supplied = version.content, self.supplied.get(version.number, NOTHING_SUPPLIED)
        parts = zip_longest(content.letters, content.texts, supplied.rationales, supplied.estimates)
        options = tuple(
            Option(letter, text, letter in content.keys, why or "", share) for letter, text, why, share in parts
        )
        labels = (tags.family, tags.subject, tags.grade, tags.level, tags.split, supplied.annotated_by)
        return Item(tags.item_id, content.stem, options, content.passage, *labels, extra=tags.extra)


@dataclass(frozen=True)
class BankHistory:
    """`items` has every item that was ever in the bank, by uid. `order` lists those that are in it now."""

    name: str
    items: Mapping[int, ItemHistory]
    order: Sequence[int]

    @classmethod
    def of(cls, bank: Bank) -> "BankHistory":
        """A bank outside any project: each item has one version, and its position for a uid."""
        items = {
            uid: ItemHistory(
                Tags.of(item),
                {1: Version(uid, 1, Content.of(item))},
                {1: Supplied.of(item, bank.statistics_of(item))},
                1,
                1,
            )
            for uid, item in enumerate(bank, 1)
        }
        return cls(bank.name, items, list(items))

    @cached_property
    def current(self) -> dict[str, ItemHistory]:
        """By id, in the bank's order."""
        return {self.items[uid].tags.item_id: self.items[uid] for uid in self.order}

    @cached_property
    def bank(self) -> Bank:
        given = ((item_id, item.supplied_for(item.version).statistics) for item_id, item in self.current.items())
        statistics = {item_id: own for item_id, own in given if own != NO_STATISTICS}
        return Bank(tuple(item.as_item() for item in self.current.values()), self.name, statistics)

    @cached_property
    def variants(self) -> dict[str, Variant]:
        return {item_id: item.version.variant() for item_id, item in self.current.items()}

    @cached_property
    def imported_parameters(self) -> dict[Variant, Statistics]:
        """Also of earlier versions and of items that have left the bank, since past administrations hold those."""
        return {
            item.versions[number].variant(): item.supplied[number].statistics
            for item in self.items.values()
            for number in sorted(item.supplied, key=lambda number: (number == item.current, number))
            if item.supplied[number].statistics.difficulty is not None
        }


@dataclass(frozen=True)
class ItemUpdate:
    """What a change writes of one item. `version` becomes the bank's, and `supplied` is by version number."""

    uid: int
    version: Version | None = None
    tags: Tags | None = None
    supplied: Mapping[int, Supplied] = field(default_factory=dict)


@dataclass(frozen=True)
class BankChange:
    """An upload, an edit on the page, or a rekey. Taking it away leaves the bank as if it had not been made."""

    number: int
    kind: ChangeKind
    time: str
    summary: str
