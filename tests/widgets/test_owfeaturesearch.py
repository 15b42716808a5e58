from unittest.mock import patch

from Orange.classification import NaiveBayesLearner
from Orange.data import Table
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.widgets.owfeaturesearch import OWFeatureSearch
from tests.widgets import contract


class TestFeatureSearch(contract.DataWidgetCase):
    WIDGET = OWFeatureSearch
    SETTINGS = {"population": 6, "generations": 3}

    def test_outputs_agree(self):
        simulate.combobox_activate_index(self.widget.controls.method, 2)
        self.feed(NaiveBayesLearner(), "learner")
        self.feed(data := self.usual_data())
        reduced = self.output("reduced_data")
        assert list(reduced.domain.attributes) == self.output("features")
        assert self.output("preprocessor")(data).domain == reduced.domain
        assert (reduced.ids == data.ids).all()
        assert "naive bayes has AUC" in self.widget.caption.text() and "Ant colony" in self.report()
        self.feed(Table("housing"))
        assert "does not suit" in self.messages() and not self.results()

    def test_generations_are_drawn_as_they_come(self):
        self.widget.controls.slow_motion.click()
        plot = self.widget.fitness_plot
        with patch.object(plot, "show_result", wraps=plot.show_result) as shown:
            self.feed(self.usual_data())
        drawn = [len(call.args[0].trace.fitness) for call in shown.call_args_list if call.args[0]]
        assert drawn == sorted(drawn) and drawn[0] < drawn[-1] == 3
