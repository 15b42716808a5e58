"""From a rule's bins to its thresholds: the best cut inside a bin, then its shortest spelling."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..core import bitsets
from ..core.kernels import as_input, kernel
from ..core.literals import BELOW, RANGES, Literal
from . import scan
from .candidates import Literals, Scorer

#: Picks a column's threshold between two values, for an operator: (column, low, high, operator).
Speller = Callable[[int, float, float, int], float]


class Bound(NamedTuple):
    """A literal in the column's own values. For a category, `value` is its index."""

    column: int
    operator: int
    value: float


def shortest_number(low: float, high: float, operator: int) -> float:
    """Return the roundest threshold that separates two values.

    >>> shortest_number(14000, 16000, BELOW), shortest_number(0.73, 0.8, BELOW)
    (15000.0, 0.8)
    """
    start = low if math.isfinite(low) else min(0.0, 2 * high - 1) if math.isfinite(high) else -1.0
    end = high if math.isfinite(high) else max(0.0, 2 * start + 1)
    middle = start / 2 + end / 2
    largest = math.floor(math.log10(max(abs(start), abs(end), 1e-290))) + 1

    def round_numbers(power: int) -> list[float]:
        below = math.floor(middle / 10.0**power)
        return [float(f"{multiple}e{power}") for multiple in (below, below + 1)]

    levels = map(round_numbers, range(min(largest, 307), largest - 17, -1))
    return _first_between(levels, start, end, operator)


def shortest_time(low: float, high: float, operator: int, utc_offset: float = 0.0) -> float:
    """Return the start of a year, or else month, day and so on, that separates two times."""
    middle = low / 2 + high / 2 + utc_offset
    if not abs(middle) < 2.5e11:  # beyond the year 9999
        return shortest_number(low, high, operator)

    def starts(unit: str) -> list[float]:
        before = np.datetime64(math.floor(middle), "s").astype(f"M8[{unit}]")
        return ((before + np.arange(2)).astype("M8[s]").astype(float) - utc_offset).tolist()

    levels = [*map(starts, "YMDhms"), [shortest_number(low, high, operator)]]
    return _first_between(levels, low, high, operator)


def _first_between(levels: Iterable[list[float]], low: float, high: float, operator: int) -> float:
    """Return the value nearest the middle from the first level that has one which separates."""
    for level in levels:
        fitting = [t for t in level if (low < t <= high if operator == BELOW else low <= t < high)]
        if fitting:
            return min(fitting, key=lambda threshold: abs(threshold - low / 2 - high / 2))
    return high if operator == BELOW else low


def fit_bounds(
    scorer: Scorer, literals: Literals, spell: Speller, refit: bool = False
) -> tuple[int, list[Bound]]:
    """Return a rule's rows and bounds. With `refit`, a cut may move within its two bins."""
    grid = scorer.grid
    sets = [grid.rows([literal]) for literal in literals]
    bounds = [Bound(*literal) for literal in literals]
    columns = {
        index: as_input(grid.values(column), float)
        for index, (column, operator, _) in enumerate(literals)
        if operator >= BELOW
    }
    tops = {index: grid.tops[literals[index][0], literals[index][2]] for index in columns}

    def rows_without(left_out: int | None) -> int:
        rows = grid.all_rows
        for index, holds in enumerate(sets):
            if index != left_out:
                rows &= holds
        return rows

    for index, values in columns.items():
        column, operator, _ = literals[index]
        if refit and grid.arrays.kinds[column] == RANGES:
            top = tops[index] = _best_top(scorer, literals[index], values, rows_without(index))
            sets[index] = bitsets.from_mask(values <= top if operator == BELOW else values > top)
    for index, values in columns.items():
        column, operator, _ = literals[index]
        context = bitsets.to_mask(rows_without(index), grid.n_rows)
        low, high = _neighbours(values, context, tops[index])
        threshold = spell(column, low, high, operator)
        bounds[index] = Bound(column, operator, threshold)
        holds = values < threshold if operator == BELOW else values > threshold
        sets[index] = bitsets.from_mask(holds)
    return rows_without(None), bounds


def _best_top(scorer: Scorer, literal: Literal, values: np.ndarray, context: int) -> float:
    """Return the greatest value below the best cut in the two bins that the literal separates."""
    grid, (positive, mass, weight) = scorer.grid, scorer.masses
    column, operator, code = literal
    codes = grid.codes(column)
    near = bitsets.from_mask((codes == code) | (codes == code + 1)) & context
    rows = np.flatnonzero(bitsets.to_mask(near, grid.n_rows))
    rows = rows[np.argsort(values[rows])][:: 1 if operator == BELOW else -1]  # as they join
    ordered = values[rows]
    cuts = np.flatnonzero(ordered[:-1] != ordered[1:])
    certain = scorer.sums(context & grid.rows([literal]) & ~near, scorer.masses)
    joining = np.array([mass[rows] * positive[rows], mass[rows] * ~positive[rows], weight[rows]])
    gain, loss, size = joining.cumsum(axis=1)[:, cuts] + np.array(certain)[:, None]
    scores = scan.score.py_func(gain, loss, size, scorer.objective)
    scores[size < scorer.objective.min_size] = -np.inf
    now = scorer.sums(context & grid.rows([literal]), scorer.masses)
    present = scan.score.py_func(*now, scorer.objective)
    if not len(cuts) or scores.max() <= present + 1e-12 * abs(present):
        return grid.tops[column, code]
    cut = cuts[scores.argmax()]
    return min(ordered[cut], ordered[cut + 1])


@kernel
def _neighbours(values: np.ndarray, context: np.ndarray, top: float) -> tuple[float, float]:
    """Return the nearest values up to and above `top` among the context's rows, or else all."""
    low, high, next_of_all = -np.inf, np.inf, np.inf
    any_low = any_high = False
    for row in range(len(values)):
        value = values[row]
        is_low, is_high = context[row] & (value <= top), context[row] & (value > top)
        low = max(low, value if is_low else -np.inf)
        high = min(high, value if is_high else np.inf)
        next_of_all = min(next_of_all, value if value > top else np.inf)
        any_low |= is_low
        any_high |= is_high
    return low if any_low else top, high if any_high else next_of_all
