"""The search for frequent sequences: PrefixSpan (Pei et al., 2001) over flat arrays.

All sequences lie end to end as *places*, an item each. A pattern is known by the places where its
last item can be, and grows by a *step*: 2 * item to add the item to its last event, and
2 * item + 1 to begin a new event with it.
"""

# mypy: disable-error-code="assignment,arg-type"
from typing import NamedTuple

import numpy as np

from ..core.kernels import kernel
from ..core.progress import Progress
from . import jobs
from .tree import OVER_LIMIT, RUNNING, STACK_FULL, STOPPED, TREE_FULL, Tree


class Places(NamedTuple):
    """Each place's item and sequence. Items ascend within an event, which ends at `event_ends`.

    The next event of a pattern must lie before the place `reaches`.
    """

    items: np.ndarray
    owners: np.ndarray
    event_ends: np.ndarray
    reaches: np.ndarray


class Goal(NamedTuple):
    """Only gaps and events of several items need `all_places`; else a sequence's first will do."""

    min_count: int
    min_size: int
    max_size: int
    limit: int
    all_places: bool


class _Space(NamedTuple):
    """`pending` has (node, start, end) of the patterns to extend, whose places are in `places`.

    `seen` has (step, place) of each way to extend one of them; `steps` the distinct steps; and
    `tally` each step's (last sequence, sequences, places), which are zero between uses.
    """

    places: np.ndarray
    pending: np.ndarray
    seen: np.ndarray
    steps: np.ndarray
    tally: np.ndarray
    stop: np.ndarray


def mine(places: Places, counts: np.ndarray, goal: Goal, progress: Progress) -> Tree:
    """Return the frequent patterns as a tree of steps. `counts` has each item's sequences."""
    kept = counts[places.items] >= goal.min_count
    shifted = np.append(0, np.cumsum(kept))
    parts = places.items[kept], places.owners[kept], *(shifted[p[kept]] for p in places[2:])
    places = Places(*(part.astype(np.uint32) for part in parts))
    frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= goal.min_count)]
    by_item = np.argsort(places.items.astype(np.min_scalar_type(len(counts))), kind="stable")
    ends = np.cumsum(np.bincount(places.items, minlength=len(counts)))
    roots = np.column_stack([np.arange(len(counts)), counts, np.append(0, ends)[:-1], ends])[
        frequent
    ]

    class Worker(jobs.Worker):
        def __init__(self, stop: np.ndarray) -> None:
            super().__init__()
            n_places, n_steps = len(places.items), 2 * len(counts)
            self.space = _Space(
                places=np.empty(n_places + jobs.FIRST_ROOM, np.uint32),
                pending=np.empty((jobs.FIRST_ROOM, 3), np.int64),
                seen=np.empty((2 * n_places + 1, 2), np.uint32),
                steps=np.empty(n_steps + 1, np.uint32),
                tally=np.zeros((n_steps, 3), np.int64),
                stop=stop,
            )

        def search(self, job: int, firsts: np.ndarray, limit: int) -> tuple[int, int, int]:
            self.space.tally[:] = 0
            left = goal._replace(limit=limit)
            return _search(left, places, roots[firsts], by_item, self.space, self.tree)

        def grow_stack(self) -> None:
            grown = jobs.larger(self.space.places), jobs.larger(self.space.pending)
            self.space = _Space(*grown, *self.space[2:])

    return jobs.run_jobs(
        Worker, len(frequent), 4 * len(places.items), goal.limit, "patterns", progress
    )


@kernel
def _search(
    goal: Goal,
    data: Places,
    roots: np.ndarray,
    by_item: np.ndarray,
    space: _Space,
    tree: np.ndarray,
) -> tuple[int, int, int]:
    """Grow the patterns of `roots`: rows of (item, count, start, end), with places in `by_item`."""
    places, pending, seen, steps, tally, stop = space
    n_nodes, n_results = 1, 0
    for root in range(len(roots)):
        item, count, start, end = roots[root, 0], roots[root, 1], roots[root, 2], roots[root, 3]
        if n_nodes == len(tree):
            return TREE_FULL, n_nodes, n_results
        tree[n_nodes, 0], tree[n_nodes, 1], tree[n_nodes, 3] = 0, 2 * item + 1, 1
        tree[n_nodes, 2] = count if goal.min_size <= 1 else -count
        for index in range(start, end):
            places[index - start] = by_item[index]
        pending[0, 0], pending[0, 1], pending[0, 2] = n_nodes, 0, end - start
        n_nodes, n_results, n_pending = n_nodes + 1, n_results + (goal.min_size <= 1), 1
        while n_pending:
            n_pending -= 1
            node, start, end = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
            size = tree[node, 3] + 1
            if stop[0] or n_results > goal.limit:
                return STOPPED if stop[0] else OVER_LIMIT, n_nodes, n_results
            if size > goal.max_size:
                continue

            # Note every way to go on, looking at no place twice for the same kind of step.
            n_seen = n_steps = scanned = 0
            for index in range(start, end):
                here = places[index]
                owner, event_end = data.owners[here] + 1, np.int64(data.event_ends[here])
                for is_new in range(2):
                    first = max(event_end, scanned) if is_new else here + 1
                    for place in range(first, data.reaches[here] if is_new else event_end):
                        step = np.uint64(2 * data.items[np.uint64(place)] + is_new)
                        is_first = tally[step, 0] != owner
                        is_kept = is_first | goal.all_places
                        steps[np.uint64(n_steps)] = step
                        n_steps += tally[step, 0] == 0
                        tally[step, 0] = owner
                        tally[step, 1] += is_first
                        tally[step, 2] += is_kept
                        seen[np.uint64(n_seen), 0], seen[np.uint64(n_seen), 1] = step, place
                        n_seen += is_kept
                scanned = np.int64(data.reaches[here])

            # Each frequent step gets a node, and room for its places after this pattern's.
            top = end
            for step in steps[:n_steps]:
                count, n_places = tally[step, 1], tally[step, 2]
                tally[step, 2] = 0
                if count < goal.min_count:
                    continue
                if n_nodes == len(tree):
                    return TREE_FULL, n_nodes, n_results
                if n_pending == len(pending) or top + n_places > len(places):
                    return STACK_FULL, n_nodes, n_results
                tree[n_nodes, 0], tree[n_nodes, 1], tree[n_nodes, 3] = node, step, size
                tree[n_nodes, 2] = count if size >= goal.min_size else -count
                pending[n_pending, 0], pending[n_pending, 1] = n_nodes, top
                tally[step, 2], top = top, top + n_places
                pending[n_pending, 2] = top
                n_nodes, n_pending = n_nodes + 1, n_pending + 1
                n_results += size >= goal.min_size
            for index in range(n_seen if top > end else 0):
                target = tally[seen[index, 0], 2]
                if target:
                    places[np.uint64(target)], tally[seen[index, 0], 2] = seen[index, 1], target + 1
            for step in steps[:n_steps]:
                tally[step, 0] = tally[step, 1] = tally[step, 2] = 0
    return RUNNING, n_nodes, n_results
