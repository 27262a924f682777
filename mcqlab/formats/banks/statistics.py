"""The numbers in a bank's rows, checked against what they can mean."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mcqlab.core.items import NUMBER_COLUMNS
from mcqlab.core.statistics import Statistics
from mcqlab.formats.tables import parse_number

Row = Mapping[str, str]

_THOUSANDS = re.compile(r"[1-9]\d{0,2}([,. ]\d{3})+")
_RANGES = {"p_value": (0.0, 1.0), "guessing": (0.0, 1.0), "sample_size": (0.0, 1e9)}
# Published shares are rounded and may leave out omissions; further from 1, an option is missing.
_SHARE_TOTALS = (0.5, 1.1)


@dataclass(frozen=True)
class NumberReader:
    """Knows which kinds of column the file gives in per cent."""

    percentages: frozenset[str]

    @classmethod
    def for_rows(cls, rows: Sequence[Row]) -> "NumberReader":
        kinds = ("p_value", "share", "estimate")
        return cls(frozenset(kind for kind in kinds if _mostly_above_one(kind, rows)))

    def statistics(self, row: Row, letters: Sequence[str]) -> Statistics:
        figures: dict[str, Any] = {column: self.number(row, column) for column in NUMBER_COLUMNS}
        counts, shares = (self.per_option(row, kind, letters) for kind in ("count", "share"))
        return Statistics(counts=tuple(map(int, counts)), shares=tuple(shares), **figures)

    def number(self, row: Row, column: str) -> float | None:
        value = self._parse(row, column, column)
        low, high = _RANGES.get(column, (float("-inf"), float("inf")))
        if value is not None and not low <= value <= high:
            raise ValueError(f"{column} is {row[column]}, outside {low:g} to {high:g}.")
        return value

    def per_option(self, row: Row, kind: str, letters: Sequence[str]) -> list[float]:
        """One value for each option, or none at all."""
        columns = [f"{kind}_{letter.lower()}" for letter in letters]
        for column in row:
            if column.startswith(f"{kind}_") and column not in columns and self._parse(row, column, kind):
                raise ValueError(f"{column} is filled, but option {column[-1].upper()} is empty.")
        values = [self._parse(row, column, kind) for column in columns]
        known = [value for value in values if value is not None]
        if known and len(known) < len(values):
            raise ValueError(f"{columns[values.index(None)]} is empty. Give every option's {kind}, or none.")
        if any(value < 0 or (kind == "count" and value % 1) for value in known):
            raise ValueError(f"a {kind} is negative{' or not whole' if kind == 'count' else ''}.")
        if kind != "count" and known and not _SHARE_TOTALS[0] <= sum(known) <= _SHARE_TOTALS[1]:
            raise ValueError(f"the {kind}s add up to {sum(known):.0%}, not to about 100%.")
        return known

    def _parse(self, row: Row, column: str, kind: str) -> float | None:
        cell = row.get(column, "")
        # 1,250 is a count with a thousands separator; 25.000 is one with needless decimals.
        if kind in ("count", "sample_size") and _THOUSANDS.fullmatch(cell):
            if re.fullmatch(r"\d+[.,]000", cell):
                raise ValueError(f"{column} '{cell}' could be units or thousands. Write it in digits only.")
            cell = re.sub(r"\D", "", cell)
        try:
            value = parse_number(cell)
        except ValueError as error:
            raise ValueError(f"{column} {error}.") from error
        return value / 100 if value and kind in self.percentages and "%" not in cell else value


def holds_words(cells: Sequence[str]) -> bool:
    """True for a column such as Easy, Medium, Hard."""
    filled = [cell for cell in cells if cell]
    return bool(filled) and not any(char.isdigit() for cell in filled for char in cell)


def holds_proportions(cells: Sequence[str]) -> bool:
    """True for p-values or percentages. Eight IRT difficulties all lie in 0 to 1 once in 5,000 banks."""
    values = _numbers(cells)
    if not values or not all(0 <= value <= 100 for value in values):
        return False
    return (
        any("%" in cell for cell in cells)
        or min(values) > 5
        or (len(values) >= 8 and (max(values) <= 1 or max(values) > 10))
    )


def _numbers(cells: Iterable[str]) -> list[float]:
    values = []
    for cell in cells:
        with suppress(ValueError):
            values.append(parse_number(cell))
    return [value for value in values if value is not None]


def _mostly_above_one(kind: str, rows: Sequence[Row]) -> bool:
    values = _numbers(
        cell for row in rows for column, cell in row.items() if column.startswith(kind) and "%" not in cell
    )
    return sum(value > 1 for value in values) > sum(0 < value < 1 for value in values)
