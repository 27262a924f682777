"""Decide what a file's answers are written as, and turn its grid into choices."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mcqlab.core.errors import InputError
from mcqlab.core.items import Item
from mcqlab.core.matrix import NOT_SHOWN, Matrix
from mcqlab.core.responses import FIRST_OPTION, OMITTED, UNREADABLE, ItemAnswers
from mcqlab.core.words import listing
from mcqlab.formats.labels import simple_label, two_way
from mcqlab.formats.responses import options
from mcqlab.formats.responses.layouts import Grid
from mcqlab.formats.responses.options import AnswerFormat, Labels

_MOST_UNREADABLE = 0.2
_PARTIAL_CREDIT = "Partial credit is not supported: give each answer as the option chosen, or as 0 or 1."


class NoKeyError(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"{name} holds raw answers, and has no row named KEY. Give a key file, or a bank with the same item ids.",
            "Use --key or --bank.",
        )


@dataclass(frozen=True)
class Keyed:
    """One column of the grid, with how often each text occurs and what is known of its item."""

    item_id: str
    counts: Mapping[str, int]
    key: str | None
    item: Item | None

    @property
    def has_key(self) -> bool:
        return bool(self.key or self.item)


@dataclass(frozen=True)
class Coded:
    items: tuple[ItemAnswers, ...]
    choices: Matrix
    is_scored: bool
    notes: tuple[str, ...]


def count_texts(grid: Grid, position: int) -> dict[str, int]:
    counts = np.bincount(grid.cells.column(position)[1], minlength=len(grid.texts[position]) + 1)[1:]
    return dict(zip(grid.texts[position], counts.tolist(), strict=True))


def code_answers(grid: Grid, keyed: Sequence[Keyed], answer_format: AnswerFormat | None, needs_keys: bool) -> Coded:
    """Blanks become OMITTED here; which of them were never shown is decided later."""
    totals: Counter[str] = Counter()
    for column in keyed:
        totals.update({text: count for text, count in column.counts.items() if count and not options.is_blank(text)})
    if not totals:
        raise InputError(f"{grid.name} holds no answers.")
    is_scored = answer_format is None and _is_scored(totals, keyed)
    if is_scored:
        read = [options.scored_labels(column.counts) for column in keyed]
    else:
        _require_keys(grid.name, totals, keyed, needs_keys)
        usual = answer_format or _choose_format(grid.name, keyed)
        read = [_labels_of(column, answer_format or _own_format(column, usual)) for column in keyed]
    strays = _check(grid, keyed, read, is_scored)
    items = tuple(
        ItemAnswers(
            column.item_id,
            (*each.options, UNREADABLE) if None in each.of_text.values() else each.options,
            each.keys,
            each.select_all,
            len(column.item.options) if column.item else None,
        )
        for column, each in zip(keyed, read, strict=True)
    )
    tables = [_code_table(texts, each, item) for texts, each, item in zip(grid.texts, read, items, strict=True)]
    note = f"Answers that name no option count as wrong: {strays.total():,} in all ({listing(strays)})."
    return Coded(items, grid.cells.recode(tables), is_scored, (note,) if strays else ())


def _is_scored(totals: Counter[str], keyed: Sequence[Keyed]) -> bool:
    """Cells of 0 and 1, or true and false, are scores unless the options or the key may use those very words."""
    if sum(count for text, count in totals.items() if options.score_of(text)) < 0.9 * totals.total():
        return False
    in_digits = any(char.isdigit() for char in totals.most_common(1)[0][0])
    if items := [column.item for column in keyed if column.item]:
        texts = [option.text for item in items for option in item.options]
        are_the_options = all(options.score_of(text) and text.isdigit() == in_digits for text in texts)
        return not are_the_options and any(options.score_of(text) == "0" for text in totals)
    keys = {options.score_of(column.key) for column in keyed if column.key}
    has_wrong = any(options.score_of(text) == "0" for text in totals)
    return keys <= {"1"} or (in_digits and has_wrong and None in keys)


def _require_keys(name: str, totals: Counter[str], keyed: Sequence[Keyed], needs_keys: bool) -> None:
    if any(column.has_key for column in keyed):
        return
    if any(map(options.is_fraction, totals)) or {"0", "1"} <= {simple_label(text) for text in totals}:
        other = next(text for text in totals if not options.score_of(text))
        raise InputError(f"{name} has no key, and holds scores other than 0 and 1, such as {other}. {_PARTIAL_CREDIT}")
    if needs_keys:
        raise NoKeyError(name)


def _choose_format(name: str, keyed: Sequence[Keyed]) -> AnswerFormat:
    """How answers name the bank's options. Numbers can be places or texts, so the whole file decides."""
    banked = [column for column in keyed if column.item]
    formats: tuple[AnswerFormat, ...] = ("letter", "number", "text")
    readings = {kind: [_labels_of(column, kind).of_text for column in banked] for kind in formats}
    explained = {
        kind: sum(c.counts[text] for c, each in zip(banked, read, strict=True) for text in each if each[text])
        for kind, read in readings.items()
    }
    best = max(formats, key=explained.__getitem__)
    for rival in formats:
        if explained[rival] == explained[best] > 0 and readings[rival] != readings[best]:
            raise InputError(
                f"{name}: its answers could be each option's {best} or its {rival}, and they differ.",
                "Say which with --answer-format.",
            )
    return best


def is_answered_in_labels(column: Keyed) -> bool:
    """In letters or numbers, as opposed to words."""
    return _own_format(column, "letter") != "text"


def _own_format(column: Keyed, usual: AnswerFormat) -> AnswerFormat:
    """A true-or-false item may be answered in words on a test that is otherwise answered in letters."""
    answered = {text: count for text, count in column.counts.items() if not options.is_blank(text)}
    if column.item:
        if usual != "text" and not any(_labels_of(column, usual).of_text[text] for text in answered):
            return "text" if any(_labels_of(column, "text").of_text.values()) else usual
        return usual
    kinds: Counter[AnswerFormat] = Counter()
    for text, count in (answered or {column.key or "": 1}).items():
        label = simple_label(text)
        kinds["text" if not label else "number" if label.isdigit() else "letter"] += count
    kind, count = kinds.most_common(1)[0]
    is_two_way = bool(answered) and all(map(two_way, answered)) and not set(answered) <= {"F", "f"}
    return kind if count >= 0.8 * kinds.total() and not is_two_way else "text"


def _labels_of(column: Keyed, answer_format: AnswerFormat) -> Labels:
    if column.item:
        return options.bank_labels(column.counts, column.item, answer_format, column.key)
    return options.keyed_labels(column.counts, column.key or "", answer_format)


def _check(grid: Grid, keyed: Sequence[Keyed], read: Sequence[Labels], is_scored: bool) -> Counter[str]:
    """Refuse what cannot be right, and count the odd stray mark."""
    strays: Counter[str] = Counter()
    for position, (column, each) in enumerate(zip(keyed, read, strict=True)):
        if column.has_key and not each.keys:
            raise InputError(
                f"The key of {column.item_id}, '{column.key}', names no option as {grid.name} writes them."
            )
        odd = {
            text: column.counts[text] for text, label in each.of_text.items() if label is None and column.counts[text]
        }
        is_common = sum(odd.values()) > max(1, _MOST_UNREADABLE * sum(column.counts.values()))
        if odd and (is_scored or (column.has_key and (is_common or any(map(options.is_fraction, odd))))):
            text = max(odd, key=odd.__getitem__)
            place = f"{grid.name}, {'in the answers from ' if grid.is_long else ''}row {grid.row_of(position, text)}"
            cause = "is neither right nor wrong" if is_scored else "is none of its options"
            is_score = options.is_fraction(text) or text.strip().isdigit()
            remedy = _PARTIAL_CREDIT if is_score else "Mend it, or check that the key or bank is this test's."
            raise InputError(f"{place}: the answer '{text}' to {column.item_id} {cause}. {remedy}")
        strays.update(odd)
    return strays


def _code_table(texts: Sequence[str], read: Labels, item: ItemAnswers) -> np.ndarray:
    codes = {"": OMITTED} | {option: code for code, option in enumerate(item.options, FIRST_OPTION)}
    table = [NOT_SHOWN, *(codes[UNREADABLE if (label := read.of_text[text]) is None else label] for text in texts)]
    return np.array(table, np.min_scalar_type(FIRST_OPTION + len(item.options)))
