from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owlagfeatures import OWLagFeatures
from tests.helpers import make_table
from tests.widgets import contract


class TestLagFeatures(contract.DataWidgetCase):
    WIDGET = OWLagFeatures

    def usual_data(self):
        return load_sample("index")

    def test_newest_first_gives_the_same(self):
        self.feed(self.usual_data())
        expected = self.results()
        self.feed(self.usual_data()[::-1])
        self.assert_same_results(self.results(), expected)

    def test_groups_and_steps(self):
        self.feed(make_table(shop=list("ab") * 40, day=[n // 2 for n in range(80)], sold=range(80)))
        assert self.widget.group.currentText() == "shop" and not self.messages()
        self.widget.controls.n_lags.setValue(3)
        self.widget.controls.horizon.setValue(2)
        self.settle()
        assert "RMSE 4.000" in self.widget.mark.text()
        assert self.widget.table.as_text(1)[0] == ["day", "shop", "t-2", "t-1", "t", "Target: t+2"]
        simulate.combobox_activate_index(self.widget.group, 0)
        self.settle()
        assert "Several rows have 'day' = 0" in self.messages() and not self.results()

    def test_the_order_of_the_rows_is_not_assumed_silently(self):
        self.feed(make_table(v=range(30)))
        assert "first row is taken as the oldest" in self.messages() and self.results()
