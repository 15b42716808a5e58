"""The nomogram of a model: an effect per original variable, found by probing, and checked."""

from collections.abc import Sequence
from copy import copy

import numpy as np
from Orange.base import Model
from Orange.data import Domain, Table

from ..core.category_wording import is_category
from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.wording import counted, listed
from .additivity import NotAdditiveError, require_additive
from .effects import Curve, Effect, Levels, trace
from .probe import Probe
from .scores import scorer_of
from .sources import Columns, original_variables, projection_of
from .ticks import round_range

_SAMPLE_ROWS, _SAMPLE_CELLS = 50_000, 1_000_000
_CHECKED_ROWS, _CHECKED_CELLS = 2_000, 200_000


class Nomogram:
    """An additive model as one effect per variable (Lubsen et al., 1978; Možina et al., 2004).

    `data` gives the variables' ranges. A model that the effects do not reproduce on its rows
    raises `NotAdditiveError`.

    >>> from Orange.classification import NaiveBayesLearner
    >>> titanic = Table("titanic")
    >>> model = NaiveBayesLearner()(titanic)
    >>> np.allclose(Nomogram(model, titanic).predict(titanic), model(titanic, model.Probs))
    True

    Attributes:
        variables: the original variables, with their `effects` relative to the `typical` row.
        values: the data, as rows x variables; `sample` is at most 50,000 of those rows.
        baseline: the totals of the average row. There is one total, or one per class of `classes`.
        largest_error: the largest difference from the model's predictions that the check found.
        empty: by a variable's index, the codes of its categories that no row of the data has.
        notes: what a reader should know about the data.
    """

    def __init__(self, model: Model, data: Table, progress_callback: Progress | None = None):
        if not len(data):
            raise InputError("The data has no rows.")
        self.model, self.target = model, model.domain.class_var
        self.scorer = scorer_of(model)
        self.link = self.scorer.link
        columns = Columns(data)
        self.variables = original_variables(model, columns, unmix=True)
        try:
            self._build(columns, span(progress_callback))
        except NotAdditiveError:
            unmixed, self.variables = self.variables, original_variables(model, columns, False)
            if self.variables == unmixed:
                raise
            self._build(columns, span(progress_callback))

    @property
    def classes(self) -> list[str]:
        """The classes that the model knows; none if it predicts a number."""
        return [self.target.values[index] for index in self.link.classes]

    @property
    def unit(self) -> str:
        """What the model's own totals are."""
        if not self.classes:
            return "Effect"
        return "Log odds" if self.link.is_log_odds else "Score"

    @property
    def projected(self) -> list[str]:
        """The variables that are components, as of PCA, since the data has nothing earlier."""
        return [variable.name for variable in self.variables if projection_of(variable)]

    def read(self, rows: Table) -> np.ndarray:
        """Return rows x variables in the original units. Categories match by label."""
        return self._without_new_labels(Columns(rows).matrix(self.variables))[0]

    def with_new_labels(self, rows: Table) -> list[str]:
        """Return the variables in which these rows have categories that the model has not seen."""
        return self._without_new_labels(Columns(rows).matrix(self.variables))[1]

    def contributions(self, rows: Table | np.ndarray) -> np.ndarray:
        """Return rows x variables: what each value adds to `baseline`.

        With two classes that is towards the second; with more it is rows x variables x classes.
        """
        values = self.read(rows) if isinstance(rows, Table) else rows
        effects = self.extended(values).effects
        parts = np.empty((*values.shape, len(self.baseline)))
        for index, effect in enumerate(effects):
            parts[:, index] = effect(values[:, index]) - self.means[index]
        return parts if parts.shape[2] > 1 else parts[:, :, 0]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """Return rows x totals for rows x variables."""
        totals = np.tile(self.probe.base, (len(values), 1))
        for effect, column in zip(self.extended(values).effects, values.T, strict=True):
            totals += effect(column)
        return totals

    def predict(self, rows: Table) -> np.ndarray:
        """Return what the scales say: rows x classes probabilities, or a value per row.

        A model without probabilities gives its scores. NaN stands where it cannot predict.
        """
        return self._outcomes(self.totals(self.read(rows)))

    def beyond(self, values: np.ndarray) -> np.ndarray:
        """Tell, for rows x variables, which numbers lie outside the data's range."""
        return self._numeric & np.isfinite(values) & ((values < self.lows) | (values > self.highs))

    def extended(self, values: np.ndarray) -> "Nomogram":
        """Return a nomogram whose scales reach these rows x variables: this one, if they do."""
        seeds: dict[int, Sequence[float]] = {}
        for index in np.flatnonzero(self.beyond(values).any(axis=0)).tolist():
            curve, column = self.effects[index], values[:, index]
            assert isinstance(curve, Curve)
            low, high = np.sort(column[np.isfinite(column)])[[0, -1]].tolist()
            if low < curve.low or high > curve.high:
                low, high = self._range(index, min(low, curve.low), max(high, curve.high))
                seeds[index] = [low, high, *curve.edges, *self.probe.cuts(index, low, high)]
        if not seeds:
            return self
        wider = copy(self)
        curves = trace(self.probe.changes, seeds, self._unknown, self._noise)
        wider.effects = [curves.get(index, effect) for index, effect in enumerate(self.effects)]
        return wider

    def check(self, rows: Table, values: np.ndarray) -> float:
        """Compare the scales with the model on a sample of rows; return the largest difference."""
        size = min(_CHECKED_ROWS, max(50, _CHECKED_CELLS // max(len(self.variables), 1)))
        chosen = _sample(len(values), size)
        totals = self.totals(values[chosen])
        defined = np.isfinite(totals).all(axis=1)
        if not defined.any():
            return 0.0
        chosen, ours = chosen[defined], self._outcomes(totals[defined])
        inputs = self.model.original_domain.attributes
        if rows.domain.attributes == inputs:
            table = rows[chosen].transform(Domain(rows.domain.attributes, None, rows.domain.metas))
        else:
            table = self.probe.table(values[chosen])
        if self.link.probabilities is not None:
            theirs, size = self.model(table, Model.Probs), 1
        else:
            theirs = self.scorer.of_table(table) if self.classes else self.model(table)
            size = max(np.ptp(self.sample_totals), np.ptp(theirs), 1e-6 * np.abs(theirs).max())
        error = float(np.abs(ours - np.reshape(theirs, ours.shape)).max())
        if not error <= self.scorer.tolerance * size:
            raise NotAdditiveError(
                f"On real rows, the sum of its effects is up to {error:.2g} off its prediction."
            )
        return error

    def _outcomes(self, totals: np.ndarray) -> np.ndarray:
        if self.link.probabilities is None:
            return totals if totals.shape[1] > 1 else totals[:, 0]
        probabilities = np.zeros((len(totals), len(self.target.values)))
        probabilities[:, list(self.link.classes)] = self.link.probabilities(totals)
        return probabilities

    def _without_new_labels(self, values: np.ndarray) -> tuple[np.ndarray, list[str]]:
        names = []
        for index in np.flatnonzero(~self._numeric):
            if (new := values[:, index] < 0).any():
                values[new, index] = np.nan
                names.append(self.variables[index].name)
        return values, names

    def _range(self, index: int, low: float, high: float) -> tuple[float, float]:
        if self.variables[index].is_time:
            return low, high
        return round_range(low, high, bool(self.whole[index]))

    def _build(self, columns: Columns, progress: Progress) -> None:
        if not self.variables:
            raise InputError("The model uses no categorical or numeric feature.")
        self._describe(columns)
        self.probe = Probe(self.scorer, self.variables, self.typical)
        if not np.isfinite(self.probe.base).all():
            raise InputError("The model gives no prediction for a typical row of this data.")
        if not self.probe.is_termwise:
            rows = self.sample[:_CHECKED_ROWS]
            rows, names = np.where(np.isfinite(rows), rows, self.typical), self.probe.domain
            require_additive(
                self.probe.totals, rows, [v.name for v in names.attributes], self.scorer.tolerance
            )
        self.effects = self._trace(span(progress, 0.1, 0.7))
        self.means = np.zeros((len(self.effects), len(self.probe.base)))
        #: Variables x totals: the mean size of the contribution.
        self.importances = np.zeros_like(self.means)
        totals = np.zeros((len(self.sample), len(self.probe.base)))
        for index, effect in enumerate(self.effects):
            part = effect(self.sample[:, index])
            if np.isnan(part).any():  # such rows count as typical ones
                part = np.nan_to_num(part)
            totals += part
            self.means[index] = part.sum(axis=0) / len(part)
            self.importances[index] = np.abs(part - self.means[index]).sum(axis=0) / len(part)
        self.baseline = self.probe.base + self.means.sum(axis=0)
        self.sample_totals = totals + self.probe.base
        progress(0.8)
        self.largest_error = self.check(columns.data, self.values)

    def _describe(self, columns: Columns) -> None:
        self._numeric = np.array([variable.is_continuous for variable in self.variables])
        self.values, renamed = self._without_new_labels(columns.matrix(self.variables))
        self.notes = []
        if renamed:
            self.notes.append(
                f"Values that the model has not seen count as unknown, in {listed(renamed)}."
            )
        self._find_empty_categories()
        finite = self.values
        if (infinite := np.isinf(finite)).any():
            finite = np.where(infinite, np.nan, finite)
            n_rows = counted(infinite.any(axis=1).sum(), "row")
            self.notes.append(f"There is no prediction for {n_rows} with infinite values.")
        self.lows = np.nan_to_num(np.fmin.reduce(finite, axis=0))
        self.highs = np.nan_to_num(np.fmax.reduce(finite, axis=0))
        size = min(_SAMPLE_ROWS, max(500, _SAMPLE_CELLS // len(self.variables)))
        self.sample = np.asfortranarray(finite[_sample(len(finite), size)])
        ordered, known = np.sort(self.sample, axis=0), ~np.isnan(self.sample)
        self.whole = ((ordered == np.round(ordered)) | np.isnan(ordered)).all(axis=0)
        #: 3 x variables. They are values of the data, so that counts stay whole.
        ranks = (np.maximum(known.sum(axis=0) - 1, 0) * [[0.25], [0.5], [0.75]]).round()
        self.quartiles = np.take_along_axis(ordered, ranks.astype(np.intp), axis=0)
        self.quartiles = np.where(np.isnan(self.quartiles), self.lows, self.quartiles)
        self.typical = self.quartiles[1].copy()
        for index in np.flatnonzero(~self._numeric):
            counts = np.bincount(self.sample[known[:, index], index].astype(np.intp), minlength=1)
            self.typical[index] = counts.argmax() if self.variables[index].values else np.nan

    def _find_empty_categories(self) -> None:
        """Select Rows keeps a column's categories, and a model gives the empty ones some effect."""
        self.empty: dict[int, set[int]] = {}
        names = []
        for index in np.flatnonzero(~self._numeric).tolist():
            variable, column = self.variables[index], self.values[:, index]
            codes = column[~np.isnan(column)].astype(np.intp)
            empty = np.flatnonzero(np.bincount(codes, minlength=len(variable.values)) == 0).tolist()
            self.empty[index] = set(empty)
            if len(variable.values) - len(empty) > 1:  # a constant is not drawn at all
                names += [is_category(variable.name, variable.values[code]) for code in empty]
        if names:
            self.notes.append(
                f"No row has {listed(names, 3)}, so the data does not back the points there, "
                "and no comparison is given."
            )

    def _trace(self, progress: Progress) -> list[Effect]:
        def changes(owners: np.ndarray, values: np.ndarray) -> np.ndarray:
            return self.probe.changes(owners, values, progress)

        codes = [[*range(len(getattr(v, "values", ()))), np.nan] for v in self.variables]
        sizes = np.array([len(part) for part in codes])
        found = changes(np.repeat(np.arange(len(codes)), sizes), np.concatenate(codes))
        ends = np.cumsum(sizes) - 1
        self._unknown, self._noise = found[ends], 1e-13 * np.abs(self.probe.base).max()
        # A model of unknown form may bend anywhere, so it is also asked at values of the data.
        n_extra = 0 if self.probe.is_termwise else min(30, 400 // len(codes))
        seeds: dict[int, Sequence[float]] = {}
        for index in np.flatnonzero(self._numeric).tolist():
            low, high = self._range(index, float(self.lows[index]), float(self.highs[index]))
            extra = np.unique(self.sample[:, index]) if n_extra else np.empty(0)
            extra = extra[:: len(extra) // (n_extra + 1) + 1]
            seeds[index] = [low, high, *self.probe.cuts(index, low, high), *extra]
        curves = trace(changes, seeds, self._unknown, self._noise)
        return [
            curves.get(index) or Levels(found[end - size + 1 : end], found[end])
            for index, (size, end) in enumerate(zip(sizes, ends, strict=True))
        ]


def _sample(n_rows: int, size: int) -> np.ndarray:
    if n_rows <= size:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, size, replace=False))
