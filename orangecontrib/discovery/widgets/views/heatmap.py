"""Distances as a square of colours, with similar rows next to each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QFont, QFontMetrics, QPalette
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from .plot import ACCENT, Plot

MAX_SIDE = 500
_MAX_NAME = 160  # pixels


class Square(NamedTuple):
    """Distances in the order of a clustering, with the rows' names or else named blocks."""

    names: Sequence[str]
    distances: np.ndarray
    low: float  # the range of the colours; a few near copies must not make all else pale
    high: float
    caption: str
    blocks: Sequence[tuple[str, int, int]] = ()  # name, first row, and the row after the last


def arrange(distances: np.ndarray, names: Sequence[str]) -> Square:
    """Order the texts by average linkage; call this in a task."""
    step = -(-len(names) // MAX_SIDE)
    shown = distances[::step, ::step]
    pairs = squareform(shown, checks=False)
    order = leaves_list(linkage(pairs, "average"))
    ordered = [names[row * step] for row in order]
    low, high = np.percentile(pairs, 2), pairs.max()
    sample = f" One text in {step}." * (step > 1)
    caption = f"Same order across. Full colour up to {low:.2f}, none at {high:.2f}.{sample}"
    return Square(ordered, shown[np.ix_(order, order)], low, high, caption)


def name_rows(axis: pg.AxisItem, names: Sequence[tuple[float, str]], font: QFont) -> None:
    """Write names at these places of a left axis, made wide enough: it omits what does not fit."""
    metrics = QFontMetrics(font)
    ticks = [(at, metrics.elidedText(name, Qt.ElideMiddle, _MAX_NAME)) for at, name in names]
    axis.setWidth(max((metrics.horizontalAdvance(name) for _, name in ticks), default=0) + 15)
    axis.setTickFont(font)
    axis.setTicks([ticks])


class HeatMap(Plot):
    """Names the rows if they have room."""

    def __init__(self) -> None:
        super().__init__()
        self._square: Square | None = None
        self.invertY()
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("left").setStyle(tickLength=0)
        self.getViewBox().sigResized.connect(self.redraw, Qt.QueuedConnection)

    def show_square(self, square: Square | None) -> None:
        """Show these distances, or nothing."""
        self._square = square
        self.redraw()

    def draw(self) -> None:
        if self._square is None:
            self.getAxis("left").setTicks([[]])
            self.label_axes("", "")
            return
        names, distances, low, high, caption, blocks = self._square
        font, side = self.font(), len(distances)
        room = self.getViewBox().height() / side * 0.85
        font.setPixelSize(13 if blocks else int(np.clip(room, 1, 13)))
        ticks = [(row + 0.5, name) for row, name in enumerate(names) if font.pixelSize() >= 7]
        ticks += [((a + b) / 2, name) for name, a, b in blocks if (b - a) * room >= 9]
        name_rows(self.getAxis("left"), ticks, font)
        self.label_axes(caption, "")
        colors = pg.ColorMap([0, 1], [ACCENT, self.palette().color(QPalette.Base)])
        image = pg.ImageItem(distances, levels=(min(low, high - 1e-6), high))
        image.setLookupTable(colors.getLookupTable())
        self.addItem(image)
        for _, a, b in blocks:
            self.plot([a, b, b, a, a], [a, a, b, b, a], pen=pg.mkPen(self.ink))
        self.setRange(xRange=(0, side), yRange=(0, side), padding=0.002 if blocks else 0)
