"""Excel and OpenDocument workbooks, as rows of text."""

import datetime
import io
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from mcqlab.core.errors import InputError
from mcqlab.core.words import listing
from mcqlab.formats.tables import limits
from mcqlab.formats.tables.spans import cells_spanned

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Sheet:
    name: str
    rows: list[list[str]]
    notes: tuple[str, ...]


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def read_sheets(name: str, data: bytes) -> list[Sheet]:
    try:
        if data.startswith(_ZIP):
            _refuse_oversized(name, data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [_as_text(name, book.get_sheet_by_name(sheet, load_merged_cells=False)) for sheet in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(f"{name} is damaged, has a password, or is not a workbook. Save it as CSV or xlsx.") from error


def _refuse_oversized(name: str, data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(name, sum(member.file_size for member in archive.infolist()))
        cells = max(cells_spanned(archive), default=0)
    limits.check(f"A sheet of {name}", cells, limits.CELLS, "cells", "Clear any far-off cells, or save it as CSV.")


def _as_text(name: str, sheet: CalamineSheet) -> Sheet:
    values: Any = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    dated = [
        number
        for number, row in enumerate(values, 1)
        if any(isinstance(value, datetime.date | datetime.time | datetime.timedelta) for value in row)
    ]
    note = (
        f"Rows with a date or time cell: {listing(dated)}. Excel turns a typed 1/2 or 3:4 into one; "
        "if that happened, format the cell as text and type it again."
    )
    rows = [[_cell_text(value) for value in row] for row in values]
    for number, row in enumerate(rows, 1):
        limits.check_cell(name, number, max(map(len, row), default=0))
    return Sheet(sheet.name, rows, (note,) if dated else ())


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    # Excel keeps 15 significant digits, and shows 4.0 as 4.
    return f"{value:.15g}" if isinstance(value, float) else str(value)
