"""Growing one team of random rules, each on what the team's earlier rules get wrong.

This is gradient boosting with a conjunction of literals as the base model. `beliefs` has a row of
class probabilities, or one predicted number, per data row. A rule's vote is added to the log-odds,
or to the number, of the rows that it covers.
"""

from typing import NamedTuple

import numpy as np

from ..core.kernels import kernel, lean
from ..core.literals import ABOVE, BELOW, EQUAL, NOT_EQUAL, NUMBERS, TWO_VALUES, Codes

NO_LITERAL = -1  # the column of the unused places of a short rule

_SEARCHED_ROWS = 1000  # literals are chosen on about so many rows, and the vote set on all
_GREATEST_STEP = 4.0


class Lessons(NamedTuple):
    """What a team learns from. Rows of weight 0 get beliefs, but have no say in any rule."""

    grid: Codes
    target: np.ndarray
    weight: np.ndarray
    unit: float  # the size of a usual error
    n_tried: int  # columns drawn for each condition
    rate: float  # the share of the best vote that a rule gets
    damping: float  # added to a rule's weight, which silences rules of few rows


class Scratch(NamedTuple):
    """A team's working memory. All but the first three have a place per row."""

    seed: np.ndarray
    columns: np.ndarray  # those that rules may use
    sums: np.ndarray  # (bins or classes, 2)
    rows: np.ndarray
    errors: np.ndarray  # (rows, 2): the error and the curvature of the loss
    spread: np.ndarray  # a sparse column's codes


@kernel
def grow_team(
    lessons: Lessons,
    scratch: Scratch,
    beliefs: np.ndarray,
    literals: np.ndarray,
    votes: np.ndarray,
    stop: np.ndarray,
) -> None:
    """Fill `literals` (rules, conditions, 3) and `votes` (rules, classes); update `beliefs`."""
    rows = scratch.rows
    for rule in range(len(votes)):
        if stop[0]:
            return
        n_rows = _draw_rows(lessons, scratch, beliefs, _draw_class(lessons, scratch, beliefs))
        error, curvature = 0.0, lessons.damping
        for place in range(n_rows):
            error += scratch.errors[rows[place], 0]
            curvature += scratch.errors[rows[place], 1]
        gain, length = error**2 / curvature, 0  # a rule with no condition may be the best
        for _ in range(literals.shape[1]):
            better = _add_literal(lessons, scratch, n_rows, gain, literals[rule, length])
            if better > gain:
                n_rows = _keep(lessons.grid, scratch, n_rows, literals[rule, length])
                gain, length = better, length + 1
        n_rows = len(rows)
        for row in range(n_rows):
            rows[row] = row
        for place in range(length):
            n_rows = _keep(lessons.grid, scratch, n_rows, literals[rule, place])
        _vote(lessons, scratch, beliefs, n_rows, votes[rule])


@lean
def _uniform(seed: np.ndarray) -> float:
    """Return the next number in [0, 1) of Knuth's linear congruential generator."""
    seed[0] = seed[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return (seed[0] >> np.uint64(11)) / 2.0**53


@lean
def _error(lessons: Lessons, beliefs: np.ndarray, row: int, label: int) -> tuple[float, float]:
    """Return the row's weighted error for a class, and the curvature of its loss."""
    belief, weight = beliefs[row, label], lessons.weight[row]
    if beliefs.shape[1] == 1:
        return weight * (lessons.target[row] - belief), weight
    return weight * ((lessons.target[row] == label) - belief), weight * belief * (1 - belief)


@lean
def _draw_class(lessons: Lessons, scratch: Scratch, beliefs: np.ndarray) -> int:
    """Return the class of a random row, preferring rows that are still predicted badly."""
    label = 0
    for _ in range(1000 if beliefs.shape[1] > 2 else 0):
        row = int(_uniform(scratch.seed) * len(beliefs))
        if lessons.weight[row] > 0:
            label = int(lessons.target[row])
            if _uniform(scratch.seed) > beliefs[row, label]:
                break
    return label


@lean
def _draw_rows(lessons: Lessons, scratch: Scratch, beliefs: np.ndarray, label: int) -> int:
    """Sample rows by the size of their errors, and scale those up so that sums stay unbiased."""
    rows, errors, total = scratch.rows, scratch.errors, 1e-300
    for row in range(len(beliefs)):
        errors[row, 0], errors[row, 1] = _error(lessons, beliefs, row, label)
        total += abs(errors[row, 0]) / lessons.unit + errors[row, 1]
    n_rows, due, scale = 0, _uniform(scratch.seed), _SEARCHED_ROWS / total
    for row in range(len(beliefs)):
        error, curvature = errors[row, 0], errors[row, 1]
        chance = min(1.0, (abs(error) / lessons.unit + curvature) * scale)
        due += chance
        if due >= 1:
            due -= 1
            rows[n_rows] = row
            errors[row, 0], errors[row, 1] = error / chance, curvature / chance
            n_rows += 1
    return n_rows


@lean
def _spread(grid: Codes, column: int, spread: np.ndarray) -> bool:
    """Tell if the grid is sparse, and if so write the column's code in every row."""
    start, end = grid.starts[column], grid.starts[column + 1]
    if not len(grid.rows):
        return False
    zero = grid.codes[end - 1]
    for row in range(len(spread)):
        spread[row] = zero
    for stored in range(start, end - 1):
        spread[grid.rows[stored]] = grid.codes[stored]
    return True


@lean
def _add_literal(
    lessons: Lessons, scratch: Scratch, n_rows: int, best: float, literal: np.ndarray
) -> float:
    """Write the best literal of some random columns, if it gains over `best`; return its gain."""
    columns, sums, rows, errors = scratch.columns, scratch.sums, scratch.rows, scratch.errors
    grid, spread = lessons.grid, scratch.spread
    best *= 1 + 1e-9  # a literal that drops no row must not win by rounding
    found = 0.0
    for draw in range(lessons.n_tried):
        other = draw + int(_uniform(scratch.seed) * (len(columns) - draw))
        column = columns[other]
        columns[other], columns[draw] = columns[draw], column
        codes = spread if _spread(grid, column, spread) else grid.codes[grid.starts[column] :]
        n_bins = grid.n_bins[column]
        for code in range(n_bins + 1):
            sums[code, 0] = sums[code, 1] = 0.0
        for place in range(n_rows):
            row = rows[place]
            sums[codes[row], 0] += errors[row, 0]
            sums[codes[row], 1] += errors[row, 1]
        all_error = all_curvature = error = curvature = 0.0
        for code in range(n_bins):
            all_error += sums[code, 0]
            all_curvature += sums[code, 1]
        kind = grid.kinds[column]
        numeric = kind >= NUMBERS
        for code in range(n_bins - numeric):
            error = error * numeric + sums[code, 0]
            curvature = curvature * numeric + sums[code, 1]
            # The gain is error² / damped curvature; multiplying instead spares most divisions.
            damped = curvature + lessons.damping
            if error**2 > best * damped and sums[code, 1] > 0:
                best = found = error**2 / damped
                literal[0], literal[1], literal[2] = column, BELOW if numeric else EQUAL, code
            rest, damped = all_error - error, all_curvature - curvature + lessons.damping
            if rest**2 > best * damped and sums[code, 1] > 0 and kind != TWO_VALUES:
                best = found = rest**2 / damped
                literal[0], literal[1], literal[2] = column, ABOVE if numeric else NOT_EQUAL, code
    return found


@lean
def _keep(grid: Codes, scratch: Scratch, n_rows: int, literal: np.ndarray) -> int:
    """Keep those of the first rows that satisfy the literal, and return their number."""
    column, operator, code = literal[0], literal[1], literal[2]
    rows, spread, last = scratch.rows, scratch.spread, grid.n_bins[column] - 1
    codes = spread if _spread(grid, column, spread) else grid.codes[grid.starts[column] :]
    low = code if operator == EQUAL else code + 1 if operator == ABOVE else 0
    high = code if operator in (EQUAL, BELOW) else last
    excluded = code if operator == NOT_EQUAL else -1
    n_kept = 0
    for place in range(n_rows):
        row = rows[place]
        rows[n_kept] = row
        n_kept += (low <= codes[row]) & (codes[row] <= high) & (codes[row] != excluded)
    return n_kept


@lean
def _vote(
    lessons: Lessons, scratch: Scratch, beliefs: np.ndarray, n_rows: int, votes: np.ndarray
) -> None:
    """Set the votes by a Newton step on the covered rows, and add them to those rows' beliefs."""
    rows, factors, n_classes = scratch.rows, scratch.sums, len(votes)
    for label in range(1 if n_classes == 2 else n_classes):
        all_error, all_curvature = 0.0, lessons.damping
        for place in range(n_rows):
            error, curvature = _error(lessons, beliefs, rows[place], label)
            all_error, all_curvature = all_error + error, all_curvature + curvature
        step = all_error / all_curvature
        if n_classes > 1:  # the factor is Friedman's: all the classes move at once
            step = max(-_GREATEST_STEP, min(step, _GREATEST_STEP)) * (1 - 1 / n_classes)
        votes[label] = lessons.rate * step
    if n_classes == 2:
        votes[1] = -votes[0]
    for label in range(n_classes):
        factors[label, 0] = np.exp(votes[label])
    for place in range(n_rows):
        row, total = rows[place], 0.0
        if n_classes == 1:
            beliefs[row, 0] += votes[0]
            continue
        for label in range(n_classes):
            total += beliefs[row, label] * factors[label, 0]
        for label in range(n_classes):
            beliefs[row, label] *= factors[label, 0] / total


@kernel
def add_votes(
    values: np.ndarray,
    tests: np.ndarray,
    thresholds: np.ndarray,
    votes: np.ndarray,
    totals: np.ndarray,
    covered: np.ndarray,
) -> None:
    """Add each rule's votes to `totals` (classes, rows), given `values` (columns, rows).

    `tests` is (rules, conditions, 2): a column and an operator. `covered` is scratch.
    """
    for rule in range(len(votes)):
        for row in range(len(covered)):
            covered[row] = True
        for place in range(tests.shape[1]):
            column, operator = tests[rule, place, 0], tests[rule, place, 1]
            if column == NO_LITERAL:
                break
            threshold = thresholds[rule, place]
            equal = operator == EQUAL
            below = operator in (BELOW, NOT_EQUAL)
            above = operator in (ABOVE, NOT_EQUAL)
            for row in range(len(covered)):
                value = values[column, row]
                covered[row] &= (
                    (equal & (value == threshold))
                    | (below & (value < threshold))
                    | (above & (value > threshold))
                )
        for label in range(len(totals)):
            vote = votes[rule, label]
            for row in range(len(covered)):
                totals[label, row] += vote * covered[row]
