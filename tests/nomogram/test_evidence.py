"""The fitted model, its intervals, its odds ratios and its validation, against other sources."""

import pickle

import numpy as np
import pytest
from Orange.classification import LinearSVMLearner, NaiveBayesLearner
from Orange.data import Domain, Table
from Orange.evaluation import AUC, CrossValidation
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.nomogram import (
    AdditiveLearner,
    Bootstrap,
    Nomogram,
    Scales,
    contrasts,
    contributions_table,
    cross_validate,
    points_table,
)
from orangecontrib.discovery.nomogram.bootstrap import interval
from tests.helpers import make_table, yes_no


def simulated(seed, n_rows=200):
    random = np.random.default_rng(seed)
    x, treated = random.normal(size=n_rows), random.random(n_rows) < 0.4
    ill = random.random(n_rows) < expit(0.8 * x - treated)
    return make_table("ill", x=x, treated=yes_no(treated), ill=yes_no(ill))


def test_regression_is_maximum_likelihood_with_weights():
    random = np.random.default_rng(0)
    x, weights = random.normal(size=(2, 150)), random.integers(1, 4, 150).astype(float)
    noisy = x[0] + random.normal(size=150)
    for labels in (yes_no(noisy > 0), [str(int(c)) for c in np.digitize(noisy, [-1, 0.5])]):
        data = make_table("y", weights=weights, a=x[0], b=x[1], y=labels)
        peer = LogisticRegression(C=1e10, tol=1e-10).fit(data.X, data.Y, weights)
        model = AdditiveLearner()(data)
        np.testing.assert_allclose(model(data, model.Probs), peer.predict_proba(data.X), atol=1e-6)
    housing = Table("housing")
    design = np.column_stack([housing.X, np.ones(len(housing))])
    expected = design @ np.linalg.lstsq(design, housing.Y)[0]
    np.testing.assert_allclose(AdditiveLearner()(housing)(housing), expected, atol=1e-6)


def test_many_classes_and_columns_reach_the_same_fit(monkeypatch):
    data = Table("heart_disease")
    data = data.transform(Domain(["age", "max HR", "thal"], "chest pain", source=data.domain))
    exact = AdditiveLearner()(data)
    monkeypatch.setattr("orangecontrib.discovery.nomogram.fitting._MAX_SOLVED", 0)
    np.testing.assert_allclose(AdditiveLearner()(data)(data, 1), exact(data, 1), atol=1e-4)


def test_smooth_effects_bend_only_where_the_data_does():
    random = np.random.default_rng(0)
    bent, straight = random.uniform(-2, 2, (2, 500))
    y = bent**2 + straight + random.normal(0, 0.5, 500)
    data = make_table("y", bent=bent, straight=straight, y=y)
    parts = Nomogram(AdditiveLearner(smooth=True)(data), data).contributions(data)
    assert np.abs(parts[:, 0] - bent**2 + np.mean(bent**2)).mean() < 0.08
    assert np.corrcoef(parts[:, 1], straight)[0, 1] > 0.9995


def test_separation_is_shrunk_and_said_and_a_saved_model_holds_no_rows():
    model = AdditiveLearner()(Table("iris")[:100])
    assert "shrunk" in model.notes[0]
    assert b"Table" not in (saved := pickle.dumps(model))
    assert (pickle.loads(saved)(Table("iris")[:100]) == [0] * 50 + [1] * 50).all()
    with pytest.raises(InputError, match="4,000 coefficients"):
        AdditiveLearner()(Table.from_numpy(None, np.eye(3, 4001), np.arange(3.0)))


def test_odds_ratios():
    data = make_table(
        "ill", smokes=yes_no([1] * 40 + [0] * 60), ill=yes_no([1] * 30 + [0] * 50 + [1] * 20)
    )
    nomogram = Nomogram(AdditiveLearner()(data), data)
    (found,) = contrasts(Scales(nomogram))
    assert (found.change, found.estimate) == ("yes against no", pytest.approx(30 / 10 / (20 / 40)))
    assert contrasts(Scales(nomogram, "no"))[0].estimate == pytest.approx(1 / 6)
    data = simulated(0)
    slope = LogisticRegression(C=1e10, tol=1e-10).fit(data.X, data.Y).coef_[0, 0]
    found = contrasts(Scales(Nomogram(AdditiveLearner()(data), data)))[0]
    assert (found.change, found.estimate) == ("per unit", pytest.approx(np.exp(slope), rel=1e-5))


def test_intervals_cover_the_truth():
    """The benchmark measures this closely. Here, too narrow or too wide intervals fail."""
    hits, widths = [], []
    for seed in range(30):
        data = simulated(seed)
        scales = Scales(nomogram := Nomogram(AdditiveLearner()(data), data))
        bootstrap = Bootstrap(nomogram, AdditiveLearner(), data, 40)
        slope, _, treated = contrasts(scales, bootstrap)
        low, high = interval(scales.outcome(bootstrap.totals(np.array([1.0, 1.0]))))
        hits += [slope.low < np.exp(0.8) < slope.high, treated.low < np.exp(-1) < treated.high]
        hits += [low < expit(-0.2) < high]
        widths.append(np.log(slope.high / slope.low))
    assert np.mean(hits) > 0.86
    assert 0.65 < np.mean(widths) < 0.9  # theory gives 0.72, and 40 refits a little more


def test_cross_validation():
    heart = Table("heart_disease")
    validation = cross_validate(NaiveBayesLearner(), heart)
    stock = AUC(CrossValidation()(heart, [NaiveBayesLearner()]))[0]
    assert validation.measures("1")["AUC"] == pytest.approx(stock, abs=0.01)
    assert cross_validate(LinearSVMLearner(), heart).measures("0").keys() == {"AUC"}
    predicted, observed, *_ = cross_validate(AdditiveLearner(), simulated(0, 5000)).calibration().T
    assert len(predicted) == 10 and np.abs(predicted - observed).max() < 0.05
    noise = np.random.default_rng(0).normal(size=(60, 21))
    noise = Table.from_numpy(None, noise[:, 1:], noise[:, 0])
    assert cross_validate(AdditiveLearner(), noise).measures()["R²"] < 0


def test_tables():
    titanic = Table("titanic")
    model = NaiveBayesLearner()(titanic)
    scales = Scales(Nomogram(model, titanic))
    table = contributions_table(scales, titanic)
    assert (table.ids == titanic.ids).all() and table.X.min() == 0
    np.testing.assert_allclose(table.X.sum(axis=1), table.get_column("Total"))
    expected = model(titanic, model.Probs)[:, 1]
    np.testing.assert_allclose(table.get_column("Probability of survived = yes"), expected)
    points = points_table(scales)
    by_value = {tuple(labels): row[0] for labels, row in zip(points.metas, points.X, strict=True)}
    total = sum(by_value[v.name, str(titanic[0][v])] for v in titanic.domain.attributes)
    assert max(points.X[points.metas[:, 0] != "Total", 0]) == pytest.approx(100)
    ending = points.X[points.metas[:, 0] == "Total"]
    assert np.interp(total, *ending.T) == pytest.approx(expected[0], abs=0.005)


@pytest.mark.parametrize(("scale", "change"), [(0.001, "per 0.001"), (10_000, "per 10000")])
def test_odds_ratios_take_a_step_that_suits_the_unit(scale, change):
    x = np.random.default_rng(0).normal(size=200)
    ill = yes_no(x + np.random.default_rng(1).logistic(size=200) > 0)
    data = make_table("ill", x=x * scale, ill=ill)
    slope = LogisticRegression(C=1e10, tol=1e-10).fit(x[:, None], ill).coef_[0, 0]
    found = contrasts(Scales(Nomogram(AdditiveLearner()(data), data), "yes"))[0]
    assert (found.change, found.estimate) == (change, pytest.approx(np.exp(slope), rel=1e-5))


def test_a_category_without_rows_gets_no_odds_ratio():
    data = make_table("ill", ward=list("AABBBBCCC"), ill=yes_no([0, 1, 0, 0, 0, 1, 0, 1, 1]))[2:]
    nomogram = Nomogram(AdditiveLearner()(data), data)
    (found,) = contrasts(Scales(nomogram, "yes"))
    assert (found.change, found.estimate) == ("C against B", pytest.approx(6))
    assert "No row has 'ward = A'" in nomogram.notes[0]
