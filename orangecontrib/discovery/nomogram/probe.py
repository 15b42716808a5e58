"""Asking a model what its totals are when one variable of a reference row changes."""

from collections.abc import Sequence

import numpy as np
from Orange.data import Domain, Table, Variable
from Orange.preprocess.discretize import Discretizer
from Orange.preprocess.impute import ReplaceUnknowns, ReplaceUnknownsRandom
from Orange.preprocess.transformation import Identity, Normalizer, Transformation

from ..core.progress import Progress, silent
from .scores import Scorer, where_defined

_CELLS_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 2_000

Chain = list[Transformation]  # the steps from an original variable to a column of the model


class Probe:
    """Values are in the original `variables`; `base` is the totals of the `reference` row.

    Where each of the model's columns follows from one variable, only that variable's columns are
    computed. Otherwise whole rows go through Orange.
    """

    def __init__(self, scorer: Scorer, variables: Sequence[Variable], reference: np.ndarray):
        self.scorer, self.reference = scorer, reference
        self.domain = Domain(variables)
        self._chains: list[dict[int, Chain]] = [{} for _ in variables]
        self._direct = scorer.reads_columns
        places = {variable.name: index for index, variable in enumerate(variables)}
        for at, column in enumerate(scorer.model.domain.attributes):
            chain: Chain = []
            while column is not None and not (
                column.name in places and _same(column, variables[places[column.name]])
            ):
                step = column.compute_value
                chain.insert(0, step)
                column = step.variable if _is_plain(step) else None
            if column is None:
                self._direct = False
            else:
                self._chains[places[column.name]][at] = chain
        self._reference_columns = self._columns(reference[None]) if self._direct else None
        self.base = self.totals(reference[None])[0]

    @property
    def is_termwise(self) -> bool:
        """Whether the model is additive by its very form."""
        return self._direct and self.scorer.term is not None

    def table(self, values: np.ndarray) -> Table:
        """Return rows x variables as a table."""
        return Table.from_numpy(self.domain, np.where(np.isinf(values), np.nan, values))

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Return the totals of rows x variables; NaN where the model cannot predict."""
        if self._direct:
            return self.scorer.of_columns(self._columns(values))
        return where_defined(
            lambda rows: self.scorer.of_table(self.table(rows)), values, self.scorer.link
        )

    def changes(
        self, owners: np.ndarray, values: np.ndarray, progress: Progress = silent
    ) -> np.ndarray:
        """Return how the totals change when variable `owners[i]` is set to `values[i]`."""
        changes = np.zeros((len(owners), len(self.base)))
        width = max(len(self.reference), len(self.scorer.model.domain.attributes), 1)
        size = len(owners) if self.is_termwise else min(_ROWS_AT_ONCE, _CELLS_AT_ONCE // width)
        order = np.argsort(owners, kind="stable")
        for start in range(0, len(owners), max(size, 1)):
            progress(start / len(owners))
            part = order[start : start + max(size, 1)]
            changes[part] = self._changes(owners[part], values[part])
        return changes

    def _changes(self, owners: np.ndarray, values: np.ndarray) -> np.ndarray:
        if self._reference_columns is None:
            rows = np.tile(self.reference, (len(owners), 1))
            rows[np.arange(len(owners)), owners] = values
            return self.totals(rows) - self.base
        indices, starts = np.unique(owners, return_index=True)
        parts = [slice(*ends) for ends in zip(starts, [*starts[1:], None], strict=True)]
        columns = (
            (part, at, _follow(chain, values[part]))
            for index, part in zip(indices, parts, strict=True)
            for at, chain in self._chains[index].items()
        )
        if (term := self.scorer.term) is None:
            rows = np.repeat(self._reference_columns, len(owners), axis=0)
            for part, at, column in columns:
                rows[part, at] = column
            return self.scorer.of_columns(rows) - self.base
        changes = np.zeros((len(owners), len(self.base)))
        for part, at, column in columns:
            terms = term(at, np.concatenate([self._reference_columns[:, at], column]))
            changes[part] += terms[1:] - terms[0]
        return changes

    def _columns(self, values: np.ndarray) -> np.ndarray:
        columns = np.empty((len(values), len(self.scorer.model.domain.attributes)))
        for index, chains in enumerate(self._chains):
            for at, chain in chains.items():
                columns[:, at] = _follow(chain, values[:, index])
        return columns

    def cuts(self, index: int, low: float, high: float) -> list[float]:
        """Return where a numeric variable's effect is known to start a new piece."""
        found: list[float] = []
        for at, chain in self._chains[index].items():
            limits, number_type = self.scorer.cuts.get(at, ()), self.scorer.cut_type
            scaling: Chain = []
            for step in chain:
                if isinstance(step, Discretizer):
                    limits, number_type = step.points, np.float64
                    break
                if not isinstance(step, ReplaceUnknowns | Identity):
                    scaling.append(step)
            if not scaling and number_type is np.float64:
                found.extend(limits)
            elif len(limits) and all(isinstance(step, Normalizer) for step in scaling):
                found.extend(_crossings(scaling, np.asarray(limits), number_type, low, high))
        return found


def _is_plain(step: object) -> bool:
    """Tell whether a step is a function of one column alone."""
    return type(step).__call__ is Transformation.__call__ and not isinstance(
        step, ReplaceUnknownsRandom
    )


def _same(column: Variable, variable: Variable) -> bool:
    return column is variable or (
        column.compute_value == variable.compute_value
        and getattr(column, "values", None) == getattr(variable, "values", None)
    )


def _follow(chain: Chain, values: np.ndarray) -> np.ndarray:
    for step in chain:
        with np.errstate(invalid="ignore"):  # Orange casts unknown values to integers
            values = np.asarray(step.transform(values), float)
    return values


def _crossings(
    chain: Chain, limits: np.ndarray, number_type: type, low: float, high: float
) -> np.ndarray:
    """Return, to the last bit, the least values that the chain takes to each limit."""
    below, above = np.full(len(limits), low), np.full(len(limits), high)
    for _ in range(80):
        middle = below + (above - below) / 2
        reached = _follow(chain, middle).astype(number_type) >= limits
        below, above = np.where(reached, below, middle), np.where(reached, middle, above)
    return above
