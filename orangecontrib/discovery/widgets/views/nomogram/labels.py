"""Placing the labels of a scale so that none overlaps another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression

from ....nomogram.ticks import Ticks, tick_sets
from .drawing import Drawing, text_width

GAP = 9  # between labels
_MIN_SPACING = 5  # between ticks without labels

Placed = list[tuple[float, str]]  # pixels and text


@dataclass(frozen=True)
class Ruler:
    """Maps `low` to `high` onto the pixels `left` to `right`."""

    left: float
    right: float
    low: float
    high: float

    def __call__(self, value: Any) -> Any:
        return self.left + (value - self.low) / (self.high - self.low) * (self.right - self.left)

    def ticks(self) -> tuple[Placed, list[float]]:
        """Return the labelled and the bare ticks of the ruler's own values."""
        return even_ticks(list(tick_sets(self.low, self.high, False)), self, spacing=42)


def place(ticks: Ticks, position: Callable[[Any], Any]) -> Placed:
    """Return the ticks at their pixels, leaving out those that have none."""
    pixels = position(np.array([value for value, _ in ticks], float)).tolist()
    return [(x, text) for x, (_, text) in zip(pixels, ticks, strict=True) if np.isfinite(x)]


def even_ticks(
    sets: Sequence[Ticks], position: Callable[[Any], Any], spacing: float = 30
) -> tuple[Placed, list[float]]:
    """Return the finest set whose labels fit, and the finest bare ticks that subdivide it."""
    labelled: Placed = []
    bare: list[float] = []
    for ticks in sets:
        placed = place(ticks, position)
        pixels = [x for x, _ in placed]
        room = np.abs(np.diff(pixels)).min(initial=np.inf)
        if room < _MIN_SPACING:
            break
        if room >= spacing and room >= GAP + max((text_width(t) for _, t in placed), default=0):
            labelled, bare = placed, []
        elif {x for x, _ in labelled} <= set(pixels) and len(pixels) <= 10 * len(labelled) + 9:
            bare = pixels
    return labelled, bare


def uneven_ticks(sets: Sequence[Ticks], position: Callable[[Any], Any]) -> Placed:
    """Return labels for a curved scale: each gap is divided evenly, as finely as it has room."""
    kept: Placed = []
    for ticks in sets:
        placed = sorted(place(ticks, position))
        for left, right in pairwise([(-np.inf, ""), *kept, (np.inf, "")]):
            ends = [end for end in (left, right) if end[1]]
            inner = [tick for tick in placed if left[0] < tick[0] < right[0]]
            if set(ends) <= set(placed) and len(thinned(ends + inner)) == len(ends + inner):
                kept = sorted(kept + inner)
    return kept


def thinned(wanted: Placed, width: Callable[[str], float] = text_width) -> Placed:
    """Return the labels that fit beside those before them."""
    kept: list[tuple[float, str, float]] = []
    for x, text in wanted:
        half = (width(text) + GAP) / 2
        if all(abs(x - other) >= half + other_half for other, _, other_half in kept):
            kept.append((x, text, half))
    return [(x, text) for x, text, _ in kept]


def spread(labels: Placed, left: float, right: float) -> np.ndarray | None:
    """Return the nearest centres at which ascending labels clear each other, if they fit."""
    widths = np.array([text_width(text) + GAP for _, text in labels])
    if widths.sum() > right - left:
        return None
    offsets = np.cumsum(widths) - widths / 2
    starts = isotonic_regression(np.array([x for x, _ in labels]) - offsets).x
    return starts.clip(left, right - widths.sum()) + offsets


def add_ticks(
    drawing: Drawing, labelled: Placed, y: float, side: int = 1, bare: Sequence[float] = ()
) -> None:
    """Draw ticks and their labels below (1) or above (-1) a line."""
    for x in bare:
        drawing.line(x, y, x, y + 2.5 * side, width=0.7)
    for x, text in labelled:
        drawing.line(x, y, x, y + 5 * side)
        drawing.text(text, x, y + 12.5 * side)
        drawing.ticks.append((text, x, y))


def add_moved(drawing: Drawing, labels: Placed, centres: np.ndarray, y: float, side: int) -> None:
    """Draw labels that may stand beside their ticks, with a line from each to its tick."""
    for (x, text), centre in zip(labels, centres.tolist(), strict=True):
        reach = max(text_width(text) / 2 - 3, 0)
        drawing.line(x, y, x, y + 4 * side)
        drawing.line(x, y + 4 * side, min(max(x, centre - reach), centre + reach), y + 7 * side)
        drawing.text(text, centre, y + 13.5 * side)
        drawing.ticks.append((text, x, y))
