import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, CrossValidation
from scipy.special import softmax

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.literals import Grid
from orangecontrib.discovery.core.progress import Cancelled
from orangecontrib.discovery.subgroups import RandomRulesLearner, committee
from tests.helpers import make_table, yes_no


def mixed(seed, n_rows=120):
    random = np.random.default_rng(seed)
    x = np.column_stack([random.normal(size=(n_rows, 2)), random.integers(0, 4, (n_rows, 2))])
    y = (x[:, 0] > 0) + (x[:, 2] == 1) * 1.0
    x[random.random(x.shape) < 0.1] = np.nan
    return x, y, [0, 0, 4, 4]


@pytest.mark.parametrize("n_classes", [0, 3])
def test_out_of_bag_is_the_vote_of_teams_that_never_saw_the_row(n_classes):
    x, y, n_values = mixed(n_classes)
    grid = Grid(x, n_values)
    grown = committee.Committee(grid, y, n_classes, np.ones(len(y)), n_teams=7)
    unseen, everyone = np.zeros_like(grown.out_of_bag), 0
    for team in grown.teams:
        totals = np.zeros_like(unseen)
        for literals, votes in zip(team.literals[: grown.n_rules], team.votes, strict=False):
            masks = [grid.mask(literal) for literal in literals if literal[0] >= 0]
            totals[np.all([np.ones(len(y)), *masks], axis=0)] += votes
        unseen += (team.start + totals) * ~team.in_bag[:, None]
        everyone += totals
    unseen /= np.sum([~team.in_bag for team in grown.teams], axis=0)[:, None]
    expected = softmax(unseen, axis=1) if n_classes else unseen
    np.testing.assert_allclose(committee.as_prediction(grown.out_of_bag), expected, atol=1e-9)
    np.testing.assert_allclose(grown.ballot.tally(x.T), everyone, atol=1e-9)


def test_a_rule_starts_with_the_best_literal():
    for seed in range(10):
        x, y, n_values = mixed(seed)
        column = 2 * (seed % 2)
        grid = Grid(x[:, [column]], [n_values[column]])
        team = committee.Committee(grid, y, 0, np.ones(len(y)), 5, 1).teams[0]
        operators, n_bins = (0, 1) if column else (2, 3), grid.arrays.n_bins[0]
        literals = [(0, operator, code) for operator in operators for code in range(n_bins - 1)]
        literals += [(0, operator, n_bins - 1) for operator in operators if column]
        masks = [grid.mask(literal) & team.in_bag for literal in [team.literals[0, 0], *literals]]
        gains = [(y - team.start)[m].sum() ** 2 / (m.sum() + committee._DAMPING) for m in masks]
        assert gains[0] == pytest.approx(max(gains))


def test_expected_accuracy_is_honest():
    heart = Table("heart_disease")
    results = CrossValidation(k=5)(heart, [RandomRulesLearner()])
    assert AUC(results)[0] > 0.87
    tested = (results.predicted[0] == results.actual).mean()
    assert RandomRulesLearner()(heart).expected_accuracy == pytest.approx(tested, abs=0.04)
    random = np.random.default_rng(0)
    noise = {f"x{i}": random.normal(size=400) for i in range(20)}
    model = RandomRulesLearner()(make_table("y", **noise, y=yes_no(random.random(400) < 0.5)))
    assert model.expected_accuracy < 0.57


def test_importance_finds_an_interaction_and_ignores_noise():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 500))
    data = make_table("y", noise=noise, a=a, b=b, same=[1] * 500, y=yes_no(a * b > 0))
    assessment = RandomRulesLearner().assess(data)
    assert assessment.model.expected_accuracy > 0.93
    assert assessment.importance[[1, 2]].min() > 0.5 > 0.02 > abs(assessment.importance[0])
    assert assessment.importance[3] == 0
    assert all(rule.covers(data).sum() == rule.size for rule in assessment.rules)
    np.testing.assert_equal(RandomRulesLearner().score_data(data)[0], assessment.importance)


def test_numeric_target_in_any_unit():
    housing = Table("housing")[::2]
    large = Table.from_numpy(housing.domain, housing.X, housing.Y * 2**30)
    model = RandomRulesLearner(5)(housing)
    assert model.expected_accuracy > 0.7
    np.testing.assert_allclose(RandomRulesLearner(5)(large)(housing), model(housing) * 2**30)


def test_sparse_data_gives_the_dense_result():
    zoo = Table("zoo")
    dense, sparse = RandomRulesLearner()(zoo), RandomRulesLearner()(zoo.to_sparse())
    np.testing.assert_allclose(sparse(zoo.to_sparse(), sparse.Probs), dense(zoo, dense.Probs))


def test_a_sparse_column_without_zeros():
    data = make_table("y", x=[-2, -1, None] * 10, y=["a", "a", "b"] * 10).to_sparse()
    assert (RandomRulesLearner()(data)(data) == data.Y).all()


def test_weights_count():
    data = make_table("y", weights=[9, 1] * 20, x=[1] * 40, y=["a", "b"] * 20)
    model = RandomRulesLearner()(data)
    assert model(data, model.Probs)[0] == pytest.approx([0.9, 0.1], abs=0.01)


def test_a_saved_model_matches_values_by_label_and_keeps_no_rows():
    data = make_table("y", c=list("rgb") * 20, y=["a", "a", "b"] * 20)
    model = pickle.loads(pickle.dumps(RandomRulesLearner()(data)))
    new = Table.from_list(Domain([DiscreteVariable("c", ["r", "new", "b"])]), [["b"], ["r"]])
    assert model(new).tolist() == [1, 0]
    assert model(data[:0]).shape == (0,)
    assert not [value for value in vars(model).values() if isinstance(value, Table)]


def test_refusals():
    iris = Table("iris")
    with pytest.raises(InputError, match="n_teams"):
        RandomRulesLearner(n_teams=2)(iris)
    with pytest.raises(InputError, match="one target"):
        RandomRulesLearner()(iris[:, :4])
    with pytest.raises(InputError, match="at most 100 classes"):
        RandomRulesLearner()(make_table("y", x=range(101), y=list(map(str, range(101)))))


def test_cancelling():
    def cancel(share):
        if share > 0.06:
            raise Cancelled

    with pytest.raises(Cancelled):
        RandomRulesLearner()(Table("iris"), cancel)


def test_leading_rules_have_round_thresholds():
    x = np.r_[np.linspace(1, 4.7, 20), np.linspace(5.1, 9, 20)] + np.pi / 1000
    rule = RandomRulesLearner(5).assess(make_table("y", x=x, y=yes_no(x > 5))).rules[0]
    assert rule.label in ("x < 5", "x > 5") and (rule.tp, rule.fp) == (20, 0)
