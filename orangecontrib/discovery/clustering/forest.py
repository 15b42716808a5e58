"""Similarity without a distance: the share of random rules that hold both of two rows.

The rules are the nodes of shallow trees that tell real rows from rows with shuffled columns. What
tells them apart is how the columns go together, so the rules follow the data's structure.
"""

from typing import NamedTuple

import numpy as np

from ..core.kernels import as_input, kernel, lean
from ..core.progress import Progress, silent
from ..core.threads import share_out

N_TREES, DEPTH, N_CANDIDATES = 500, 3, 4
_TREES_PER_JOB = 25
_PAIRS_PER_JOB = 100_000


class Forest(NamedTuple):
    """Each array is trees x nodes. Node k has the children 2k (no) and 2k + 1 (yes); 1 is the root.

    A row with an unknown value says yes with the chance `shares`, as the known ones did.
    """

    columns: np.ndarray
    cuts: np.ndarray
    shares: np.ndarray
    is_category: np.ndarray  # by column

    def rules(self, values: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Return the nodes that each row passes, as rows x (trees x levels)."""
        passed = np.empty((len(values), len(self.columns) * DEPTH), np.uint8)
        _route(as_input(values, float), *self, random.random(4099), passed)
        return passed


def grow(
    values: np.ndarray,
    is_category: np.ndarray,
    random: np.random.Generator,
    progress: Progress = silent,
) -> Forest:
    """Return the trees for rows x columns, with NaN for unknown values."""
    shape = (N_TREES, 2**DEPTH)
    forest = Forest(np.zeros(shape, np.intp), np.zeros(shape), np.zeros(shape), is_category)
    by_column, n_rows = as_input(values.T, float), len(values)

    def grow_some(job: tuple[int, np.random.Generator]) -> None:
        first, random = job
        for tree in range(first, min(first + _TREES_PER_JOB, N_TREES)):
            _grow_tree(
                by_column,
                is_category,
                np.tile(random.permutation(n_rows), 2),
                random.integers(n_rows, size=len(by_column)),
                random.random((2**DEPTH, N_CANDIDATES, 4)),
                random.random(2 * n_rows),
                np.arange(2 * n_rows),
                np.zeros(2 ** (DEPTH + 1), np.intp),
                np.zeros(2 ** (DEPTH + 1), np.intp),
                *(part[tree] for part in forest[:3]),
            )

    firsts = range(0, N_TREES, _TREES_PER_JOB)
    share_out(grow_some, list(zip(firsts, random.spawn(len(firsts)), strict=True)), progress)
    return forest


def similarities(rules: np.ndarray, progress: Progress = silent) -> np.ndarray:
    """Return, for each two rows, the share of their rules that they have in common."""
    shares = np.empty((len(rules), len(rules)), np.float32)
    size = max(1, _PAIRS_PER_JOB // len(rules))
    firsts = range(0, len(rules), size)
    share_out(lambda first: _compare(rules, first, size, shares), firsts, progress)
    return shares


def profiles(rules: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Return the share of each cluster's rows that pass each node, as rules x nodes x clusters."""
    n_nodes, shares = 2 ** (DEPTH + 1), []
    for cluster in range(labels.max() + 1):
        places = rules[labels == cluster] + n_nodes * np.arange(rules.shape[1])
        shares.append(np.bincount(places.ravel(), minlength=n_nodes * rules.shape[1]) / len(places))
    return as_input(np.transpose(shares).reshape(rules.shape[1], n_nodes, -1), np.float32)


def mean_similarities(rules: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Return each row's mean similarity to the rows of each cluster, from their `profiles`."""
    totals = np.zeros((len(rules), shares.shape[2]), np.float32)
    _add_shares(rules, shares, totals)
    return totals / rules.shape[1]


@lean
def _holds(value: float, cut: float, is_category: bool) -> bool:
    return value == cut if is_category else value <= cut


@lean
def _value(column: np.ndarray, row: int, shuffle: np.ndarray, shift: int) -> float:
    """Rows past the real ones are shuffled: each column reads one permutation at its own shift."""
    return column[row if row < len(column) else shuffle[row - len(column) + shift]]


@lean
def _draw_cut(column: np.ndarray, rows: np.ndarray, is_category: bool, dice: np.ndarray) -> float:
    """Return a real row's category, or a point between two rows that differ. NaN if none do."""
    one = np.nan
    for attempt in range(min(2 * len(rows), 200)):
        start = dice[1] if np.isnan(one) else dice[2]
        row = rows[int((start + 0.618034 * attempt) % 1 * len(rows))]
        if row >= len(column) or np.isnan(column[row]) or column[row] == one:
            continue
        if not np.isnan(one):
            return one if is_category else one + (column[row] - one) * (0.001 + 0.998 * dice[3])
        one = column[row]
    return np.nan


@kernel
def _grow_tree(
    values: np.ndarray,
    is_category: np.ndarray,
    shuffle: np.ndarray,
    shifts: np.ndarray,
    dice: np.ndarray,
    luck: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
    shares: np.ndarray,
) -> None:
    """Split each node by the best of a few random tests. Node k has `rows[starts[k]:ends[k]]`."""
    n_real, ends[1] = values.shape[1], len(rows)
    for node in range(1, len(columns)):
        inside, best = rows[starts[node] : ends[node]], -1.0
        cuts[node] = np.nan  # no test holds, unless one is found
        for throw in dice[node]:
            at = int(throw[0] * len(values))
            column = values[at]
            cut = _draw_cut(column, inside, is_category[at], throw)
            if np.isnan(cut):
                continue
            known = yes = real = real_yes = 0
            for row in inside:
                value = _value(column, row, shuffle, shifts[at])
                is_known, holds = not np.isnan(value), _holds(value, cut, is_category[at])
                known, yes = known + is_known, yes + holds
                real += is_known & (row < n_real)
                real_yes += holds & (row < n_real)
            # The fall in Gini impurity, with real and shuffled as the classes.
            gain = (real_yes - yes * real / known) ** 2 * known / max(yes * (known - yes), 1)
            if gain > best:
                best, columns[node], cuts[node], shares[node] = gain, at, cut, real_yes / real
        at, n_no = columns[node], 0
        for place in range(len(inside)):
            row = inside[place]
            value = _value(values[at], row, shuffle, shifts[at])
            guess = np.isnan(value) and (luck[row] + 0.618034 * node) % 1 < shares[node]
            if not (guess or _holds(value, cuts[node], is_category[at])):
                inside[place], inside[n_no] = inside[n_no], row
                n_no += 1
        starts[2 * node], ends[2 * node + 1] = starts[node], ends[node]
        ends[2 * node] = starts[2 * node + 1] = starts[node] + n_no


@kernel
def _route(
    values: np.ndarray,
    columns: np.ndarray,
    cuts: np.ndarray,
    shares: np.ndarray,
    is_category: np.ndarray,
    luck: np.ndarray,
    passed: np.ndarray,
) -> None:
    depth, n_guesses = passed.shape[1] // len(columns), 0
    for row in range(len(values)):
        for tree in range(len(columns)):
            node = 1
            for level in range(depth):
                at = columns[tree, node]
                yes = _holds(values[row, at], cuts[tree, node], is_category[at])
                if np.isnan(values[row, at]):
                    n_guesses += 1
                    yes = luck[n_guesses % len(luck)] < shares[tree, node]
                node = 2 * node + yes
                passed[row, tree * depth + level] = node


@kernel
def _add_shares(rules: np.ndarray, shares: np.ndarray, totals: np.ndarray) -> None:
    for row in range(len(rules)):
        for rule in range(rules.shape[1]):
            for cluster in range(totals.shape[1]):
                totals[row, cluster] += shares[rule, rules[row, rule], cluster]


@kernel
def _compare(rules: np.ndarray, first: int, count: int, shares: np.ndarray) -> None:
    for one in range(first, min(first + count, len(rules))):
        for other in range(one + 1):
            mine, theirs, n_common = rules[one], rules[other], np.uint16(0)
            for rule in range(len(mine)):
                n_common = np.uint16(n_common + (mine[rule] == theirs[rule]))
            shares[one, other] = shares[other, one] = n_common / len(mine)
