"""The standard that every widget is tested against, and the base of widget tests."""

import tempfile
import threading
import time
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QAbstractItemView, QApplication, QLabel, QMenu
from Orange.data import Table
from Orange.widgets.tests import base
from orangecanvas.scheme.readwrite import literal_dumps, literal_loads

from orangecontrib.discovery.widgets.common.task import Run
from tests.helpers import make_table

MARKUP = "<img src=x>"


def awkward_tables():
    iris, heart = Table("iris"), Table("heart_disease")
    infinite = iris.copy()
    with infinite.unlocked():
        infinite.X[::7, 2] = np.inf
        infinite.X[3::11, 2] = -np.inf
    return {
        "no rows": heart[:0],
        "one row": heart[:1],
        "no target": heart[:, :6],
        "no features": heart[:, heart.domain.class_var],
        "only text": make_table(metas=["t"], t=["a b", "c d", "a d"]),
        "all unknown": make_table("y", a=[None] * 4, b=[None] * 4, y=[None] * 4),
        "unknown features": make_table("y", a=[None] * 4, y=list("abab")),
        "constant": make_table("y", a=[1] * 4, b=["x"] * 4, y=["a"] * 4),
        "infinite": infinite,
        "sparse": iris.to_sparse(),
        "numeric target": Table("housing")[::10],
        "markup": markup_table(),
    }


def markup_table():
    labels = [f"{MARKUP}ž", f"{MARKUP}я"] * 10
    columns = {f"{MARKUP}名": labels, f"{MARKUP}n": [i % 2 + i / 50 for i in range(20)]}
    return make_table(f"{MARKUP}y", **columns, **{f"{MARKUP}y": [None, *labels[1:]]})


def save_image(widget, name, path, writer):
    """Press Save Image, and answer its menu and its dialog."""

    def choose(menu, _place):
        return next(action for action in menu.actions() if action.text() == name)

    dialog = "orangewidget.utils.filedialogs.open_filename_dialog_save"
    with patch(dialog, return_value=(str(path), writer, "")), patch.object(QMenu, "exec", choose):
        widget.save_graph()


class WidgetCase(base.WidgetTest):
    """`self.widget` is a fresh `WIDGET`, made with `SETTINGS`."""

    WIDGET = None
    SETTINGS = {}

    def __init_subclass__(cls):
        super().__init_subclass__()
        cls.__test__ = cls.WIDGET is not None

    def setUp(self):
        self.widget = self.create_widget(self.WIDGET, stored_settings=dict(self.SETTINGS))
        # Qt would abort the process at an exception in a slot.
        self.crashes = []
        self.enterContext(patch("sys.excepthook", lambda *error: self.crashes.append(error[1])))

    def settle(self, widget=None, timeout=120):
        """Wait until every task has ended, and check that none crashed."""
        widget, deadline = widget or self.widget, time.monotonic() + timeout
        QApplication.processEvents()
        while widget.busy:
            assert time.monotonic() < deadline, "the widget never finished"
            time.sleep(0.002)
            QApplication.processEvents()
        if self.crashes:
            raise self.crashes[0]
        assert not widget.Error.unexpected.is_shown(), widget.Error.unexpected.tb

    def feed(self, value, name="data", widget=None):
        """Send a value to an input and wait for the result."""
        widget = widget or self.widget
        self.send_signal(getattr(widget.Inputs, name), value, widget=widget)
        self.settle(widget)

    def output(self, name, widget=None):
        widget = widget or self.widget
        return self.get_output(getattr(widget.Outputs, name), widget=widget)

    def messages(self, widget=None):
        groups = (widget or self.widget).message_groups
        return " ".join(str(message) for group in groups for message in group.active)

    def reopened(self):
        """Return a new widget with this one's settings, as a workflow would carry them."""
        stored = literal_dumps(self.widget.settingsHandler.pack_data(self.widget))
        return self.create_widget(self.WIDGET, stored_settings=literal_loads(stored))

    def report(self):
        self.widget.create_report_html()
        return self.widget.report_html


class DataWidgetCase(WidgetCase):
    """The contract of a widget with a `data` input. `usual_data` must give it a result."""

    #: Outputs that need no data.
    STANDING_OUTPUTS = ("Learner", "Preprocessor")

    def usual_data(self):
        return Table("heart_disease")

    def results(self, widget=None):
        widget = widget or self.widget
        names = [signal.name for signal in widget.get_signals("outputs")]
        values = {name: self.get_output(name, widget=widget) for name in names}
        return {n: v for n, v in values.items() if v is not None and n not in self.STANDING_OUTPUTS}

    def assert_same_results(self, one, other):
        assert one.keys() == other.keys()
        for name, value in one.items():
            if isinstance(value, Table):
                np.testing.assert_equal(value.to_dense().X, other[name].to_dense().X)

    def test_awkward_tables_give_a_result_or_a_message(self):
        self.widget.show()
        for name, data in awkward_tables().items():
            with self.subTest(name):
                self.feed(data)
                assert self.results() or self.messages()
                self.report()
                self.widget.grab()
                assert not self.crashes
        self.widget.hide()

    def test_removing_the_input_clears_everything(self):
        self.feed(self.usual_data())
        assert self.results()
        self.feed(None)
        assert not self.results()
        assert not self.messages()
        assert not (table := self.widget.result_table()) or table.model().rowCount() == 0
        self.report()

    def test_nothing_is_clipped_at_the_default_size(self):
        size = self.widget.sizeHint()
        assert size.width() <= 1280 and size.height() <= 690  # a title bar takes the rest of 720
        self.widget.show()
        self.widget.resize(size)
        self.feed(self.usual_data())
        QApplication.processEvents()
        assert self.widget.size() == size
        controls = self.widget.controlArea
        assert controls.width() <= controls.parentWidget().width()
        assert controls.minimumSizeHint().height() <= controls.parentWidget().height()
        self.widget.hide()

    def test_every_picture_is_saved_in_every_format(self):
        self.widget.show()
        self.feed(self.usual_data())
        with tempfile.TemporaryDirectory() as folder:
            for name, writer in product(self.widget.pictures(), self.widget.graph_writers):
                path = Path(folder, name + writer.EXTENSIONS[0])
                save_image(self.widget, name, path, writer)
                assert path.stat().st_size > 1000, path.name
        self.widget.hide()

    def test_input_removed_while_running(self):
        self.send_signal(self.widget.Inputs.data, self.usual_data())
        self.feed(None)
        assert not self.results()

    def test_input_replaced_while_running(self):
        self.feed(self.usual_data())
        expected = self.results()
        self.send_signal(self.widget.Inputs.data, Table("zoo"))
        self.feed(self.usual_data())
        self.assert_same_results(self.results(), expected)

    def test_two_copies_at_once(self):
        other = self.reopened()
        for widget in (self.widget, other):
            self.send_signal(widget.Inputs.data, self.usual_data(), widget=widget)
        self.settle()
        self.settle(other)
        self.assert_same_results(self.results(), self.results(other))

    def test_cancel_and_restart(self):
        self.send_signal(self.widget.Inputs.data, self.usual_data())
        self.widget.cancel_button.click()
        assert not self.widget.busy and not self.widget.isInvalidated()
        assert "Cancelled" in self.messages()
        self.widget.cancel_button.click()
        self.settle()
        assert self.results() and "Cancelled" not in self.messages()

    def test_deletion_does_not_wait_for_the_work(self):
        release, report = threading.Event(), Run.__call__
        with patch.object(Run, "__call__", lambda *call: release.wait(60) and report(*call)):
            self.send_signal(self.widget.Inputs.data, self.usual_data())
            self.widget.onDeleteWidget()
            assert not self.widget.busy
            release.set()

    def test_settings_are_literals_and_give_the_same_result(self):
        self.feed(self.usual_data())
        other = self.reopened()
        self.feed(self.usual_data(), widget=other)
        self.assert_same_results(self.results(), self.results(other))
        self.feed(Table("zoo"), widget=other)

    def test_markup_stays_text(self):
        self.feed(markup_table())
        shown = [self.report()]
        shown += [m.formatted for group in self.widget.message_groups for m in group.active]
        for label in self.widget.findChildren(QLabel):
            shown += [label.toolTip(), label.text() * (label.textFormat() != Qt.PlainText)]
        for view in self.widget.findChildren(QAbstractItemView):
            model = view.model()
            shown += [str(model.index(0, column).data(Qt.ToolTipRole)) for column in range(4)]
        assert not [text for text in shown if MARKUP in text]
