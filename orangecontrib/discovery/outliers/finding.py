"""Finding the exceptions of a table."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.blas import serial_blas
from ..core.errors import InputError
from ..core.literals import IDENTIFIERS
from ..core.progress import Progress, span
from ..core.wording import counted, listed
from ..subgroups.learner import data_notes
from ..subgroups.random_rules import study_for_prediction
from ..subgroups.study import Study
from .identity import row_keys
from .judges import Opinion, given_judges, own_judges, tamed
from .saturation import MIN_CLASS
from .space import Points, as_points
from .steps import Step, check_size, filter_by_saturation
from .twins import Twins
from .verdict import Verdict, judge_classes, judge_numbers, score_outvoted

JUDGES, SATURATION = METHODS = ("judges", "saturation")
MIN_ROWS = 6
RELIABLE_SKILL = 1 / 3


@dataclass(frozen=True, eq=False)
class Exceptions:
    """How badly each row fits its target. Arrays have a value per row of the data.

    `dataclasses.replace(found, threshold=0.8)` gives the result at another threshold.

    Attributes:
        scores: higher for rows that fit worse, and NaN for rows without a target.
        threshold: rows with a higher score are `flagged`.
        expected: (rows, classes) probabilities, or (rows, 1) numbers, from the features alone.
        n_conflicts: how many rows have the same features and another target.
        skill: the share of a blind guess's squared error that the judges avoid.
        accuracy: the share of rows whose class the judges predict; NaN for a numeric target.
        say: each judge's name and share of the verdict.
        steps: the rounds of the saturation filter.
        notes: sentences about rows, columns and classes that could not be judged.
    """

    scores: np.ndarray
    threshold: float
    method: str
    expected: np.ndarray = field(repr=False)
    n_conflicts: np.ndarray = field(repr=False)
    skill: float
    accuracy: float
    say: list[tuple[str, float]]
    steps: list[Step] = field(repr=False)
    notes: list[str]
    study: Study = field(repr=False)
    points: Points = field(repr=False)  # of the study's rows

    @property
    def flagged(self) -> np.ndarray:
        """Which rows are exceptions."""
        return self.scores > self.threshold

    @property
    def reliable(self) -> bool:
        """Whether the features predict the target well enough for a misfit to mean much."""
        return self.skill >= RELIABLE_SKILL

    @property
    def recorded(self) -> np.ndarray:
        """The target: class indices or numbers."""
        return _in_data(self.study, self.study.values, np.nan)

    @property
    def alternative(self) -> np.ndarray:
        """The likeliest class other than the row's own, or the predicted number."""
        if self.study.variable.is_continuous:
            return self.expected[:, 0]
        own = self.recorded[:, None] == np.arange(self.expected.shape[1])
        return np.where(self.study.usable, np.where(own, -1, self.expected).argmax(axis=1), np.nan)

    @property
    def suggested(self) -> np.ndarray:
        """The `alternative` for exceptions, and their own target for the other rows."""
        return np.where(self.flagged, self.alternative, self.recorded)

    @property
    def ranking(self) -> np.ndarray:
        """The numbers of the judged rows, the worst fit first."""
        return np.argsort(-self.scores, kind="stable")[: len(self.study.values)]


@serial_blas()
def find_exceptions(
    data: Table,
    learners: Sequence[Learner] = (),
    method: str = JUDGES,
    column: str | None = None,
    random_state: int = 0,
    progress_callback: Progress | None = None,
) -> Exceptions:
    """Score each row by how much its class, or numeric target, disagrees with its features.

    Args:
        learners: judges to use instead of Random Rules, a linear model and similar rows.
        method: "judges", or "saturation" for the handbook's filter.
        column: the name of the target column, if it is not the table's target.

    >>> found = find_exceptions(Table("heart_disease"))
    >>> found.scores.shape, bool(found.flagged.mean() < 0.1)
    ((303,), True)
    """
    study, progress = _prepare(data, method, column), span(progress_callback)
    grid = study.grid(span(progress, 0, 0.02))
    kinds = zip(study.features, grid.arrays.kinds, strict=True)
    features = [feature for feature, kind in kinds if kind != IDENTIFIERS]
    twins = Twins(
        row_keys(data, features, span(progress, 0.02, 0.04))[study.usable],
        row_keys(data, [study.variable])[study.usable],
        study.variable.is_discrete,
    )
    rows = twins.originals(grid, span(progress, 0.04, 0.05))
    if len(rows) < MIN_ROWS:
        raise InputError(
            f"At least {MIN_ROWS} different rows with a known '{study.variable.name}' are needed "
            f"to judge one by the others, and the data has {len(rows)}."
        )
    points = as_points(grid, study.matrix, study.n_values, span(progress, 0.05, 0.1))
    judging = span(progress, 0.1, 0.95 if method == JUDGES else 0.2)
    if learners:
        opinions = given_judges(study, rows, learners, random_state, judging)
    else:
        opinions = own_judges(study, rows, points[rows], random_state, judging)
    verdict = _verdict(study, rows, opinions, span(judging, 1, 1))
    scores, threshold = twins.shared(rows, verdict.scores[:, None])[:, 0], verdict.threshold
    scores[twins.outvoted] = np.maximum(scores[twins.outvoted], score_outvoted(twins.margins))
    steps: list[Step] = []
    if method == SATURATION:
        order = np.argsort(twins.groups, kind="stable")
        scores, threshold, steps = filter_by_saturation(study, order, span(progress, 0.2, 1))
    expected, is_class = twins.shared(rows, verdict.expected), study.variable.is_discrete
    expected[twins.outvoted] = study.values[twins.winners, None] == np.arange(expected.shape[1])
    return Exceptions(
        _in_data(study, scores, np.nan),
        threshold,
        method,
        _in_data(study, expected, np.nan),
        _in_data(study, twins.n_conflicts, 0),
        _skill(study, expected),
        float(np.mean(expected.argmax(axis=1) == study.values)) if is_class else np.nan,
        [(opinion.judge, float(say)) for opinion, say in zip(opinions, verdict.say, strict=True)],
        steps,
        data_notes(study) + _class_notes(study, method, verdict.unrecognised),
        study,
        points,
    )


def _prepare(data: Table, method: str, column: str | None) -> Study:
    if method not in METHODS:
        raise InputError(f"method must be one of {listed(METHODS)}, not {method!r}.")
    if column is None and data.domain.class_var is None:
        raise InputError(
            "Exceptions are rows that do not fit their target, and the data has no single target. "
            "Name a column, or use Orange's Outliers to find rows that are unusual in themselves."
        )
    study = study_for_prediction(data, column)
    if study.values.min() == study.values.max():
        raise InputError(
            f"All rows have the same '{study.variable.name}', so none can be an exception. "
            "Choose another target, or use Orange's Outliers."
        )
    if method == SATURATION:
        check_size(study)
    return study


def _verdict(
    study: Study, rows: np.ndarray, opinions: list[Opinion], progress: Progress
) -> Verdict:
    values, said = study.values[rows], np.array([opinion.values for opinion in opinions])
    if study.variable.is_continuous:
        return judge_numbers(said[..., 0], values, tamed(values))
    present, labels = np.unique(values.astype(np.intp), return_inverse=True)
    trust = np.array([opinion.trust for opinion in opinions])
    verdict = judge_classes(said[..., present], trust, labels, progress)
    expected = np.zeros(said.shape[1:])
    expected[:, present] = verdict.expected
    return verdict._replace(expected=expected, unrecognised=present[verdict.unrecognised].tolist())


def _in_data(study: Study, values: np.ndarray, otherwise: float) -> np.ndarray:
    """Return values of the study's rows as values of the data's."""
    spread = np.full((len(study.usable), *values.shape[1:]), otherwise)
    spread[study.usable] = values
    return spread


def _skill(study: Study, expected: np.ndarray) -> float:
    if study.variable.is_continuous:
        truth = tamed(study.values)[:, None]
    else:
        truth = study.values[:, None] == np.arange(expected.shape[1])
    return float(1 - ((truth - expected) ** 2).sum() / ((truth - truth.mean(axis=0)) ** 2).sum())


def _class_notes(study: Study, method: str, unrecognised: list[int]) -> list[str]:
    if study.variable.is_continuous:
        return []
    names = study.variable.values
    counts = np.bincount(study.values.astype(np.intp), minlength=len(names))
    notes = []
    if empty := [name for name, count in zip(names, counts, strict=True) if not count]:
        notes.append(f"No row has the class {listed(empty)}.")
    reason = "too few, or too like the others, to be recognised"
    if method == SATURATION:
        unrecognised = np.flatnonzero((counts > 0) & (counts < MIN_CLASS)).tolist()
        reason = f"fewer than {MIN_CLASS} to a class"
    if unrecognised:
        classes = listed([names[label] for label in unrecognised])
        rows = counted(counts[unrecognised].sum(), "row")
        notes.append(f"Not flagged: {rows} of {classes}, {reason}.")
    return notes
