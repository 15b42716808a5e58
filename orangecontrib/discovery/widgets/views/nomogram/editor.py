"""Typing a number or a date, or choosing a category, in a variable's cell."""

import re

import numpy as np
from AnyQt.QtCore import QRect, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent
from AnyQt.QtWidgets import QLineEdit, QWidget
from Orange.data import Variable

from ....core.errors import InputError
from ...common.columns import narrow_combo

_LARGEST = 1e15


def parsed(text: str, variable: Variable) -> float:
    """Return a typed value. Nothing, or a question mark, is unknown."""
    text = text.strip().replace("−", "-")
    if text.casefold() in ("", "?", "unknown"):
        return np.nan
    try:
        if variable.is_time:
            return float(np.datetime64(text, "s").astype(np.int64))
        # A comma is a decimal mark, unless it could as well separate thousands.
        value = float(text if re.search(r"[1-9]\d*,\d{3}$", text) else text.replace(",", "."))
    except ValueError:
        value = np.nan
    if not abs(value) < _LARGEST:
        example = "a date such as 2020-12-31" if variable.is_time else "a number such as 1250.5"
        raise InputError(f"'{text}' was not taken: '{variable.name}' needs {example}.")
    return value


class ValueEditor(QLineEdit):
    """Lies over a cell while it is edited."""

    chosen = Signal(float)
    rejected = Signal(str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, placeholderText="unknown")
        self._variable: Variable | None = None
        self.categories = narrow_combo()
        self.categories.setParent(parent)
        self.categories.activated.connect(self._on_category)
        self.editingFinished.connect(self._on_text)
        self.categories.hide()
        self.hide()

    def open(self, variable: Variable, text: str, cell: QRect, typed: str = "") -> None:
        """Edit a value that reads `text`. `typed` is a key that the user began with."""
        self.close_editor()
        if variable.is_discrete:
            self.categories.clear()
            self.categories.addItems([*variable.values, "unknown"])
            found = self.categories.findText(text)
            self.categories.setCurrentIndex(found if found >= 0 else len(variable.values))
            self.categories.setGeometry(cell)
            self.categories.showPopup()
            return
        self._variable = variable
        self.setGeometry(cell)
        self.setText(typed or text.strip("?"))
        self.setModified(bool(typed))
        if not typed:
            self.selectAll()
        self.show()
        self.setFocus()

    def close_editor(self) -> None:
        """Stop editing, and change nothing."""
        was_open, self._variable = self._variable is not None, None
        if was_open and self.hasFocus():
            self.parentWidget().parentWidget().setFocus()
        self.categories.hidePopup()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key_Escape:
            self.close_editor()
        else:
            super().keyPressEvent(event)
        event.accept()  # or Enter would press a button of the window

    def _on_category(self, index: int) -> None:
        self.chosen.emit(np.nan if index == self.categories.count() - 1 else index)

    def _on_text(self) -> None:
        variable = self._variable
        self.close_editor()
        if variable is not None and self.isModified():
            try:
                self.chosen.emit(parsed(self.text(), variable))
            except InputError as error:
                self.rejected.emit(str(error))
