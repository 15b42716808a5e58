"""The controls of Nomogram."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QPushButton, QSizePolicy, QSpinBox
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ...common.columns import ColumnChooser, narrow_combo
from ...common.forms import Form, spin_box
from ...common.text import plain_label
from .sheet import ORDERS
from .work import KINDS

MAX_SHOWN = 100
_UNITS = [
    ("Points", "Every scale starts at 0, and the longest ends at 100."),
    ("Log odds", "What the model itself adds up, with 0 at each variable's average effect."),
]

Callback = Callable[[], object]


class Controls:
    """Each callback redoes what follows from its settings: the model, the scales, or the refits."""

    def __init__(self, widget: OWWidget, refit: Callback, redraw: Callback, resample: Callback):
        form = Form(widget, "Model", refit)
        self.target = ColumnChooser(widget, "target_column", refit)
        form.add("Target:", self.target, "The column to predict.")
        self.kind = form.combo("Fit:", "kind", KINDS)
        tip = "How often the model is refitted on resampled rows, for the 95% intervals."
        self.refits = spin_box(
            widget, "n_refits", 0, 2000, resample, tip, singleStep=100, specialValueText="None"
        )
        form.add("Resamples:", self.refits)
        self.status = plain_label()
        self.status.setSizePolicy(QSizePolicy.Ignored, QSizePolicy.Preferred)
        form.add(None, self.status)

        form = Form(widget, "Scales", redraw)
        self.label = form.add("Class:", narrow_combo(8), "The class whose probability is drawn.")
        self.units = form.combo("Units:", "units", _UNITS)
        form.combo("Order:", "order", ORDERS)
        form.spin("Top:", "top", 1, MAX_SHOWN, "How many variables to draw. One row sums the rest.")

        form = Form(widget, "Values", redraw)
        self.row, self.other = (
            QSpinBox(specialValueText=text, alignment=Qt.AlignRight, keyboardTracking=False)
            for text in ("Typical", "None")
        )
        tip = "A row of Instances, or else of Data. Typical is the median or commonest values."
        form.add("Row:", self.row, tip)
        form.add("Compare:", self.other, "A second row, shown with diamonds.")
        self.undo = form.add(None, QPushButton("Undo Edits", autoDefault=False))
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
