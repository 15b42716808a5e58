"""What the notes of the tutorial on feature search, and the answer in the manual, claim."""

from Orange.evaluation import AUC
from pytest import approx

from tests.tutorials.running import tutorial


def test_feature_search():
    with tutorial("feature-search") as workflow:
        for name in ("Ant colony", "Particle swarm", "Genetic algorithm"):
            chosen = {feature.name for feature in workflow.outputs(name)["Features"]}
            assert {f"test {n}" for n in range(10, 100, 20)} <= chosen and len(chosen) <= 7
            result = workflow.widget(name)._result
            assert result.score > result.random_score + 0.05
        for name, area in (("Chosen tests", 0.9), ("All tests", 0.7)):
            assert AUC(workflow.outputs(name)["Evaluation Results"])[0] == approx(area, abs=0.03)
        widget = workflow.widget("Genetic algorithm")
        widget.controls.cost.setValue(0)
        assert workflow.run(100)
        free = widget._result
        assert free.trace.best_so_far[-1] > result.trace.best_so_far[-1]
        assert len(free.features) >= 3 * len(chosen) and free.score == approx(
            result.score, abs=0.01
        )
