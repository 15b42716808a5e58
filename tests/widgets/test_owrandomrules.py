import numpy as np
from Orange.data import Table
from Orange.widgets.data import owrank
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.widgets.owrandomrules import OWRandomRules
from tests.widgets import contract


class TestRandomRules(contract.DataWidgetCase):
    WIDGET = OWRandomRules
    SETTINGS = {"n_teams": 5}

    def test_accuracy_and_importance(self):
        self.feed(Table("iris"))
        accuracy = self.output("model").expected_accuracy
        assert f"{accuracy:.1%}" in self.widget.caption.text() and "33.3%" in self.report()
        assert self.output("importance").metas[0, 0].startswith("petal")
        assert self.widget.classes.as_text(1)[1] == ["Iris-setosa", "50", "100%", "100%"]
        self.widget.controls.max_conditions.setValue(1)
        self.settle()
        assert not any(" and " in row[0] for row in self.widget.rules.as_text(50))

    def test_rank_gets_the_same_importance(self):
        self.feed(data := Table("heart_disease"))
        rank = self.create_widget(owrank.OWRank)
        self.send_signal(rank.Inputs.scorer, self.output("learner"), 1, widget=rank)
        self.send_signal(rank.Inputs.data, data, widget=rank)
        self.wait_until_finished(rank, 20_000)
        scores = self.get_output(rank.Outputs.scores, widget=rank).get_column("Random Rules")
        np.testing.assert_allclose(np.sort(scores)[::-1], self.output("importance").X[:, 0])

    def test_without_a_target(self):
        self.feed(Table("iris")[:, :4])
        assert "'petal width' was taken" in self.messages() and "R²" in self.widget.caption.text()
        simulate.combobox_activate_item(self.widget.target, "sepal width")
        self.settle()
        assert self.output("model").domain.class_var.name == "sepal width" and not self.messages()
