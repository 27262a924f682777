"""Find the table in a file as people save it: under a title, among empty rows, on some sheet."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.core.words import listing, note_on
from mcqlab.formats.tables import delimited, limits, workbook
from mcqlab.formats.tables.cells import clean_text
from mcqlab.formats.tables.table import Problem, Table

HEADER_SEARCH_ROWS = 50


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes


Source: TypeAlias = str | Path | Upload | pd.DataFrame
HeaderScore = Callable[[Sequence[str]], int]


def load(source: str | Path | Upload) -> Upload:
    """The file's bytes, once they look like a table within the size limit."""
    if not isinstance(source, Upload):
        path = Path(source)
        try:
            limits.check_file(path.name, path.stat().st_size)
            source = Upload(path.name, path.read_bytes())
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from error
    limits.check_file(source.name, len(source.data))
    if not source.data or source.data.isspace():
        raise InputError(f"{source.name} is empty.")
    if source.data.startswith(b"%PDF"):
        raise InputError(f"{source.name} is a PDF, not a table. Export the data as CSV or xlsx.")
    return source


def read_folder(folder: Path, names: Iterable[str]) -> dict[str, bytes]:
    """Those of the named files that the folder has."""
    try:
        return {name: (folder / name).read_bytes() for name in names if (folder / name).is_file()}
    except OSError as error:
        raise InputError(f"{folder} cannot be opened: {error.strerror}.") from error


def read_table(
    source: Source, header_score: HeaderScore, *, encoding: str | None = None, sheet: str | None = None
) -> Table:
    """Read a table of text. `header_score` counts the column names in a row that the caller knows."""
    if isinstance(source, pd.DataFrame):
        cells = source.astype(object).where(source.notna(), "").map(str).to_numpy().tolist()
        return tabulate("The data frame", [[str(name) for name in source.columns], *cells], 0)
    file = load(source)
    if workbook.is_workbook(file.data):
        return _read_workbook(file, header_score, sheet)
    text, encoding = delimited.decode(file.name, file.data, encoding)
    separator = delimited.find_separator(text)
    rows = list(_within_limits(file.name, delimited.split_rows(file.name, text, separator)))
    table = tabulate(file.name, rows, find_header(rows, header_score))
    return replace(table, read_as=delimited.describe(encoding, separator), encoding=encoding)


def find_header(rows: Sequence[Sequence[str]], header_score: HeaderScore) -> int:
    """The first of the top rows that is about as wide as the table and names the most known columns."""
    top = rows[:HEADER_SEARCH_ROWS]
    filled = [sum(bool(cell.strip()) for cell in row) for row in top]
    wide = [index for index, count in enumerate(filled) if count > max(filled) / 2]
    scores = {index: header_score(top[index]) for index in wide}
    # One known word may be an option's text, so it takes two to pass over an earlier row.
    return max(wide, key=lambda index: scores[index] * (scores[index] > 1), default=0)


def column_names(header: Sequence[str]) -> list[str]:
    """Distinct names: an unnamed column gets its position, a repeated one a count."""
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, 1):
        name = clean_text(cell) or f"column {position}"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name} (repeat {seen[name] - 1})")
    return names


def renamed_columns(header: Sequence[str]) -> dict[str, str]:
    pairs = zip(column_names(header), map(clean_text, header), strict=True)
    return {name: given for name, given in pairs if name != given}


def tabulate(name: str, rows: Sequence[Sequence[str]], header_index: int) -> Table:
    """The rows below the header. One with too many fields is a problem, never shifted or cut."""
    body = {
        number: row
        for number, row in enumerate(rows[header_index + 1 :], header_index + 2)
        if any(cell.strip() for cell in row) and "".join(row).strip() != "```"
    }
    if not body:
        raise InputError(f"{name} has no rows below its header.")
    header = rows[header_index]
    width = len(header)
    trailing_separator = all(len(row) > width and not row[width].strip() for row in body.values())
    kept, problems = {}, []
    for number, row in body.items():
        if len(row) > width + trailing_separator:
            cause = f"it has {len(row)} fields and the header has {width}. Quote any text that holds the separator."
            problems.append(Problem(number, cause))
        else:
            kept[number] = [*row[:width], *[""] * (width - len(row))]
    frame = pd.DataFrame(list(kept.values()), index=list(kept), columns=column_names(header), dtype=object)
    used = [bool(cell.strip()) or any(frame[column]) for cell, column in zip(header, frame, strict=True)]
    short = [number for number, row in body.items() if len(row) < width]
    notes = note_on("Rows with fewer fields than the header, whose last columns were left empty", short)
    return Table(name, frame.loc[:, used], problems=tuple(problems), notes=notes, renamed=renamed_columns(header))


def _within_limits(name: str, rows: Iterable[list[str]]) -> Iterator[list[str]]:
    """Empty rows count for nothing, since a spreadsheet may save a million of them."""
    filled = width = 0
    for row in rows:
        if not "".join(row).strip():
            yield []
            continue
        filled, width = filled + 1, max(width, len(row))
        limits.check(name, filled - HEADER_SEARCH_ROWS, limits.ITEM_ROWS, "rows")
        limits.check(name, filled * width, limits.CELLS, "cells", "Remove any empty columns, or split it.")
        yield row


def _read_workbook(file: Upload, header_score: HeaderScore, wanted: str | None) -> Table:
    sheets = {sheet.name: sheet for sheet in workbook.read_sheets(file.name, file.data) if sheet.rows}
    if not sheets:
        raise InputError(f"{file.name} is empty.")
    if wanted is not None and wanted not in sheets:
        raise InputError(f"{file.name} has no sheet '{wanted}' with data. It has: {listing(sheets)}.")
    headers = {name: find_header(sheet.rows, header_score) for name, sheet in sheets.items()}
    chosen = wanted or max(sheets, key=lambda name: header_score(sheets[name].rows[headers[name]]))
    table = tabulate(file.name, sheets[chosen].rows, headers[chosen])
    others = [name for name in sheets if name != chosen]
    notes = table.notes + sheets[chosen].notes + note_on(f"Only the sheet '{chosen}' was read, not", others)
    return replace(table, read_as=f"workbook, sheet '{chosen}'", notes=notes, sheets=tuple(sheets))
