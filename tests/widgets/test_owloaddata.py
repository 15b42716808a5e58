import os
import random
import shutil
import tempfile
from pathlib import Path
from unittest.mock import patch

from AnyQt.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from AnyQt.QtGui import QDragEnterEvent, QDropEvent
from AnyQt.QtWidgets import QApplication, QFileDialog, QLabel
from orangecanvas.scheme import readwrite

from orangecontrib.discovery.cli import runner
from orangecontrib.discovery.widgets import owloaddata
from tests.readers.plain import FILES, columns
from tests.readers.test_formats import BOOK
from tests.widgets import contract


class TestLoadData(contract.WidgetCase):
    WIDGET = owloaddata.OWLoadData

    def setUp(self):
        super().setUp()
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()

    def write(self, content, name="data.csv"):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def browse(self, path, button=None):
        with patch.object(QFileDialog, "getOpenFileName", return_value=(str(path), "")):
            (button or self.widget.open_button).click()
        self.settle()

    def choose(self, option, value):
        combo = self.widget.guesses.editors[option]
        combo.activated.emit([combo.itemData(n) for n in range(combo.count())].index(value))
        self.settle()

    def choose_for_column(self, row, section, text):
        view = self.widget.columns
        view.clicked.emit(view.model().index(row, section))
        next(action for action in view.menu.actions() if action.text() == text).trigger()
        view.menu.hide()
        self.settle()

    def keep(self):
        self.widget.controls.keep.click()
        self.settle()

    def found(self, widget=None):
        self.settle(widget)
        return columns(self.output("data", widget))

    def test_no_file(self):
        assert self.output("data") is None and not self.messages()
        self.report()

    def test_every_sample_file_is_shown_and_reported(self):
        self.widget.show()
        for path in FILES.glob("[a-z]*"):
            self.browse(path)
            assert self.widget.rows.rowCount() == len(self.output("data")) > 1
            assert path.name in self.report()
        self.widget.hide()

    def test_guesses_are_shown(self):
        self.browse(FILES / "smokers_excel.CSV")
        editors = self.widget.guesses.editors
        shown = [editors[name].currentText() for name in ("kind", "encoding", "separator")]
        assert shown[::2] == ["Table (guessed)", "Semicolon (guessed)"]
        assert "Windows-1250" in shown[1] and shown[1].endswith("(guessed)")
        assert editors["skip_top"].text() == "2 (guessed)" and editors["sheet"].isHidden()
        assert "Anketa" in self.messages()

    def test_choices_apply_survive_and_are_forgotten(self):
        self.browse(self.write("a;b;c\n1.700;x;-9\n2.500;x;4\n"))
        assert "'1.700' was taken as 1.7" in self.messages()
        self.choose("decimal", ",")
        self.choose_for_column(1, 2, "Target")
        self.choose_for_column(2, 2, "Target")
        self.choose_for_column(1, 1, "Text")
        line = self.widget.guesses.editors["unknown"]
        line.insert("-9")
        line.editingFinished.emit()
        expected = {"a": [1700, 2500], "b": ["x", "x"], "c": [None, 4]}
        assert self.found() == self.found(self.reopened()) == expected
        assert self.output("data").domain.class_var.name == "c"
        self.widget.guesses.editors["skip_bottom"].setValue(1)
        assert self.found()["a"] == [1700]
        self.widget.forget_button.click()
        assert self.found()["a"] == [1.7, 2.5]

    def test_kind_layout_and_sheet(self):
        self.browse(FILES / "receipts_cp1251.csv")
        self.choose("kind", "baskets")
        assert self.widget.caption.text() == "2 baskets, 3 items"
        self.choose("item", "Количество товара")
        assert list(self.found())[:3] == ["1", "2", "3"]
        self.choose("item", None)
        self.choose("layout", "table")
        assert len(self.output("data")) == 4
        self.browse(self.write(BOOK, "book.xlsx"))
        assert "dose" in self.found()
        self.choose("sheet", "Typed")
        assert "price" in self.found()

    def test_one_click_merges_one_column(self):
        self.browse(self.write("town,gene\nSplit,AA\nSPLIT,Aa\nSplit,aa\n"))
        self.widget.notes.buttons[0].click()
        assert self.found() == {"town": ["Split"] * 3, "gene": ["AA", "Aa", "aa"]}
        next(b for b in self.widget.notes.buttons if b.text() == "Keep apart").click()
        assert self.found()["town"][1] == "SPLIT"

    def test_a_bad_file_or_choice_clears_the_output(self):
        self.browse(FILES / "smokers_excel.CSV")
        self.choose("encoding", "utf-8")
        assert self.output("data") is None and "not valid utf-8" in self.messages()
        self.choose("encoding", None)
        assert len(self.output("data")) == 8
        self.browse(self.write(b""))
        assert self.output("data") is None and self.widget.rows.rowCount() == 0

    def test_reload_cancel_and_restart(self):
        self.browse(self.write("a\n2\n"))
        self.write("a\n3\n")
        self.widget.reload_button.click()
        self.widget.cancel_button.click()
        assert self.output("data") is None and "Cancelled" in self.messages()
        self.widget.cancel_button.click()
        assert self.found() == {"a": [3]}

    def test_drop(self):
        self.write("One text.", "a.txt")
        for path, column in ((FILES / "weather.arff", "outlook"), (self.folder, "text")):
            mime = QMimeData()
            mime.setUrls([QUrl.fromLocalFile(str(path))])
            rest = Qt.CopyAction | Qt.MoveAction, mime, Qt.LeftButton, Qt.ShiftModifier
            for event in (QDragEnterEvent(QPoint(), *rest), QDropEvent(QPointF(), *rest)):
                QApplication.sendEvent(self.widget, event)
                assert event.isAccepted() and event.dropAction() == Qt.CopyAction
            assert column in self.found()

    def test_a_missing_file_is_never_replaced(self):
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.write("a\n9\n", "iris.tab").parent)
        settings = {"path": "iris.tab", "options": {"types": {"a": "text"}}}
        self.widget = self.create_widget(self.WIDGET, stored_settings=settings)
        assert self.output("data") is None and "'iris.tab' was not found" in self.messages()
        assert not self.widget.find_button.isHidden()
        self.browse(self.write("a\n2\n"), self.widget.find_button)
        assert self.found() == {"a": ["2"]} and self.widget.find_button.isHidden()

    def test_the_kept_copy_is_the_data_until_reload(self):
        path = self.write("a\n2\n")
        self.browse(path)
        self.keep()
        self.write("a\n3\n")
        assert self.found(self.reopened()) == {"a": [2]}
        self.widget.reload_button.click()
        assert self.found() == {"a": [3]}
        self.write(b"")
        self.widget.reload_button.click()
        self.settle()
        assert "empty" in self.messages()
        path.unlink()
        self.widget.reload_button.click()
        self.keep()
        assert self.widget.keep and "stays in use" in self.messages()
        assert self.found() == self.found(self.reopened()) == {"a": [3]}
        self.browse(self.write("b\n4\n", "other.csv"))
        assert self.found(self.reopened()) == {"b": [4]}
        self.keep()
        assert not self.widget.kept

    def test_what_cannot_be_kept(self):
        self.browse(self.write("a\n" + "".join(f"{random.random()}\n" for _ in range(9))))
        with patch.object(owloaddata, "MAX_KEPT_BYTES", 50):
            self.keep()
        assert not self.widget.keep and "up to 5 MB" in self.messages()
        assert len(self.output("data")) == 9
        settings = {"path": "a.csv", "keep": True, "kept": "H4sI"}
        self.widget = self.create_widget(self.WIDGET, stored_settings=settings)
        self.settle()
        assert self.output("data") is None and "damaged" in self.messages()

    def test_markup_stays_text(self):
        tag = contract.MARKUP
        self.browse(self.write(f"{tag}\n\n{tag}a,n\n{tag}b,2\n{tag}B,3\n"))
        shown = [self.report(), self.widget.rows.item(0, 0).toolTip()]
        shown += [m.formatted for group in self.widget.message_groups for m in group.active]
        labels = self.widget.findChildren(QLabel)
        shown += [label.text() for label in labels if label.textFormat() != Qt.PlainText]
        assert tag in self.messages() and not [text for text in shown if tag in text]

    def test_a_workflow_moves_with_its_file(self):
        lesson = self.folder / "lesson"
        (lesson / "data").mkdir(parents=True)
        with runner.opened(None) as workflow:
            description = runner.registry().widget(f"{owloaddata.__name__}.OWLoadData")
            node = workflow.scheme.new_node(description, "Load")
            workflow.widget(node).open(self.write("a\n2\n", "lesson/data/a.csv"))
            assert workflow.run(60)
            for folder in (self.folder, lesson):  # Save, then Save As
                workflow.scheme.set_runtime_env("basedir", str(folder))
            workflow.scheme.sync_node_properties()
            with (lesson / "a.ows").open("wb") as stream:
                readwrite.scheme_to_ows_stream(workflow.scheme, stream)
        saved = (lesson / "a.ows").read_text("utf-8")
        assert "'data/a.csv'" in saved and self.folder.name not in saved and "pickle" not in saved
        moved = Path(shutil.move(lesson, self.folder / "moved"))
        with runner.opened(moved / "a.ows") as workflow:
            assert workflow.run(60)
            assert columns(workflow.outputs("Load")["Data"]) == {"a": [2]}
