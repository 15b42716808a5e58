"""Files saved by released versions. They are never regenerated: later releases must open them."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.discovery.nomogram import Nomogram
from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow_with_an_edited_row_and_a_second_one():
    with finished(HERE / "nomogram-1.ows") as workflow:
        row = workflow.outputs("Nomogram")["Instance"][0]
        assert (row["age"], row["max HR"], row["thal"]) == (67, 250, "normal")
        assert np.isnan(row["cholesterol"])
        widget = workflow.widget("Nomogram")
        assert (widget.panel.row.value(), widget.panel.other.value()) == (3, 5)
        assert widget.view.sheet.scales.label == "0"


def test_model():
    model = pickle.loads((HERE / "additive-model-1.pkcls").read_bytes())
    heart = Table("heart_disease")
    assert model(heart[0], model.Probs)[1] == pytest.approx(0.1119911, abs=1e-6)
    np.testing.assert_allclose(Nomogram(model, heart).predict(heart), model(heart, 1), atol=1e-6)
