"""Top-N lists with reasons, and lists of similar items, for any recommender."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from Orange.data import Table

from ..core.errors import InputError
from ..core.progress import Progress, span, step
from ..core.wording import counted
from .checks import check_choice, check_count
from .matrix import batches
from .ranking import best, best_unseen, closest_own
from .tables import item_columns, table_of

if TYPE_CHECKING:
    from .model import Recommender

RANKINGS = ("blend", "rating", "popularity")
MAX_ROWS = 20_000_000
_MORE_CANDIDATES = 90  # beyond the N asked for, whose predicted ratings are looked at


class Lists(NamedTuple):
    """A row for each user: items from the best down, filled up with -1, and their scores."""

    items: np.ndarray
    scores: np.ndarray


def top_items(
    model: "Recommender", users: np.ndarray, n: int, ranking: str, progress: Progress
) -> Lists:
    """Return the users' best unseen items. The user -1 is unknown, and has seen nothing."""
    check_count("n", n)
    check_choice("ranking", ranking, RANKINGS)
    n_items = len(model.titles)
    n = min(n, n_items)
    if len(users) * n > MAX_ROWS:
        raise InputError(f"The limit is {MAX_ROWS:,} rows. Ask for fewer users or shorter lists.")
    lists = Lists(np.empty((len(users), n), np.int32), np.empty((len(users), n), np.float32))
    shares = (model.popularity / len(model.ratings.users)).astype(np.float32)
    is_rated = ranking != "popularity" and not model.ratings.implicit
    if (users < 0).any():
        scores = shares
        if is_rated:
            appeal = _appeal(model, np.full(n_items, -1), np.arange(n_items), span(None))
            scores = appeal if ranking == "rating" else shares * appeal
        lists.items[users < 0], lists.scores[users < 0] = best(scores[None], n)
    known = np.flatnonzero(users >= 0)
    if not len(known):
        return lists

    if ranking == "popularity":

        def scorer(some: np.ndarray) -> np.ndarray:
            return np.tile(shares, (len(some), 1))

    elif is_rated and ranking == "rating":
        scorer = model.estimate_all  # type: ignore[assignment]
    else:
        interest, tie_break = model.interest(span(progress, 0, 0.5)), 1e-4 * shares
        progress = span(progress, 0.5, 1)

        def scorer(some: np.ndarray) -> np.ndarray:
            scores = interest(some)
            return np.add(np.maximum(scores, 0, out=scores), tie_break, out=scores)

    is_blend = is_rated and ranking == "blend"
    width = min(n + _MORE_CANDIDATES * is_blend, n_items)
    parts = batches(len(known), width)
    for index, part in enumerate(parts):
        some, within = users[known[part]], step(progress, index, len(parts))
        items, scores = best_unseen(scorer, model.ratings.matrix, some, width, span(within, 0, 0.7))
        if is_blend:
            rows, _ = cells = np.nonzero(items >= 0)
            scores[cells] *= _appeal(model, some[rows], items[cells], span(within, 0.7, 1))
            places, scores = best(scores, n)
            items = np.where(places < 0, -1, np.take_along_axis(items, places, axis=1))
        lists.items[known[part]], lists.scores[known[part]] = items, scores
    return lists


def _appeal(
    model: "Recommender", users: np.ndarray, items: np.ndarray, progress: Progress
) -> np.ndarray:
    """Return predicted ratings as shares of the scale."""
    _, _, low, high = model.ratings.scale
    if low == high:
        return np.ones(len(users))
    return (model.predicted(users, items, progress) - low) / (high - low)


def recommended(
    model: "Recommender",
    labels: list[str],
    users: np.ndarray,
    n: int,
    ranking: str,
    progress: Progress,
) -> Table:
    """Return `top_items` as a table, with a row for each item listed."""
    lists, ratings = top_items(model, users, n, ranking, span(progress, 0, 0.7)), model.ratings
    rows, ranks = cells = np.nonzero(lists.items >= 0)
    who, items, scores = users[rows], lists.items[cells], lists.scores[cells]
    numbers = {"Rank": ranks + 1, "Score": scores}
    if not ratings.implicit:
        predicted = model.predicted(who, items, span(progress, 0.7, 0.8))
        numbers["Predicted rating"] = predicted
        numbers["Score"] = predicted if ranking == "rating" else scores

    because = np.full(len(rows), -1)
    if ranking != "popularity":
        pairs = who[who >= 0], items[who >= 0]
        within = span(progress, 0.8, 1)
        because[who >= 0] = closest_own(model.similarities, model.liked, *pairs, within)
    table = table_of(
        "Recommendations",
        numbers,
        [
            (ratings.names[0], np.array(labels, object)[rows]),
            *item_columns(model, items),
            ("Reason", _reasons(model, items, because)),
        ],
    )
    table.attributes["unknown users"] = int((users < 0).sum())
    return table


def _reasons(model: "Recommender", items: np.ndarray, because: np.ndarray) -> np.ndarray:
    you, they = ("chose", "chosen") if model.ratings.implicit else ("liked", "rated")
    codes = np.where(because >= 0, because, -1 - model.popularity[items])
    distinct, places = np.unique(codes, return_inverse=True)
    texts = [
        f"because you {you} {model.titles[code]}"
        if code >= 0
        else f"{they} by {counted(-1 - code, 'user')}"
        for code in distinct.tolist()
    ]
    return np.array(texts, object)[places]


def similar(model: "Recommender", item: int, n: int) -> Table:
    """Return the items with the greatest positive similarity to one."""
    check_count("n", n)
    alike = model.similarities(np.array([item]))
    alike[0, item] = 0
    items, values = best(alike, min(n, len(model.titles)))
    items, values = items[values > 0], values[values > 0]
    numbers = {"Similarity": values, "Users": model.popularity[items]}
    return table_of("Similar Items", numbers, item_columns(model, items))
