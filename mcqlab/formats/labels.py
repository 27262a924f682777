"""How people write an option's label. Keys in a bank and answers in a response file follow this one grammar."""

import re
import unicodedata

from mcqlab.formats.tables import clean_text

EITHER = re.compile(r"\s+or\s+|\s*\|\s*", re.IGNORECASE)
_ONE_LABEL = re.compile(r"(?:(?:OPTION|CHOICE|ANSWER)[ _]*)?[(\[]?([A-Z]|[0-9]+)(?:[.,]0+)?[)\].:]?")
_LETTER_SET = re.compile(r"[A-J](?:\s*(?:[,;&+]|AND)?\s*[A-J])+")


def one_label(text: str) -> str:
    """B for 'b', '(B)' or 'Option B'; 2 for '2.0'; and "" for anything else."""
    match = _ONE_LABEL.fullmatch(_plain(text))
    return match[1] if match else ""


def letter_set(text: str) -> str:
    """AC for 'c, a' or 'A and C', as a select-all item is answered; and "" for anything else."""
    letters = re.findall("[A-J]", (text := _plain(text)).replace("AND", ""))
    return "".join(sorted(letters)) if _LETTER_SET.fullmatch(text) and len(set(letters)) == len(letters) else ""


def simple_label(text: str) -> str | None:
    return one_label(text) or letter_set(text) or None


def two_way(text: str) -> str | None:
    """'true' for T or TRUE, and so on for false, yes and no."""
    word = text.strip().casefold()
    return next((full for full in ("true", "false", "yes", "no") if word in (full, full[0])), None)


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKC", clean_text(text)).upper()
