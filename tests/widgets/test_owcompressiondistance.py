from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owcompressiondistance import OWCompressionDistance
from tests.helpers import make_table
from tests.widgets import contract


class TestCompressionDistance(contract.DataWidgetCase):
    WIDGET = OWCompressionDistance

    def usual_data(self):
        return load_sample("languages")

    def test_transliteration_joins_the_scripts(self):
        self.feed(self.usual_data())
        assert self.output("distances").shape == (32, 32) and not self.messages()
        assert dict(self.output("nearest").metas)["Serbian"] != "Croatian"
        self.widget.controls.transliterate.click()
        self.settle()
        assert dict(self.output("nearest").metas)["Serbian"] == "Croatian"

    def test_short_and_missing_texts(self):
        self.feed(make_table(metas=["t"], t=["one", "two", None]))
        assert "other text: 1 text" in self.messages() and "under 100 bytes" in self.messages()
        self.feed(make_table(metas=["t"], t=["one", ""]))
        assert "fewer than two texts" in self.messages() and not self.results()
