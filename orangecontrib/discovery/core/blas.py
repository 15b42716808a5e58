"""Keeping numpy's own threads out of the way of the pool in `threads.py`."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
_lock = threading.Lock()
_limit = ExitStack()
_holders: list[None] = []


@contextmanager
def serial_blas() -> Iterator[None]:
    """Run matrix products on the calling thread. Also a decorator: `@serial_blas()`.

    After a product BLAS's threads spin, on the cores that kernels need. The limit holds for the
    whole process, so the first holder sets it and the last one lifts it.
    """
    with _lock:
        if not _holders:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _holders.append(None)
    try:
        yield
    finally:
        with _lock:
            _holders.pop()
            if not _holders:
                _limit.close()
