"""Itemsets linked to their subsets, and the rules that they split into.

Rules need the true count of every subset, which closed, maximal or filtered itemsets leave out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.kernels import kernel, lean
from ..core.progress import Progress, span
from ..core.threads import share_out
from .tree import LimitError, Tree

_SETS_PER_JOB = 50_000
_MAX_CELLS = 300_000_000  # of the subsets of one size, before their repeats are dropped
_REMEDY = "Raise the minimum support or confidence, or lower the greatest size."

Level = tuple[np.ndarray, np.ndarray]  # sets of one size as sorted rows, and their counts


class Lattice(NamedTuple):
    """Set s has the sorted `members[starts[s]:starts[s + 1]]`; set 0 is empty.

    Beside each member, `without` has the set that remains when that member is taken out.
    """

    starts: np.ndarray
    members: np.ndarray
    without: np.ndarray
    counts: np.ndarray

    def tree(self) -> Tree:
        """Return the same sets, with the same numbers."""
        last = self.starts[2:] - 1
        parents, items = np.append(0, self.without[last]), np.append(0, self.members[last])
        parts = parents, items, self.counts, np.diff(self.starts)
        return Tree(*(part.astype(np.int32) for part in parts))


class Splits(NamedTuple):
    """Which rules are wanted. `allowed` marks the items that a consequent may hold."""

    min_confidence: float
    max_consequent: int
    allowed: np.ndarray


def with_subsets(
    levels: list[np.ndarray], count: Callable[[list[np.ndarray]], list[np.ndarray]], limit: int
) -> tuple[list[Level], np.ndarray]:
    """Return these sets and all their subsets, counted, and the given ones' numbers among them."""
    given = {rows.shape[1]: rows for rows in levels}
    closure: list[np.ndarray] = []
    for size in range(max(given, default=0), 0, -1):
        parts = [given[size]] if size in given else []
        n_sets = max(2**size, sum(map(len, closure)))
        if n_sets > limit or (closure and closure[0].size * size > _MAX_CELLS):
            raise LimitError(limit, "subsets of these itemsets to count")
        parts += [np.delete(closure[0], out, axis=1) for out in range(size + 1) if closure]
        rows, keys = np.concatenate(parts), np.zeros(1, np.int64)
        for column in rows.T:
            keys = pd.factorize(keys << 31 | column)[0]
        closure.insert(0, rows[~pd.Index(keys).duplicated()])
    firsts = np.cumsum([1, *map(len, closure)])
    numbers = [firsts[size - 1] + np.arange(len(rows)) for size, rows in given.items()]
    return list(zip(closure, count(closure), strict=True)), np.concatenate([firsts[:0], *numbers])


def lattice_of(levels: list[Level], progress: Progress) -> Lattice:
    """Link the sets of sizes 1, 2, ..., which must include all their subsets."""
    sizes = np.repeat(np.arange(len(levels) + 1), [1, *(len(rows) for rows, _ in levels)])
    members = np.concatenate([np.empty(0, np.int32), *(rows.ravel() for rows, _ in levels)])
    counts = np.concatenate([[0], *(counts for _, counts in levels)]).astype(np.int32)
    lattice = Lattice(np.append(0, np.cumsum(sizes)), members, np.empty_like(members), counts)
    table = np.zeros((1 << (3 * len(counts) // 2).bit_length(), 3), np.int32)
    for start in range(1, len(counts), _SETS_PER_JOB):
        _link(lattice, table, start, min(start + _SETS_PER_JOB, len(counts)))
        progress(start / len(counts))
    return lattice


def split(
    lattice: Lattice, sets: np.ndarray, wanted: Splits, limit: int, progress: Progress
) -> np.ndarray:
    """Return the rules from these sets, as rows of (whole set, antecedent, consequent)."""
    jobs = [sets[start : start + _SETS_PER_JOB] for start in range(0, len(sets), _SETS_PER_JOB)]
    stop = np.zeros(1, np.uint8)
    found: list[int] = []

    def run(some: np.ndarray, rules: np.ndarray, most: int) -> int:
        return _split(lattice, some, wanted, most, _blank_stack(lattice), stop, rules)

    def count(some: np.ndarray) -> int:
        found.append(n_rules := run(some, np.empty((0, 3), np.int32), limit - sum(found)))
        if sum(found) > limit:
            raise LimitError(limit, "rules", _REMEDY)
        return n_rules

    ends = np.cumsum([0, *share_out(count, jobs, span(progress, 0, 0.5), stop)])
    rules = np.empty((ends[-1], 3), np.int32)
    parts = list(zip(jobs, np.split(rules, ends[1:]), strict=False))
    share_out(lambda part: run(*part, limit), parts, span(progress, 0.5, 1), stop)
    return rules


def redundant(lattice: Lattice, rules: np.ndarray, progress: Progress) -> np.ndarray:
    """Tell which rules are no more confident than one with a smaller, non-empty antecedent."""
    marks, stop = np.zeros(len(rules), bool), np.zeros(1, np.uint8)

    def run(start: int) -> None:
        some = slice(start, start + _SETS_PER_JOB)
        _mark_redundant(lattice, rules[some], _blank_stack(lattice), stop, marks[some])

    share_out(run, range(0, len(rules), _SETS_PER_JOB), progress, stop)
    return marks


def _blank_stack(lattice: Lattice) -> np.ndarray:
    return np.empty((lattice.starts[-1] - lattice.starts[-2] + 1, 3), np.int64)


@lean
def _slot(table: np.ndarray, prefix: int, item: int) -> int:
    """Return the row of (prefix, item, set) in a hash table, or the free row where it belongs."""
    slot = ((prefix * 0x5851F42D4C957F2D + item) * 0x5851F42D4C957F2D >> 32) & (len(table) - 1)
    while table[slot, 2] and (table[slot, 0] != prefix or table[slot, 1] != item):
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _link(lattice: Lattice, table: np.ndarray, first: int, last: int) -> None:
    starts, members, without, _ = lattice
    for number in range(first, last):
        start, end, prefix = starts[number], starts[number + 1] - 1, np.int32(0)
        for position in range(start, end):
            prefix = table[_slot(table, prefix, members[position]), 2]
        slot = _slot(table, prefix, members[end])
        table[slot, 0], table[slot, 1], table[slot, 2] = prefix, members[end], number
        without[end] = prefix
        for place in range(end - start):
            shorter = without[starts[prefix] + place]
            without[start + place] = table[_slot(table, shorter, members[end]), 2]


@kernel
def _split(
    lattice: Lattice,
    sets: np.ndarray,
    wanted: Splits,
    limit: int,
    stack: np.ndarray,
    stop: np.ndarray,
    rules: np.ndarray,
) -> int:
    """Count the rules, up to just past `limit`, and write them if `rules` has rows.

    Members move to the consequent from the last to the first, so the others keep their places.
    Each move lowers the confidence. `stack` has (antecedent, place of the member moved).
    """
    starts, members, without, counts = lattice
    n_rules = 0
    for whole in sets:
        size, depth = starts[whole + 1] - starts[whole], 0
        stack[0, 0], stack[0, 1] = whole, size
        while depth >= 0 and size > 1 and n_rules <= limit and not stop[0]:
            place = stack[depth, 1] = stack[depth, 1] - 1
            if place < 0:
                depth -= 1
                continue
            left = without[starts[stack[depth, 0]] + place]
            is_allowed = wanted.allowed[members[starts[whole] + place]]
            if not is_allowed or counts[whole] < wanted.min_confidence * counts[left]:
                continue
            if len(rules):
                right, moved = whole, 0
                for other in range(size - 1, -1, -1):
                    if moved <= depth and stack[moved, 1] == other:
                        moved += 1
                    else:
                        right = without[starts[right] + other]
                rules[n_rules, 0], rules[n_rules, 1], rules[n_rules, 2] = whole, left, right
            n_rules += 1
            if depth + 1 < min(wanted.max_consequent, size - 1):
                depth += 1
                stack[depth, 0], stack[depth, 1] = left, place
    return n_rules


@kernel
def _mark_redundant(
    lattice: Lattice, rules: np.ndarray, stack: np.ndarray, stop: np.ndarray, marks: np.ndarray
) -> None:
    """Walk the subsets of each antecedent. `stack` has (whole set, antecedent, place taken out)."""
    starts, members, without, counts = lattice
    for rule in range(len(rules)):
        whole, left, depth = rules[rule, 0], rules[rule, 1], 0
        size = starts[left + 1] - starts[left]
        stack[0, 0], stack[0, 1], stack[0, 2] = whole, left, size
        while depth >= 0 and not marks[rule] and not stop[0]:
            place = stack[depth, 2] = stack[depth, 2] - 1
            if place < 0 or depth == size - 1:
                depth -= 1
                continue
            position, twin = starts[stack[depth, 1]] + place, starts[stack[depth, 0]] + place
            while members[twin] != members[position]:
                twin += 1
            depth += 1
            stack[depth, 0], stack[depth, 1] = without[twin], without[position]
            stack[depth, 2] = place
            theirs = np.int64(counts[without[twin]]) * counts[left]
            marks[rule] = theirs >= np.int64(counts[whole]) * counts[without[position]]
