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
_RECENT = 2**14


def number_items(
    lists: Iterable[Iterable[Hashable]],
) -> tuple[list[Hashable], np.ndarray, np.ndarray]:
    """Return the distinct items, where each list starts among the codes, and the codes."""
    numbering: dict[Hashable, int] = defaultdict(count().__next__)
    ends, codes, total = [np.zeros(1, np.int64)], [np.empty(0, np.int32)], 0
    remaining, recent = iter(lists), np.zeros((_RECENT, 3), np.int64)
    while some := list(islice(remaining, _LISTS_AT_ONCE)):
        flat: list[Hashable] = []
        lengths = map(len, accumulate(some, iconcat, initial=flat))
        ends.append(np.fromiter(lengths, np.int64, len(some) + 1)[1:] + total)
        codes.append(np.empty(len(flat), np.int32))
        failed = _look_up(id(flat), id(numbering), id(int), len(ends), codes[-1], recent)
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
def _look_up(
    items: int, numbering: int, int_type: int, batch: int, codes: np.ndarray, recent: np.ndarray
) -> int:
    """Fill `codes` from the list and the dict at these addresses. Return where it failed, or -1.

    `recent` has (key, batch, code) of items seen. A whole number is known by its value, in every
    batch. Any other item is known by its address, which is its own only during this `batch`.
    """
    for position in range(len(codes)):
        item = _list_item(items, position)
        key, valid_in = _whole_number(item, int_type), 1
        slot = key & (_RECENT - 1)
        if key == -1:
            key, valid_in, slot = item, batch, (item >> 4) & 1023
        if recent[slot, 0] != key or recent[slot, 1] != valid_in:
            recent[slot, 0], recent[slot, 1] = key, valid_in
            recent[slot, 2] = _number_of(numbering, item)
            if recent[slot, 2] < 0:
                return position
        codes[position] = recent[slot, 2]
    return -1


@intrinsic
def _whole_number(_context: Any, item: Any, int_type: Any) -> Any:
    """The value of the object at an address if it is an `int` of 64 bits, or else -1."""

    def write(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        from numba.core import cgutils

        python, unknown = context.get_python_api(builder), arguments[0].type(-1)
        found, wanted = (builder.inttoptr(address, python.pyobj) for address in arguments)
        value = cgutils.alloca_once_value(builder, unknown)
        with builder.if_then(builder.icmp_unsigned("==", python.get_type(found), wanted)):
            builder.store(python.long_as_longlong(found), value)
            with builder.if_then(builder.icmp_signed("==", builder.load(value), unknown), False):
                python.err_clear()
        return builder.load(value)

    return item(item, int_type), write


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
