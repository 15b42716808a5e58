"""Intervals and corrections that several methods report."""

from math import exp, lgamma, log, log1p

import numpy as np
from numpy.typing import ArrayLike

from .kernels import kernel

Z_95 = 1.959963984540054


def wilson_interval(hits: ArrayLike, trials: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the 95% interval of a proportion (Wilson, 1927); NaN where there are no trials."""
    hits, trials = np.asarray(hits, float), np.asarray(trials, float)
    with np.errstate(invalid="ignore", divide="ignore"):
        spread = Z_95 * np.sqrt(np.maximum(hits * (trials - hits), 0) / trials + Z_95**2 / 4)
    middle, scale = hits + Z_95**2 / 2, trials + Z_95**2
    return np.clip((middle - spread) / scale, 0, 1), np.clip((middle + spread) / scale, 0, 1)


def fisher_greater(hits: ArrayLike, size: ArrayLike, all_hits: ArrayLike, n: int) -> np.ndarray:
    """Return the chance that `size` of `n` rows hold `hits` or more of `all_hits`."""
    return np.exp(log_fisher_greater(hits, size, all_hits, n))


def log_fisher_greater(hits: ArrayLike, size: ArrayLike, all_hits: ArrayLike, n: int) -> np.ndarray:
    """Return the logarithm of `fisher_greater`, which does not underflow.

    scipy's `hypergeom` would take minutes for the million tables of a set of association rules.
    """
    tables = np.broadcast_arrays(hits, size, all_hits)
    logs = np.empty(tables[0].shape)
    _log_tails(*(np.array(part, float).ravel() for part in tables), float(n), logs.reshape(-1))
    return logs


@kernel
def _log_tails(
    hits: np.ndarray, size: np.ndarray, all_hits: np.ndarray, n: float, logs: np.ndarray
) -> None:
    """Sum the tail that leads away from the mean, where the terms soon vanish."""
    for table in range(len(hits)):
        a, b = hits[table], size[table] - hits[table]
        c, d = all_hits[table] - a, n - all_hits[table] - b
        if a <= 0 or d <= 0 or b < 0 or c < 0:
            logs[table] = 0.0 if b >= 0 and c >= 0 else -np.inf
            continue
        is_upper = a * d > b * c
        if not is_upper:
            a, b, c, d = b + 1, a - 1, d - 1, c + 1
        first = -lgamma(n + 1)
        for cell, margin in ((a, a + b), (b, b + d), (c, a + c), (d, c + d)):
            first += lgamma(margin + 1) - lgamma(cell + 1)
        term = total = 1.0
        while term > 1e-15 * total:
            term *= b * c / ((a + 1) * (d + 1))
            total += term
            a, b, c, d = a + 1, b - 1, c - 1, d + 1
        tail = first + log(total)
        logs[table] = tail if is_upper else log1p(-exp(tail))


def holm(p_values: ArrayLike) -> np.ndarray:
    """Correct p-values for their number (Holm, 1979). NaN stands for no test, and stays.

    >>> holm([0.01, 0.04, np.nan, 0.03]).tolist()
    [0.03, 0.06, nan, 0.06]
    """
    corrected = np.array(p_values, float)
    order = np.argsort(corrected)[: np.count_nonzero(~np.isnan(corrected))]
    scaled = corrected[order] * np.arange(len(order), 0, -1)
    corrected[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return corrected


def effective_size(weights: np.ndarray) -> float:
    """Return how many equal rows carry as much evidence as these weighted ones (Kish, 1965)."""
    return float(weights.sum() ** 2 / (weights**2).sum()) if weights.any() else 0.0
