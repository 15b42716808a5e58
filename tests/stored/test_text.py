"""Files saved by released versions. They are never regenerated: later releases must open them."""

import pickle
from pathlib import Path

import numpy as np

from orangecontrib.discovery.samples import load_sample
from tests.tutorials.running import finished

HERE = Path(__file__).parent


def test_workflow_with_the_three_widgets():
    with finished(HERE / "text-widgets-1.ows") as workflow:
        outputs = workflow.outputs("N-grams")
        assert outputs["Data"].X.shape == (32, 3000) and outputs["Data"].X.max() == 1
        assert {"Czech", "Russian"} <= set(outputs["Selected Data"].get_column("Language"))
        assert workflow.widget("N-grams").reader.texts.currentText() == "Czech"
        learner = workflow.outputs("Bayes")["Learner"]
        assert (learner.name, learner.alpha) == ("Groups", 0.5)
        assert dict(workflow.outputs("Compression")["Nearest Texts"].metas)["Serbian"] == "Croatian"


def test_model_on_raw_texts():
    model = pickle.loads((HERE / "multinomial-nb-model-1.pkcls").read_bytes())
    messages = load_sample("messages")[:3]
    for rows in (messages, messages.transform(model.domain)):
        np.testing.assert_allclose(model(rows, model.Probs)[:, 1], [0.0302, 0.0917, 0.4389], 1e-3)
