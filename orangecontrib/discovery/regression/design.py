"""From a table to the columns of a regression: which rows and terms can be used."""

from collections.abc import Iterator, Sequence
from math import comb

import numpy as np
from Orange.data import Table, Variable

from ..core.columns import all_columns, named, row_weights, values_of
from ..core.errors import InputError
from ..core.identifiers import numbers_the_rows
from ..core.progress import Progress, silent
from ..core.wording import counted, listed
from .model import Term

MAX_DEGREE, MAX_TERMS, MAX_CELLS = 12, 1_000, 200_000_000
_CELLS_AT_ONCE = 250_000
_MAX_DIGITS = 150  # a standard error squares a power, and floats end at 308 digits


def guess_outcome(data: Table) -> Variable | None:
    """Return the table's numeric target, or else its last numeric feature, or else a meta."""
    domain = data.domain
    columns = (*domain.class_vars, *domain.attributes[::-1], *domain.metas)
    numeric = [column for column in columns if column.is_continuous]
    return min(numeric, key=lambda column: column.is_time, default=None)


def choose_columns(
    data: Table, target: str | None, predictors: Sequence[str] | None, degree: int
) -> tuple[Variable, list[Variable], list[Variable]]:
    """Return the target, the predictors, and the ids that are no predictors unless chosen."""
    if degree not in range(1, MAX_DEGREE + 1):
        raise InputError(f"degree must be a whole number from 1 to {MAX_DEGREE}.")
    outcome = guess_outcome(data) if target is None else named(data.domain, target)
    if outcome is None or not outcome.is_continuous:
        raise InputError(
            "The target must be a numeric column. If numbers were read as text or categories, "
            "open the file with Load Data."
        )
    columns = list(data.domain.attributes)
    if predictors is not None:
        wanted = {named(data.domain, name).name for name in predictors}
        columns = [column for column in all_columns(data.domain) if column.name in wanted]
    if texts := [column.name for column in columns if not column.is_primitive()]:
        raise InputError(f"Text cannot be a predictor: {listed(texts)}.")
    columns = [column for column in columns if column.name != outcome.name]
    if not columns:
        raise InputError(f"There is no column to predict '{outcome.name}' from. Choose predictors.")
    ids = [column for column in columns if predictors is None and numbers_the_rows(data, column)]
    if len(ids) == len(columns):  # with nothing else, a trend over the rows must be meant
        ids = []
    columns = [column for column in columns if column not in ids]
    _require_size(len(data), sum(degree if column.is_continuous else 1 for column in columns))
    return outcome, columns, ids


def _require_size(n_rows: int, n_terms: int) -> None:
    if n_terms > MAX_TERMS or n_rows * n_terms > MAX_CELLS:
        raise InputError(
            f"The equation would have {n_terms:,} terms for {counted(n_rows, 'row')}; the limits "
            f"are {MAX_TERMS:,} terms and {MAX_CELLS:,} cells. Choose fewer predictors or "
            "categories, or a lower degree."
        )


class Design:
    """The complete rows, and the terms: first powers and categories, then squares and so on."""

    def __init__(
        self,
        data: Table,
        target: Variable,
        predictors: Sequence[Variable],
        degree: int,
        progress: Progress = silent,
    ) -> None:
        self.notes: list[str] = []
        self.seen: dict[str, list[int]] = {}
        outcome, weights = values_of(data, target), row_weights(data)
        self.used = np.isfinite(outcome) & (weights > 0)
        gaps = {target.name: int((~np.isfinite(outcome)).sum())}
        self.columns: dict[str, np.ndarray] = {}
        for index, variable in enumerate(predictors):
            progress(index / len(predictors) / 2)
            values = np.ascontiguousarray(values_of(data, variable))
            known = np.isfinite(values)
            if self._can_explain(variable, values[known]):
                self.columns[variable.name], gaps[variable.name] = values, int((~known).sum())
                self.used &= known
        self._note_gaps(gaps, not weights.all())
        self.y, self.weights = outcome[self.used], weights[self.used]
        if self.y.min() == self.y.max():
            raise InputError(f"'{target.name}' never varies, so there is nothing to explain.")
        self.mean = float(np.average(self.y, weights=self.weights))
        self.terms: list[Term] = []
        for index, variable in enumerate(predictors):
            progress(0.5 + index / len(predictors) / 2)
            if variable.name in self.columns:
                self.columns[variable.name] = self.columns[variable.name][self.used]
                self.terms += self._terms(variable, degree)
        self.terms.sort(key=lambda term: term.exponent)
        if not self.terms:
            raise InputError("No predictor varies in a way that could explain the target.")
        _require_size(len(self.y), len(self.terms))

    def _can_explain(self, variable: Variable, known: np.ndarray) -> bool:
        if not len(known):
            self.notes.append(f"'{variable.name}' is left out: it has no known value.")
        elif variable.is_discrete and len(known) > 2 and np.bincount(known.astype(int)).max() == 1:
            self.notes.append(f"'{variable.name}' is left out: it only names the rows.")
        else:
            return True
        return False

    def _note_gaps(self, gaps: dict[str, int], has_zero_weights: bool) -> None:
        names = sorted((name for name in gaps if gaps[name]), key=lambda name: -gaps[name])
        causes = [f"an unknown or infinite {listed(names)}"] * bool(names)
        causes += ["a weight of zero"] * has_zero_weights
        if causes:
            self.notes.append(
                f"Left out: {counted((~self.used).sum(), 'row')} with {' or '.join(causes)}."
            )
        if self.used.sum() < 3:
            advice = " Impute the values or choose other predictors." * bool(names)
            raise InputError(
                " ".join(["A regression needs 3 complete rows.", *self.notes]) + advice
            )

    def _terms(self, variable: Variable, degree: int) -> list[Term]:
        values = self.columns[variable.name]
        if values.min() == values.max():
            self.notes.append(f"'{variable.name}' is left out: it is the same in every row.")
            return []
        if variable.is_discrete:
            seen = self.seen[variable.name] = np.unique(values).astype(int).tolist()
            return [Term(variable, category=category) for category in seen[1:]]
        centre = float(values.mean())
        scale = float(np.abs(values - centre).max())
        if abs(np.log10(scale)) * degree > _MAX_DIGITS:
            raise InputError(f"The powers of '{variable.name}' are beyond computing. Rescale it.")
        return [Term(variable, exponent, centre, scale) for exponent in range(1, degree + 1)]

    def needs(self) -> list[int]:
        """Return the column of each column's next lower power. Column 0 is the intercept's."""
        places = {(t.variable.name, t.exponent): at for at, t in enumerate(self.terms, 1)}
        return [0, *(places.get((t.variable.name, t.exponent - 1), 0) for t in self.terms)]

    def blocks(self, progress: Progress) -> Iterator[np.ndarray]:
        """Yield the weighted rows of [1, terms, centred target], some at a time."""
        width = len(self.terms) + 2
        size = max(2 * width, _CELLS_AT_ONCE // width)
        for start in range(0, len(self.y), size):
            progress(start / len(self.y))
            rows = slice(start, start + size)
            terms = [term.of(self.columns[term.variable.name][rows]) for term in self.terms]
            block = np.array([np.ones(len(terms[0])), *terms, self.y[rows] - self.mean])
            yield (block * np.sqrt(self.weights[rows])).T


def to_own_units(terms: Sequence[Term]) -> np.ndarray:
    """Return the matrix that takes coefficients of [1, terms] to those of the plain powers."""
    matrix = np.eye(len(terms) + 1)
    places = {(term.variable.name, term.exponent): at for at, term in enumerate(terms, 1)}
    for at, term in enumerate(terms, 1):
        shift = np.float64(-term.centre / term.scale)
        for lower in range(term.exponent + 1) if term.category is None else ():
            share = comb(term.exponent, lower) * shift ** (term.exponent - lower)
            matrix[places.get((term.variable.name, lower), 0), at] = share / term.scale**lower
    return matrix
