"""Progress callbacks. A callback takes the share done, 0 to 1, and raises to cancel the work."""

from collections.abc import Callable

Progress = Callable[[float], object]


class Cancelled(Exception):
    """Raised by a progress callback when the result is no longer wanted."""


def silent(_share: float) -> None:
    """Ignore progress."""


def span(progress: Progress | None, start: float = 0.0, end: float = 1.0) -> Progress:
    """Return the callback for a step that takes `start` to `end` of the whole.

    >>> span(print, 0.5, 1.0)(0.5)
    0.75
    """
    if progress is None or progress is silent:
        return silent
    return lambda share: progress(start + share * (end - start))


def step(progress: Progress | None, index: int, count: int) -> Progress:
    """Return the callback for one of `count` equal steps."""
    return span(progress, index / count, (index + 1) / count)
