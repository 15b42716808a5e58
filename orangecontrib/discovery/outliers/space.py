"""Rows as points, so that mixed columns have distances and linear models."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse as sp
from scipy.stats import rankdata
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import row_norms

from ..core.literals import IDENTIFIERS, Grid
from ..core.progress import Progress, silent

Points = Any  # (rows, coordinates) of float32: an array, or a CSR matrix if most are zero

_FEW_COLUMNS = 300  # up to here, sparse data is treated exactly as dense
_DENSE_CELLS = 20_000_000
_FARTHEST = 4.0  # standard deviations


def as_points(grid: Grid, matrix: Any, n_values: Sequence[int], progress: Progress) -> Points:
    """Return a coordinate per numeric column and per category. `matrix` is the grid's.

    An unknown number lies at the mean, and an unknown category equally far from all.
    """
    if grid.sparse and grid.n_columns > _FEW_COLUMNS:  # counts, as of words: compare their profiles
        counts = sp.csr_matrix(matrix, dtype=float, copy=True)
        counts.data = np.arcsinh(np.nan_to_num(counts.data))
        return normalize(counts).astype(np.float32)
    counts = np.array(n_values)
    numeric = np.flatnonzero(counts == 0)
    numbers = np.empty((grid.n_rows, len(numeric)), np.float32)
    width = max(1, 200_000 // grid.n_rows)
    for first in range(0, len(numeric), width):
        progress(first / len(numeric))
        columns = np.array([grid.values(column) for column in numeric[first : first + width]])
        numbers[:, first : first + width] = _scaled(columns).T
    parts = []
    for column in np.flatnonzero((counts > 0) & (grid.arrays.kinds != IDENTIFIERS)):
        progress(1)
        codes = grid.codes(column)
        known = codes < counts[column]
        stored = np.ones(known.sum(), np.float32), codes[known], np.append(0, known.cumsum())
        parts.append(sp.csr_matrix(stored, (grid.n_rows, counts[column])))
    if not parts:
        return numbers if len(numeric) else np.zeros((grid.n_rows, 1), np.float32)
    points = sp.hstack([sp.csr_matrix(numbers), *parts], "csr")
    return points.toarray() if np.prod(points.shape) <= _DENSE_CELLS else points


def _scaled(columns: np.ndarray) -> np.ndarray:
    """Blend values with their ranks, so that neither a long tail nor a slip flattens a column."""
    known = ~np.isnan(columns)
    values = _standardised(np.clip(columns, -1e100, 1e100), known)
    ranks = _standardised(rankdata(np.where(known, columns, np.inf), axis=1), known)
    # At this spread two random rows are as far apart as two different categories are.
    return _standardised(values + ranks, known) * 0.5**0.5


def _standardised(columns: np.ndarray, known: np.ndarray) -> np.ndarray:
    n_known = np.maximum(known.sum(axis=1, keepdims=True), 1)
    centred = (columns - columns.sum(axis=1, keepdims=True, where=known) / n_known) * known
    centred[~known] = 0
    spread = np.sqrt((centred**2).sum(axis=1, keepdims=True) / n_known)
    return np.clip(centred / np.where(spread > 0, spread, 1), -_FARTHEST, _FARTHEST)


def centre(points: Points) -> np.ndarray:
    """Return the mean point."""
    return np.asarray(points.mean(axis=0)).ravel()


def distances(points: Points, point: np.ndarray) -> np.ndarray:
    """Return the squared distance of each point from one."""
    return row_norms(points, squared=True) - 2 * (points @ point) + point @ point


def neighbourhoods(points: Points, size: int, progress: Progress = silent) -> list[np.ndarray]:
    """Return the rows in blocks of at most `size`, cut again and again across the longest axis."""
    blocks, waiting = [], [np.arange(points.shape[0])]
    while waiting:
        rows = waiting.pop()
        if (n_blocks := -(-len(rows) // size)) <= 1:
            blocks.append(rows)
            continue
        progress(0)
        sample = points[rows[:: len(rows) // size]]
        axis = np.random.default_rng(0).normal(size=points.shape[1]).astype(np.float32)
        for _ in range(5):  # power iteration
            along = sample @ axis
            axis = sample.T @ (along - along.mean())
            axis /= np.abs(axis).max() or 1
        order = rows[np.argsort(points[rows] @ axis, kind="stable")]
        waiting += np.split(order, [len(rows) * (n_blocks // 2) // n_blocks])
    return blocks
