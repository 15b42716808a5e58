"""A nomogram laid out for a width: the ruler, a row per variable, and the foot."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QPointF, QRectF

from ....core.wording import counted
from ....nomogram import Scales
from ....nomogram.ticks import round_range
from .axes import OVERHANG, Axis, CurveAxis, axis_of
from .drawing import MARKERS, NORMAL, SMALL, Drawing, shortened, text_width
from .footer import Footer
from .labels import Ruler, add_ticks
from .reading import Reading

ORDERS = [
    ("Importance", "By how far a variable moves the total of a row, on average."),
    ("Length of scale", "By how far a variable can move the total, even in rare rows."),
    ("Name", "The most important variables, by name."),
    ("As in the data", "The most important variables, in the order of their columns."),
]
HEADER = 42
_NOTE = 22
_POINTS_WIDTH = 50


def ranked(scales: Scales, order: int, top: int) -> list[int]:
    """Return the `top` variables that matter most, in one of the `ORDERS`."""
    nomogram, used = scales.nomogram, np.flatnonzero(scales.has_effect)
    sizes = np.ptp(scales.extents, axis=1) if order == 1 else nomogram.importances[:, scales.column]
    chosen = used[np.argsort(-sizes[used], kind="stable")[:top]].tolist()
    if order == 2:
        return sorted(chosen, key=lambda index: nomogram.variables[index].name.casefold())
    return sorted(chosen) if order == 3 else chosen


class Sheet:
    """What stays put is drawn once. What depends on the `readings` is drawn on demand."""

    def __init__(
        self,
        scales: Scales,
        shown: Sequence[int],
        width: float,
        readings: Sequence[Reading],
        on_paper: bool = False,
    ) -> None:
        self.scales, self.shown, self.width, self.readings = scales, shown, width, readings
        self._on_paper = on_paper
        names = [scales.nomogram.variables[index].name for index in shown]
        widest = max((text_width(name, NORMAL) for name in names), default=0)
        self._names_end = 14 + min(max(widest, 125), width * (0.3 if on_paper else 0.22))
        self._value_width = 112 if len(readings) == 1 else 92
        self._lay_out(OVERHANG + 6)
        # The labels of a curve's values stand to the left of the ruler.
        curves = [axis for axis in self.axes if isinstance(axis, CurveAxis)]
        margin = max((text_width(t) + 14 for c in curves for t, *_ in c.drawing.ticks), default=0)
        if margin > OVERHANG + 6:
            self._lay_out(margin)
        self.footer = Footer(scales, self.ruler.left, self.ruler.right, readings, on_paper)
        self._n_others = int(scales.has_effect.sum()) - len(shown)
        self.tops = np.cumsum([0] + [axis.drawing.height for axis in self.axes])
        self.rows_height = self.tops[-1] + _NOTE * ((self._n_others > 0) + (not scales.in_points))

    def _lay_out(self, margin: float) -> None:
        scales, n_readings = self.scales, len(self.readings)
        left = self._names_end + 6 + n_readings * (self._value_width + 4) + margin
        right = max(self.width - OVERHANG - 4 - n_readings * _POINTS_WIDTH, left + 60)
        low, high = 0.0, 100.0
        if not scales.in_points:
            low, high = round_range(scales.extents.min(), scales.extents.max())
        self.ruler = Ruler(left, right, low, high if high > low else low + 1)
        self.axes = [axis_of(scales, index, self.ruler) for index in self.shown]

    def value_box(self, row: int, reading: int = 0) -> QRectF:
        """Return the cell of a row's value, with the rows' top at 0."""
        left = self._names_end + 6 + reading * (self._value_width + 4)
        return QRectF(left, self.tops[row] + self._label_y(row) - 11, self._value_width, 22)

    def _label_y(self, row: int) -> float:
        return min(self.axes[row].drawing.height / 2, 70)

    def _points_x(self, reading: int) -> float:
        return self.width - 10 - (len(self.readings) - 1 - reading) * _POINTS_WIDTH

    def header(self) -> Drawing:
        """Return the ruler that all rows share."""
        drawing, ruler, y = Drawing(HEADER), self.ruler, HEADER - 8
        drawing.line(ruler.left, y, ruler.right, y, width=1.3)
        labelled, bare = ruler.ticks()
        add_ticks(drawing, labelled, y, -1, bare)
        drawing.text(self.scales.unit, self._names_end, y - 6, 1, NORMAL, True)
        if self.scales.per_class:
            title = f"{self.scales.nomogram.target.name} = {self.scales.label}"
            drawing.text(shortened(title, self.width - 24, NORMAL, True), 12, 10, 0, NORMAL, True)
        for number, reading in enumerate(self.readings):
            x = self._names_end + 12 + number * (self._value_width + 4)
            if len(self.readings) > 1:
                drawing.markers.append((MARKERS[number], QPointF(x + 2, y - 6), True))
                x += 12
            name = shortened(reading.name, self._value_width - 10)
            drawing.text(name, x, y - 6, 0, role=MARKERS[number])
        return drawing

    def background(self) -> Drawing:
        """Return the names, the cells of the values, and the guides that lead up to the ruler."""
        drawing = Drawing(self.rows_height)
        for x, _ in self.ruler.ticks()[0]:
            drawing.line(x, -8, x, self.tops[-1], "grid")
        for row, axis in enumerate(self.axes):
            name = self.scales.nomogram.variables[axis.index].name
            name = shortened(name, self._names_end - 8, NORMAL)
            drawing.text(name, self._names_end, self.tops[row] + self._label_y(row), 1, NORMAL)
            if self.readings and not self._on_paper:
                drawing.boxes.append((self.value_box(row), "grid"))
        return drawing

    def marks(self, row: int) -> Drawing:
        """Return a row's markers, values and points."""
        axis, y = self.axes[row], self._label_y(row)
        drawing = Drawing(axis.drawing.height)
        for number, reading in enumerate(self.readings):
            value, points = reading.values[axis.index], reading.part(axis.index)
            text = "unknown" if np.isnan(value) else self.scales.value_text(axis.index, value)
            text = shortened(text, self._value_width - 10, SMALL + 1)
            drawing.text(text, self.value_box(row, number).left() + 6, y, 0, SMALL + 1)
            self._add_points(drawing, number, points, y)
            if np.isfinite(points):
                self._add_marker(drawing, axis, number, points)
        return drawing

    def _add_marker(self, drawing: Drawing, axis: Axis, number: int, points: float) -> None:
        reading, ruler = self.readings[number], self.ruler
        value = reading.values[axis.index]
        centre = QPointF(ruler(points), axis.y(value))
        drawing.markers.append((MARKERS[number], centre, not np.isnan(value)))
        if not number and (limits := reading.part_interval(axis.index)) is not None:
            left, right = ruler(limits).clip(ruler.left - OVERHANG, ruler.right + OVERHANG - 12)
            drawing.band(left, right, centre.y())

    def _add_points(self, drawing: Drawing, number: int, points: float, y: float) -> None:
        text = self.scales.points_text(points)
        drawing.text(text, self._points_x(number), y, 1, SMALL + 1, role=MARKERS[number])

    def remainder(self) -> Drawing:
        """Return the rows that complete the sum: the variables not shown, and the baseline."""
        scales, drawing = self.scales, Drawing()
        rows = []
        if self._n_others:
            parts = [
                r.total - scales.start - sum(r.part(i) for i in self.shown) for r in self.readings
            ]
            note = f"the sum of {counted(self._n_others, 'variable')} not drawn"
            rows.append(("all others", note, parts))
        if not scales.in_points:
            note = f"{scales.points_text(scales.start)}, the total of an average row"
            rows.append(("baseline", note, [scales.start] * len(self.readings)))
        for name, note, parts in rows:
            y = drawing.height + _NOTE / 2
            drawing.text(name, self._names_end, y, 1, NORMAL, role="quiet")
            drawing.text(note, self.ruler.left, y, 0, role="quiet")
            for number, points in enumerate(parts):
                self._add_points(drawing, number, points, y)
            drawing.height += _NOTE
        return drawing
