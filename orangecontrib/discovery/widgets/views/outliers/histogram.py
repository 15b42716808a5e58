"""The histogram of scores, with a threshold to drag."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal

from ....core.wording import counted
from ..plot import ACCENT, NEUTRAL, Plot

_N_BINS = 40
_FLOOR = -0.4  # the logarithm at which bars start, so that a single row is seen


class ScoreHistogram(Plot):
    """Counts are on a logarithmic scale: nearly all rows fit, and they would dwarf the rest."""

    #: The line is being dragged, and then it was let go.
    dragged = Signal(float)
    dropped = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self._threshold = 0.0
        self.line = pg.InfiniteLine(movable=True, hoverPen=pg.mkPen(ACCENT, width=4))
        self.line.setCursor(Qt.SizeHorCursor)
        self.line.setZValue(10)
        self.line.sigDragged.connect(lambda: self.dragged.emit(self._line_value()))
        self.line.sigPositionChangeFinished.connect(lambda: self.dropped.emit(self._line_value()))
        self.setToolTip("Drag the line to change which rows count as exceptions.")
        self.show_scores(np.empty(0), 1, "Score")

    def _line_value(self) -> float:
        return round(float(self.line.value()), 2)

    def show_scores(self, ordered: np.ndarray, right: float, title: str) -> None:
        """Show ascending scores. Those beyond `right` join the last bar."""
        self._ordered, self._edges = ordered, np.linspace(0, right, _N_BINS + 1)
        self._counts = np.diff([0, *ordered.searchsorted(self._edges[1:-1], "right"), len(ordered)])
        self.label_axes(title, "Rows")
        self.line.setBounds((0, right))
        self.redraw()

    def show_threshold(self, threshold: float) -> None:
        """Move the line, and colour and count the rows beyond it."""
        if not self.line.moving:
            self.line.setValue(threshold)
        self._threshold = threshold
        self._colour()

    def draw(self) -> None:
        powers = range(len(str(self._counts.max())) if len(self._ordered) else 0)
        self.getAxis("left").setTicks([[(power, f"{10**power:,}") for power in powers]])
        self.getAxis("bottom").setStyle(showValues=bool(powers))
        tops = np.log10(np.maximum(self._counts, 10**_FLOOR))
        ceiling, right = 1.15 * tops.max() + 0.3, self._edges[-1]
        self.setRange(xRange=(-right / 50, right * 1.02), yRange=(_FLOOR, ceiling), padding=0)
        if not len(self._ordered):
            return
        sides = {"x0": self._edges[:-1], "width": 0.9 * right / _N_BINS}
        self._bars = pg.BarGraphItem(**sides, y0=_FLOOR, height=tops - _FLOOR, pen=pg.mkPen(None))
        self.addItem(self._bars)
        self.line.setPen(pg.mkPen(self.ink, width=2))
        self.addItem(self.line, ignoreBounds=True)
        self._label = self.add_text("", 0, ceiling, (0, 0))
        self._colour()

    def _colour(self) -> None:
        if not len(self._ordered):
            return
        beyond = len(self._ordered) - int(self._ordered.searchsorted(self._threshold, "right"))
        n_from_here = self._counts[::-1].cumsum()[::-1]
        mostly_beyond = n_from_here - self._counts / 2 <= beyond
        self._bars.setOpts(brushes=[ACCENT if is_so else NEUTRAL for is_so in mostly_beyond])
        on_left = self._threshold > 0.6 * self._edges[-1]
        self._label.setText(counted(beyond, "exception"))
        self._label.setAnchor((on_left, 0))
        self._label.setX(min(self._threshold, self._edges[-1]))
