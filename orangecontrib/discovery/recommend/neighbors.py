"""Similarities between the rows of a sparse matrix, and averages over the most similar rows.

The rows are users or items. A row's similarities are computed when they are needed, from the rows
that share a column with it, so memory never grows with the square of the rows.
"""

from math import sqrt

import numpy as np
from scipy.sparse import csr_array

from ..core.kernels import as_input, kernel, lean
from ..core.progress import Progress, silent
from ..core.threads import share_out
from .matrix import groups, jobs_by_work, rows_of, sizes, transposed, with_values

_SHARED, _PRODUCTS, _OWN_SQUARES, _OTHER_SQUARES = range(4)
_LEAST_SIMILARITY = 2.0**-20  # anything less is a rounding error
#: The CSR arrays by row and by column, each row's sum of squares, `pearson` and `shrinkage`.
_Space = tuple[tuple[np.ndarray, ...], tuple[np.ndarray, ...], np.ndarray, bool, float]


class Neighbors:
    """The rows of `matrix`, which holds deviations from what was expected.

    Cosine takes an empty cell as 0; Pearson looks only at the columns that both rows have. Either
    is multiplied by n / (n + `shrinkage`) for n such columns.
    """

    def __init__(self, matrix: csr_array, pearson: bool = False, shrinkage: float = 0) -> None:
        self.matrix, self._flipped = matrix, transposed(matrix)
        squares = np.bincount(rows_of(matrix), matrix.data**2, matrix.shape[0])
        self._space: _Space = (
            (matrix.indptr, matrix.indices, matrix.data),
            (self._flipped.indptr, self._flipped.indices, self._flipped.data),
            as_input(squares, np.float32),
            bool(pearson),
            float(shrinkage),
        )

    def _scratch(self) -> tuple[np.ndarray, np.ndarray]:
        n_rows = self.matrix.shape[0]
        return np.zeros((n_rows, 4), np.float32), np.empty(n_rows + 1, np.int32)

    def similarities(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows' similarities to all rows, and 0 to themselves."""
        alike = np.zeros((len(rows), self.matrix.shape[0]), np.float32)
        _compare_rows(self._space, *self._scratch(), as_input(rows, np.intp), alike)
        return alike

    def averages(
        self,
        rows: np.ndarray,
        columns: np.ndarray,
        k: int,
        damping: float,
        progress: Progress = silent,
    ) -> np.ndarray:
        """Return, for each cell, the weighted mean over the `k` most similar rows that have it.

        Only positive similarities count, and `damping` is the weight of a further neighbour at 0.
        """
        distinct, starts, order = groups(rows)
        columns, means = as_input(columns, np.intp), np.zeros(len(rows))
        n_rows, lengths = self.matrix.shape[0], sizes(self._flipped)
        work = with_values(self.matrix[distinct], 1) @ lengths
        work += np.bincount(rows, lengths[columns] + k)[distinct]

        def average(part: slice) -> None:
            cells = distinct[part], starts[part.start :], order, columns
            room = np.zeros(n_rows, np.float32), np.empty((min(k, n_rows), 2), np.float32)
            _average(self._space, *self._scratch(), *cells, *room, float(damping), means)

        share_out(average, jobs_by_work(work / 5), progress)
        return means


@lean
def _compare(
    space: _Space,
    sums: np.ndarray,
    met: np.ndarray,
    row: int,
    alike: np.ndarray,
) -> int:
    """Write the row's similarities to the rows it meets, list those in `met`, and count them."""
    by_row, by_column, squares, pearson, shrinkage = space
    (starts, columns, values), (column_starts, others, other_values) = by_row, by_column
    n_met = 0
    for entry in range(starts[row], starts[row + 1]):
        own, column = values[entry], columns[entry]
        for at in range(np.uint32(column_starts[column]), np.uint32(column_starts[column + 1])):
            other, value = np.uint32(others[at]), other_values[at]
            met[n_met] = other
            n_met += sums[other, _SHARED] == 0
            sums[other, _SHARED] += np.float32(1)
            sums[other, _PRODUCTS] += own * value
            if pearson:
                sums[other, _OWN_SQUARES] += own * own
                sums[other, _OTHER_SQUARES] += value * value
    for place in range(n_met):
        other = np.uint32(met[place])
        if pearson:
            lengths = sums[other, _OWN_SQUARES] * sums[other, _OTHER_SQUARES]
        else:
            lengths = squares[row] * squares[other]
        shared = sums[other, _SHARED]
        # The small term keeps rounding errors in a constant row from passing for a pattern.
        alike[other] = (
            sums[other, _PRODUCTS] * shared / (sqrt(lengths + 1e-9) * (shared + shrinkage))
        )
        for kind in range(4):
            sums[other, kind] = 0
    alike[row] = 0
    return n_met


@kernel
def _compare_rows(
    space: _Space,
    sums: np.ndarray,
    met: np.ndarray,
    rows: np.ndarray,
    alike: np.ndarray,
) -> None:
    for at in range(len(rows)):
        _compare(space, sums, met, rows[at], alike[at])


@kernel
def _average(
    space: _Space,
    sums: np.ndarray,
    met: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    columns: np.ndarray,
    alike: np.ndarray,
    heap: np.ndarray,
    damping: float,
    means: np.ndarray,
) -> None:
    """`rows[r]` is the row of the cells `order[starts[r]:starts[r + 1]]`."""
    column_starts, others, values = space[1]
    for at in range(len(rows)):
        n_met = _compare(space, sums, met, rows[at], alike)
        for place in range(starts[at], starts[at + 1]):
            cell = order[place]
            first, last = column_starts[columns[cell]], column_starts[columns[cell] + 1]
            size = min(len(heap), last - first)
            for slot in range(size):
                heap[slot, 0], heap[slot, 1] = _LEAST_SIMILARITY, 0
            for entry in range(first, last):
                if alike[others[entry]] > heap[0, 0]:
                    _replace_least(heap, size, alike[others[entry]], values[entry])
            total, weights = 0.0, damping
            for slot in range(size):
                if heap[slot, 0] > _LEAST_SIMILARITY:
                    total += heap[slot, 0] * heap[slot, 1]
                    weights += heap[slot, 0]
            means[cell] = total / weights if weights > 0 else 0.0
        for place in range(n_met):
            alike[met[place]] = 0


@lean
def _replace_least(heap: np.ndarray, size: int, similarity: float, value: float) -> None:
    slot, child = 0, 1
    while child < size:
        child += child + 1 < size and heap[child + 1, 0] < heap[child, 0]
        if heap[child, 0] >= similarity:
            break
        heap[slot, 0], heap[slot, 1] = heap[child, 0], heap[child, 1]
        slot, child = child, 2 * child + 1
    heap[slot, 0], heap[slot, 1] = similarity, value
