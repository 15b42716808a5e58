"""A hash table from positive 64-bit keys to counts or numbers, filled and read by whole arrays.

>>> table = KeyTable()
>>> table.add(np.array([7, 9, 0, 7]))
>>> table.look_up(np.array([7, 8, 9])).tolist()
[2, 0, 1]
"""

import numpy as np

from ..core.kernels import as_input, inner, kernel

_ONES = np.empty(0, np.int32)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROOMY = 1 << 20  # up to this many slots, a table is kept mostly empty, which is faster


class KeyTable:
    """Open addressing with linear probing. Key 0 is never stored, and a missing key has value 0."""

    _keys: np.ndarray
    _values: np.ndarray
    _room: int  # for new keys, before the table must grow

    def __init__(self, expected: int = 0) -> None:
        wanted = max(min(6 * expected, _ROOMY), expected * 3 // 2, 16)
        self._allocate(wanted.bit_length())

    @classmethod
    def of(cls, keys: np.ndarray, values: np.ndarray) -> "KeyTable":
        """Return a table of distinct keys."""
        table = cls(len(keys))
        table.add(keys, values)
        return table

    def add(self, keys: np.ndarray, amounts: np.ndarray = _ONES) -> None:
        """Add an amount, by default 1, to the value of each key."""
        keys, amounts = as_input(keys, np.int64), as_input(amounts, np.int32)
        while True:
            done, self._room = _add(keys, amounts, self._keys, self._values, self._bits, self._room)
            if done == len(keys):
                return
            keys, amounts, stored = keys[done:], amounts[done:], (self._keys, self._values)
            self._allocate(self._bits + 1)
            self.add(*stored)

    def look_up(self, keys: np.ndarray) -> np.ndarray:
        """Return the value of each key."""
        found = np.empty(len(keys), np.int32)
        _look_up(keys, self._keys, self._values, self._bits, found)
        return found

    def items(self, least: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Return the keys whose value is at least `least`, in no order, and their values."""
        wanted = self._values >= least
        return self._keys[wanted], self._values[wanted]

    def _allocate(self, bits: int) -> None:
        n_slots = 1 << bits
        self._bits, self._room = bits, n_slots // 3 if n_slots < _ROOMY else n_slots * 3 // 4
        self._keys, self._values = np.zeros(n_slots, np.int64), np.zeros(n_slots, np.int32)


@inner
def _slot(key: int, slots: np.ndarray, bits: int) -> np.uint64:
    """Return the key's slot, or the empty one where it belongs."""
    # A multiplier for each size: filled in another table's order, slots would otherwise clump.
    slot = np.uint64(key) * (_GOLDEN * np.uint64(2 * bits + 1)) >> np.uint64(64 - bits)
    while slots[slot] != key and slots[slot] != 0:
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    return slot


@kernel
def _add(
    keys: np.ndarray,
    amounts: np.ndarray,
    slots: np.ndarray,
    values: np.ndarray,
    bits: int,
    room: int,
) -> tuple[int, int]:
    """Add until there is no room for a new key. Return the keys done, and the room left."""
    for place in range(len(keys)):
        key = keys[place]
        if key != 0:
            slot = _slot(key, slots, bits)
            if slots[slot] == 0:
                if room == 0:
                    return place, room
                slots[slot] = key
                room -= 1
            values[slot] += amounts[place] if len(amounts) else 1
    return len(keys), room


@kernel
def _look_up(
    keys: np.ndarray, slots: np.ndarray, values: np.ndarray, bits: int, found: np.ndarray
) -> None:
    for place in range(len(keys)):
        found[place] = values[_slot(keys[place], slots, bits)] if keys[place] != 0 else 0
