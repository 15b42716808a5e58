"""Results as Orange tables."""

from typing import Any

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table


def table_of(name: str, figures: dict[str, Any], texts: dict[str, Any]) -> Table:
    """Return a table of numeric features and text metas."""
    n_rows = len(next(iter(figures.values())))
    x, metas = np.empty((n_rows, len(figures))), np.empty((n_rows, len(texts)), object)
    for block, columns in ((x, figures), (metas, texts)):
        for index, values in enumerate(columns.values()):
            block[:, index] = values
    domain = Domain(list(map(ContinuousVariable, figures)), metas=list(map(StringVariable, texts)))
    table = Table.from_numpy(domain, x, metas=metas)
    table.name = name
    return table
