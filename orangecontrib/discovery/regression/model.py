"""The terms of a regression, the model that adds them up, and powers as columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.base import Model
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.preprocess.transformation import Transformation

from ..core.columns import values_of
from ..core.stored import Stored

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_name(name: str, exponent: int) -> str:
    """Return the name of a column's power.

    >>> power_name("age", 1), power_name("age", 10)
    ('age', 'age¹⁰')
    """
    return name if exponent == 1 else name + str(exponent).translate(_SUPERSCRIPTS)


@dataclass(frozen=True)
class Term(Stored, package=__package__):
    """A power of a number, or 1 for one category and 0 for the others.

    A number is centred and scaled first, since the powers of, say, years are all but collinear.
    """

    variable: Variable
    exponent: int = 1
    centre: float = 0.0
    scale: float = 1.0
    category: int | None = None

    @property
    def name(self) -> str:
        if self.category is None:
            return power_name(self.variable.name, self.exponent)
        return f"{self.variable.name} = {self.variable.values[self.category]}"

    def of(self, values: np.ndarray) -> np.ndarray:
        """Return the term for its variable's values."""
        if self.category is not None:
            return (values == self.category).astype(float)
        result = standard = (values - self.centre) / self.scale
        for _ in range(1, self.exponent):  # numpy's own power is 20 times slower
            result = result * standard
        return result


class RegressionModel(Stored, Model, package=__package__):
    """The fitted equation. An unknown value, or a category not seen, has the average effect."""

    FIELDS = ("domain", "original_domain", "name", "terms", "weights", "means", "level", "seen")
    used_vals = None

    def __init__(
        self,
        domain: Domain,
        terms: Sequence[Term],
        weights: np.ndarray,
        means: np.ndarray,
        level: float,
        seen: dict[str, list[int]],
    ) -> None:
        super().__init__(domain)
        self.name = "least squares"
        self.terms, self.weights, self.means = list(terms), weights, means
        self.level, self.seen = level, seen

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        return data  # columns are looked up by name, and categories by label

    def get_backmappers(self, data: Table) -> tuple[None, list[int]]:
        return None, []  # the target need not be the table's own

    def predict_storage(self, data: Table) -> np.ndarray:
        columns = [values_of(data, variable) for variable in self.domain.attributes]
        return self.of_columns(columns, len(data))

    def predict(self, X: Any) -> np.ndarray:
        return self.of_columns(list((X.toarray() if sp.issparse(X) else X).T), X.shape[0])

    def of_columns(self, columns: Sequence[np.ndarray], n_rows: int) -> np.ndarray:
        """Return the predictions for the values of each of the model's features."""
        read = {}
        for variable, values in zip(self.domain.attributes, columns, strict=True):
            seen = self.seen.get(variable.name)
            known = np.isfinite(values) if seen is None else np.isin(values, seen)
            read[variable.name] = np.ascontiguousarray(values), known
        predictions = np.full(n_rows, self.level)
        for term, weight, mean in zip(self.terms, self.weights, self.means, strict=True):
            values, known = read[term.variable.name]
            predictions += weight * np.where(known, term.of(values) - mean, 0)
        return predictions


class Power(Stored, Transformation, package=__package__):
    """The `compute_value` of a column that is a power of another."""

    FIELDS = ("variable", "exponent")

    def __init__(self, variable: Variable, exponent: int) -> None:
        super().__init__(variable)
        self.exponent = exponent

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._create_cached_target_domain()

    def transform(self, c: Any) -> Any:
        return c.power(self.exponent) if sp.issparse(c) else np.power(c, self.exponent)

    def __eq__(self, other: Any) -> bool:
        return super().__eq__(other) and self.exponent == other.exponent

    def __hash__(self) -> int:
        return hash((type(self), self.variable, self.exponent))


def with_powers(
    data: Table, target: Variable, predictors: Sequence[Variable], degree: int
) -> Table:
    """Return the predictors and their powers as features. The other columns become metas."""
    domain, used = data.domain, {variable.name for variable in (target, *predictors)}
    numeric = [variable for variable in predictors if variable.is_continuous]
    powers = [
        ContinuousVariable(
            get_unique_names(domain, power_name(variable.name, exponent)),
            compute_value=Power(variable, exponent),
        )
        for exponent in range(2, degree + 1)
        for variable in numeric
    ]
    metas = [column for column in (*domain.variables, *domain.metas) if column.name not in used]
    return data.transform(Domain([*predictors, *powers], target, metas))
