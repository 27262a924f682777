"""Whole words in any script. Python's own \\w breaks Hindi and Kannada words at their vowel signs."""

import unicodedata
from collections import Counter

import regex

WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*")


def words(text: str) -> list[str]:
    return [word.casefold() for word in WORD.findall(text)]


def main_script(text: str) -> str:
    """The script of most letters, such as 'Latin' or 'Kannada'. Digits and symbols alone count as Latin."""
    if text.isascii():
        return "Latin"
    scripts = Counter(unicodedata.name(char, "Other").split()[0] for char in text if char.isalpha())
    return scripts.most_common(1)[0][0].capitalize() if scripts else "Latin"


def counted(count: int, noun: str) -> str:
    """'1 item', '2,000 items'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
