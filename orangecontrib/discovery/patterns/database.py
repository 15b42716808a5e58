"""The baskets as the search reads them: frequent items only, and equal baskets merged."""

from typing import NamedTuple

import numpy as np

from ..core.kernels import kernel


class Database(NamedTuple):
    """Row r stands for `weights[r]` baskets, and holds `members[starts[r]:starts[r + 1]]`.

    Members are ranks, ascending; rank 0 is the most frequent item. Rank i is the item numbered
    `items[i]`, is in `counts[i]` baskets, and in the rows `rows[row_starts[i]:row_starts[i + 1]]`.
    `shape` has the numbers of rows, of ranks, and of the first ranks that may extend a set.
    """

    starts: np.ndarray
    members: np.ndarray
    weights: np.ndarray
    items: np.ndarray
    counts: np.ndarray
    row_starts: np.ndarray
    rows: np.ndarray
    shape: np.ndarray

    @classmethod
    def blank(cls, n_rows: int, n_ranks: int, n_entries: int) -> "Database":
        """Return room for a database of this size."""
        sizes = n_rows + 1, n_entries + 1, n_rows + 1, n_ranks, n_ranks, n_ranks + 2, n_entries
        return cls._make([*(np.empty(size, np.uint32) for size in sizes), np.zeros(3, np.int64)])


def database_of(
    starts: np.ndarray, members: np.ndarray, counts: np.ndarray, items: np.ndarray
) -> Database:
    """Return the database of these items, given how many baskets hold each of all the items."""
    items = items[np.argsort(-counts[items], kind="stable")]
    n_baskets, n_ranks = len(starts) - 1, len(items)
    base = Database.blank(n_baskets, n_ranks, int(counts[items].sum()))
    base.items[:], base.counts[:] = items, counts[items]
    ranks = np.full(len(counts), n_ranks, np.uint32)
    ranks[items] = np.arange(n_ranks)
    keys = np.random.default_rng(0).integers(2**62, size=n_ranks + 1)
    keys[-1] = 0
    slots = np.full((2 << n_baskets.bit_length(), 2), -1, np.int32)
    n_rows = _merge(starts, members, ranks, keys, slots, np.full(n_ranks, -1, np.int32), base)
    base.shape[:] = n_rows, n_ranks, n_ranks

    # Turning the rows into columns and back sorts every row.
    by_row, by_rank = base.starts[: n_rows + 1], base.row_starts[: n_ranks + 1]
    _turn(by_row, base.members, by_rank[:-1].copy(), base.rows)
    _turn(by_rank, base.rows, by_row[:-1].copy(), base.members)
    return base


@kernel
def _merge(
    starts: np.ndarray,
    members: np.ndarray,
    ranks: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    last_basket: np.ndarray,
    base: Database,
) -> int:
    """Write each distinct basket of ranks once, and `row_starts`. Return the number of rows.

    `slots` is a hash table of (row, part of its hash). A hash is the sum of the ranks' `keys`.
    """
    n_rows, n_ranks = 0, len(last_basket)
    kept, row_starts = base.members, base.row_starts
    base.starts[0] = 0
    row_starts[:] = 0
    for basket in range(len(starts) - 1):
        start = np.int64(base.starts[n_rows])
        end, key = start, 0
        for position in range(starts[basket], starts[basket + 1]):
            rank = ranks[np.uint32(members[np.uint64(position)])]
            kept[np.uint64(end)] = rank
            end += rank < n_ranks
            key += keys[rank]
        slot, check = key & (len(slots) - 1), np.int32(key >> 32)
        while slots[slot, 0] >= 0:
            row = slots[slot, 0]
            if slots[slot, 1] == check and base.starts[row + 1] - base.starts[row] == end - start:
                shared = 0
                for position in range(start, end):
                    last_basket[kept[np.uint64(position)]] = basket
                for position in range(base.starts[row], base.starts[row + 1]):
                    shared += last_basket[kept[np.uint64(position)]] == basket
                if shared == end - start:
                    break
            slot = (slot + 1) & (len(slots) - 1)
        if slots[slot, 0] >= 0:
            base.weights[slots[slot, 0]] += 1
            continue
        slots[slot, 0], slots[slot, 1] = n_rows, check
        base.weights[n_rows], base.starts[n_rows + 1] = 1, end
        n_rows += 1
    for position in range(base.starts[n_rows]):
        row_starts[kept[position] + 1] += 1
    for rank in range(n_ranks):
        row_starts[rank + 1] += row_starts[rank]
    return n_rows


@kernel
def _turn(starts: np.ndarray, members: np.ndarray, places: np.ndarray, turned: np.ndarray) -> None:
    """Transpose lists. `places` says where each member's list begins in `turned`."""
    for owner in range(len(starts) - 1):
        for position in range(starts[owner], starts[owner + 1]):
            member = members[np.uint64(position)]
            turned[places[member]] = owner
            places[member] += 1
