"""Evidence beyond a rule's own figures: a test on separate data, and supporting factors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import Table, Variable
from scipy import stats

from ..core.columns import values_of
from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.stats import effective_size, fisher_greater, holm, wilson_interval
from .learner import SubgroupModel
from .rules import Rule
from .study import Study

MAX_FACTORS = 15
MIN_EFFECT = 0.2  # "small" in Cohen's terms


class Check(NamedTuple):
    """A rule on separate data: its figures there, the 95% interval of its precision (or mean, for
    a numeric target), and a one-sided p-value corrected for the number of rules."""

    rule: Rule
    low: float
    high: float
    p_value: float


def check_rules(model: SubgroupModel, test_data: Table) -> list[Check]:
    """Test each rule against the other rows of `test_data`: Fisher's test, or Welch's for means."""
    study = model.study(test_data)
    checks = []
    for rule in model.rules:
        mask = study.mask(rule.conditions)
        there = study.measure(rule.conditions, rule.target, mask, edited=rule.edited)
        outcome = study.goal(rule.target).outcome
        n_rows = effective_size(study.weight[mask])
        if study.variable.is_discrete:
            low, high = wilson_interval(there.precision * n_rows, n_rows)
            p_value = _share_test(outcome, study.weight, mask, ~mask)
        else:
            mean, spread, _ = _summary(study.values, study.weight * mask)
            margin = stats.t.ppf(0.975, n_rows - 1) * spread / n_rows**0.5 if n_rows > 1 else np.nan
            low, high = np.array([mean - margin, mean + margin])
            p_value = _mean_test(outcome, study.weight, mask, ~mask)
        checks.append(Check(there, float(low), float(high), p_value))
    # A rule that could not be tested still counts among the tests.
    corrected = holm(np.nan_to_num([check.p_value for check in checks], nan=1.0))
    return [
        check if np.isnan(check.p_value) else check._replace(p_value=float(p_value))
        for check, p_value in zip(checks, corrected, strict=True)
    ]


class Factor(NamedTuple):
    """A feature on which a rule's true positives differ from all negatives.

    `inside` and `outside` are their means or, if `value` is a label, their shares of that value.
    `effect` is the difference in standard deviations.
    """

    variable: Variable
    value: str | None
    inside: float
    outside: float
    effect: float
    p_value: float = np.nan


def supporting_factors(
    study: Study, rule: Rule, test: Study | None = None, progress: Progress = silent
) -> list[Factor]:
    """Return the features outside the rule with the largest effects.

    Only separate data gives p-values: the search chose the rule's rows by these same features.
    """
    inside, outside = _groups(study, rule)
    grid = study.grid()
    in_rule = {condition.variable.name for condition in rule.conditions}
    factors = []
    for column, feature in enumerate(study.features):
        progress(column / len(study.features))
        if feature.name not in in_rule:
            values = np.ascontiguousarray(grid.values(column))
            factors.append(_factor(feature, values, study.weight * inside, study.weight * outside))
    factors = [factor for factor in factors if abs(factor.effect) >= MIN_EFFECT]
    factors = sorted(factors, key=lambda factor: -abs(factor.effect))[:MAX_FACTORS]
    return factors if test is None else _tested(factors, test, rule)


def _groups(study: Study, rule: Rule) -> tuple[np.ndarray, np.ndarray]:
    positive = study.goal(rule.target).masses.positive
    return study.mask(rule.conditions) & positive, ~positive


def _factor(
    feature: Variable, values: np.ndarray, inside: np.ndarray, outside: np.ndarray
) -> Factor:
    """Compare two groups, each given as a weight per row."""
    label = None
    if feature.is_discrete and feature.values:
        n_values = len(feature.values)
        codes = np.nan_to_num(values, nan=n_values).astype(np.intp)
        counts = [np.bincount(codes, group, n_values + 1)[:-1] for group in (inside, outside)]
        commoner = int(np.argmax(counts[0] * counts[1].sum() - counts[1] * counts[0].sum()))
        label, values = (
            feature.values[commoner],
            np.where(np.isnan(values), np.nan, codes == commoner),
        )
    (mean, spread, _), (other_mean, other_spread, _) = (
        _summary(values, group) for group in (inside, outside)
    )
    pooled, difference = ((spread**2 + other_spread**2) / 2) ** 0.5, mean - other_mean
    noise = 1e-9 * (abs(mean) + abs(other_mean))
    if abs(difference) <= noise:
        effect = 0.0
    else:
        effect = np.copysign(np.inf, difference) if pooled <= noise else difference / pooled
    return Factor(feature, label, mean, other_mean, float(effect))


def _tested(factors: Sequence[Factor], test: Study, rule: Rule) -> list[Factor]:
    inside, outside = _groups(test, rule)
    p_values = []
    for factor in factors:
        try:
            values = values_of(test.data, factor.variable)[test.usable]
        except InputError:  # the test data need only have the rules' columns
            p_values.append(np.nan)
            continue
        groups = inside & np.isfinite(values), outside & np.isfinite(values)
        if factor.value is None:
            p_values.append(_mean_test(values * np.sign(factor.effect), test.weight, *groups))
        else:
            hits = values == factor.variable.values.index(factor.value)
            p_values.append(_share_test(hits, test.weight, *groups))
    return [f._replace(p_value=float(p)) for f, p in zip(factors, holm(p_values), strict=True)]


def _summary(values: np.ndarray, weight: np.ndarray) -> tuple[float, float, float]:
    """Return the mean, standard deviation and effective size of the known, weighted values."""
    counted = np.isfinite(values) & (weight > 0)
    values, weight = values[counted], weight[counted]
    n_rows = effective_size(weight)
    if n_rows < 1 + 1e-9:
        return float(values[0]) if len(values) else np.nan, np.nan, n_rows
    weight = weight / weight.sum()
    mean = float(values @ weight)
    return mean, float((values - mean) ** 2 @ weight * n_rows / (n_rows - 1)) ** 0.5, n_rows


def _share_test(hits: np.ndarray, weight: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """Return the p-value for hits being commoner in one group than in the other."""
    if not (one.any() and other.any()):
        return np.nan
    sizes = [round(effective_size(weight[group])) for group in (one, other)]
    n_hits = [
        round(size * np.average(hits[group], weights=weight[group]))
        for size, group in zip(sizes, (one, other), strict=True)
    ]
    return float(fisher_greater(n_hits[0], sizes[0], sum(n_hits), sum(sizes)))


def _mean_test(values: np.ndarray, weight: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """Return the p-value for one group's mean being above the other's."""
    first, second = _summary(values, weight * one), _summary(values, weight * other)
    if not first[1] + second[1] > 0:
        return np.nan
    return float(
        stats.ttest_ind_from_stats(*first, *second, equal_var=False, alternative="greater").pvalue
    )
