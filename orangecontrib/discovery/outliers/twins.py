"""Rows with the same features: which are copies of one record, and which are outvoted."""

import numpy as np

from ..core.literals import Grid
from ..core.progress import Progress, silent

_COINCIDENCE = 1e-4  # identical rows are copies if fewer such rows are expected by chance
# So are they if the smaller of many sets of identical rows hardly ever disagree.
_MANY_SETS, _FEW_ROWS, _HARDLY_EVER = 20, 10, 0.05
_FEW_DISSENTERS = 2  # more may be a true minority, which is for the judges to weigh
_USUALLY = 0.8  # how often a class must win among its twins for a loss to mean something


class Twins:
    """Sets of rows with the same features, given their `identity.row_keys`.

    Attributes:
        groups: a number shared by the rows that agree in the target too.
        n_conflicts: how many rows have this row's features and another target.
        outvoted: the rows, one or two to a set, whose twins mostly have one other class.
        winners: for each of these, a twin of the winning class.
        margins: for each of these, by how many rows it loses.
    """

    def __init__(self, feature_keys: np.ndarray, target_keys: np.ndarray, classes: bool) -> None:
        _, sets, n_alike = np.unique(feature_keys, return_inverse=True, return_counts=True)
        _, self._firsts, self.groups, sizes = np.unique(
            feature_keys + target_keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.n_conflicts = n_alike[sets] - sizes[self.groups]
        # From here on, arrays have a value per group.
        self._sets = sets[self._firsts]
        if len(sizes) >= _MANY_SETS:  # so many sizes share a factor only if the table was pasted
            sizes //= np.gcd.reduce(sizes)
        by_size = np.lexsort((-sizes, self._sets))
        largest = by_size[self._sets[by_size].searchsorted(self._sets)]
        self._sizes = sizes
        loses = _loses(sizes, self._sets, largest, target_keys[self._firsts]) & classes
        self.outvoted = np.flatnonzero(loses[self.groups])
        losers = self.groups[self.outvoted]
        self.winners, self.margins = self._firsts[largest[losers]], (sizes[largest] - sizes)[losers]

    def originals(self, grid: Grid, progress: Progress = silent) -> np.ndarray:
        """Return the rows to judge, in an order that depends on their content alone.

        Copies of one record would vouch for each other, so only one is judged. Rows that may well
        agree by chance, as in a table of a few categories, are separate evidence and all stay.
        """
        agrees = np.bincount(self._sets) == 1
        n_judged = _without_pasted(self._sizes, self._sets, agrees)
        repeated = np.flatnonzero((n_judged > 1) & agrees[self._sets])
        expected = np.full(len(repeated), float(self._sizes.sum()))
        for column in range(grid.n_columns):
            if not (expected >= _COINCIDENCE).any():
                break
            progress(column / grid.n_columns)
            codes = grid.codes(column)
            expected *= np.bincount(codes)[codes[self._firsts[repeated]]] / grid.n_rows
        n_judged[repeated[expected < _COINCIDENCE]] = 1
        rows = np.argsort(self.groups, kind="stable")
        groups = self.groups[rows]
        return rows[np.arange(len(rows)) - groups.searchsorted(groups) < n_judged[groups]]

    def shared(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return for every row the mean of the `values` of those `rows` that are its twins."""
        sums = np.zeros((len(self._sizes), values.shape[1]))
        np.add.at(sums, self.groups[rows], values)
        return (sums / np.bincount(self.groups[rows])[:, None])[self.groups]


def _loses(
    sizes: np.ndarray, sets: np.ndarray, largest: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """Tell which groups are outvoted by the `largest` of their set.

    A class that loses as a rule, such as a rare outcome among like patients, is never outvoted.
    """
    n_alike, labels = np.bincount(sets, sizes)[sets], np.unique(targets, return_inverse=True)[1]
    voters = sizes * (n_alike > 1)
    wins = 2 * sizes > n_alike
    usually_wins = np.bincount(labels, voters * wins) >= _USUALLY * np.bincount(labels, voters)
    return wins[largest] & ~wins & (sizes <= _FEW_DISSENTERS) & usually_wins[labels]


def _without_pasted(sizes: np.ndarray, sets: np.ndarray, agrees: np.ndarray) -> np.ndarray:
    """Return each group's size without copies, if most of the sets look pasted."""
    n_alike = np.bincount(sets, sizes).astype(np.intp)
    repeated = n_alike > 1
    if repeated.sum() < _MANY_SETS:
        return sizes.copy()
    if 1 - agrees[repeated & (n_alike <= np.median(n_alike[repeated]))].mean() >= _HARDLY_EVER:
        return sizes.copy()
    n_pastings = np.bincount(n_alike).argmax()
    whole = agrees | (np.bincount(sets, sizes % n_pastings) == 0)  # else copies were changed later
    left = np.where(whole[sets], -(-sizes // n_pastings), sizes)
    return np.where(agrees[sets] & (left <= _FEW_ROWS), 1, left)
