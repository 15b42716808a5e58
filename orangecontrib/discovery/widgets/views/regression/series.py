"""A series in time, with its training and test periods."""

from typing import NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ....regression import Lagged
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, Plot
from .axes import set_ticks

MAX_GROUPS = 10
_MAX_POINTS = 1_200


class Lines(NamedTuple):
    """The (times, values) of each series drawn."""

    lagged: Lagged
    lines: list[tuple[np.ndarray, np.ndarray]]
    n_groups: int


def thinned(lagged: Lagged) -> Lines:
    """Keep the lowest and highest value of each stretch of a long series; call this in a task."""
    parts = np.split(np.arange(len(lagged.times)), np.flatnonzero(np.diff(lagged.groups)) + 1)
    lines = []
    for rows in parts[:MAX_GROUPS]:
        times, values = lagged.times[rows], lagged.values[rows]
        if len(rows) > (most := _MAX_POINTS // len(parts[:MAX_GROUPS])):
            starts = np.linspace(0, len(rows), most // 2, endpoint=False).astype(int)
            ends = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
            times, values = times[starts].repeat(2), np.column_stack(ends).ravel()
        lines.append((times, values))
    return Lines(lagged, lines, len(parts))


class SeriesPlot(Plot):
    """Grey for training, and colour for the test."""

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(as_html("A model learns from the grey past and is tested on what follows."))
        self.show_lines(None)

    def show_lines(self, lines: Lines | None) -> None:
        """Show these series, or nothing."""
        self._lines = lines
        self.redraw()

    def draw(self) -> None:
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(showValues=self._lines is not None)
        if self._lines is None:
            self.label_axes("", "")
            return
        lagged, lines, _ = self._lines
        (value, time, _), split = lagged.roles, lagged.split
        assert value is not None
        self.label_axes("Row" if time is None else time.name, value.name)
        for x, y in lines:
            for color, part in ((NEUTRAL, x <= split), (ACCENT, x >= split)):
                self.addItem(pg.PlotCurveItem(x[part], y[part], connect="finite", pen=color))
        x, y = np.hstack(lines)
        set_ticks(self, time, x)
        low, high = (np.nanmin(y), np.nanmax(y)) if np.isfinite(y).any() else (0, 1)
        top = high + 0.12 * (high - low or 1)
        self.plot([split] * 2, [low, top], pen=pg.mkPen(self.ink, style=Qt.DashLine))
        self.add_text("Training ", split, top, (1, 0))
        self.add_text(" Test", split, top, (0, 0))
        self.enableAutoRange()
