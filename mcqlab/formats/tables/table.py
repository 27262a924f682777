"""A file's cells as text, with what could not be read."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mcqlab.core.errors import InputError


@dataclass(frozen=True, order=True)
class Problem:
    """Why a row was left out. Rows are numbered as a spreadsheet shows them."""

    row: int
    cause: str


@dataclass(frozen=True)
class Table:
    """Every cell of `frame` is a string, and its index is the row number in the file."""

    name: str
    frame: pd.DataFrame
    read_as: str = ""
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

    def whole(self) -> "Table":
        """The table, for readers that can leave no row out."""
        if self.problems:
            raise InputError(describe_problems(self.name, self.problems))
        return self


def describe_problems(name: str, problems: Sequence[Problem], most: int = 10) -> str:
    lines = [f"{name}, row {problem.row}: {problem.cause}" for problem in problems[:most]]
    if len(problems) > most:
        lines.append(f"{len(problems) - most:,} more rows have problems.")
    return "\n".join(lines)
