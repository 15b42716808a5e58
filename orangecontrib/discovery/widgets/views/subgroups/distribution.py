"""The mirrored distribution: positives upward, negatives downward, the subgroup within each."""

from collections.abc import Sequence

import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor, QFontMetrics
from Orange.widgets.visualize.utils.plotutils import AxisItem

from ....core.wording import amount
from ....subgroups import Rule
from ....subgroups.distribution import Distribution
from ....subgroups.rules import is_calendar
from ..plot import NEUTRAL, Plot, faded

_MAX_LABEL = 18


class _Unsigned(AxisItem):
    def tickStrings(self, values: Sequence[float], *_: float) -> list[str]:
        return [amount(abs(value)) for value in values]


class _Values(AxisItem):
    """Numbers, or dates by the ticks of pyqtgraph's date axis."""

    dates = False

    def __init__(self, side: str) -> None:
        super().__init__(side)
        self._calendar = pg.DateAxisItem(utcOffset=0)

    def tickValues(self, *view: float) -> list[tuple[float, list[float]]]:
        if not self.dates:
            return super().tickValues(*view)
        self._calendar.fontMetrics = QFontMetrics(self.font())
        return self._calendar.tickValues(*view)

    def tickStrings(self, *ticks: object) -> list[str]:
        return self._calendar.tickStrings(*ticks) if self.dates else super().tickStrings(*ticks)


class DistributionPlot(Plot):
    """Pale bars are all rows, and solid bars those that the rule covers."""

    def __init__(self) -> None:
        super().__init__(axisItems={"left": _Unsigned("left"), "bottom": _Values("bottom")})
        self.getAxis("left").setStyle(maxTextLevel=0, maxTickLevel=0)
        self.show_distribution(None)

    def show_distribution(
        self, shown: tuple[Distribution, Rule, QColor, tuple[str, str]] | None
    ) -> None:
        """Show a distribution with its rule, the positives' colour and the names of both sides."""
        self.shown = shown
        self.redraw()

    def picture(self) -> pg.PlotItem:
        """Return the plot to save or report, laid out even if its tab was never shown."""
        self.grab()  # Qt holds back a hidden widget's resize, and the axis would be cut off
        return self.getPlotItem()

    def draw(self) -> None:
        for side in ("left", "bottom"):
            self.getAxis(side).setVisible(self.shown is not None)
        if self.shown is None:
            return
        (variable, edges, counts, n_unknown), rule, color, (above, below) = self.shown
        gap = (edges[1] - edges[0]) * (0.2 if variable.is_discrete else 0.05)
        brushes = faded(color, 0.3), color, faded(NEUTRAL, 0.3), NEUTRAL
        for heights, sign, brush in zip(counts, (1, 1, -1, -1), brushes, strict=True):
            bars = {"x0": edges[:-1] + gap, "x1": edges[1:] - gap, "height": sign * heights}
            self.addItem(pg.BarGraphItem(**bars, brush=brush, pen=pg.mkPen(None)))
        self.addItem(pg.InfiniteLine(0, angle=0, pen=pg.mkPen(faded(self.ink, 0.6))))
        whole = edges[1] - edges[0] == 1 and edges[0] % 1 == 0.5  # a bar per whole number
        for condition in rule.conditions:
            if condition.variable == variable and not isinstance(condition.value, str):
                at = condition.value
                if whole and at % 1 == 0:
                    at += 0.5 if condition.operator == ">" else -0.5
                self.addItem(pg.InfiniteLine(at, pen=pg.mkPen(self.ink, style=Qt.DashLine)))
        tallest = max(counts.max(), 1e-9)
        top, bottom = counts[0].max() + 0.3 * tallest, -counts[2].max() - 0.3 * tallest
        self.setRange(xRange=edges[[0, -1]], yRange=(bottom, top), padding=0.02)
        self.add_text(above, edges[-1], top, anchor=(1, 0))
        self.add_text(below, edges[-1], bottom, anchor=(1, 1))
        unknown = f" (unknown in {amount(n_unknown)})" if n_unknown else ""
        self.label_axes(variable.name + unknown, "Rows")

        axis = self.getAxis("bottom")
        axis.dates = is_calendar(variable)
        labels = variable.values if variable.is_discrete else ()
        short = [
            text if len(text) <= _MAX_LABEL else text[: _MAX_LABEL - 1] + "…" for text in labels
        ]
        if whole and not labels and len(edges) <= 12:
            axis.setTicks([[(edge + 0.5, amount(edge + 0.5)) for edge in edges[:-1]], []])
        else:
            axis.setTicks([list(enumerate(short)), []] if labels else None)
