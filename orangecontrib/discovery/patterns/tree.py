"""Patterns as a prefix tree: a node is its parent's pattern with one more item.

A million patterns take 16 MB so, and become Python objects only when they are shown.
"""

from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.kernels import as_input, kernel

MAX_RESULTS = 10_000_000
# How a search ended.
RUNNING, TREE_FULL, STACK_FULL, OVER_LIMIT, STOPPED = range(5)


class LimitError(InputError):
    """A search would give more results than its limit."""

    def __init__(self, limit: int, what: str, remedy: str = "") -> None:
        remedy = remedy or "Raise the minimum support, or lower the greatest size."
        super().__init__(f"There are more than {limit:,} {what}. {remedy}")


class Tree(NamedTuple):
    """A node per position, after its parent. One whose count is not positive only leads to others.

    A negative count is the negated true count.
    """

    parents: np.ndarray
    items: np.ndarray
    counts: np.ndarray
    sizes: np.ndarray

    @property
    def n_results(self) -> int:
        return int(np.count_nonzero(self.counts > 0))

    def paths(self, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return where each node's items start, and the items, from the root down."""
        starts = np.zeros(len(nodes) + 1, np.int64)
        np.cumsum(self.sizes[nodes], out=starts[1:])
        items = np.empty(starts[-1], np.int32)
        _walk_up(self.parents, self.items, as_input(nodes, np.int64), starts, items)
        return starts, items

    def rows(self, nodes: np.ndarray) -> np.ndarray:
        """Return the items of one or more nodes of one size, a row each."""
        return self.paths(nodes)[1].reshape(len(nodes), -1)

    def totals(self, values: np.ndarray, factor: int = 1) -> np.ndarray:
        """Return each node's sum of its items' `values`. With a `factor`, their order matters."""
        totals = np.zeros(len(self.parents), np.int64)
        _hand_down(self.parents, self.items, self.sizes, as_input(values, np.int64), factor, totals)
        return totals

    def join(self, other: "Tree") -> "Tree":
        """Return a tree with the nodes of both."""
        return joined([np.column_stack(self), np.column_stack(other)])


def joined(parts: list[np.ndarray]) -> Tree:
    """Return one tree from arrays of (parent, item, count, size) that each begin with a root."""
    columns, start = np.empty((4, sum(map(len, parts))), np.int32), 0
    parts.reverse()
    while parts:  # letting go of each keeps the memory low
        part = parts.pop()
        columns[:, start : start + len(part)] = part.T
        columns[0, start : start + len(part)] += start
        start += len(part)
    return Tree(*columns)


def groups(values: np.ndarray) -> list[np.ndarray]:
    """Return the positions of each small number that occurs, in ascending order of the numbers."""
    small = values.astype(np.min_scalar_type(values.max(initial=0)))  # sorts in linear time
    parts = np.split(np.argsort(small, kind="stable"), np.cumsum(np.bincount(small)))
    return [part for part in parts if len(part)]


@kernel
def _walk_up(
    parents: np.ndarray, items: np.ndarray, nodes: np.ndarray, starts: np.ndarray, paths: np.ndarray
) -> None:
    for index, node in enumerate(nodes):
        for position in range(starts[index + 1] - 1, starts[index] - 1, -1):
            paths[position], node = items[node], parents[node]


@kernel
def _hand_down(
    parents: np.ndarray,
    items: np.ndarray,
    sizes: np.ndarray,
    values: np.ndarray,
    factor: int,
    totals: np.ndarray,
) -> None:
    for node in range(len(parents)):
        if sizes[node]:
            totals[node] = totals[parents[node]] * factor + values[items[node]]
