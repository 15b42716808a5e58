"""The base of every plot, and the colours that plots share."""

from typing import Any

import pyqtgraph as pg
from AnyQt.QtCore import QEvent, QSize
from AnyQt.QtGui import QColor, QPalette
from Orange.data import Variable
from Orange.widgets.visualize.utils import plotutils

from ..common.text import as_html

ACCENT = QColor("#E8590C")  # readable on light and dark backgrounds alike
NEUTRAL = QColor("#8D96A0")


def value_color(variable: Variable, label: str) -> QColor:
    """Return the colour that Orange gives a category, or the accent for anything else."""
    if variable.is_discrete and label in variable.values:
        return QColor(*map(int, variable.colors[variable.values.index(label)][:3]))
    return QColor(ACCENT)


def faded(color: QColor, opacity: float) -> QColor:
    """Return the colour with this opacity."""
    return QColor(color.red(), color.green(), color.blue(), round(255 * opacity))


class Plot(plotutils.PlotWidget):
    """A fixed plot. A subclass adds its items in `draw`, which runs again on a palette change."""

    def __init__(self, **options: Any) -> None:
        self._ready = False
        super().__init__(enableMenu=False, **options)
        self.setMouseEnabled(False, False)
        self.setAntialiasing(True)
        self.hideButtons()
        self.getPlotItem().setContentsMargins(4, 8, 12, 4)
        for side in ("left", "bottom"):
            self.getAxis(side).enableAutoSIPrefix(False)
        self._ready = True

    @property
    def ink(self) -> QColor:
        """The colour of text."""
        return self.palette().color(QPalette.Text)

    def draw(self) -> None:
        """Add the items."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Remove the items and add them again."""
        self.getPlotItem().clear()
        self.draw()

    def label_axes(self, bottom: str, left: str) -> None:
        """Name the axes, in plain text."""
        self.setLabel("bottom", as_html(bottom))
        self.setLabel("left", as_html(left))

    def add_text(self, text: str, x: float, y: float, anchor: tuple[float, float]) -> pg.TextItem:
        """Write plain text. `anchor` is the point of its box at (x, y): (0, 0) is top left."""
        item = pg.TextItem(text, color=self.ink, anchor=anchor)
        item.setPos(x, y)
        self.addItem(item, ignoreBounds=True)
        return item

    def sizeHint(self) -> QSize:
        return QSize(300, 240)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self._ready:
            self.redraw()
