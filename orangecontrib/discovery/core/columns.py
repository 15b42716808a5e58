"""Reading a table's columns by name and label, whatever their role, type and order of values."""

import numpy as np
import pandas as pd
from Orange.data import Domain, Table, Variable
from Orange.preprocess.transformation import Normalizer

from .errors import InputError
from .wording import exact, listed

_FEW_CLASSES = 20


def all_columns(domain: Domain) -> tuple[Variable, ...]:
    """Return the features, targets and metas."""
    return (*domain.attributes, *domain.class_vars, *domain.metas)


def named(domain: Domain, name: str) -> Variable:
    """Return the column called `name`."""
    if name not in domain:
        raise InputError(f"The data has no column '{name}'.")
    return domain[name]


def guess_target(data: Table) -> Variable | None:
    """Return the table's target, or else its last column of a few categories, or else its last."""
    domain = data.domain
    last_first = [c for c in (*domain.attributes[::-1], *domain.metas) if c.is_primitive()]
    classes = [c for c in last_first if c.is_discrete and 2 <= len(c.values) <= _FEW_CLASSES]
    return next(iter([*domain.class_vars, *classes, *last_first]), None)


def is_normalised(variable: Variable) -> bool:
    """Tell if a column has been rescaled, which leaves its name as it was."""
    step = variable.compute_value
    origin = getattr(step, "variable", None)
    return isinstance(step, Normalizer) or (origin is not None and is_normalised(origin))


def row_weights(data: Table) -> np.ndarray:
    """Return a weight per row: 1 if the table has none."""
    if not data.has_weights():
        return np.ones(len(data))
    weights = np.array(data.W, float).reshape(-1)
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Some row weights are negative or unknown. Correct or remove those rows.")
    return weights


def values_of(data: Table, variable: Variable) -> np.ndarray:
    """Return what a categorical or numeric `variable`, perhaps of another table, is in `data`.

    Categories are matched by label and given as indices into `variable.values`. A label that the
    variable lacks is -1, and an unknown value NaN.
    """
    source = _source(data.domain, variable)
    if source is None:
        return data.transform(Domain([variable])).get_column(0)
    column = data.get_column(data.domain.index(source))
    if variable.is_continuous and source.is_continuous:
        return column
    if variable.is_discrete and source.is_discrete and source.values == variable.values:
        return column
    codes, labels = labels_of(source, column)
    known = (_as_categories if variable.is_discrete else _as_numbers)(labels, variable, source)
    return np.append(known, np.nan)[codes]


def labels_of(variable: Variable, column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Return a code per row, -1 for unknown, and the label of each code."""
    if variable.is_discrete:
        return np.nan_to_num(column, nan=-1).astype(np.intp), list(variable.values)
    if variable.is_string:
        codes, texts = pd.factorize(np.where(column == "", None, column))  # type: ignore[call-overload]
        return codes, [str(text) for text in texts]
    codes, numbers = pd.factorize(column)
    show = variable.str_val if variable.is_time else exact
    return codes, [show(number) for number in numbers]


def _source(domain: Domain, variable: Variable) -> Variable | None:
    """Return the column to read, or None if the variable is to be computed from other columns."""
    if variable in domain or variable.compute_value is None:
        source = named(domain, variable.name)
        if source != variable and is_normalised(source):
            raise InputError(
                f"Column '{source.name}' has been normalised here, but is needed in its own units. "
                "Connect the data from before the preprocessing."
            )
        return source
    if variable.name not in domain:
        return None
    # Discretize and Normalize keep a column's name, so the raw column must not pass for theirs.
    origin = variable
    while (origin := getattr(origin.compute_value, "variable", None)) is not None:
        if origin in domain:
            return None
    return domain[variable.name]


def _as_categories(labels: list[str], variable: Variable, source: Variable) -> np.ndarray:
    index = {label: code for code, label in enumerate(variable.values)}
    if source.is_continuous:  # the number 1 is also the category "1.0"
        numbers = pd.to_numeric(list(variable.values), errors="coerce")
        index = {exact(number): code for code, number in enumerate(numbers)} | index
    return np.array([index.get(label, -1) for label in labels], float)


def _as_numbers(labels: list[str], variable: Variable, source: Variable) -> np.ndarray:
    numbers = np.asarray(pd.to_numeric(labels, errors="coerce"), float)
    words = [label for label, number in zip(labels, numbers, strict=True) if np.isnan(number)]
    if words:
        raise InputError(
            f"Column '{source.name}' should hold {'dates' if variable.is_time else 'numbers'}, "
            f"but it holds text: {listed(words, 3)}. Change its type where the data is loaded."
        )
    return numbers
