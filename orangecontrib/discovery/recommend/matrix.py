"""The sparse users x items matrix, in which a stored 0 is a value like any other."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

_JOB_WORK = 1_000_000  # entries; well under 0.2 s for any sweep
_LEAST_SHARED_WORK = 20_000
_BATCH_CELLS = 2_000_000


def sizes(matrix: csr_array) -> np.ndarray:
    """Return the number of entries in each row."""
    return np.diff(matrix.indptr)


def popularity(matrix: csr_array) -> np.ndarray:
    """Return the number of entries in each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1])


def rows_of(matrix: csr_array) -> np.ndarray:
    """Return the row of each entry."""
    return np.repeat(np.arange(matrix.shape[0], dtype=np.int32), sizes(matrix))


def with_values(matrix: csr_array, values: np.ndarray | float) -> csr_array:
    """Return a matrix with other values, as float32, in the same cells."""
    data = np.empty(matrix.nnz, np.float32)
    data[:] = values
    return csr_array((data, matrix.indices, matrix.indptr), matrix.shape)


def only(matrix: csr_array, kept: np.ndarray) -> csr_array:
    """Return a matrix of the same shape with the entries that a mask keeps."""
    starts = np.append(0, np.cumsum(kept))[matrix.indptr].astype(np.int32)
    return csr_array((matrix.data[kept], matrix.indices[kept], starts), matrix.shape)


def transposed(matrix: csr_array) -> csr_array:
    """Return the transpose, again stored by rows."""
    return matrix.T.tocsr()


def jobs_by_work(work: np.ndarray) -> list[slice]:
    """Cut rows into runs of about equal work: an even number of them, unless there is little."""
    total = np.cumsum(work)
    if not len(total) or total[-1] < _LEAST_SHARED_WORK:
        return [slice(0, len(total))]
    count = 2 * int(total[-1] // (2 * _JOB_WORK) + 1)
    cuts = np.unique([0, *np.searchsorted(total, total[-1] * np.arange(1, count) / count)])
    return [slice(*ends) for ends in pairwise([*cuts.tolist(), len(total)])]


def batches(n_rows: int, n_columns: int) -> list[slice]:
    """Cut rows into runs that are small enough to hold as dense arrays."""
    size = max(1, _BATCH_CELLS // max(n_columns, 1))
    return [slice(first, first + size) for first in range(0, n_rows, size)]


def groups(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct keys, where each one's run starts in the sorted order, and that order.

    >>> [part.tolist() for part in groups(np.array([7, 2, 7]))]
    [[2, 7], [0, 1, 3], [1, 0, 2]]
    """
    counts = np.bincount(keys)
    distinct = np.flatnonzero(counts)
    return distinct, np.append(0, np.cumsum(counts[distinct])), np.argsort(keys, kind="stable")
