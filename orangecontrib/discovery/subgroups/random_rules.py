"""The learner and the model of Random Rules, a vote of many short randomised rules."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable
from Orange.preprocess.score import LearnerScorer
from scipy.special import softmax

from ..core.blas import serial_blas
from ..core.columns import named, values_of
from ..core.errors import InputError
from ..core.literals import BELOW
from ..core.progress import Progress, span
from ..core.stored import Stored
from ..core.threads import share_out
from .boosting import NO_LITERAL
from .committee import DEFAULT_CONDITIONS, DEFAULT_TEAMS, N_FOLDS, Ballot, Committee
from .goal import MAX_CONDITIONS, Options
from .learner import data_notes
from .rules import HIGH, LOW, Condition, Rule
from .study import MAX_CLASSES, Study
from .thresholds import Bound

MAX_TEAMS = 100

_LEADING_RULES = 5  # of each team
_ROWS_PER_JOB = 2000


def study_for_prediction(data: Table, column: str | None = None) -> Study:
    """Return `data` prepared for predicting its target, or else the column with this name."""
    if column is None and data.domain.class_var is None:
        raise InputError("The data must have one target. Set it with Select Columns.")
    variable = data.domain.class_var if column is None else named(data.domain, column)
    if not variable.is_primitive():
        raise InputError(f"'{variable.name}' holds text; a target is categorical or numeric.")
    if variable.is_discrete and len(variable.values) > MAX_CLASSES:
        raise InputError(
            f"'{variable.name}' has {len(variable.values):,} values, and at most {MAX_CLASSES} "
            "classes can be told apart. Merge classes or choose another target."
        )
    study = Study(data, variable, Options())
    if not study.features:
        raise InputError("The data has no features to predict from, only targets and metas.")
    return study


def count_classes(variable: Variable) -> int:
    """Return the number of classes, or 0 for a numeric target."""
    return len(variable.values) if variable.is_discrete else 0


class RandomRulesModel(Stored, Model, package=__package__):
    """The rules and their votes. It keeps thresholds, but no training row.

    Attributes:
        n_rules: how many rules vote.
        expected_accuracy: the share of training rows that the rules which never saw them predict
            rightly; for a numeric target, R² of those predictions.
        notes: sentences about rows and columns that were left out.
    """

    def __init__(self, study: Study, committee: Committee) -> None:
        used, ballot = committee.ballot.compact()
        super().__init__(Domain([study.features[column] for column in used], study.variable))
        self.name = "Random Rules"
        self.start = np.mean([team.start for team in committee.teams], axis=0)
        self.tests, self.thresholds = ballot.tests, ballot.thresholds
        self.votes = ballot.votes / len(committee.teams)
        self.n_rules = len(self.votes)
        self.expected_accuracy = _accuracy(study, committee.out_of_bag)
        self.notes = data_notes(study)

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        return data  # columns are looked up by name, and values by label

    def predict_storage(self, data: Table) -> np.ndarray:
        ballot, matrix = Ballot(self.tests, self.thresholds, self.votes), self._matrix(data)

        def count(first: int) -> np.ndarray:
            return ballot.tally(matrix[first : first + _ROWS_PER_JOB].T)

        totals = np.vstack(share_out(count, range(0, max(len(data), 1), _ROWS_PER_JOB)))
        if self.domain.class_var.is_continuous:
            return self.start[0] + totals[:, 0]
        return softmax(self.start + totals, axis=1)

    def _matrix(self, data: Table) -> np.ndarray | sp.spmatrix:
        features = self.domain.attributes
        if data.is_sparse() and all(_is_plain_feature(data.domain, f) for f in features):
            return data.X.tocsr()[:, [data.domain.index(feature) for feature in features]]
        columns = [values_of(data, feature) for feature in features]
        return np.array(columns, float).reshape(len(features), len(data)).T


def _is_plain_feature(domain: Domain, variable: Variable) -> bool:
    if variable not in domain or not 0 <= domain.index(variable) < len(domain.attributes):
        return False
    return variable.is_continuous or domain[variable].values == variable.values


def _accuracy(study: Study, totals: np.ndarray) -> float:
    values, weight = study.values, study.weight
    if study.variable.is_discrete:
        return float(np.average(totals.argmax(axis=1) == values, weights=weight))
    spread = weight @ (values - np.average(values, weights=weight)) ** 2
    return float(1 - weight @ (values - totals[:, 0]) ** 2 / spread) if spread else np.nan


class Assessment(NamedTuple):
    """A model, and what its training rows say of it.

    Attributes:
        out_of_bag: class probabilities, or one number, for each of `study.values`.
        importance: for each of `study.features`, how much the out-of-bag squared error grows when
            it is shuffled, as a share of the error of a guess without features.
        rules: the first rules of each team, the most influential first, with their figures.
    """

    model: RandomRulesModel
    study: Study
    out_of_bag: np.ndarray
    importance: np.ndarray
    rules: list[Rule]


class RandomRulesLearner(Stored, Learner, LearnerScorer, package=__package__):
    """Predicts a class or a number by a weighted vote of short rules with random attributes.

    The rules come in teams. Each team learns by gradient boosting without a fifth
    of the rows, which then tell how well it predicts and how many rules it needs. This follows the
    outputs of the handbook's Random Rules, whose algorithm is not published.

    Args:
        n_teams: from 5, so that every row is left out by some team, to 100.
        max_conditions: the most conditions in a rule.
    """

    __returns__ = RandomRulesModel
    supports_weights = True
    supports_sparse_data = True
    feature_type = class_type = Variable

    def __init__(
        self,
        n_teams: int = DEFAULT_TEAMS,
        max_conditions: int = DEFAULT_CONDITIONS,
        random_state: int = 0,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.name = "Random Rules"
        self.n_teams, self.max_conditions = n_teams, max_conditions
        self.random_state = random_state

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return None if domain.class_var is not None else "The data must have one target."

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> RandomRulesModel:
        return self._fit(data, None, span(progress_callback))[0]

    @serial_blas()
    def _fit(
        self, data: Table, column: str | None, progress: Progress
    ) -> tuple[RandomRulesModel, Study, Committee]:
        for name, low, high in (
            ("n_teams", N_FOLDS, MAX_TEAMS),
            ("max_conditions", 1, MAX_CONDITIONS),
        ):
            if getattr(self, name) not in range(low, high + 1):
                raise InputError(f"{name} must be a whole number from {low} to {high}.")
        study = study_for_prediction(self.preprocess(data), column)
        committee = Committee(
            study.grid(span(progress, 0, 0.05)),
            study.values,
            count_classes(study.variable),
            study.weight,
            int(self.n_teams),
            int(self.max_conditions),
            random_state=self.random_state,
            progress=span(progress, 0.05, 1),
        )
        model = RandomRulesModel(study, committee)
        model.name = self.name
        return model, study, committee

    def assess(
        self, data: Table, column: str | None = None, progress_callback: Progress | None = None
    ) -> Assessment:
        """Fit, and measure the attributes' importance too. `column` names another target."""
        model, study, committee = self._fit(data, column, span(progress_callback, 0, 0.8))
        importance = committee.importance(study.matrix, span(progress_callback, 0.8, 0.95))
        rules = _leading_rules(study, committee, span(progress_callback, 0.95, 1))
        totals = committee.out_of_bag
        predicted = softmax(totals, axis=1) if study.variable.is_discrete else totals
        return Assessment(model, study, predicted, importance, rules)

    def score(self, data: Table) -> tuple[np.ndarray, tuple[Variable, ...]]:
        """Return the attributes' importance, as Rank asks for it."""
        assessment = self.assess(data)
        return assessment.importance, tuple(assessment.study.features)


def _leading_rules(study: Study, committee: Committee, progress: Progress) -> list[Rule]:
    """Return each team's first rules, as rules for the class that they vote for most."""
    ballot = committee.ballot
    numbers = np.flatnonzero(np.arange(len(ballot.votes)) % committee.n_rules < _LEADING_RULES)
    influence: dict[Rule, float] = {}
    for done, (tests, thresholds, votes) in enumerate(zip(*ballot.only(numbers), strict=True)):
        progress(done / len(numbers))
        if conditions := _conditions(study, tests, thresholds):
            if study.variable.is_discrete:
                target = study.variable.values[votes.argmax()]
            else:
                target = HIGH if votes[0] > 0 else LOW
            rule = replace(study.measure(conditions, target), quality=0.0)
            influence[rule] = influence.get(rule, 0.0) + np.abs(votes).max() * rule.size
    return sorted(influence, key=lambda rule: -influence[rule])


def _conditions(study: Study, tests: np.ndarray, thresholds: np.ndarray) -> list[Condition]:
    """Return a rule's conditions by column. A later cut replaces a looser one before it."""
    bounds = {
        (column, operator, 0 if operator >= BELOW else value): value
        for (column, operator), value in zip(tests.tolist(), thresholds, strict=True)
        if column != NO_LITERAL
    }
    return [
        study.condition(_rounded(study, Bound(*key[:2], bounds[key]))) for key in sorted(bounds)
    ]


def _rounded(study: Study, bound: Bound) -> Bound:
    """Return a bound with the roundest threshold that covers the same training rows."""
    column, operator, threshold = bound
    if operator < BELOW:
        return bound
    values = values_of(study.data, study.features[column])[study.usable]
    values = values[~np.isnan(values)]
    is_low = values < threshold if operator == BELOW else values <= threshold
    low, high = values[is_low].max(initial=-np.inf), values[~is_low].min(initial=np.inf)
    return Bound(column, operator, study.spell(column, float(low), float(high), operator))
