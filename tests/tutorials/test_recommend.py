"""What the notes of the recommender tutorials, and the answers in the manual, claim."""

import numpy as np
import pytest
from Orange.evaluation import RMSE
from sklearn.metrics import silhouette_score

from tests.tutorials.running import tutorial


def errors(workflow):
    results = workflow.outputs("Test and Score")["Evaluation Results"]
    return dict(zip(results.learner_names, RMSE(results), strict=True))


def test_neighbours_or_factors():
    with tutorial("recommenders") as workflow:
        claimed = {
            "Constant": 1.33,
            "Similar lecturers": 1.22,
            "Similar students": 1.20,
            "Matrix Factorization": 1.19,
        }
        assert errors(workflow) == pytest.approx(claimed, abs=0.006)
        controls = workflow.widget("Similar students").controls
        controls.shrinkage.setValue(0)
        controls.k.setValue(1)
        assert workflow.run(100)
        assert errors(workflow)["Similar students"] > 1.45


def test_map_of_films():
    with tutorial("map-of-films") as workflow:
        factors, plot = (
            workflow.outputs("Matrix Factorization")["Item Factors"],
            workflow.widget("Scatter Plot"),
        )
        assert [c.name for c in (plot.attr_x, plot.attr_y, plot.attr_color)] == [
            "Factor 1",
            "Factor 2",
            "genre",
        ]
        assert silhouette_score(factors.X[:, :2], factors.Y) > 0.45
        assert silhouette_score(factors.X[:, 2:3], factors.Y) < 0
        model, popularity = workflow.outputs("Recommendations")["Evaluation"].X
        assert (model > 1.3 * popularity).all()

        genres = dict(zip(factors.get_column("film"), factors.Y, strict=True))
        chooser = workflow.widget("Recommendations").yours.chooser
        for liked, disliked in (("Alien", "Titanic"), ("Titanic", "Alien")):
            chooser.marks = {liked: 5, disliked: 1}
            chooser.changed.emit()
            assert workflow.run(100)
            films = workflow.outputs("Recommendations")["Your Recommendations"].get_column("film")
            assert np.mean([genres[film] == genres[liked] for film in films]) > 0.5


def test_overfitting():
    with tutorial("overfitting") as workflow:
        free = workflow.widget("No regularisation")
        curve, held_back = free.plot.curve, workflow.widget("Regularised").plot.curve
        assert (np.diff(curve.training) < 0).all() and curve.training[-1] < held_back.training[-1]
        assert held_back.validation[-1] < curve.baselines["mean"] < curve.validation[-1]
        found = errors(workflow)
        assert found["Regularised"] < found["Constant"] < found["No regularisation"]

        free.controls.n_epochs.setValue(int(np.argmin(curve.validation)) + 1)
        assert workflow.run(100)
        assert errors(workflow)["No regularisation"] == pytest.approx(
            found["Regularised"], abs=0.02
        )
        free.controls.learning_rate.setValue(1)
        assert workflow.run(100) and "diverged" in str(free.Error.bad_input)
        free.controls.learning_rate.setValue(0.005)
        assert workflow.run(100)
