"""Keeping Python's garbage collector from walking over all of Orange during our work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_users: set[object] = set()


@contextmanager
def older_objects_hidden() -> Iterator[None]:
    """Let collections see only new objects.

    Making thousands of objects sets off a full collection, which holds every thread for 0.2 s.
    """
    _users.add(user := object())
    gc.freeze()
    try:
        yield
    finally:
        _users.remove(user)
        if not _users:
            gc.unfreeze()
