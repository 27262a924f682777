"""People x items tables of small whole numbers, in which 0 means "not shown"."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

# The values of a matrix of scores.
NOT_SHOWN, WRONG, RIGHT = 0, 1, 2
# Below this share of filled cells, sparse products are the faster.
_SPARSE_FILL = 0.08

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Rows: TypeAlias = Ints | slice


@dataclass(frozen=True)
class Matrix:
    """`values` is a NumPy array, or a CSC array where most cells are empty, so that cost follows the answers."""

    values: Any

    @classmethod
    def from_entries(cls, rows: Ints, columns: Ints, values: Ints, shape: tuple[int, int]) -> "Matrix":
        table = sparse.csc_array((values, (rows, columns)), shape=shape)
        table.eliminate_zeros()
        return cls(table if table.nnz < _SPARSE_FILL * shape[0] * shape[1] else table.toarray(order="F"))

    @classmethod
    def from_dense(cls, values: Ints) -> "Matrix":
        return cls(sparse.csc_array(values) if np.count_nonzero(values) < _SPARSE_FILL * values.size else values)

    @property
    def people(self) -> int:
        return int(self.values.shape[0])

    @property
    def items(self) -> int:
        return int(self.values.shape[1])

    @property
    def is_sparse(self) -> bool:
        return bool(sparse.issparse(self.values))

    @cached_property
    def is_complete(self) -> bool:
        return not self.is_sparse and bool(self.values.all())

    def column(self, item: int) -> tuple[Rows, Ints]:
        """Who was shown the item, and their values."""
        if self.is_sparse:
            stored = slice(*self.values.indptr[item : item + 2])
            return self.values.indices[stored], self.values.data[stored]
        values = self.values[:, item]
        rows = slice(None) if self.is_complete else np.flatnonzero(values)
        return rows, values[rows]

    def count(self, value: int | None, axis: int) -> Ints:
        """Cells that hold `value`, or with None anything: per item along axis 0, per person along axis 1."""
        if value is None and self.is_complete:
            return np.full(self.values.shape[1 - axis], self.values.shape[axis])
        return np.asarray((self.values != NOT_SHOWN if value is None else self.values == value).sum(axis, np.int32))

    def recode(self, tables: Sequence[Ints]) -> "Matrix":
        """Look each value up in its item's table. A table must leave 0 as 0 if the matrix is sparse."""
        if not self.is_sparse:
            recoded = np.empty(self.values.shape, np.result_type(*{table.dtype for table in tables}), order="F")
            for item, table in enumerate(tables):
                recoded[:, item] = table.take(self.values[:, item])
            return Matrix(recoded)
        data = np.concatenate([table[self.column(item)[1]] for item, table in enumerate(tables)])
        table = sparse.csc_array((data, self.values.indices, self.values.indptr), self.values.shape, copy=True)
        table.eliminate_zeros()
        return Matrix(table)

    def take(self, rows: Rows = slice(None), columns: Rows = slice(None)) -> "Matrix":
        return Matrix(self.values[rows][:, columns])

    def dense(self) -> Ints:
        values: Ints = self.values.toarray() if self.is_sparse else self.values
        return values

    def row_blocks(self, size: int) -> Iterator[tuple[slice, Any]]:
        values = self.values.tocsr() if self.is_sparse else self.values
        for start in range(0, self.people, size):
            yield slice(start, start + size), values[start : start + size]
