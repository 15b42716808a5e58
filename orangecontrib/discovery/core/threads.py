"""One thread pool, over which the methods share out their kernels."""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numpy as np

from .progress import Progress, silent

Job = TypeVar("Job")
Result = TypeVar("Result")

N_THREADS = (
    len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
)
_NAME = "discovery-pool"


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(N_THREADS, _NAME)


if hasattr(os, "register_at_fork"):  # a forked child inherits the pool but not its threads
    os.register_at_fork(after_in_child=_pool.cache_clear)


def share_out(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    progress: Progress = silent,
    stop: np.ndarray | None = None,
) -> list[Result]:
    """Return `work(job)` for each job, in order, using every core.

    Progress is reported, and so cancelling is noticed, between jobs: keep each under 0.2 s.
    Longer jobs must watch `stop[0]`, which is set when their results are no longer wanted.
    Split work by the size of the data, not by `N_THREADS`, wherever the split affects the result.
    """
    results: list[Result] = []

    def collect(result: Result) -> None:
        results.append(result)
        progress(len(results) / len(jobs))

    def outcome(future: Future[Result]) -> Result:
        while stop is not None and not wait([future], 0.05).done:
            progress(len(results) / len(jobs))
        return future.result()

    # A job that waited for the pool from inside it could deadlock.
    if (len(jobs) < 2 and stop is None) or threading.current_thread().name.startswith(_NAME):
        for job in jobs:
            collect(work(job))
        return results

    queued: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            queued.append(_pool().submit(work, job))
            if len(queued) > 2 * N_THREADS:  # a short queue lets other widgets take turns
                collect(outcome(queued[0]))
                queued.popleft()
        while queued:
            collect(outcome(queued[0]))
            queued.popleft()
    finally:
        if stop is not None and queued:
            stop[0] = 1
        wait([future for future in queued if not future.cancel()])
    return results
