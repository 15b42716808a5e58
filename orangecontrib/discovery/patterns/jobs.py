"""Running a search on every core, in bounded memory.

A job takes some of the first items. Its kernel allocates nothing: when it lacks room, its thread's
arrays grow and the job starts again.
"""

import threading
from collections.abc import Callable

import numpy as np

from ..core.progress import Progress
from ..core.threads import share_out
from .tree import RUNNING, STACK_FULL, TREE_FULL, LimitError, Tree, joined

FIRST_ROOM = 2**16
_ENTRIES_PER_ROUND = 100_000
_JOBS_PER_ROUND = 4  # not the number of threads, as the jobs set the order among equals
_MAX_ROUNDS = 12
_GROWTH = 8


class Worker:
    """One thread's space. Memory that the search does not reach is never touched."""

    def __init__(self) -> None:
        self.tree = np.empty((3 * FIRST_ROOM, 4), np.int32)

    def search(self, job: int, firsts: np.ndarray, limit: int) -> tuple[int, int, int]:
        """Fill `tree` after its root. Return the status, and the numbers of nodes and results."""
        raise NotImplementedError

    def grow_stack(self) -> None:
        """Make the scratch space `larger`."""
        raise NotImplementedError


def larger(array: np.ndarray) -> np.ndarray:
    """Return a blank array with more rows."""
    return np.empty((_GROWTH * len(array), *array.shape[1:]), array.dtype)


def run_jobs(
    new_worker: Callable[[np.ndarray], Worker],
    n_firsts: int,
    n_entries: int,
    limit: int,
    what: str,
    progress: Progress,
) -> Tree:
    """Return what all first items lead to. `new_worker` gets the flag that stops its kernel."""
    n_jobs = max(
        1, min(n_firsts, _JOBS_PER_ROUND * min(_MAX_ROUNDS, 1 + n_entries // _ENTRIES_PER_ROUND))
    )
    stop, local = np.zeros(1, np.uint8), threading.local()
    found: list[int] = []

    def run(job: int) -> np.ndarray:
        worker = local.worker = getattr(local, "worker", None) or new_worker(stop)
        while True:
            worker.tree[0] = 0  # the empty pattern
            firsts = np.arange(job, n_firsts, n_jobs)
            status, n_nodes, n_results = worker.search(job, firsts, limit - sum(found))
            if status == TREE_FULL:
                worker.tree = larger(worker.tree)
            elif status == STACK_FULL:
                worker.grow_stack()
            else:
                break
        found.append(n_results)
        if sum(found) > limit:
            stop[0] = 1
            raise LimitError(limit, what)
        return worker.tree[: n_nodes if status == RUNNING else 1].copy()

    return joined(share_out(run, range(n_jobs), progress, stop))
