"""Multinomial naive Bayes: each class is a bag from which a text's n-grams are drawn."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner, Model
from Orange.data import Domain, Table
from Orange.preprocess import Continuize
from scipy.special import softmax
from sklearn.naive_bayes import MultinomialNB

from ..core.columns import row_weights
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.stored import Stored
from .ngrams import PACKAGE, vectorizer_of

DEFAULT_ALPHA = 0.01


class MultinomialNBModel(Stored, Model, package=PACKAGE):
    """Holds the log of each class's prior, and of each feature's share within each class."""

    FIELDS = (
        *("domain", "original_domain", "name", "used_vals", "supports_multiclass"),
        *("log_priors", "log_shares"),
    )
    original_data = None

    def __init__(self, domain: Domain, log_priors: np.ndarray, log_shares: np.ndarray) -> None:
        super().__init__(_without_metas(domain))
        self.log_priors, self.log_shares = log_priors, log_shares

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Compute n-grams as one matrix, which spares Orange's work for each of their columns."""
        features = self.domain.attributes
        if data.domain.attributes == features:
            return data
        vectorizer = vectorizer_of(features)
        if vectorizer is None or vectorizer.column not in data.domain:
            return super().data_to_model_domain(data)
        return Table.from_numpy(self.domain, vectorizer.matrix(data), np.full(len(data), np.nan))

    def predict(self, X: Any) -> np.ndarray:
        return softmax(_counts(X, self.domain) @ self.log_shares.T + self.log_priors, axis=1)

    def evidence(self) -> np.ndarray:
        """Return, classes by features, how many times more common a feature is than elsewhere.

        Elsewhere is the other classes, mixed by their priors.
        """
        shares, priors = np.exp(self.log_shares), np.exp(self.log_priors)
        others = priors * (1 - np.eye(len(priors)))
        with np.errstate(invalid="ignore", divide="ignore"):
            ratios = shares / (others @ shares / others.sum(axis=1, keepdims=True))
        return np.where(priors[:, None] > 0, ratios, np.nan)


class MultinomialNBLearner(Stored, Learner, package=PACKAGE):
    """scikit-learn's `MultinomialNB` on sparse or dense counts.

    `alpha` is added to every count in every class. Most n-grams never occur in a given class, so
    the usual 1 would outweigh the real counts. An unknown value counts as 0, and a categorical
    feature as one occurrence of its value.
    """

    __returns__ = MultinomialNBModel
    supports_weights = True

    def __init__(self, alpha: float = DEFAULT_ALPHA, preprocessors: Any = None) -> None:
        if not 0 < alpha < np.inf:
            raise InputError("alpha must be a number above 0.")
        super().__init__(preprocessors)
        self.alpha, self.name = alpha, "Multinomial Naive Bayes"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        if domain.class_var is None or not domain.class_var.is_discrete:
            return "The data needs one categorical target. Choose it with Select Columns."
        return None

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Model:
        if reason := self.incompatibility_reason(data.domain):
            raise InputError(reason)
        report = progress_callback and (lambda share, *_: progress_callback(share))
        model = super().__call__(data, report)
        model.original_domain = _without_metas(data.domain)
        model.used_vals = [np.arange(len(model.log_priors))]
        return model

    def preprocess(self, data: Table, progress_callback: Any = None) -> Table:
        data = super().preprocess(data, progress_callback)
        if data.domain.has_discrete_attributes():
            data = Continuize()(data)
        known = ~np.isnan(data.Y) & (row_weights(data) > 0)
        return data if known.all() else data[known]

    def fit_storage(self, data: Table) -> MultinomialNBModel:
        if not len(data):
            raise InputError("No row has a known class. Check the target column.")
        if not data.domain.attributes:
            raise InputError("The data has no features. Pass texts through Char N-gram Text first.")
        classes = np.arange(len(data.domain.class_var.values))
        counts, labels = _counts(data.X, data.domain), data.Y.astype(int)
        with np.errstate(divide="ignore"):  # a class without rows has the prior 0
            fitted = MultinomialNB(alpha=self.alpha).partial_fit(
                counts, labels, classes, row_weights(data)
            )
        return MultinomialNBModel(data.domain, fitted.class_log_prior_, fitted.feature_log_prob_)


def _without_metas(domain: Domain) -> Domain:
    """A categorical text column lists the training texts, which a saved model must not hold."""
    return Domain(domain.attributes, domain.class_vars)


def _counts(values: Any, domain: Domain) -> sp.csr_matrix:
    """Return the values as counts, with 0 for unknown ones."""
    counts = sp.csr_matrix(values)
    if counts.nnz and not 0 <= counts.data.min() <= counts.data.max() < np.inf:
        if (wrong := (counts.data < 0) | np.isinf(counts.data)).any():
            name = domain.attributes[counts.indices[wrong.argmax()]].name
            raise InputError(
                f"Feature '{name}' has negative or infinite values, so it is not a count. "
                "Remove it, or use Orange's Naive Bayes."
            )
        counts = counts.copy()
        np.nan_to_num(counts.data, copy=False)
    return counts
