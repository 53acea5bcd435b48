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


def sums(
    rows: Integers, columns: Integers, shape: tuple[int, int], values: Floats | None = None
) -> Matrix:
    """The sum of the `values` at each place. Without values, how many fall there."""
    size = shape[0] * shape[1]
    if size <= max(MAX_DENSE_SIZE, len(rows) / MIN_DENSE_SHARE):
        totals = np.bincount(rows * shape[1] + columns, values, minlength=size)
        return totals.reshape(shape).astype(np.float64, copy=False)
    from scipy.sparse import csc_array

    return csc_array((np.ones(len(rows)) if values is None else values, (rows, columns)), shape)


def dense(matrix: Matrix) -> Floats:
    return np.asarray(matrix if isinstance(matrix, np.ndarray) else matrix.toarray())


def entries(matrix: Matrix, rows: Integers, columns: Integers) -> Floats:
    """The value at each pair of a row and a column."""
    if isinstance(matrix, np.ndarray):
        return np.asarray(matrix.take(rows * matrix.shape[1] + columns))
    return dense(matrix[rows, columns]).ravel()


def reciprocals(counts: Matrix) -> Matrix:
    """1 / count, and 0 where the count is 0."""
    if isinstance(counts, np.ndarray):
        return (counts > 0) / np.maximum(counts, 1)
    result = counts.copy()
    result.data = 1 / result.data
    return result


def take(matrix: Matrix, chosen: Mask | Integers, axis: int) -> Matrix:
    """Some of the rows (axis 0) or columns (axis 1), in their order."""
    indices = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
    if len(indices) == matrix.shape[axis]:
        return matrix
    if isinstance(matrix, np.ndarray):
        return matrix.take(indices, axis)
    return matrix.tocsc()[:, indices] if axis else matrix.tocsc()[indices]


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
