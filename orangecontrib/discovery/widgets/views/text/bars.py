"""A bar for each of a few n-grams."""

from collections.abc import Collection, Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QColor

from ..plot import ACCENT, NEUTRAL, Plot, faded

MAX_BARS = 60

_MIN_BARS = 8  # room is left for so many, so that one bar does not fill the plot


class BarPlot(Plot):
    """As many of the first bars as have room for their names."""

    def __init__(self, bottom: str, left: str) -> None:
        super().__init__()
        self._names: Sequence[str] = []
        self._heights = self._filled = np.empty(0)
        self._marked: Collection[int] = ()
        self._color = NEUTRAL
        self.label_axes(bottom, left)
        self.getAxis("bottom").setStyle(tickLength=0, tickTextOffset=6)
        self.getAxis("left").setWidth(62)
        self.getViewBox().sigResized.connect(self.redraw, Qt.QueuedConnection)

    def show_bars(self, names: Sequence[str], heights: np.ndarray, color: QColor = NEUTRAL) -> None:
        """Show full bars."""
        self._names = [self.fontMetrics().elidedText(name, Qt.ElideRight, 150) for name in names]
        self._heights, self._color = heights, color
        self.fill(heights, ())

    def fill(self, filled: np.ndarray, marked: Collection[int]) -> None:
        """Make each bar solid up to a height, and give some the accent colour."""
        self._filled, self._marked = filled, marked
        self.redraw()

    def draw(self) -> None:
        widths = [self.fontMetrics().horizontalAdvance(name) + 10 for name in self._names]
        needed = np.maximum.accumulate(widths) * np.arange(1, len(widths) + 1)
        places = np.flatnonzero(needed <= self.getViewBox().width())
        self.getAxis("bottom").setTicks([[(place, self._names[place]) for place in places]])
        self.getAxis("left").setStyle(showValues=bool(widths), maxTickLevel=0)
        right = len(places) if len(places) < len(widths) else max(len(places), _MIN_BARS)
        top = 1.05 * self._heights.max(initial=1)
        few = self._heights.dtype.kind == "i" and bool(top < 6)  # a count has no halves
        self.getAxis("left").setTickSpacing(*(1, 1) * few)
        self.setRange(xRange=(-0.6, right - 0.4), yRange=(0, top), padding=0)
        colors = [ACCENT if place in self._marked else self._color for place in places]
        for heights, opacity in ((self._heights, 0.35), (self._filled, 1)) if colors else ():
            looks = {"brushes": [faded(color, opacity) for color in colors], "pen": pg.mkPen(None)}
            self.addItem(pg.BarGraphItem(x=places, height=heights[places], width=0.7, **looks))
