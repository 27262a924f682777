"""Tables with few distinct values per column, such as responses, which may have a hundred million cells."""

import io
from dataclasses import replace
from itertools import islice
from typing import Any

import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import delimited, limits, read, workbook
from mcqlab.formats.tables.table import Table

LARGE_FILE_BYTES = 2_000_000
_ARROW_BLOCK_BYTES = 16_000_000


def read_categories(
    source: read.Source, header_score: read.HeaderScore, *, encoding: str | None = None, sheet: str | None = None
) -> Table:
    """As `read_table`, with categorical columns. A ragged row is an error, since its cells may have shifted."""
    file = source if isinstance(source, pd.DataFrame) else read.load(source)
    if isinstance(file, read.Upload) and len(file.data) > LARGE_FILE_BYTES and not workbook.is_workbook(file.data):
        return _read_large(file, header_score, encoding)
    table = read.read_table(file, header_score, encoding=encoding, sheet=sheet).whole()
    return replace(table, frame=table.frame.astype("category"))


def _read_large(file: read.Upload, header_score: read.HeaderScore, encoding: str | None) -> Table:
    limits.check(file.name, file.data.count(b"\n"), limits.ANSWER_ROWS, "rows")
    text, encoding = delimited.decode(file.name, file.data, encoding)
    separator = delimited.find_separator(text)
    top = list(islice(delimited.split_rows(file.name, text, separator), read.HEADER_SEARCH_ROWS))
    del text
    header = read.find_header(top, header_score)
    frame = _read_with_arrow(file, encoding, separator, read.column_names(top[header]), header + 1)
    frame.index += header + 2
    for column, kind in frame.dtypes.items():
        if len(longest := max(kind.categories.tolist(), key=len, default="")) > limits.CELL_CHARACTERS:
            limits.check_cell(file.name, (frame[column] == longest).idxmax(), len(longest))
    return Table(file.name, frame, delimited.describe(encoding, separator), renamed=read.renamed_columns(top[header]))


def _read_with_arrow(file: read.Upload, encoding: str, separator: str, names: list[str], skipped: int) -> pd.DataFrame:
    import pyarrow as pa
    from pyarrow import csv

    ragged: list[Any] = []

    def on_ragged_row(row: Any) -> str:
        if not row.text.replace(separator, "").strip():
            return "skip"
        ragged.append(row)
        return "error"

    reading = csv.ReadOptions(
        use_threads=False, block_size=_ARROW_BLOCK_BYTES, skip_rows=skipped, column_names=names, encoding=encoding
    )
    parsing = csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=on_ragged_row
    )
    as_codes = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())))
    try:
        cells = csv.read_csv(io.BytesIO(file.data), reading, parsing, as_codes)
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{file.name} cannot be read as a table. Save it again as CSV.") from error
        cause = f"it has {ragged[0].actual_columns} fields and the header has {len(names)}."
        raise InputError(f"{file.name}, row {ragged[0].number}: {cause}") from error
    return cells.to_pandas(self_destruct=True, split_blocks=True)
