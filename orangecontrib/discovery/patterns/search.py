"""The depth-first search for frequent, closed or maximal itemsets.

A set's first item, and on sparse data its second, is found by occurrence deliver (Uno et al.,
2004): the rows that hold it are copied with only their frequent items. Further items are found by
intersecting bitsets over those rows (Eclat; Zaki, 2000). An item that is in every basket of a set
is *perfect*: it needs no search, since it can be added to any superset without changing the count.

A set is closed if no item that an earlier branch took is perfect for it, and maximal if no other
item at all is frequent with it. Neither test needs the sets found so far, so branches can run in
different threads.
"""

# mypy: disable-error-code="assignment"
from typing import Any, NamedTuple

import numpy as np

from ..core.kernels import intrinsic, kernel, lean
from .database import Database
from .tree import OVER_LIMIT, STACK_FULL, STOPPED, TREE_FULL

ALL, CLOSED, MAXIMAL = range(3)
# The cells of `Found.state`.
N_NODES, N_RESULTS, LENGTH, N_WRITTEN, N_PERFECT, STATUS = range(6)
# The columns of `Stack.entries` and of `Stack.levels`.
_ITEM, _COUNT, _AT = range(3)
_FIRST, _NEXT, _END, _LAST, _TOP, _LENGTH, _N_PERFECT = range(7)


class Goal(NamedTuple):
    kind: int
    min_count: int
    min_size: int
    max_size: int
    limit: int


class Found(NamedTuple):
    """The results, as rows of (parent, item, count, size), and the set that the search is at.

    That set is `path[:LENGTH]`. Its first n items have the node `nodes[n]`, for n up to N_WRITTEN.
    """

    tree: np.ndarray
    path: np.ndarray
    nodes: np.ndarray
    perfect: np.ndarray
    state: np.ndarray


class Stack(NamedTuple):
    """Scratch space. A level has the entries that extend one set; an entry has a bitset.

    Bits in word w stand for `1 << shifts[w]` baskets. `tally` and `touched` are zero between uses.
    """

    bits: np.ndarray
    shifts: np.ndarray
    entries: np.ndarray
    levels: np.ndarray
    planes: np.ndarray
    tally: np.ndarray
    touched: np.ndarray
    ranks: np.ndarray
    stop: np.ndarray


@kernel
def search(
    goal: Goal,
    base: Database,
    ranks: np.ndarray,
    root_count: int,
    first: Database,
    second: Database,
    stack: Stack,
    found: Found,
) -> None:
    """Extend the current set by each of `ranks`. With a `root_count`, report that set as well."""
    state = found.state
    if root_count and (goal.kind != MAXIMAL or base.shape[1] == 0):
        _report(goal, found, root_count)
    length, n_perfect = state[LENGTH], state[N_PERFECT]
    for rank in ranks:
        state[LENGTH], state[N_PERFECT] = length, n_perfect
        if not _deliver(goal, base, np.int64(rank), first, stack, found):
            continue
        if _suits_bitsets(first):
            _intersect_all(goal, first, stack, found)
            continue
        _list_rows(first)
        inner_length, inner_perfect = state[LENGTH], state[N_PERFECT]
        for inner in range(first.shape[2]):
            state[LENGTH], state[N_PERFECT] = inner_length, inner_perfect
            if _deliver(goal, first, inner, second, stack, found):
                _intersect_all(goal, second, stack, found)


@lean
def _push(found: Found, item: int) -> None:
    """Add an item to the current set."""
    state = found.state
    found.path[state[LENGTH]] = item
    state[N_WRITTEN] = min(state[N_WRITTEN], state[LENGTH])
    state[LENGTH] += 1


@lean
def _add_perfect(goal: Goal, found: Found, item: int) -> None:
    """A closed or maximal set must hold its perfect items. Any other may."""
    if goal.kind == ALL:
        found.perfect[found.state[N_PERFECT]] = item
        found.state[N_PERFECT] += 1
    else:
        _push(found, item)


@lean
def _report(goal: Goal, found: Found, count: int) -> None:
    """Write the current set, alone and with every subset of its perfect items."""
    tree, state = found.tree, found.state
    length, n_perfect, end = state[LENGTH], state[N_PERFECT], state[N_NODES]
    if length > goal.max_size or length + n_perfect < goal.min_size:
        return
    if end + length > len(tree):
        state[STATUS] = TREE_FULL
        return
    for size in range(state[N_WRITTEN], length):
        tree[end, 0], tree[end, 1] = found.nodes[size], found.path[size]
        tree[end, 2], tree[end, 3] = 0, size + 1
        found.nodes[size + 1] = end
        end += 1
    start, n_results = end - 1, state[N_RESULTS] + (length >= goal.min_size)
    tree[start, 2] = count if length >= goal.min_size else 0
    for taken in range(n_perfect):
        for node in range(start, end):
            size = tree[node, 3] + 1
            if size <= goal.max_size and size + n_perfect - taken > goal.min_size:
                if end == len(tree) or n_results > goal.limit:
                    state[STATUS] = TREE_FULL
                    break
                tree[end, 0], tree[end, 1] = node, found.perfect[taken]
                tree[end, 2], tree[end, 3] = count if size >= goal.min_size else 0, size
                n_results += size >= goal.min_size
                end += 1
    state[N_NODES], state[N_WRITTEN], state[N_RESULTS] = end, length, n_results
    if n_results > goal.limit:
        state[STATUS] = OVER_LIMIT


@lean
def _can_grow(goal: Goal, state: np.ndarray, n_candidates: int) -> bool:
    largest = state[LENGTH] + state[N_PERFECT] + n_candidates
    return n_candidates > 0 and state[LENGTH] < goal.max_size and largest >= goal.min_size


@lean
def _deliver(
    goal: Goal, source: Database, rank: int, target: Database, stack: Stack, found: Found
) -> bool:
    """Add an item, report the set, and copy its rows to `target`. Tell if it can be extended."""
    if stack.stop[0]:
        found.state[STATUS] = STOPPED
    if found.state[STATUS]:
        return False
    _push(found, np.int64(source.items[rank]))
    count, tally, members = np.int64(source.counts[rank]), stack.tally, target.members
    # Ranks above this one belong to other branches, and matter only to closed and maximal sets.
    ceiling = rank if goal.kind == ALL else source.shape[1]
    rows = source.rows[source.row_starts[rank] : source.row_starts[rank + 1]]
    end = 0
    for index in range(len(rows)):
        row = rows[index]
        weight = target.weights[index] = source.weights[row]
        for position in range(source.starts[row], source.starts[row + 1]):
            member = source.members[np.uint64(position)]
            if member >= ceiling:
                break
            tally[member] += weight
            stack.touched[member >> np.uint32(4)] = 1
            members[np.uint64(end)] = member
            end += 1
        target.starts[index + 1] = end

    n_ranks, n_candidates, is_closed = 0, 0, True
    for block in range((ceiling + 15) >> 4):
        if stack.touched[block]:
            stack.touched[block] = 0
            for member in range(block << 4, (block + 1) << 4):
                together = tally[np.uint64(member)]
                tally[np.uint64(member)], stack.ranks[np.uint64(member)] = 0, -1
                if together < goal.min_count or member == rank:
                    continue
                if together < count:
                    target.items[n_ranks], target.counts[n_ranks] = source.items[member], together
                    stack.ranks[member] = n_ranks
                    n_ranks += 1
                    n_candidates += member < rank
                elif member < rank:
                    _add_perfect(goal, found, np.int64(source.items[member]))
                else:
                    is_closed = False
    if is_closed and (goal.kind != MAXIMAL or n_ranks == 0):
        _report(goal, found, count)
    if not (is_closed and _can_grow(goal, found.state, n_candidates)):
        return False

    n_rows = kept = start = target.starts[0] = 0
    for index in range(len(rows)):
        row_start, end = kept, np.int64(target.starts[index + 1])
        for position in range(start, end):
            local = stack.ranks[members[np.uint64(position)]]
            members[np.uint64(kept)] = local
            kept += local >= 0
        start, is_useful = end, (kept > row_start) & (members[row_start] < n_candidates)
        kept = kept if is_useful else row_start
        target.weights[n_rows], target.starts[n_rows + 1] = target.weights[index], kept
        n_rows += is_useful
    target.shape[0], target.shape[1], target.shape[2] = n_rows, n_ranks, n_candidates
    return True


@lean
def _suits_bitsets(base: Database) -> bool:
    """Compare the work of counting all pairs by bitsets and by rows."""
    n_rows, n_candidates = base.shape[0], base.shape[2]
    n_entries = np.float64(base.starts[n_rows])
    return n_candidates**2 * (n_rows / 64 + 8) < 8 * n_entries * (n_entries / n_rows + 16)


@lean
def _list_rows(base: Database) -> None:
    """Fill `rows` and `row_starts`."""
    n_rows, n_ranks, places = base.shape[0], base.shape[1], base.row_starts
    for rank in range(n_ranks + 2):
        places[rank] = 0
    for position in range(base.starts[n_rows]):
        places[base.members[position] + 2] += 1
    for rank in range(n_ranks):
        places[rank + 2] += places[rank + 1]
    for row in range(n_rows):
        for position in range(base.starts[row], base.starts[row + 1]):
            after = base.members[position] + 1
            base.rows[places[after]] = row
            places[after] += 1


@lean
def _fill_bitsets(base: Database, stack: Stack) -> int:
    """Give each rank a bitset. Return the words in one, or 0 if there is no room.

    A row has a bit for each 1 in its binary weight or, if that takes no more words, one a basket.
    """
    n_rows, n_ranks, planes = base.shape[0], base.shape[1], stack.planes
    n_baskets = n_planes = n_words = 0
    for row in range(n_rows):
        weight, plane = np.int64(base.weights[row]), 0
        n_baskets += weight
        while weight:
            planes[plane] = (planes[plane] if plane < n_planes else 0) + (weight & 1)
            weight, plane = weight >> 1, plane + 1
            n_planes = max(n_planes, plane)
    for plane in range(n_planes):
        n_words += (planes[plane] + 63) >> 6
    is_unary = n_baskets <= 64 * n_words
    if is_unary:
        n_planes, planes[0] = 1, n_baskets
    n_words = 0
    for plane in range(n_planes):
        size, planes[plane] = (planes[plane] + 63) >> 6, 64 * n_words
        for word in range(n_words, n_words + size):
            stack.shifts[word] = plane
        n_words += size
    if (n_ranks + 1) * n_words > len(stack.bits):
        return 0
    for word in range(n_ranks * n_words):
        stack.bits[word] = 0
    for row in range(n_rows):
        weight, plane = np.int64(base.weights[row]), 0
        while weight:
            for _ in range(weight if is_unary else weight & 1):
                word, bit = planes[plane] >> 6, 1 << (planes[plane] & 63)
                for position in range(base.starts[row], base.starts[row + 1]):
                    stack.bits[np.uint64(base.members[position] * n_words + word)] |= bit
                planes[plane] += 1
            weight, plane = 0 if is_unary else weight >> 1, plane + 1
    return n_words


@intrinsic
def _ones(_context: Any, word: Any) -> Any:
    """The number of bits set, in one instruction."""
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


@lean
def _intersect(bits: np.ndarray, shifts: np.ndarray, one: int, other: int, into: int) -> int:
    """Write the intersection of the bitsets that start at two places. Return its baskets."""
    count = 0
    for word in range(len(shifts)):
        both = bits[np.uint64(one + word)] & bits[np.uint64(other + word)]
        bits[np.uint64(into + word)] = both
        count += _ones(both) << shifts[word]
    return count


@lean
def _insert(entries: np.ndarray, first: int, last: int, item: int, count: int, at: int) -> None:
    """Add an entry to `entries[first:last]`. Rare items go first, which keeps the search small."""
    while last > first and entries[last - 1, _COUNT] > count:
        for column in range(3):
            entries[last, column] = entries[last - 1, column]
        last -= 1
    entries[last, _ITEM], entries[last, _COUNT], entries[last, _AT] = item, count, at


@lean
def _earlier_item_joins(stack: Stack, n_words: int, depth: int, entry: int, needed: int) -> bool:
    """Tell if an item of an earlier branch is in `needed` of this entry's baskets."""
    bits, entries = stack.bits, stack.entries
    for level in range(depth, -1, -1):
        for other in range(stack.levels[level, _FIRST], stack.levels[level, _NEXT] - 1):
            if entries[other, _COUNT] >= needed:
                left, at, other_at = (
                    entries[entry, _COUNT],
                    entries[entry, _AT],
                    entries[other, _AT],
                )
                for word in range(n_words):
                    lacking = bits[np.uint64(at + word)] & ~bits[np.uint64(other_at + word)]
                    left -= _ones(lacking) << stack.shifts[word]
                    if left < needed:
                        break
                if left >= needed:
                    return True
    return False


@lean
def _look_ahead(goal: Goal, stack: Stack, shifts: np.ndarray, depth: int, found: Found) -> None:
    """Of a level's last items that are frequent all together, follow only the first."""
    level, entries = stack.levels[depth], stack.entries
    entry = level[_LAST] - 1
    at, count = entries[entry, _AT], entries[entry, _COUNT]
    while entry > level[_NEXT]:
        count = _intersect(stack.bits, shifts, at, entries[entry - 1, _AT], level[_TOP])
        if count < goal.min_count:
            level[_END] = entry + 1
            return
        entry, at = entry - 1, level[_TOP]
    for later in range(entry + 1, level[_LAST]):
        _push(found, entries[later, _ITEM])
    entries[entry, _AT], entries[entry, _COUNT] = at, count
    level[_END] = level[_LAST] = entry + 1
    level[_TOP] += len(shifts)


@lean
def _intersect_all(goal: Goal, base: Database, stack: Stack, found: Found) -> None:
    """Find every extension of the current set by the candidates of `base`."""
    bits, entries, levels, state = stack.bits, stack.entries, stack.levels, found.state
    n_words, n_ranks, n_candidates = _fill_bitsets(base, stack), base.shape[1], base.shape[2]
    if n_words == 0 or n_ranks > len(entries):
        state[STATUS] = STACK_FULL
        return
    shifts, start = stack.shifts[:n_words], n_ranks - n_candidates
    for entry in range(n_ranks):
        rank = n_ranks - 1 - entry
        item, count = np.int64(base.items[rank]), np.int64(base.counts[rank])
        _insert(entries, min(start, entry), entry, item, count, rank * n_words)
    depth, first, last, top, is_new = -1, 0, n_ranks, n_ranks * n_words, True
    while not state[STATUS]:
        if is_new:
            depth, is_new = depth + 1, False
            level = levels[depth]
            level[_FIRST], level[_NEXT], level[_END] = first, start, last
            level[_LAST], level[_TOP] = last, top
            if goal.kind == MAXIMAL:
                _look_ahead(goal, stack, shifts, depth, found)
            level[_LENGTH], level[_N_PERFECT] = state[LENGTH], state[N_PERFECT]
        while levels[depth, _NEXT] == levels[depth, _END]:
            if depth == 0:
                return
            depth -= 1
        level = levels[depth]
        entry, top = level[_NEXT], level[_TOP]
        first = start = last = level[_LAST]
        level[_NEXT] += 1
        if top + (first - entry) * n_words > len(bits) or 2 * first - entry > len(entries):
            state[STATUS] = STACK_FULL
        elif stack.stop[0]:
            state[STATUS] = STOPPED
        count, at = entries[entry, _COUNT], entries[entry, _AT]
        if state[STATUS] or (
            goal.kind != ALL and _earlier_item_joins(stack, n_words, depth, entry, count)
        ):
            continue
        state[LENGTH], state[N_PERFECT] = level[_LENGTH], level[_N_PERFECT]
        _push(found, entries[entry, _ITEM])
        if goal.kind != ALL or state[LENGTH] < goal.max_size:
            for other in range(entry + 1, first):
                together = _intersect(bits, shifts, at, entries[other, _AT], top)
                if together == count:
                    _add_perfect(goal, found, entries[other, _ITEM])
                elif together >= goal.min_count:
                    _insert(entries, first, last, entries[other, _ITEM], together, top)
                    last, top = last + 1, top + n_words
        if goal.kind != MAXIMAL or not (
            last > first or _earlier_item_joins(stack, n_words, depth, entry, goal.min_count)
        ):
            _report(goal, found, count)
        is_new = _can_grow(goal, state, last - first)
