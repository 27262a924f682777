"""Which option a key names: by its letter, its position or its own text."""

import re
from collections.abc import Mapping
from typing import Literal

from mcqlab.core.errors import InputError
from mcqlab.core.items import LETTERS, squash
from mcqlab.formats.labels import EITHER, letter_set, one_label, two_way

KeyFormat = Literal["letter", "text", "number", "number0"]
KEY_FORMATS: dict[KeyFormat, str] = {
    "letter": "the option's letter",
    "text": "the option's own text",
    "number": "the option's position, from 1",
    "number0": "the option's position, from 0",
}
Options = Mapping[str, str]

_LABELLED_TEXT = re.compile(r"\(?([A-Ja-j])[).:]\s*(.+)")


class AmbiguousKeysError(InputError):
    """The key column can be read in several ways that name different options."""

    def __init__(self, message: str, candidates: tuple[KeyFormat, KeyFormat]) -> None:
        super().__init__(message, "Say which with --key-format {} or --key-format {}.".format(*candidates))
        self.candidates = candidates


def choose_key_format(name: str, rows: Mapping[int, tuple[str, Options]]) -> KeyFormat:
    """The reading that explains the most keys of the column."""
    readings = {
        key_format: [read_as(key_format, key, options) for key, options in rows.values()] for key_format in KEY_FORMATS
    }
    if not any(one_label(key) == "0" for key, _ in rows.values()):
        del readings["number0"]
    explained = {key_format: sum(map(bool, letters)) for key_format, letters in readings.items()}
    best = max(explained, key=explained.__getitem__)
    for rival in (key_format for key_format in explained if explained[key_format] == explained[best]):
        for row, ours, theirs in zip(rows, readings[best], readings[rival], strict=True):
            if ours and theirs and ours != theirs:
                raise AmbiguousKeysError(
                    f"{name}, row {row}: the key '{rows[row][0]}' could be {KEY_FORMATS[best]} ({ours}) or "
                    f"{KEY_FORMATS[rival]} ({theirs}), and the other keys do not settle it.",
                    (best, rival),
                )
    return best


def resolve_key(key: str, options: Options, key_format: KeyFormat) -> str:
    """The letters of the accepted options. A row may depart from its column if that leaves no doubt."""
    if not key:
        raise ValueError("the key is empty.")
    if letters := read_as(key_format, key, options):
        return letters
    others = {read_as("letter", key, options), read_as("text", key, options)} - {""}
    is_position = one_label(key).isdigit()
    rivals = {read_as("number", key, options)} - {""}
    if len(others | rivals) == len(others) == 1 and not (is_position and key_format.startswith("number")):
        return others.pop()
    if key.isupper() and letter_set(key):
        raise ValueError(
            f"the key '{key}' asks for several options at once, and a bank holds single-answer items. "
            "If any one of them is right, write it like 'A or C'."
        )
    raise ValueError(f"the key '{key}' names none of its options ({', '.join(options)}) as {KEY_FORMATS[key_format]}.")


def read_as(key_format: KeyFormat, key: str, options: Options) -> str:
    """The letters that `key` names under one reading, or "" if it names none."""
    if key_format == "text":
        return _by_text(key, options)
    letters = {_by_label(key_format, part, options) for part in EITHER.split(key)}
    if all(letter in options for letter in letters):
        return "".join(sorted(letters))
    return _by_label(key_format, key, options) if _LABELLED_TEXT.fullmatch(squash(key)) else ""


def _by_label(key_format: KeyFormat, key: str, options: Options) -> str:
    label = one_label(key)
    if key_format == "letter":
        match = _LABELLED_TEXT.fullmatch(squash(key))
        if match and squash(options.get(match[1].upper(), "")) == match[2]:
            return match[1].upper()
        return label if label in options else ""
    position = int(label) - (key_format == "number") if label.isdigit() else -1
    return LETTERS[position] if 0 <= position < len(LETTERS) else ""


def _by_text(key: str, options: Options) -> str:
    if exact := [letter for letter, text in options.items() if squash(text) == squash(key)]:
        return "".join(exact)
    loose = [letter for letter, text in options.items() if _loosely(text) == _loosely(key)]
    return loose[0] if len(loose) == 1 else ""


def _loosely(text: str) -> str:
    return two_way(text) or squash(text).casefold()
