"""Files saved by released versions. They are never regenerated: later releases must open them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from orangecontrib.discovery.samples import load_sample
from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow_with_both_widgets():
    with finished(HERE / "regression-widgets-1.ows") as workflow:
        terms = workflow.outputs("Report")["Coefficients"].get_column("Term")
        assert list(terms) == ["intercept", "age", "gender = male", "age²"]
        assert workflow.widget("Report").equation.text().startswith("max HR")
        assert "1% level" in workflow.widget("Report").verdict.text()
        test = workflow.outputs("Lags")["Test Data"]
        assert test.X.shape == (75, 3) and test.domain.class_var.name == "index (t+2)"


@pytest.mark.parametrize("name", ["regression-model-1", "model-on-powers-1"])
def test_models(name):
    model = pickle.loads((HERE / f"{name}.pkcls").read_bytes())
    np.testing.assert_allclose(model(load_sample("flats")[:3]), [214.272, 223.039, 159.216], 1e-5)
