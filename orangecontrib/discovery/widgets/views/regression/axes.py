"""Ticks for an axis of categories or dates."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from Orange.data import Variable

_MAX_LABELS = 8
_DAY = 86_400


def set_ticks(plot: pg.PlotWidget, variable: Variable | None, values: np.ndarray) -> None:
    """Label the bottom axis as the variable writes its values."""
    ticks = None
    if variable is not None and variable.is_discrete:
        codes = np.unique(values).astype(int)
        codes = codes[:: -(-len(codes) // _MAX_LABELS)]
        width, elide = (plot.width() - 90) // len(codes), plot.fontMetrics().elidedText
        ticks = [[(code, elide(variable.values[code], Qt.ElideMiddle, width)) for code in codes]]
    elif variable is not None and variable.is_time and (variable.have_date or variable.have_time):
        low, high = np.nanmin(values), np.nanmax(values)
        places = low + (high - low) * np.linspace(0.1, 0.9, 4)
        ticks = [[(at, _moment(variable, at, high - low)) for at in places]]
    plot.getAxis("bottom").setTicks(ticks)


def _moment(variable: Variable, value: float, extent: float) -> str:
    """Return a time, without the hours if the series lasts many days."""
    text = variable.str_val(round(value))
    return text.partition(" ")[0] if variable.have_date and extent > 10 * _DAY else text
