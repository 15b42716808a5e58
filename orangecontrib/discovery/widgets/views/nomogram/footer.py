"""The foot of a nomogram: total points, the outcome that they stand for, and the prediction."""

from collections.abc import Callable, Sequence

import numpy as np
from AnyQt.QtCore import QPointF

from ....nomogram import Scales
from ....nomogram.ticks import CHANCES, round_range, tick_sets
from .drawing import LARGE, MARKERS, NORMAL, SMALL, Drawing, shortened, text_width
from .labels import Placed, Ruler, add_ticks, even_ticks, place, thinned
from .reading import Reading

TOTAL_Y, OUTCOME_Y, _HEIGHT = 42, 60, 104
_MAX_CLASSES = 6

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_WEIGHTS = [
    (10.0**power, f"{10.0**power:g}" if abs(power) < 4 else "10" + str(power).translate(_RAISED))
    for power in sorted(range(-99, 100), key=abs)
]
_WEIGHTS += [(d * 10.0**p, f"{d * 10.0**p:g}") for d in (5, 2, 3, 7) for p in range(-3, 3)]


class Footer:
    """With a total per class, the outcome scale holds for the other totals of the first reading.

    On paper it gives the class's weight instead, which does not depend on them.
    """

    def __init__(
        self, scales: Scales, left: float, right: float, readings: Sequence[Reading], on_paper: bool
    ) -> None:
        self.scales, self._left, self._right = scales, left, right
        self._by_weight = on_paper and scales.per_class
        self._range = scales.total_range()
        self._drawn_for: object = None
        self.height = _HEIGHT + (4 + 18 * len(readings)) * (scales.per_class and not on_paper)
        self.scale = Drawing(self.height)
        self.ruler = Ruler(left, right, 0, 1)

    def marks(self, readings: Sequence[Reading]) -> Drawing:
        """Return the markers and predictions, and bring `scale` up to date for them."""
        scales, drawing = self.scales, Drawing(self.height)
        others = readings[0].totals if readings else scales.nomogram.baseline
        others = np.where(np.isfinite(others), others, scales.nomogram.baseline)
        totals = [*self._range, *(r.total for r in readings if np.isfinite(r.total))]
        low, high = min(totals), max(totals)
        low, high = round_range(low, high) if high - low > 1e-9 * abs(high) else (low - 1, low + 1)
        if (key := (low, high, np.delete(others, scales.column).tolist())) != self._drawn_for:
            self._drawn_for, self.ruler = key, Ruler(self._left, self._right, low, high)
            self.scale = self._draw_scales(others)
        for role, reading in zip(MARKERS, readings, strict=False):
            if np.isfinite(reading.total):
                x = self.ruler(reading.total)
                drawing.markers.append((role, QPointF(x, TOTAL_Y), True))
                if reading is readings[0] or not scales.per_class or self._by_weight:
                    drawing.line(x, TOTAL_Y, x, OUTCOME_Y, role, 1.5)
                    drawing.markers.append((role, QPointF(x, OUTCOME_Y), True))
        self._add_predictions(drawing, readings, others)
        return drawing

    def _add_predictions(
        self, drawing: Drawing, readings: Sequence[Reading], others: np.ndarray
    ) -> None:
        scales, room = self.scales, self._left - 56
        if readings:
            title = shortened(scales.outcome_name, room, SMALL + 1)
            drawing.text(title, 12, 16, 0, SMALL + 1)
        for number, reading in enumerate(readings):
            x, width = 12 + number * room / 2, room / len(readings) - 6
            text, role = scales.outcome_text(reading.outcome), MARKERS[number]
            size = min(LARGE, int(LARGE * width / text_width(text, LARGE, True)))
            drawing.text(text, x, 46, 0, max(size, 6), True, role)
            notes = [f"{reading.name}: total {scales.points_text(reading.total)}"]
            if (limits := reading.outcome_interval()) is not None:
                ends = " to ".join(map(scales.outcome_text, limits))
                notes.insert(0, f"95% interval: {ends}" if len(readings) == 1 else f"95%: {ends}")
                if not number and not self._by_weight:
                    left, right = self._pixels(scales.outcome, limits, others, clip=True)
                    drawing.band(left, right, OUTCOME_Y)
            for line, note in enumerate(notes):
                drawing.text(shortened(note, width), x, 76 + 15 * line, 0, role="quiet")
            if scales.per_class and not self._by_weight:
                classes = shortened(_each_class(reading), self._right + 30)
                drawing.text(classes, 12, _HEIGHT + 6 + 18 * number, 0, role=role)

    def _draw_scales(self, others: np.ndarray) -> Drawing:
        scales, ruler, drawing = self.scales, self.ruler, Drawing(self.height)
        link, room = scales.nomogram.link, ruler.right - ruler.left + 34
        for y in (TOTAL_Y, OUTCOME_Y):
            drawing.line(ruler.left, y, ruler.right, y, width=1.3)
        labelled, bare = ruler.ticks()
        add_ticks(drawing, labelled, TOTAL_Y, -1, bare)
        title, name = f"Total {scales.unit.lower()}", scales.outcome_name
        if scales.per_class:
            title += f" for {scales.label}"
        ticks: Placed
        if link.probabilities is None:
            ends = scales.outcome(scales.totals_at(np.array([ruler.low, ruler.high]), others))
            sets = tick_sets(ends[0], ends[1], False, scales.nomogram.target.is_time)
            ticks, bare = even_ticks(list(sets), Ruler(ruler.left, ruler.right, *ends), 42)
        elif self._by_weight and (weight := link.weight) is not None:
            name, bare = f"Weight of {scales.label}", []
            ticks = self._curved(_WEIGHTS, lambda t: weight(t[:, scales.column]), others)
        else:
            name += ", given the other totals" * scales.per_class
            ticks = self._curved(CHANCES, scales.outcome, others)
            tenths = self._pixels(scales.outcome, np.arange(1, 10) / 10, others)
            tenths = tenths[np.isfinite(tenths)]
            bare = tenths.tolist() if (np.abs(np.diff(tenths)) > 5).all() else []
        add_ticks(drawing, ticks, OUTCOME_Y, 1, bare)
        for text, y in ((title, 12), (name, 91)):
            drawing.text(shortened(text, room, NORMAL, True), ruler.left, y, 0, NORMAL, True)
        return drawing

    def _curved(
        self, wanted: Placed, outcome: Callable[[np.ndarray], np.ndarray], others: np.ndarray
    ) -> Placed:
        return thinned(place(wanted, lambda values: self._pixels(outcome, values, others)))

    def _pixels(
        self,
        outcome: Callable[[np.ndarray], np.ndarray],
        wanted: np.ndarray,
        others: np.ndarray,
        clip: bool = False,
    ) -> np.ndarray:
        """Return where the outcome has these values; NaN, or the scale's end, if it never has."""

        def at(points: np.ndarray) -> np.ndarray:
            with np.errstate(over="ignore"):
                found = outcome(self.scales.totals_at(points.ravel(), others))
            return found.reshape(points.shape)

        start, width = np.full(len(wanted), self.ruler.low), self.ruler.high - self.ruler.low
        first, last = at(np.array([self.ruler.low, self.ruler.high]))
        direction = 1 if last >= first else -1
        for _ in range(4):  # each round narrows the search to a sixteenth
            width /= 16
            found = at(start[:, None] + width * np.arange(1, 16))
            start = start + width * (direction * found < direction * wanted[:, None]).sum(axis=1)
        inside = (wanted >= min(first, last)) & (wanted <= max(first, last))
        return np.where(inside | clip, self.ruler(start + width / 2), np.nan)


def _each_class(reading: Reading) -> str:
    scales, link = reading.scales, reading.scales.nomogram.link.probabilities
    outcomes = reading.totals if link is None else link(reading.totals[None])[0]
    totals, classes = scales.total(reading.totals), scales.nomogram.classes
    likeliest = np.sort(np.argsort(-outcomes, kind="stable")[:_MAX_CLASSES])
    parts = [
        f"{classes[at]}: total {scales.points_text(totals[at])}, "
        f"{scales.outcome_text(outcomes[at])}"
        for at in likeliest
    ]
    n_more = len(classes) - len(parts)
    return "  ·  ".join(parts + [f"{n_more} more"] * (n_more > 0))
