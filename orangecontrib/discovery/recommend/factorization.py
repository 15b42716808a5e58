"""The matrix factorisation learner and its model."""

import threading
from functools import cached_property
from typing import Any, Self

import numpy as np
from Orange.data import Table
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.progress import Progress, span
from . import bayesian, implicit
from .catalog import Catalog
from .checks import check_amount, check_choice, check_count
from .descent import fit_descent
from .factors import Factors, Watch
from .ids import PACKAGE
from .layout import Layout
from .matrix import sizes, with_values
from .model import Recommender, RecommenderLearner
from .ranking import Scorer
from .ratings import Ratings
from .tables import Meta, catalog_columns, item_columns, table_of, with_group_as_target

#: Each method's number of factors and of epochs.
DEFAULTS = {
    "bayesian": (bayesian.N_FACTORS, bayesian.N_SWEEPS),
    "sgd": (10, 50),
    "als": (implicit.N_FACTORS, implicit.N_EPOCHS),
}
RATE, REGULARIZATION = 0.02, 0.15  # of gradient descent
MAX_FACTORS = 500
_INTEREST_FACTORS, _INTEREST_EPOCHS = 32, 10
_FEW_USERS = 5  # an item with so many has its similarities halved


class MatrixFactorizationModel(Recommender, package=PACKAGE):
    """`factors` explain the standardised ratings, or the purchases; `method` found them.

    For ratings, the first list that needs the users' interest fits ALS to who rated what.
    """

    FIELDS = (*Recommender.FIELDS, "method", "regularization", "_arrays", "_interest")

    def __init__(
        self, ratings: Ratings, factors: Factors, method: str, regularization: float | None
    ) -> None:
        super().__init__(ratings)
        self.method, self.regularization, self._arrays = method, regularization, tuple(factors)
        #: The arrays and the regularisation of ALS.
        self._interest: tuple[tuple[np.ndarray, ...], Any] | None = None
        if method == "als":
            self._interest = self._arrays, regularization

    @property
    def factors(self) -> Factors:
        """P, Q and the biases."""
        return Factors(*self._arrays)

    def estimate(self, users: np.ndarray, items: np.ndarray, progress: Progress) -> np.ndarray:
        return self.factors.predict(users, items)

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        return self.factors.scores(users)

    def interest(self, progress: Progress) -> Scorer:
        return self._fit_interest(progress)[0].scores

    def _fit_interest(self, progress: Progress) -> tuple[Factors, float]:
        lock = self.__dict__.setdefault("_lock", threading.Lock())  # widgets may share the model
        while not lock.acquire(timeout=0.05):
            progress(0)
        try:
            if self._interest is None:
                rated = implicit.confidences(with_values(self.ratings.matrix, 1))
                settings = _INTEREST_FACTORS, _INTEREST_EPOCHS, None, np.random.default_rng(0)
                factors, regularization = implicit.fit_tuned(rated, *settings, progress)
                self._interest = tuple(factors), regularization
        finally:
            lock.release()
        return Factors(*self._interest[0]), self._interest[1]

    @cached_property
    def _directions(self) -> np.ndarray:
        vectors = self.factors.items
        return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)

    def similarities(self, items: np.ndarray) -> np.ndarray:
        """Return the cosines of item factors, lowered for those with few users to go by."""
        alike = self._directions[items] @ self._directions.T
        alike *= (self.popularity / (self.popularity + _FEW_USERS)).astype(np.float32)
        return alike

    def _fold_in(
        self, more: Self, items: np.ndarray, values: np.ndarray, progress: Progress
    ) -> None:
        interest, regularization = self._fit_interest(progress)
        ratings = self.ratings
        if ratings.implicit:
            confidence = implicit.confidence_of(values, ratings.values)
        else:
            more._arrays = tuple(self.factors.folded_in(items, ratings.scale.standardized(values)))
            # People asked for a few ratings also name what they would never pick again.
            items = items[values >= min(ratings.scale.mean, values.max())]
            confidence = implicit.confidence_of(np.ones(len(items)), np.ones(1))
        interest = implicit.folded_in(interest, items, confidence, regularization)
        more._interest = tuple(interest), regularization

    def user_factors(self) -> Table:
        """Return a row for each user: the factors as features, and the label and bias as metas."""
        label = self.ratings.names[0], np.array(self.ratings.users.labels, object)
        factors, counts = self.factors, sizes(self.ratings.matrix)
        return self._table(
            "User Factors", factors.users, factors.user_biases, [label], ("Items", counts)
        )

    def item_factors(self, items: Table | Catalog | None = None) -> Table:
        """Return the same for items, with the other columns of a table of items."""
        metas = item_columns(self, np.arange(len(self.titles)))
        if items is not None:
            catalog = items if isinstance(items, Catalog) else Catalog(items, self.ratings)
            metas[1:] = [("Title", np.array(catalog.titles, object))] * (catalog.title is not None)
            metas += catalog_columns(catalog)
        factors, count = self.factors, ("Users", self.popularity)
        return with_group_as_target(
            self._table("Item Factors", factors.items, factors.item_biases, metas, count)
        )

    def _table(
        self, name: str, factors: np.ndarray, biases: np.ndarray, metas: list[Meta], count: Meta
    ) -> Table:
        """Scale the factors so that rating = mean + biases + P Qᵀ holds in the data's own units."""
        spread = 1.0 if self.ratings.implicit else self.ratings.scale.spread
        features = {
            f"Factor {k + 1}": f.astype(float) * spread**0.5 for k, f in enumerate(factors.T)
        }
        bias: list[Meta] = (
            [] if self.ratings.implicit else [("Bias", biases.astype(float) * spread)]
        )
        return table_of(name, features, [*metas, *bias, count])


class MatrixFactorizationLearner(RecommenderLearner, package=PACKAGE):
    """Explains ratings or purchases by a few hidden factors of each user and item.

    `method` is "bayesian", "sgd" (gradient descent), "als" (for purchases and counts), or "auto":
    Bayesian for ratings and ALS for the rest. `n_factors`, `n_epochs` and `regularization` default
    to the method's own; ALS chooses its regularisation on hidden entries, and Bayesian has none.
    `learning_rate` and `biases` are for gradient descent. See `RecommenderLearner` for the columns.
    """

    __returns__ = MatrixFactorizationModel

    def __init__(
        self,
        user: str | None = None,
        item: str | None = None,
        rating: str | None = None,
        *,
        matrix: bool | None = None,
        method: str = "auto",
        n_factors: int | None = None,
        n_epochs: int | None = None,
        learning_rate: float = RATE,
        regularization: float | None = None,
        biases: bool = True,
        random_state: int | None = 0,
    ) -> None:
        check_choice("method", method, ["auto", *DEFAULTS])
        check_count("n_factors", 1 if n_factors is None else n_factors, MAX_FACTORS)
        check_count("n_epochs", 1 if n_epochs is None else n_epochs)
        check_amount("learning_rate", learning_rate, zero=False)
        check_amount(
            "regularization", 1 if regularization is None else regularization, method == "sgd"
        )
        are_counts = None if method == "auto" else method == "als"
        super().__init__(Layout(user, item, rating, matrix), are_counts, "Matrix Factorization")
        self.method, self.n_factors, self.n_epochs = method, n_factors, n_epochs
        self.learning_rate, self.regularization, self.biases = learning_rate, regularization, biases
        self.random_state = random_state

    def plan(self, ratings: Ratings) -> tuple[str, int, int]:
        """Return the method, and the numbers of factors and epochs, for these ratings."""
        method = self.method
        if method == "auto":
            method = "als" if ratings.implicit else "bayesian"
        if method != "als" and not ratings.has_values:
            raise InputError("This method needs ratings. Choose their column, or use implicit ALS.")
        if ratings.implicit != (method == "als"):
            raise InputError("These ratings were read for another method. Pass the table itself.")
        return method, self.n_factors or DEFAULTS[method][0], self.n_epochs or DEFAULTS[method][1]

    def factorize(
        self, ratings: Ratings, matrix: csr_array, progress: Progress, watch: Watch | None = None
    ) -> tuple[Factors, float | None]:
        """Fit `prepared(ratings)`, or a part of it. Return the factors and the regularisation."""
        method, *size = self.plan(ratings)
        random, penalty = np.random.default_rng(self.random_state), self.regularization
        if method == "als":
            return implicit.fit_tuned(matrix, size[0], size[1], penalty, random, progress, watch)
        if method == "bayesian":
            return bayesian.fit_bayesian(matrix, size[0], size[1], random, progress, watch), None
        penalty = REGULARIZATION if penalty is None else penalty
        steps = self.learning_rate, penalty, self.biases
        return fit_descent(matrix, size[0], size[1], *steps, random, progress, watch), penalty

    def fit_ratings(self, ratings: Ratings, progress: Progress) -> MatrixFactorizationModel:
        factors, regularization = self.factorize(ratings, prepared(ratings), span(progress))
        return MatrixFactorizationModel(ratings, factors, self.plan(ratings)[0], regularization)


def prepared(ratings: Ratings) -> csr_array:
    """Return what the methods fit: confidences, or standardised ratings."""
    return implicit.confidences(ratings.matrix) if ratings.implicit else ratings.standardized
