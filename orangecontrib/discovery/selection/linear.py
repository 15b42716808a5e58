"""The learner that judges subsets when none is given: a linear one, fitted from covariances.

For classes it is linear discriminant analysis, and for a number ridge regression.
"""

import numpy as np

_RIDGE = 1e-3  # on standardised columns; it only steadies collinear ones
_MAX_PRECOMPUTED = 1_000


class Linear:
    """Learns from `x` and `y` and predicts `test`, for any subset of their columns."""

    def __init__(self, x: np.ndarray, y: np.ndarray, test: np.ndarray, n_classes: int) -> None:
        """The matrices have no unknown values. `n_classes` is 0 for a numeric target."""
        centre, scale = x.mean(axis=0), np.where(np.ptp(x, axis=0) > 0, x.std(axis=0), np.inf)
        x, self._test = (x - centre) / scale, np.ascontiguousarray(((test - centre) / scale).T)
        self._n_classes = n_classes
        if n_classes:
            members = np.eye(n_classes)[y.astype(int)]
            counts = members.sum(axis=0)
            self._goals = x.T @ members / np.maximum(counts, 1)
            self._start = np.log(np.maximum(counts, 1e-300))
            x = x - members @ self._goals.T
        else:
            self._start = y.mean()
            self._goals = x.T @ (y - self._start) / len(x)
        self._x = np.ascontiguousarray(x.T) / len(x) ** 0.5
        self._covariance = self._x @ self._x.T if len(self._x) <= _MAX_PRECOMPUTED else None

    def predict(self, columns: np.ndarray) -> np.ndarray:
        """Return rows x classes probabilities, or a number per row."""
        goals = self._goals[columns]
        if self._covariance is not None:
            weights = _solve(self._covariance[columns[:, None], columns], goals)
        elif len(x := self._x[columns]) <= x.shape[1]:
            weights = _solve(x @ x.T, goals)
        else:  # more columns than rows: Woodbury's identity needs only rows x rows
            weights = (goals - x @ _solve(x.T @ x, x.T @ goals)) / _RIDGE
        totals = self._test[columns].T @ weights + self._start
        if not self._n_classes:
            return totals
        totals -= (goals * weights).sum(axis=0) / 2
        odds = np.exp(totals - totals.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _solve(square: np.ndarray, goals: np.ndarray) -> np.ndarray:
    return np.linalg.solve(square + _RIDGE * np.eye(len(square)), goals)
