"""Numbering the items of Python lists, and dropping repeats within a basket.

On dense data, looking each item up from Python takes longer than mining. So the loop is a kernel
that keeps the GIL and asks an ordinary dict, through CPython's own functions.

>>> items, starts, codes = number_items([["a", "b"], {"b"}])
>>> items, starts.tolist(), codes.tolist()
(['a', 'b'], [0, 2, 3], [0, 1, 1])
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import accumulate, count, islice
from operator import iconcat
from typing import Any

import numpy as np

from .errors import InputError
from .kernels import intrinsic, kernel

_LISTS_AT_ONCE = 1024  # their items stay in the processor's cache
_RECENT = 1024


def number_items(
    lists: Iterable[Iterable[Hashable]],
) -> tuple[list[Hashable], np.ndarray, np.ndarray]:
    """Return the distinct items, where each list starts among the codes, and the codes."""
    numbering: dict[Hashable, int] = defaultdict(count().__next__)
    ends, codes, total = [np.zeros(1, np.int64)], [np.empty(0, np.int32)], 0
    remaining = iter(lists)
    while some := list(islice(remaining, _LISTS_AT_ONCE)):
        flat: list[Hashable] = []
        lengths = map(len, accumulate(some, iconcat, initial=flat))
        ends.append(np.fromiter(lengths, np.int64, len(some) + 1)[1:] + total)
        codes.append(np.empty(len(flat), np.int32))
        failed = _look_up(id(flat), id(numbering), codes[-1], np.zeros((_RECENT, 2), np.int64))
        if failed >= 0:
            raise InputError(f"{flat[failed]!r} cannot be an item, since it is not hashable.")
        total += len(flat)
    return list(numbering), np.concatenate(ends), np.concatenate(codes)


def drop_repeats(starts: np.ndarray, codes: np.ndarray, n_items: int) -> np.ndarray:
    """Keep each code once a basket, in place, and return in how many baskets each item is."""
    counts = np.zeros(n_items, np.int64)
    _drop_repeats(starts, codes, np.full(n_items, -1, np.int64), counts)
    return counts


@kernel(nogil=False)
def _look_up(items: int, numbering: int, codes: np.ndarray, recent: np.ndarray) -> int:
    """Fill `codes` from the list and the dict at these addresses. Return where it failed, or -1.

    `recent` has (address, code) of objects seen, as the same object often comes again.
    """
    for position in range(len(codes)):
        item = _list_item(items, position)
        slot = (item >> 4) & (_RECENT - 1)
        if recent[slot, 0] != item:
            recent[slot, 0], recent[slot, 1] = item, _number_of(numbering, item)
            if recent[slot, 1] < 0:
                return position
        codes[position] = recent[slot, 1]
    return -1


@intrinsic
def _list_item(_context: Any, items: Any, position: Any) -> Any:
    """`id(items[position])`, for a list given by its address."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        item = python.list_getitem(builder.inttoptr(arguments[0], python.pyobj), arguments[1])
        return builder.ptrtoint(item, arguments[0].type)

    return items(items, position), write


@intrinsic
def _number_of(_context: Any, numbering: Any, item: Any) -> Any:
    """`numbering[item]`, or -1 if that raises, for objects given by their addresses."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        from numba.core import cgutils

        python = context.get_python_api(builder)
        number = cgutils.alloca_once_value(builder, arguments[0].type(-1))
        found = python.object_getitem(*(builder.inttoptr(a, python.pyobj) for a in arguments))
        with builder.if_else(cgutils.is_null(builder, found), likely=False) as (failed, succeeded):
            with failed:
                python.err_clear()
            with succeeded:
                builder.store(python.long_as_longlong(found), number)
                python.decref(found)
        return builder.load(number)

    return item(numbering, item), write


@kernel
def _drop_repeats(
    starts: np.ndarray, codes: np.ndarray, last_basket: np.ndarray, counts: np.ndarray
) -> None:
    kept = start = 0
    for basket in range(len(starts) - 1):
        for position in range(start, starts[basket + 1]):
            item = np.uint32(codes[np.uint64(position)])  # unsigned indices need no sign check
            if last_basket[item] != basket:
                last_basket[item] = basket
                counts[item] += 1
                codes[np.uint64(kept)] = item
                kept += 1
        start, starts[basket + 1] = starts[basket + 1], kept
