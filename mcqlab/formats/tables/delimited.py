"""CSV and its relatives, as rows of text."""

import codecs
import csv
import re
from collections.abc import Iterator

import chardet

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import limits
from mcqlab.formats.tables.cells import unguard_formula

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}

# Left free, detection takes short Western files for Cyrillic ones.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SNIFFED_CHARACTERS = 12_000
_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")

# At its own limit the csv module fails as on a stray quote, and the cell would be cut into rows instead of refused.
csv.field_size_limit(max(csv.field_size_limit(), 100 * limits.CELL_CHARACTERS))


def decode(name: str, data: bytes, encoding: str | None) -> tuple[str, str]:
    """The text, and the encoding it was read in."""
    found = encoding or chardet.detect(data, include_encodings=_ENCODINGS, max_bytes=len(data))["encoding"]
    if found is None:
        raise InputError(f"{name} is not a text file or a workbook. Save it as CSV or xlsx.")
    try:
        return data.decode(found).removeprefix("\ufeff"), found
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{name} cannot be read as {found}. Save it as UTF-8, or name its encoding.", "Use --encoding."
        ) from error


def is_a_guess(encoding: str) -> bool:
    """Any old code page is taken for the Western one."""
    return bool(encoding) and codecs.lookup(encoding).name == "cp1252"


def find_separator(text: str) -> str:
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED_CHARACTERS].replace("\0", ""), delimiters=list(SEPARATORS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def describe(encoding: str, separator: str) -> str:
    return f"{encoding}, separated by {SEPARATORS[separator]}"


def split_rows(name: str, text: str, separator: str) -> Iterator[list[str]]:
    """Each record's cells. A quote that is not CSV quoting, as in `"To be" is`, stays text."""
    position = row = 0

    def lines() -> Iterator[str]:
        # StringIO would copy the text at four bytes a character.
        nonlocal position
        for line in _LINE.finditer(text, position):
            columns = text.count(separator, *line.span()) + 1
            limits.check(f"{name}, row {row},", columns, limits.COLUMNS, "columns", "Give each item or answer a row.")
            position = line.end()
            yield line[0]

    while (start := position) < len(text):
        row += 1
        try:
            cells = next(csv.reader(lines(), delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            position = start
            cells = next(lines()).rstrip("\r\n").split(separator)
        limits.check_cell(name, row, max(map(len, cells), default=0))
        yield [unguard_formula(cell) for cell in cells]
