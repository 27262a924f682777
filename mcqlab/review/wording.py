"""Advice from an item's words alone. The word lists are English; the other rules hold in any language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

from mcqlab.core.items import Bank, Item, squash
from mcqlab.core.words import listing, words
from mcqlab.review.flags import Flag
from mcqlab.review.thresholds import Thresholds

_ALL_OR_NONE = re.compile(r"\b(all|none|both|neither) of (the (above|below|options)|these\W*$)", re.IGNORECASE)
_NEGATIVE = re.compile(r"\b(?:not|except|incorrect|false|(?<!at )least(?! common))\b")
_EMPHASIS = re.compile(r"([*_]+)\w+\1|<(b|u|i|em|strong)>\w+</\2>")
_ASKS_FOR_CHOICE = re.compile(r"\b(which|what|who|all of|each of|select|choose|identify)\b", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.?!])[\"”]?\s+")
_VISUAL = r"(?:figure|diagram|graph|chart|picture|image|illustration|map|photograph|photo|cartoon|drawing)"
_POINTS_TO_VISUAL = re.compile(
    rf"\b(?:{_VISUAL}s? (?:below|above|shown)|(?:following|attached) {_VISUAL}|(?:shown in|refer to) the {_VISUAL}"
    r"|figure \d)\b",
    re.IGNORECASE,
)
_HOLDS_VISUAL = re.compile(rf"<img|!\[|\[[^\]]{{20,}}\]|\b{_VISUAL}(?: description)?:|\bdescription\b", re.IGNORECASE)
_ABSOLUTES = frozenset({"always", "never", "completely", "entirely", "absolutely", "totally", "impossible"})
_COMMON_LONG_WORDS = frozenset(
    "because between following through another without against however whether usually different important "
    "something example several certain already".split()
)
_SHORTEST_CLUE = 7
_LEAST_EXTRA_CHARACTERS = 20


def wording_flags(bank: Bank, thresholds: Thresholds) -> Iterator[Flag]:
    yield from _duplicate_items(bank)
    for item in bank:
        yield from _long_key(item, thresholds.long_key)
        for rule in _ITEM_RULES:
            yield from rule(item)


def _duplicate_items(bank: Bank) -> Iterator[Flag]:
    """One item given at several grades is meant to repeat, and its family says so."""
    copies = defaultdict(list)
    for item in bank:
        copies[item.fingerprint].append(item)
    for first, *repeats in copies.values():
        for item in repeats:
            if {squash(key.text) for key in item.keys} != {squash(key.text) for key in first.keys}:
                evidence = f"It has the same stem and options as {first.item_id}, but another answer is keyed."
                yield Flag(item.item_id, "duplicate_item", "serious", evidence, "Check both keys.")
            elif not (item.family and item.family == first.family):
                evidence = f"It has the same stem and options as {first.item_id}."
                yield Flag(item.item_id, "duplicate_item", "advice", evidence, "Keep one, or never put both on a form.")


def _duplicate_options(item: Item) -> Iterator[Flag]:
    alike = defaultdict(list)
    for option in item.options:
        alike[squash(option.text)].append(option)
    for same in (options for options in alike.values() if len(options) > 1):
        evidence = f"Options {' and '.join(option.letter for option in same)} read the same."
        if len({option.is_key for option in same}) > 1:
            evidence += " One is the key, so a right answer can be marked wrong."
            yield Flag(item.item_id, "duplicate_options", "serious", evidence, "Rewrite the copy of the key.")
        else:
            yield Flag(item.item_id, "duplicate_options", "advice", evidence, "Rewrite or remove one of them.")


def _all_or_none(item: Item) -> Iterator[Flag]:
    if found := [option for option in item.options if _ALL_OR_NONE.search(option.text)]:
        evidence = f"Option {found[0].letter} is '{found[0].text}', which partial knowledge can settle."
        yield Flag(item.item_id, "all_or_none", "advice", evidence, "Replace it with an answer of its own.")


def _negative_stem(item: Item) -> Iterator[Flag]:
    """Only the question itself counts, and only the clause that asks for a choice."""
    question = _EMPHASIS.sub("", _SENTENCE_END.split(item.stem)[-1])
    question = re.sub(r"[\"“][^\"”]*[\"”]|\btrue or false\b", "", question, flags=re.IGNORECASE)
    if asks := _ASKS_FOR_CHOICE.search(question):
        clause = re.split(r"\b(?:if|when|because|but|why)\b", question[asks.start() :])[0]
        if negative := _NEGATIVE.search(clause):
            evidence = f"The question turns on '{negative[0]}', which is easy to miss in lower case."
            action = f"Ask it positively, or write {negative[0].upper()}."
            yield Flag(item.item_id, "negative_stem", "advice", evidence, action)


def _long_key(item: Item, ratio: float) -> Iterator[Flag]:
    key, longest = min(len(key.text) for key in item.keys), max(len(option.text) for option in item.distractors)
    if key >= ratio * longest and key - longest >= _LEAST_EXTRA_CHARACTERS:
        evidence = f"The key has {key} characters, and the longest distractor {longest}."
        yield Flag(item.item_id, "long_key", "advice", evidence, "Even out the options' lengths.", key / longest)


def _absolute_terms(item: Item) -> Iterator[Flag]:
    if any(_ABSOLUTES & set(words(key.text)) for key in item.keys):
        return
    found = [
        f"'{word}' in {option.letter}"
        for option in item.distractors
        for word in words(option.text)
        if word in _ABSOLUTES
    ]
    if found:
        evidence = f"Only distractors use absolute terms ({listing(found)}), which test-wise people rule out."
        yield Flag(item.item_id, "absolute_terms", "advice", evidence, "Remove the absolute terms.", len(found))


def _word_repeat(item: Item) -> Iterator[Flag]:
    """A clue only if no distractor echoes the stem too. Words are compared by their first letters."""

    def echoes(text: str) -> list[str]:
        return [word for word in words(text) if len(word) >= _SHORTEST_CLUE and word[:_SHORTEST_CLUE] in stem]

    question = _SENTENCE_END.split(item.stem)[-2:]
    stem = {word[:_SHORTEST_CLUE] for word in words(" ".join(question)) if word.isalpha()}
    stem -= {word[:_SHORTEST_CLUE] for word in _COMMON_LONG_WORDS}
    clues = [word for key in item.keys for word in echoes(key.text)]
    if clues and not any(echoes(option.text) for option in item.distractors):
        evidence = f"'{clues[0]}' from the stem appears in the key and in no distractor."
        yield Flag(item.item_id, "word_repeat", "advice", evidence, "Reword the key, or use the word in a distractor.")


def _missing_figure(item: Item) -> Iterator[Flag]:
    if not item.passage and (pointer := _POINTS_TO_VISUAL.search(item.stem)) and not _HOLDS_VISUAL.search(item.stem):
        evidence = (
            f"The stem says '{pointer[0]}', but the text holds none, so a prediction cannot take it into account."
        )
        action = "Check that test takers get the figure, and describe it in the passage column."
        yield Flag(item.item_id, "missing_figure", "advice", evidence, action)


_ITEM_RULES: tuple[Callable[[Item], Iterator[Flag]], ...] = (
    _duplicate_options,
    _all_or_none,
    _negative_stem,
    _absolute_terms,
    _word_repeat,
    _missing_figure,
)
