"""A file's cells as text, with what could not be read."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from mcqlab.core.errors import InputError


@dataclass(frozen=True, order=True)
class Problem:
    """Why a row was left out. Rows are numbered as a spreadsheet shows them."""

    row: int
    cause: str


@dataclass(frozen=True)
class Table:
    """Every cell of `frame` is a string, and its index is the row number in the file.

    `renamed` has the header in the file of each column that had to be given another name: a repeated one, or "".
    """

    name: str
    frame: pd.DataFrame
    read_as: str = ""
    problems: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    encoding: str = ""
    renamed: Mapping[str, str] = field(default_factory=dict)

    def refuse_repeats(self, columns: Iterable[str]) -> None:
        """None of these columns may have the header of an earlier one."""
        if header := next(filter(None, map(self.renamed.get, columns)), None):
            raise InputError(f"{self.name} has two columns named '{header}'. Rename or remove one.")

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
