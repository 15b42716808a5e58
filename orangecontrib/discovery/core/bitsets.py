"""Sets of rows as Python integers: bit i stands for row i, `&` intersects, and sets hash.

>>> rows = from_mask(np.array([True, False, True]))
>>> rows, to_mask(rows & 0b110, 3).tolist()
(5, [False, False, True])
"""

from collections.abc import Sequence

import numpy as np


def from_mask(mask: np.ndarray) -> int:
    """Return the set of rows where `mask` is true."""
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")


def to_bytes(sets: Sequence[int], n_rows: int) -> np.ndarray:
    """Return the sets as a read-only (sets, bytes) array, for kernels."""
    width = (n_rows + 7) // 8
    packed = b"".join([rows.to_bytes(width, "little") for rows in sets])
    return np.ndarray((len(sets), width), np.uint8, packed)


def to_mask(rows: int, n_rows: int) -> np.ndarray:
    """Return the set as a boolean array."""
    return np.unpackbits(to_bytes([rows], n_rows), count=n_rows, bitorder="little").view(bool)
