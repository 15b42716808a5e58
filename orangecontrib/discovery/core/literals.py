"""Literals, the simple tests that rules are made of, over columns cut into bins.

A categorical column has a bin per value. A numeric column has a bin per distinct value or, past
`max_bins`, per range of values. Bins ignore the target, so one grid serves every class and every
permutation of the target. The code after a column's last bin stands for unknown.

>>> grid = Grid(np.array([[1.0], [np.nan], [5.0], [9.0]]), n_values=[0])
>>> grid.mask((0, ABOVE, 0)).tolist()
[False, False, True, True]
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp

from . import bitsets
from .errors import InputError
from .kernels import as_input, inner, kernel
from .progress import Progress, silent
from .threads import share_out

# A literal is (column, operator, bin). BELOW holds up to and including the bin, ABOVE after it.
Literal = tuple[int, int, int]
EQUAL, NOT_EQUAL, BELOW, ABOVE = range(4)

# What a column offers. With two values `!=` would only repeat `=`. Identifiers describe no group.
TWO_VALUES, CATEGORIES, NUMBERS, RANGES, IDENTIFIERS = range(5)

MAX_BINS = 128
MAX_CATEGORIES = 65_000  # codes have 16 bits
MAX_CELLS = 1_000_000_000
_CELLS_PER_JOB = 2_000_000
_CACHED_BITS = 2**30


class Codes(NamedTuple):
    """The grid as kernels read it. Column c's codes are `codes[starts[c]:starts[c + 1]]`.

    Dense data has a code per row, and `rows` is empty. Sparse data has a code per stored value,
    in the row that `rows` gives, and last the code of zero.
    """

    codes: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    n_bins: np.ndarray
    kinds: np.ndarray


class Grid:
    """The bins of a dense or sparse matrix. `n_values` has a count per column, 0 for numeric."""

    def __init__(
        self,
        matrix: Any,
        n_values: Sequence[int],
        max_bins: int = MAX_BINS,
        progress: Progress = silent,
    ) -> None:
        self.n_rows, self.n_columns = matrix.shape
        self.sparse = sp.issparse(matrix)
        if (matrix.nnz if self.sparse else matrix.size) > MAX_CELLS:
            raise InputError(
                f"The data has more than {MAX_CELLS:,} cells. Sample its rows or drop columns."
            )
        if self.sparse:
            matrix = sp.csc_matrix(matrix, dtype=float, copy=True)
            matrix.sum_duplicates()
            starts = matrix.indptr.astype(np.int64) + np.arange(self.n_columns + 1)
            rows = np.insert(matrix.indices, matrix.indptr[1:], self.n_rows).astype(np.uint32)
            self._matrix = np.insert(matrix.data, matrix.indptr[1:], 0.0)
        else:
            starts = np.arange(self.n_columns + 1, dtype=np.int64) * self.n_rows
            rows = np.empty(0, np.uint32)
            self._matrix = matrix
        self.arrays = Codes(
            np.empty(starts[-1], np.uint16),
            starts,
            rows,
            np.array(n_values, np.int64),
            np.empty(self.n_columns, np.int64),
        )
        #: The greatest value in each bin of each numeric column.
        self.tops = np.empty((self.n_columns, min(max_bins, self.n_rows + 1)))
        width = max(1, _CELLS_PER_JOB * self.n_columns // max(1, int(starts[-1])))
        blocks = [(c, min(c + width, self.n_columns)) for c in range(0, self.n_columns, width)]
        share_out(self._encode, blocks, progress)
        self.all_rows = (1 << self.n_rows) - 1
        self._sets: dict[Literal, int] = {}

    def _encode(self, block: tuple[int, int]) -> None:
        first, last = block
        codes, starts, _, n_bins, kinds = self.arrays
        bounds = starts[first : last + 1] - starts[first]
        if self.sparse:
            values = self._matrix[starts[first] : starts[last]]
            ordered = values[np.lexsort((values, np.repeat(np.arange(*block), np.diff(bounds))))]
        else:
            values = as_input(self._matrix[:, first:last].T, float)
            ordered = values[n_bins[first:last] == 0]  # only numeric columns need sorting
            ordered.sort(axis=1)
        _encode_columns(
            values.reshape(-1),
            ordered.reshape(-1),
            self.sparse,
            bounds,
            codes[starts[first] : starts[last]],
            n_bins[first:last],
            kinds[first:last],
            self.tops[first:last],
            np.empty(MAX_CATEGORIES + 1, np.uint8),
        )

    def values(self, column: int) -> np.ndarray:
        """Return the column's original values."""
        return self._spread(self._matrix, column) if self.sparse else self._matrix[:, column]

    def codes(self, column: int) -> np.ndarray:
        """Return the bin of each row."""
        if self.sparse:
            return self._spread(self.arrays.codes, column)
        return self.arrays.codes[column * self.n_rows : (column + 1) * self.n_rows]

    def _spread(self, stored: np.ndarray, column: int) -> np.ndarray:
        start, zero = self.arrays.starts[column], self.arrays.starts[column + 1] - 1
        full = np.full(self.n_rows, stored[zero])
        full[self.arrays.rows[start:zero]] = stored[start:zero]
        return full

    def mask(self, literal: Literal) -> np.ndarray:
        """Return where the literal holds. An unknown value satisfies no literal."""
        column, operator, code = literal
        codes = self.codes(column)
        if operator == EQUAL:
            return codes == code
        if operator == BELOW:
            return codes <= code
        known = codes != int(self.arrays.n_bins[column])
        return known & (codes > code if operator == ABOVE else codes != code)

    def rows(self, literals: Sequence[Literal]) -> int:
        """Return the set of rows that satisfy all the literals."""
        rows = self.all_rows
        for literal in literals:
            holds = self._sets.get(literal)
            if holds is None:
                if len(self._sets) * self.n_rows > _CACHED_BITS:
                    self._sets.clear()
                holds = self._sets[literal] = bitsets.from_mask(self.mask(literal))
            rows &= holds
        return rows


@kernel
def _encode_columns(
    values: np.ndarray,
    ordered: np.ndarray,
    all_ordered: bool,
    bounds: np.ndarray,
    codes: np.ndarray,
    n_bins: np.ndarray,
    kinds: np.ndarray,
    tops: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Fill `codes` to `tops`. `ordered` holds all, or else the numeric, columns sorted."""
    at = 0
    for column in range(len(n_bins)):
        start, end = bounds[column], bounds[column + 1]
        numeric = n_bins[column] == 0
        if numeric:
            n_bins[column], kinds[column] = _cut(ordered[at : at + end - start], tops[column])
            _find_bins(values[start:end], tops[column], n_bins[column], codes[start:end])
        elif n_bins[column] > MAX_CATEGORIES:
            n_bins[column], kinds[column] = 0, IDENTIFIERS
            for row in range(start, end):
                codes[row] = 0
        else:
            seen = scratch[: n_bins[column] + 1]
            kinds[column] = _copy_categories(values[start:end], seen, codes[start:end])
        if numeric or all_ordered:
            at += end - start


@inner
def _copy_categories(values: np.ndarray, seen: np.ndarray, codes: np.ndarray) -> int:
    """Write the categories' codes and return the column's kind."""
    n_values = len(seen) - 1
    for code in range(n_values):
        seen[code] = 0
    n_known = 0
    for row in range(len(values)):
        known = (values[row] >= 0) & (values[row] < n_values)
        index = np.uint16(values[row] if known else n_values)
        codes[row], seen[index] = index, 1
        n_known += known
    n_present = 0
    for code in range(n_values):
        n_present += seen[code]
    if n_present == n_known and n_present > 6:
        return IDENTIFIERS
    return CATEGORIES if n_present > 2 else TWO_VALUES


@inner
def _cut(ordered: np.ndarray, tops: np.ndarray) -> tuple[int, int]:
    """Write each bin's greatest value; return the number of bins and the column's kind."""
    n_known = n_distinct = 0
    while n_known < len(ordered) and not np.isnan(ordered[n_known]):
        n_distinct += n_known == 0 or ordered[n_known] != ordered[n_known - 1]
        n_known += 1
    each_alone = n_distinct <= len(tops)
    n_bins = rank = 0
    reached = -1
    for row in range(n_known):
        if row + 1 < n_known and ordered[row + 1] == ordered[row]:
            continue
        rank += 1
        # Half the cuts follow the rows and half the distinct values, so that a column of mostly
        # zeros keeps the detail of its tail.
        position = int((len(tops) - 1) * ((row + 1) / n_known + rank / n_distinct) / 2)
        if each_alone or position > reached:
            tops[n_bins] = ordered[row]
            n_bins += 1
            reached = position
    return n_bins, NUMBERS if each_alone else RANGES


@inner
def _find_bins(values: np.ndarray, tops: np.ndarray, n_bins: int, codes: np.ndarray) -> None:
    """Write each value's bin, by a binary search that has no branch to mispredict."""
    for row in range(len(values)):
        low, length = 0, n_bins
        while length > 1:
            half = length >> 1
            low += half * (tops[np.uint64(low + half - 1)] < values[row])
            length -= half
        codes[row] = n_bins if np.isnan(values[row]) else low
