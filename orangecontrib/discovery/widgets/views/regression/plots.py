"""The plots of a regression: the fit, the F-test and three views of the residuals."""

from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from scipy import special

from ....core.wording import figure
from ....regression import RegressionReport
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, Plot, faded
from .axes import set_ticks

MAX_POINTS = 1_000
_N_EXTREMES = 25


class Sketch(NamedTuple):
    """A report with what is slow to work out. `rows` are those drawn, by rising residual."""

    report: RegressionReport
    rows: np.ndarray
    residuals: np.ndarray
    quantiles: np.ndarray
    histogram: tuple[np.ndarray, np.ndarray]


def sketch(report: RegressionReport) -> Sketch:
    """Choose the rows to draw: evenly by residual, and the extremes. Call this in a task."""
    residuals = report.residuals * np.sqrt(report.weights / report.weights.mean())
    ranks = np.arange(n := report.n)
    if n > MAX_POINTS:
        even = np.linspace(0, n - 1, MAX_POINTS - 2 * _N_EXTREMES).astype(int)
        ranks = np.unique([*ranks[:_N_EXTREMES], *even, *ranks[-_N_EXTREMES:]])
    rows = np.argsort(residuals)[ranks]
    histogram = np.histogram(residuals, int(np.clip(2 * n ** (1 / 3), 5, 40)))
    return Sketch(report, rows, residuals[rows], special.ndtri((ranks + 0.5) / n), histogram)


class ReportPlot(Plot):
    """A subclass has a `TITLE` and a `TIP`, and draws in `draw_sketch`."""

    TITLE = TIP = ""

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(as_html(self.TIP))
        self.setMinimumSize(120, 150)
        self.show_sketch(None)

    def show_sketch(self, shown: Sketch | None) -> None:
        """Show this regression, or nothing."""
        self._sketch = shown
        self.redraw()

    def draw(self) -> None:
        self.setTitle(self.TITLE, color=self.ink, size=f"{self.fontInfo().pointSize()}pt")
        self.getAxis("bottom").setTicks(None)
        for side in ("left", "bottom"):
            shown = self._sketch is not None
            self.getAxis(side).setStyle(showValues=shown, maxTextLevel=0, maxTickLevel=0)
        self.label_axes("", "")
        if self._sketch is not None:
            self.enableAutoRange()
            self.draw_sketch(self._sketch)

    def draw_sketch(self, shown: Sketch) -> None:
        """Add the items."""
        raise NotImplementedError

    def add_points(self, x: np.ndarray, y: np.ndarray) -> None:
        """Draw rows, the fainter the more there are."""
        size, opacity = (7, 0.8) if len(x) <= 100 else (4, 0.45)
        self.addItem(pg.ScatterPlotItem(x, y, size=size, pen=None, brush=faded(self.ink, opacity)))

    def add_line(self, x: Any, y: Any) -> None:
        """Draw what the model expects."""
        self.addItem(pg.PlotCurveItem(np.array(x), np.array(y), pen=pg.mkPen(ACCENT, width=2)))


class FitPlot(ReportPlot):
    TITLE = "Fit"
    TIP = (
        "With one predictor: the rows, the fitted line, and each residual as a stroke between "
        "them. With more: observed against fitted values, which are equal on the line."
    )

    def draw_sketch(self, shown: Sketch) -> None:
        report, rows = shown.report, shown.rows
        y, fitted = report.y[rows], report.fitted[rows]
        if len(report.columns) > 1:
            self.label_axes(f"Fitted {report.target.name}", report.target.name)
            self.add_points(fitted, y)
            self.add_line(*[[fitted.min(), fitted.max()]] * 2)
            return
        (variable,), x = report.model.domain.attributes, report.columns[0][rows]
        self.label_axes(variable.name, report.target.name)
        set_ticks(self, variable, x)
        if variable.is_discrete:
            codes = np.unique(x)
            along = (codes[:, None] + [-0.4, 0.4, np.nan]).ravel()
            line = report.model.of_columns([codes], len(codes)).repeat(3)
            x = x + np.random.default_rng(0).uniform(-0.3, 0.3, len(x))
        else:
            along = np.linspace(x.min(), x.max(), 200)
            line = report.model.of_columns([along], len(along))
        strokes = np.repeat(x, 2), np.column_stack([y, fitted]).ravel()
        pen = pg.mkPen(faded(NEUTRAL, 0.9 if len(x) <= 100 else 0.35))
        self.addItem(pg.PlotCurveItem(*strokes, connect="pairs", pen=pen, antialias=False))
        self.add_points(x, y)
        self.addItem(pg.PlotCurveItem(along, line, connect="finite", pen=pg.mkPen(ACCENT, width=2)))


class FTestPlot(ReportPlot):
    TITLE = "F-test"
    TIP = (
        "The curve shows the values of F that chance gives if no predictor matters. The shaded "
        "tail, beyond the critical value, is the significance level. An F in it is significant."
    )

    def draw_sketch(self, shown: Sketch) -> None:
        report = shown.report
        a, b, critical = report.df_model / 2, report.df_residual / 2, report.f_critical
        end = max(1.8 * critical, min(1.1 * report.f, 3 * critical))
        x = np.union1d(np.linspace(end / 100, end, 200), critical)
        logs = a * np.log(a / b) + (a - 1) * np.log(x) - (a + b) * np.log1p(a / b * x)
        density = np.exp(logs - special.betaln(a, b))
        top, tail = 1.35 * density.max(), x >= critical
        self.label_axes(f"F({report.df_model}, {report.df_residual})", "Density")
        self.plot(x[tail], density[tail], pen=None, fillLevel=0, brush=faded(ACCENT, 0.6))
        self.plot(x, density, pen=pg.mkPen(self.ink), antialias=True)
        self.plot([critical] * 2, [0, 0.78 * top], pen=pg.mkPen(self.ink, style=Qt.DashLine))
        self.add_text(f"Critical {figure(critical)}", critical, 0.78 * top, (0.5, 1))
        if report.f <= end:
            self.add_line([report.f] * 2, [0, 0.9 * top])
            self.add_text(f"F = {figure(report.f)}", report.f, 0.9 * top, (report.f / end, 1))
        else:
            self.add_text(f"F = {figure(report.f)} →", end, 0.9 * top, (1, 1)).setColor(ACCENT)
        self.setRange(xRange=(0, end), yRange=(0, 1.05 * top), padding=0)


class ResidualPlot(ReportPlot):
    TITLE = "Residuals"
    TIP = "An even band is good. A bend calls for a higher degree; a funnel makes the tests unsure."

    def draw_sketch(self, shown: Sketch) -> None:
        fitted = shown.report.fitted[shown.rows]
        self.label_axes("Fitted", "Residual")
        self.add_points(fitted, shown.residuals)
        self.add_line([fitted.min(), fitted.max()], [0, 0])


class HistogramPlot(ReportPlot):
    TITLE = "Histogram"
    TIP = "The tests assume residuals that follow the bell curve, which is drawn for comparison."

    def draw_sketch(self, shown: Sketch) -> None:
        (counts, edges), spread = shown.histogram, _spread(shown.report)
        self.label_axes("Residual", "Rows")
        brush = faded(NEUTRAL, 0.7)
        pen = pg.mkPen(self.palette().base().color())
        self.addItem(
            pg.BarGraphItem(x0=edges[:-1], x1=edges[1:], height=counts, brush=brush, pen=pen)
        )
        if spread:
            x = np.linspace(edges[0], edges[-1], 100)
            bell = np.exp(-((x / spread) ** 2) / 2) / spread / np.sqrt(2 * np.pi)
            self.add_line(x, bell * counts.sum() * (edges[1] - edges[0]))


class QQPlot(ReportPlot):
    TITLE = "Q-Q"
    TIP = "Sorted residuals against those of a bell curve. Normal residuals lie along the line."

    def draw_sketch(self, shown: Sketch) -> None:
        ends = shown.quantiles[[0, -1]]
        self.label_axes("Normal quantile", "Residual")
        self.add_points(shown.quantiles, shown.residuals)
        self.add_line(ends, ends * _spread(shown.report))


def _spread(report: RegressionReport) -> float:
    return float(np.sqrt(report.rss / report.weights.sum()))
