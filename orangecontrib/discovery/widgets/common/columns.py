"""Choosing a column, and remembering the choice by name so that settings stay plain literals."""

from collections.abc import Callable, Sequence

from AnyQt.QtCore import QAbstractListModel, QModelIndex, Qt
from AnyQt.QtWidgets import QComboBox
from Orange.data import Table, Variable
from Orange.widgets.gui import attributeIconDict
from Orange.widgets.widget import OWWidget

from ...core.columns import all_columns, guess_target
from .text import as_html


class _Columns(QAbstractListModel):
    """Orange's own model takes 0.2 s for 20,000 columns, and its tooltips escape nothing."""

    def __init__(self, parent: QComboBox, none_label: str | None) -> None:
        super().__init__(parent)
        self.entries: list[Variable | None] = []
        self._none_label = none_label

    def rowCount(self, parent: QModelIndex = QModelIndex()) -> int:  # noqa: B008
        return 0 if parent.isValid() else len(self.entries)

    def data(self, index: QModelIndex, role: int = Qt.DisplayRole) -> object:
        column = self.entries[index.row()]
        text = self._none_label or "" if column is None else column.name
        if role in (Qt.DisplayRole, Qt.EditRole):
            return text
        if role == Qt.DecorationRole and column is not None:
            return attributeIconDict[column]
        return as_html(text) if role == Qt.ToolTipRole else None


def narrow_combo(characters: int = 12) -> QComboBox:
    """Return a combo box that long or many items make neither wide nor slow."""
    combo = QComboBox(minimumContentsLength=characters, maxVisibleItems=20)
    combo.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
    combo.view().setUniformItemSizes(True)
    combo.view().setMinimumWidth(200)
    return combo


class ColumnCombo(QComboBox):
    """A list of columns with their type icons. With `none_label` it also offers no column."""

    def __init__(self, none_label: str | None = None) -> None:
        super().__init__(minimumContentsLength=12, maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self.view().setUniformItemSizes(True)
        self._leading: list[Variable | None] = [] if none_label is None else [None]
        self._columns = _Columns(self, none_label)
        self.setModel(self._columns)

    @property
    def column(self) -> Variable | None:
        """The column shown."""
        return self._columns.entries[self.currentIndex()] if self.currentIndex() >= 0 else None

    def offer(self, columns: Sequence[Variable], name: str | None = None) -> None:
        """List the columns and show the one called `name`, or else the first entry."""
        self._columns.beginResetModel()
        self._columns.entries = [*self._leading, *columns]
        self._columns.endResetModel()
        self.show_column(name)

    def show_column(self, name: str | None) -> None:
        """Show the column called `name`, or else the first entry."""
        names = [column.name if column is not None else None for column in self._columns.entries]
        self.setCurrentIndex(names.index(name) if name in names else 0 if names else -1)


class ColumnChooser(ColumnCombo):
    """A column choice kept in one of the widget's settings, `Setting(None, schema_only=True)`.

    The setting is None until the user chooses, then the column's name, or "" for no column. It
    stays when data without that column arrives, and the guess is used meanwhile.
    """

    def __init__(
        self,
        widget: OWWidget,
        setting: str,
        callback: Callable[[], object],
        none_label: str | None = None,
    ) -> None:
        super().__init__(none_label)
        self._widget, self._setting, self._callback = widget, setting, callback
        self.activated.connect(self._store)

    def set_columns(self, columns: Sequence[Variable], guess: Variable | None) -> bool:
        """List the columns and show the stored choice, or else the guess. Tell if it guessed."""
        name = getattr(self._widget, self._setting)
        stored = (name == "" and bool(self._leading)) or any(c.name == name for c in columns)
        self.offer(columns, name if stored else guess.name if guess is not None else None)
        return not stored

    def _store(self) -> None:
        setattr(self._widget, self._setting, "" if self.column is None else self.column.name)
        self._callback()


class TargetChooser(ColumnChooser):
    """Offers every categorical or numeric column, and shows the table's target or a guess."""

    #: Whether the column is our guess: neither the user's choice nor the table's target.
    guessed = False
    _data: Table | None = None

    def set_data(self, data: Table | None) -> None:
        """List the data's columns."""
        self._data = data
        columns = [] if data is None else [c for c in all_columns(data.domain) if c.is_primitive()]
        guessed = self.set_columns(columns, None if data is None else guess_target(data))
        self.guessed = guessed and data is not None and data.domain.class_var is None

    @property
    def other_name(self) -> str | None:
        """The name of the column, unless it is the table's own target."""
        if self._data is None or self.column is None or self.column == self._data.domain.class_var:
            return None
        return self.column.name

    def _store(self) -> None:
        self.guessed = False
        super()._store()
