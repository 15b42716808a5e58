from copy import deepcopy

import numpy as np
import pytest
from Orange import classification, modelling, regression
from Orange.base import Model
from Orange.data import Domain, Table
from Orange.preprocess import Continuize, Impute, SelectBestFeatures
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.selection import FeatureSearch, judging, linear
from tests.helpers import make_table, yes_no


def planted(seed, n_rows=300, n_features=80, strength=1):
    random = np.random.default_rng(seed)
    x = random.normal(size=(n_features, n_rows))
    y = strength * x[[3, 14, 15, 26]].sum(axis=0) + random.normal(size=n_rows)
    columns = {f"x{at}": column for at, column in enumerate(x)}
    return make_table("y", **columns, y=yes_no(y > 0) if seed % 2 else y)


@pytest.mark.parametrize("method", ["genetic", "swarm", "ants"])
@pytest.mark.parametrize("seed", [10, 11])
def test_finds_planted_features_and_beats_random_search(method, seed):
    result = FeatureSearch(method=method).search(planted(seed))
    assert {"x3", "x14", "x15", "x26"} <= {feature.name for feature in result.features}
    assert len(result.features) < result.random_trace.best.sum()
    assert result.trace.best_so_far[-1] > result.random_trace.best_so_far[-1]
    assert result.score > max(result.random_score, result.all_score)
    assert np.shape(result.trace.fitness) == np.shape(result.random_trace.fitness) == (30, 20)


def test_the_search_never_sees_the_test_rows():
    data, search = planted(1, strength=0), FeatureSearch(generations=15)
    result = search.search(data)
    assert result.trace.best_so_far[-1] > 0.62 and abs(result.score - 0.5) < 0.11
    assert sorted([*result.search_rows, *result.test_rows]) == list(range(300))
    other = data.copy()
    with other.unlocked():
        other.X[result.test_rows] = other.Y[result.test_rows, None]
    again = search.search(other)
    np.testing.assert_equal(again.trace.fitness, result.trace.fitness)
    assert again.score != result.score
    assert list(search(data).domain.attributes) == result.features


@pytest.mark.parametrize("n_classes", [2, 4])
def test_auc_with_ties(n_classes):
    random = np.random.default_rng(0)
    y, votes = random.integers(n_classes, size=80), random.integers(1, 3, (80, n_classes))
    shares = votes / votes.sum(axis=1, keepdims=True)
    areas = [roc_auc_score(y == label, shares[:, label]) for label in range(n_classes)]
    assert judging.auc(y, shares) == pytest.approx(np.average(areas, weights=np.bincount(y)))


@pytest.mark.parametrize(("width", "precomputed"), [(5, 100), (5, 0), (50, 0)])
def test_the_linear_learner(width, precomputed, monkeypatch):
    monkeypatch.setattr(linear, "_MAX_PRECOMPUTED", precomputed)
    random, columns = np.random.default_rng(0), np.arange(width)
    x, y, test = random.normal(size=(40, 60)), random.normal(size=40), random.normal(size=(9, 60))
    scaled, asked = (((part - x.mean(axis=0)) / x.std(axis=0))[:, :width] for part in (x, test))
    wanted = Ridge(40e-3).fit(scaled, y).predict(asked)
    np.testing.assert_allclose(linear.Linear(x, y, test, 0).predict(columns), wanted, atol=1e-8)
    if width == 5:
        y = np.arange(40) % 3
        wanted = LinearDiscriminantAnalysis("lsqr").fit(scaled, y).predict_proba(asked)
        np.testing.assert_allclose(linear.Linear(x, y, test, 3).predict(columns), wanted, atol=1e-3)


@pytest.mark.parametrize(
    "learner",
    [
        classification.LogisticRegressionLearner(),
        classification.NaiveBayesLearner(),
        classification.KNNLearner(preprocessors=[Continuize(), Impute(), SelectBestFeatures(k=3)]),
        modelling.KNNLearner(),
        modelling.TreeLearner(),
        modelling.SVMLearner(probability=False),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_preprocessing_once_changes_no_score(learner):
    data, subset = Table("heart_disease"), np.isin(np.arange(13), [0, 2, 9, 11, 12])
    training, test = np.arange(0, 303, 2), np.arange(1, 303, 2)
    chosen = [feature for feature, on in zip(data.domain.attributes, subset, strict=True) if on]
    reduced = data.transform(Domain(chosen, data.domain.class_var))
    shares = deepcopy(learner)(reduced[training])(reduced[test], Model.Probs)
    score = judging.Judge(data, learner, [(training, test)]).score(subset)
    assert score == pytest.approx(roc_auc_score(data.Y[test], shares[:, 1].round(12)))


def test_a_learner_finds_what_the_linear_one_cannot():
    x = np.random.default_rng(0).normal(size=(6, 150))
    data = make_table("y", **dict(zip("abcdef", x, strict=True)), y=yes_no(x[1] * x[4] > 0))
    result = FeatureSearch(modelling.KNNLearner(), population=8, generations=4).search(data)
    assert [feature.name for feature in result.features] == ["b", "e"] and result.score > 0.9


def test_refusals():
    with pytest.raises(InputError, match="does not suit"):
        FeatureSearch(regression.LinearRegressionLearner())(Table("iris"))
    with pytest.raises(InputError, match="at least 12 rows"):
        FeatureSearch()(Table("iris")[::20])
    with pytest.raises(InputError, match="genetic, swarm, ants"):
        FeatureSearch(method="bees")


def test_an_id_does_not_give_away_a_sorted_class():
    a, b = np.random.default_rng(0).normal(size=(2, 60))
    data = make_table("y", patient_id=range(60), a=a, b=b, y=yes_no(np.arange(60) < 30))
    result = FeatureSearch(population=4, generations=2).search(data)
    assert [feature.name for feature in result.candidates] == ["a", "b"]
    assert result.all_score < 0.8 and "'patient_id'" in result.notes[0]
