"""The neighbourhood learner and its model: similar users, or similar items, vote on a rating."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from ..core.progress import Progress
from .checks import check_amount, check_choice, check_count
from .factors import Factors
from .ids import PACKAGE
from .layout import Layout
from .matrix import popularity, rows_of, sizes, transposed, with_values
from .model import Recommender, RecommenderLearner
from .neighbors import Neighbors
from .ranking import Scorer, best
from .ratings import Ratings

KINDS, SIMILARITIES = ("user", "item"), ("cosine", "pearson")
K, SHRINKAGE = 40, 25
_DAMPING = 0.1  # with shrinkage, the baseline votes as a neighbour of this similarity


class NeighborhoodModel(Recommender, package=PACKAGE):
    """Holds only the ratings and the learner's settings. Neighbours are found when asked for."""

    FIELDS = (*Recommender.FIELDS, "kind", "similarity", "k", "shrinkage", "baselines")

    def __init__(self, ratings: Ratings, learner: "NeighborhoodLearner") -> None:
        super().__init__(ratings)
        self.kind, self.similarity, self.k = learner.kind, learner.similarity, learner.k
        self.shrinkage, self.baselines = learner.shrinkage, learner.baselines

    @cached_property
    def _expected(self) -> Factors:
        """What a rating is expected to be before the neighbours are asked."""
        if self.baselines:
            return self.baseline
        matrix, axis = self.ratings.standardized, int(self.kind == "user")
        means = matrix.sum(axis=axis) / np.maximum((sizes if axis else popularity)(matrix), 1)
        nothing = Factors.unbiased(*(np.zeros((n, 0)) for n in matrix.shape))
        return nothing._replace(**{f"{self.kind}_biases": means})

    def _neighbors(self, kind: str) -> Neighbors:
        matrix, implicit = self.ratings.standardized, self.ratings.implicit
        _, _, user_biases, item_biases = self._expected
        left = matrix.data - user_biases[rows_of(matrix)] - item_biases[matrix.indices]
        matrix = with_values(matrix, 1 if implicit else left)
        pearson = self.similarity == "pearson" and not implicit
        return Neighbors(matrix if kind == "user" else transposed(matrix), pearson, self.shrinkage)

    @cached_property
    def users(self) -> Neighbors:
        """The users' neighbours."""
        return self._neighbors("user")

    @cached_property
    def items(self) -> Neighbors:
        """The items' neighbours."""
        return self._neighbors("item")

    def estimate(self, users: np.ndarray, items: np.ndarray, progress: Progress) -> np.ndarray:
        neighbors, cells = (
            (self.users, (users, items)) if self.kind == "user" else (self.items, (items, users))
        )
        damping = _DAMPING if self.shrinkage else 0
        return self._expected.predict(users, items) + neighbors.averages(
            *cells, self.k, damping, progress
        )

    def nearest(self, place: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return a user's or item's `k` neighbours, their similarities, and the ratings shared."""
        neighbors = self.users if self.kind == "user" else self.items
        others, alike = best(neighbors.similarities(np.array([place])), self.k)
        others, alike = others[alike > 0], alike[alike > 0]
        has = with_values(neighbors.matrix[np.append(place, others)], 1)
        return others, alike, (has[1:] @ has[[0]].T).toarray().ravel()

    def similarities(self, items: np.ndarray) -> np.ndarray:
        return self.items.similarities(items)

    def interest(self, progress: Progress) -> Scorer:
        """Go by who has what, and not by the ratings."""
        return self._mean_cosines if self.ratings.implicit and self.kind == "item" else self._shares

    @cached_property
    def _owners(self) -> Neighbors:
        return Neighbors(with_values(self.ratings.matrix, 1))

    def _shares(self, users: np.ndarray) -> np.ndarray:
        """Return the weighted share that has each item, of the `k` users with the most alike."""
        has = self._owners.matrix
        others, weights = best(self._owners.similarities(users), min(self.k, has.shape[0]))
        weights /= weights.sum(axis=1, keepdims=True) + 1e-12
        starts = np.arange(len(users) + 1, dtype=np.int32) * others.shape[1]
        votes = csr_array((weights.ravel(), others.ravel(), starts), (len(users), has.shape[0]))
        return (votes @ has).toarray()

    @cached_property
    def _unit_items(self) -> tuple[csr_array, csr_array]:
        matrix = self.ratings.matrix
        scaled = with_values(matrix, ((self.popularity + self.shrinkage) ** -0.5)[matrix.indices])
        return transposed(scaled), scaled

    def _mean_cosines(self, users: np.ndarray) -> np.ndarray:
        """Return each item's mean cosine with a user's items, without forming the cosines."""
        own, (by_item, by_user) = self.ratings.matrix[users], self._unit_items
        return (with_values(own, 1 / sizes(own)[rows_of(own)]) @ by_item @ by_user).toarray()


class NeighborhoodLearner(RecommenderLearner, package=PACKAGE):
    """Corrects an expected rating by how the `k` nearest neighbours' ratings differed from theirs.

    `kind` is "user" (similar users' ratings of the item) or "item" (the user's ratings of similar
    items). `similarity` is "cosine" or "pearson", times n / (n + `shrinkage`) for n shared ratings.
    With `baselines` the expected rating has the user's and the item's bias (Koren, 2010); without,
    it is the mean of that user or item. See `RecommenderLearner` for the columns.
    """

    __returns__ = NeighborhoodModel

    def __init__(
        self,
        user: str | None = None,
        item: str | None = None,
        rating: str | None = None,
        *,
        matrix: bool | None = None,
        implicit: bool | None = None,
        kind: str = "user",
        similarity: str = "cosine",
        k: int = K,
        shrinkage: float = SHRINKAGE,
        baselines: bool = True,
    ) -> None:
        check_choice("kind", kind, KINDS)
        check_choice("similarity", similarity, SIMILARITIES)
        check_count("k", k)
        check_amount("shrinkage", shrinkage)
        super().__init__(Layout(user, item, rating, matrix), implicit, "Neighborhood")
        self.kind, self.similarity, self.k = kind, similarity, k
        self.shrinkage, self.baselines = shrinkage, baselines

    def fit_ratings(self, ratings: Ratings, progress: Progress) -> NeighborhoodModel:
        return NeighborhoodModel(ratings, self)
