"""The control area of Exceptions."""

from collections.abc import Callable
from functools import partial
from typing import Any

from AnyQt.QtWidgets import QCheckBox, QDoubleSpinBox, QGridLayout, QMenu, QPushButton
from Orange.data import Variable
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ....outliers import KEEP, RELABEL, REMOVE
from ....outliers.saturation import MAX_ROWS
from ...common.forms import Form
from ...common.text import as_html

METHOD_NAMES = [
    ("Judges", "unlike models, or the connected learners, score each row without having seen it."),
    (
        "Saturation filter",
        f"the handbook's filter, which removes rows that need literals of their own. It takes up "
        f"to {MAX_ROWS:,} rows.",
    ),
]
#: In the order of `cleaning.ACTIONS`.
ACTION_NAMES = [
    ("Keep", "exceptions stay as they are."),
    ("Remove", "exceptions are left out."),
    ("Relabel", "exceptions get the suggested class or number."),
]


class ThresholdBox:
    """A number, and a tick that leaves it to the method. `changed` gets the number or None."""

    def __init__(self, form: Form, changed: Callable[[float | None], None]) -> None:
        self.spin = QDoubleSpinBox(singleStep=0.05, maximum=1e6, keyboardTracking=False)
        self.automatic = QCheckBox("Automatic threshold")
        form.add("Threshold:", self.spin, "Rows with a higher score are exceptions.")
        form.add(None, self.automatic, "Let the method set the threshold to suit the data.")
        self.spin.valueChanged.connect(changed)
        self.automatic.clicked.connect(
            lambda ticked: changed(None if ticked else self.spin.value())
        )

    def show(self, threshold: float | None, automatic: bool) -> None:
        """Show the threshold in use, or None while there is no result."""
        self.spin.blockSignals(True)
        self.spin.setValue(threshold or 0)
        self.spin.blockSignals(False)
        self.automatic.setChecked(automatic)
        for control in (self.spin, self.automatic):
            control.setEnabled(threshold is not None)


class MarkBox:
    """Buttons for the selected rows. `mark` gets an action or None, and perhaps a class."""

    def __init__(
        self, widget: OWWidget, mark: Callable[..., None], forget: Callable[[], Any]
    ) -> None:
        self._mark, self.menu = mark, QMenu(widget)
        layout = QGridLayout()
        gui.widgetBox(widget.controlArea, "Mark the selected rows", orientation=layout)
        self.buttons: dict[str | None, QPushButton] = {}
        for place, (action, text, tip) in enumerate(
            (
                (KEEP, "Keep", "These rows stay in Cleaned Data as they are."),
                (REMOVE, "Remove", "Leave these rows out of Cleaned Data."),
                (RELABEL, "Relabel", "Give these rows another class or number in Cleaned Data."),
                (None, "Unmark", "Take the marks off these rows."),
            )
        ):
            button = self.buttons[action] = QPushButton(text, autoDefault=False)
            button.setToolTip(as_html(tip))
            if action == RELABEL:
                button.setMenu(self.menu)
            else:
                button.clicked.connect(lambda _checked, action=action: mark(action))
            layout.addWidget(button, *divmod(place, 2))
        self.forget = QPushButton("Forget Unmatched Marks", autoDefault=False)
        self.forget.setToolTip("Delete the marks that fit no row of this data.")
        self.forget.clicked.connect(lambda: forget())
        layout.addWidget(self.forget, 2, 0, 1, 2)

    def offer(self, target: Variable) -> None:
        """List what a row can be relabelled to."""
        self.menu.clear()
        self.menu.addAction("As Suggested", partial(self._mark, RELABEL))
        self.menu.addSeparator()
        for label in getattr(target, "values", ()):
            self.menu.addAction(label.replace("&", "&&"), partial(self._mark, RELABEL, label))

    def enable(self, enabled: bool) -> None:
        """Allow marking, or not."""
        for button in self.buttons.values():
            button.setEnabled(enabled)
