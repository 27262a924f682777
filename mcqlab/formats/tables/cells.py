"""What a single cell means."""

import math
import re
import unicodedata

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\u200b\ufeff]")
_NO_BREAK_SPACE = re.compile("[\u00a0\u202f]")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_MISSING = {"", "-", "–", "—", ".", "na", "n/a", "#n/a", "nan", "null", "none"}

# Spreadsheets evaluate a CSV cell that starts with = @ + or -. A signed number with a unit
# ("-3", "-5 °C") can call nothing, and is a common option, so it stays as typed.
_FORMULA = re.compile(r"'*(?:[=@]|[+-](?!\s*(?:[\d.,]+(?:[eE][+-]?\d+)?[^(|!=&+*^-]*)?\Z))")


def clean_text(cell: str) -> str:
    """The same visible text, in one spelling whichever system typed it."""
    text = _NO_BREAK_SPACE.sub(" ", _INVISIBLE.sub("", cell))
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n")).strip()


def parse_number(cell: str) -> float | None:
    """A number with a decimal point or comma, or a percentage; None where the cell has none."""
    text = unicodedata.normalize("NFKC", cell).replace("−", "-").strip().casefold()
    if text in _MISSING:
        return None
    digits = text.removesuffix("%").strip()
    if not _NUMBER.fullmatch(digits) or math.isinf(value := float(digits.replace(",", "."))):
        raise ValueError(f"'{cell}' is not a number")
    return value / 100 if text.endswith("%") else value


def guard_formula(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would evaluate."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
