"""Least squares by QR decomposition, which keeps the digits that the normal equations lose.

The triangular factor R of [columns, target] has the same lengths and angles as the columns
themselves, so the rows are read once and all else works on that small square.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from ..core.progress import Progress, silent

_TOLERANCE = 1e-8  # the share of a column's length that must be its own


class Solution(NamedTuple):
    """The coefficients of the `kept` columns. Their covariance is `root @ root.T` x variance.

    `repeats` has, for each column that is a combination of earlier ones, which those are.
    """

    kept: list[int]
    repeats: dict[int, list[int]]
    coefficients: np.ndarray
    triangle: np.ndarray
    root: np.ndarray
    rss: float
    ess: float


def triangular_factor(blocks: Iterable[np.ndarray]) -> np.ndarray:
    """Return R of the blocks of rows, stacked."""
    factors = map(_triangle, blocks)
    return reduce(lambda one, other: _triangle(np.vstack([one, other])), factors)


def _triangle(matrix: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.qr(matrix, "r"))


def solve(factor: np.ndarray, needs: Sequence[int], progress: Progress = silent) -> Solution:
    """Fit the last column on the others, of which the first is the intercept's.

    Column j is used only if column `needs[j]` is, as x³ is only with x².
    """
    kept, repeats = [0], []
    basis = np.zeros((len(needs), len(factor)))
    basis[0] = factor[:, 0] / np.linalg.norm(factor[:, 0])
    for column in range(1, len(needs)):
        progress(column / len(needs))
        if needs[column] not in kept:
            continue
        own, known = factor[:, column], basis[: len(kept)]
        for _ in range(2):  # the second pass removes the rounding error of the first
            own = own - (known @ own) @ known
        if np.linalg.norm(own) > _TOLERANCE * np.linalg.norm(factor[:, column]):
            basis[len(kept)] = own / np.linalg.norm(own)
            kept.append(column)
        else:
            repeats.append(column)
    size = len(kept)
    reduced = _triangle(factor[:, [*kept, -1]])
    triangle, explained = reduced[:size, :size], reduced[:size, size]
    root = solve_triangular(triangle, np.eye(size))

    lengths = np.linalg.norm(factor, axis=0)
    parts = root @ (root.T @ (factor[:, kept].T @ factor[:, repeats]))
    matters = np.abs(parts.T) * lengths[kept] > 1e-6 * lengths[repeats, None]
    partners = [[kept[at] for at in np.flatnonzero(row) if at] for row in matters]
    return Solution(
        kept,
        dict(zip(repeats, partners, strict=True)),
        solve_triangular(triangle, explained),
        triangle,
        root,
        float(np.sum(reduced[size:, size] ** 2)),
        float(np.sum(explained[1:] ** 2)),
    )


def inflation_factors(solution: Solution, count: int) -> np.ndarray:
    """Return the VIF of the first `count` kept columns after the intercept, among themselves."""
    block = slice(1, count + 1)
    spreads = (solution.triangle[block, block] ** 2).sum(axis=0)
    return spreads * (solution.root[block, block] ** 2).sum(axis=1)
