import numpy as np
import pytest
from Orange.data import Table
from scipy import stats

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.subgroups import SubgroupLearner, check_rules, supporting_factors
from orangecontrib.discovery.subgroups.distribution import distribution
from orangecontrib.discovery.subgroups.lesson import literals_lesson
from tests.helpers import make_table


def test_noise_is_rarely_significant():
    significant = 0
    for seed in range(60):
        random = np.random.default_rng(seed)
        columns = {f"x{i}": random.normal(size=100) for i in range(20)}
        data = make_table("y", **columns, y=random.choice(list("ab"), 100).tolist())
        model = SubgroupLearner(n_rules=3, max_conditions=2, beam_width=5)(data)
        significant += model.p_values(data, 19, random_state=seed + 100).min() <= 0.05
    assert significant <= 7  # 3 are expected, and 8 or more have a chance of 1%


def test_a_small_class_can_be_significant_beside_large_ones():
    random = np.random.default_rng(0)
    labels = ["rare"] * 8 + random.choice(list("ab"), 300).tolist()
    data = make_table("y", x=np.arange(308), z=random.normal(size=308), y=labels)
    model = SubgroupLearner(quality="wracc", n_rules=1)(data)
    assert model.rules[-1].target == "rare"
    assert model.p_values(data, 99)[-1] <= 0.05


def test_p_values_refuse_other_data():
    heart = Table("heart_disease")
    with pytest.raises(InputError, match="check_rules"):
        SubgroupLearner("1")(heart[:150]).p_values(heart[150:])


def test_checks_agree_with_scipy():
    heart = Table("heart_disease")
    model, test = SubgroupLearner("1", n_rules=3)(heart[:150]), heart[150:]
    checks, raw = check_rules(model, test), []
    for rule, check in zip(model.rules, checks, strict=True):
        table = stats.contingency.crosstab(rule.covers(test), test.Y).count
        raw.append(stats.fisher_exact(table, alternative="greater").pvalue)
        interval = stats.binomtest(table[1, 1], table[1].sum()).proportion_ci(method="wilson")
        assert (check.low, check.high) == pytest.approx(interval)
    assert checks[np.argmin(raw)].p_value == pytest.approx(3 * min(raw), rel=1e-6, abs=0)


def test_numeric_checks_agree_with_scipy():
    housing = Table("housing")
    model, test = SubgroupLearner("low", n_rules=1)(housing[::2]), housing[1::2]
    (check,), mask = check_rules(model, test), model.rules[0].covers(test)
    welch = stats.ttest_ind(test.Y[mask], test.Y[~mask], equal_var=False, alternative="less")
    assert check.p_value == pytest.approx(welch.pvalue, rel=1e-6, abs=0)
    interval = stats.ttest_1samp(test.Y[mask], 0).confidence_interval()
    assert (check.low, check.high) == pytest.approx(interval)


def test_supporting_factors_compare_true_positives_with_all_negatives():
    heart = Table("heart_disease")
    model = SubgroupLearner("1")(heart)
    rule, study = model.rules[0], model.study(heart)
    factors = {factor.variable.name: factor for factor in supporting_factors(study, rule)}
    assert not factors.keys() & {condition.variable.name for condition in rule.conditions}
    rate = heart.get_column("max HR")
    inside, outside = rate[rule.covers(heart) & (heart.Y == 1)], rate[heart.Y == 0]
    pooled = np.sqrt((inside.var(ddof=1) + outside.var(ddof=1)) / 2)
    assert factors["max HR"].effect == pytest.approx((inside.mean() - outside.mean()) / pooled)
    assert factors["gender"].value == "male"
    assert all(np.isnan(factor.p_value) for factor in factors.values())


def test_distributions_count_every_row():
    heart = Table("heart_disease")
    model = SubgroupLearner("1")(heart)
    rule, study = model.rules[0], model.study(heart)
    for variable in heart.domain.attributes:
        found = distribution(study, rule, variable)
        assert found.counts[[0, 2]].sum() + found.n_unknown == len(heart)
    assert found.counts[[1, 3]].sum(axis=1).tolist() == [rule.tp, rule.fp]


def test_relevancy_by_definition():
    study = SubgroupLearner().study(Table("heart_disease")[:40])
    lesson = literals_lesson(study, "1")
    positives, negatives = np.hsplit(lesson.table.holds, [lesson.n_positives])
    for index, marked in enumerate(lesson.table.overshadowed_by):
        as_good = (positives >= positives[index]).all(1) & (negatives <= negatives[index]).all(1)
        better = as_good & (lesson.table.holds != lesson.table.holds[index]).any(1)
        assert better[marked] if marked >= 0 else not better.any()
