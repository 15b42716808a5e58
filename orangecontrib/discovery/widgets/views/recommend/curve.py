"""The error on training and held-out ratings, against the baselines."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ....core.wording import counted, figure
from ....recommend import Curve
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, Plot, faded

_TRAINING = pg.mkColor("#2F8FDD")
_BASELINES = {
    "mean": "always the mean",
    "biases": "mean + biases",
    "popularity": "the most popular items",
}
_TIPS = {
    "RMSE": "RMSE is the typical error of a predicted rating, in the ratings' own units.",
    "nDCG@10": "nDCG@10 is 1 if a user's hidden items head the list, and 0 if the top 10 has none.",
}


def verdict(curve: Curve, at: int = -1) -> str:
    """Say how the curve's step `at` compares with the baselines."""
    if not curve.validation:
        return "There is too little data to hold any out, so the model cannot be validated."
    held = counted(
        curve.n_held_out, "held-out rating" if curve.measure == "RMSE" else "hidden item"
    )
    others = " and ".join(
        f"{figure(value, 4)} for {_BASELINES[name]}" for name, value in curve.baselines.items()
    )
    return f"{curve.measure} on {held}: {figure(curve.validation[at], 4)}, against {others}."


class CurvePlot(Plot):
    """With `marked`, the steps are evenly spaced points, of which that one is ringed."""

    def __init__(self, step_name: str) -> None:
        super().__init__()
        self._step_name, self._marked = step_name, 0
        self.curve: Curve | None = None

    def show_curve(self, curve: Curve | None, marked: int = 0) -> None:
        """Show the curve so far, or nothing."""
        self.curve, self._marked = curve, marked
        self.setToolTip(as_html(_TIPS[curve.measure]) if curve else "")
        self.redraw()

    def draw(self) -> None:
        curve = self.curve
        for side in ("left", "bottom"):
            self.showAxis(side, curve is not None)
        if curve is None or not (curve.training or curve.validation):
            return
        better = "lower" if curve.measure == "RMSE" else "higher"
        self.label_axes(
            self._step_name,
            f"{'' if curve.training else 'Validation '}{curve.measure} ({better} is better)",
        )
        last = len(curve.steps)
        ticks = [[(place + 1, str(k)) for place, k in enumerate(curve.steps)]]
        self.getAxis("bottom").setTicks(ticks if self._marked or last < 8 else None)
        values = [*curve.training, *curve.validation, *curve.baselines.values()]
        low, high = min(values), max(values)
        room = (high - low) or abs(high) or 1
        self.setRange(
            xRange=(0.8, last + 0.2), yRange=(low - 0.07 * room, high + 0.25 * room), padding=0.01
        )

        is_crowded = np.ptp(list(curve.baselines.values()) or 0) < 0.1 * room
        if curve.n_discarded:
            end = curve.n_discarded + 0.5
            self.addItem(
                pg.LinearRegionItem(
                    (-1, end), movable=False, brush=faded(NEUTRAL, 0.15), pen=pg.mkPen(None)
                )
            )
            self.add_text("warm-up", end, high + 0.25 * room, (1, 0))
        for index, (name, value) in enumerate(curve.baselines.items()):
            self.addItem(pg.InfiniteLine(value, 0, pg.mkPen(NEUTRAL, style=Qt.DashLine)))
            self.add_text(
                _BASELINES[name],
                last,
                value,
                (1, 0.1 if index and is_crowded else 0.9),
            )
        for name, line, color in (
            ("training", curve.training, _TRAINING),
            ("validation", curve.validation, ACCENT),
        ):
            if line:
                points = {"symbol": "o", "symbolSize": 6, "symbolBrush": color, "symbolPen": None}
                options = points if last <= 20 else {}
                self.plot(np.arange(len(line)) + 1, line, pen=pg.mkPen(color, width=2), **options)
            if curve.training and line:
                anchor = (1, 0 if name == "training" else -0.8)
                self.add_text(f"— {name}", last, high + 0.25 * room, anchor).setColor(color)
        if self._marked:
            self._ring(curve.steps.index(self._marked), "", curve)
        elif (place := overfit_from(curve)) is not None:
            self._ring(place, f"best: epoch {place + 1}", curve)

    def _ring(self, place: int, text: str, curve: Curve) -> None:
        x, y = place + 1, curve.validation[place]
        self.addItem(
            pg.ScatterPlotItem([x], [y], size=13, pen=pg.mkPen(self.ink, width=2), brush=None)
        )
        self.add_text(text, x, y, (0, -0.3))


def overfit_from(curve: Curve) -> int | None:
    """Return the place of the least validation error, if the error has clearly risen since."""
    errors = curve.validation
    if curve.measure != "RMSE" or curve.n_discarded or not errors:
        return None
    is_clear = errors[-1] - min(errors) > 0.01 * curve.baselines["mean"]
    return int(np.argmin(errors)) if is_clear else None
