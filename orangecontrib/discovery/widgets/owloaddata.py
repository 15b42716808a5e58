"""The Load Data widget."""

import os
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from AnyQt.QtCore import Qt
from AnyQt.QtGui import QDragEnterEvent, QDropEvent
from AnyQt.QtWidgets import QFileDialog, QSizePolicy, QSplitter
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..core.progress import Progress
from ..readers.keeping import MAX_KEPT_BYTES, as_kept, from_kept
from ..readers.loading import load
from ..readers.options import Loaded, Options
from ..readers.source import Source
from .common.base import DiscoveryWidget
from .common.text import as_html, plain_label
from .views.readers.guesses import Guesses, described
from .views.readers.preview import Columns, Notes, Rows, first_rows, summary
from .views.table import ResultTable

_FILTERS = (
    "All files (*);;Delimited text (*.csv *.tsv *.tab *.txt *.dat *.data *.gz);;"
    "Excel (*.xlsx *.xlsm *.xls);;Weka (*.arff);;Baskets and sequences (*.basket *.dat *.spmf)"
)
_MAX_LISTED = 300


class Result(NamedTuple):
    """A reading, its first rows, and the file's copy for the workflow if one was asked for."""

    loaded: Loaded
    rows: list[list[str]]
    kept: str


def read_file(path: Path, keep: bool, options: dict[str, Any], progress: Progress) -> Result:
    source = path if path.is_dir() else Source.of(path)
    loaded = load(source, Options(**options), progress)
    fits = isinstance(source, Source) and len(source.content) <= MAX_KEPT_BYTES
    return Result(loaded, first_rows(loaded), as_kept(source) if keep and fits else "")  # type: ignore[arg-type]


def read_kept(name: str, kept: str, options: dict[str, Any], progress: Progress) -> Result:
    loaded = load(from_kept(name, kept), Options(**options), progress)
    return Result(loaded, first_rows(loaded), kept)


class OWLoadData(DiscoveryWidget):
    name = "Load Data"
    description = "Read a table, baskets or texts from a file as people save it."
    icon = "icons/LoadData.svg"
    priority = 5
    keywords = "load data, file, open, import, read, csv, excel, xlsx, arff, basket, texts, folder"
    default_size = (1080, 640)

    class Outputs:
        data = Output("Data", Table)

    class Error(DiscoveryWidget.Error):
        missing = Msg("'{}' was not found. Press Find the File to show where it is.")

    class Warning(DiscoveryWidget.Warning):
        doubts = Msg("{}")
        not_kept = Msg(
            f"Only one file of up to {MAX_KEPT_BYTES // 2**20} MB can be kept in the workflow. "
            "Gzip the file, or share the data beside the workflow."
        )
        only_copy = Msg("'{}' was not found, so the copy in the workflow stays in use.")

    class Information(DiscoveryWidget.Information):
        notes = Msg("{}")

    settings_version = 1
    #: With forward slashes, and relative to the workflow once that has a folder.
    path: str = Setting("", schema_only=True)
    #: The fields of `Options` that the user has set.
    options: dict[str, Any] = Setting({}, schema_only=True)
    keep: bool = Setting(False, schema_only=True)
    #: The file, as `as_kept` writes it. While there is one, it is the data.
    kept: str = Setting("", schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.loaded: Loaded | None = None
        self._folder: str | None = self.workflowEnv().get("basedir")
        self._names: dict[str, Sequence[str]] = dict.fromkeys(("sheet", "basket", "item"), ())
        self._scrolled = 0
        self._loading = self.add_task("Reading…")
        self.setAcceptDrops(True)

        box = gui.vBox(self.controlArea, "File")
        self.file_label = plain_label()
        self.file_label.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        box.layout().addWidget(self.file_label)
        row = gui.hBox(box)
        self.open_button, self.folder_button, self.reload_button, self.find_button = (
            gui.button(parent, self, label, action, autoDefault=False, tooltip=tip)
            for parent, label, action, tip in (
                (row, "Open…", self._browse, "Choose a file, or drop one on this window."),
                (row, "Folder…", self._browse_folder, "Choose a folder of text files."),
                (row, "Reload", self.reload, "Read the file from the disk again."),
                (box, "Find the File…", self._find, "Show where it is, and keep the choices."),
            )
        )
        gui.checkBox(
            box,
            self,
            "keep",
            "Keep the data in the workflow",
            callback=self._on_keep,
            tooltip="Whoever gets the workflow then gets the whole file, skipped columns too.",
        )
        self.guesses = Guesses()
        self.guesses.chosen.connect(self._choose)
        self.controlArea.layout().addWidget(self.guesses)
        self.forget_button = gui.button(
            self.controlArea, self, "Guess Everything Again", self._forget, autoDefault=False
        )
        gui.rubber(self.controlArea)

        self.caption, self.notes, self.columns, self.rows = (
            plain_label(),
            Notes(),
            Columns(),
            Rows(),
        )
        font = self.caption.font()
        font.setBold(True)
        self.caption.setFont(font)
        self.notes.merged.connect(self._merge)
        self.columns.chosen.connect(self._choose_for_column)
        splitter = QSplitter(Qt.Vertical, childrenCollapsible=False)
        splitter.addWidget(self.columns)
        splitter.addWidget(self.rows)
        splitter.setSizes([300, 240])
        for part, stretch in ((self.caption, 0), (self.notes, 0), (splitter, 1)):
            self.mainArea.layout().addWidget(part, stretch)
        self.restart()

    # Where the file is

    def _location(self) -> Path | None:
        """Return the full path. A relative one is never looked for in the working folder."""
        path = Path(self._folder or "", self.path)
        return Path(os.path.normpath(path)) if self.path and path.is_absolute() else None

    def _is_on_disk(self) -> bool:
        return (location := self._location()) is not None and os.path.exists(location)

    def _remember(self, location: str | os.PathLike[str]) -> None:
        path = os.path.abspath(location)
        if self._folder and Path(path).drive.lower() == Path(self._folder).drive.lower():
            # By way of the parent, so that the name stays even if it is the workflow's folder.
            parent, name = os.path.split(path)
            path = os.path.join(os.path.relpath(parent, self._folder), name)
        self.path = Path(path).as_posix()

    def workflowEnvChanged(self, key: str, value: Any, oldvalue: Any) -> None:
        if key == "basedir" and value != self._folder:
            location, self._folder = self._location(), value
            if location is not None:
                self._remember(location)
            elif self.path and not self.kept:
                self.restart()

    def open(self, location: str | os.PathLike[str], same_file: bool = False) -> None:
        """Read a file or folder. Choices stay if it is the file from before, perhaps moved."""
        before = self._location()
        self._remember(location)
        if not same_file and self._location() != before:
            self.options = {}
        self.kept = ""
        self.restart()

    def _start_folder(self) -> str:
        location = self._location()
        return str(location.parent) if location and self._is_on_disk() else self._folder or ""

    def _browse(self) -> None:
        if path := QFileDialog.getOpenFileName(self, "Open", self._start_folder(), _FILTERS)[0]:
            self.open(path)

    def _browse_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self, "Open Texts", self._start_folder()):
            self.open(path)

    def _find(self) -> None:
        title = f"Find {PurePosixPath(self.path).name}"
        if path := QFileDialog.getOpenFileName(self, title, self._start_folder(), _FILTERS)[0]:
            self.open(path, same_file=True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            event.setDropAction(Qt.CopyAction)  # after a move, the file manager would delete it
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.CopyAction)
        event.accept()
        self.open(event.mimeData().urls()[0].toLocalFile())

    # The user's choices

    def _choose(self, option: str, value: Any) -> None:
        options = {**self.options, option: value}
        if option == "sheet":  # another table, to which the other choices do not apply
            options = {option: value}
        self.options = {name: v for name, v in options.items() if v not in (None, {}, [])}
        self.restart()

    def _choose_for_column(self, option: str, column: str, value: str | None) -> None:
        choices = {**self.options.get(option, {}), column: value}
        if value == "target" and self.loaded is not None:  # models take one target
            old = (c.name for c in self.loaded.columns if c.role == "target" and c.name != column)
            choices |= dict.fromkeys(old, "feature")
        self._choose(option, {name: choice for name, choice in choices.items() if choice})

    def _merge(self, columns: tuple[str, ...], merge: bool) -> None:
        before = set(self.options.get("merge_case", ()))
        self._choose("merge_case", sorted(before.union(columns) if merge else before - {*columns}))

    def _forget(self) -> None:
        self.options = {}
        self.restart()

    def _on_keep(self) -> None:
        if self.kept and not self.keep and not self._is_on_disk():
            self.keep = True
            self.Warning.only_copy(self.path)
            return
        self.kept = ""
        self.restart()

    # Reading

    def reload(self) -> None:
        """Read the file from the disk, and renew the workflow's copy if that succeeds."""
        on_disk = self._is_on_disk()
        self._read(from_disk=on_disk)
        self.Warning.only_copy(self.path, shown=bool(self.kept) and not on_disk)

    def restart(self) -> None:
        self._read(from_disk=False)

    def _read(self, from_disk: bool) -> None:
        self.reset()
        self._show(None)
        options, name = deepcopy(self.options), PurePosixPath(self.path).name
        if self.kept and not from_disk:
            self._loading.start(read_kept, name, self.kept, options, done=self._show)
        elif self._is_on_disk():
            self._loading.start(read_file, self._location(), self.keep, options, done=self._show)
        elif self.path:
            self.Error.missing(self.path)
            self.columns.clear(str(self.Error.missing))
        self.find_button.setVisible(self.Error.missing.is_shown())

    def show_failure(self, error: BaseException) -> None:
        super().show_failure(error)
        self.columns.clear(" ".join(map(str, self.Error.active)))  # the bar cuts long messages

    def _show(self, result: Result | None) -> None:
        self.loaded = loaded = result.loaded if result else None
        notes = loaded.notes if loaded else []
        if result and self.keep and not result.kept:
            self.Warning.not_kept()
            self.keep = False
        if result:
            self.kept, columns = result.kept, [c.name for c in result.loaded.columns[:_MAX_LISTED]]
            self._names = {"sheet": result.loaded.sheets, "basket": columns, "item": columns}
        for message, doubt in ((self.Warning.doubts, True), (self.Information.notes, False)):
            if texts := [note.text for note in notes if note.doubt == doubt]:
                message("\n".join(texts))

        name = PurePosixPath(self.path).name or "No file"
        self.file_label.setText(name + " (the workflow's copy)" * bool(self.kept))
        self.file_label.setToolTip(as_html(self.path))
        self.reload_button.setEnabled(bool(self.path))
        self.forget_button.setEnabled(bool(self.options))
        self.guesses.setEnabled(bool(self.path))
        self.guesses.show_reading(self.options, loaded.taken if loaded else None, self._names)
        self.caption.setText(summary(loaded) if loaded else "")
        self.notes.show_notes(notes)
        if loaded is None:
            self._scrolled = self.columns.verticalScrollBar().value()
            self.columns.clear("" if self.path else "Open a file, or drop one here.")
        else:
            self.columns.show_columns(loaded.columns, "decimal" in loaded.taken)
            self.columns.updateGeometries()
            self.columns.verticalScrollBar().setValue(self._scrolled)
        self.columns.setVisible(loaded is None or bool(loaded.columns))
        self.rows.show_rows(result.rows if result else [])
        self.Outputs.data.send(loaded.data if loaded else None)

    def result_table(self) -> ResultTable:
        return self.columns

    def send_report(self) -> None:
        if self.loaded is not None:
            facts = [("Name", self.file_label.text()), ("Size", summary(self.loaded))]
            self.report_facts("File", facts + described(self.loaded.taken))
            self.report_text("Notes", [note.text for note in self.loaded.notes])
            self.report_results("Columns", self.columns)
