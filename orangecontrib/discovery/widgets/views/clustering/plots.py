"""The ordered similarities, and the variability of each number of clusters."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal

from ....clustering import Exploration
from ...common.text import as_html
from ..heatmap import MAX_SIDE, Square
from ..plot import ACCENT, NEUTRAL, Plot


def ordered_square(found: Exploration, n_clusters: int) -> Square:
    """Return the picture of the similarities, cluster by cluster; call this in a task."""
    order = found.order(n_clusters)
    shown = order[np.linspace(0, len(order) - 1, min(len(order), MAX_SIDE)).astype(int)]
    edges = found.solution(n_clusters).labels[shown].searchsorted(np.arange(n_clusters + 1))
    blocks = [(f"C{at + 1}", edges[at], edges[at + 1]) for at in range(n_clusters)]
    distances = 1 - found.similarity[np.ix_(shown, shown)]
    low, high = np.percentile(distances, [1, 95])
    rows = f"{len(shown)} of the rows" if len(shown) < len(found.data) else "The rows"
    caption = f"{rows}, against each other. Colour is similarity."
    return Square((), distances, low, high, caption, blocks)


class VariabilityPlot(Plot):
    """A click on a point emits its number of clusters."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        tip = (
            "Variability is the share of the spread in each row's similarities that is left once "
            "they are split into those inside and outside its cluster. Lower is better. Click a "
            "point to see that solution."
        )
        self.setToolTip(as_html(tip))
        self.label_axes("Clusters", "Variability")
        self.show_solutions(None, 0)

    def show_solutions(self, found: Exploration | None, chosen: int) -> None:
        """Show a line for each layer, and mark the chosen number."""
        self._found, self._chosen = found, chosen
        self.redraw()

    def draw(self) -> None:
        found = self._found
        counts = [] if found is None else sorted(found.solutions)
        self.getAxis("bottom").setTicks([[(count, str(count)) for count in counts]])
        self.getAxis("left").setStyle(showValues=found is not None, maxTextLevel=0)
        if found is None:
            return
        layers = np.transpose([found.solutions[count].variability for count in counts])
        sizes = [12 if count == self._chosen else 7 for count in counts]
        brushes = [pg.mkBrush(ACCENT if count == self._chosen else NEUTRAL) for count in counts]
        for number, (values, symbol) in enumerate(zip(layers, "os", strict=False), 1):
            self.plot(counts, values, pen=pg.mkPen(NEUTRAL, width=1.5), antialias=True)
            self.points = pg.ScatterPlotItem(
                counts, values, symbol=symbol, size=sizes, brush=brushes, pen=None
            )
            self.points.sigClicked.connect(self._on_click)
            self.addItem(self.points)
            if len(layers) > 1:
                self.add_text(f"Layer {number}", counts[-1], values[-1], (1, 2.2 - 1.2 * number))
        low, high = layers.min(), layers.max()
        margin = 0.2 * (high - low) or 0.1
        pen = pg.mkPen(self.ink, style=Qt.DashLine)
        self.plot([found.proposed] * 2, [low - margin, high + margin], pen=pen)
        is_late = found.proposed > counts[-1] - 3 and len(counts) > 1
        self.add_text("Proposed", found.proposed, high + margin, (float(is_late), 0))
        self.setRange(
            xRange=(1.5, counts[-1] + 0.5), yRange=(low - margin, high + margin), padding=0
        )

    def _on_click(self, _item: Any, spots: Any, _event: Any) -> None:
        self.clicked.emit(round(spots[0].pos().x()))
