"""What a paper reports beside a nomogram: odds ratios, discrimination and calibration."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QVBoxLayout, QWidget

from ....core.wording import counted, figure
from ....nomogram import Scales, Validation
from ....nomogram.tables import Contrast, rival
from ...common.text import as_html, plain_label
from ..plot import ACCENT, NEUTRAL, Plot
from ..table import Column, ResultTable

_MEANINGS = {
    "AUC": "the chance that a row of the class is ranked above a row of another; 0.5 is guessing",
    "Brier score": "the mean squared error of the probabilities; lower is better",
    "R²": "the share of the target's variance that the predictions explain",
    "RMSE": "the typical error, in the target's units",
}


class ContrastPanel(QWidget):
    """Odds ratios, or the differences of a model that has none."""

    def __init__(self) -> None:
        super().__init__()
        self.caption, self.table = plain_label(), ResultTable(numbered=False, selectable=False)
        layout = QVBoxLayout(self)
        layout.addWidget(self.caption)
        layout.addWidget(self.table, 1)

    def clear(self) -> None:
        """Show nothing."""
        self.caption.clear()
        self.table.clear()

    def show_contrasts(self, scales: Scales, found: Sequence[Contrast]) -> None:
        """Show a row per comparison."""
        name = scales.nomogram.target.name
        if scales.nomogram.link.is_log_odds:
            against = "" if rival(scales) is None else f" against {rival(scales)}"
            title = "Odds ratio"
            meaning = (
                f"By what factor a change multiplies the odds of {name} = {scales.label}{against}"
            )
        else:
            subject = name if scales.label is None else f"the score of {name} = {scales.label}"
            title, meaning = "Difference", f"How much a change adds to {subject}"
        self.caption.setText(f"{meaning}, while the other variables stay as they are.")
        columns = [
            Column("Variable", "The variable that changes.", lambda row: found[row].variable),
            Column(
                "Change",
                "Categories are set against the commonest; numbers go from the lower to the upper "
                "quartile.",
                lambda row: found[row].change,
                wide=True,
            ),
            Column.of(title, f"{meaning}.", [c.estimate for c in found], figure),
        ]
        if not np.isnan([c.low for c in found]).all():
            tip = "A limit of the 95% confidence interval, by bootstrap."
            columns.append(Column.of("95% low", tip, [c.low for c in found], figure))
            columns.append(Column.of("95% high", tip, [c.high for c in found], figure))
        self.table.show_results(columns, len(found))


class CalibrationPlot(Plot):
    """What happened against what was predicted, in groups of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.groups, self._is_probability = np.empty((0, 4)), True
        self.setToolTip(
            as_html(
                "Rows are grouped by their prediction. In a well calibrated model the groups lie "
                "on the diagonal, within their 95% intervals."
            )
        )

    def show_groups(self, groups: np.ndarray, is_probability: bool) -> None:
        """Show groups x (mean prediction, mean outcome, its limits)."""
        self.groups, self._is_probability = groups, is_probability
        self.setVisible(len(groups) > 0)
        self.redraw()

    def draw(self) -> None:
        if not len(self.groups):
            return
        x, y, low, high = self.groups.T
        ends = [0, 1] if self._is_probability else [self.groups.min(), self.groups.max()]
        ticks = [[(share / 5, f"{share / 5:.0%}") for share in range(6)]]
        for side in ("left", "bottom"):
            self.getAxis(side).setTicks(ticks if self._is_probability else None)
        if self._is_probability:
            self.label_axes("Predicted probability", "Observed share")
        else:
            self.label_axes("Predicted value", "Observed mean")
        self.plot(ends, ends, pen=pg.mkPen(NEUTRAL, style=Qt.DashLine))
        pen = pg.mkPen(ACCENT, width=1.5)
        self.addItem(pg.ErrorBarItem(x=x, y=y, bottom=y - low, top=high - y, pen=pen))
        self.plot(x, y, pen=None, symbol="o", symbolSize=8, symbolBrush=ACCENT, symbolPen=None)
        self.setRange(xRange=ends, yRange=ends, padding=0.04)


class ValidationPanel(QWidget):
    """Cross-validated measures above the calibration plot."""

    def __init__(self) -> None:
        super().__init__()
        self.caption, self.plot = plain_label(), CalibrationPlot()
        self.caption.setAlignment(Qt.AlignTop)
        layout = QVBoxLayout(self)
        layout.addWidget(self.caption)
        layout.addWidget(self.plot, 1)

    def clear(self, text: str = "") -> None:
        """Show only a sentence."""
        self.caption.setText(text)
        self.plot.show_groups(np.empty((0, 4)), True)

    def show_validation(self, validation: Validation, label: str | None) -> None:
        """Show how well a class, or the number, is predicted."""
        subject = validation.target.name + ("" if label is None else f" = {label}")
        rows = counted(len(validation.actual), "row")
        lines = [f"{subject}, by {validation.n_folds}-fold cross-validation on {rows}:"]
        for name, value in validation.measures(label).items():
            lines.append(f"{name} {figure(value)}: {_MEANINGS[name]}.")
        self.caption.setText("\n".join(lines))
        self.plot.show_groups(validation.calibration(label), label is not None)
