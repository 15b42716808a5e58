"""A table as the search sees it: the usable rows, the features and the targets."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.data import Table, Variable

from ..core.columns import row_weights, values_of
from ..core.errors import InputError
from ..core.identifiers import numbers_the_rows
from ..core.literals import IDENTIFIERS, MAX_BINS, Grid
from ..core.progress import Progress, silent
from ..core.wording import listed
from .goal import Goal, Options
from .rules import HIGH, LOW, OPERATORS, Condition, Rule, covered_by, is_calendar
from .search import EXACT_BINS
from .thresholds import Bound, shortest_number, shortest_time

MAX_CLASSES = 100


class Study:
    """The rows of `data` that have a known target and a weight above zero."""

    def __init__(self, data: Table, variable: Variable, options: Options) -> None:
        self.data, self.variable, self.options = data, variable, options
        values, weight = values_of(data, variable), row_weights(data)
        self.usable = np.isfinite(values) & (weight > 0)
        if not self.usable.any():
            raise InputError(
                f"No row has a known '{variable.name}'. Choose another target column."
                if len(data)
                else "The data has no rows."
            )
        self.values, self.weight = values[self.usable], weight[self.usable]
        attributes = data.domain.attributes
        self.features = [feature for feature in attributes if feature.name != variable.name]
        self._goals: dict[str, Goal] = {}
        self._grid: Grid | None = None

    def targets(self, target: str | None) -> list[str]:
        """Return the targets to search for: the one given, or else every one."""
        name = self.variable.name
        possible = list(self.variable.values) if self.variable.is_discrete else [HIGH, LOW]
        if target is None and len(possible) > MAX_CLASSES:
            raise InputError(
                f"'{name}' has {len(possible):,} values, and at most {MAX_CLASSES} can be searched "
                "in turn. Choose one value or another target column."
            )
        if target is not None and target not in possible:
            raise InputError(f"The target for '{name}' must be one of {listed(possible)}.")
        return possible if target is None else [target]

    def goal(self, target: str) -> Goal:
        """Return the goal for a class value, or for "high" or "low"."""
        if target not in self._goals:
            if self.variable.is_discrete:
                outcome = self.values == self.variable.values.index(target)
            else:
                outcome = self.values if target == HIGH else -self.values
            self._goals[target] = Goal(outcome, self.weight, self.options)
        return self._goals[target]

    @cached_property
    def matrix(self) -> np.ndarray | sp.spmatrix:
        """The features of the usable rows."""
        domain, matrix = self.data.domain, self.data.X
        if sp.issparse(matrix):
            matrix = matrix.tocsr()
        if not self.usable.all():
            matrix = matrix[self.usable]
        if len(self.features) < len(domain.attributes):
            matrix = matrix[:, [domain.index(feature) for feature in self.features]]
        return matrix

    @property
    def n_values(self) -> list[int]:
        """The number of values of each feature, 0 if it is numeric."""
        return [len(feature.values) if feature.is_discrete else 0 for feature in self.features]

    def grid(self, progress: Progress = silent) -> Grid:
        """Return the features cut into bins."""
        if self._grid is None:
            max_bins = EXACT_BINS if self.options.exact else MAX_BINS
            self._grid = Grid(self.matrix, self.n_values, max_bins, progress)
            for column, feature in enumerate(self.features):
                if numbers_the_rows(self.data, feature):
                    self._grid.arrays.kinds[column] = IDENTIFIERS
        return self._grid

    def spell(self, column: int, low: float, high: float, operator: int) -> float:
        """Return the shortest threshold between two values of a feature."""
        feature = self.features[column]
        if not is_calendar(feature):
            return shortest_number(low, high, operator)
        offset = feature.timezone.utcoffset(None)
        return shortest_time(low, high, operator, offset.total_seconds() if offset else 0.0)

    def condition(self, bound: Bound) -> Condition:
        """Return a bound as a condition on its feature."""
        feature = self.features[bound.column]
        value = feature.values[int(bound.value)] if feature.is_discrete else float(bound.value)
        return Condition(feature, OPERATORS[bound.operator], value)

    def mask(self, conditions: Sequence[Condition]) -> np.ndarray:
        """Return which usable rows satisfy the conditions."""
        return covered_by(conditions, self.data)[self.usable]

    def outcome(self, mask: np.ndarray) -> tuple[float, ...]:
        """Return the weight of each class among these rows, or their mean."""
        values, weight = self.values[mask], self.weight[mask]
        if self.variable.is_continuous:
            return (float(values @ weight / weight.sum()) if len(values) else np.nan,)
        # A class that the variable lacks is -1: it is counted first, and cut off.
        counts = np.bincount(values.astype(np.intp) + 1, weight, len(self.variable.values) + 1)
        return tuple(counts[1:].tolist())

    def measure(
        self,
        conditions: Sequence[Condition],
        target: str,
        mask: np.ndarray | None = None,
        equivalents: Sequence[tuple[Condition, ...]] = (),
        edited: bool = False,
    ) -> Rule:
        """Return the rule with its figures on this data. `mask` spares finding its rows."""
        mask = self.mask(conditions) if mask is None else mask
        goal = self.goal(target)
        positive = goal.masses.positive
        return Rule(
            tuple(conditions),
            target,
            tp=_count(self.weight @ (mask & positive)),
            fp=_count(self.weight @ (mask & ~positive)),
            positives=_count(goal.positives),
            negatives=_count(goal.total_size - goal.positives),
            quality=goal.quality(*goal.sums(mask)),
            outcome=self.outcome(mask),
            equivalents=tuple(equivalents),
            edited=edited,
        )


def _count(weight: float) -> float:
    return int(weight) if weight == int(weight) else float(weight)
