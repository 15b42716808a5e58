"""Numbering the items of Python lists, and dropping repeats within a basket.

On dense data, looking each item up from Python takes longer than mining. So the loop is a kernel
that keeps the GIL and asks an ordinary dict, through CPython's own functions.

>>> items, starts, codes = number_items([["a", "b"], {"b"}])
>>> items, starts.tolist(), codes.tolist()
(['a', 'b'], [0, 2, 3], [0, 1, 1])
"""

import reprlib
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any

import numpy as np

from .errors import InputError
from .kernels import intrinsic, kernel

_RECENT = 2**14


def number_items(
    lists: Iterable[Iterable[Hashable]],
) -> tuple[list[Hashable], np.ndarray, np.ndarray]:
    """Return the distinct items, where each list starts among the codes, and the codes."""
    numbering: dict[Hashable, int] = defaultdict(count().__next__)
    baskets: list[Any] = list(lists)
    if set(map(type, baskets)) != {list}:
        baskets = [list(basket) for basket in baskets]
    starts = np.zeros(len(baskets) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, baskets), np.int64, len(baskets)), out=starts[1:])
    codes, recent = np.empty(starts[-1], np.int32), np.zeros((_RECENT, 2), np.int64)
    failed = _look_up(id(baskets), id(numbering), id(int), starts, codes, recent)
    if failed >= 0:
        raise InputError(f"Items must be hashable, unlike some in {reprlib.repr(baskets[failed])}.")
    return list(numbering), starts, codes


def drop_repeats(starts: np.ndarray, codes: np.ndarray, n_items: int) -> np.ndarray:
    """Keep each code once a basket, in place, and return in how many baskets each item is."""
    counts = np.zeros(n_items, np.int64)
    _drop_repeats(starts, codes, np.full(n_items, -1, np.int64), counts)
    return counts


@kernel(nogil=False)
def _look_up(
    baskets: int,
    numbering: int,
    int_type: int,
    starts: np.ndarray,
    codes: np.ndarray,
    recent: np.ndarray,
) -> int:
    """Fill `codes` from the objects at these addresses. Return the basket that failed, or -1.

    `recent` has (key, code) of items seen. A whole number's key is odd and made from its value;
    any other's is its address, which is even.
    """
    for basket in range(len(starts) - 1):
        items, start = _list_item(baskets, basket), starts[basket]
        for position in range(starts[basket + 1] - start):
            item = _list_item(items, position)
            if not item:  # an item's own code has shortened the list
                return basket
            value = _whole_number(item, int_type)
            key = 2 * value + 1 if value >= 0 else item
            slot = value & (_RECENT - 1) if value >= 0 else (item >> 4) & 1023
            if recent[slot, 0] != key:
                recent[slot, 0], recent[slot, 1] = key, _number_of(numbering, item)
                if recent[slot, 1] < 0:
                    return basket
            codes[np.uint64(start + position)] = recent[slot, 1]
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
