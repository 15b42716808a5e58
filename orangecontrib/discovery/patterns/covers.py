"""The baskets that hold given sets. Sets come as arrays of one size each, a row a set."""

from collections.abc import Iterator, Sequence

import numpy as np
import scipy.sparse as sp

from ..core.progress import Progress, silent

_BASKETS_AT_ONCE = 2**15
_WORDS_AT_ONCE = 2**17


def counts(
    matrix: sp.csr_matrix, sets: Sequence[np.ndarray], progress: Progress = silent
) -> list[np.ndarray]:
    """Return how many baskets hold each set."""
    totals = [np.zeros(len(rows), np.int64) for rows in sets]
    for _, group, which, bits in _covers(matrix, sets, progress):
        totals[group][which] += np.bitwise_count(bits).sum(axis=1, dtype=np.int64)
    return totals


def holders(
    matrix: sp.csr_matrix, sets: Sequence[np.ndarray], progress: Progress = silent
) -> np.ndarray:
    """Tell which baskets hold at least one of the sets."""
    union = np.zeros(-(-matrix.shape[0] // 64), "<u8")
    for words, _, _, bits in _covers(matrix, sets, progress):
        union[words] |= np.bitwise_or.reduce(bits)
    return np.unpackbits(union.view(np.uint8), count=matrix.shape[0], bitorder="little").view(bool)


def _covers(
    matrix: sp.csr_matrix, sets: Sequence[np.ndarray], progress: Progress
) -> Iterator[tuple[slice, int, slice, np.ndarray]]:
    """Yield (words of baskets, array of sets, some of its rows, their bitsets), in small blocks."""
    used = np.zeros(matrix.shape[1], bool)
    for rows in sets:
        used[rows] = True
    places, done = np.cumsum(used) - 1, 0
    total = sum(map(len, sets)) * -(-matrix.shape[0] // _BASKETS_AT_ONCE)
    for first in range(0, matrix.shape[0], _BASKETS_AT_ONCE):
        block = matrix[first : first + _BASKETS_AT_ONCE][:, used].tocoo()
        bits = np.zeros((block.shape[1], -(-block.shape[0] // 64)), np.uint64)
        masks = np.uint64(1) << (block.row & 63).astype(np.uint64)
        np.add.at(bits.reshape(-1), block.col * np.int64(bits.shape[1]) + (block.row >> 6), masks)
        words, step = (
            slice(first // 64, first // 64 + bits.shape[1]),
            _WORDS_AT_ONCE // bits.shape[1],
        )
        for group, rows in enumerate(sets):
            for start in range(0, len(rows), step):
                columns = places[rows[start : start + step]].T
                cover = bits[columns[0]]
                for column in columns[1:]:
                    cover &= bits[column]
                yield words, group, slice(start, start + step), cover
                done += len(cover)
                progress(done / total)
