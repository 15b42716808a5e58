"""The kernels that score every way to add one literal to a rule.

One pass over a rule's rows fills a histogram per column; running sums over its bins then score
all the column's literals at once. Each row brings a *mass* to the gain if it is positive, or to
the loss if it is negative, and its weight to the size. For a class the mass is the weight, so
gain and loss are the true and false positives.
"""

from typing import Any, NamedTuple

import numpy as np

from ..core.kernels import inner, intrinsic, kernel
from ..core.literals import (
    ABOVE,
    BELOW,
    CATEGORIES,
    EQUAL,
    IDENTIFIERS,
    NOT_EQUAL,
    NUMBERS,
    Codes,
    Grid,
)

QG, WRACC, BINOMIAL, LIFT = range(4)
# What `refine` collects: each column's best threshold, all thresholds, or all by their promise.
BEST_CUTS, ALL_CUTS, PROMISING = range(3)
# The fields of a row of the pool.
SCORE, PARENT, COLUMN, OPERATOR, BIN, GAIN, LOSS, SIZE, PROMISE = range(9)
_BLOCK = 8  # columns whose histograms are filled together: they fit the fastest cache


class Masses(NamedTuple):
    """A value per row."""

    positive: np.ndarray
    mass: np.ndarray
    weight: np.ndarray


class Objective(NamedTuple):
    """What a rule's score depends on, beside its own gain, loss and size."""

    measure: int
    g: float
    base_rate: float  # the gain's share of all mass
    total_size: float
    min_size: float
    peak: float  # the most gain that a unit of size can bring
    tiny: float  # a size below this is rounding error
    negation: bool


@inner
def score(gain: float, loss: float, size: float, objective: Objective) -> float:
    """Return the quality, up to a scale that is the same for all rules. Also takes arrays."""
    if objective.measure == QG:
        return gain / (loss + objective.g)
    excess = gain - objective.base_rate * (gain + loss)
    if objective.measure == WRACC:
        return excess
    if objective.measure == BINOMIAL:
        return excess / np.sqrt(size)
    # Many rules share the highest lift; the larger one wins.
    return excess / size * (1 + 1e-8 * size / objective.total_size)


@inner
def promise(gain: float, objective: Objective) -> float:
    """Return the optimistic estimate: no narrower rule can score more than this."""
    return score(gain, 0.0, max(objective.min_size, gain / objective.peak), objective)


@kernel
def add_up(
    members: np.ndarray, positive: np.ndarray, mass: np.ndarray, weight: np.ndarray
) -> tuple[float, float, float]:
    """Return the gain, loss and size of a set of rows, given as bytes."""
    gain = loss = size = 0.0
    for row in range(len(mass)):
        inside = (members[row >> 3] >> (row & 7)) & 1
        gain += mass[row] * (inside & positive[row])
        loss += mass[row] * (inside & (not positive[row]))
        size += weight[row] * inside
    return gain, loss, size


class Scratch(NamedTuple):
    """Working memory for `refine`."""

    histograms: np.ndarray  # (columns, bins, 4): the negatives' mass and weight, the positives'
    cells: np.ndarray  # the same, flat
    rows: np.ndarray
    whole: np.ndarray  # the four sums over all of a parent's rows


def scratch_for(grid: Grid) -> Scratch:
    """Return working memory for one thread."""
    histograms = np.empty((_BLOCK, grid.arrays.n_bins.max() + 1, 4))
    return Scratch(
        histograms, histograms.ravel(), np.empty(grid.n_rows + 1, np.uint32), np.empty(4)
    )


@kernel
def refine(
    grid: Codes,
    masses: Masses,
    objective: Objective,
    parents: np.ndarray,
    first_columns: np.ndarray,
    end_column: int,
    mode: int,
    pool: np.ndarray,
    scratch: Scratch,
) -> None:
    """Put the best refinements of the parents in `pool`, a heap with its worst row first.

    parents: (rules, bytes) sets of rows. first_columns: (rules,) where each one's scan starts.
    pool: (capacity, 9), its scores preset to the value that a refinement must exceed.
    """
    histograms, cells, rows, whole = scratch
    stride = len(cells) // _BLOCK
    for parent in range(len(parents)):
        n_rows = _list_rows(parents[parent], masses, rows, whole)
        for first in range(first_columns[parent], end_column, _BLOCK):
            width = min(_BLOCK, end_column - first)
            for slot in range(width):
                for cell in range(4 * (grid.n_bins[first + slot] + 1)):
                    cells[np.uint64(slot * stride + cell)] = 0.0
            if len(grid.rows):
                _fill_sparse(grid, masses, parents[parent], whole, first, width, histograms)
            else:
                _fill_dense(grid.codes, masses, rows[:n_rows], first, width, cells)
            for slot in range(width):
                column = first + slot
                if grid.kinds[column] != IDENTIFIERS:
                    bins = histograms[slot, : grid.n_bins[column] + 1]
                    _scan(bins, grid.kinds[column], whole, objective, mode, parent, column, pool)


@inner
def _list_rows(members: np.ndarray, masses: Masses, rows: np.ndarray, whole: np.ndarray) -> int:
    """Write the members' row numbers to `rows` and their sums to `whole`; return their count."""
    positive, mass, weight = masses
    count = 0
    for row in range(len(mass)):
        rows[np.uint64(count)] = row
        count += (members[np.uint64(row >> 3)] >> (row & 7)) & 1
    loss = negatives = gain = positives = 0.0
    for row in rows[:count]:
        side = 1.0 * positive[row]
        loss += mass[row] * (1 - side)
        negatives += weight[row] * (1 - side)
        gain += mass[row] * side
        positives += weight[row] * side
    whole[0], whole[1], whole[2], whole[3] = loss, negatives, gain, positives
    return count


@inner
def _fill_dense(
    codes: np.ndarray, masses: Masses, rows: np.ndarray, first: int, width: int, cells: np.ndarray
) -> None:
    # Unsigned indices spare numba's test for negative ones.
    n_rows, stride = np.uint64(len(masses.mass)), np.uint64(len(cells) // _BLOCK)
    for row in rows:
        mass, weight = masses.mass[row], masses.weight[row]
        source = np.uint64(first) * n_rows + row
        base = np.uint64(2 * masses.positive[row])
        for _ in range(width):
            _add_pair(cells, base + np.uint64(4) * codes[source], (mass, weight))
            source += n_rows
            base += stride


@intrinsic
def _add_pair(_context: Any, cells: Any, at: Any, pair: Any) -> Any:
    """`cells[at:at + 2] += pair` as one instruction, which nearly halves the time of a search."""
    from llvmlite import ir
    from numba import types

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        two = ir.VectorType(ir.DoubleType(), 2)
        data = context.make_array(cells)(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), two.as_pointer())
        added = ir.Constant(two, None)
        for lane in range(2):
            part = builder.extract_value(arguments[2], lane)
            added = builder.insert_element(added, part, ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(place, align=8), added), place, align=8)

    return types.void(cells, at, pair), write


@inner
def _fill_sparse(
    grid: Codes,
    masses: Masses,
    members: np.ndarray,
    whole: np.ndarray,
    first: int,
    width: int,
    histograms: np.ndarray,
) -> None:
    for slot in range(width):
        bins = histograms[slot]
        last = grid.starts[first + slot + 1] - 1
        zero = grid.codes[last]
        for field in range(4):
            bins[zero, field] = whole[field]
        for stored in range(grid.starts[first + slot], last):
            row = grid.rows[stored]
            if (members[row >> 3] >> (row & 7)) & 1:  # move the row out of the bin of zeros
                side = 2 * masses.positive[row]
                bins[grid.codes[stored], side] += masses.mass[row]
                bins[grid.codes[stored], side + 1] += masses.weight[row]
                bins[zero, side] -= masses.mass[row]
                bins[zero, side + 1] -= masses.weight[row]


@inner
def _scan(
    bins: np.ndarray,
    kind: int,
    whole: np.ndarray,
    objective: Objective,
    mode: int,
    parent: int,
    column: int,
    pool: np.ndarray,
) -> None:
    """Offer a column's literals to the pool. The last of `bins` holds the unknown values."""
    n_bins = len(bins) - 1
    max_size = whole[1] + whole[3] - objective.tiny  # a literal must leave some row out
    numeric = kind >= NUMBERS
    for operator in range(BELOW if numeric else EQUAL, ABOVE + 1 if numeric else NOT_EQUAL + 1):
        if operator == NOT_EQUAL and not (objective.negation and kind == CATEGORIES):
            break
        best = (pool[0, SCORE], np.int64(-1), 0.0, 0.0, 0.0)
        gain = loss = size = 0.0
        for position in range(n_bins - numeric):
            at = n_bins - 1 - position if operator == ABOVE else position
            bin_size = bins[at, 1] + bins[at, 3]
            if numeric:
                gain, loss, size = gain + bins[at, 2], loss + bins[at, 0], size + bin_size
            elif operator == EQUAL:
                gain, loss, size = bins[at, 2], bins[at, 0], bin_size
            else:
                gain = whole[2] - bins[n_bins, 2] - bins[at, 2]
                loss = whole[0] - bins[n_bins, 0] - bins[at, 0]
                size = whole[1] + whole[3] - bins[n_bins, 1] - bins[n_bins, 3] - bin_size
            if mode == PROMISING:
                value = promise(gain, objective)
            else:
                value = score(gain, loss, size, objective)
            if not (value > best[0] and objective.min_size <= size <= max_size):
                continue
            if numeric and bin_size < objective.tiny:  # the same rows as the cut before
                continue
            found = (value, np.int64(at - (operator == ABOVE)), gain, loss, size)
            if numeric and mode == BEST_CUTS:
                best = found
            else:
                _push(pool, found, parent, column, operator, objective)
                best = (pool[0, SCORE], np.int64(-1), 0.0, 0.0, 0.0)
        if best[1] >= 0:
            _push(pool, best, parent, column, operator, objective)


@inner
def _push(
    pool: np.ndarray,
    found: tuple[float, int, float, float, float],
    parent: int,
    column: int,
    operator: int,
    objective: Objective,
) -> None:
    """Replace the heap's worst row."""
    value, code, gain, loss, size = found
    at = 0
    while 2 * at + 1 < len(pool):
        child = 2 * at + 1
        if child + 1 < len(pool) and pool[child + 1, SCORE] < pool[child, SCORE]:
            child += 1
        if pool[child, SCORE] >= value:
            break
        for field in range(pool.shape[1]):
            pool[at, field] = pool[child, field]
        at = child
    pool[at, SCORE], pool[at, PARENT], pool[at, COLUMN] = value, parent, column
    pool[at, OPERATOR], pool[at, BIN], pool[at, PROMISE] = operator, code, promise(gain, objective)
    pool[at, GAIN], pool[at, LOSS], pool[at, SIZE] = gain, loss, size
