from Orange.data import Table
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.text import CharNGrams
from orangecontrib.discovery.widgets.owmultinomialnb import OWMultinomialNB
from tests.helpers import make_table
from tests.widgets import contract


class TestMultinomialNB(contract.DataWidgetCase):
    WIDGET = OWMultinomialNB

    def usual_data(self):
        return CharNGrams(max_features=300)(load_sample("messages"))

    def test_evidence_for_each_class(self):
        self.feed(make_table("y", p=[3, 3, 0, 1], q=[1, 1, 4, 1], y=["a", "a", "b", None]))
        assert "1 row with an unknown class" in self.messages()
        self.widget.controls.alpha.setValue(1)
        self.settle()
        assert self.output("learner").alpha == 1
        assert self.widget.table.as_text(1)[1][:4] == ["q", "833", "300", "2.78"]
        simulate.combobox_activate_item(self.widget.classes, "a")
        assert self.widget.table.as_text(1)[1][:4] == ["p", "700", "167", "4.20"]
        assert self.output("evidence").get_column("Share in a").round(9).tolist() == [0.7, 0.3]

    def test_raw_texts_need_the_preprocessor(self):
        data = load_sample("messages")
        self.feed(data)
        assert "Char N-gram Text" in self.messages()
        self.feed(CharNGrams(), "preprocessor")
        assert (self.output("model")(data) == data.Y).all() and not self.messages()

    def test_numeric_target(self):
        self.feed(Table("housing"))
        assert "categorical target" in self.messages() and self.output("learner") is not None
