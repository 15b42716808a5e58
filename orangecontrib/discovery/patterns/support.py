"""The minimum support: given as a share or a count, or implied by the number of patterns wanted."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from .tree import LimitError, Tree, joined

DEFAULT_TOP = 100

#: Takes the minimum count, the greatest size and the limit on results.
Miner = Callable[[int, int, int], Tree]


class Support(NamedTuple):
    """One of a minimum count and a number of patterns."""

    min_count: int | None
    top: int | None

    @classmethod
    def of(
        cls, n_baskets: int, min_support: float | None, min_count: int | None, top: int | None
    ) -> "Support":
        """Check the options. A share is met exactly, though 0.28 * 25 is above 7 in floats.

        >>> Support.of(25, 0.28, None, None).min_count
        7
        """
        if sum(option is not None for option in (min_support, min_count, top)) > 1:
            raise InputError("Give only one of min_support, min_count and top.")
        if min_support is not None:
            if not 0 <= min_support <= 1:
                raise InputError("min_support is a share, from 0 to 1. For a count use min_count.")
            return cls(max(1, math.ceil(min_support * n_baskets * (1 - 1e-12))), None)
        if not all(option is None or option >= 1 for option in (min_count, top)):
            raise InputError("min_count and top must be at least 1.")
        if min_count is not None:
            return cls(math.ceil(min_count), None)
        return cls(None, int(top or DEFAULT_TOP))


def check_sizes(min_size: int, max_size: int | None) -> None:
    """Refuse sizes that nothing can have."""
    if max_size is not None and max_size < max(1, min_size):
        raise InputError("The greatest size is below the least. Change one of them.")


def search_top(
    mine: Miner, top: int, counts: np.ndarray, max_size: int, limit: int, nested: bool = True
) -> tuple[Tree, int, bool]:
    """Return a tree with the `top` most frequent patterns among others, by trying thresholds.

    Also return its minimum count, and whether it lacks longer patterns of that count. `counts` are
    the single items'. Patterns are `nested` if a lower threshold keeps them; maximal sets are not.
    """
    modest = min(limit, max(10 * top, 20_000))
    enough, too_few = 0, int(counts.max(initial=0)) + 1
    above, best = joined([]), None
    count = max(1, int(np.sort(counts)[-top]) if len(counts) >= top else too_few // 2)
    while too_few - enough > 1:
        try:
            tree = mine(count, max_size, modest)
        except LimitError:
            enough, best = count, None
        else:
            if tree.n_results < top:
                too_few, above = count, tree
            elif nested:
                return tree, count, False
            else:
                enough, best = count, tree
        count = (enough + too_few) // 2
    if enough == 0:
        return above, 1, False
    if best is not None or not nested:
        return best or mine(enough, max_size, limit), enough, False

    # A vast tie, such as the subsets of one long basket: take its patterns shortest first.
    for size in range(1, max_size + 1):
        tied = mine(enough, size, limit)
        tied.counts[tied.counts > enough] *= -1
        if tied.n_results + above.n_results >= top:
            break
    return above.join(tied), enough, True
