"""Setting up the search for itemsets."""

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress
from . import jobs, search
from .database import Database, database_of
from .search import Found, Goal, Stack
from .tree import RUNNING, Tree, joined

MAX_ENTRIES = 2**31 - 2  # items in all baskets together; positions have 32 bits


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
    perfect = [item for item in np.flatnonzero(counts == n_baskets) if item not in required]
    frequent = np.flatnonzero((counts >= goal.min_count) & (counts < n_baskets))
    base = database_of(starts, members, counts, frequent)
    path, perfect = (required, perfect) if goal.kind == search.ALL else (required + perfect, [])

    def new_worker(stop: np.ndarray) -> _Worker:
        return _Worker(goal, base, n_baskets, path, perfect, stop)

    sizes = len(frequent), len(base.members)
    return jobs.run_jobs(new_worker, *sizes, goal.limit, "itemsets", progress)


class _Worker(jobs.Worker):
    """It starts from the set `path`, which is in all baskets, as the `perfect` items are."""

    def __init__(
        self,
        goal: Goal,
        base: Database,
        n_baskets: int,
        path: list[int],
        perfect: list[int],
        stop: np.ndarray,
    ) -> None:
        super().__init__()
        self.goal, self.base, self.n_baskets = goal, base, n_baskets
        self.path, self.perfect = path, perfect
        n_rows, n_ranks, _ = base.shape
        self.copies = [Database.blank(n_rows, n_ranks, int(base.starts[n_rows])) for _ in range(2)]
        self.stack = Stack(
            bits=np.empty(4 * jobs.FIRST_ROOM, np.int64),
            shifts=np.empty(n_baskets // 64 + 33, np.int64),
            entries=np.empty((jobs.FIRST_ROOM, 3), np.int64),
            levels=np.empty((n_ranks + 1, 7), np.int64),
            planes=np.empty(32, np.int64),
            tally=np.zeros(n_ranks + 16, np.uint32),
            touched=np.zeros(n_ranks // 16 + 1, np.uint8),
            ranks=np.empty(n_ranks + 16, np.int32),
            stop=stop,
        )

    def search(self, job: int, firsts: np.ndarray, limit: int) -> tuple[int, int, int]:
        path, nodes, perfect = np.zeros(
            (3, self.base.shape[1] + len(self.path + self.perfect) + 1), np.int64
        )
        path[: len(self.path)], perfect[: len(self.perfect)] = self.path, self.perfect
        state = np.array([1, 0, len(self.path), 0, len(self.perfect), RUNNING], np.int64)
        found, goal = Found(self.tree, path, nodes, perfect, state), self.goal._replace(limit=limit)
        root_count = self.n_baskets * (job == 0)
        search.search(goal, self.base, firsts, root_count, *self.copies, self.stack, found)
        return state[[search.STATUS, search.N_NODES, search.N_RESULTS]].tolist()

    def grow_stack(self) -> None:
        bits, entries = jobs.larger(self.stack.bits), jobs.larger(self.stack.entries)
        self.stack = self.stack._replace(bits=bits, entries=entries)
