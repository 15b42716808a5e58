import pickle

import numpy as np
import pytest
from AnyQt.QtCore import QEvent, QPoint, QPointF, Qt
from AnyQt.QtGui import QMouseEvent
from AnyQt.QtTest import QTest
from AnyQt.QtWidgets import QApplication
from Orange import classification as c
from Orange import regression as r
from Orange.data import Table
from Orange.evaluation import AUC, CrossValidation
from Orange.preprocess import Normalize

from orangecontrib.discovery.widgets.ownomogram import OWNomogram
from tests.widgets import contract

HEART, IRIS = Table("heart_disease"), Table("iris")


class TestNomogram(contract.DataWidgetCase):
    WIDGET = OWNomogram
    SETTINGS = {"n_refits": 0, "top": 13}

    def connect(self, data, model):
        inputs = self.widget.Inputs
        self.send_signals([(inputs.data, data), (inputs.model, model)])
        self.widget.show()
        self.widget.resize(1200, 900)
        self.settle()

    @property
    def sheet(self):
        return self.widget.view.sheet

    def row_of(self, name):
        names = [self.sheet.scales.nomogram.variables[index].name for index in self.sheet.shown]
        return names.index(name)

    def point(self, row, x, y):
        return QPoint(round(x), round(self.widget.view.origin + self.sheet.tops[row] + y))

    def click_cell(self, name, button=Qt.LeftButton):
        cell = self.sheet.value_box(self.row_of(name)).translated(0, self.widget.view.origin)
        QTest.mouseClick(self.widget.view.viewport(), button, pos=cell.center().toPoint())

    def type(self, name, text):
        self.click_cell(name)
        QTest.keyClicks(self.widget.view.editor, text)
        QTest.keyClick(self.widget.view.editor, Qt.Key_Return)
        self.settle()

    def drag(self, name, value):
        row, viewport = self.row_of(name), self.widget.view.viewport()
        axis = self.sheet.axes[row]
        end = self.point(row, axis.x([value])[0], axis.y(value))
        QTest.mousePress(viewport, Qt.LeftButton, pos=end + QPoint(25, 0))
        # Qt 5's QTest.mouseMove forgets the pressed button.
        buttons = Qt.NoButton, Qt.LeftButton, Qt.NoModifier
        QApplication.sendEvent(viewport, QMouseEvent(QEvent.MouseMove, QPointF(end), *buttons))
        QTest.mouseRelease(viewport, Qt.LeftButton, pos=end)
        self.settle()

    def value(self, name, widget=None):
        return self.output("instance", widget)[0][name]

    def assert_shows_the_model(self):
        model, instance, scales = self.output("model"), self.output("instance"), self.sheet.scales
        expected = (
            model(instance, model.Probs)[0, model.domain.class_var.to_val(scales.label)]
            if scales.label
            else model(instance)[0]
        )
        assert instance.get_column(scales.outcome_name)[0] == pytest.approx(expected, abs=1e-7)
        printed = [t.text for t in self.sheet.footer.marks(self.sheet.readings).texts if t.bold]
        assert printed[0] == scales.outcome_text(expected)

    # The faults of Orange's own Nomogram

    def test_three_classes(self):
        self.connect(IRIS, c.LogisticRegressionLearner()(IRIS))
        for index in range(3):
            self.widget.panel.label.setCurrentIndex(index)
            self.widget.panel.label.activated.emit(index)
            self.widget.panel.row.setValue(1 + 60 * index)
            assert self.sheet.scales.label == IRIS.domain.class_var.values[index]
            self.assert_shows_the_model()

    def test_normalize_on_the_learner(self):
        self.connect(IRIS[50:], c.LogisticRegressionLearner(preprocessors=[Normalize()])(IRIS[50:]))
        assert self.value("petal length") == 4.9
        self.assert_shows_the_model()
        self.click_cell("petal length", Qt.RightButton)
        assert "cannot predict from this value of 'petal length'" in self.messages()
        self.widget.grab()

    def test_a_value_beyond_the_range(self):
        self.connect(HEART, c.LogisticRegressionLearner()(HEART))
        self.type("cholesterol", "1500")
        assert "Beyond the range" in self.messages()
        ticks = [t for t, *_ in self.sheet.axes[self.row_of("cholesterol")].drawing.ticks]
        assert {"1400", "1500"} & set(ticks)  # the step depends on the font; the data ends at 564
        self.assert_shows_the_model()

    def test_a_missing_category_with_a_loaded_model(self):
        self.connect(HEART, pickle.loads(pickle.dumps(c.LogisticRegressionLearner()(HEART))))
        self.click_cell("chest pain", Qt.RightButton)
        assert np.isnan(self.value("chest pain"))
        self.assert_shows_the_model()

    def test_linear_regression(self):
        housing = Table("housing")
        self.connect(housing, r.LinearRegressionLearner()(housing))
        self.assert_shows_the_model()
        assert self.widget.tabs.tabText(1) == "Differences"

    def test_values_survive_resizing_sorting_and_saving(self):
        self.connect(HEART, None)
        self.drag("max HR", 100)
        self.drag("chest pain", HEART.domain["chest pain"].values.index("atypical ang"))
        self.widget.resize(900, 600)
        self.widget.controls.order.setCurrentIndex(2)
        self.widget.controls.order.activated.emit(2)
        self.settle()
        assert self.row_of("age") == 0
        self.feed(HEART, widget=(other := self.reopened()))
        for widget in (self.widget, other):
            assert self.value("max HR", widget) == 100
            assert self.value("chest pain", widget) == "atypical ang"
        self.assert_shows_the_model()
        self.widget.panel.undo.click()
        assert self.value("max HR") == 153

    # The rest

    def test_keyboard_and_typing(self):
        self.connect(HEART, None)
        view, name = self.widget.view, "major vessels colored"
        for key, expected in ((Qt.Key_Right, 1), (Qt.Key_Right, 2), (Qt.Key_Left, 1)):
            QTest.keyClick(view, key)
            assert self.value(name) == expected
        QTest.keyClick(view, Qt.Key_Delete)
        assert np.isnan(self.value(name))
        QTest.keyClick(view, Qt.Key_3)
        QTest.keyClick(view.editor, Qt.Key_Return)
        assert self.value(name) == 3
        QTest.keyClick(view, Qt.Key_Down)
        QTest.keyClick(view, Qt.Key_Left)
        assert self.value("chest pain") == "atypical ang"
        QTest.keyClick(view, Qt.Key_Return)
        for key in (Qt.Key_Down, Qt.Key_Return):
            QTest.keyClick(view.editor.categories.view(), key)
        assert self.value("chest pain") == "non-anginal"
        self.type("ST by exercise", "1,5")
        for text in ("high", "1,500", "inf"):
            self.type("ST by exercise", text)
            assert f"'{text}' was not taken" in self.messages()
        assert self.value("ST by exercise") == 1.5
        self.assert_shows_the_model()

    def test_stepping_through_instances_and_comparing(self):
        self.connect(HEART, None)
        self.feed(HEART[10:20], "instances")
        assert self.value("age") == HEART[10]["age"]
        assert (self.output("contributions").ids == HEART.ids[10:20]).all()
        self.widget.panel.row.setValue(3)
        self.widget.panel.other.setValue(5)
        self.type("age", "33")
        self.feed(HEART[19:9:-1], "instances")
        assert (self.widget.panel.row.value(), self.widget.panel.other.value()) == (8, 6)
        assert self.value("age") == 33 and len(self.sheet.marks(0).markers) == 2
        model = self.output("model")
        assert self.sheet.readings[1].outcome == pytest.approx(model(HEART[14], model.Probs)[1])
        self.feed(HEART[:1], "instances")
        assert self.value("age") == 63 and len(self.sheet.readings) == 1
        self.feed(IRIS, "instances")
        assert "no column 'age'" in self.messages() and self.sheet is not None

    def test_refusal_and_the_offer(self):
        self.connect(HEART, c.TreeLearner()(HEART))
        assert "not additive" in self.messages() and not self.results()
        self.widget.offer.click()
        self.settle()
        assert self.output("model").name == "logistic regression"
        assert "another was fitted" in self.messages()
        self.feed(model := c.NaiveBayesLearner()(HEART), "model")
        assert self.output("model") is model and not self.messages()

    def test_typed_values_are_checked_against_the_model_too(self):
        housing = Table("housing")
        model = r.LinearRegressionLearner()(housing)
        model.predict = lambda X: np.minimum(model.skl_model.predict(X), 100)
        self.connect(housing, model)
        self.type("RM", "50")
        assert "no longer additive" in self.messages()
        assert self.sheet is None and self.output("instance") is None
        self.widget.panel.undo.click()
        self.settle()
        assert not self.messages()
        self.assert_shows_the_model()

    def test_a_model_without_probabilities_shows_its_score(self):
        self.connect(HEART, model := c.SVMLearner(kernel="linear")(HEART))
        instance = self.output("instance")
        expected = model.skl_model.decision_function(instance.transform(model.domain).X)
        assert instance.get_column("Score of diameter narrowing = 1") == pytest.approx(expected)

    def test_intervals_and_validation_need_the_models_own_learner(self):
        self.widget.controls.n_refits.setValue(40)
        self.connect(HEART, c.NaiveBayesLearner()(HEART))
        assert self.sheet.readings[0].outcome_interval() is None
        self.feed(c.NaiveBayesLearner(), "learner")
        low, high = self.sheet.readings[0].outcome_interval()
        assert low < self.sheet.readings[0].outcome < high
        assert "thal = normal: points" in self.widget.view.tip_at(self.point(0, 300, 20))
        assert "95% low" in self.output("points").domain
        assert "AUC 0.9" in self.report() and "Calibration" in self.widget.pictures()
        self.feed(c.MajorityLearner(), "learner")
        assert "does not give the connected model" in self.messages()
        assert self.sheet.readings[0].outcome_interval() is None

    def test_each_own_model_on_awkward_tables_with_intervals(self):
        tables = contract.awkward_tables()
        self.widget.controls.n_refits.setValue(40)
        self.widget.show()
        for kind in range(3):
            self.widget.kind = kind
            for name in ("unknown features", "markup", "one row"):
                self.feed(tables[name])
                assert self.results() or self.messages()
                self.report()
                self.widget.grab()
        self.feed(Table("housing"))
        assert "needs a categorical target" in self.messages()

    def test_the_controls_fit_and_the_learner_can_be_tested(self):
        self.widget.kind = 1
        self.connect(HEART, None)
        assert self.widget.controlArea.width() < 260
        assert AUC(CrossValidation(k=3)(HEART, [self.output("learner")]))[0] > 0.85

    def test_a_target_is_guessed_and_can_be_changed(self):
        self.feed(HEART[:, :6])
        assert "'fasting blood sugar > 120' was taken" in self.messages()
        self.widget.panel.target.setCurrentIndex(0)
        self.widget.panel.target.activated.emit(0)
        self.settle()
        assert self.output("model").domain.class_var.name == "age"

    def test_the_saved_picture_is_whole(self):
        self.widget.controls.top.setValue(3)
        self.feed(HEART)
        heights = [
            scene.itemsBoundingRect().height()
            for scene in list(self.widget.pictures().values())[:3]
        ]
        assert min(heights[:2]) > heights[2] + 350
