from orangecontrib.discovery.samples import load_sample, samples
from orangecontrib.discovery.widgets.owsampledata import OWSampleData
from tests.widgets import contract


class TestSampleData(contract.WidgetCase):
    WIDGET = OWSampleData

    def test_every_sample_loads_with_its_credits(self):
        for row, sample in enumerate(samples().values()):
            self.widget.table.selectRow(row)
            self.settle()
            assert len(self.output("data")) == len(load_sample(sample.key)) > 0
            assert sample.source in self.widget.about.toPlainText()
            assert sample.licence in self.widget.about.toPlainText()
        assert "Licence" in self.report()

    def test_the_choice_is_saved(self):
        self.widget.table.selectRow(list(samples()).index("smokers"))
        other = self.reopened()
        self.settle(other)
        assert len(self.output("data", other)) == 8

    def test_an_unknown_sample_is_an_error_not_other_data(self):
        widget = self.create_widget(OWSampleData, stored_settings={"sample": "../../secret"})
        self.settle(widget)
        assert self.output("data", widget) is None
        assert "no sample" in self.messages(widget)
