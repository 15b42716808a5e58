"""Frequent sequences (Agrawal and Srikant, 1995), and the rules on what follows.

>>> visits = [[["flu"], ["x-ray", "cough"]], [["flu"], ["rest"], ["x-ray"]]]
>>> [str(pattern) for pattern in frequent_sequences(visits, min_count=2)]
['flu', 'x-ray', 'flu → x-ray']
"""

import copy
from collections.abc import Hashable, Iterable
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np
from Orange.data import Table

from ..core.baskets import Baskets
from ..core.errors import InputError
from ..core.progress import Progress, silent, span
from ..core.stats import wilson_interval
from ..core.tables import table_of
from . import prefixspan
from .itemsets import Itemset, written
from .results import Patterns
from .sequence_data import Sequences
from .support import Support, check_sizes
from .tree import MAX_RESULTS, Tree, joined

_THEN = " → "


class SequencePattern(NamedTuple):
    """Events, and the number of sequences that hold them in this order."""

    events: tuple[tuple[Hashable, ...], ...]
    count: int  # type: ignore[assignment]

    def __str__(self) -> str:
        return _THEN.join(str(Itemset(event, 0)) for event in self.events)


class SequencePatterns(Patterns):
    """The result of `frequent_sequences`. Iterating gives a `SequencePattern` for each."""

    NAME = "Pattern"
    ORDER_MATTERS = True

    def __init__(self, sequences: Sequences, reaches: np.ndarray) -> None:
        super().__init__(joined([]), len(sequences), 1)
        self.sequences, self._reaches = sequences, reaches
        self._steps = [mark + written(n) for n in sequences.events.names for mark in (", ", _THEN)]

    @property
    def names(self) -> list[str]:
        return self._steps

    def _pattern(self, items: list[int], count: int) -> SequencePattern:
        known = self.sequences.events.items
        return SequencePattern(tuple(tuple(known[i] for i in e) for e in _events(items)), count)

    def _write(self, rows: np.ndarray) -> list[str]:
        return ["".join(map(self._steps.__getitem__, r)).removeprefix(_THEN) for r in rows.tolist()]

    def matches(self, progress: Progress = silent) -> np.ndarray:
        """Tell which sequences hold at least one of the patterns."""
        by_item, held = self.sequences.events.matrix().tocsc(), np.zeros(self.total, bool)
        having = cache(
            lambda item: by_item.indices[by_item.indptr[item] : by_item.indptr[item + 1]]
        )
        for number, steps in enumerate(self.each(lambda rows: rows.tolist(), progress)):
            ends = None
            for event in _events(steps):
                fitting = reduce(partial(np.intersect1d, assume_unique=True), map(having, event))
                if ends is not None:
                    before = np.searchsorted(ends, fitting) - 1
                    fitting = fitting[(before >= 0) & (self._reaches[ends[before]] > fitting)]
                ends = fitting
            held[self.sequences.owners[ends]] = True
            progress(number / len(self))
        return held

    def rules(self, min_confidence: float = 0.5) -> "SequenceRules":
        """Return the patterns as rules, "after the earlier events follows the last one".

        They are sorted by the low end of the confidence's interval.
        """
        rules = SequenceRules(self.sequences, self._reaches)
        rules.tree, rules.min_count = self.tree, self.min_count
        rules.nodes = self.nodes[self.tree.totals(np.arange(len(self.names)) & 1)[self.nodes] > 1]
        rules = rules.take(rules.counts >= min_confidence * (1 - 1e-12) * rules.left.counts)
        low, _ = wilson_interval(rules.counts, rules.left.counts)
        return rules.take(np.argsort(-low, kind="stable"))


class SequenceRules(SequencePatterns):
    """Patterns of two or more events, each read as a rule on its last event."""

    @property
    def left(self) -> SequencePatterns:
        """The patterns without their last event."""
        left, nodes = copy.copy(self), self.nodes.copy()
        while (inside := self.tree.items[nodes] % 2 == 0).any():
            nodes[inside] = self.tree.parents[nodes[inside]]
        left.nodes = self.tree.parents[nodes]
        return left

    @property
    def confidences(self) -> np.ndarray:
        """Of the sequences with the earlier events, the share in which the last one follows."""
        return self.counts / self.left.counts

    def last_event(self, index: int) -> str:
        """Return one rule's last event in words."""
        return self._write_last(self.rows(self.nodes[index : index + 1]))[0]

    def _write_last(self, rows: np.ndarray) -> list[str]:
        names = self.sequences.events.names
        return [", ".join(written(names[i]) for i in _events(row)[-1]) for row in rows.tolist()]

    def to_table(self, progress_callback: Progress | None = None) -> Table:
        """Return a row per rule."""
        counts, left = self.counts, self.left
        low, high = wilson_interval(counts, left.counts)
        figures = {"Count": counts, "Antecedent count": left.counts, "Support": counts / self.total}
        figures |= {"Confidence": counts / left.counts}
        figures |= {"Confidence, 95% low": low, "Confidence, 95% high": high}
        after = left.texts(span(progress_callback, 0, 0.5))
        follows = self.each(self._write_last, span(progress_callback, 0.5, 1))
        return table_of("Rules", figures, {"After": after, "Follows": follows})


def _events(steps: list[int]) -> list[list[int]]:
    events: list[list[int]] = []
    for step in steps:
        if step & 1:
            events.append([])
        events[-1].append(step >> 1)
    return events


def frequent_sequences(
    sequences: Sequences | Iterable[Iterable[Iterable[Hashable]]],
    min_support: float | None = None,
    *,
    min_count: int | None = None,
    top: int | None = None,
    max_gap: float | None = None,
    min_size: int = 1,
    max_size: int | None = None,
    limit: int = MAX_RESULTS,
    progress_callback: Progress | None = None,
) -> SequencePatterns:
    """Return the patterns in a share or a count of the sequences, or the `top` (100 by default).

    A sequence is a list of events, and an event a list of items. A pattern's events come at most
    `max_gap` apart, where 1 is the next event of a list. Its size is its number of items. More
    than `limit` patterns raise `LimitError`.
    """
    data = sequences if isinstance(sequences, Sequences) else Sequences.from_lists(sequences)
    support = Support.of(len(data), min_support, min_count, top)
    check_sizes(min_size, max_size)
    if max_gap is not None and not max_gap > 0:
        raise InputError("The greatest gap must be above 0.")
    events, reaches = data.events.matrix(), data.reaches(max_gap)
    sizes, starts = np.diff(events.indptr), events.indptr
    per_event = data.owners, starts[1:], starts[reaches]
    places = prefixspan.Places(events.indices, *(np.repeat(part, sizes) for part in per_event))
    bounds = np.searchsorted(places.owners, np.arange(len(data) + 1))
    counts = Baskets(data.events.items, bounds, places.items.copy()).counts
    all_places = max_gap is not None or bool((sizes > 1).any())

    def miner(min_count: int, max_size: int, limit: int) -> Tree:
        goal = prefixspan.Goal(min_count, int(min_size), max_size, int(limit), all_places)
        return prefixspan.mine(places, counts, goal, span(progress_callback))

    patterns = SequencePatterns(data, reaches)
    patterns.find(miner, support, counts, int(max_size or len(places.items)), limit)
    return patterns
