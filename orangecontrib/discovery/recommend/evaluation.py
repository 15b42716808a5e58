"""Judging a recommender's lists, beside popularity's, by ratings that it has not seen."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import Table
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.progress import Progress, span
from .lists import top_items
from .matrix import rows_of, sizes
from .model import Recommender
from .ranking import Quality, quality
from .ratings import read_ratings
from .tables import table_of

_SPLIT_RATINGS = "Split the recommender's Ratings output, not the rows of a matrix."


class Evaluation(NamedTuple):
    """The quality of the top `n`, over `n_users` users, and counts of special test pairs."""

    n: int
    model: Quality
    popularity: Quality
    n_users: int
    n_unknown_users: int  # left out
    n_unknown_items: int  # no list can have them, so they count as misses
    n_seen: int  # pairs that were also in training, left out
    notes: Sequence[str]  # what reading the test data changed

    def to_table(self) -> Table:
        """Return a row for the model and one for popularity."""
        columns = np.array([self.model, self.popularity]).T
        names = [f"{measure}@{self.n}" for measure in ("Precision", "Recall", "nDCG")]
        metas = [("Ranking", np.array(["Model", "Popularity"], object))]
        return table_of("Evaluation", dict(zip(names, columns, strict=True)), metas)


def evaluate(
    model: Recommender,
    test: Table,
    n: int = 10,
    ranking: str = "blend",
    progress_callback: Progress | None = None,
) -> Evaluation:
    """Return precision, recall and nDCG at `n`, with all unseen items as candidates.

    A hit is a test item that the user rated at or above the training mean; of purchases, any.
    """
    training = model.ratings
    held = read_ratings(test, model.layout_for(test), training.implicit)
    user_places, item_places = training.users.locate(held.users), training.items.locate(held.items)
    n_unknown_items = int((item_places < 0).sum())
    item_places[item_places < 0] = len(training.items) + np.arange(n_unknown_items)
    users, items = user_places[rows_of(held.matrix)], item_places[held.columns]

    width = len(training.items) + n_unknown_items
    seen = np.isin(
        users * width + items, rows_of(training.matrix) * np.int64(width) + training.columns
    )
    # Row numbers start anew in each part of a split matrix, so strangers would pass for one user.
    if not held.layout.user and seen.sum() not in (0, len(held), len(training)):
        raise InputError(f"The rows have no names, and seem to be other users. {_SPLIT_RATINGS}")
    liked = model.is_liked(held.values) | (not held.has_values)
    kept = (users >= 0) & ~seen & liked
    wanted = csr_array((kept[kept], (users[kept], items[kept])), (len(training.users), width))
    judged = np.flatnonzero(sizes(wanted))
    if not len(judged):
        raise InputError(
            "Every test row was also in training, and a seen item is never recommended. "
            "Split the data with Data Sampler."
            if seen.all()
            else "No user that the model knows likes a new item there. "
            + (_SPLIT_RATINGS if held.layout.matrix else "Check the ids.")
        )

    def judge(ranking: str, progress: Progress) -> Quality:
        return quality(top_items(model, judged, n, ranking, progress).items, wanted[judged], n)

    return Evaluation(
        n,
        judge(ranking, span(progress_callback, 0, 0.8)),
        judge("popularity", span(progress_callback, 0.8, 1)),
        len(judged),
        int((user_places < 0).sum()),
        n_unknown_items,
        int(seen.sum()),
        held.notes,
    )
