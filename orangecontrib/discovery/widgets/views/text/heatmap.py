"""Distances as a square of colours, with similar texts next to each other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtGui import QPalette
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.spatial.distance import squareform

from ..plot import ACCENT, Plot

_MAX_SIDE = 500


class Square(NamedTuple):
    """The texts' names in the order of a clustering, and their distances."""

    names: Sequence[str]
    distances: np.ndarray
    low: float  # the range of the colours; a few near copies must not make all else pale
    high: float
    step: int  # every so-manyth text is shown


def arrange(distances: np.ndarray, names: Sequence[str]) -> Square:
    """Order the texts by average linkage; call this in a task."""
    step = -(-len(names) // _MAX_SIDE)
    shown = distances[::step, ::step]
    pairs = squareform(shown, checks=False)
    order = leaves_list(linkage(pairs, "average"))
    ordered = [names[row * step] for row in order]
    return Square(ordered, shown[np.ix_(order, order)], np.percentile(pairs, 2), pairs.max(), step)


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
        names, distances, low, high, step = self._square
        font = self.font()
        font.setPixelSize(int(np.clip(self.getViewBox().height() / len(names) * 0.85, 1, 13)))
        ticks = [
            (row + 0.5, self.fontMetrics().elidedText(name, Qt.ElideRight, 130))
            for row, name in enumerate(names if font.pixelSize() >= 7 else ())
        ]
        self.getAxis("left").setTickFont(font)
        self.getAxis("left").setTicks([ticks])
        self.getAxis("left").setWidth(135 if ticks else 10)
        sample = f" One text in {step}." * (step > 1)
        self.label_axes(
            f"Same order across. Full colour up to {low:.2f}, none at {high:.2f}.{sample}", ""
        )
        colors = pg.ColorMap([0, 1], [ACCENT, self.palette().color(QPalette.Base)])
        image = pg.ImageItem(distances, levels=(min(low, high - 1e-6), high))
        image.setLookupTable(colors.getLookupTable())
        self.addItem(image)
        self.setRange(xRange=(0, len(names)), yRange=(0, len(names)), padding=0)
