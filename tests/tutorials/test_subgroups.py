"""What the notes of the subgroup tutorials, and the answers in the manual, claim."""

import numpy as np

from tests.tutorials.running import tutorial


def test_heart_disease():
    with tutorial("heart-disease-subgroups") as workflow:
        outputs = workflow.outputs("Subgroup Rules")
        first = outputs["Model"].rules[0]
        assert (first.tp, first.size, first.positives) == (66, 68, 139)
        assert outputs["Rules"].get_column("p (search)")[0] == 1 / 201
        workflow.widget("Subgroup Rules").controls.generality.setValue(20)
        assert workflow.run(100)
        general = workflow.outputs("Subgroup Rules")["Model"].rules[0]
        assert general.precision < first.precision and general.recall > first.recall


def test_smokers():
    with tutorial("smokers") as workflow:
        rules = workflow.outputs("Subgroup Rules")["Rules"]
        assert rules.get_column("Rule")[0] == "SPOL = muski and PRIHOD < 15000"
        assert rules.get_column("p (search)")[0] > 0.3


def test_separate_data():
    with tutorial("subgroups-on-separate-data") as workflow:
        column = workflow.outputs("Subgroup Rules")["Rules"].get_column
        assert (column("Test precision") < column("Precision")).mean() > 0.5
        assert column("Test precision").min() > 0.6
        widget = workflow.widget("Subgroup Rules")
        widget.controls.quality.setCurrentIndex(2)
        widget.controls.quality.activated.emit(2)
        assert workflow.run(100)
        by_lift = workflow.outputs("Subgroup Rules")["Rules"].get_column
        assert (by_lift("Precision") == 1).all()
        assert np.mean(by_lift("Rows")) < np.mean(column("Rows"))
