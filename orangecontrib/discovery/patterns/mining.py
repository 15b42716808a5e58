"""Running the search for itemsets on every core."""

import threading

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.threads import share_out
from . import search
from .database import Database, database_of
from .search import Found, Goal, Stack
from .tree import LimitError, Tree, joined

MAX_ENTRIES = 2**31 - 2  # items in all baskets together; positions have 32 bits
_ENTRIES_PER_JOB = 10_000
_MAX_JOBS = 32
_FIRST_ROOM = 2**16
_GROWTH = 8


def mine(
    starts: np.ndarray,
    members: np.ndarray,
    counts: np.ndarray,
    required: list[int],
    goal: Goal,
    progress: Progress,
) -> Tree:
    """Return the itemsets of baskets that all hold the `required` items.

    Items whose `counts` are given as 0 are left out.
    """
    n_baskets = len(starts) - 1
    if len(members) > MAX_ENTRIES:
        raise InputError(f"The baskets hold over {MAX_ENTRIES:,} items in all. Use fewer.")
    if n_baskets < goal.min_count:
        return joined([])
    perfect = np.setdiff1d(np.flatnonzero(counts == n_baskets), required).tolist()
    frequent = np.flatnonzero((counts >= goal.min_count) & (counts < n_baskets))
    base = database_of(starts, members, counts, frequent)
    path, perfect = (required, perfect) if goal.kind == search.ALL else (required + perfect, [])
    n_jobs = max(1, min(len(frequent), _MAX_JOBS, 2 + len(base.members) // _ENTRIES_PER_JOB))
    stop, local, n_results = np.zeros(1, np.uint8), threading.local(), []

    def run(job: int) -> np.ndarray:
        if not hasattr(local, "worker"):
            local.worker = _Worker(base, len(counts), stop)
        ranks = np.arange(job, len(frequent), n_jobs)
        left = goal._replace(limit=goal.limit - sum(n_results))
        tree, n_found = local.worker.run(left, ranks, n_baskets * (job == 0), path, perfect)
        n_results.append(n_found)
        if sum(n_results) > goal.limit:
            stop[0] = 1
            raise LimitError(goal.limit, "itemsets")
        return tree

    return joined(share_out(run, range(n_jobs), progress, stop))


class _Worker:
    """One thread's space. Memory that the search does not reach is never touched."""

    def __init__(self, base: Database, n_items: int, stop: np.ndarray) -> None:
        n_rows, n_ranks, _ = base.shape
        self.base = base
        self.copies = [Database.blank(n_rows, n_ranks, base.starts[n_rows]) for _ in range(2)]
        self.stack = Stack(
            bits=np.empty(4 * _FIRST_ROOM, np.int64),
            shifts=np.empty(int(base.counts.max(initial=0)) // 64 + 33, np.int64),
            entries=np.empty((_FIRST_ROOM, 3), np.int64),
            levels=np.empty((n_ranks + 1, 7), np.int64),
            planes=np.empty(32, np.int64),
            tally=np.zeros(n_ranks + 16, np.uint32),
            touched=np.zeros(n_ranks // 16 + 1, np.uint8),
            ranks=np.empty(n_ranks + 16, np.int32),
            stop=stop,
        )
        path, nodes, perfect = np.zeros((3, n_items + 1), np.int64)
        tree = np.empty((3 * _FIRST_ROOM, 4), np.int32)
        self.found = Found(tree, path, nodes, perfect, np.zeros(6, np.int64))

    def run(
        self, goal: Goal, ranks: np.ndarray, root_count: int, path: list[int], perfect: list[int]
    ) -> tuple[np.ndarray, int]:
        """Return a tree and its number of results. A search that lacks room starts again."""
        while True:
            found, stack, state = self.found, self.stack, self.found.state
            found.tree[0] = 0  # the empty set
            found.path[: len(path)], found.perfect[: len(perfect)] = path, perfect
            state[:] = 1, 0, len(path), 0, len(perfect), search.RUNNING
            search.search(goal, self.base, ranks, root_count, *self.copies, stack, found)
            if state[search.STATUS] == search.TREE_FULL:
                self.found = found._replace(tree=_larger(found.tree))
            elif state[search.STATUS] == search.STACK_FULL:
                self.stack = stack._replace(
                    bits=_larger(stack.bits), entries=_larger(stack.entries)
                )
            else:
                n_nodes = state[search.N_NODES] if state[search.STATUS] == search.RUNNING else 1
                return found.tree[:n_nodes].copy(), int(state[search.N_RESULTS])


def _larger(array: np.ndarray) -> np.ndarray:
    return np.empty((_GROWTH * len(array), *array.shape[1:]), array.dtype)
