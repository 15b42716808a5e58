"""Small tables for tests."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table


def make_table(target=None, metas=(), weights=None, **columns):
    """Return a table of named lists: strings make a categorical column, and None is unknown.

    Columns named in `metas` hold text.
    """
    variables, arrays = {}, {}
    for name, values in columns.items():
        labels = sorted({value for value in values if isinstance(value, str)})
        if name in metas:
            variables[name], arrays[name] = StringVariable(name), list(values)
        elif labels:
            variables[name] = DiscreteVariable(name, labels)
            arrays[name] = [np.nan if value is None else labels.index(value) for value in values]
        else:
            variables[name], arrays[name] = ContinuousVariable(name), np.array(values, float)
    n_rows = len(next(iter(columns.values())))
    features = [name for name in columns if name != target and name not in metas]

    def block(names, dtype):
        return (
            np.array([arrays[name] for name in names], dtype).reshape(len(names), n_rows).T.copy()
        )

    domain = Domain(
        [variables[name] for name in features],
        variables.get(target),
        [variables[name] for name in metas],
    )
    y = block([target], float) if target else None
    return Table.from_numpy(domain, block(features, float), y, block(metas, object), weights)


def yes_no(mask):
    return ["yes" if value else "no" for value in mask]
