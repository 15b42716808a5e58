"""A sortable table of results that makes a cell's text only when the cell is shown."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from AnyQt.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QRectF,
    Qt,
)
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QColor, QPainter, QPaintEvent, QPalette, QResizeEvent
from AnyQt.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from ..common.task import Task
from ..common.text import as_html

Bar = Sequence[tuple[float, QColor]]  # segments from the left, each a share of the cell's width

_ALIGNMENTS = Qt.AlignVCenter | Qt.AlignLeft, Qt.AlignVCenter | Qt.AlignRight
_MAX_WRAPPED_ROWS = 200_000  # beyond this, Qt is too slow at changing a row's height
_MEASURED_ROWS = 30
_MIN_WIDE = 130
_MAX_SORTED_AT_ONCE = 50_000  # more rows are sorted in the background, given a task


@dataclass
class Column:
    """How a column gets its cells. Every function takes the number of a result."""

    title: str
    tip: str
    text: Callable[[int], str]
    # A number per result to sort by. Text sorts by itself, or by the ranks that a function gives.
    key: np.ndarray | Callable[[], np.ndarray] | None = None
    bar: Callable[[int], Bar] | None = None
    cell_tip: Callable[[int], str] | None = None
    wide: float = 0  # its part of the spare width, in which its text wraps

    @property
    def is_numeric(self) -> bool:
        return self.key is not None and not callable(self.key)

    def order(self, n_results: int, descending: bool, _progress: object = None) -> np.ndarray:
        """Return the numbers of the results, sorted by this column."""
        key = self.key() if callable(self.key) else self.key
        if key is None:
            texts = [self.text(result).casefold() for result in range(n_results)]
            key = np.unique(texts, return_inverse=True)[1]
        if descending:
            key = ~key if key.dtype.kind in "biu" else -key
        return np.argsort(key, kind="stable")

    @classmethod
    def of(cls, title: str, tip: str, values: Any, show: Callable[[Any], str]) -> "Column":
        """Return a column of numbers."""
        values = np.asarray(values)
        return cls(title, tip, lambda row: show(values[row]), values)


class ResultModel(QAbstractTableModel):
    """`order` has the number of the result in each row."""

    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.columns: Sequence[Column] = []
        self.order = np.empty(0, np.intp)

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.columns)

    def cell(self, index: QModelIndex) -> tuple[Column, int]:
        """Return a cell's column, and the number of its result."""
        return self.columns[index.column()], int(self.order[index.row()])

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        column, result = self.cell(index)
        if role == Qt.DisplayRole:
            return column.text(result)
        if role == Qt.TextAlignmentRole:
            return _ALIGNMENTS[column.is_numeric]
        if role == Qt.ToolTipRole:
            return as_html(column.cell_tip(result) if column.cell_tip else column.tip)
        return None

    def headerData(self, section: int, orientation: Any, role: int = Qt.DisplayRole) -> Any:
        if orientation == Qt.Vertical:
            return str(self.order[section] + 1) if role == Qt.DisplayRole else None
        if role == Qt.DisplayRole:
            return self.columns[section].title
        return as_html(self.columns[section].tip) if role == Qt.ToolTipRole else None

    def show(self, columns: Sequence[Column], order: np.ndarray) -> None:
        """Replace the contents."""
        self.beginResetModel()
        self.columns, self.order = columns, order
        self.endResetModel()


class _CellDelegate(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        # Qt would ask the model seven questions a cell, which is most of the time of a repaint.
        column, result = index.model().cell(index)
        gap = "\N{NO-BREAK SPACE}" * column.is_numeric  # or a number would touch the text after it
        option.text = column.text(result).replace("\n", "\N{LINE SEPARATOR}") + gap
        option.displayAlignment = _ALIGNMENTS[column.is_numeric]
        option.features |= QStyleOptionViewItem.HasDisplay

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex) -> None:
        super().paint(painter, option, index)
        column, result = index.model().cell(index)
        if bar := column.bar and column.bar(result):
            cell = QRectF(option.rect).adjusted(4, 0, -4, 0)
            # A bar alone is centred; with a number it runs underneath.
            top, height = (cell.bottom() - 5, 4) if index.data() else (cell.center().y() - 6, 12)
            left = cell.left()
            for share, color in bar:
                width = max(share * cell.width(), 1.5) if share > 0 else 0
                painter.fillRect(QRectF(left, top, width, height), color)
                left += width


class ResultTable(QTableView):
    """Results keep their numbers, 0 to n - 1, however the table is sorted."""

    #: The user changed the selection.
    selected = Signal()

    def __init__(
        self, numbered: bool = True, selectable: bool = True, sorting: Task | None = None
    ) -> None:
        super().__init__(alternatingRowColors=True, showGrid=False, tabKeyNavigation=False)
        self._model = ResultModel(self)
        self._sorting = sorting
        self._placeholder = ""
        self._sorted_by: tuple[str, bool] | None = None
        self._widths: dict[int, int] = {}  # of the columns that are not wide
        self._quiet = False
        self.setModel(self._model)
        self.setItemDelegate(_CellDelegate(self))
        self.setSelectionBehavior(QTableView.SelectRows)
        self.setSelectionMode(
            QTableView.ExtendedSelection if selectable else QTableView.NoSelection
        )
        self.setHorizontalScrollMode(QTableView.ScrollPerPixel)
        self.setCornerButtonEnabled(False)
        self.verticalHeader().setVisible(numbered)
        self.verticalHeader().setSectionResizeMode(QHeaderView.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setHighlightSections(False)
        # Qt would select the column at a click on its header.
        self.horizontalHeader().sectionPressed.disconnect()
        self.horizontalHeader().sectionClicked.connect(self.sort_by)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        self.verticalScrollBar().valueChanged.connect(self._wrap)

    def show_results(self, columns: Sequence[Column], n_results: int) -> None:
        """Fill the table, sorted as before, with nothing selected."""
        if self._sorting is not None:
            self._sorting.cancel()
        title, descending = self._sorted_by or (None, False)
        column = next((column for column in columns if column.title == title), None)
        order = np.arange(n_results)
        if column is not None and self._sorting is not None and n_results > _MAX_SORTED_AT_ONCE:
            self._sorting.start(column.order, n_results, descending, done=self._reorder)
        elif column is not None:
            order = column.order(n_results, descending)
        self._show(columns, order)

    def _reorder(self, order: np.ndarray) -> None:
        selection = self.selected_results()
        self._show(self._model.columns, order)
        self.select(selection)

    def _show(self, columns: Sequence[Column], order: np.ndarray) -> None:
        self._widths = {}
        self._model.show(columns, order)
        self._show_sort_indicator()
        self._widths = {s: self._measure(s) for s, column in enumerate(columns) if not column.wide}
        self._fit()

    def clear(self, placeholder: str = "") -> None:
        """Empty the table. The placeholder is shown whenever there are no rows."""
        self._placeholder = placeholder
        self.show_results([], 0)

    def sort_by(self, section: int) -> None:
        """Sort by a column: one way, at the next call the other way, and then not at all."""
        column = self._model.columns[section]
        first = (column.title, column.is_numeric)  # numbers start with the greatest
        second = (column.title, not first[1])
        self._sorted_by = {first: second, second: None}.get(self._sorted_by, first)  # type: ignore[arg-type]
        selection = self.selected_results()
        self.show_results(self._model.columns, len(self._model.order))
        self.select(selection)

    def _show_sort_indicator(self) -> None:
        title, descending = self._sorted_by or (None, False)
        titles = [column.title for column in self._model.columns]
        header = self.horizontalHeader()
        header.setSortIndicatorShown(title in titles)
        if title in titles:
            order = Qt.DescendingOrder if descending else Qt.AscendingOrder
            header.setSortIndicator(titles.index(title), order)

    def selection(self) -> list[int]:
        """Return the numbers of the selected results, ascending."""
        return self.selected_results().tolist()

    def selected_results(self) -> np.ndarray:
        """Return `selection` as an array, which suits millions."""
        chosen = np.zeros(len(self._model.order), bool)
        for part in self.selectionModel().selection():
            chosen[self._model.order[part.top() : part.bottom() + 1]] = True
        return np.flatnonzero(chosen)

    def select(self, results: Sequence[int] | np.ndarray) -> None:
        """Select these results without emitting `selected`."""
        rows = np.flatnonzero(np.isin(self._model.order, results))
        index, last = self._model.index, self._model.columnCount() - 1
        selection = QItemSelection()
        for run in np.split(rows, np.flatnonzero(np.diff(rows) > 1) + 1) if len(rows) else []:
            selection.select(index(int(run[0]), 0), index(int(run[-1]), last))
        self._quiet = True
        self.selectionModel().select(selection, QItemSelectionModel.ClearAndSelect)
        if len(rows):
            self.selectionModel().setCurrentIndex(
                index(int(rows[0]), 0), QItemSelectionModel.NoUpdate
            )
        self._quiet = False

    def _on_selection(self) -> None:
        if not self._quiet:
            self.selected.emit()

    def as_text(self, limit: int) -> list[list[str]]:
        """Return the titles and the first rows as shown, without the columns that are only bars."""
        results = self._model.order[:limit].tolist()
        columns = [[c.title.replace("\n", " "), *map(c.text, results)] for c in self._model.columns]
        return [list(row) for row in zip(*(c for c in columns if any(c[1:])), strict=True)]

    def _fit(self) -> None:
        columns, header = self._model.columns, self.horizontalHeader()
        spare = self.viewport().width()
        for section, width in self._widths.items():
            header.resizeSection(section, width)
            spare -= width
        parts = sum(column.wide for column in columns)
        for section, column in enumerate(columns):
            if column.wide:
                header.resizeSection(section, max(_MIN_WIDE, int(spare * column.wide / parts)))
        self.setWordWrap(len(self._model.order) <= _MAX_WRAPPED_ROWS)
        self._wrap()

    def _measure(self, section: int) -> int:
        """Return the width for a column's title, its first cells and a sample of the others."""
        column, order = self._model.columns[section], self._model.order
        results = {*order[:_MEASURED_ROWS].tolist(), *order[:: len(order) // 10 + 1].tolist()}
        if isinstance(column.key, np.ndarray) and 0 < len(order) <= _MAX_WRAPPED_ROWS:
            results |= {int(column.key.argmin()), int(column.key.argmax())}
        widest = max(
            (self.fontMetrics().size(0, column.text(r)).width() for r in results), default=0
        )
        title = self.horizontalHeader().sectionSizeHint(section)
        return max(widest + 16, title, 70 if column.bar else 0)

    def _wrap(self) -> None:
        """Give the rows in sight the height that their text needs."""
        rows, metrics, order = self.verticalHeader(), self.fontMetrics(), self._model.order
        wide = [(c, self.columnWidth(s) - 10) for s, c in enumerate(self._model.columns) if c.wide]
        row, room = max(0, self.verticalScrollBar().value()), self.viewport().height()
        while wide and self.wordWrap() and room > 0 and row < len(order):
            height = 8 + max(
                metrics.boundingRect(
                    0, 0, width, 0, Qt.TextWordWrap, column.text(int(order[row]))
                ).height()
                for column, width in wide
            )
            rows.resizeSection(row, height := max(height, rows.defaultSectionSize()))
            row, room = row + 1, room - height

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not len(self._model.order):
            painter = QPainter(self.viewport())
            painter.setPen(self.palette().color(QPalette.Text))
            painter.setOpacity(0.65)
            area = self.viewport().rect().adjusted(20, 0, -20, 0)
            painter.drawText(area, Qt.AlignCenter | Qt.TextWordWrap, self._placeholder)
            painter.end()
