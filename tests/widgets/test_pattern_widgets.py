import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import QRectF, Qt
from AnyQt.QtTest import QTest
from Orange.data import Table
from Orange.widgets.tests.utils import simulate
from orangewidget.io import SvgFormat

from orangecontrib.discovery.patterns import Baskets
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owassociationrules import OWAssociationRules
from orangecontrib.discovery.widgets.owitemsets import OWFrequentItemsets
from orangecontrib.discovery.widgets.owsequentialpatterns import OWSequentialPatterns
from orangecontrib.discovery.widgets.views import table
from orangecontrib.discovery.widgets.views.patterns import lattice
from tests.helpers import make_table
from tests.widgets import contract


def baskets(*lists):
    return Baskets.from_lists(lists).to_table()


class PatternCase(contract.DataWidgetCase):
    def usual_data(self):
        return load_sample("corner_shop")

    def change(self, **values):
        for setting, value in values.items():
            control = getattr(self.widget.controls, setting)
            if hasattr(control, "setValue"):
                control.setValue(value)
            elif isinstance(value, bool):
                control.setChecked(value)
            else:
                simulate.combobox_activate_item(control, value)
        self.settle()

    def pick(self, setting, *names):
        picker = self.widget.pickers[setting]
        for name in names:
            picker.click()
            assert picker.list.isVisible()
            QTest.keyClicks(picker.search, name)
            first = picker.list.visualRect(picker.list.model().index(0))
            QTest.mouseClick(picker.list.viewport(), Qt.LeftButton, pos=first.center())
            QTest.keyClick(picker.popup, Qt.Key_Escape)
            assert not picker.list.isVisible()
        self.settle()

    def texts(self, name="results"):
        return [" → ".join(row) for row in self.output(name).metas]

    def select_row(self, row):
        self.widget.table.selectRow(row)
        self.settle()


class TestFrequentItemsets(PatternCase):
    WIDGET = OWFrequentItemsets

    def test_reading_is_named_and_can_be_changed(self):
        self.feed(self.usual_data())
        assert "Receipt lines ('item' by 'receipt'): 10 baskets" in self.widget.reading_label.text()
        assert self.output("baskets").X.shape == (10, 5)
        simulate.combobox_activate_item(self.widget.choosers["basket"], "quantity")
        self.settle()
        assert len(self.output("baskets")) == 2
        self.change(layout_choice="Attribute = value")
        assert "item = bread" in self.texts()

    def test_top_n_shows_its_support_and_a_cut_tie(self):
        self.feed(self.usual_data())
        self.change(top=4)
        assert self.texts() == ["bread", "butter", "milk", "tea"]
        assert self.widget.caption.text() == "4 itemsets in at least 5 baskets (50.0%)."
        assert "as frequent as the last" in self.messages()

    def test_exact_share_kinds_and_an_empty_result(self):
        self.feed(baskets(*["ab"] * 7, *["c"] * 18))
        self.change(support_mode="Minimum share", min_percent=28)
        assert len(self.output("results")) == 4
        self.change(kind="Closed")
        assert self.texts() == ["c", "a, b"]
        self.change(min_percent=90)
        assert not self.texts() and "Lower the minimum" in self.widget.table._placeholder

    def test_items_stay_whole_in_filters(self):
        self.feed(baskets(["whole milk", "a,b"], ["C# book", "size=L", "a,b"], ["a", "b", "milk"]))
        self.pick("required", "a,b")
        self.pick("excluded", "size=L")
        assert self.texts() == ['"a,b"', 'whole milk, "a,b"', '"a,b", C# book']
        self.widget.search.setText("c# b")
        self.settle()
        assert self.texts() == ['"a,b", C# book']
        assert self.output("results").get_column("Support")[0] == 1 / 3
        self.feed(self.usual_data())
        assert "in no basket, and are ignored: 'a,b', 'size=L'" in self.messages()

    def test_the_limit_says_what_to_raise(self):
        self.feed(baskets(range(28)))
        self.change(support_mode="Minimum count", min_count=1)
        assert "Raise the minimum support" in self.messages() and self.output("results") is None
        self.change(kind="Maximal")
        assert self.output("results").get_column("Size").tolist() == [28]

    def test_selection_sends_the_receipts_lines_and_survives(self):
        data = self.usual_data()
        self.feed(data)
        self.select_row(self.texts().index("bread, tea"))
        selected = self.output("selected_data")
        assert set(selected.get_column("receipt")) == {103, 108, 109} and len(selected) == 10
        assert self.output("annotated_data").Y.sum() == 10
        other = self.reopened()
        self.feed(data[::-1], widget=other)
        assert set(self.output("selected_data", other).ids) == set(selected.ids)

    def test_long_tables_are_sorted_in_the_background(self):
        self.feed(self.usual_data())
        self.select_row(0)
        with patch.object(table, "_MAX_SORTED_AT_ONCE", 1):
            self.widget.table.sort_by(1)
            assert self.widget.busy
            self.settle()
        assert self.widget.table.as_text(1)[1][:2] == ["bread, butter, milk, tea", "4"]
        assert self.widget.table.selection() == [0]

    def test_apriori_steps(self):
        self.feed(self.usual_data())
        self.widget.tabs.setCurrentIndex(1)
        self.change(support_mode="Minimum count")
        steps = self.widget.apriori
        assert steps.table.as_text(1)[1] == ["101", "1", "1", "0", "1", "0"]
        for _ in range(5):
            steps.next.click()
        assert "make 3 candidates" in steps.words.text()
        assert steps.table.as_text(9)[2][1] == "dropped uncounted: {butter, tea} is not frequent"
        assert steps.lattice.states[0, 1, 3] == (lattice.WAITING, None)
        steps.next.click()
        assert steps.lattice.states[0, 1, 3] == (lattice.FREQUENT, 3)
        assert "Lattice" in self.report()
        steps.next.click()
        assert "10 frequent, and 3 in the negative border" in steps.words.text()
        assert not steps.next.isEnabled() and self.widget.step == 7


class TestAssociationRules(PatternCase):
    WIDGET = OWAssociationRules

    def test_redundant_rules_are_counted_and_can_be_shown(self):
        self.feed(baskets("abc", "abc"))
        assert len(self.texts()) == 6 and "3 hidden as redundant" in self.widget.caption.text()
        self.change(show_redundant=True, max_consequent=0)
        assert len(self.texts()) == 12
        self.change(left_max=1, right_max=1)
        assert len(self.texts()) == 6

    def test_consequents(self):
        self.feed(baskets(["ham", "eggs"], ["ham", "eggs"], ["ham", "tea"]))
        self.change(lead_to="Chosen items")
        self.pick("consequent", "eggs")
        assert self.texts() == ["ham → eggs"]
        assert self.output("results").get_column("Confidence")[0] == 2 / 3
        self.change(lead_to="The class")
        assert "no class" in self.messages()
        self.feed(Table("titanic"))
        assert {text.partition(" → ")[2] for text in self.texts()} == {
            "survived = no",
            "survived = yes",
        }

    def test_a_rare_consequent_gets_its_part_of_the_top(self):
        self.feed(baskets(*["abc"] * 50, *["xyc"] * 2))
        self.change(top=6, lead_to="Chosen items")
        self.pick("consequent", "a", "b", "y")
        assert "x → y" in self.texts() and "a → b" in self.texts()
        assert len(set(self.texts())) == len(self.texts())

    def test_filters_keep_the_figures(self):
        self.feed(Table("titanic"))
        every = dict(zip(self.texts(), self.output("results").X.tolist(), strict=True))
        self.pick("left_items", "sex = female")
        self.pick("right_items", "survived = yes")
        self.change(min_lift=2.5, significant_only=True)
        shown = self.output("results")
        assert 0 < len(shown) == self.widget.table.model().rowCount() < len(every)
        assert all("female" in t and t.endswith("→ survived = yes") for t in self.texts())
        assert shown.get_column("Lift").min() >= 2.5 and shown.get_column("p").max() < 0.05
        np.testing.assert_equal(shown.X, [every[text] for text in self.texts()])

    def test_linked_selection(self):
        self.widget.show()
        self.feed(self.usual_data())
        graph, rules = self.widget.item_graph, self.output("results")
        area, (number,) = graph.targets[-1]
        QTest.mouseClick(graph.viewport(), Qt.LeftButton, pos=graph.mapFromScene(area.center()))
        self.settle()
        assert self.widget.table.selection() == [number]
        receipts = set(self.output("selected_data").get_column("receipt"))
        assert len(receipts) == rules.get_column("Count")[number]
        self.widget.scatter.clicked.emit(self.widget.scatter.within(QRectF(45, 0, 55, 100)), False)
        assert (
            self.widget.table.selection()
            == np.flatnonzero(rules.get_column("Support") > 0.45).tolist()
        )
        self.widget.hide()

    def test_points_are_saved_as_vectors(self):
        self.widget.show()
        self.feed(self.usual_data())
        with tempfile.TemporaryDirectory() as folder:
            contract.save_image(
                self.widget, "Scatter Plot", path := Path(folder, "a.svg"), SvgFormat
            )
            assert "<image" not in path.read_text()
        self.widget.hide()

    def test_suggestions(self):
        self.feed(self.usual_data())
        self.feed(make_table(receipt=[7, 7], item=["butter", "soap"]), "new_baskets")
        assert self.output("suggestions").metas[0].tolist() == ["7", "bread", "butter → bread"]
        assert "1 item not in the data: 'soap'" in self.messages()
        self.feed(None, "new_baskets")
        assert self.output("suggestions") is None

    def test_an_interval_never_reads_as_certainty(self):
        self.feed(Table("titanic"))  # all 885 of the crew are adults
        assert "99–100%" in self.widget.table.as_text(1)[1]


class TestSequentialPatterns(PatternCase):
    WIDGET = OWSequentialPatterns

    def usual_data(self):
        return make_table(who=list("xxxyyyz"), day=[1, 2, 9, 1, 5, 5, 1], item=list("abcabca"))

    def test_patterns_gaps_and_rules(self):
        self.feed(self.usual_data())
        assert self.texts()[:2] == ["a → b", "a → c"]
        self.select_row(0)
        assert len(self.output("selected_data")) == 6
        self.change(max_gap=3)
        assert self.texts() == ["a → b", "b, c"] and len(self.output("selected_data")) == 3
        self.widget.tabs.setCurrentIndex(1)
        self.settle()
        assert self.widget.table.as_text(9)[1:] == [["a", "b", "1", "3", "33.3%", "33.3%", "6–79%"]]
        self.change(confidence=50)
        assert not self.texts("rules")

    def test_columns_can_be_changed(self):
        self.feed(self.usual_data())
        simulate.combobox_activate_item(self.widget.choosers["when"], "Order of rows")
        self.settle()
        assert "b, c" not in self.texts() and "a → b → c" in self.texts()
        simulate.combobox_activate_item(self.widget.choosers["when"], "item")
        self.settle()
        assert "different columns" in self.messages()
