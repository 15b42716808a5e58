"""The recommenders' files, as released. They are never regenerated."""

import pickle
from pathlib import Path

import pytest

from tests.helpers import make_table
from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow():
    with finished(HERE / "recommenders-1.ows") as workflow:
        model = workflow.outputs("Factorization")["Model"]
        assert model.factors.users.shape[1] == 3 and not model.factors.user_biases.any()
        model = workflow.outputs("Neighborhood")["Model"]
        assert (model.kind, model.similarity, model.k) == ("item", "pearson", 5)
        assert "Heat" in workflow.widget("Neighborhood").page.caption.text()
        outputs = workflow.outputs("Recommendations")
        assert outputs["Recommendations"].get_column("viewer").tolist() == ["Rok Z."] * 4
        assert len(outputs["Your Recommendations"]) == 4
        assert "Up" in workflow.widget("Recommendations").similar.caption.text()
        assert "Films alike" in workflow.outputs("Predictions")["Predictions"].domain


@pytest.mark.parametrize(
    ("name", "predicted", "first"),
    [
        ("bayesian", [1.8264, 2.4013], "Scarface"),
        ("als", [0.3452, 0.2297], "The Matrix"),
        ("neighborhood", [2.715, 2.5528], "The Matrix"),
    ],
)
def test_models(name, predicted, first):
    model = pickle.loads((HERE / f"recommender-{name}-1.pkcls").read_bytes())
    pairs = make_table(viewer=["Ana B."] * 2, film=["Solaris", "Amélie"])
    assert model(pairs) == pytest.approx(predicted, abs=1e-3)
    assert model.recommend(["Ana B."], 1).get_column("film")[0] == first
    assert len(model.recommend_new({"Alien": 5}, 3)) == 3
