"""Turning counts into the values of the table."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import scipy.sparse as sp

WEIGHTINGS = ("count", "frequency", "binary", "tfidf")

_BLOCK = 1 << 20  # cells at a time, so that no temporary array is as large as the matrix


def text_counts(counts: sp.csr_matrix) -> np.ndarray:
    """Return in how many texts each n-gram occurs."""
    total = np.zeros(counts.shape[1], np.int64)
    for cells, _ in _blocks(counts):
        total += np.bincount(counts.indices[cells], minlength=len(total))
    return total


def inverse_frequencies(counts: sp.csr_matrix) -> np.ndarray:
    """Return the smoothed IDF, which is 1 for an n-gram that is in every text."""
    return np.log((1 + counts.shape[0]) / (1 + text_counts(counts))) + 1


def weigh(counts: sp.csr_matrix, weighting: str, idf: np.ndarray | None) -> sp.csr_matrix:
    """Weigh the counts in place. Frequencies sum to 1 in a text, and tf-idf rows have length 1."""
    if weighting == "binary":
        counts.data[:] = 1
    elif weighting != "count":
        for cells, sizes in _blocks(counts):
            values, rows = counts.data[cells], np.repeat(np.arange(len(sizes)), sizes)
            if idf is None:
                values /= np.bincount(rows, values)[rows]
            else:
                values *= idf[counts.indices[cells]]
                values /= np.sqrt(np.bincount(rows, values**2))[rows]
    return counts


def _blocks(matrix: sp.csr_matrix) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield the cells of some whole rows, and the size of each of these rows."""
    starts = matrix.indptr
    firsts = np.flatnonzero(np.diff(starts[:-1] // _BLOCK, prepend=-1))
    for first, stop in pairwise([*firsts, matrix.shape[0]]):
        yield slice(starts[first], starts[stop]), np.diff(starts[first : stop + 1])
