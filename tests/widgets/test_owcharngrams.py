import numpy as np
from AnyQt.QtCore import QUrl
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owcharngrams import OWCharNGrams
from tests.helpers import make_table
from tests.widgets import contract


class TestCharNGrams(contract.DataWidgetCase):
    WIDGET = OWCharNGrams

    def usual_data(self):
        return load_sample("languages")[:12]

    def choose(self, combo, text):
        simulate.combobox_activate_item(combo, text)
        self.settle()

    def set(self, **values):
        for name, value in values.items():
            getattr(self.widget.controls, name).setValue(value)
        self.settle()

    def test_outputs_follow_the_controls(self):
        data = self.usual_data()
        self.feed(data)
        self.set(n_min=4, max_features=50)
        self.choose(self.widget.controls.weighting, "Binary")
        table, ngrams = self.output("data"), self.output("ngrams")
        assert table.X.shape == (12, 50) and table.X.max() == 1
        assert set(ngrams.get_column("Length")) == {4} and ngrams.get_column("Count").max() > 12
        assert self.output("preprocessor")(table).domain == table.domain
        assert self.output("distances").row_items.metas[0, 0] == "English"
        assert "The cap of 50 leaves out" in self.messages()
        self.set(max_distance_texts=11)
        assert self.output("distances") is None and "not sent for 12 texts" in self.messages()

    def test_short_and_missing_texts(self):
        self.feed(make_table(metas=["t"], t=["A", "B"]))
        assert "shorter than n = 3" in self.messages() and not self.results()
        self.feed(make_table(metas=["t"], t=["abc", "", None]))
        assert "zeros is sent for 2 texts" in self.messages()

    def test_a_plain_file_gets_its_target(self):
        self.feed(make_table(label="abab", text=["one cat", "a dog", "two cats", "dogs"]))
        assert self.output("data").domain.class_var.name == "label"
        assert "'label' is sent as one" in self.messages()
        self.choose(self.widget.class_chooser, "(none)")
        assert self.output("data").domain.class_var is None

    def test_the_window_slides(self):
        self.feed(make_table(metas=["t"], t=["Banana", "x"]))
        reader = self.widget.reader
        assert "“ban” 1 time" in reader.caption.text() and reader.slider.maximum() == 3
        reader.play_button.click()
        self.process_events(lambda: reader.slider.value() > 0)
        assert "“ana” 2 times" in reader.caption.text()
        reader.slider.setValue(2)
        assert reader.spectrum.getPlotItem().items[-1].opts["height"].tolist() == [1, 1, 1]
        self.widget.controls.within_words.click()
        self.set(n_min=4)
        self.choose(reader.texts, "x")
        assert "“␣x␣” 1 time" in reader.caption.text() and reader.slider.maximum() == 0

    def test_typical_ngrams_their_places_and_texts(self):
        data = self.usual_data()
        self.feed(data)
        assert self.widget.table.as_text(1)[1][0] == "␣th"
        self.choose(self.widget.groups, "class Romance")
        shown = [row[0] for row in self.widget.table.as_text(50)[1:]]
        self.widget.table.selectRow(shown.index("␣la"))
        self.settle()
        having = [" la" in text.lower() for text in data.get_column("Text")]
        np.testing.assert_equal(self.output("selected_data").ids, data.ids[having])
        assert self.widget.places.toPlainText().split("\n", 1)[1].split()[0] == "French"
        self.widget.places.anchorClicked.emit(QUrl("#7"))
        self.settle()

        other = self.reopened()
        self.feed(data[::-1], widget=other)
        assert other.reader.texts.currentText() == "French"
        assert other.groups.currentText() == "class Romance"
        assert set(self.output("selected_data", other).ids) == set(data.ids[having])
        self.widget.table.clearSelection()
        self.settle()
        assert self.output("selected_data") is None

    def test_markup_in_places_stays_text(self):
        self.feed(make_table(metas=["t"], t=["<i>zzzz</i>", "<i>"]))
        assert "</i>" in self.widget.places.toPlainText()
