from unittest.mock import patch

import numpy as np
from Orange.data import Table
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.subgroups import RandomRulesLearner
from orangecontrib.discovery.widgets.owexceptions import OWExceptions
from orangecontrib.discovery.widgets.views.outliers import work
from tests.helpers import make_table, yes_no
from tests.widgets import contract

X = np.r_[0:30, 50:80]


def two_exceptions():
    return make_table("y", x=X, y=yes_no((X >= 50) ^ np.isin(X, [10, 70])))


class TestExceptions(contract.DataWidgetCase):
    WIDGET = OWExceptions

    def pick(self, x):
        rows = [int(line[0]) - 1 for line in self.widget.table.as_text(100)[1:]]
        self.widget.table.selectRow(self.widget.data.X[rows, 0].tolist().index(x))
        self.settle()

    def xs(self, name, widget=None):
        return self.output(name, widget).X[:, 0].tolist()

    def test_nothing_is_changed_unasked(self):
        self.feed(data := two_exceptions())
        assert sorted(self.xs("exceptions")) == [10, 70] and not self.messages()
        np.testing.assert_equal(self.output("cleaned_data").Y, data.Y)
        assert self.output("annotated_data").get_column("Exception").sum() == 2
        assert len(self.output("prototypes")) == 6 and "error" not in self.report()
        simulate.combobox_activate_item(self.widget.controls.unmarked_action, "Remove")
        self.settle()
        assert len(self.output("cleaned_data")) == 58 == len(self.output("preprocessor")(data))

    def test_the_selected_row_is_explained(self):
        self.feed(two_exceptions())
        before = self.output("cleaned_data"), self.output("preprocessor")
        self.pick(10)
        details = self.widget.details
        assert "Row 11 has y = yes, and breaks the rule: if x < " in details.caption.text()
        assert details.objections.as_text(1)[1] == ["x: 10 or less", "0%", "33.3%"]
        assert details.nearest.as_text(1)[1] == ["y", "yes", "no", "no", "yes", "yes"]
        assert self.xs("selected_data") == [10]
        assert self.output("cleaned_data") is before[0] and self.output("preprocessor") is before[1]

    def test_dragging_the_threshold_does_not_judge_again(self):
        self.feed(Table("heart_disease"))
        scores, line = (
            self.output("annotated_data").get_column("Exception score"),
            self.widget.histogram.line,
        )
        with patch.object(work, "find_exceptions") as judging:
            line.setValue(0.1)
            line.sigDragged.emit(line)
            assert self.widget.caption.text().startswith(f"{(scores > 0.1).sum()} exceptions")
            line.sigPositionChangeFinished.emit(line)
            self.settle()
        assert not judging.called and len(self.output("exceptions")) == (scores > 0.1).sum()
        assert self.output("preprocessor").threshold == 0.1
        self.feed(Table("heart_disease"), widget=(other := self.reopened()))
        assert other.threshold.spin.value() == 0.1
        self.feed(Table("housing")[::5], widget=other)
        assert other.threshold.spin.value() == 4
        self.widget.threshold.automatic.click()
        self.settle()
        assert len(self.output("exceptions")) < (scores > 0.1).sum()

    def test_marks_survive_sorting_and_saving(self):
        self.feed(data := two_exceptions())
        self.pick(10)
        self.widget.marking.menu.actions()[0].trigger()
        self.pick(70)
        self.widget.marking.buttons["remove"].click()
        self.settle()
        assert {row[-1] for row in self.widget.table.as_text(2)[1:]} == {"relabel as no", "remove"}
        self.feed(data[::-1], widget=(other := self.reopened()))
        clean = self.output("cleaned_data", other)
        assert len(clean) == 59 and ((clean.X[:, 0] >= 50) == clean.Y).all()
        assert self.xs("selected_data", other) == [70]
        self.widget.marking.buttons[None].click()
        self.settle()
        assert len(self.output("cleaned_data")) == 60 and self.output("cleaned_data").Y[10] == 0

    def test_marks_that_match_no_row_are_reported_and_kept(self):
        self.feed(data := two_exceptions())
        self.pick(10)
        self.widget.marking.buttons["remove"].click()
        self.feed(data[11:])
        assert "1 mark that no row matches" in self.messages()
        self.feed(data)
        assert 10 not in self.xs("cleaned_data") and not self.messages()
        self.feed(data[11:])
        self.widget.marking.forget.click()
        self.settle()
        assert not self.widget.marks and not self.messages()

    def test_relabelling_a_number(self):
        self.feed(make_table("y", x=X, y=np.where(X == 10, 900, X + X % 2)))
        self.widget.marking.menu.actions()[0].trigger()
        self.settle()
        assert 8 < self.output("cleaned_data").Y[10] < 16 and self.reopened().marks

    def test_saturation_shows_its_steps(self):
        self.feed(two_exceptions())
        simulate.combobox_activate_item(self.widget.controls.method, "Saturation filter")
        self.settle()
        outcomes = [row[3] for row in self.widget.details.steps.as_text(9)[1:]]
        assert sorted(outcomes[:2]) == ["row 11 removed", "row 51 removed"] and len(outcomes) == 3
        self.widget.details.steps.selectRow(outcomes.index("row 51 removed"))
        self.settle()
        assert self.xs("selected_data") == [70]

    def test_learners_judge(self):
        self.feed(two_exceptions())
        self.send_signal(self.widget.Inputs.learners, RandomRulesLearner(5), 1)
        self.settle()
        assert "Random Rules 100%" in self.report() and sorted(self.xs("exceptions")) == [10, 70]
        assert len(self.output("preprocessor").learners) == 1

    def test_conflicts_and_unreliable_lists_are_pointed_out(self):
        self.feed(make_table("y", x=[1, 1, 2, 2] * 5, y=["a", "b"] * 10))
        assert (
            "unreliable" in self.messages() and "20 rows have the same features" in self.messages()
        )
        assert "5 rows have exactly the same features" in self.widget.details.caption.text()

    def test_without_a_target(self):
        self.feed(Table("heart_disease")[:, :6])
        assert "Outliers" in self.messages() and self.widget.target.count() == 6
        simulate.combobox_activate_item(self.widget.target, "gender")
        self.settle()
        assert "Suggested gender" in self.output("annotated_data").domain
