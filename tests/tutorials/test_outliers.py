"""What the notes of the tutorials on exceptions and Random Rules, and their answers, claim."""

from Orange.evaluation import AUC, CA

from tests.tutorials.running import tutorial


def score(workflow, title, measure):
    assert workflow.run(100)
    return measure(workflow.outputs(title)["Evaluation Results"])[0]


def test_exceptions():
    with tutorial("exceptions") as workflow:
        judged, filtered = (
            set(workflow.outputs(title)["Exceptions"].ids)
            for title in ("Exceptions", "Saturation filter")
        )
        needed = [
            int(row[1])
            for row in workflow.widget("Saturation filter").details.steps.as_text(99)[1:]
        ]
        assert round(100 * len(judged) / 303) == 3
        assert "breaks the rule" in workflow.widget("Exceptions").details.caption.text()
        assert len(workflow.widget("Scatter Plot").subset_data) == len(judged)
        assert needed[-1] < 0.7 * needed[0]
        assert len(filtered) > 1.5 * len(judged) and len(judged & filtered) > len(judged) / 2


def test_removing_exceptions():
    with tutorial("removing-exceptions") as workflow:
        titles = "No cleaning", "Training folds cleaned", "All rows cleaned"
        plain, honest, flattered = (score(workflow, title, CA) for title in titles)
        assert abs(honest - plain) < 0.02 and flattered > max(plain, honest) + 0.02
        workflow.widget("Exceptions").threshold.spin.setValue(0.05)
        assert score(workflow, titles[2], CA) > 0.95
        assert score(workflow, titles[1], CA) < plain + 0.02


def test_random_rules():
    with tutorial("random-rules") as workflow:
        importance = workflow.outputs("Random Rules")["Importance"]
        chosen = workflow.outputs("Rank")["Reduced Data"].domain.attributes
        assert {feature.name for feature in chosen} == set(importance.metas[:5, 0])
        five, all_ = (score(workflow, title, AUC) for title in ("Best five", "All attributes"))
        assert all_ - five < 0.03
        workflow.widget("Rank").controls.nSelected.setValue(1)
        assert 0.1 < five - score(workflow, "Best five", AUC) < 0.2
