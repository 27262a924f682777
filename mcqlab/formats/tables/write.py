"""Tables to CSV and xlsx in which text stays text, written whole or not at all."""

import io
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.formats.tables.cells import guard_formula

_EXCEL_CELL_CHARACTERS = 32_767
_EXCEL_ROWS = 1_048_576
_WIDEST_COLUMN = 60


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs to recognise it."""
    guarded = frame.copy()
    for column in frame.select_dtypes(exclude=["number", "bool"]):
        guarded[column] = frame[column].map(lambda cell: guard_formula(cell) if isinstance(cell, str) else cell)
    guarded = guarded.rename(columns=lambda name: guard_formula(str(name)))
    text: str = guarded.to_csv(index=False, lineterminator="\r\n", float_format="%.15g")
    return text.encode("utf-8-sig")


def xlsx_bytes(sheets: Mapping[str, pd.DataFrame]) -> bytes:
    import xlsxwriter

    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        for name, frame in sheets.items():
            _add_sheet(book, name, frame)
    return buffer.getvalue()


def write_table(path: Path, sheets: Mapping[str, pd.DataFrame]) -> None:
    """Write a workbook if the name ends in .xlsx, else the first sheet as CSV."""
    is_workbook = path.suffix.lower() == ".xlsx"
    write_file(path, xlsx_bytes(sheets) if is_workbook else csv_bytes(next(iter(sheets.values()))))


def write_file(path: Path, data: bytes) -> None:
    write_folder(path.parent, {path.name: data})


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write every file aside before any takes its place, so a full disk spoils none."""
    with _staging(folder) as staging:
        for name, data in files.items():
            for place in (staging, folder):
                (place / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(data)
            _require_replaceable(folder / name)
        for name in files:
            (staging / name).replace(folder / name)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".mcqlab-") as staging:
            yield Path(staging)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from error


def _require_replaceable(path: Path) -> None:
    """On Windows, a file that Excel has open is not."""
    try:
        if path.exists():
            path.open("ab").close()
    except OSError as error:
        raise InputError(f"Cannot replace {path}: {error.strerror}. If it is open in a program, close it.") from error


def _add_sheet(book: Any, name: str, frame: pd.DataFrame) -> None:
    if len(frame) >= _EXCEL_ROWS:
        raise InputError(f"{len(frame):,} rows are more than an Excel sheet holds. Export CSV.")
    sheet = book.add_worksheet(name)
    heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#EEF2F6"})
    text = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
    number = book.add_format({"valign": "top"})
    for position, (column, values) in enumerate(frame.items()):
        sheet.write_string(0, position, str(column), heading)
        width = len(str(column)) + 3
        for row, value in enumerate(values.tolist(), 1):
            if isinstance(value, str):
                if len(value) > _EXCEL_CELL_CHARACTERS:
                    raise InputError(f"A cell of '{column}' is longer than Excel allows. Export CSV.")
                sheet.write_string(row, position, value, text)
                width = max(width, len(value))
            elif not pd.isna(value):
                sheet.write(row, position, value, number)
        sheet.set_column(position, position, min(width + 1, _WIDEST_COLUMN))
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(frame), frame.shape[1] - 1)
