"""What the recommenders share: predicting by label, the baseline, and new users."""

import copy
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from Orange.base import Learner, Model
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.stored import Stored
from ..core.wording import listed
from . import lists
from .catalog import Catalog
from .factors import Factors, fit_biases, with_user_bias
from .ids import PACKAGE, id_column, label_of
from .layout import Layout, guess_layout
from .matrix import batches, groups, only, popularity
from .ranking import Scorer
from .ratings import Ratings, read_ratings


class Recommender(Stored, Model, package=PACKAGE):
    """A model of users' ratings or purchases. It keeps them, to know what each user has seen.

    Called on a table, it predicts each row's rating; for purchases and counts, the user's interest,
    from about 0 to 1. Methods that take arrays know users and items by their places in `ratings`.
    """

    FIELDS: ClassVar[tuple[str, ...]] = ("name", "ratings", "titles")
    original_data = used_vals = None

    def __init__(self, ratings: Ratings) -> None:
        self.name, self.ratings = "", ratings
        #: What to call each item.
        self.titles = ratings.items.labels

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.ratings):,} pairs>"

    @cached_property
    def domain(self) -> Domain:
        """Orange's widgets look here for the target."""
        user, item, rating = self.ratings.names
        return Domain([], ContinuousVariable(rating), [StringVariable(user), StringVariable(item)])

    @property
    def original_domain(self) -> Domain:
        """The same as `domain`: ids are looked up, not converted."""
        return self.domain

    # What a kind of model provides

    def estimate(self, users: np.ndarray, items: np.ndarray, progress: Progress) -> np.ndarray:
        """Return the standardised rating of each pair of a known user and a known item."""
        raise NotImplementedError

    def estimate_all(self, users: np.ndarray) -> np.ndarray:
        """Return an array that orders all items, for each user, as `estimate` does."""
        n_items = len(self.titles)
        pairs = np.repeat(users, n_items), np.tile(np.arange(n_items), len(users))
        return self.estimate(*pairs, span(None)).reshape(len(users), n_items)

    def interest(self, progress: Progress) -> Scorer:
        """Return a function for how likely users are to pick each item at all."""
        raise NotImplementedError

    def similarities(self, items: np.ndarray) -> np.ndarray:
        """Return these items' similarities to all items."""
        raise NotImplementedError

    def _fold_in(
        self, more: Self, items: np.ndarray, values: np.ndarray, progress: Progress
    ) -> None:
        """Extend `more`, a copy with a further user in its ratings, by what else it needs."""

    # Predicting

    @cached_property
    def baseline(self) -> Factors:
        """The biases of users and items, without any factors."""
        return fit_biases(self.ratings.standardized)

    @cached_property
    def popularity(self) -> np.ndarray:
        """The number of users that each item has."""
        return popularity(self.ratings.matrix)

    def by_popularity(self) -> list[int]:
        """Return the items, the most popular first."""
        return np.argsort(-self.popularity, kind="stable").tolist()

    def is_liked(self, values: np.ndarray) -> np.ndarray:
        """Tell which ratings are at or above the mean rating. Every purchase counts as liked."""
        return self.ratings.implicit | (self.ratings.scale.standardized(values) > -1e-9)

    @cached_property
    def liked(self) -> csr_array:
        """The training pairs that are liked."""
        return only(self.ratings.matrix, self.is_liked(self.ratings.values))

    def predicted(
        self, users: np.ndarray, items: np.ndarray, progress_callback: Progress | None = None
    ) -> np.ndarray:
        """Return the prediction for each pair. A pair with a -1 gets the baseline."""
        known, progress = (users >= 0) & (items >= 0), span(progress_callback)
        if self.ratings.implicit:
            values = np.append(self.popularity / len(self.ratings.users), 0)[items]
            values[known] = self._interest_in(users[known], items[known], progress)
            return values
        values = np.zeros(len(users))
        values[known] = self.estimate(users[known], items[known], progress)
        if not known.all():
            values[~known] = self.baseline.predict(users[~known], items[~known])
        return self.ratings.scale.restored(values)

    def _interest_in(self, users: np.ndarray, items: np.ndarray, progress: Progress) -> np.ndarray:
        scorer, values = self.interest(progress), np.empty(len(users))
        distinct, starts, order = groups(users)
        for part in batches(len(distinct), max(self.ratings.matrix.shape)):
            progress(part.start / len(distinct))
            pairs = order[starts[part.start] : starts[min(part.stop, len(distinct))]]
            rows = np.searchsorted(distinct[part], users[pairs])
            values[pairs] = scorer(distinct[part])[rows, items[pairs]]
        return values

    def pairs_in(self, data: Table) -> tuple[np.ndarray, np.ndarray]:
        """Return the place of each row's user and item, or -1 for an unknown one."""
        layout = guess_layout(data, self.layout_for(data))
        sides, found = (self.ratings.users, self.ratings.items), []
        for ids, name, trained in zip(sides, layout[:2], self.ratings.names, strict=False):
            found.append(ids.places_in(data, id_column(data, name)) if name else np.empty(0))
            # A column of another name is taken only if it has known ids.
            if name != trained and not (found[-1] >= 0).any():
                raise InputError(
                    f"To predict, the data needs the columns {listed(self.ratings.names[:2])}, "
                    "with a row for each pair. Use the recommender's Ratings output."
                )
        return found[0], found[1]

    def layout_for(self, data: Table) -> Layout:
        """Return those of the training data's columns that another table has."""
        user, item, rating = (name if name in data.domain else None for name in self.ratings.names)
        return Layout(user, item, rating)

    def count_unknown(self, data: Table) -> tuple[int, int]:
        """Return how many rows have an unknown user, and how many an unknown item."""
        users, items = self.pairs_in(data)
        return int((users < 0).sum()), int((items < 0).sum())

    def __call__(self, data: Any, ret: int = Model.Value) -> Any:
        if ret != Model.Value:
            raise InputError(
                "A recommender predicts numbers, but the target is categorical. "
                "Use the recommender's Ratings output as the data."
            )
        return super().__call__(data)

    def get_backmappers(self, data: Table) -> tuple[None, list[int]]:
        return None, []

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        """Leave the data as it is: Orange would match categories by their indices."""
        return data

    def predict(self, X: Any) -> np.ndarray:
        raise InputError("A recommender needs a Table, in which it can look up ids by label.")

    def predict_storage(self, data: Table) -> np.ndarray:
        return self.predicted(*self.pairs_in(data))

    # Recommending

    def recommend(
        self,
        users: Iterable[Any] | None = None,
        n: int = 10,
        ranking: str = "blend",
        progress_callback: Progress | None = None,
    ) -> Table:
        """Return the top `n` unseen items of each user, or of all users, with reasons.

        `ranking` is "blend" (interest times predicted rating), "rating" or "popularity". Unknown
        users get popular items, and `attributes["unknown users"]` of the table counts them.
        """
        if users is None:
            labels, places = self.ratings.users.labels, np.arange(len(self.ratings.users))
        else:
            users = (
                [users]
                if isinstance(users, str) or not isinstance(users, Iterable)
                else list(users)
            )
            labels, places = [label_of(user) for user in users], self.ratings.users.find(users)
        return lists.recommended(self, labels, places, n, ranking, span(progress_callback))

    def recommend_new(
        self,
        ratings: Mapping[Any, float],
        n: int = 10,
        ranking: str = "blend",
        progress_callback: Progress | None = None,
    ) -> Table:
        """Return `recommend` for a new user, who gave these items these ratings, without refitting.

        `attributes["unknown items"]` of the table counts the items that the model lacks.
        """
        places, values = self.ratings.items.find(ratings), np.array(list(ratings.values()), float)
        if not np.isfinite(values).all():
            raise InputError("Every rating of a new user must be a number.")
        items, first = np.unique(places, return_index=True)
        items, values = items[items >= 0], values[first][items >= 0]
        model, user = self, -1
        if len(items):
            model, user = self._with_user(items, values, span(progress_callback, 0, 0.8))
        table = lists.recommended(
            model, ["You"], np.array([user]), n, ranking, span(progress_callback, 0.8)
        )
        table.attributes.update({"unknown users": 0, "unknown items": int((places < 0).sum())})
        return table

    def _with_user(
        self, items: np.ndarray, values: np.ndarray, progress: Progress
    ) -> tuple[Self, int]:
        more, standardized = copy.copy(self), self.ratings.scale.standardized(values)
        more.ratings = self.ratings.with_user("You", items, values)
        more.popularity = self.popularity
        more.baseline = with_user_bias(self.baseline, items, standardized)
        self._fold_in(more, items, values, progress)
        return more, len(self.ratings.users)

    def similar_items(self, item: Any, n: int = 10) -> Table:
        """Return the `n` items that are most similar to one."""
        (place,) = self.ratings.items.find([item])
        if place < 0:
            raise InputError(f"The model has no item '{label_of(item)}'.")
        return lists.similar(self, place, n)

    def name_items(self, items: Table) -> Catalog:
        """Take the items' titles from a table with their ids, and return how it matched."""
        catalog = Catalog(items, self.ratings)
        self.titles = catalog.titles
        return catalog


class RecommenderLearner(Stored, Learner, package=PACKAGE):
    """Reads ratings from a table. `user`, `item` and `rating` name columns; None guesses.

    The rating is the target by default, and "" is none: each row is then a purchase. With `matrix`
    a row is a user, and a column an item. With `implicit` the values are counts.
    """

    def __init__(self, layout: Layout, implicit: bool | None, name: str) -> None:
        super().__init__()
        self.user, self.item, self.rating, self.matrix = layout
        self.implicit, self.name = implicit, name

    def read(self, data: Table, progress_callback: Progress | None = None) -> Ratings:
        """Return the table's ratings."""
        layout = Layout(self.user, self.item, self.rating, self.matrix)
        return read_ratings(data, layout, self.implicit, span(progress_callback))

    def fit_ratings(self, ratings: Ratings, progress: Progress) -> Recommender:
        """Return the model for ratings that were read."""
        raise NotImplementedError

    def __call__(self, data: Table | Ratings, progress_callback: Progress | None = None) -> Any:
        if not isinstance(data, Ratings):
            data = self.read(data, span(progress_callback, 0, 0.05))
        model = self.fit_ratings(data, span(progress_callback, 0.05, 1))
        model.name = self.name
        return model
