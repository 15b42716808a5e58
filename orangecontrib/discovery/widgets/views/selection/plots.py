"""A search as it runs: its fitness beside random search, and its population."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ....selection import SearchResult
from ...common.text import as_html
from ..heatmap import name_rows
from ..plot import ACCENT, NEUTRAL, Plot, faded

MAX_FEATURES = 40
_MAX_POINTS = 1_500


class SearchPlot(Plot):
    """A subclass has a `TIP`, and draws `self.result`."""

    TIP = ""

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(as_html(self.TIP))
        self.show_result(None)

    def show_result(self, result: SearchResult | None, n_generations: int = 1) -> None:
        """Show the search so far, or nothing."""
        self.result, self.n_generations = result, n_generations
        self.redraw()


class FitnessPlot(SearchPlot):
    TIP = (
        "A dot for each subset tried, and lines for the best so far. Fitness is the score in "
        "cross-validation less the features' cost. The search fits itself to these rows, so "
        "judge it by the rows kept apart."
    )

    def draw(self) -> None:
        for side in ("left", "bottom"):
            self.getAxis(side).setStyle(showValues=self.result is not None, maxTextLevel=0)
        if (result := self.result) is None:
            self.label_axes("", "")
            return
        self.label_axes("Generation", f"Fitness: {result.measure} less cost")
        fitness = np.array(result.trace.fitness)
        x = np.arange(1, len(fitness) + 1)
        every = fitness.shape[1] * self.n_generations // _MAX_POINTS + 1
        dots = x.repeat(fitness.shape[1])[::every], fitness.ravel()[::every]
        self.addItem(pg.ScatterPlotItem(*dots, size=4, pen=None, brush=faded(ACCENT, 0.35)))
        ours, blind = result.trace.best_so_far, result.random_trace.best_so_far
        self.plot(x, blind, pen=pg.mkPen(self.ink, width=2, style=Qt.DashLine), antialias=True)
        self.plot(x, ours, pen=pg.mkPen(ACCENT, width=2), antialias=True)
        low, high = min(np.percentile(fitness, 15), blind[0]), max(ours[-1], blind[-1])
        margin = 0.08 * (high - low) or 0.01
        end = self.n_generations + 0.5
        top = high + 1.5 * margin
        self.add_text("— This search", 0.5, top, (0, 0)).setColor(ACCENT)
        self.add_text("- - Random search", 0.5, top, (-0.9, 0))  # beside it, at any width
        self.setRange(xRange=(0.5, end), yRange=(low - margin, top), padding=0)


class PopulationPlot(SearchPlot):
    TIP = (
        "Each column is a subset of the latest generation, with its features filled. The first "
        "column, in colour, is the best subset so far."
    )

    def __init__(self) -> None:
        super().__init__()
        self.invertY()
        self.getAxis("bottom").setTicks([[]])
        self.getAxis("left").setStyle(tickLength=0)

    def draw(self) -> None:
        if (result := self.result) is None:
            self.getAxis("left").setTicks([[]])
            self.label_axes("", "")
            return
        trace = result.trace
        subsets = trace.population[np.argsort(-trace.fitness[-1], kind="stable")]
        merit = trace.best + subsets.mean(axis=0)
        shown = np.sort(np.argsort(-merit, kind="stable")[:MAX_FEATURES])
        image = pg.ImageItem(axisOrder="col-major")
        colors = [self.palette().base().color(), NEUTRAL, ACCENT]
        cells = np.vstack([2 * trace.best[shown], subsets[:, shown]])
        image.setImage(np.array([c.getRgb() for c in colors], np.uint8)[cells], autoLevels=False)
        self.addItem(image)
        font = self.font()
        font.setPixelSize(int(np.clip(self.getViewBox().height() / len(shown) * 0.85, 8, 13)))
        names = [(row + 0.5, result.candidates[at].name) for row, at in enumerate(shown)]
        name_rows(self.getAxis("left"), names, font)
        part = f", {len(shown)} commonest features" * (len(shown) < len(merit))
        self.label_axes(f"Generation {len(trace.fitness)}{part}", "")
        self.setRange(xRange=(0, len(cells)), yRange=(0, len(shown)), padding=0)
