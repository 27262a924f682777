"""Whole words in any script, and counts and lists put into words."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

import regex

from mcqlab.core.errors import InputError

# Python's own \w breaks Hindi and Kannada words at their vowel signs.
WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*")
_LONGEST_NAME = 80


def words(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(text)]


def header_key(header: str) -> str:
    """A name without case, spaces or punctuation: 'Answer__A' and 'answer a' are equal."""
    folded = unicodedata.normalize("NFKC", header).casefold()
    return "".join(char for char in folded if unicodedata.category(char)[0] in "LMN")


def main_script(text: str) -> str:
    """The script of most letters, such as 'Latin' or 'Kannada'. Digits and symbols alone count as Latin."""
    if text.isascii():
        return "Latin"
    scripts = Counter(unicodedata.name(char, "Other").split()[0] for char in text if char.isalpha())
    return scripts.most_common(1)[0][0].capitalize() if scripts else "Latin"


def counted(count: int, noun: str) -> str:
    """'1 item', '2,000 items'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def checked_name(wanted: str) -> str:
    """For a project or an administration: on one line, and short enough for a list."""
    if not (name := " ".join(wanted.split())[:_LONGEST_NAME]):
        raise InputError("Give it a name.")
    return name


def listing(values: Iterable[object], most: int = 5) -> str:
    """The first few values, and how many more there are."""
    texts = [str(value) for value in values]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def note_on(lead: str, values: Collection[object], most: int = 5) -> tuple[str, ...]:
    """One note that lists the values, or none if there are none."""
    return (f"{lead}: {listing(values, most)}.",) if len(values) else ()
