"""Frequent itemsets: the sets of items that many baskets share (Agrawal et al., 1993)."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from ..core.baskets import Baskets
from ..core.errors import InputError
from ..core.progress import Progress, silent, span
from . import covers
from .mining import mine
from .results import Patterns
from .search import ALL, MAXIMAL, Goal
from .support import Support, check_sizes
from .tree import MAX_RESULTS, Tree, groups, joined

KINDS = ("all", "closed", "maximal")


class Itemset(NamedTuple):
    """Items, and the number of baskets that hold them all."""

    items: tuple[Hashable, ...]
    count: int  # type: ignore[assignment]

    def __str__(self) -> str:
        return ", ".join(map(written, map(str, self.items)))


def written(name: str) -> str:
    """Return an item as it is listed: in quotes, if it would pass for two."""
    return f'"{name}"' if "," in name else name


class Itemsets(Patterns):
    """The result of `frequent_itemsets`. Iterating gives an `Itemset` for each."""

    NAME = "Itemset"

    def __init__(self, baskets: Baskets, tree: Tree, min_count: int) -> None:
        super().__init__(tree, len(baskets), min_count)
        self.baskets = baskets
        self._written: list[str] = []  # filled at first use, for the copies that `take` makes too

    @property
    def names(self) -> list[str]:
        return self.baskets.names

    def _pattern(self, items: list[int], count: int) -> Itemset:
        return Itemset(tuple(self.baskets.items[item] for item in items), count)

    def _write(self, rows: np.ndarray) -> list[str]:
        if not self._written:
            self._written[:] = map(written, self.names)
        name = self._written.__getitem__
        return [", ".join(map(name, row)) for row in rows.tolist()]

    @classmethod
    def union(cls, parts: Iterable["Itemsets"]) -> "Itemsets":
        """Return the sets of one or more searches of the same baskets, each once."""
        first, *others = every = list(parts)
        if not others:
            return first
        trees = [np.column_stack(part.tree) for part in every]
        starts = np.cumsum([0, *map(len, trees)])
        whole = cls(first.baskets, joined(trees), min(part.min_count for part in every))
        whole.nodes = np.concatenate([p.nodes + at for p, at in zip(every, starts, strict=False)])
        whole.cut_tie = any(part.cut_tie for part in every)
        distinct = whole.take(np.unique(whole.fingerprints(), return_index=True)[1])
        return distinct.take(np.lexsort([distinct.sizes, -distinct.counts]))

    def by_size(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return, for each size that occurs, the sets' nodes and their `rows`."""
        parts = [self.nodes[group] for group in groups(self.sizes)]
        return [(nodes, self.rows(nodes)) for nodes in parts]

    def matches(self, progress: Progress = silent) -> np.ndarray:
        """Tell which baskets hold at least one of the sets."""
        return covers.holders(self.baskets.matrix(), [rows for _, rows in self.by_size()], progress)


def frequent_itemsets(
    baskets: Baskets,
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    kind: str = "all",
    min_size: int = 1,
    max_size: int | None = None,
    require: Iterable[Hashable] = (),
    exclude: Iterable[Hashable] = (),
    limit: int = MAX_RESULTS,
    progress_callback: Progress | None = None,
) -> Itemsets:
    """Return the sets in a share or a count of the baskets, or the `top` sets (100 by default).

    A "closed" set has no superset of the same count, and a "maximal" one no frequent superset, of
    whatever size. Every set holds all items of `require`. Those of `exclude` are taken out of the
    baskets first. More than `limit` sets raise `LimitError`.
    """
    if not isinstance(baskets, Baskets):
        raise InputError("Make the baskets first, with Baskets.from_table or Baskets.from_lists.")
    support = Support.of(len(baskets), min_support, min_count, top)
    if kind not in KINDS:
        raise InputError(f"The kind must be one of {', '.join(KINDS)}.")
    check_sizes(min_size, max_size)
    required, excluded = baskets.numbers(require), baskets.numbers(exclude)
    if both := set(required) & set(excluded):
        raise InputError(f"'{baskets.names[min(both)]}' is both required and excluded.")
    held = _holding(baskets, required)
    counts = held.counts.copy()
    counts[excluded] = 0
    mode, progress = KINDS.index(kind), span(progress_callback)

    def miner(min_count: int, max_size: int, limit: int) -> Tree:
        goal = Goal(mode, min_count, max(1, int(min_size)), max_size, int(limit))
        return mine(held.starts, held.members, counts, required, goal, progress)

    itemsets = Itemsets(baskets, joined([]), 1)
    itemsets.find(miner, support, counts, int(max_size or len(counts)), limit, mode != MAXIMAL)
    itemsets.is_complete = mode == ALL and min_size <= 1 and not required and not support.top
    return itemsets


def _holding(baskets: Baskets, items: list[int]) -> Baskets:
    if not items:
        return baskets
    matrix = baskets.matrix()
    matrix = matrix[matrix[:, items].getnnz(axis=1) == len(items)]
    return Baskets(baskets.items, matrix.indptr, matrix.indices)
