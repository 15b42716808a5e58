"""Finding the original variables behind a model's columns, and reading them from a table."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from Orange.base import Model
from Orange.data import Table, Variable
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Identity, Indicator, Indicator1, Normalizer

from ..core.columns import all_columns, values_of
from ..core.errors import InputError
from ..core.wording import listed

MAX_CELLS = 100_000_000
_IMPUTERS = (ReplaceUnknowns, ReplaceUnknownsModel, ReplaceUnknownsRandom)


class Columns:
    """A table's columns, with those from before Normalize, Impute and Continuize restored."""

    def __init__(self, data: Table) -> None:
        if data.is_sparse() and len(data) * len(data.domain.attributes) > MAX_CELLS:
            raise InputError(
                f"The sparse data has over {MAX_CELLS:,} cells. Sample rows or select columns."
            )
        self.data = data.to_dense() if data.is_sparse() else data
        self.restored: dict[Variable, np.ndarray] = {}
        #: The place of each column, or of the one it was restored from.
        self.places = {column: place for place, column in enumerate(all_columns(data.domain))}
        self._restore()

    def has(self, variable: Variable) -> bool:
        """Tell whether the variable can be read without computing it."""
        domain = self.data.domain
        return variable in self.places or (
            variable.compute_value is None
            and variable.name in domain
            and domain[variable.name].compute_value is None
        )

    def read(self, variable: Variable) -> np.ndarray:
        """Return the variable's values. A category that it lacks is -1."""
        if self.restored and variable in self.restored:
            return self.restored[variable]
        if variable.compute_value is None and not self.has(variable):
            raise InputError(f"The data has no column '{variable.name}' in its original form.")
        return values_of(self.data, variable)

    def matrix(self, variables: Sequence[Variable]) -> np.ndarray:
        """Return rows x variables."""
        values = np.empty((len(self.data), len(variables)), order="F")
        for index, variable in enumerate(variables):
            values[:, index] = self.read(variable)
        return values

    def _restore(self) -> None:
        indicators: dict[Variable, dict[int, np.ndarray]] = defaultdict(dict)
        waiting = list(self.data.domain.attributes)
        for column in waiting:
            step = column.compute_value
            parent = getattr(step, "variable", None)
            if parent is None or (parent in self.places and parent not in indicators):
                continue
            if isinstance(step, Indicator | Indicator1):
                indicators[parent][int(step.value)] = self.read(column)
                if len(indicators[parent]) < len(parent.values) - 1:
                    continue
                values = _categories(indicators[parent], len(parent.values))
            elif isinstance(step, Normalizer) and step.factor:
                values = _unscaled(self.read(column), step)
            elif isinstance(step, _IMPUTERS) or (
                isinstance(step, Identity) and parent.is_discrete and column.is_continuous
            ):
                values = self.read(column)
            else:
                continue
            if parent not in self.places:
                waiting.append(parent)
            self.restored[parent], self.places[parent] = values, self.places[column]


def _unscaled(column: np.ndarray, step: Normalizer) -> np.ndarray:
    """Undo a normalisation. Round, so that 63 is 63 again, where not even a tree would notice."""
    values = column / step.factor + step.offset
    size = np.abs(values[np.isfinite(values)]).max(initial=0) or 1
    rounded = values.round(12 - int(np.ceil(np.log10(size)))) + 0.0
    is_same = step.transform(rounded).astype(np.float32) == column.astype(np.float32)
    return np.where(is_same, rounded, values)


def _categories(indicators: dict[int, np.ndarray], n_values: int) -> np.ndarray:
    codes, columns = np.array(list(indicators)), np.column_stack(list(indicators.values()))
    base = next((code for code in range(n_values) if code not in indicators), np.nan)
    values = np.where((columns == 1).any(axis=1), codes[(columns == 1).argmax(axis=1)], base)
    return np.where(np.isin(columns, (-1, 0, 1)).all(axis=1), values, np.nan)


def projection_of(variable: Variable) -> Any:
    """Return the projection, such as PCA, of which a column is a component; or None."""
    return getattr(getattr(variable.compute_value, "compute_shared", None), "projection", None)


def _parents(variable: Variable) -> Sequence[Variable] | None:
    """Return what a computed column is made from, or None if it does not tell."""
    step = variable.compute_value
    if projection := projection_of(variable):
        return projection.pre_domain.attributes
    if isinstance(parent := getattr(step, "variable", None), Variable):
        return [parent]
    if hasattr(step, "expression") and hasattr(step, "args"):  # from Formula
        return [parent for _, parent in step.args]
    return None


def original_variables(model: Model, columns: Columns, unmix: bool) -> list[Variable]:
    """Return the earliest variables in the data from which the model's columns follow.

    A column of the data that mixes several others, such as a body mass index, is followed back
    to them only with `unmix`.
    """
    known: dict[int, list[Variable] | None] = {}
    missing: list[str] = []

    def follow(variable: Variable) -> list[Variable] | None:
        if id(variable) not in known:
            known[id(variable)] = sources(variable)
        return known[id(variable)]

    def sources(variable: Variable) -> list[Variable] | None:
        itself = [variable] if columns.has(variable) else None
        if variable.compute_value is None:
            missing.extend([] if itself else [variable.name])
            return itself
        parents, features = _parents(variable), list(columns.data.domain.attributes)
        if parents is None and (itself or features):
            return itself or features
        if parents is None or not all(parent.is_primitive() for parent in parents):
            if itself is None:
                raise InputError(
                    f"The model's column '{variable.name}' is computed from text, which has no "
                    "scale. Connect data that has the computed columns."
                )
            return itself
        parts = [follow(parent) for parent in parents]
        if any(part is None for part in parts):
            return itself
        found = list({id(source): source for part in parts for source in part or ()}.values())
        return itself if itself and len(found) > 1 and not unmix else found

    used = [follow(column) for column in model.domain.attributes]
    if None in used:
        raise InputError(
            f"The model needs columns that the data lacks: {listed(list(dict.fromkeys(missing)))}. "
            "Connect the data that it was fitted on, from before any preprocessing."
        )
    # Columns that this fit dropped are kept, since a refit on other rows may use them.
    offered = [follow(column) for column in model.original_domain.attributes]
    by_name: dict[str, Variable] = {}
    for part in {id(part): part for part in used + offered}.values():
        for variable in part or ():
            by_name.setdefault(variable.name, variable)
    return sorted(by_name.values(), key=lambda variable: columns.places.get(variable, np.inf))
