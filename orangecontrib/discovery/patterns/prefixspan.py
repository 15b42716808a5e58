"""The search for frequent sequences: PrefixSpan (Pei et al., 2001) over flat arrays.

All sequences lie end to end as *places*, an item each. A pattern is known by the places where its
last item can be, and grows by a *step*: 2 * item to add the item to its last event, and
2 * item + 1 to begin a new event with it. Steps are found by scanning what follows the places or,
once that is small, in a table of each item's next occurrence.
"""

# mypy: disable-error-code="assignment,arg-type"
from typing import NamedTuple

import numpy as np

from ..core.kernels import kernel, lean
from ..core.progress import Progress
from . import jobs
from .tree import OVER_LIMIT, RUNNING, STACK_FULL, STOPPED, TREE_FULL, Tree

_STATUS, _N_NODES, _N_RESULTS, _N_PENDING, _WIDTH = range(5)  # the cells of `_Space.state`
_TABLE_ROOMS = 48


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
    `tally` each step's (last sequence, sequences, places), which are zero between uses. A pattern
    that `table` serves also has the range of its siblings' nodes in `pending`.
    """

    places: np.ndarray
    pending: np.ndarray
    seen: np.ndarray
    steps: np.ndarray
    tally: np.ndarray
    table: np.ndarray
    columns: np.ndarray
    heads: np.ndarray
    state: np.ndarray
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
                pending=np.empty((jobs.FIRST_ROOM, 5), np.int64),
                seen=np.empty((2 * n_places + 1, 2), np.uint32),
                steps=np.empty(n_steps + 1, np.uint32),
                tally=np.zeros((n_steps, 3), np.int64),
                table=np.empty(_TABLE_ROOMS * jobs.FIRST_ROOM, np.uint16),
                columns=np.empty(n_steps, np.uint32),
                heads=np.empty(counts.max(initial=0), np.uint32),
                state=np.empty(5, np.int64),
                stop=stop,
            )

        def search(self, job: int, firsts: np.ndarray, limit: int) -> tuple[int, int, int]:
            self.space.tally[:] = 0
            left = goal._replace(limit=limit)
            self.space.state[:] = RUNNING, 1, 0, 0, 0
            _search(left, places, roots[firsts], by_item, self.space, self.tree)
            return self.space.state[[_STATUS, _N_NODES, _N_RESULTS]].tolist()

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
) -> None:
    """Grow the patterns of `roots`: rows of (item, count, start, end), with places in `by_item`."""
    pending, state, tally = space.pending, space.state, space.tally
    for root in range(len(roots)):
        item, count, start, end = roots[root, 0], roots[root, 1], roots[root, 2], roots[root, 3]
        n_places = 0
        for place in by_item[start:end]:
            is_first = not n_places or data.owners[place] != data.owners[space.places[n_places - 1]]
            space.places[n_places] = place
            n_places += is_first or goal.all_places
        zero = np.int64(0)  # a literal would compile `_add` once more
        _add(goal, space, tree, zero, 2 * item + 1, count, zero, n_places)
        while state[_N_PENDING] and not state[_STATUS]:
            first = state[_N_PENDING] = state[_N_PENDING] - 1
            node, start, end = pending[first, 0], pending[first, 1], pending[first, 2]
            if tree[node, 3] >= goal.max_size:
                continue
            if pending[first, 4]:
                _extend_by_table(goal, space, tree, first)
                continue
            n_seen, n_steps = _scan(goal, data, space, start, end)
            top, eldest = end, state[_N_NODES]
            for step in space.steps[:n_steps]:
                count, n_places = tally[step, 1], tally[step, 2]
                tally[step, 2] = 0
                if count >= goal.min_count:
                    _add(goal, space, tree, node, np.int64(step), count, top, top + n_places)
                    tally[step, 2], top = top, top + n_places
            if state[_STATUS]:
                return
            if top > end and not _tabulate(goal, data, space, tree, start, end, first, eldest):
                for index in range(n_seen):
                    step, place = space.seen[index, 0], space.seen[index, 1]
                    if tally[step, 2]:
                        space.places[np.uint64(tally[step, 2])] = place
                        tally[step, 2] += 1
            for step in space.steps[:n_steps]:
                tally[step, 0] = tally[step, 1] = tally[step, 2] = 0
        if state[_STATUS]:
            return


@lean
def _add(
    goal: Goal,
    space: _Space,
    tree: np.ndarray,
    parent: int,
    step: int,
    count: int,
    start: int,
    end: int,
) -> None:
    """Write a pattern, and queue it with the room for its places."""
    state, size = space.state, tree[parent, 3] + 1
    node, entry = state[_N_NODES], state[_N_PENDING]
    if node == len(tree) or entry == len(space.pending) or end > len(space.places):
        state[_STATUS] = TREE_FULL if node == len(tree) else STACK_FULL
        return
    tree[node, 0], tree[node, 1], tree[node, 3] = parent, step, size
    tree[node, 2] = count if size >= goal.min_size else -count
    queued = space.pending[entry]
    queued[0], queued[1], queued[2], queued[4] = node, start, end, 0
    state[_N_NODES], state[_N_PENDING] = node + 1, entry + 1
    state[_N_RESULTS] += size >= goal.min_size
    if space.stop[0] or state[_N_RESULTS] > goal.limit:
        state[_STATUS] = STOPPED if space.stop[0] else OVER_LIMIT


@lean
def _scan(goal: Goal, data: Places, space: _Space, start: int, end: int) -> tuple[int, int]:
    """Note every way to go on from these places. Return how many of `seen` and `steps` are used."""
    seen, tally, n_seen, n_steps, scanned = space.seen, space.tally, 0, 0, 0
    for here in space.places[start:end]:
        owner, event_end = data.owners[here] + 1, np.int64(data.event_ends[here])
        for is_new in range(2):
            first = max(event_end, scanned) if is_new else here + 1
            for place in range(first, data.reaches[here] if is_new else event_end):
                step = np.uint64(2 * data.items[np.uint64(place)] + is_new)
                is_first = tally[step, 0] != owner
                is_kept = is_first | goal.all_places
                space.steps[np.uint64(n_steps)] = step
                n_steps += tally[step, 0] == 0
                tally[step, 0] = owner
                tally[step, 1] += is_first
                tally[step, 2] += is_kept
                seen[np.uint64(n_seen), 0], seen[np.uint64(n_seen), 1] = step, place
                n_seen += is_kept
        scanned = np.int64(data.reaches[here])
    return n_seen, n_steps


@lean
def _tabulate(
    goal: Goal,
    data: Places,
    space: _Space,
    tree: np.ndarray,
    start: int,
    end: int,
    first: int,
    eldest: int,
) -> bool:
    """Make `table` for a pattern's children, queued from `first` on. Tell if that was possible.

    A row stands for the rest of a sequence, and has for each child's item the row that follows
    its next occurrence, or 0. Row 1 is the end. The children's places then are rows.
    """
    width, table, tally = space.state[_N_PENDING] - first, space.table, space.tally
    n_rows = 2
    for child in range(width):
        n_rows += abs(tree[eldest + child, 2])
        space.columns[tree[eldest + child, 1]] = child
    most_rows = min(len(table) // width, 2**16)
    if goal.all_places or n_rows > most_rows:
        return False
    for cell in range(2 * width):
        table[cell] = 0
    n_rows = 2
    for index in range(start, end):
        here, row = np.int64(space.places[index]), 1
        for place in range(data.reaches[here] - 1, here, -1):
            step = np.uint64(2 * data.items[np.uint64(place)] + 1)
            if tally[step, 2]:
                if n_rows == most_rows:
                    return False
                for column in range(width):
                    table[np.uint64(n_rows * width + column)] = table[
                        np.uint64(row * width + column)
                    ]
                table[n_rows * width + space.columns[step]] = row
                row, n_rows = n_rows, n_rows + 1
        space.heads[index - start] = row
    space.state[_WIDTH] = width
    for child in range(width):
        queued = space.pending[first + child]
        queued[3], queued[4], top = eldest, eldest + width, queued[1]
        for row in space.heads[: end - start]:
            if top < queued[2]:
                space.places[np.uint64(top)] = after = table[np.uint64(row * width + child)]
                top += after != 0
    return True


@lean
def _extend_by_table(goal: Goal, space: _Space, tree: np.ndarray, first: int) -> None:
    """Extend the pattern `pending[first]`. Only an item that extended its parent can extend it."""
    places, state, queued = space.places, space.state, space.pending[first]
    node, start, end, eldest = queued[0], queued[1], queued[2], state[_N_NODES]
    top, width = end, np.uint64(state[_WIDTH])
    for sibling in range(queued[3], queued[4]):
        if top + end - start > len(places):
            state[_STATUS] = STACK_FULL
            return
        step = np.int64(tree[sibling, 1])
        column, filled, index = space.columns[step], top, start
        while index < end and filled - top + end - index >= goal.min_count:
            # Look again only when the step could have become hopeless.
            stop = min(end, max(index + 32, filled - top + end - goal.min_count + 1))
            for place in range(index, stop):
                row = space.table[places[np.uint64(place)] * width + column]
                places[np.uint64(filled)] = row
                filled += row != 0
            index = stop
        if filled - top >= goal.min_count:
            _add(goal, space, tree, node, step, filled - top, top, filled)
            top = filled
    for entry in range(first, state[_N_PENDING]):
        space.pending[entry, 3], space.pending[entry, 4] = eldest, state[_N_NODES]
