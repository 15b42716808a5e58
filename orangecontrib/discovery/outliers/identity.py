"""Telling rows apart by their content.

Workflows store these keys with the user's marks, so the way they are computed must never change.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable
from pandas.util import hash_array

from ..core.literals import Grid
from ..core.progress import Progress, silent

_COINCIDENCE = 1e-4  # identical rows are copies if fewer such rows are expected by chance
# So are they if the smaller of many sets of identical rows hardly ever disagree.
_MANY_SETS, _FEW_ROWS, _HARDLY_EVER = 20, 10, 0.05


def row_keys(data: Table, variables: Sequence[Variable], progress: Progress = silent) -> np.ndarray:
    """Return a 64-bit key per row, whatever the order of rows, columns and categories."""
    keys = np.zeros(len(data), np.uint64)
    by_column = data.X.tocsc() if sp.issparse(data.X) else None
    for done, name in enumerate(_hash_texts(variable.name for variable in variables)):
        progress(done / len(variables))
        variable = variables[done]
        index = data.domain.index(variable)
        if by_column is not None and variable.is_continuous and 0 <= index < by_column.shape[1]:
            stored = slice(*by_column.indptr[index : index + 2])
            rows, values = by_column.indices[stored], by_column.data[stored]
        else:
            rows, values = slice(None), data.get_column(index)
        if variable.is_continuous:  # a zero adds nothing, so sparse and dense tables agree
            numbers = np.where(np.isnan(values), np.nan, values).astype(float)  # one kind of NaN
            keys[rows] += hash_array(hash_array(numbers) ^ name) * (numbers != 0)
        elif variable.is_discrete:
            labels = hash_array(_hash_texts([*variable.values, ""]) ^ name)
            keys += labels[np.nan_to_num(values, nan=-1).astype(np.intp)]
        else:
            keys += hash_array(_hash_texts(map(str, values)) ^ name)
    return keys


def _hash_texts(texts: Iterable[str]) -> np.ndarray:
    return hash_array(np.array(list(texts), object), categorize=False)


class Twins:
    """Rows with the same features, given their `row_keys`.

    Attributes:
        groups: a number shared by the rows that agree in the target too.
        n_conflicts: how many rows have this row's features and another target.
    """

    def __init__(self, feature_keys: np.ndarray, target_keys: np.ndarray) -> None:
        _, looks, n_alike = np.unique(feature_keys, return_inverse=True, return_counts=True)
        _, self._firsts, self.groups, self._sizes = np.unique(
            feature_keys + target_keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.n_conflicts = n_alike[looks] - self._sizes[self.groups]
        disagrees = np.bincount(looks, self.n_conflicts)[n_alike > 1] > 0
        sizes = n_alike[n_alike > 1]
        self._pasted = (
            len(sizes) >= _MANY_SETS and disagrees[sizes <= np.median(sizes)].mean() < _HARDLY_EVER
        )

    def originals(self, grid: Grid, progress: Progress = silent) -> np.ndarray:
        """Return the rows to judge, in an order that depends on their content alone.

        Copies of one record would vouch for each other, so only one is judged. Rows that may well
        agree by chance, as in a table of a few categories, are separate evidence and all stay.
        """
        repeated = np.flatnonzero((self._sizes > 1) & (self.n_conflicts[self._firsts] == 0))
        expected = np.full(len(repeated), float(grid.n_rows))
        if self._pasted:
            expected[self._sizes[repeated] <= _FEW_ROWS] = 0
        for column in range(grid.n_columns):
            if not (expected >= _COINCIDENCE).any():
                break
            progress(column / grid.n_columns)
            codes = grid.codes(column)
            expected *= np.bincount(codes)[codes[self._firsts[repeated]]] / grid.n_rows
        judged = ~np.isin(self.groups, repeated[expected < _COINCIDENCE])
        judged[self._firsts] = True
        rows = np.flatnonzero(judged)
        return rows[np.argsort(self.groups[rows], kind="stable")]

    def shared(self, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Return for every row the mean of the `values` of those `rows` that are its twins."""
        sums = np.zeros((len(self._sizes), values.shape[1]))
        np.add.at(sums, self.groups[rows], values)
        return (sums / np.bincount(self.groups[rows])[:, None])[self.groups]
