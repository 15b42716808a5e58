"""Fitting linear and logistic regression by Newton's method, with straight or smooth effects.

A smooth effect is a natural cubic spline with a penalty on its curvature. The data choose each
penalty by the generalised Fellner-Schall update (Wood and Fasiolo, 2017).
"""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg import helmert
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import log_softmax

from ..core.progress import Progress

_N_KNOTS = 7
_NO_RIDGE = 1e-8  # enough to choose among collinear columns
_RUNAWAY, _RUNAWAY_RIDGE = 10.0, 0.1
_CELLS_AT_ONCE = 1_000_000
_MAX_SOLVED, _MAX_SMOOTHED = 500, 1_000  # coefficients


def spline(knots: np.ndarray, heights: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return the natural splines through knots x curves `heights`. They go on straight."""
    if len(knots) == 2:
        shares = (values[:, None] - knots[0]) / (knots[1] - knots[0])
        return heights[0] + shares * (heights[1] - heights[0])
    curves, inside = CubicSpline(knots, heights, bc_type="natural"), values.clip(*knots[[0, -1]])
    return curves(inside) + (values - inside)[:, None] * curves(inside, 1)


def numeric_basis(values: np.ndarray, smooth: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return knots, and the heights there of a standardised line and of any bends.

    The bends are scaled so that the sum of their squared coefficients is the curvature.
    """
    centre, spread = (values.mean(), values.std() or 1.0) if len(values) else (0.0, 1.0)
    knots = np.array([centre, centre + spread])
    if smooth and len(np.unique(values)) >= 5:
        quantiles = np.unique(np.quantile(values, np.linspace(0.025, 0.975, _N_KNOTS)))
        knots = quantiles if len(quantiles) > 2 else knots
    line = (knots - centre) / spread
    if len(knots) == 2:
        return knots, line[:, None]
    second = CubicSpline(line, np.eye(len(line)), bc_type="natural")(line, 2)
    gaps = np.diff(line)
    overlap = np.diag(np.append(gaps, 0) + np.append(0, gaps)) / 3
    overlap += (np.diag(gaps, 1) + np.diag(gaps, -1)) / 6
    curvatures, shapes = np.linalg.eigh(second.T @ overlap @ second)
    return knots, np.column_stack([line, shapes[:, 2:] / np.sqrt(curvatures[2:])])


class Regression:
    """A fit of `design`, whose first column is 1. With `n_classes`, `target` holds class indices.

    `blocks` has each variable's columns, and `bends` those to be smoothed together. The fit is by
    maximum likelihood, except for the variables in `shrunk`, whose estimate would be infinite.
    """

    def __init__(
        self,
        design: np.ndarray,
        target: np.ndarray,
        weights: np.ndarray,
        n_classes: int,
        progress: Progress,
    ) -> None:
        self._design, self._weights, self._progress = design, weights, progress
        self._is_number = not n_classes
        self._target = target[:, None] if self._is_number else np.eye(n_classes)[target.astype(int)]
        # Totals that sum to zero treat all classes alike.
        self._to_totals = helmert(n_classes) if n_classes > 2 else np.ones((1, 1))
        self._to_classes = self._to_totals if n_classes != 2 else np.array([[0.0, 1.0]])
        self._coefficients = np.zeros((design.shape[1], len(self._to_totals)))
        self._ridge = np.full(design.shape[1], _NO_RIDGE)
        self.shrunk: list[int] = []

    def fit(self, blocks: Sequence[slice], bends: Sequence[slice]) -> np.ndarray:
        """Return columns x totals."""
        n_rows, n_columns = self._design.shape
        for bend in bends:
            self._ridge[bend] = 1.0
        n_free = n_columns - sum(bend.stop - bend.start for bend in bends)
        # Classes can nearly always be split by half as many columns as rows (Cover, 1965).
        if n_free > (n_rows if self._is_number else n_rows / 2):
            self._ridge[1:], self.shrunk = 1.0, list(range(len(blocks)))
        self._newton()
        while not self._is_number and (runaways := self._runaways(blocks)):
            for index in runaways:
                self._ridge[blocks[index]] = np.maximum(self._ridge[blocks[index]], _RUNAWAY_RIDGE)
            self.shrunk += runaways
            self._coefficients[:] = 0
            self._newton()
        for _ in range(30 if bends and self._coefficients.size <= _MAX_SMOOTHED else 0):
            if self._smooth(bends) < 0.02:
                break
            self._newton()
        return self._coefficients @ self._to_totals

    def _runaways(self, blocks: Sequence[slice]) -> list[int]:
        large = (np.abs(self._coefficients).max(axis=1) > _RUNAWAY) & (self._ridge == _NO_RIDGE)
        return [index for index, block in enumerate(blocks) if large[block].any()]

    def _smooth(self, bends: Sequence[slice]) -> float:
        """Update the penalties; return the most by which the degrees of freedom may yet change."""
        n_totals = self._coefficients.shape[1]
        hessian = self._curvature(self._loss(self._coefficients)[1])
        variances = np.diag(np.linalg.inv(hessian)).reshape(n_totals, -1)
        freedom = (1 - variances * self._ridge).sum(axis=0)
        scale = 1.0
        if self._is_number:
            residuals = (self._target - self._design @ self._coefficients)[:, 0]
            scale = self._weights @ residuals**2 / max(self._weights.sum() - freedom.sum(), 1)
        change = 0.0
        for bend in bends:
            used, size = max(freedom[bend].sum(), 1e-12), (self._coefficients[bend] ** 2).sum()
            ridge = np.clip(scale * used / max(size, 1e-300), 1e-3, 1e9)
            change = max(change, min(used, 1) * abs(np.log(ridge / self._ridge[bend.start])))
            self._ridge[bend] = ridge
        return change

    def _loss(self, coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = self._design @ coefficients @ self._to_classes
        if self._is_number:
            losses = (self._target - fitted) ** 2 / 2
        else:
            logs = log_softmax(fitted, axis=1)
            losses, fitted = -self._target * logs, np.exp(logs)
        penalty = self._ridge @ (coefficients**2).sum(axis=1) / 2
        return float(self._weights @ losses.sum(axis=1) + penalty), fitted

    def _newton(self) -> None:
        loss, fitted = self._loss(self._coefficients)
        for _ in range(1 if self._is_number else 40):
            residuals = (self._target - fitted) @ self._to_classes.T * self._weights[:, None]
            slope = self._design.T @ residuals - self._ridge[:, None] * self._coefficients
            step = self._step(slope, fitted)
            gain = (step * slope).sum()
            for _ in range(30):
                new_loss, fitted = self._loss(self._coefficients + step)
                if self._is_number or new_loss <= loss + 1e-9:
                    break
                step /= 2
            self._coefficients, loss = self._coefficients + step, new_loss
            if gain < 1e-7:
                break

    def _step(self, slope: np.ndarray, fitted: np.ndarray) -> np.ndarray:
        """Solve Newton's equations; by conjugate gradients where many classes make them large."""
        if slope.shape[1] == 1 or slope.size <= _MAX_SOLVED:
            return (
                np.linalg.solve(self._curvature(fitted), slope.T.ravel()).reshape(-1, len(slope)).T
            )

        def curvature_along(direction: np.ndarray) -> np.ndarray:
            self._progress(0.5)
            direction = direction.reshape(slope.shape)
            moves = fitted * (self._design @ direction @ self._to_classes)
            moves = (moves - fitted * moves.sum(axis=1, keepdims=True)) * self._weights[:, None]
            penalty = self._ridge[:, None] * direction
            return (self._design.T @ (moves @ self._to_classes.T) + penalty).ravel()

        hessian = LinearOperator((slope.size, slope.size), curvature_along, dtype=float)
        return cg(hessian, slope.ravel(), rtol=0.05, maxiter=100)[0].reshape(slope.shape)

    def _curvature(self, fitted: np.ndarray) -> np.ndarray:
        (n_columns, n_totals), mix = self._coefficients.shape, self._to_classes
        hessian = np.zeros((n_totals, n_columns, n_totals, n_columns))
        size = max(_CELLS_AT_ONCE // n_columns, 1)
        for a, b in zip(*np.triu_indices(n_totals), strict=True):
            weights = self._weights
            if not self._is_number:
                covariance = fitted @ (mix[a] * mix[b]) - (fitted @ mix[a]) * (fitted @ mix[b])
                weights = weights * covariance
            for start in range(0, len(weights), size):
                self._progress(0.5)
                rows = self._design[start : start + size]
                hessian[a, :, b] += rows.T @ (rows * weights[start : start + size, None])
            hessian[b, :, a] = hessian[a, :, b]
        return hessian.reshape(n_totals * n_columns, -1) + np.diag(np.tile(self._ridge, n_totals))
