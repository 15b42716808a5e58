"""Reading a model's raw score, the sum that comes before its link."""

import json
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.classification.calibration import CalibratedClassifier, ThresholdClassifier
from Orange.classification.naive_bayes import NaiveBayesModel
from Orange.data import Table
from scipy.special import expit

from ..core.errors import InputError
from . import links
from .additivity import NotAdditiveError
from .learner import AdditiveModel
from .links import Function, Link

_LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Scorer:
    """A model's totals. It gives them from a `term` per column, from all `columns`, or neither.

    Columns are those of `model.domain`, after preprocessing.
    """

    model: Model
    link: Link
    term: Callable[[int, np.ndarray], np.ndarray] | None = None
    intercept: Any = 0.0
    columns: Function | None = None
    #: By column, the least value of each new piece of its effect.
    cuts: dict[int, Any] = field(default_factory=dict)
    #: Trees round a column to float32 before they compare it.
    cut_type: type = np.float64
    #: The share of the outcome's range to which the scales must equal the model.
    tolerance: float = 1e-6

    @property
    def reads_columns(self) -> bool:
        """Whether `of_columns` works. Other models can only be asked for predictions."""
        return self.term is not None or self.columns is not None

    def of_columns(self, matrix: np.ndarray) -> np.ndarray:
        """Return the totals of preprocessed rows."""
        if self.term is not None:
            start = np.tile(self.intercept, (len(matrix), 1))
            return sum((self.term(*column) for column in enumerate(matrix.T)), start)
        assert self.columns is not None
        return where_defined(self.columns, matrix, self.link)

    def of_table(self, table: Table) -> np.ndarray:
        """Return the totals of rows that are not yet preprocessed."""
        if self.reads_columns:
            return self.of_columns(table.transform(self.model.domain).to_dense().X)
        if not self.link.classes:
            return np.asarray(self.model(table), float).reshape(-1, 1)
        logs = np.log(np.maximum(self.model(table, Model.Probs), _LEAST_PROBABILITY))
        return np.diff(logs) if logs.shape[1] == 2 else logs - logs.mean(axis=1, keepdims=True)


def where_defined(totals_of: Function, matrix: np.ndarray, link: Link) -> np.ndarray:
    """Return the totals, with NaN for the rows whose unknown values the model does not take."""
    totals = np.full((len(matrix), len(link.classes) if len(link.classes) > 2 else 1), np.nan)
    complete = np.isfinite(matrix).all(axis=1)
    for rows in (complete, ~complete):
        try:
            if rows.any():
                totals[rows] = np.reshape(totals_of(matrix[rows]), (rows.sum(), -1))
        except ValueError:
            if rows is complete:
                raise
    return totals


def scorer_of(model: Model) -> Scorer:
    """Return the most direct way to read this model's totals."""
    target = model.domain.class_var
    if target is None:
        raise InputError("A nomogram needs a model of exactly one target.")
    if isinstance(model, ThresholdClassifier):
        return scorer_of(model.base_model)
    if isinstance(model, CalibratedClassifier) and len(target.values) == 2:
        return _calibrated(model)
    if isinstance(model, AdditiveModel):
        link = links.logistic(model.classes) if model.classes else Link()
        knots = {i: knots[1:-1] for i, knots in enumerate(model.knots) if knots is not None}
        return Scorer(model, link, model.term, model.intercept, cuts=knots)
    if isinstance(model, NaiveBayesModel):
        return _naive_bayes(model)
    estimator = getattr(model, "skl_model", getattr(model, "cat_model", None))
    if estimator is not None and (scorer := _of_estimator(model, estimator)):
        return scorer
    if target.is_continuous:
        return Scorer(model, Link())
    return Scorer(model, links.logistic(_checked(range(len(target.values)))))


def _checked(classes: Any) -> tuple[int, ...]:
    if len(classes) < 2:
        raise InputError("The model knows only one class. Fit it on rows of at least two.")
    return tuple(int(index) for index in classes)


def _calibrated(model: CalibratedClassifier) -> Scorer:
    scorer = scorer_of(model.base_model)
    if (inner := scorer.link.probabilities) is None:
        raise NotAdditiveError("It calibrates a model that has no probabilities.")
    link = Link(scorer.link.classes)

    def calibrated(totals: np.ndarray) -> np.ndarray:
        second = where_defined(lambda t: model.calibrated_probs(inner(t))[:, 1], totals, link)
        return np.hstack([1 - second, second])

    return replace(scorer, link=replace(link, probabilities=calibrated))


def _naive_bayes(model: NaiveBayesModel) -> Scorer:
    classes = list(_checked(np.flatnonzero(model.class_prob)))
    combine = np.array([[-1.0], [1.0]]) if len(classes) == 2 else np.eye(len(classes))

    def term(column: int, values: np.ndarray) -> np.ndarray:
        table = model.log_cont_prob[column][classes].T @ combine
        unknown = np.isnan(values)
        return np.where(unknown[:, None], 0, table[np.where(unknown, 0, values).astype(np.intp)])

    prior = np.log(model.class_prob[classes]) @ combine
    return Scorer(model, links.logistic(tuple(classes)), term, prior)


def _of_estimator(model: Model, estimator: Any) -> Scorer | None:
    is_number = model.domain.class_var.is_continuous
    link = Link() if is_number else _link_of(estimator)
    if hasattr(estimator, "get_booster"):
        return Scorer(
            model,
            link,
            columns=lambda matrix: estimator.predict(matrix, output_margin=True),
            cuts=_xgboost_cuts(estimator),
            cut_type=np.float32,
            tolerance=1e-5,
        )
    if hasattr(model, "cat_model"):

        def margins(matrix: np.ndarray) -> np.ndarray:
            matrix = matrix.astype(str) if model.cat_features else matrix
            return estimator.predict(matrix, prediction_type="RawFormulaVal")

        borders = {i: _float32_above(found) for i, found in estimator.get_borders().items()}
        return Scorer(model, link, columns=margins, cuts=borders, cut_type=np.float32)
    columns = estimator.predict if is_number else getattr(estimator, "decision_function", None)
    if columns is None:
        return None
    if type(estimator).__module__.startswith("sklearn.linear_model") or (
        type(estimator).__module__.startswith("sklearn.svm") and hasattr(estimator, "coef_")
    ):
        slopes = estimator.coef_
        slopes = np.atleast_2d(slopes.toarray() if hasattr(slopes, "toarray") else slopes).T
        intercept = np.zeros(slopes.shape[1]) + estimator.intercept_
        return Scorer(model, link, lambda at, values: values[:, None] * slopes[at], intercept)
    return Scorer(model, link, columns=columns, cuts=_tree_cuts(estimator), cut_type=np.float32)


def _link_of(estimator: Any) -> Link:
    classes, loss = _checked(estimator.classes_), getattr(estimator, "loss", None)
    kind = type(estimator).__name__
    if kind in ("SVC", "NuSVC"):
        if len(classes) > 2:
            raise NotAdditiveError("An SVM of more than two classes votes between pairs of them.")
        if hasattr(estimator, "predict_proba") and len(estimator._probA):
            return links.platt(classes, estimator._probA[0], estimator._probB[0])
        return Link(classes)
    if not hasattr(estimator, "predict_proba"):
        return Link(classes)
    if loss == "modified_huber":
        return links.one_against_rest(classes, lambda totals: (np.clip(totals, -1, 1) + 1) / 2)
    if loss == "exponential":
        return links.one_against_rest(classes, lambda totals: expit(2 * totals))
    if len(classes) > 2 and kind == "AdaBoostClassifier":
        return links.one_against_rest(classes, lambda totals: np.exp(totals / (len(classes) - 1)))
    is_liblinear = getattr(estimator, "solver", None) == "liblinear"
    if len(classes) > 2 and (kind == "SGDClassifier" or is_liblinear):
        return links.one_against_rest(classes, expit)
    return links.logistic(classes)


def _float32_above(thresholds: Any) -> np.ndarray:
    rounded = np.asarray(thresholds, np.float32)
    return np.where(rounded > thresholds, rounded, np.nextafter(rounded, np.float32(np.inf)))


def _tree_cuts(estimator: Any) -> dict[int, np.ndarray]:
    members = getattr(estimator, "estimators_", [estimator])
    found = defaultdict(list)
    for member in members.ravel() if isinstance(members, np.ndarray) else members:
        if tree := getattr(member, "tree_", None):
            for column, threshold in zip(tree.feature, tree.threshold, strict=True):
                found[int(column)].append(threshold)
    return {at: _float32_above(np.unique(values)) for at, values in found.items() if at >= 0}


def _xgboost_cuts(estimator: Any) -> dict[int, np.ndarray]:
    nodes = [json.loads(tree) for tree in estimator.get_booster().get_dump(dump_format="json")]
    found = defaultdict(list)
    while nodes:
        if "split" in (node := nodes.pop()):
            found[int(node["split"][1:])].append(node["split_condition"])
            nodes += node["children"]
    return {at: np.unique(np.array(values, np.float32)) for at, values in found.items()}
