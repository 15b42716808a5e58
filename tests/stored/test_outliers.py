"""Files saved by released versions. They are never regenerated: later releases must open them."""

import pickle
from pathlib import Path

from Orange.data import Table

from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow_with_marks():
    with finished(HERE / "exceptions-1.ows") as workflow:
        heart, outputs = workflow.outputs("Heart")["Data"], workflow.outputs("Exceptions")
        clean, preprocessor = outputs["Cleaned Data"], outputs["Preprocessor"]
        assert set(heart.ids) - set(clean.ids) == {heart.ids[87]}
        assert (heart.Y[145], clean.Y[144]) == (1, 0)
        assert outputs["Selected Data"].ids.tolist() == [heart.ids[145]]
        assert (preprocessor.action, preprocessor.threshold) == ("relabel", 0.2)
        assert [(j.name, j.n_teams) for j in preprocessor.learners] == [("Short rules", 5)]
        assert workflow.outputs("Random Rules")["Model"].tests.shape[1] == 2
        filtered = workflow.outputs("Filter")
        assert filtered["Preprocessor"].method == "saturation"
        assert len(filtered["Cleaned Data"]) == 100


def test_model():
    model = pickle.loads((HERE / "random-rules-model-1.pkcls").read_bytes())
    probabilities = model(Table("heart_disease")[:2], model.Probs)
    assert probabilities[:, 1].round(4).tolist() == [0.325, 0.9287]


def test_preprocessor():
    heart = Table("heart_disease")
    clean = pickle.loads((HERE / "clean-exceptions-1.pkl").read_bytes())(heart)
    assert 0 < (clean.Y != heart.Y).mean() < 0.2
