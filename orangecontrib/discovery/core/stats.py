"""Intervals and corrections that several methods report."""

import numpy as np
from numpy.typing import ArrayLike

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
    from scipy.stats import hypergeom

    return hypergeom.sf(np.asarray(hits) - 1, n, all_hits, size)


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
