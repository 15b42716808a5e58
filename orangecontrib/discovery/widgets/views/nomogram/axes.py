"""One variable's scale, in the form that suits its effect. Points always run from left to right."""

import numpy as np
from AnyQt.QtCore import QPointF, QRectF

from ....nomogram import Scales
from ....nomogram.effects import Curve
from ....nomogram.ticks import Ticks, multiples, round_step
from .drawing import SMALL, Drawing, shortened, text_width
from .labels import (
    GAP,
    Placed,
    Ruler,
    add_moved,
    add_ticks,
    even_ticks,
    place,
    spread,
    thinned,
    uneven_ticks,
)

OVERHANG = 34  # how far labels may reach beyond the ruler's ends
_HEIGHT, _TWO_LANES, _LIST_LINE = 40, 48, 14
_MAX_LISTED = 60


class Axis:
    """The drawing of a scale, and where a value stands on it."""

    def __init__(self, scales: Scales, index: int, ruler: Ruler) -> None:
        self.scales, self.index, self.ruler = scales, index, ruler
        self.drawing = Drawing(_HEIGHT)
        column = scales.nomogram.sample[:, index]
        self._known = column[~np.isnan(column)]
        self._has_unknown = len(self._known) < len(column) and np.isfinite(self.x([np.nan])[0])

    def x(self, values: np.ndarray | list[float]) -> np.ndarray:
        """Return the pixels of values."""
        return self.ruler(self.scales.part(self.index, np.asarray(values, float)))

    def y(self, value: float) -> float:
        """Return the height of a value within the drawing."""
        return _HEIGHT / 2

    def stops(self, count: int) -> np.ndarray:
        """Return about this many round values that a marker can take, from left to right."""
        curve, nomogram = self.scales.nomogram.effects[self.index], self.scales.nomogram
        assert isinstance(curve, Curve)
        if curve.high - curve.low <= 1e-12 * abs(curve.high):
            return np.array([curve.low])
        least = (curve.high - curve.low) / count
        step = round_step(least, bool(nomogram.whole[self.index]))
        if nomogram.variables[self.index].is_time and least > 3600:
            step = 86_400 * round_step(least / 86_400, whole=True)
        inner = np.clip(multiples(curve.low, curve.high, step), curve.low, curve.high)
        return np.union1d(inner, [curve.low, curve.high])

    def value_at(self, x: float, y: float) -> float:
        """Return the round value nearest to a point."""
        stops = self.stops(500)
        return float(stops[np.nan_to_num(np.abs(self.x(stops) - x), nan=np.inf).argmin()])

    def next_value(self, value: float, direction: int) -> float:
        """Return the stop to the right (1) or left (-1) of a value."""
        if np.isnan(value):
            return float(self.scales.nomogram.typical[self.index])
        stops = self.stops(100)
        ahead = stops[stops > value] if direction > 0 else stops[stops < value][::-1]
        return float(ahead[0]) if len(ahead) else value

    def _lane(self, labels: Placed) -> np.ndarray | None:
        return spread(labels, self.ruler.left - OVERHANG, self.ruler.right + OVERHANG)


class LineAxis(Axis):
    """A number whose effect only rises or only falls: a line with ticks, under a histogram."""

    def __init__(self, scales: Scales, index: int, ruler: Ruler, curve: Curve) -> None:
        super().__init__(scales, index, ruler)
        drawing, y = self.drawing, self.y(0)
        start, end = self.x([curve.low, curve.high]).tolist()
        self._direction = 1 if end >= start else -1
        left, right = sorted([start, end])
        drawing.line(left, y, right, y, width=1.3)
        self._add_histogram(left, right, y)
        sets = scales.tick_sets(index)
        ends = place([(v, scales.value_text(index, v)) for v in {curve.low, curve.high}], self.x)
        if curve.is_straight:
            labelled, bare = even_ticks(sets, self.x)
        else:
            labelled, bare = uneven_ticks(sets, self.x), []
        if len(labelled) < 2 or not scales.nomogram.variables[index].is_time:
            labelled = thinned(labelled + ends if len(labelled) > 1 else ends + labelled)
        if len(labelled) < len(ends) and (centres := self._lane(sorted(ends))) is not None:
            add_moved(drawing, sorted(ends), centres, y, 1)
        else:
            add_ticks(drawing, labelled, y, bare=bare)
        if self._has_unknown:
            add_ticks(drawing, place([(np.nan, "?")], self.x), y, side=-1)

    def next_value(self, value: float, direction: int) -> float:
        return super().next_value(value, direction * self._direction)

    def _add_histogram(self, left: float, right: float, y: float) -> None:
        pixels = self.x(self._known)
        distinct, counts = np.unique(pixels[np.isfinite(pixels)], return_counts=True)
        width = 5.0
        if len(distinct) > 25:
            # Whole numbers would fill unequal bins unequally.
            unit = np.diff(distinct).min()
            width = max(8.0, (right - left) / 40)
            width = unit * np.ceil(width / unit) if unit > width / 20 else width
            counts = np.bincount(((distinct - distinct[0] + unit / 2) // width).astype(int), counts)
            distinct = distinct[0] - unit / 2 + width * (np.arange(len(counts)) + 0.5)
        bounds = QRectF(left - 2.5, 0, right - left + 5, y)
        for x, count in zip(distinct.tolist(), counts.tolist(), strict=True):
            if count:
                height = max(14 * count / counts.max(), 1.5)
                box = QRectF(x - width / 2 + 0.4, y - height, width - 0.8, height)
                self.drawing.boxes.append((box & bounds, "mass"))


class CurveAxis(Axis):
    """A number whose effect turns, or has many steps: the value runs upwards beside its curve."""

    def __init__(self, scales: Scales, index: int, ruler: Ruler, curve: Curve) -> None:
        super().__init__(scales, index, ruler)
        drawing, left = self.drawing, ruler.left
        values = curve.outline(2 if curve.is_steps else 121)
        values = values[np.isfinite(self.x(values))]
        right = self.x(values).max(initial=left)
        height = min(64 + (right - left) / 6, 140)  # a long scale needs its values read finely
        drawing.height = round(height) + 14 * self._has_unknown
        self._up = Ruler(height - 9, 9, curve.low, curve.high)
        counts, edges = np.histogram(self._known, 18, (curve.low, curve.high))
        for count, bottom, top in zip(counts, self._up(edges), self._up(edges[1:]), strict=False):
            if count:
                box = QRectF(
                    left, top + 0.3, max(22 * count / counts.max(), 1.5), bottom - top - 0.6
                )
                drawing.boxes.append((box, "mass"))
        sets = [place(ticks, self._up) for ticks in scales.tick_sets(index)]
        fitting = [s for s in sets if len(thinned(s, lambda _: SMALL + 2 - GAP)) == len(s)]
        ends = [(v, scales.value_text(index, v)) for v in (curve.low, curve.high)]
        wanted = (fitting[-1] if fitting else []) + place(ends, self._up)
        drawing.line(left, self._up.left, left, self._up.right, "quiet")
        for y, text in thinned(wanted, lambda _: SMALL + 2 - GAP):
            drawing.line(left, y, right, y, "mass", 0.7)
            drawing.line(left - 3, y, left, y, "quiet")
            drawing.text(text, left - 6, y, anchor=1)
            drawing.ticks.append((text, left, y))
        drawing.path(self.x(values).tolist(), self._up(values).tolist())
        if self._has_unknown:
            x, y = self.x([np.nan])[0], self.y(np.nan)
            drawing.text("?", left - 6, y, anchor=1)
            drawing.line(left, y, x, y, "mass", 0.7)
            drawing.line(x, y - 4, x, y + 4)

    def y(self, value: float) -> float:
        return self.drawing.height - 8 if np.isnan(value) else self._up(value)

    def value_at(self, x: float, y: float) -> float:
        stops = self.stops(150)
        # Height counts most, but a flat stretch of the curve is followed sideways.
        distances = np.hypot((self.x(stops) - x) / 6, self._up(stops) - y)
        return float(stops[np.nan_to_num(distances, nan=np.inf).argmin()])


class LevelAxis(Axis):
    """Categories or intervals, each a disc as large as its share of the rows.

    They stand on one line where their names fit above and below it, and otherwise in a list.
    """

    def __init__(self, scales: Scales, index: int, ruler: Ruler, levels: Ticks) -> None:
        super().__init__(scales, index, ruler)
        counts = np.bincount(self._level_of(self._known), minlength=len(levels))
        if self._has_unknown:
            levels = [*levels, (np.nan, "?")]
            counts = np.append(counts, len(scales.nomogram.sample) - len(self._known))
        self._values = np.array([value for value, _ in levels])
        self._pixels = self.x(self._values)
        self._heights = np.full(len(levels), _HEIGHT / 2)
        common = np.sort(np.argsort(-counts, kind="stable")[:_MAX_LISTED])
        common = common[np.isfinite(self._pixels[common])]
        self._order = common[np.argsort(self._pixels[common], kind="stable")]
        labels = [(float(self._pixels[i]), shortened(levels[i][1], 190)) for i in self._order]
        if labels and not self._add_on_line(labels):
            self._add_as_list(labels, len(levels) - len(labels))
        for level in self._order:
            centre = QPointF(self._pixels[level], self._heights[level])
            self.drawing.dots.append((centre, 7.5 * np.sqrt(counts[level] / max(counts.max(), 1))))

    def _level_of(self, values: np.ndarray) -> np.ndarray:
        effect = self.scales.nomogram.effects[self.index]
        if isinstance(effect, Curve):
            return effect.edges[1:-1].searchsorted(values, "right")
        return values.astype(np.intp)

    def _add_on_line(self, labels: Placed) -> bool:
        lanes = [labels] if len(thinned(labels)) == len(labels) else [labels[::2], labels[1::2]]
        centres = [self._lane(lane) for lane in lanes]
        for lane, found in zip(lanes, centres, strict=True):
            if found is None or any(
                abs(x - centre) > text_width(text) / 2 + 14
                for (x, text), centre in zip(lane, found, strict=True)
            ):
                return False
        self.drawing.height = _HEIGHT if len(lanes) == 1 else _TWO_LANES
        self._heights[:] = y = self.drawing.height / 2
        self.drawing.line(labels[0][0], y, labels[-1][0], y, width=1.3)
        for lane, found, side in zip(lanes, centres, (1, -1), strict=False):
            add_moved(self.drawing, lane, np.asarray(found), y, side)
        return True

    def _add_as_list(self, labels: Placed, n_left_out: int) -> None:
        drawing, middle = self.drawing, (self.ruler.left + self.ruler.right) / 2
        self._heights[:] = bottom = 12 + _LIST_LINE * len(labels)
        self._heights[self._order] = 12 + _LIST_LINE * np.arange(len(labels))
        drawing.height = bottom + _LIST_LINE * (n_left_out > 0)
        for (x, text), y in zip(labels, self._heights[self._order].tolist(), strict=True):
            drawing.line(x, y - 5, x, y + 5)
            room = max(self.ruler.right - x, x - self.ruler.left) + OVERHANG - 10
            drawing.text(
                shortened(text, room), x + (10 if x < middle else -10), y, anchor=x >= middle
            )
            drawing.ticks.append((text, x, y))
        for y in (0, drawing.height):
            drawing.line(12, y, self.ruler.right, y, "grid")
        if n_left_out:
            note = f"and {n_left_out:,} rarer values, listed in the Points table"
            drawing.text(note, middle, bottom, role="quiet")

    def y(self, value: float) -> float:
        if np.isnan(value):
            return self._heights[-1] if self._has_unknown else self.drawing.height / 2
        return self._heights[self._level_of(np.array([value]))[0]]

    def value_at(self, x: float, y: float) -> float:
        distances = np.hypot(self._pixels - x, 8 * (self._heights - y))[self._order]
        return float(self._values[self._order[distances.argmin()]])

    def next_value(self, value: float, direction: int) -> float:
        order = [level for level in self._order.tolist() if not np.isnan(self._values[level])]
        if np.isnan(value) or (level := self._level_of(np.array([value]))[0]) not in order:
            return float(self.scales.nomogram.typical[self.index])
        return float(
            self._values[order[np.clip(order.index(level) + direction, 0, len(order) - 1)]]
        )


def axis_of(scales: Scales, index: int, ruler: Ruler) -> Axis:
    """Return the scale of a variable."""
    if (levels := scales.levels(index)) is not None:
        return LevelAxis(scales, index, ruler, levels)
    curve = scales.nomogram.effects[index]
    assert isinstance(curve, Curve)
    rises = np.diff(ruler(scales.part(index, curve.outline(121))))
    is_tiny = np.abs(rises).sum() < 3
    is_even = ((rises > 0).all() or (rises < 0).all()) and np.abs(rises).max(initial=0) < 60
    if curve.is_straight or is_tiny or (is_even and not curve.is_steps):
        return LineAxis(scales, index, ruler, curve)
    return CurveAxis(scales, index, ruler, curve)
