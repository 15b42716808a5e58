"""The learner and the model of subgroup discovery."""

from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table, Variable

from ..core.columns import named
from ..core.errors import InputError
from ..core.literals import IDENTIFIERS
from ..core.progress import Progress, silent, span, step
from ..core.stored import Stored
from ..core.wording import amount, counted, listed
from .goal import Goal, Options
from .permutations import search_p_values
from .rules import Rule
from .search import discover
from .study import Study


class SubgroupModel(Stored, Model, package=__package__):
    """Rules, and a prediction from them: the average of those that cover a row.

    Attributes:
        rules: best first, or in the order that covering chose them, one target after another.
        notes: sentences about rows, columns and classes that the search could not use.
        proofs: after an exact search, per target: "proven", "proven on grid" or "stopped".
    """

    def __init__(
        self, study: Study, targets: Sequence[str], rules: Sequence[Rule], covered: np.ndarray
    ) -> None:
        used = dict.fromkeys(condition.variable for rule in rules for condition in rule.conditions)
        super().__init__(Domain(list(used), study.variable))
        self.name = "Subgroup Rules"
        self.rules = list(rules)
        self.targets = list(targets)
        self.options = asdict(study.options)
        self.notes: list[str] = []
        self.proofs: dict[str, str] = {}
        self.overall = study.outcome(np.ones(len(covered), bool))
        self.uncovered = self.overall if covered.all() else study.outcome(~covered)

    def with_rules(self, rules: Sequence[Rule], study: Study) -> "SubgroupModel":
        """Return a model like this one with other rules, such as edited ones beside its own."""
        covered = np.zeros(len(study.values), bool)
        for rule in rules:
            covered |= study.mask(rule.conditions)
        model = SubgroupModel(study, self.targets, rules, covered)
        model.name, model.notes, model.proofs = self.name, self.notes, self.proofs
        return model

    def study(self, data: Table) -> Study:
        """Return `data` prepared for this model's target and settings."""
        return Study(data, self.domain.class_var, Options(**self.options))

    def data_to_model_domain(self, data: Table, progress_callback: Any = None) -> Table:
        return data  # rules look their columns up themselves, by name and label

    def predict_storage(self, data: Table) -> np.ndarray:
        votes, n_votes = np.zeros((len(data), len(self.overall))), np.zeros(len(data))
        for rule in self.rules:
            if rule.size:
                mask = rule.covers(data)
                votes[mask] += self._estimate(rule.outcome)
                n_votes += mask
        votes[n_votes == 0] = self._estimate(self.uncovered)
        votes /= np.maximum(n_votes, 1)[:, None]
        return votes if self.domain.class_var.is_discrete else votes[:, 0]

    def _estimate(self, outcome: Sequence[float]) -> np.ndarray:
        if self.domain.class_var.is_continuous:
            return np.array(outcome)
        # Up to one row of the overall distribution keeps small subgroups from being certain.
        total = sum(self.overall)
        smoothed = np.add(outcome, np.multiply(self.overall, min(1 / total, 0.01)))
        return smoothed / smoothed.sum()

    def p_values(
        self,
        data: Table,
        n_permutations: int = 200,
        random_state: int = 0,
        progress_callback: Progress | None = None,
    ) -> np.ndarray:
        """Return for each rule the chance that a search of shuffled targets does as well.

        `data` must be the table that the rules were found in. An edited rule gets NaN.
        """
        if n_permutations < 1:
            raise InputError("n_permutations must be at least 1.")
        p_values = np.full(len(self.rules), np.nan)
        found = [index for index, rule in enumerate(self.rules) if not rule.edited]
        if not found:
            return p_values
        study = self.study(data)
        rules = [self.rules[index] for index in found]
        masks = [study.mask(rule.conditions) for rule in rules]
        for rule, mask in zip(rules, masks, strict=True):
            again = study.measure(rule.conditions, rule.target, mask)
            if not np.allclose([again.tp, again.fp], [rule.tp, rule.fp]):
                raise InputError(
                    "p_values needs the data that the rules were found in. "
                    "For other data use check_rules."
                )
        p_values[found] = search_p_values(
            study.grid(span(progress_callback, 0, 0.01)),
            [study.goal(target).outcome for target in self.targets],
            study.weight,
            study.options,
            [(self.targets.index(r.target), mask) for r, mask in zip(rules, masks, strict=True)],
            n_permutations,
            np.random.default_rng(random_state),
            span(progress_callback, 0.01, 1),
        )
        return p_values


class SubgroupLearner(Stored, Learner, package=__package__):
    """Finds short rules that describe groups unusually rich in a class, or high or low in a number.

    The default is the method of Gamberger and Lavrač (JAIR 17, 2002): a beam search for
    q_g = TP / (FP + g), with relevancy filtering and weighted covering.

    Args:
        target: a class value, or "high" or "low" for a numeric target; None for each in turn.
        quality: "qg", "wracc", "lift" or "binomial".
        max_conditions: the most conditions in a rule; an interval counts as two.
        n_rules: the most rules for each target.
        covering: discount the positives that earlier rules cover, so that the rules differ.
        generality: from 0 (small, pure subgroups) to 1 (large ones); sets g to suit the data.
        g: a fixed g, instead of `generality`.
        min_size: the fewest rows in a subgroup. None means 1% of the rows, at least 2, and less
            for a small class.
        negation: allow `!=`.
        exact: try every rule of up to three conditions that could beat the beam's.
        beam_width: how many rules are refined at each step.
        column: the name of the target column, if it is not the table's target.
    """

    __returns__ = SubgroupModel
    supports_weights = True
    supports_multiclass = False

    def __init__(
        self,
        target: str | None = None,
        quality: str = "qg",
        max_conditions: int = 3,
        n_rules: int = 10,
        covering: bool = True,
        generality: float = 0.5,
        g: float | None = None,
        min_size: float | None = None,
        negation: bool = True,
        exact: bool = False,
        beam_width: int = 20,
        column: str | None = None,
        preprocessors: Any = None,
    ) -> None:
        super().__init__(preprocessors)
        self.name = "Subgroup Rules"
        self.target, self.column = target, column
        self.quality, self.generality, self.g = quality, generality, g
        self.max_conditions, self.min_size, self.negation = max_conditions, min_size, negation
        self.n_rules, self.covering = n_rules, covering
        self.exact, self.beam_width = exact, beam_width

    def incompatibility_reason(self, domain: Domain) -> str | None:
        try:
            self._target_variable(domain)
        except InputError as error:
            return str(error)
        return None

    def _target_variable(self, domain: Domain) -> Variable:
        if self.column is None and domain.class_var is None:
            raise InputError("The data must have one target, or the target column must be named.")
        variable = domain.class_var if self.column is None else named(domain, self.column)
        if not variable.is_primitive():
            raise InputError(f"'{variable.name}' holds text; a target is categorical or numeric.")
        return variable

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> SubgroupModel:
        return self.search(self.study(data), span(progress_callback))

    def study(self, data: Table) -> Study:
        """Return `data` prepared for this learner's target and settings."""
        options = Options(**{field.name: getattr(self, field.name) for field in fields(Options)})
        data = self.preprocess(data)
        return Study(data, self._target_variable(data.domain), options)

    def search(self, study: Study, progress: Progress = silent) -> SubgroupModel:
        """Return the model for prepared data."""
        targets = study.targets(None if self.target is None else str(self.target))
        if not study.features:
            raise InputError("The data has no features to make rules from, only targets and metas.")
        grid = study.grid(span(progress, 0, 0.1))
        rules, notes, proofs = [], data_notes(study), {}
        covered = np.zeros(grid.n_rows, bool)
        for index, target in enumerate(targets):
            goal = study.goal(target)
            report = step(span(progress, 0.1, 1), index, len(targets))
            subgroups, proof = discover(grid, goal, study.spell, report)
            found = []
            for mask, wordings in subgroups:
                first, *others = [tuple(map(study.condition, bounds)) for bounds in wordings]
                found.append(study.measure(first, target, mask, others))
                covered |= mask
            rules += found if self.covering else sorted(found, key=_by_quality)
            notes += _target_notes(study.variable, target, goal, len(found))
            if proof and found:
                proofs[target] = proof
        model = SubgroupModel(study, targets, rules, covered)
        model.name, model.notes, model.proofs = self.name, list(dict.fromkeys(notes)), proofs
        return model


def _by_quality(rule: Rule) -> float:
    return -float(f"{rule.quality:.12g}")  # rounded, so that ties keep the search's order


def data_notes(study: Study) -> list[str]:
    notes = []
    if n_left_out := len(study.usable) - len(study.values):
        reason = " or a weight of zero" if study.data.has_weights() else ""
        rows = counted(n_left_out, "row")
        notes.append(f"Left out: {rows} with an unknown '{study.variable.name}'{reason}.")
    skipped = np.flatnonzero(study.grid().arrays.kinds == IDENTIFIERS)
    if len(skipped):
        names = listed([study.features[column].name for column in skipped])
        notes.append(f"Left out as identifiers, which name rows and describe no group: {names}.")
    return notes


def _target_notes(variable: Variable, target: str, goal: Goal, n_found: int) -> list[str]:
    subject = f"{target} '{variable.name}'" if goal.numeric else f"class '{target}'"
    n_positive_rows = int(goal.masses.positive.sum())
    if not goal.searchable:
        if goal.numeric or n_positive_rows:
            return [f"All rows have the same '{variable.name}', so no group can stand out."]
        return [f"No rules for {subject}: it has no rows."]
    if not n_found:
        return [
            f"No rules for {subject}: no group of at least {amount(np.ceil(goal.min_size))} rows "
            "stands out. Lower the minimum size, allow more conditions or add columns."
        ]
    if n_positive_rows == 1:
        return [f"There is only one row of {subject}, so its rules describe that row, not a group."]
    return []
