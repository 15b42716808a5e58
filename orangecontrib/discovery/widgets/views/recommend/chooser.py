"""A searchable list of users or items, in which to pick one, tick some, or give stars."""

from collections.abc import Sequence
from typing import Any

from AnyQt.QtCore import QAbstractTableModel, QItemSelection, QModelIndex, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import (
    QHeaderView,
    QLineEdit,
    QPushButton,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from ...common.text import as_html
from ..plot import ACCENT

ONE, TICKS, STARS = range(3)
N_STARS = 5


class _Rows(QAbstractTableModel):
    """The first column has the titles; with stars, there is a further column for each."""

    def __init__(self, chooser: "Chooser") -> None:
        super().__init__(chooser)
        self._chooser = chooser
        self.places: Sequence[int] = []

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.places)

    def columnCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else 1 + N_STARS * (self._chooser.mode == STARS)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        chooser, place, star = self._chooser, self.places[index.row()], index.column()
        mark = chooser.marks.get(chooser.labels[place], 0)
        if role == Qt.ToolTipRole:
            tip = f"{star} of {N_STARS}. Click again to take it back."
            return as_html(tip if star else chooser.titles[place])
        if role == Qt.DisplayRole:
            return ("★" if star <= mark else "☆") if star else chooser.titles[place]
        if role == Qt.ForegroundRole and 0 < star <= mark:
            return ACCENT
        if role == Qt.CheckStateRole and chooser.mode == TICKS:
            return Qt.Checked if mark else Qt.Unchecked
        return None


class _View(QTableView):
    def keyPressEvent(self, event: Any) -> None:
        if event.key() in (Qt.Key_Space, Qt.Key_Return) and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class Chooser(QWidget):
    """`marks` has the labels that are picked, ticked (both 1) or given stars."""

    changed = Signal()

    def __init__(self, mode: int, marks: dict[str, int], clear_text: str = "") -> None:
        super().__init__()
        self.mode, self.marks = mode, dict(marks)
        self.labels: Sequence[str] = []
        self.titles: Sequence[str] = []
        self._order: Sequence[int] = []
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._list)
        self._rows = _Rows(self)
        self.view = _View(showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self.view.setModel(self._rows)
        self.view.setSelectionMode(
            QTableView.SingleSelection if mode == ONE else QTableView.NoSelection
        )
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.view.horizontalHeader().setMinimumSectionSize(0)
        self.view.horizontalHeader().setDefaultSectionSize(
            self.fontMetrics().horizontalAdvance("★") + 9
        )
        for header in (self.view.verticalHeader(), self.view.horizontalHeader()):
            header.hide()
        self.view.selectionModel().selectionChanged.connect(self._on_selection)
        self.view.clicked.connect(self._on_click)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.search)
        layout.addWidget(self.view)
        if clear_text:
            self.clear_button = QPushButton(clear_text, autoDefault=False)
            self.clear_button.clicked.connect(lambda: self._store({}))
            layout.addWidget(self.clear_button)

    def offer(
        self,
        labels: Sequence[str] = (),
        titles: Sequence[str] = (),
        order: Sequence[int] | None = None,
    ) -> None:
        """List these labels by their titles, in this order, with the marked ones first."""
        self.labels, self.titles = labels, titles or labels
        self._order = range(len(labels)) if order is None else order
        self._list()

    def picked(self) -> int:
        """Return the place of the label picked, or else of the first one offered."""
        label = next(iter(self.marks), None)
        return self.labels.index(label) if label in self.labels else self._order[0]

    def known_marks(self) -> dict[str, int]:
        """Return the marks of the labels offered, in their order. Others stay for other data."""
        labels = self.labels if self.marks else ()
        return {label: self.marks[label] for label in labels if label in self.marks}

    def _list(self) -> None:
        places, wanted = self._order, self.search.text().casefold()
        if wanted:
            places = [place for place in places if wanted in self.titles[place].casefold()]
        if self.marks and self.mode != ONE:
            places = sorted(places, key=lambda place: self.labels[place] not in self.marks)
        self._rows.beginResetModel()
        self._rows.places = places
        self._rows.endResetModel()
        self.view.horizontalHeader().setSectionResizeMode(0, QHeaderView.Stretch)
        if self.mode == ONE and places and (picked := self.picked()) in places:
            self.view.setCurrentIndex(self._rows.index(places.index(picked), 0))

    def _on_selection(self, selected: QItemSelection) -> None:
        for index in selected.indexes():
            self._on_click(index)

    def _on_click(self, index: QModelIndex) -> None:
        place = self._rows.places[index.row()]
        label, mark = self.labels[place], index.column() if self.mode == STARS else 1
        if self.mode == ONE:
            if place != self.picked():
                self._store({label: 1})
        elif mark:
            others = {other: old for other, old in self.marks.items() if other != label}
            is_undone = label in self.marks and (self.mode == TICKS or self.marks[label] == mark)
            self._store(others if is_undone else others | {label: mark})

    def _store(self, marks: dict[str, int]) -> None:
        self.marks = marks
        self.view.viewport().update()
        self.changed.emit()
