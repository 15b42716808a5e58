import numpy as np
import pytest
from AnyQt.QtCore import Qt
from AnyQt.QtTest import QTest
from Orange.data import Domain, Table, TimeVariable
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owsubgrouprules import OWSubgroupRules
from orangecontrib.discovery.widgets.views.subgroups import details
from tests.helpers import make_table, yes_no
from tests.widgets import contract


class TestSubgroupRules(contract.DataWidgetCase):
    WIDGET = OWSubgroupRules
    SETTINGS = {"n_permutations": 19}

    def rules(self, widget=None):
        return self.output("rules", widget).get_column("Rule").tolist()

    def test_outputs_agree_with_the_first_rule(self):
        heart = Table("heart_disease")
        self.feed(heart)
        rule = self.output("model").rules[0]
        covered = rule.covers(heart)
        assert rule.target == "1"
        np.testing.assert_equal(self.output("selected_data").ids, heart.ids[covered])
        annotated = self.output("annotated_data")
        np.testing.assert_equal(annotated.ids, heart.ids)
        np.testing.assert_equal(annotated.get_column("Selected"), covered)
        np.testing.assert_equal(annotated.get_column(rule.label), covered)
        assert self.output("rules").get_column("Quality")[0] == rule.quality
        assert self.output("rules").get_column("p (search)")[0] == 1 / 20
        assert self.output("learner")(heart).rules == self.output("model").rules

    def test_distribution_behind_another_tab_is_saved_whole(self):
        widget = self.create_widget(OWSubgroupRules, stored_settings={"tab": details.LITERALS})
        widget.show()
        self.feed(load_sample("smokers"), widget=widget)
        assert widget.pictures()["Distribution"].height() == widget.details.plot.height()
        widget.hide()

    def test_target_is_guessed_and_can_be_changed(self):
        smokers = load_sample("smokers")
        self.feed(smokers.transform(Domain(smokers.domain.variables)))
        assert self.rules()[0] == "SPOL = muski and PRIHOD < 15000"
        assert "'PUSAC' was taken" in self.messages()
        simulate.combobox_activate_item(self.widget.target.columns, "PRIHOD")
        simulate.combobox_activate_item(self.widget.target.values, "Low mean")
        self.settle()
        assert self.output("rules").get_column("Mean")[0] < smokers.get_column("PRIHOD").mean()
        assert "was taken" not in self.messages()
        other = self.reopened()
        self.feed(self.widget.data, widget=other)
        assert self.rules(other) == self.rules()

    def test_controls_reach_the_search(self):
        self.feed(Table("heart_disease"))
        controls = self.widget.controls
        simulate.combobox_activate_item(controls.quality, "WRAcc")
        controls.max_conditions.setValue(1)
        controls.n_rules.setValue(200)
        controls.min_size.setValue(50)
        controls.negation.click()
        controls.covering.click()
        controls.exact.click()
        self.settle()
        assert len(self.rules()) == self.widget.table.model().rowCount() > 60
        assert not any(" and " in rule or "≠" in rule for rule in self.rules())
        assert self.output("rules").get_column("Rows").min() >= 50
        assert "Proven" in self.messages()

    def test_selection_survives_sorting_and_saving(self):
        heart = Table("heart_disease")
        self.feed(heart)
        self.widget.table.selectRow(4)
        self.widget.table.sort_by(2)
        self.settle()
        assert self.widget.table.selection() == [4]
        other = self.reopened()
        self.feed(heart, widget=other)
        assert len(self.output("selected_data", other)) == self.output("model").rules[4].size
        self.widget.table.clearSelection()
        self.settle()
        assert self.output("selected_data") is None

    def test_clicking_a_roc_point_selects_its_rule(self):
        self.widget.show()
        self.feed(Table("titanic"))
        roc, rules = self.widget.roc, self.output("model").rules
        number = max(range(len(rules)), key=lambda n: rules[n].false_positive_rate)
        assert number != 0
        point = next(spot for spot in roc.points.points() if spot.data() == number)
        at = roc.mapFromScene(roc.getViewBox().mapViewToScene(point.pos()))
        QTest.mouseClick(roc.viewport(), Qt.LeftButton, pos=at)
        self.settle()
        assert self.widget.table.selection() == [number]
        assert len(self.output("selected_data")) == rules[number].size
        self.widget.hide()

    def test_test_data(self):
        heart = Table("heart_disease")
        self.feed(heart[:150])
        assert "Test p" not in self.widget.details.factors.as_text(1)[0]
        self.feed(heart[150:], "test_data")
        covered = self.output("model").rules[0].covers(heart[150:])
        precision = self.output("rules").get_column("Test precision")[0]
        assert precision == pytest.approx(heart.Y[150:][covered].mean())
        assert "Test p" in self.widget.details.factors.as_text(1)[0]
        assert not self.messages()
        self.feed(heart[140:], "test_data")
        assert "shares 10 rows" in self.messages()
        self.feed(Table("iris"), "test_data")
        assert "no column 'diameter narrowing'" in self.messages()
        assert self.rules()

    def test_editing_a_rule(self):
        self.feed(load_sample("smokers"))
        self.widget.details.setCurrentIndex(details.EDITOR)
        editor = self.widget.details.editor
        editor.lines[1].threshold.clear()
        QTest.keyClicks(editor.lines[1].threshold, "x")
        assert "must be a number" in editor.figures.text()
        editor.lines[1].threshold.clear()
        QTest.keyClicks(editor.lines[1].threshold, "17000")
        self.settle()
        assert editor.figures.text().startswith("4 of 5 rows")
        editor.lines[0].remove.click()
        self.settle()
        assert editor.figures.text().startswith("4 of 7 rows")
        editor.keep_button.click()
        self.settle()

        other = self.reopened()
        self.feed(load_sample("smokers"), widget=other)
        rules = self.output("rules", other)
        assert self.rules(other)[-1] == "PRIHOD < 17000"
        assert rules.get_column("Edited").tolist() == [0, 1]
        assert np.isnan(rules.get_column("p (search)")).tolist() == [False, True]
        assert len(self.output("selected_data", other)) == 7
        self.feed(Table("iris"), widget=other)
        assert "Kept but not shown: 1 edited rule" in self.messages(other)

        editor.add_button.click()
        editor.lines[1].slider.setValue(0)
        self.settle()
        assert editor.figures.text() == "No row meets these conditions."
        editor.forget_button.click()
        self.settle()
        assert len(self.rules()) == 1

    def test_every_tab_shows_dates(self):
        when = TimeVariable("when", have_date=True)
        data = make_table("y", when=np.arange(100) * 86400.0 * 7, y=yes_no(np.arange(100) > 60))
        self.widget.show()
        self.feed(Table.from_numpy(Domain([when], data.domain.class_var), data.X, data.Y))
        for tab in range(4):
            self.widget.details.setCurrentIndex(tab)
            self.settle()
            self.widget.grab()
        self.settle()
        assert self.rules() == ["when > 1971-03-01"]
        assert self.widget.details.editor.lines[0].threshold.text() == "1971-03-01"
        self.widget.hide()

    def test_literals_view_marks_irrelevant_literals(self):
        self.feed(load_sample("smokers"))
        self.widget.details.setCurrentIndex(details.LITERALS)
        self.settle()
        rows = {row[0]: row[1:4] for row in self.widget.details.literals.table.as_text(100)}
        assert rows["SPOL = muski"] == rows["PRIHOD < 15000"] == ["yes", "4", "2"]
        assert rows["ZANIM = vozac"] == ["no", "1", "0"]

    def test_no_rules_says_what_to_loosen(self):
        self.feed(make_table("y", a=[1, 1, 1, 1], y=list("abab")))
        assert len(self.output("rules")) == 0
        assert "Lower the minimum size" in self.messages()
        assert "Search" in self.report()

    def test_messages_are_plain_in_the_widget_and_escaped_on_the_canvas(self):
        self.feed(contract.markup_table())
        assert f"'{contract.MARKUP}y'" in str(self.widget.Warning.notes)
        assert "&lt;img" in self.widget.Warning.notes.formatted

    def test_the_same_file_as_test_data_is_pointed_out(self):
        self.feed(Table("heart_disease"))
        self.feed(Table("heart_disease"), "test_data")
        assert "shares 303 rows" in self.messages()
