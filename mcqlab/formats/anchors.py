"""Items whose parameters are fixed, so that a new sample lands on their scale."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from mcqlab.core.errors import InputError
from mcqlab.formats.tables import Source, clean_text, csv_bytes, header_key, parse_number, read_table

_NAMES = {
    "item_id": ("itemid", "item", "id", "column1"),
    "a": ("a", "a1", "discrimination", "slope"),
    "b": ("b", "difficulty"),
    "d": ("d", "intercept"),
    "c": ("c", "g", "guessing"),
}


def read_anchors(source: Source) -> pd.DataFrame:
    """`item_id`, `a`, `b` and `c`, from a table that has those, or mirt's a1, d and g. Without a slope, a = 1."""
    table = read_table(source, _known_headers).whole()
    keys = {header_key(header): header for header in table.frame}
    found = {name: next((keys[key] for key in usual if key in keys), None) for name, usual in _NAMES.items()}
    if not found["item_id"] or not (found["b"] or found["d"]):
        raise InputError(f"{table.name} needs the columns item_id, a and b (or a1 and d, as mirt writes them).")
    values = {
        name: _numbers(table.name, table.frame[header])
        for name, header in found.items()
        if header and name != "item_id"
    }
    a = values.get("a", 1.0)
    anchors = pd.DataFrame(
        {
            "item_id": table.frame[found["item_id"]].map(clean_text),
            "a": a,
            "b": values["b"] if "b" in values else -values["d"] / a,
            "c": values.get("c", 0.0),
        }
    )
    anchors = anchors[anchors["b"].notna() & (anchors["item_id"].map(header_key) != "total")].fillna({"c": 0.0})
    faults = {
        "the item has no id": anchors["item_id"] == "",
        "the slope is missing or 0": anchors["a"].isna() | (anchors["a"] == 0),
        "c is not between 0 and 1": ~anchors["c"].between(0, 1, inclusive="left"),
        "this item is listed twice": anchors["item_id"].duplicated(),
    }
    for cause, rows in faults.items():
        if rows.any():
            raise InputError(f"{table.name}, row {rows.idxmax()}: {cause}.")
    return anchors.reset_index(drop=True)


def anchors_as_text(source: Source) -> str:
    """Checked, and as a CSV table that can be kept with an administration's settings."""
    return csv_bytes(read_anchors(source)).decode("utf-8-sig")


def _known_headers(cells: Sequence[str]) -> int:
    return sum(any(header_key(cell) in usual for usual in _NAMES.values()) for cell in cells)


def _numbers(name: str, cells: pd.Series) -> pd.Series:
    values = pd.Series(np.nan, cells.index)
    for row, cell in cells.items():
        try:
            values[row] = parse_number(cell)
        except ValueError as error:
            raise InputError(f"{name}, row {row}: {cells.name} {error}.") from error
    return values
