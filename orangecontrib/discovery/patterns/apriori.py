"""Apriori (Agrawal and Srikant, 1994), step by step, as the classroom does it by hand.

>>> baskets = Baskets.from_lists(["ab", "ab", "ac", "ac", "bc"])
>>> [(level.n_counted, level.n_frequent) for level in apriori_steps(baskets, 2)]
[(3, 3), (3, 2), (0, 0)]
"""

from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np

from ..core.baskets import Baskets
from ..core.progress import Progress, span
from . import covers
from .tree import LimitError

MAX_CANDIDATES = 200_000
DROPPED = -1

Items = tuple[int, ...]


class Level(NamedTuple):
    """The candidates of one size, as numbers of items.

    One with a subset that is not frequent has that subset in `blame`, and the count DROPPED.
    Those counted but too rare are the level's part of the negative border.
    """

    candidates: list[Items]
    blame: list[Items | None]
    counts: np.ndarray
    frequent: np.ndarray

    @property
    def n_counted(self) -> int:
        return int((self.counts != DROPPED).sum())

    @property
    def n_frequent(self) -> int:
        return int(self.frequent.sum())


def apriori_steps(
    baskets: Baskets,
    min_count: int,
    exclude: Iterable[Hashable] = (),
    progress_callback: Progress | None = None,
) -> Iterator[Level]:
    """Yield the levels. Past `MAX_CANDIDATES` in all, raise `LimitError`."""
    matrix, progress, left_out = baskets.matrix(), span(progress_callback), baskets.numbers(exclude)
    candidates: list[Items] = [(i,) for i in range(len(baskets.items)) if i not in left_out]
    known: set[Items] = {()}
    room = MAX_CANDIDATES - len(candidates)
    while candidates:
        blame = [
            next((part for part in combinations(items, len(items) - 1) if part not in known), None)
            for items in candidates
        ]
        counted = np.array([part is None for part in blame])
        counts = np.full(len(candidates), DROPPED)
        counts[counted] = covers.counts(matrix, [np.array(candidates)[counted]], progress)[0]
        yield Level(candidates, blame, counts, counts >= min_count)

        # Two frequent sets that differ only in their last item make a candidate.
        frequent = [items for items, n in zip(candidates, counts, strict=True) if n >= min_count]
        families = [list(family) for _, family in groupby(frequent, lambda items: items[:-1])]
        room -= sum(len(family) * (len(family) - 1) // 2 for family in families)
        if room < 0:
            raise LimitError(MAX_CANDIDATES, "candidates to show", "Raise the minimum support.")
        known = set(frequent)
        candidates = [(*a, b[-1]) for family in families for a, b in combinations(family, 2)]
