"""The controls of Nomogram."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QPushButton, QSpinBox, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ...common.columns import ColumnChooser, narrow_combo
from ...common.text import as_html, plain_label
from .sheet import ORDERS
from .work import KINDS

MAX_SHOWN = 100

Callback = Callable[[], object]


class Controls:
    """Each callback redoes what follows from its settings: the model, the scales, or the rows."""

    def __init__(self, widget: OWWidget, refit: Callback, redraw: Callback, resample: Callback):
        self._widget = widget
        self._box("Model")
        self.target = ColumnChooser(widget, "target_column", refit)
        self._add("Target:", self.target, "The column to predict.")
        self.kind = gui.comboBox(None, widget, "kind", items=list(KINDS), callback=refit)
        for index, meaning in enumerate(KINDS.values()):
            self.kind.setItemData(index, as_html(meaning), Qt.ToolTipRole)
        self._add("Fit:", self.kind, "The model to fit when none is connected.")
        self.refits = self._spin("n_refits", 0, 2000, resample, step=100)
        self.refits.setSpecialValueText("None")
        tip = "How often the model is refitted on resampled rows, for the 95% intervals."
        self._add("Resamples:", self.refits, tip)
        self.status = plain_label()
        self._form.addRow(self.status)

        self._box("Scales")
        self.label = narrow_combo(8)
        self._add("Class:", self.label, "The class whose probability is drawn.")
        self.units = gui.comboBox(
            None, widget, "units", items=["Points", "Log odds"], callback=redraw
        )
        self._add("Units:", self.units, "Points from 0 to 100, or what the model itself adds up.")
        order = gui.comboBox(None, widget, "order", items=ORDERS, callback=redraw)
        tip = "Importance is how far a variable moves the total of a row, on average."
        self._add("Order:", order, tip)
        tip = "How many variables are drawn. One row sums up the others."
        self._add("Top:", self._spin("top", 1, MAX_SHOWN, redraw), tip)

        self._box("Values")
        self.row = QSpinBox(specialValueText="Typical", alignment=Qt.AlignRight)
        self.other = QSpinBox(specialValueText="None", alignment=Qt.AlignRight)
        tip = "A row of Instances, or else of Data. Typical is the median or commonest values."
        self._add("Row:", self.row, tip)
        self._add("Compare:", self.other, "A second row, shown with diamonds.")
        self.undo = QPushButton("Undo Edits", autoDefault=False)
        self._form.addRow(self.undo)
        for spin in (self.row, self.other):
            spin.setKeyboardTracking(False)
        gui.rubber(widget.controlArea)

    def show_rows(self, n_rows: int, row: int, other: int) -> None:
        """Offer this many rows, and show the chosen ones."""
        for spin, value in ((self.row, row), (self.other, other)):
            spin.blockSignals(True)
            spin.setMaximum(n_rows)
            spin.setValue(value)
            spin.setEnabled(n_rows > 0)
            spin.blockSignals(False)

    def show_classes(self, classes: list[str], label: str | None) -> None:
        """Offer the classes, if any, and show the chosen one."""
        self.label.clear()
        self.label.addItems(classes)
        self.label.setCurrentIndex(classes.index(label) if label in classes else -1)
        self.label.setEnabled(bool(classes))

    def _box(self, title: str) -> None:
        self._form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(self._widget.controlArea, title, orientation=self._form)

    def _add(self, label: str, control: QWidget, tip: str) -> None:
        control.setToolTip(as_html(tip))
        self._form.addRow(label, control)

    def _spin(self, setting: str, low: int, high: int, changed: Callback, step: int = 1) -> Any:
        spin = gui.spin(None, self._widget, setting, low, high, step, callback=changed)
        spin.setKeyboardTracking(False)
        spin.setAlignment(Qt.AlignRight)
        return spin
