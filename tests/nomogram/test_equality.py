"""The scales equal the model, or the model is refused."""

import pickle

import numpy as np
import pytest
from Orange import classification as c
from Orange import regression as r
from Orange.base import Model
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, TimeVariable
from Orange.preprocess import Continuize, Impute, Normalize, impute
from Orange.widgets.data.owfeatureconstructor import FeatureFunc

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.nomogram import Nomogram, NotAdditiveError
from tests.helpers import make_table
from tests.nomogram.models import (
    CASES,
    PREPROCESSING,
    awkward_rows,
    data_for,
    fit,
    is_additive,
    own_answer,
)


def assert_equal_to(model, nomogram, rows, tolerance=1e-6):
    expected = own_answer(model, rows)
    size = 1 if nomogram.link.probabilities else np.ptp(expected)
    np.testing.assert_allclose(nomogram.predict(rows), expected, 0, tolerance * size)


@pytest.mark.parametrize(("task", "name"), CASES)
def test_every_model_behind_upstream_preprocessing_and_saved(task, name):
    """The same on the learner's own input is tested on the drawing, in test_drawing.py."""
    raw = data_for(task)
    for steps in list(PREPROCESSING)[1:]:
        fresh, given = fit(task, name, steps, upstream=True)
        loaded = pickle.loads(pickle.dumps(fresh))
        # Orange cannot tell that a loaded model's components are those of the data.
        for model, data in ((loaded, raw), (fresh if steps == "PCA" else loaded, given)):
            if data is raw and not is_additive(name, steps):
                with pytest.raises(NotAdditiveError):
                    Nomogram(model, data)
                continue
            nomogram = Nomogram(model, data)
            assert_equal_to(model, nomogram, awkward_rows(task), 1e-5 if "XG" in name else 1e-6)
            if data is raw or steps not in ("discretize", "PCA"):
                assert nomogram.variables == list(raw.domain.attributes)
                assert (nomogram.lows[0], nomogram.highs[0]) == (
                    np.nanmin(raw.X[:, 0]),
                    np.nanmax(raw.X[:, 0]),
                )


def test_contributions_add_up():
    data = Table("housing")
    model = r.LinearRegressionLearner()(data)
    nomogram = Nomogram(model, data)
    expected = (data.X - data.X.mean(axis=0)) * model.coefficients
    np.testing.assert_allclose(nomogram.contributions(data), expected, atol=1e-9)
    np.testing.assert_allclose(nomogram.baseline, data.Y.mean())
    iris = Table("iris")
    assert Nomogram(c.NaiveBayesLearner()(iris), iris).contributions(iris).shape == (150, 4, 3)


def with_formulas(data, *expressions):
    named = [("x", data.domain[0]), ("z", data.domain[1])]
    added = [
        ContinuousVariable(
            text, compute_value=FeatureFunc(text, [a for a in named if a[0] in text])
        )
        for text in expressions
    ]
    return data.transform(Domain([*data.domain.attributes, *added], data.domain.class_var))


def curved():
    x, z = np.random.default_rng(0).uniform([[0.5], [-3]], [[9], [3]], (2, 80))
    return make_table("y", x=x, z=z, y=np.sin(x) + z**2)


@pytest.mark.parametrize(
    "formulas", [("x**2", "x**3", "x**5"), ("log(x)", "z > 0"), ("abs(z)", "x >= 4", "sin(3*x)")]
)
def test_formulas_of_one_variable_share_its_scale(formulas):
    data = with_formulas(curved(), *formulas)
    model = r.LinearRegressionLearner()(data)
    rows = make_table("y", x=[4, 3.999, 30, 0.01, None], z=[0, 1e-9, -8, 2, 1], y=[0] * 5)
    for given in (curved(), data):
        nomogram = Nomogram(model, given)
        assert [variable.name for variable in nomogram.variables] == ["x", "z"]
        assert_equal_to(model, nomogram, rows[:3], 1e-8)
        assert_equal_to(model, nomogram, rows)


def test_a_product_is_its_own_scale_only_if_the_data_has_it():
    data = with_formulas(curved(), "x*z")
    model = r.LinearRegressionLearner()(data)
    assert [variable.name for variable in Nomogram(model, data).variables] == ["x", "z", "x*z"]
    with pytest.raises(NotAdditiveError, match="'x' depends on 'z'"):
        Nomogram(model, curved())


def test_a_model_of_unknown_form():
    class Formula(Model):
        def predict(self, X):
            return np.sqrt(X[:, 0]) + np.floor(X[:, 1])

    data = curved()
    model = Formula(data.domain)
    nomogram = Nomogram(model, data)
    assert_equal_to(model, nomogram, make_table("y", x=[2, 50, 1], z=[-1, 2, 0], y=[0] * 3), 1e-8)
    assert nomogram.effects[1].is_steps


@pytest.mark.parametrize(
    "learner",
    [
        c.CalibratedLearner(c.LogisticRegressionLearner()),
        c.ThresholdLearner(c.NaiveBayesLearner()),
        c.GBClassifier(max_depth=1, loss="exponential", n_estimators=10),
        c.LinearSVMLearner(),
        c.TreeLearner(max_depth=1),
        c.MajorityLearner(),
    ],
    ids=str,
)
def test_other_additive_models(learner):
    data = data_for("two classes")
    model = learner(data)
    assert_equal_to(model, Nomogram(model, data), awkward_rows("two classes"))


@pytest.mark.parametrize(
    ("task", "learner", "reason"),
    [
        ("two classes", c.SVMLearner(probability=True), "depends on '"),
        ("two classes", c.TreeLearner(max_depth=3), "depends on '"),
        ("two classes", c.GBClassifier(max_depth=2, n_estimators=5), "depends on '"),
        ("two classes", c.RandomForestLearner(5, random_state=0), "depends on '"),
        ("number", r.KNNRegressionLearner(), "depends on '"),
        ("four classes", c.SVMLearner(kernel="linear"), "votes"),
        (
            "number",
            r.LinearRegressionLearner([Impute(impute.Model(c.SimpleTreeLearner())), Continuize()]),
            "unknown value",
        ),
        ("number", r.LinearRegressionLearner([Impute(impute.Random()), Continuize()]), "chance"),
    ],
)
def test_other_models_are_refused_with_the_reason(task, learner, reason):
    with pytest.raises(NotAdditiveError, match=reason):
        Nomogram(learner(data_for(task)), data_for(task))


def test_the_check_catches_a_model_that_is_not_what_it_seems():
    data = Table("housing")
    model = r.LinearRegressionLearner()(data)
    model.predict = lambda X: np.maximum(model.skl_model.predict(X), 10)
    with pytest.raises(NotAdditiveError, match="On real rows"):
        Nomogram(model, data)


def test_a_model_that_takes_no_unknown_values_predicts_none():
    iris = Table("iris")
    nomogram = Nomogram(c.LogisticRegressionLearner(preprocessors=[Normalize()])(iris), iris)
    rows = iris[:2].copy()
    with rows.unlocked():
        rows.X[0, 1] = np.nan
    assert np.isnan(nomogram.predict(rows)).tolist() == [[True] * 3, [False] * 3]


def test_extreme_probabilities_keep_their_digits():
    data = data_for("two classes")
    model, rows = c.LogisticRegressionLearner()(data), data[:1].copy()
    with rows.unlocked():
        rows.X[0, 1] = -200
    expected = model(rows, model.Probs)[0, 1]
    assert 0 < expected < 1e-30
    assert Nomogram(model, data).predict(rows)[0, 1] == pytest.approx(expected, rel=1e-6, abs=0)


def test_absent_classes_sparse_data_and_dates():
    iris = Table("iris")
    for learner in (c.LogisticRegressionLearner(), c.NaiveBayesLearner()):
        model = learner(iris[50:])
        assert_equal_to(model, Nomogram(model, iris), iris)
    model = c.LogisticRegressionLearner()(iris.to_sparse())
    assert_equal_to(model, Nomogram(model, iris.to_sparse()), iris.to_sparse())
    days = np.arange(40.0)[:, None]
    dated = Table.from_numpy(
        Domain([TimeVariable("day")], ContinuousVariable("y")), 1.7e9 + 60 * days, days**2
    )
    model = r.LinearRegressionLearner()(dated)
    assert Nomogram(model, dated).effects[0].is_straight


def test_categories_match_by_label_and_missing_columns_are_named():
    titanic = Table("titanic")
    model = c.LogisticRegressionLearner()(titanic)
    status = DiscreteVariable("status", ["third", "stowaway", "first"])
    rows = Table.from_list(
        Domain([status, *titanic.domain.attributes[1:]]), [[code, 0, 0] for code in range(3)]
    )
    assert_equal_to(model, Nomogram(model, titanic), rows)
    assert "'status'" in Nomogram(model, rows).notes[0]
    with pytest.raises(InputError, match="lacks: 'status'"):
        Nomogram(model, titanic[:, 1:])
