"""Matrices of participants by cells: dense for most studies, sparse when each sees only a few.

Both forms support `@`, `*`, `-`, `sum` and indexing, so the statistics are written once.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]
Matrix = Any
"""A NumPy array, or a SciPy sparse array. SciPy is imported only for the second."""

MAX_DENSE_SIZE = 200_000
MIN_DENSE_SHARE = 0.2
"""A larger matrix is sparse when it has fewer answers than this share of its size."""


class Layout:
    """Where each answer lies in a matrix. Several may share a place."""

    def __init__(self, rows: Integers, columns: Integers, shape: tuple[int, int]) -> None:
        self._rows, self._columns, self._shape = rows, columns, shape
        self._size = shape[0] * shape[1]
        is_dense = self._size <= max(MAX_DENSE_SIZE, len(rows) / MIN_DENSE_SHARE)
        self._places = rows * shape[1] + columns if is_dense else None

    def sums(self, values: Floats | Mask | None = None) -> Matrix:
        """The sum of the answers' `values` at each place. Without values, how many lie there."""
        if self._places is not None:
            totals = np.bincount(self._places, values, minlength=self._size)
            return totals.reshape(self._shape).astype(np.float64, copy=False)
        from scipy.sparse import csc_array

        data = np.ones(len(self._rows)) if values is None else values.astype(np.float64)
        return csc_array((data, (self._rows, self._columns)), self._shape)

    def entries(self, matrix: Matrix) -> Floats:
        """The matrix's value for each answer."""
        if self._places is not None:
            return np.asarray(matrix.take(self._places))
        return dense(matrix[self._rows, self._columns]).ravel()


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())


def take(matrix: Matrix, chosen: Mask | Integers, axis: int) -> Matrix:
    """Some of the rows (axis 0) or columns (axis 1), in their order."""
    indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
    if len(indices) == matrix.shape[axis]:
        return matrix
    if isinstance(matrix, np.ndarray):
        return matrix.take(indices, axis)
    return matrix.tocsc()[:, indices] if axis else matrix.tocsc()[indices]


def with_row(matrix: Matrix, row: Floats) -> Matrix:
    if isinstance(matrix, np.ndarray):
        return np.vstack([matrix, row])
    from scipy.sparse import csc_array, vstack

    return vstack([matrix, csc_array(row[None])], format="csc")


def total(matrix: Matrix, axis: int) -> Floats:
    """`matrix.sum(axis)`, as a product, which is several times quicker."""
    ones = np.ones(matrix.shape[axis])
    return np.asarray(matrix @ ones if axis else ones @ matrix)


def fold(matrix: Matrix, order: Integers, size: int) -> Floats:
    """Deal the rows, taken in `order`, into `size` piles, and sum each pile."""
    if not isinstance(matrix, np.ndarray):
        entries, cells = matrix.tocoo(), matrix.shape[1]
        places = (order.argsort() % size)[entries.row] * cells + entries.col
        return np.bincount(places, entries.data, size * cells).reshape(size, cells).astype(float)
    piles = np.zeros((size, matrix.shape[1]))
    for start in range(0, len(order), max(size, 1)):
        rows = order[start : start + size]
        piles[: len(rows)] += matrix.take(rows, axis=0)
    return piles
