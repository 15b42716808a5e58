"""The fast search against trying every rule."""

from itertools import combinations

import numpy as np
import pytest

from orangecontrib.discovery.subgroups import Condition, SubgroupLearner, search
from orangecontrib.discovery.subgroups.rules import covered_by
from tests.helpers import make_table, yes_no

QUALITIES = ("qg", "wracc", "lift", "binomial")


def random_table(seed):
    random = np.random.default_rng(seed)
    n = int(random.integers(12, 50))

    def with_gaps(values):
        return [None if random.random() < 0.1 else value for value in values.tolist()]

    numeric = seed % 3 == 2
    return make_table(
        "y",
        weights=random.uniform(0.5, 3, n) if seed % 2 else None,
        a=with_gaps(random.integers(0, 5, n)),
        b=with_gaps(random.integers(-2, 3, n) / 4),
        c=with_gaps(random.choice(list("pqr"), n)),
        d=with_gaps(random.choice(list("uv"), n)),
        y=random.normal(size=n) if numeric else ["yes", "no", *yes_no(random.random(n - 2) < 0.4)],
    ), ("high" if numeric else "yes")


def all_masks(data, depth):
    masks = []
    for variable in data.domain.attributes:
        column = data.get_column(variable)
        values = np.unique(column[~np.isnan(column)])
        if variable.is_discrete:
            masks += [column == v for v in values] + [(column < v) | (column > v) for v in values]
        else:
            masks += [column <= v for v in values[:-1]] + [column > v for v in values[:-1]]
    rules = (rule for length in range(1, depth + 1) for rule in combinations(masks, length))
    return np.array([np.all(rule, axis=0) for rule in rules])


def qualities(data, masks, measure, g):
    """The textbook formulas."""
    weight = data.W if data.has_weights() else np.ones(len(data))
    mean = np.average(data.Y, weights=weight)
    size = masks @ weight
    shift = masks @ (weight * data.Y) / size - mean
    if measure == "wracc":
        return size / weight.sum() * shift
    if measure == "binomial":
        return shift * np.sqrt(size / np.average((data.Y - mean) ** 2, weights=weight))
    if data.domain.has_discrete_class:
        tp = masks @ (weight * data.Y)
        return 1 + shift / mean if measure == "lift" else tp / (size - tp + g)
    distance = (data.Y - mean) / np.average(abs(data.Y - mean), weights=weight) * weight
    above, below = masks @ distance.clip(min=0), masks @ -distance.clip(max=0)
    return shift if measure == "lift" else above / (below + g)


@pytest.mark.parametrize("measure", QUALITIES)
@pytest.mark.parametrize("seed", range(18))
def test_exact_search_finds_the_best_rule(seed, measure):
    data, target = random_table(seed)
    depth = 3 if seed < 12 else seed % 2 + 1
    masks = all_masks(data, depth)
    masks = masks[masks @ (data.W if data.has_weights() else np.ones(len(data))) >= 4]
    masks = masks[qualities(data, masks, "wracc", 2) > 1e-9]
    # A beam of one leaves the work to the exact search.
    model = SubgroupLearner(
        target, measure, depth, 3, covering=False, g=2, min_size=4, exact=True, beam_width=1
    )(data)
    assert model.rules[0].quality == pytest.approx(qualities(data, masks, measure, 2).max())
    assert model.proofs == {target: "proven"}


@pytest.mark.parametrize("covering", [False, True])
@pytest.mark.parametrize("seed", range(24))
def test_rules_have_true_figures_and_read_well(seed, covering):
    data, target = random_table(seed)
    measure = QUALITIES[seed // 6]
    rules = SubgroupLearner(target, measure, covering=covering, g=2)(data).rules
    masks = np.array([rule.covers(data) for rule in rules])
    np.testing.assert_allclose([r.quality for r in rules], qualities(data, masks, measure, 2))
    assert len({mask.tobytes() for mask in masks}) == len(rules)
    for rule, mask in zip(rules, masks, strict=True):
        assert rule.size == pytest.approx(data.W[mask].sum() if seed % 2 else mask.sum())
        bounds = [(c.variable, c.operator) for c in rule.conditions if c.operator != "!="]
        assert len(set(bounds)) == len(bounds)
        for fewer in combinations(rule.conditions, len(rule.conditions) - 1):
            assert (covered_by(fewer, data) != mask).any()
        for other in rule.equivalents:
            np.testing.assert_equal(covered_by(other, data), mask)


@pytest.mark.parametrize("seed", range(6))
def test_sparse_data_gives_the_same_rules(seed):
    data, target = random_table(seed)
    dense, sparse = (SubgroupLearner(target)(table).rules for table in (data, data.to_sparse()))
    assert list(map(str, dense)) == list(map(str, sparse))


def test_a_weight_counts_as_repeated_rows():
    data, _ = random_table(0)
    times = np.random.default_rng(0).integers(0, 4, len(data))
    repeated, weighted = data[np.repeat(np.arange(len(data)), times)], data.copy()
    with weighted.unlocked():
        weighted.W = times.astype(float)
    one, other = (
        SubgroupLearner("yes", covering=False)(table).rules for table in (repeated, weighted)
    )
    assert [(str(r), r.tp, r.fp) for r in one] == [(str(r), r.tp, r.fp) for r in other]


def test_thresholds_are_exact_beyond_the_bins():
    random = np.random.default_rng(0)
    a, b = random.permutation(5000), random.permutation(5000)
    data = make_table("y", a=a, b=b, y=yes_no((a > 1234) & (b < 3777)))
    (rule,) = SubgroupLearner("yes")(data).rules
    assert (rule.recall, rule.precision, len(rule.conditions)) == (1, 1, 2)


def test_work_split_over_threads_finds_a_planted_rule():
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.integers(0, 10, 4000) for i in range(600)}
    data = make_table("y", **columns, y=yes_no((columns["x7"] > 4) & (columns["x590"] < 3)))
    assert str(SubgroupLearner("yes", n_rules=1)(data).rules[0]) == "x7 > 4 and x590 < 3"


def test_covering_reaches_the_second_group():
    x = np.arange(200)
    data = make_table("y", x=x, y=yes_no(((x < 80) & (x % 7 > 0)) | (x >= 170)))
    rules = SubgroupLearner("yes", n_rules=2, generality=0.7)(data).rules
    assert sorted(map(str, rules)) == ["x < 80", "x > 169"]


def test_exact_search_owns_up_to_its_limits(monkeypatch):
    random = np.random.default_rng(0)
    data = make_table("y", x=random.random(3000), y=yes_no(random.random(3000) < 0.5))
    learner = SubgroupLearner("yes", max_conditions=2, n_rules=1, exact=True)
    assert learner(data).proofs == {"yes": "proven on grid"}
    monkeypatch.setattr(search, "EXACT_BUDGET", 1000)
    assert learner(data).proofs == {"yes": "stopped"}


def test_an_unknown_value_satisfies_no_condition():
    data = make_table(c=["a", "b", None], x=[1, 2, None])
    assert Condition(data.domain["c"], "!=", "a").covers(data).tolist() == [False, True, False]
    assert Condition(data.domain["x"], "<", 9.0).covers(data).tolist() == [True, True, False]
