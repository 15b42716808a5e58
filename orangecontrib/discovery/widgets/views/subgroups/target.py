"""Choosing what the subgroups should be rich in: a column, and one of its values or each."""

from collections.abc import Callable

import numpy as np
from Orange.data import Table, Variable
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ....subgroups.rules import HIGH, LOW
from ...common.columns import TargetChooser, narrow_combo


class TargetBox:
    """Two lists, kept in the widget's settings `target_column` and `target_values`."""

    def __init__(self, widget: OWWidget, changed: Callable[[], None]) -> None:
        self._widget, self._changed = widget, changed
        self._data: Table | None = None
        self.columns = TargetChooser(widget, "target_column", self._on_column)
        self.values = narrow_combo()
        self.values.activated.connect(self._on_value)
        box = gui.vBox(widget.controlArea, "Target")
        box.layout().addWidget(self.columns)
        box.layout().addWidget(self.values)

    @property
    def variable(self) -> Variable | None:
        """The target column."""
        return self.columns.column

    @property
    def value(self) -> str | None:
        """A class, "high" or "low", or None for each in turn."""
        return self.values.currentData()

    def set_data(self, data: Table | None) -> None:
        """Offer the data's columns, and show the stored choice or a guess."""
        self._data = data
        self.columns.set_data(data)
        self._offer_values()

    def _offer_values(self) -> None:
        self.values.clear()
        variable, stored = self.variable, self._widget.target_values
        if variable is None or self._data is None:
            return
        if variable.is_discrete:
            options = {None: "Each class in turn", **{value: value for value in variable.values}}
        else:
            options = {None: "High, then low mean", HIGH: "High mean", LOW: "Low mean"}
        for value, text in options.items():
            self.values.addItem(text, value)
        if stored is not None and all(value in options for value in stored):
            value = stored[0] if stored else None
        else:
            value = _guess_value(self._data, variable)
        self.values.setCurrentIndex(list(options).index(value))

    def _on_column(self) -> None:
        self._widget.target_values = None
        self._offer_values()
        self._changed()

    def _on_value(self) -> None:
        self._widget.target_values = [] if self.value is None else [self.value]
        self._changed()


def _guess_value(data: Table, variable: Variable) -> str | None:
    """Return "high", the rarer of two classes, or None for more."""
    if variable.is_continuous:
        return HIGH
    if len(variable.values) != 2:
        return None
    column = data.get_column(variable)
    counts = [np.count_nonzero(column == code) or np.inf for code in (0, 1)]
    if counts[0] == counts[1]:
        return variable.values[variable.values[1].casefold() in ("1", "yes", "true")]
    return variable.values[bool(counts[1] < counts[0])]
