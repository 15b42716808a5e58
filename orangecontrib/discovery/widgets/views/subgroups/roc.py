"""Rules as points in ROC space, with their convex hull."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from Orange.data import Variable

from ....subgroups import Rule
from ...common.text import as_html
from ..plot import NEUTRAL, Plot, faded, value_color

Point = tuple[float, float]


def upper_hull(points: Sequence[Point]) -> list[Point]:
    """Return the corners of the convex hull from (0, 0) over the points to (1, 1).

    >>> upper_hull([(0.2, 0.8), (0.5, 0.6)])
    [(0.0, 0.0), (0.2, 0.8), (1.0, 1.0)]
    """
    hull: list[Point] = []
    for x, y in sorted({(0.0, 0.0), *points, (1.0, 1.0)}):
        while len(hull) > 1:
            (x0, y0), (x1, y1) = hull[-2:]
            if (x1 - x0) * (y - y0) < (y1 - y0) * (x - x0):
                break
            hull.pop()
        hull.append((x, y))
    return hull


class RocPlot(Plot):
    """A click on a point emits its rule's number, and whether to add it to the selection."""

    clicked = Signal(int, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(
            as_html(
                "ROC space: the best rules are near the top left. A rule on the line has no rival "
                "that covers more positives for as few negatives; the diagonal is chance."
            )
        )
        self.label_axes("Negatives covered", "Positives covered")
        ticks = [[(share / 4, f"{25 * share}%") for share in range(5)], []]
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks(ticks)
        self.setRange(xRange=(-0.05, 1.1), yRange=(-0.05, 1.06), padding=0)
        self.show_rules([], None)

    def show_rules(self, rules: Sequence[Rule], variable: Variable | None) -> None:
        """Show these rules, none of them selected."""
        self.rules, self._variable = rules, variable
        self._selection: Sequence[int] = []
        self.show_draft(None)

    def show_selection(self, selection: Sequence[int]) -> None:
        """Mark these rules."""
        self._selection = selection
        self.redraw()

    def show_draft(self, rule: Rule | None) -> None:
        """Mark where the rule that is being edited lies."""
        self._draft = rule
        self.redraw()

    def draw(self) -> None:
        self.plot([0, 1], [0, 1], pen=pg.mkPen(NEUTRAL, style=Qt.DashLine), antialias=True)
        places = {
            number: (rule.false_positive_rate, rule.recall)
            for number, rule in enumerate(self.rules)
            if rule.positives and rule.negatives
        }
        colors = {rule.target: value_color(self._variable, rule.target) for rule in self.rules}
        for target, color in colors.items():
            hull = upper_hull([at for n, at in places.items() if self.rules[n].target == target])
            self.plot(*zip(*hull, strict=True), pen=pg.mkPen(color, width=1.5), antialias=True)
        brushes = {target: pg.mkBrush(faded(color, 0.75)) for target, color in colors.items()}
        selection = set(self._selection)
        pens = pg.mkPen(None), pg.mkPen(self.ink, width=2)
        spots = [
            {
                "pos": places[number],
                "data": number,
                "symbol": "d" if self.rules[number].edited else "o",
                "size": 13 if number in selection else 9,
                "brush": brushes[self.rules[number].target],
                "pen": pens[number in selection],
            }
            for number in sorted(places, key=selection.__contains__)
        ]
        self.points = pg.ScatterPlotItem(spots, hoverable=True, tip=self._tip, antialias=True)
        self.points.sigClicked.connect(self._on_click)
        self.addItem(self.points)
        if len(selection) <= 3:
            for number in selection & places.keys():
                self.add_text(f" {number + 1}", *places[number], anchor=(-0.15, 0.2))
        if self._draft is not None and self._draft.positives and self._draft.negatives:
            x, y = self._draft.false_positive_rate, self._draft.recall
            self.addItem(pg.ScatterPlotItem([x], [y], symbol="d", size=15, brush=None, pen=pens[1]))

    def _tip(self, x: float, y: float, data: int) -> str:
        return as_html(f"{data + 1}. {self.rules[data].label}\n")

    def _on_click(self, _item: Any, spots: Any, event: Any) -> None:
        adding = event.modifiers() & (Qt.ControlModifier | Qt.ShiftModifier)
        self.clicked.emit(int(spots[0].data()), bool(adding))
