"""CSV and its relatives, as rows of text."""

import csv
import io
from collections.abc import Iterator

import chardet

from mcqlab.errors import InputError
from mcqlab.tables.cells import unguard_formula

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
MAX_CELL_CHARACTERS = 100_000

# Left free, detection takes short Western files for Cyrillic ones.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_SNIFFED_CHARACTERS = 12_000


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


def find_separator(text: str) -> str:
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(text[:_SNIFFED_CHARACTERS].replace("\0", ""), delimiters=list(SEPARATORS))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def split_rows(name: str, text: str, separator: str) -> Iterator[list[str]]:
    """Each record's cells. A quote that is not CSV quoting, as in `"To be" is`, stays text."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    row = 0
    while (start := lines.tell()) < len(text):
        row += 1
        try:
            cells = next(reader)
        except csv.Error:
            lines.seek(start)
            cells = lines.readline().rstrip("\r\n").split(separator)
        if max(map(len, cells), default=0) > MAX_CELL_CHARACTERS:
            raise InputError(f"{name}, row {row}: a cell is over {MAX_CELL_CHARACTERS:,} characters long.")
        yield [unguard_formula(cell) for cell in cells]
