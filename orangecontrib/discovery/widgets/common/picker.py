"""Ticking several items or columns in a list, so that a name with commas stays one name."""

from collections.abc import Callable, Iterable
from typing import Any

from AnyQt.QtCore import QAbstractListModel, QModelIndex, Qt
from AnyQt.QtWidgets import (
    QFrame,
    QLineEdit,
    QListView,
    QPushButton,
    QSizePolicy,
    QVBoxLayout,
)
from Orange.data import Table
from Orange.widgets.widget import OWWidget

from ...core.columns import all_columns
from .text import as_html

_MAX_LISTED = 2000  # the search finds the rest


class _Items(QAbstractListModel):
    def __init__(self, picker: "ItemPicker") -> None:
        super().__init__(picker)
        self._picker = picker
        self.names: list[str] = []

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.names)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> Any:
        name = self.names[index.row()]
        if role == Qt.CheckStateRole:
            return Qt.Checked if name in self._picker.chosen else Qt.Unchecked
        return name if role == Qt.DisplayRole else None

    def flags(self, index: QModelIndex) -> Any:
        return Qt.ItemIsEnabled | Qt.ItemIsSelectable


class _List(QListView):
    def keyPressEvent(self, event: Any) -> None:
        if event.key() in (Qt.Key_Space, Qt.Key_Return) and self.currentIndex().isValid():
            self.clicked.emit(self.currentIndex())
        else:
            super().keyPressEvent(event)


class ItemPicker(QPushButton):
    """A button that names the items in a widget's setting, and opens a list to tick them in."""

    def __init__(
        self, widget: OWWidget, setting: str, empty: str, tip: str, changed: Callable[[], None]
    ) -> None:
        super().__init__(autoDefault=False, minimumWidth=110)
        self._widget, self._setting, self._empty, self._changed = widget, setting, empty, changed
        self._tip = tip
        self._names: Callable[[], Iterable[str]] = list
        self.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Fixed)
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.search.textChanged.connect(self._list)
        self.list = _List(uniformItemSizes=True, minimumWidth=260, minimumHeight=260)
        self.list.setModel(_Items(self))
        self.list.clicked.connect(lambda index: self.toggle(self.list.model().names[index.row()]))
        self.search.returnPressed.connect(self._toggle_first)
        self.popup = QFrame(self, Qt.Popup, frameShape=QFrame.StyledPanel)
        self.popup.setAttribute(Qt.WA_NoMouseReplay)  # or a click on the button would reopen it
        layout = QVBoxLayout(self.popup)
        layout.addWidget(self.search)
        layout.addWidget(self.list)
        layout.addWidget(QPushButton("Clear", autoDefault=False, clicked=lambda: self._store([])))
        self.clicked.connect(self._open)

    def _open(self) -> None:
        self.search.clear()
        self._list()
        self.popup.adjustSize()
        place, screen = (
            self.mapToGlobal(self.rect().bottomLeft()),
            self.screen().availableGeometry(),
        )
        self.popup.move(
            min(place.x(), screen.right() - self.popup.width()),
            min(place.y(), screen.bottom() - self.popup.height()),
        )
        self.popup.show()
        self.search.setFocus()

    @property
    def chosen(self) -> list[str]:
        """The items ticked."""
        return getattr(self._widget, self._setting)

    def offer(self, names: Callable[[], Iterable[str]]) -> None:
        """From now on, list the names that this function gives."""
        self._names = names
        self._label()

    def toggle(self, name: str) -> None:
        """Tick an item, or untick it."""
        others = [other for other in self.chosen if other != name]
        self._store(others if name in self.chosen else [*others, name])

    def _toggle_first(self) -> None:
        for name in self.list.model().names[:1]:
            self.toggle(name)

    def _store(self, names: list[str]) -> None:
        setattr(self._widget, self._setting, names)
        self.list.viewport().update()
        self._label()
        self._changed()

    def _list(self) -> None:
        """List the chosen names, and then the others."""
        wanted, model = self.search.text().casefold(), self.list.model()
        names = dict.fromkeys([*self.chosen, *self._names()])
        model.beginResetModel()
        model.names = [name for name in names if wanted in name.casefold()][:_MAX_LISTED]
        model.endResetModel()

    def _label(self) -> None:
        text = ", ".join(self.chosen) or self._empty
        text = self.fontMetrics().elidedText(text, Qt.ElideRight, self.width() - 30)
        self.setText(text.replace("&", "&&") + " ▾")
        self.setToolTip(as_html("\n".join([self._tip, *self.chosen]).strip()))

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._label()


class ColumnPicker(ItemPicker):
    """Offers the categorical and numeric columns. Names that the data lacks are kept, not used."""

    def set_data(self, data: Table | None) -> None:
        """List this table's columns, in its order."""
        columns = () if data is None else all_columns(data.domain)
        self.offer([column.name for column in columns if column.is_primitive()].copy)

    @property
    def present(self) -> list[str]:
        """The ticked columns that the data has."""
        return [name for name in self.chosen if name in self._names()]

    @property
    def absent(self) -> list[str]:
        """The ticked columns that the data lacks."""
        return [name for name in self.chosen if name not in self._names()]
