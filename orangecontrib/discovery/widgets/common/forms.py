"""Boxes of labelled controls for a widget's settings."""

from collections.abc import Callable, Sequence
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from .text import as_html


def spin_box(
    widget: OWWidget,
    setting: str,
    low: float,
    high: float,
    changed: Callable[[], object],
    tip: str,
    decimals: int = 2,
    **properties: Any,
) -> Any:
    """Return a control for a number, whole if `low` is. `properties` are Qt's, such as `suffix`."""
    kind = {} if isinstance(low, int) else {"spinType": float, "decimals": decimals}
    control = gui.spin(None, widget, setting, low, high, callback=changed, **kind)
    control.pyqtConfigure(keyboardTracking=False, toolTip=as_html(tip), **properties)
    control.setAlignment(Qt.AlignRight)
    return control


class Form:
    """A box in the control area. Its controls call `changed`, and every one has a tooltip."""

    def __init__(self, widget: OWWidget, title: str, changed: Callable[[], object]) -> None:
        self._widget, self._changed = widget, changed
        self.layout = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.box = gui.widgetBox(widget.controlArea, title, orientation=self.layout)

    def add(self, label: str | None, control: Any, tip: str = "") -> Any:
        """Add a row, and return its control. Without a label it takes the whole width."""
        if tip:
            control.setToolTip(as_html(tip))
        control.setMinimumWidth(90)  # a list or a long number may shrink to the box
        self.layout.addRow(*([control] if label is None else [label, control]))
        return control

    def spin(
        self, label: str, setting: str, low: float, high: float, tip: str, **properties: Any
    ) -> Any:
        """Add a `spin_box`."""
        control = spin_box(self._widget, setting, low, high, self._changed, tip, **properties)
        return self.add(label, control)

    def check(self, label: str, setting: str, tip: str) -> Any:
        """Add a check box."""
        control = gui.checkBox(None, self._widget, setting, label, callback=self._changed)
        return self.add(None, control, tip)

    def combo(self, label: str | None, setting: str, choices: Sequence[Sequence[str]]) -> Any:
        """Add a list of (name, meaning) for a setting that is an index into it."""
        names = [name for name, _ in choices]
        control = gui.comboBox(None, self._widget, setting, items=names, callback=self._changed)
        for index, (_, meaning) in enumerate(choices):
            control.setItemData(index, as_html(meaning), Qt.ToolTipRole)
        return self.add(label, control, "\n".join(f"{name}: {tip}" for name, tip in choices))

    def show_row(self, control: QWidget, shown: bool) -> None:
        """Show or hide a control with its label."""
        for part in (control, self.layout.labelForField(control)):
            if part is not None:
                part.setVisible(shown)
