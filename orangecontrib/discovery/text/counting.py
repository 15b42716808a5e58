"""Counting a given vocabulary in each text, into a sparse matrix."""

import mmap
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse as sp

from ..core.errors import InputError
from ..core.kernels import intrinsic, kernel
from ..core.progress import Progress, silent, span
from ..core.threads import share_out
from .keytable import KeyTable
from .windows import FILLER, OFFSET, Batch, Window, joined_keys

MAX_CELLS = 1_000_000_000

_MANY_BATCHES = 200  # from here on, the parts must leave memory as the matrix fills it


class Counter:
    """A tree of the n-grams, as a table for each length from a window's key to its number.

    Numbers 1 to `len(ngrams)` are the n-grams. Greater ones are prefixes that only lead to them.
    """

    def __init__(self, ngrams: Sequence[str], window: Window) -> None:
        self._window, self._n_columns = window, len(ngrams)
        self._tables: list[KeyTable] = []
        self._n_numbers = len(ngrams) + 1
        lengths = np.array([len(ngram) for ngram in ngrams])
        points = np.frombuffer("".join(ngrams).encode("utf-32-le", "surrogatepass"), np.uint32)
        codes = np.full((len(ngrams), window.n_max), FILLER, np.uint32)
        codes[np.arange(window.n_max) < lengths[:, None]] = points + OFFSET
        lengths = np.maximum(lengths, window.n_min)
        prefixes = np.zeros(len(ngrams), np.int64)
        for n in range(1, window.n_max + 1):
            rows = np.flatnonzero(lengths >= n)
            prefixes[rows] = joined_keys(prefixes[rows], codes[rows, n - 1])
            if n in window.lengths:
                keys, which = np.unique(prefixes[rows], return_inverse=True)
                numbers = self._n_numbers + np.arange(len(keys))
                whole = lengths[rows] == n
                numbers[which[whole]] = rows[whole] + 1
                self._tables.append(KeyTable.of(keys, numbers))
                self._n_numbers += len(keys) * (not whole.all())
                prefixes[rows] = numbers[which]

    def __call__(
        self, batches: Sequence[Batch], n_texts: int, progress: Progress = silent
    ) -> sp.csr_matrix:
        """Return the counts, texts by n-grams."""
        count = partial(self._count, mapped=len(batches) > _MANY_BATCHES)
        parts: list[Any] = share_out(count, batches, span(progress, 0, 0.8))
        sizes = np.zeros(n_texts + 1, np.int64)
        for batch, (row_sizes, _, _) in zip(batches, parts, strict=True):
            sizes[batch.first_row + 1 :][: len(row_sizes)] += row_sizes
        starts = np.cumsum([0] + [len(part[1]) for part in parts])
        if starts[-1] > MAX_CELLS:
            raise InputError(
                f"The table would hold over {MAX_CELLS:,} counts. Lower the cap or the range of n."
            )
        columns, counts = np.empty(starts[-1], np.int32), np.empty(starts[-1])

        def move(index: int) -> None:
            place = slice(starts[index], starts[index + 1])
            _, columns[place], counts[place] = parts[index]
            parts[index] = None

        share_out(move, range(len(parts)), span(progress, 0.8, 1))
        shape = n_texts, self._n_columns
        matrix = sp.csr_matrix((counts, columns, sizes.cumsum().astype(np.int32)), shape)
        # A text that lies in several batches has a count from each.
        matrix.has_canonical_format = sum(len(batch.ends) for batch in batches) == n_texts
        matrix.sum_duplicates()
        return matrix

    def _count(self, batch: Batch, mapped: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return how many columns each text has, those columns, and their counts."""
        window, prefixes = self._window, None
        numbers = np.empty((window.n_max - window.n_min + 1, batch.size), np.int32)
        for n, table in zip(window.lengths, self._tables, strict=True):
            prefixes = table.look_up(batch.keys(n, prefixes))
            if n >= window.n_min:
                numbers[n - window.n_min] = prefixes
        tally = np.zeros(self._n_numbers, np.int32)
        seen = np.zeros(self._n_numbers // 64 + 1, np.uint64)
        sizes = np.zeros(len(batch.ends), np.int64)
        columns, counts = np.empty((2, numbers.size), np.int32)
        arguments = batch.ends, self._n_columns, tally, seen, sizes, columns, counts
        size = _count_rows(numbers.view(np.uint32), *arguments)
        return sizes, _narrowed(columns[:size], mapped), _narrowed(counts[:size], mapped)


def _narrowed(values: np.ndarray, mapped: bool) -> np.ndarray:
    """Return a part in the smallest type. Mapped memory is slower, but is freed at once."""
    dtype = np.min_scalar_type(values.max(initial=0))
    if not mapped:
        return values.astype(dtype)
    part = np.frombuffer(mmap.mmap(-1, len(values) * dtype.itemsize + 1), dtype, len(values))
    part[:] = values
    return part


@intrinsic
def _lowest_bit(_typing: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba_types.boolean, False))

    from numba import types as numba_types

    return numba_types.int64(word), generate


@kernel
def _count_rows(
    numbers: np.ndarray,
    ends: np.ndarray,
    n_columns: int,
    tally: np.ndarray,
    seen: np.ndarray,
    sizes: np.ndarray,
    columns: np.ndarray,
    counts: np.ndarray,
) -> int:
    """Tally each text's `numbers` (lengths x positions). Bits in `seen` order the columns."""
    start = size = 0
    for row in range(len(ends)):
        for length in range(len(numbers)):
            for number in numbers[length, start : ends[row]]:
                tally[number] += 1
                seen[number >> 6] |= np.uint64(1) << np.uint64(number & 63)
        start, before = ends[row], size
        for block in range(n_columns // 64 + 1):
            word, seen[block] = seen[block], 0
            while word:
                found = block * 64 + _lowest_bit(word)
                word &= word - np.uint64(1)
                if 0 < found <= n_columns:
                    columns[size], counts[size] = found - 1, tally[found]
                    tally[found] = 0
                    size += 1
        sizes[row] = size - before
    return size
