"""What was read: the notes, the columns with their types and roles, and the first rows."""

from collections.abc import Sequence

from AnyQt.QtCore import QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import (
    QFrame,
    QGridLayout,
    QLabel,
    QMenu,
    QPushButton,
    QScrollArea,
    QStyle,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)
from Orange.data import Table

from ....core.columns import all_columns
from ....core.wording import counted
from ....readers.options import CASE, MERGED, ROLES, TYPES, ColumnReading, Loaded, Note
from ...common.text import as_html, plain_label
from ..table import Column, ResultTable

_ROWS, _COLUMNS, _CHARACTERS = 50, 30, 300
_MAX_NOTES_HEIGHT = 170


def summary(loaded: Loaded) -> str:
    """Say how much was read."""
    data, domain = loaded.data, loaded.data.domain
    if loaded.taken["kind"] == "baskets":
        return f"{counted(len(data), 'basket')}, {counted(len(domain.attributes), 'item')}"
    if loaded.taken["kind"] == "texts":
        target = domain.class_var
        classes = target is not None and target.is_discrete
        in_classes = f" in {counted(len(target.values), 'class', 'classes')}" if classes else ""
        return counted(len(data), "text") + in_classes
    return f"{counted(len(data), 'row')}, {counted(len(all_columns(domain)), 'column')}"


def first_rows(loaded: Loaded) -> list[list[str]]:
    """Return the titles and the first rows as text, with the columns in the file's order."""
    data: Table = loaded.data[:_ROWS]
    domain = data.domain
    if loaded.taken["kind"] == "baskets":
        titles = [meta.name for meta in domain.metas]
        rows = [
            [*metas, ", ".join(domain[int(item)].name for item in row.indices[:_CHARACTERS])]
            for metas, row in zip(data.metas, data.X, strict=True)
        ]
        return [[*titles, "Items"], *rows]
    shown = [domain[column.name] for column in loaded.columns if column.name in domain][:_COLUMNS]
    columns = [[v.name, *map(v.str_val, data.get_column(v))] for v in shown]
    return [list(row) for row in zip(*columns, strict=True)]


class Rows(QTableWidget):
    """The first rows of the data."""

    def __init__(self) -> None:
        super().__init__(alternatingRowColors=True, showGrid=False, wordWrap=False)
        self.setEditTriggers(QTableWidget.NoEditTriggers)
        self.setSelectionMode(QTableWidget.NoSelection)
        self.setTabKeyNavigation(False)
        self.setHorizontalScrollMode(QTableWidget.ScrollPerPixel)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignLeft | Qt.AlignVCenter)
        self.horizontalHeader().setStretchLastSection(True)

    def show_rows(self, rows: Sequence[Sequence[str]]) -> None:
        """Show what `first_rows` returned."""
        titles, *rows = rows or [[]]
        self.setRowCount(0)
        self.setColumnCount(len(titles))
        self.setRowCount(len(rows))
        self.setHorizontalHeaderLabels(titles)
        for r, row in enumerate(rows):
            for c, text in enumerate(row):
                item = QTableWidgetItem(text[:_CHARACTERS].replace("\n", " "))
                item.setToolTip(as_html(text[: 3 * _CHARACTERS]))
                self.setItem(r, c, item)
        for c in range(len(titles)):
            width = max(self.sizeHintForColumn(c), self.horizontalHeader().sectionSizeHint(c))
            self.setColumnWidth(c, min(width + 8, 320))


class Columns(ResultTable):
    """A row per column of the file. A click on a type or role offers the others."""

    #: "types" or "roles", the column's name, and the choice or None for the guess.
    chosen = Signal(str, str, object)

    def __init__(self) -> None:
        super().__init__(selectable=False)
        self.menu = QMenu(self)
        self._columns: Sequence[ColumnReading] = ()
        self._changeable = False
        self.clicked.connect(self._offer)
        self.activated.connect(self._offer)

    def show_columns(self, columns: Sequence[ColumnReading], changeable: bool) -> None:
        """List the columns."""
        self._columns, self._changeable = columns, changeable
        arrow = "  ▾" * changeable

        def values(n: int) -> str:
            text = "  |  ".join(" ".join(text[:60].split()) for text in columns[n].examples)
            return text if len(text) <= 60 else text[:60] + "…"

        shown = [
            Column("Column", "The column's name.", lambda n: columns[n].name[:60]),
            Column(
                "Type",
                "Numbers, categories, dates and times, or text that is kept as it is written.",
                lambda n: columns[n].type.capitalize() + arrow,
            ),
            Column(
                "Role",
                "Models learn the target from the features. A meta column, as all text is, only "
                "goes along.",
                lambda n: columns[n].role.capitalize() + arrow,
            ),
            Column("First values", "The first different values in the file.", values, wide=True),
        ]
        self.show_results(shown, len(columns))

    def _offer(self, index: QModelIndex) -> None:
        if index.column() not in (1, 2) or not self._changeable or self.menu.isVisible():
            return
        column = self._columns[self.model().order[index.row()]]
        option, choices = ("types", TYPES) if index.column() == 1 else ("roles", ROLES)
        self.menu.clear()
        for choice in (*choices, None):
            action = self.menu.addAction((choice or "guess").capitalize())
            action.setCheckable(True)
            action.setChecked(choice in (column.type, column.role))
            action.setEnabled(
                (choice != "weight" or column.type == "numeric")
                and (choice not in ("feature", "target") or column.type != "text")
            )
            action.triggered.connect(lambda _, c=choice: self.chosen.emit(option, column.name, c))
        self.menu.popup(self.viewport().mapToGlobal(self.visualRect(index).bottomLeft()))


class Notes(QScrollArea):
    """The notes on a reading. One about letter case has a button that merges, or undoes that."""

    #: The names of the columns, and whether to merge in them.
    merged = Signal(tuple, bool)

    def __init__(self) -> None:
        super().__init__(widgetResizable=True, frameShape=QFrame.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.buttons: list[QPushButton] = []

    def show_notes(self, notes: Sequence[Note]) -> None:
        """Replace the notes."""
        page, self.buttons = QWidget(), []
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 0, 4, 0)
        grid.setVerticalSpacing(3)
        grid.setColumnStretch(1, 1)
        for row, note in enumerate(notes):
            icon = QStyle.SP_MessageBoxWarning if note.doubt else QStyle.SP_MessageBoxInformation
            grid.addWidget(QLabel(pixmap=self.style().standardIcon(icon).pixmap(16, 16)), row, 0)
            has_button = note.topic in (CASE, MERGED)
            grid.addWidget(plain_label(note.text), row, 1, 1, 2 - has_button)
            if has_button:
                merge = note.topic == CASE
                button = QPushButton("Merge" if merge else "Keep apart", autoDefault=False)
                button.clicked.connect(lambda _, n=note, m=merge: self.merged.emit(n.columns, m))
                grid.addWidget(button, row, 2)
                self.buttons.append(button)
        if (old := self.takeWidget()) is not None:
            old.deleteLater()  # not now: its button's click may still be on the stack
        self.setWidget(page)
        self.setVisible(bool(notes))
        self._fit()

    def _fit(self) -> None:
        if self.widget() is not None:
            height = self.widget().heightForWidth(self.width())
            self.setFixedHeight(max(0, min(height, _MAX_NOTES_HEIGHT)))

    def resizeEvent(self, event: object) -> None:
        super().resizeEvent(event)
        self._fit()
