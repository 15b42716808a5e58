"""How well a learner predicts rows that it has not seen: discrimination and calibration."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from Orange.base import Learner
from Orange.data import Table, Variable

from ..core.columns import row_weights
from ..core.progress import Progress, span, step
from ..core.stats import Z_95, effective_size, wilson_interval
from .learner import fitted, with_target
from .scores import scorer_of


@dataclass(frozen=True)
class Validation:
    """Each row's prediction by the model that was fitted without it.

    `predicted` is rows x classes (probabilities, or else scores), or rows x 1 for a number.
    """

    target: Variable
    actual: np.ndarray
    predicted: np.ndarray
    weights: np.ndarray
    has_probabilities: bool
    n_folds: int

    def measures(self, label: str | None = None) -> dict[str, float]:
        """Return R² and RMSE, or the AUC and Brier score of one class against the others."""
        from sklearn.metrics import r2_score, roc_auc_score

        actual, predicted = self._pair(label)
        squared = float(np.average((actual - predicted) ** 2, weights=self.weights))
        if self.target.is_continuous:
            r2 = r2_score(actual, predicted, sample_weight=self.weights)
            return {"R²": float(r2), "RMSE": squared**0.5}
        if actual.all() or not actual.any():
            return {}
        auc = float(roc_auc_score(actual, predicted, sample_weight=self.weights))
        return {"AUC": auc} | ({"Brier score": squared} if self.has_probabilities else {})

    def calibration(self, label: str | None = None) -> np.ndarray:
        """Return up to ten equal groups x (mean prediction, mean outcome, its 95% limits)."""
        if self.target.is_discrete and not self.has_probabilities:
            return np.empty((0, 4))
        actual, predicted = self._pair(label)
        n_groups = int(np.clip(len(actual) // 20, 2, 10))
        limits = np.quantile(predicted, np.arange(1, n_groups) / n_groups)
        groups, found = limits.searchsorted(predicted, "right"), []
        for rows in (groups == group for group in np.unique(groups)):
            weights = self.weights[rows]
            mean, size = np.average(actual[rows], weights=weights), effective_size(weights)
            if self.target.is_discrete:
                low, high = wilson_interval(mean * size, size)
            else:
                variance = np.average((actual[rows] - mean) ** 2, weights=weights)
                low, high = mean + Z_95 * np.sqrt(variance / max(size - 1, 1)) * np.array([-1, 1])
            found.append((np.average(predicted[rows], weights=weights), mean, low, high))
        return np.array(found, float)

    def _pair(self, label: str | None) -> tuple[np.ndarray, np.ndarray]:
        if self.target.is_continuous:
            return self.actual, self.predicted[:, 0]
        index = len(self.target.values) - 1 if label is None else self.target.values.index(label)
        return (self.actual == index).astype(float), self.predicted[:, index]


def cross_validate(
    learner: Learner,
    data: Table,
    n_folds: int = 10,
    random_state: int = 0,
    progress_callback: Progress | None = None,
) -> Validation:
    """Predict each fold from the others. Folds have equal shares of each class."""
    data, learner = with_target(data)[0], deepcopy(learner)
    target, n_folds = data.domain.class_var, min(n_folds, len(data))
    actual, order = (
        data.get_column(target),
        np.random.default_rng(random_state).permutation(len(data)),
    )
    if target.is_discrete:
        order = order[np.argsort(actual[order], kind="stable")]
    folds = np.argsort(order) % n_folds
    predicted = np.zeros((len(data), len(target.values) if target.is_discrete else 1))
    for fold in range(n_folds):
        held = folds == fold
        scorer = scorer_of(
            fitted(learner, data[~held], step(span(progress_callback), fold, n_folds))
        )
        link, totals = scorer.link, scorer.of_table(data[held])
        if link.probabilities is not None:
            totals = link.probabilities(totals)
        elif len(link.classes) == 2:
            totals = totals * [-1, 1]
        predicted[np.ix_(held, link.classes or (0,))] = totals
    kept = np.isfinite(predicted).all(axis=1)
    weights, has_probabilities = row_weights(data)[kept], link.probabilities is not None
    return Validation(target, actual[kept], predicted[kept], weights, has_probabilities, n_folds)
