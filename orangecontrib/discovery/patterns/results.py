"""What lists of itemsets and of sequences share: their order, filters, names and table."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from Orange.data import Table

from ..core.progress import Progress, silent, span
from ..core.tables import table_of
from .support import Miner, Support, search_top
from .tree import Tree, groups

AT_ONCE = 10_000  # patterns turned into Python objects in one go
_MAX_ALPHABETICAL = 20_000


class Patterns:
    """Patterns, the most frequent first and then the shortest. Arrays have a value for each.

    They occur in at least `min_count` of `total` baskets. `cut_tie` says that the top N left out
    patterns as frequent as its last; `is_complete`, that nothing frequent was left out at all.
    """

    NAME = ""  # what the table calls a pattern
    ORDER_MATTERS = False

    def __init__(self, tree: Tree, total: int, min_count: int) -> None:
        self.tree, self.total, self.min_count = tree, total, min_count
        self.cut_tie = self.is_complete = False

    @property
    def names(self) -> Sequence[str]:
        """What the tree's items are called."""
        raise NotImplementedError

    def find(
        self,
        mine: Miner,
        support: Support,
        counts: np.ndarray,
        max_size: int,
        limit: int,
        nested: bool = True,
    ) -> None:
        """Fill the list. The arguments are those of `search_top`."""
        if support.top is None:
            self.min_count = support.min_count or 1
            self.tree = mine(self.min_count, max_size, limit)
            return
        self.tree, self.min_count, self.cut_tie = search_top(
            mine, support.top, counts, max_size, limit, nested
        )
        ranked = self.counts
        if len(ranked) >= support.top:
            self.cut_tie |= bool(ranked[support.top - 1] in ranked[support.top : support.top + 1])
            self.min_count = int(ranked[support.top - 1]) if nested else self.min_count
            self.nodes = self.nodes[: support.top]

    @cached_property
    def nodes(self) -> np.ndarray:
        """The patterns' places in the tree. They are sorted when first asked for."""
        nodes = np.flatnonzero(self.tree.counts > 0)
        keys = [self.tree.sizes[nodes], self.total - self.tree.counts[nodes]]
        keys = [key.astype(np.min_scalar_type(key.max(initial=0))) for key in keys]
        if len(nodes) <= _MAX_ALPHABETICAL:
            keys.insert(0, self._alphabetical(nodes))
        return nodes[np.lexsort(keys)]

    def __len__(self) -> int:
        return len(self.nodes) if "nodes" in vars(self) else self.tree.n_results

    def __iter__(self) -> Iterator[Any]:
        for start in range(0, len(self), AT_ONCE):
            some = self.take(slice(start, start + AT_ONCE))
            for items, count in zip(some.each(lambda r: r.tolist()), some.counts, strict=True):
                yield self._pattern(items, int(count))

    def __getitem__(self, index: int) -> Any:
        return next(iter(self.take([index])))

    def _pattern(self, items: list[int], count: int) -> Any:
        raise NotImplementedError

    def _write(self, rows: np.ndarray) -> list[str]:
        raise NotImplementedError

    def take(self, which: Any) -> Self:
        """Return the patterns that numpy's indexing by `which` selects."""
        some = copy.copy(self)
        some.nodes, some.is_complete = self.nodes[which], False
        return some

    @property
    def counts(self) -> np.ndarray:
        return np.abs(self.tree.counts[self.nodes])

    @property
    def sizes(self) -> np.ndarray:
        return self.tree.sizes[self.nodes]

    def rows(self, nodes: np.ndarray) -> np.ndarray:
        """Return the items of nodes of one size, a row each, in the order of reading."""
        rows = self.tree.rows(nodes)
        return rows if self.ORDER_MATTERS else np.sort(rows, axis=1)

    def each(self, convert: Callable[[np.ndarray], Any], progress: Progress = silent) -> np.ndarray:
        """Return an object per pattern, which `convert` makes from `rows`, many at a time."""
        objects = np.empty(len(self), object)
        for start in range(0, len(self), AT_ONCE):
            nodes = self.nodes[start : start + AT_ONCE]
            for group in groups(self.tree.sizes[nodes]):
                objects[start + group] = np.fromiter(convert(self.rows(nodes[group])), object)
            progress(start / len(self))
        return objects

    def texts(self, progress: Progress = silent) -> np.ndarray:
        """Return the patterns in words."""
        return self.each(self._write, progress)

    def text(self, index: int) -> str:
        """Return one pattern in words."""
        return self._write(self.rows(self.nodes[index : index + 1]))[0]

    def alphabetical(self) -> np.ndarray:
        """Return numbers that sort the patterns by their first items."""
        return self._alphabetical(self.nodes)

    def _alphabetical(self, nodes: np.ndarray) -> np.ndarray:
        keys, bits = np.zeros(len(nodes), np.int64), max(1, len(self.names).bit_length())
        for start in range(0, len(nodes), 10 * AT_ONCE):
            some = nodes[start : start + 10 * AT_ONCE]
            for group in groups(self.tree.sizes[some]):
                first = self.rows(some[group])[:, : 62 // bits] + 1
                shifts = 62 - bits * np.arange(1, first.shape[1] + 1)
                keys[start + group] = (first.astype(np.int64) << shifts).sum(axis=1)
        return keys

    def n_held(self, is_wanted: Callable[[str], bool]) -> np.ndarray:
        """Return how many items of each pattern have a wanted name."""
        return self.tree.totals(np.array([is_wanted(name) for name in self.names]))[self.nodes]

    def fingerprints(self) -> np.ndarray:
        """Return a number per pattern that depends only on its items' names."""
        digests = (hashlib.blake2b(n.encode(errors="replace"), digest_size=8) for n in self.names)
        keys = np.frombuffer(b"".join(digest.digest() for digest in digests), "<i8")
        return self.tree.totals(keys, 1_000_003 if self.ORDER_MATTERS else 1)[self.nodes]

    def to_table(self, progress_callback: Progress | None = None) -> Table:
        """Return a row per pattern."""
        figures = {"Count": self.counts, "Support": self.counts / self.total, "Size": self.sizes}
        texts = {self.NAME: self.texts(span(progress_callback))}
        return table_of(f"{self.NAME}s", figures, texts)
