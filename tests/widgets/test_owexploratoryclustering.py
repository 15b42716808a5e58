import numpy as np
from Orange.data import Table

from orangecontrib.discovery.widgets.owexploratoryclustering import OWExploratoryClustering
from tests.widgets import contract


class TestExploratoryClustering(contract.DataWidgetCase):
    WIDGET = OWExploratoryClustering

    def usual_data(self):
        return Table("zoo")

    def n_clusters(self):
        self.settle()
        return len(self.output("annotated_data").domain["Cluster"].values)

    def test_stepping_and_selecting(self):
        self.feed(data := self.usual_data())
        proposed = self.n_clusters()
        assert self.output("distances").row_items is data and not self.messages()
        self.widget.finer.click()
        assert self.n_clusters() == proposed + 1
        self.widget.proposed.click()
        self.widget.coarser.click()
        assert self.n_clusters() == proposed - 1 == len(self.output("clusters"))
        self.widget.table.selectRow(0)
        self.settle()
        mammals = data.ids[data.get_column("milk") == 1]
        other = self.reopened()
        self.feed(data, widget=other)
        for widget in (self.widget, other):
            np.testing.assert_equal(self.output("selected_data", widget).ids, mammals)
        self.feed(Table("iris"))
        assert self.output("selected_data") is None

    def test_layers_and_reference(self):
        self.feed(self.usual_data())
        self.widget.second_picker.toggle("legs")
        self.widget.reference_picker.toggle("milk")
        self.settle()
        assert "milk" not in " ".join(self.output("clusters").get_column("Rule"))
        assert "Second layer" in self.report()

    def test_noise_is_called_arbitrary(self):
        self.feed(Table.from_numpy(None, np.random.default_rng(0).normal(size=(150, 12))))
        assert "may be arbitrary" in self.messages()
