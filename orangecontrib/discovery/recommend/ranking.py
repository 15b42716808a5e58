"""Picking the best of each row of scores, and judging such lists by held-out items."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ..core.blas import serial_blas
from ..core.kernels import as_input, kernel
from ..core.progress import Progress, silent
from ..core.threads import share_out
from .matrix import batches, groups, rows_of, sizes

#: Gives a new dense array with a row of scores for each of the rows asked for.
Scorer = Callable[[np.ndarray], np.ndarray]


class Quality(NamedTuple):
    """Means over users of three measures of their top-N lists."""

    precision: float
    recall: float
    ndcg: float


def best(scores: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's `n` best columns and their scores. -inf is never picked: -1 fills up.

    >>> best(np.array([[1, -np.inf, 3]]), 3)[0].tolist()
    [[2, 0, -1]]
    """
    columns = np.full((len(scores), n), -1, np.int32)
    values = np.full(columns.shape, -np.inf, np.float32)
    _insert_best(as_input(scores, np.float32), columns, values)
    return columns, values


@kernel
def _insert_best(scores: np.ndarray, columns: np.ndarray, values: np.ndarray) -> None:
    last = columns.shape[1] - 1
    for row in range(len(scores)):
        worst = values[row, last]
        for column in range(scores.shape[1]):
            score = scores[row, column]
            if score > worst:
                place = min(last, column)
                while place > 0 and values[row, place - 1] < score:
                    values[row, place] = values[row, place - 1]
                    columns[row, place] = columns[row, place - 1]
                    place -= 1
                values[row, place], columns[row, place] = score, column
                worst = values[row, last]


@serial_blas()
def best_unseen(
    scorer: Scorer, seen: csr_array, users: np.ndarray, n: int, progress: Progress = silent
) -> tuple[np.ndarray, np.ndarray]:
    """Return `best` of the items that each user has not seen, a batch of users at a time."""
    items, values = np.empty((len(users), n), np.int32), np.empty((len(users), n), np.float32)

    def pick(part: slice) -> None:
        scores, own = scorer(users[part]), seen[users[part]]
        scores[rows_of(own), own.indices] = -np.inf
        items[part], values[part] = best(scores, n)

    share_out(pick, batches(len(users), max(seen.shape)), progress)
    return items, values


def quality(lists: np.ndarray, wanted: csr_array, n: int) -> Quality:
    """Judge lists of up to `n` items, filled up with -1. Each row of `wanted` needs an entry."""
    width, counts = wanted.shape[1], sizes(wanted)
    cells = np.arange(len(lists))[:, None] * width + lists
    hits = np.isin(cells, rows_of(wanted).astype(np.int64) * width + wanted.indices) & (lists >= 0)
    gains = 1 / np.log2(np.arange(n) + 2)
    ideal = np.cumsum(gains)[np.minimum(counts, n) - 1]
    found = hits.sum(axis=1)
    ndcg = hits @ gains[: lists.shape[1]] / ideal
    return Quality(float(found.mean() / n), float((found / counts).mean()), float(ndcg.mean()))


@serial_blas()
def closest_own(
    similarities: Scorer,
    own: csr_array,
    users: np.ndarray,
    items: np.ndarray,
    progress: Progress = silent,
) -> np.ndarray:
    """Return, for each pair, the user's own item most similar to the item; -1 if none is."""
    closest = np.full(len(users), -1, np.int32)
    distinct, starts, order = groups(items)

    def find(part: slice) -> None:
        alike = as_input(similarities(distinct[part]), np.float32)
        _find_closest(alike, starts[part.start :], order, users, own.indptr, own.indices, closest)

    share_out(find, batches(len(distinct), max(own.shape)), progress)
    return closest


@kernel
def _find_closest(
    alike: np.ndarray,
    starts: np.ndarray,
    order: np.ndarray,
    users: np.ndarray,
    own_starts: np.ndarray,
    own_items: np.ndarray,
    closest: np.ndarray,
) -> None:
    """Row r of `alike` is for the pairs `order[starts[r]:starts[r + 1]]`."""
    for row in range(len(alike)):
        for at in range(starts[row], starts[row + 1]):
            pair, greatest = order[at], 0.0
            for entry in range(own_starts[users[pair]], own_starts[users[pair] + 1]):
                if alike[row, own_items[entry]] > greatest:
                    closest[pair], greatest = own_items[entry], alike[row, own_items[entry]]
