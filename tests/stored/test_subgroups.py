"""Files saved by released versions. They are never regenerated: later releases must open them."""

import pickle
from pathlib import Path

from Orange.data import Table

from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow_with_an_edited_rule():
    with finished(HERE / "subgroup-rules-1.ows") as workflow:
        outputs = workflow.outputs("Subgroup Rules")
        assert outputs["Model"].options["quality"] == "wracc"
        assert str(outputs["Model"].rules[-1]) == "SPOL = muski and PRIHOD < 17000"
        assert outputs["Model"].rules[-1].edited
        assert len(outputs["Selected Data"]) == 5


def test_model():
    model, heart = (
        pickle.loads((HERE / "subgroup-model-1.pkcls").read_bytes()),
        Table("heart_disease"),
    )
    assert model.rules[0].covers(heart).sum() == model.rules[0].size == 68
    assert (model(heart) == heart.Y).mean() > 0.8
