"""Rules as points by support and confidence."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal

from ....patterns import Rules
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, Plot, faded

MAX_POINTS = 1000


class RuleScatter(Plot):
    """A click selects a rule, and a dragged rectangle all that are in it, drawn or not."""

    #: The numbers of the rules, and whether to add them to the selection.
    clicked = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        tip = "Larger points have a higher lift. Click a point, or drag around several, to select."
        self.setToolTip(as_html(tip))
        self.label_axes("Support, %", "Confidence, %")
        self.getViewBox().mouseDragEvent = self._on_drag
        self.show_rules(None, {})

    def show_rules(self, rules: Rules | None, figures: dict[str, Any]) -> None:
        """Take these rules and their measures. They are drawn with the next selection."""
        self._rules, self._figures, self._chosen = rules, figures, np.empty(0, int)
        self.getPlotItem().clear()

    def show_selection(self, chosen: np.ndarray) -> None:
        """Mark these rules."""
        self._chosen = chosen[:MAX_POINTS]
        self.redraw()

    def draw(self) -> None:
        if not self._rules:
            return
        first = np.arange(min(len(self._rules), MAX_POINTS))
        lifts = self._figures["Lift"]
        full = max(np.log(lifts[first].max()), 0.1)
        is_marking = bool(len(self._chosen))
        for numbers, color, pen in (
            (first, faded(NEUTRAL if is_marking else ACCENT, 0.5), None),
            (self._chosen, ACCENT, pg.mkPen(self.ink)),
        ):
            x, y = (100 * self._figures[name][numbers] for name in ("Support", "Confidence"))
            sizes = 5 + np.round(8 * np.clip(np.log(lifts[numbers]) / full, 0, 1))
            points = pg.ScatterPlotItem(
                x, y, data=numbers, size=sizes, brush=color, pen=pen, hoverable=True, tip=self._tip
            )
            points.sigClicked.connect(self._on_click)
            self.addItem(points)
        if len(first) < len(self._rules):
            self.label_axes(f"Support, % (the first {MAX_POINTS:,} rules)", "Confidence, %")
        else:
            self.label_axes("Support, %", "Confidence, %")
        self.getViewBox().autoRange(padding=0.06)

    def _tip(self, x: float, y: float, data: int) -> str:
        return as_html(f"{data + 1}. {self._rules.text(data)}\n") if self._rules else ""

    def _on_click(self, _item: Any, spots: Any, event: Any) -> None:
        self._emit([int(spots[0].data())], event)

    def _on_drag(self, event: Any, axis: int | None = None) -> None:
        box = self.getViewBox()
        event.accept()
        box.updateScaleBox(event.buttonDownPos(), event.pos())
        if event.isFinish():
            box.rbScaleBox.hide()
            corners = (box.mapToView(QPointF(at)) for at in (event.buttonDownPos(), event.pos()))
            self._emit(self.within(QRectF(*corners).normalized()), event)

    def within(self, area: QRectF) -> np.ndarray:
        """Return the numbers of the rules in a rectangle of percentages."""
        x, y = (100 * self._figures.get(name, np.empty(0)) for name in ("Support", "Confidence"))
        inside = (area.left() <= x) & (x <= area.right()) & (area.top() <= y) & (y <= area.bottom())
        return np.flatnonzero(inside)

    def _emit(self, numbers: Any, event: Any) -> None:
        self.clicked.emit(
            numbers, bool(event.modifiers() & (Qt.ControlModifier | Qt.ShiftModifier))
        )
