"""Cells as typed to options: letters, numbers, sets, option text, or right and wrong."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from mcqlab.core.items import LETTERS, Item, squash
from mcqlab.formats.banks import read_as
from mcqlab.formats.labels import EITHER, simple_label, two_way
from mcqlab.formats.tables import clean_text, parse_number

AnswerFormat = Literal["letter", "number", "text"]

_BLANKS = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null", "omit", "omitted", "blank"}
_SCORES = {"0": "0", "1": "1", "false": "0", "true": "1", "incorrect": "0", "wrong": "0", "correct": "1", "right": "1"}
_NUMBER_SET = re.compile(r"\d(?:\s*[,;&+ ]\s*\d)+")


@dataclass(frozen=True)
class Labels:
    """An item's options and keys, and for each text its option: "" for a blank, None for what names no option."""

    of_text: Mapping[str, str | None]
    options: tuple[str, ...]
    keys: tuple[str, ...]
    select_all: bool = False


def is_blank(text: str) -> bool:
    return clean_text(text).casefold() in _BLANKS


def score_of(text: str) -> str | None:
    """ "1" or "0" for a cell that says right or wrong."""
    with suppress(ValueError):
        # NumPy writes 1 as 1.000e+00.
        if "e" in text.lower() and (value := parse_number(text)) in (0, 1):
            return "1" if value else "0"
    return _SCORES.get((simple_label(text) or clean_text(text)).casefold())


def is_fraction(text: str) -> bool:
    with suppress(ValueError):
        return bool((parse_number(text) or 0) % 1)
    return False


def scored_labels(texts: Iterable[str]) -> Labels:
    return Labels({text: "" if is_blank(text) else score_of(text) for text in texts}, ("0", "1"), ("1",))


def bank_labels(texts: Iterable[str], item: Item, answer_format: AnswerFormat, key: str | None) -> Labels:
    """The options are the bank's letters. A `key` from elsewhere stands in for the bank's."""
    options = item.option_texts

    def option_of(text: str) -> str | None:
        # Where two options read the same, the text cannot say which was meant; the key gets the benefit.
        letters = read_as(answer_format, clean_text(text), options) if clean_text(text) else ""
        if answer_format == "text" and letters:
            return next((key.letter for key in item.keys if key.letter in letters), letters[0])
        return letters if len(letters) == 1 else "" if is_blank(text) else None

    keys = "".join(item.key_letters)
    if key:
        keys = read_as(answer_format, key, options) or read_as("letter", key, options) or read_as("text", key, options)
    return Labels({text: option_of(text) for text in texts}, tuple(options), tuple(keys))


def keyed_labels(counts: Mapping[str, int], key: str, answer_format: AnswerFormat) -> Labels:
    """Without a bank, the options are whatever was answered. `counts` has how often each text was."""
    if answer_format == "text":
        return _text_labels(counts, key)
    read = _label_reader(answer_format)
    keys = tuple(dict.fromkeys(map(read, EITHER.split(key))))
    of_text = {text: "" if is_blank(text) else read(text) for text in counts}
    known = tuple(label for label in keys if label) if all(keys) else ()
    seen = {label for label in of_text.values() if label} | set(known)
    select_all = any(len(label) > 1 and not label.isdigit() for label in known)
    return Labels(of_text, tuple(sorted(seen | _gaps(seen), key=lambda label: (len(label), label))), known, select_all)


def _label_reader(answer_format: AnswerFormat) -> Callable[[str], str | None]:
    """A key may be given in letters for answers in numbers, or the other way round."""

    def as_number(text: str) -> str | None:
        if _NUMBER_SET.fullmatch(clean_text(text)) and not simple_label(text):
            return "+".join(sorted(re.findall(r"\d", text)))
        label = simple_label(text)
        if label and not label.isdigit():
            return "+".join(str(LETTERS.index(letter) + 1) for letter in label) if set(label) <= set(LETTERS) else None
        return label

    def as_letter(text: str) -> str | None:
        label = simple_label(text)
        return (LETTERS[int(label) - 1] if 1 <= int(label) <= 10 else None) if label and label.isdigit() else label

    return as_number if answer_format == "number" else as_letter


def _gaps(seen: set[str]) -> set[str]:
    """Options that nobody chose, but that must exist since a later one does."""
    runs: Sequence[Sequence[str]] = (LETTERS, "123456")
    ends = (
        (run, max((run.index(label) for label in seen if len(label) == 1 and label in run), default=0)) for run in runs
    )
    return {label for run, end in ends for label in run[:end]}


def _text_labels(counts: Mapping[str, int], key: str) -> Labels:
    spellings: dict[str, str] = {}

    def option_of(text: str) -> str:
        text = squash(clean_text(text))
        # In a two-letter symbol case carries meaning, as in Co and CO.
        folded = text if len(text) == 2 and text.isalpha() else re.sub(r"(?<=\d)[.,]0+$", "", text.casefold())
        return spellings.setdefault(two_way(text) or folded, text)

    of_text = {text: option_of(text) for text in sorted(counts, key=lambda text: -counts[text])}
    answers, whole = set(of_text.values()), option_of(key)
    keys = (whole,) if whole in answers else tuple(map(option_of, EITHER.split(key)))
    if not key or (not answers & set(keys) and simple_label(keys[0]) and not two_way(keys[0])):
        # A letter cannot say which text is right.
        keys = ()
    of_text = {text: "" if is_blank(text) and label not in keys else label for text, label in of_text.items()}
    return Labels(of_text, tuple(sorted({*of_text.values(), *keys} - {""})), keys)
