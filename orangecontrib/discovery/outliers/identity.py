"""Telling rows apart by their content.

Workflows store these keys with the user's marks, so the way they are computed must never change.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable
from pandas.util import hash_array

from ..core.progress import Progress, silent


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
