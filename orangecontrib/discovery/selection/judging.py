"""Scoring a subset of features: fit on some rows, predict others, and take AUC or R²."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from Orange import preprocess as steps
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.data.filter import HasClass
from Orange.modelling import Fitter
from Orange.preprocess.preprocess import AdaptiveNormalize, RemoveNaNColumns

from ..core.errors import InputError
from ..core.progress import Progress, silent
from .linear import Linear

# These treat each column by itself, so they can run once for all the subsets.
_COLUMNWISE = (
    HasClass,
    RemoveNaNColumns,
    AdaptiveNormalize,
    steps.Continuize,
    steps.Discretize,
    steps.SklImpute,
    steps.Normalize,
)
_MAX_CATEGORIES = 50  # the linear learner sees the rarer ones as one


def auc(y: np.ndarray, probabilities: np.ndarray) -> float:
    """Return the area under ROC of each class against the rest, weighted by the classes' sizes."""
    total, is_binary = 0.0, probabilities.shape[1] == 2  # two classes have the same area
    for label, column in enumerate(probabilities.T[: 1 if is_binary else None].round(12)):
        inside, outside = np.sort(column[y == label]), np.sort(column[y != label])
        beaten = outside.searchsorted(inside, "left") + outside.searchsorted(inside, "right")
        total += beaten.sum() / 2 / max(len(outside), 1)
    return float(total / max(len(inside) if is_binary else len(y), 1))


def r2(y: np.ndarray, predictions: np.ndarray) -> float:
    """Return the share of the variance that the predictions explain."""
    return float(1 - ((y - predictions) ** 2).mean() / y.var())


class Judge:
    """Scores subsets of dense data on splits of (training rows, test rows), pooled."""

    def __init__(
        self,
        data: Table,
        learner: Learner | None,
        splits: Sequence[tuple[np.ndarray, np.ndarray]],
        progress: Progress = silent,
    ) -> None:
        self._progress = progress
        self._y = np.concatenate([data.Y[test] for _, test in splits])
        self._measure = auc if data.domain.class_var.is_discrete else r2
        if np.ptp(self._y) == 0:
            raise InputError("Too few rows differ in the target to score on rows kept apart.")
        self._folds: list[_LinearFold | _LearnerFold] = []
        for training, test in splits:
            progress(0)
            parts = data[training], data[test]
            self._folds.append(
                _LinearFold(*parts) if learner is None else _LearnerFold(*parts, learner)
            )

    def score(self, subset: np.ndarray) -> float:
        """Return the score for a boolean per feature."""
        predictions = []
        for fold in self._folds:
            self._progress(0)
            predictions.append(fold.predict(subset))
        if not np.isfinite(pooled := np.concatenate(predictions)).all():
            raise InputError("The learner predicts unknown values. Impute, or use another learner.")
        return self._measure(self._y, pooled)


class _LinearFold:
    def __init__(self, training: Table, test: Table) -> None:
        domain, n_training = training.domain, len(training)
        values = np.vstack([training.X, test.X])
        is_number = np.array([feature.is_continuous for feature in domain.attributes])
        numbers = values[:, is_number]
        known = ~np.isnan(numbers[:n_training])
        means = np.nansum(numbers[:n_training], axis=0) / np.maximum(known.sum(axis=0), 1)
        blocks, owners = [np.where(np.isnan(numbers), means, numbers)], [np.flatnonzero(is_number)]
        for at in np.flatnonzero(~is_number):
            seen, counts = np.unique(values[:n_training, at], return_counts=True)
            common = seen[np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES]]
            blocks.append(values[:, at, None] == common)
            owners.append(np.full(len(common), at))
        matrix, self._owners = np.hstack(blocks), np.concatenate(owners)
        n_classes = len(getattr(domain.class_var, "values", ()))
        self._linear = Linear(matrix[:n_training], training.Y, matrix[n_training:], n_classes)

    def predict(self, subset: np.ndarray) -> np.ndarray:
        return self._linear.predict(np.flatnonzero(subset[self._owners]))


class _LearnerFold:
    def __init__(self, training: Table, test: Table, learner: Learner) -> None:
        self._learner = deepcopy(learner)
        if isinstance(self._learner, Fitter) and type(learner).__call__ is Fitter.__call__:
            self._learner = self._learner.get_learner(training)
        self._training, self._test = training, test
        self._owners = np.arange(len(training.domain.attributes))
        if all(type(step) in _COLUMNWISE for step in self._learner.active_preprocessors):
            self._preprocess_once()

    def _preprocess_once(self) -> None:
        """Preprocessing takes several times as long as most fits."""
        places = {id(f): at for at, f in enumerate(self._training.domain.attributes)}
        training, owners = self._training, []
        for step in self._learner.active_preprocessors:
            training = step(training)
        for column in training.domain.attributes:
            while column is not None and id(column) not in places:
                column = getattr(column.compute_value, "variable", None)
            if column is None:
                return
            owners.append(places[id(column)])
        self._training, self._test = training, self._test.transform(training.domain)
        self._owners = np.array(owners, int)
        self._learner.preprocessors, self._learner.use_default_preprocessors = (), False

    def predict(self, subset: np.ndarray) -> np.ndarray:
        whole, columns = self._training.domain, np.flatnonzero(subset[self._owners])
        target, y = whole.class_var, self._training.Y
        if np.isnan(self._training.X[:, columns]).all():  # nothing to learn from
            guess = y.mean() if target.is_continuous else _shares(y, len(target.values))
            return np.array([guess] * len(self._test))
        domain = Domain([whole.attributes[at] for at in columns], target)
        training, test = (
            Table.from_numpy(domain, part.X[:, columns], part.Y)
            for part in (self._training, self._test)
        )
        try:
            model = self._learner(training)
            return model(test, Model.Probs if target.is_discrete else Model.Value)
        except (ValueError, TypeError) as error:
            raise InputError(f"The learner '{self._learner.name}' failed: {error}") from error


def _shares(y: np.ndarray, n_classes: int) -> np.ndarray:
    return np.bincount(y.astype(int), minlength=n_classes) / len(y)
