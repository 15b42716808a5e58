"""What the notes of the regression tutorials, and the answers in the manual, claim."""

import numpy as np
from Orange.evaluation import R2, RMSE
from pytest import approx

from tests.tutorials.running import tutorial


def results(workflow):
    assert workflow.run(100)
    return workflow.outputs("Test and Score")["Evaluation Results"]


def measure(widget, name):
    return float(dict(widget.measures.as_text(20))[name])


def test_least_squares():
    with tutorial("least-squares") as workflow:
        widget = workflow.widget("Price by area")
        assert workflow.outputs("Price by area")["Coefficients"].X[1, 0] == approx(2, abs=0.05)
        figures = [measure(widget, name) for name in ("R²", "F", "Critical F")]
        assert figures == approx([0.78, 97, 4.2], rel=0.01)
        assert not workflow.messages(workflow.node("Nomogram")) and workflow.outputs("Nomogram")
        widget.picker.toggle("house number")
        widget.picker.toggle("area")
        assert workflow.run(100)
        assert measure(widget, "R²") > 0 and measure(widget, "F") == approx(0.04, abs=0.005)


def test_polynomials():
    with tutorial("polynomials") as workflow:
        widget = workflow.widget("Regression Report")
        assert [measure(widget, "R²"), *R2(results(workflow))] == approx(
            [0.96, 0.7, 0.92], abs=0.01
        )
        assert RMSE(results(workflow)) == approx([0.46, 0.24], abs=0.01)
        for degree, error in ((3, 0.23), (1, 0.46)):
            widget.controls.degree.setValue(degree)
            assert RMSE(results(workflow))[0] == approx(error, abs=0.01)
            assert measure(widget, "R²") < 0.95


def test_forecast():
    with tutorial("forecast") as workflow:
        widget, (linear, nearest) = workflow.widget("Lag Features"), RMSE(results(workflow))
        assert "RMSE 9.26" in widget.mark.text() and round(linear, 1) == 7.7 and nearest > 20
        p = workflow.outputs("Regression Report")["Coefficients"].get_column("p")
        assert np.flatnonzero(p < 0.05).tolist() == [9, 10]
        for n_lags, error in ((1, 9.25), (2, 7.7)):
            widget.controls.n_lags.setValue(n_lags)
            assert RMSE(results(workflow))[0] == approx(error, abs=0.05)
