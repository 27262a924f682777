"""How many cells a workbook's sheets span, from their XML.

The reader lays out the whole rectangle, so one stray far-off cell could take all memory.
"""

import re
import zipfile
from collections.abc import Iterator

_XLSX_SHEET = re.compile(r"xl/worksheets/[^/]+\.xml")
_XLSX_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)[ />][^<]*")
_ODS_REPEATS = re.compile(rb'-repeated="(\d{1,9})"')


def cells_spanned(archive: zipfile.ZipFile) -> Iterator[int]:
    for name in archive.namelist():
        if _XLSX_SHEET.fullmatch(name):
            yield _of_xlsx(archive.read(name))
        elif name == "content.xml":
            yield _of_ods(archive.read(name))


def _of_xlsx(sheet: bytes) -> int:
    from xlsxwriter.utility import xl_cell_to_rowcol

    rows, letters = 0, {b"A"}
    for cell in _XLSX_FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        letters.add(cell[1])
    return rows * max(int(xl_cell_to_rowcol(f"{column.decode()}1")[1]) + 1 for column in letters)


def _of_ods(content: bytes) -> int:
    """The largest sheet's. Rows and cells are written once, with how often they repeat."""
    largest = row = column = width = 0
    for tag in _ODS_TAG.finditer(content):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[0])) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type" in tag[0]:
                width = max(width, column)
                largest = max(largest, row * width)
    return largest
