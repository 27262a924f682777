"""What test takers saw of an item. A version never changes: an edit makes the next one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import count
from textwrap import shorten
from typing import NamedTuple, TypeVar

from mcqlab.core.items import Item, squash
from mcqlab.core.words import listing

_Value = TypeVar("_Value")
_LONGEST_QUOTE = 70


class Variant(NamedTuple):
    """What statistics belong to: an item in one wording, with one key. Only equal variants are common items."""

    uid: int
    wording: int
    key_ids: frozenset[str]


@dataclass(frozen=True)
class Content:
    """`texts`, `option_ids` and `letters` are in the options' order. An option keeps its id from version to version."""

    passage: str
    stem: str
    letters: tuple[str, ...]
    texts: tuple[str, ...]
    keys: tuple[str, ...]
    option_ids: tuple[str, ...]

    @classmethod
    def of(cls, item: Item, earlier: "Content | None" = None) -> "Content":
        texts = item.option_texts
        content = cls(item.passage, item.stem, tuple(texts), tuple(texts.values()), item.key_letters, tuple(texts))
        return replace(content, option_ids=_inherited_ids(earlier, content)) if earlier else content

    @property
    def option_texts(self) -> dict[str, str]:
        """By letter."""
        return dict(zip(self.letters, self.texts, strict=True))

    @property
    def key(self) -> str:
        return " or ".join(self.keys)

    @cached_property
    def words(self) -> tuple[str, tuple[str, ...]]:
        """Equal where only spacing, the key or the options' order differs."""
        return squash(f"{self.passage}\n{self.stem}"), tuple(sorted(map(squash, self.texts)))

    def reads_as(self, other: "Content") -> bool:
        """Whether a test taker would see the same, and be marked the same."""
        return all(
            getattr(self, name) == getattr(other, name) for name in ("passage", "stem", "letters", "texts", "keys")
        )

    def ids_of(self, letters: Iterable[str]) -> frozenset[str]:
        by_letter = dict(zip(self.letters, self.option_ids, strict=True))
        return frozenset(by_letter.get(letter, letter) for letter in letters)

    def letters_of(self, ids: frozenset[str]) -> tuple[str, ...] | None:
        """None if one of these options is not in this version."""
        letters = tuple(letter for letter, own in zip(self.letters, self.option_ids, strict=True) if own in ids)
        return letters if len(letters) == len(ids) else None

    def in_order(self, values: Sequence[_Value], other: "Content") -> tuple[_Value, ...]:
        """A value for each of another version's options, in this one's order; none if their options differ."""
        if not values or set(other.option_ids) != set(self.option_ids):
            return ()
        return tuple(values[other.option_ids.index(option)] for option in self.option_ids)


@dataclass(frozen=True)
class Version:
    """`number` counts from 1 within the item, and `parent` is the number of the version that was edited.

    A cosmetic edit keeps its parent's `wording`, which is the number of the first version with those words.
    """

    uid: int
    number: int
    content: Content
    parent: int | None = None
    wording: int = 1

    @property
    def is_cosmetic(self) -> bool:
        return self.wording != self.number

    def variant(self, keys: Iterable[str] | None = None) -> Variant:
        """Under its own key, or under the letters that an administration accepts."""
        return Variant(self.uid, self.wording, self.content.ids_of(self.content.keys if keys is None else keys))


def describe_edit(old: Content, new: Content) -> str:
    """Such as 'stem, option C, key from A to B'."""
    before = dict(zip(old.option_ids, zip(old.letters, old.texts, strict=True), strict=True))
    parts = [name for name in ("passage", "stem") if getattr(old, name) != getattr(new, name)]
    options = list(zip(new.option_ids, new.letters, new.texts, strict=True))
    parts += [f"option {letter}" for own, letter, text in options if own in before and before[own][1] != text]
    parts += [f"option {letter} added" for own, letter, _ in options if own not in before]
    parts += [f"option {letter} removed" for own, (letter, _) in before.items() if own not in new.option_ids]
    if any(own in before and before[own][0] != letter for own, letter, _ in options):
        parts.append("order of options")
    if old.ids_of(old.keys) != new.ids_of(new.keys):
        parts.append(f"key from {old.key} to {new.key}")
    return ", ".join(parts)


def quote_edit(old: Content, new: Content) -> str:
    """The words that differ, with one on either side: 'is a' → 'is NOT a'."""
    before = dict(zip(old.option_ids, old.texts, strict=True))
    pairs = [(old.passage, new.passage), (old.stem, new.stem)]
    pairs += [(before.get(own, ""), text) for own, text in zip(new.option_ids, new.texts, strict=True)]
    quotes = []
    for first, second in ((first.split(), second.split()) for first, second in pairs if first != second):
        for group in SequenceMatcher(None, first, second).get_grouped_opcodes(1):
            sides = first[group[0][1] : group[-1][2]], second[group[0][3] : group[-1][4]]
            quotes.append(" → ".join(f"'{shorten(' '.join(side), _LONGEST_QUOTE, placeholder='…')}'" for side in sides))
    return listing(quotes, 4)


def _inherited_ids(old: Content, new: Content) -> tuple[str, ...]:
    """Options pair off by their text, the likest first; what is left pairs off by place, or is new."""
    pairs = [
        (_likeness(squash(before), squash(after)), old_letter == letter, own, letter)
        for own, old_letter, before in zip(old.option_ids, old.letters, old.texts, strict=True)
        for letter, after in new.option_texts.items()
    ]
    found: dict[str, str] = {}
    for likeness, in_place, own, letter in sorted(pairs, key=lambda pair: pair[:2], reverse=True):
        if (likeness or in_place) and letter not in found and own not in found.values():
            found[letter] = own
    unused = (str(number) for number in count(1) if str(number) not in old.option_ids)
    return tuple(found.get(letter) or next(unused) for letter in new.letters)


def _likeness(before: str, after: str) -> float:
    """1 for the same text, less for a mended spelling, and 0 for another option."""
    if before == after:
        return 1.0
    ratio = SequenceMatcher(None, before.casefold()[:500], after.casefold()[:500]).ratio()
    return 0.99 * ratio if ratio >= 0.8 else 0.0
