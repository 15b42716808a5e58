"""Rules as users see them: conditions on named columns, with their figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from Orange.data import Table, Variable

from ..core.category_wording import is_category, is_not_category
from ..core.columns import values_of
from ..core.errors import InputError
from ..core.stored import Stored
from ..core.wording import exact

OPERATORS = ("=", "!=", "<", ">")  # in the order of their codes in `core.literals`
HIGH, LOW = "high", "low"


@dataclass(frozen=True)
class Condition(Stored, package=__package__):
    """`variable` `operator` `value`: a label after = and !=, a number after < and >."""

    variable: Variable
    operator: str
    value: str | float

    def __post_init__(self) -> None:
        allowed = OPERATORS[:2] if self.variable.is_discrete else OPERATORS[2:]
        if not self.variable.is_primitive() or self.operator not in allowed:
            raise InputError(f"'{self.operator}' does not apply to column '{self.variable.name}'.")
        if self.variable.is_discrete and self.value not in self.variable.values:
            raise InputError(f"Column '{self.variable.name}' has no value '{self.value}'.")

    def covers(self, data: Table) -> np.ndarray:
        """Return where the condition holds. An unknown value satisfies none, `!=` included."""
        values = values_of(data, self.variable)
        if self.variable.is_continuous:
            return values < self.value if self.operator == "<" else values > self.value
        equal = values == self.variable.values.index(self.value)
        return equal if self.operator == "=" else ~equal & ~np.isnan(values)

    @property
    def value_text(self) -> str:
        """Return the label, number or date."""
        if isinstance(self.value, str):
            return self.value
        if is_calendar(self.variable):
            return self.variable.str_val(self.value).removesuffix(" 00:00:00")
        return exact(self.value)

    def text(self, not_equal: str) -> str:
        """Return the condition in words, with this sign for `!=`."""
        name, value = self.variable.name, self.value_text
        if self.operator == "=":
            return is_category(name, value)
        if self.operator == "!=":
            return is_not_category(name, value, self.variable.values, not_equal)
        return f"{name} {self.operator} {value}"


def is_calendar(variable: Variable) -> bool:
    """Tell whether the variable's values are shown as dates or times of day."""
    return bool(variable.is_time and (variable.have_date or variable.have_time))


def wording(conditions: Sequence[Condition], not_equal: str = "≠") -> str:
    """Join conditions with "and", writing two bounds on one column as an interval."""
    parts = []
    for name, group in groupby(conditions, lambda condition: condition.variable.name):
        tests = list(group)
        if sorted(test.operator for test in tests) == ["<", ">"]:
            bounds = {test.operator: test.value_text for test in tests}
            parts.append(f"{bounds['>']} < {name} < {bounds['<']}")
        else:
            parts += [test.text(not_equal) for test in tests]
    return " and ".join(parts) or "all rows"


def covered_by(conditions: Sequence[Condition], data: Table) -> np.ndarray:
    """Return where all the conditions hold."""
    mask = np.ones(len(data), bool)
    for condition in conditions:
        mask &= condition.covers(data)
    return mask


@dataclass(frozen=True)
class Rule(Stored, package=__package__):
    """A subgroup and its figures on the data it was found in. Counts are sums of row weights.

    For a numeric target, `target` is "high" or "low", the positives are the rows on that side of
    the overall mean, and `outcome` is the subgroup's mean. For a class it is the weight of each
    class value.
    """

    conditions: tuple[Condition, ...]
    target: str
    tp: float
    fp: float
    positives: float
    negatives: float
    quality: float
    outcome: tuple[float, ...]
    equivalents: tuple[tuple[Condition, ...], ...] = ()
    edited: bool = False

    def covers(self, data: Table) -> np.ndarray:
        """Return a boolean per row. Columns are matched by name, and values by label."""
        return covered_by(self.conditions, data)

    def __str__(self) -> str:
        return wording(self.conditions, "!=")

    @property
    def label(self) -> str:
        """The rule as widgets write it."""
        return wording(self.conditions)

    @property
    def size(self) -> float:
        return self.tp + self.fp

    @property
    def precision(self) -> float:
        return _ratio(self.tp, self.size)

    @property
    def recall(self) -> float:
        return _ratio(self.tp, self.positives)

    @property
    def false_positive_rate(self) -> float:
        return _ratio(self.fp, self.negatives)

    @property
    def lift(self) -> float:
        return _ratio(self.precision, _ratio(self.positives, self.positives + self.negatives))


def _ratio(part: float, whole: float) -> float:
    return part / whole if whole else np.nan


@dataclass(frozen=True)
class RuleColumn(Stored, package=__package__):
    """The `compute_value` of a column that tells which rows a rule covers."""

    conditions: tuple[Condition, ...]

    def __call__(self, data: Table) -> np.ndarray:
        try:
            return covered_by(self.conditions, data).astype(float)
        except InputError:  # Orange's transformations give unknowns for columns that are missing
            return np.full(len(data), np.nan)
