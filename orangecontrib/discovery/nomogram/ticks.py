"""Round numbers for scales, and how values and probabilities are written on them."""

import math
from collections.abc import Iterator

import numpy as np

from ..core.wording import exact

_DAY = 86_400
_CALENDAR = [("Y", n) for n in (1000, 100, 50, 20, 10, 5, 2, 1)]
_CALENDAR += [("M", 6), ("M", 3), ("M", 1), ("D", 7), ("D", 1), ("h", 6), ("h", 1)]
_CALENDAR += [("m", 15), ("m", 1), ("s", 10), ("s", 1)]

Ticks = list[tuple[float, str]]


def round_step(least: float, whole: bool = False) -> float:
    """Return the smallest of 1, 2, 5, 10, 20... and their tenths that is at least `least`.

    >>> round_step(13), round_step(0.03), round_step(0.03, whole=True)
    (20.0, 0.05, 1.0)
    """
    power = math.floor(math.log10(least))
    steps = (float(f"{digit}e{power}") for digit in (1, 2, 5, 10))
    return max(next(step for step in steps if step >= least * (1 - 1e-9)), float(whole))


def multiples(low: float, high: float, step: float) -> list[float]:
    """Return the multiples of the step within the range."""
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [_clean(count * step) for count in range(first, last + 1)]


def round_range(low: float, high: float, whole: bool = False) -> tuple[float, float]:
    """Widen a range to round ends. Positive values stay so, for the sake of logarithms.

    >>> round_range(29, 77), round_range(0.0063, 89)
    ((25.0, 80.0), (0.006, 90.0))
    """
    if high - low <= 1e-12 * abs(high):
        return low, high
    step = round_step((high - low) / 16, whole)
    start = _clean(math.floor(low / step + 1e-9) * step)
    if start == 0 < low:
        unit = 10.0 ** math.floor(math.log10(low))
        start = _clean(math.floor(low / unit + 1e-9) * unit)
    return min(start, low), max(_clean(math.ceil(high / step - 1e-9) * step), high)


def _clean(value: float) -> float:
    return float(f"{value:.14g}") + 0.0


def number(value: float) -> str:
    """Return a value as it is written on a scale."""
    return exact(float(f"{value:.10g}")).replace("-", "−")


def date(seconds: float, unit: str | None = None) -> str:
    """Return a time in ISO form, down to a unit of numpy's or as far as it needs."""
    unit = unit or ("D" if seconds % _DAY == 0 else "s")
    return str(np.datetime64(round(seconds), "s").astype(f"M8[{unit}]")).replace("T", " ")


def tick_sets(low: float, high: float, whole: bool, is_time: bool = False) -> Iterator[Ticks]:
    """Yield ever finer sets of evenly spaced round ticks, up to some 200 ticks."""
    if high - low <= 1e-12 * abs(high):
        return
    if is_time:
        for unit, step in _CALENDAR:
            first, last = (
                int(np.datetime64(round(x), "s").astype(f"M8[{unit}]").astype(np.int64))
                for x in (low, high)
            )
            if (last - first) / step > 200:
                return
            first -= (first + 1970 * (unit == "Y")) % step
            moments = np.arange(first, last + 1, step).astype(f"M8[{unit}]").astype("M8[s]")
            seconds = moments.astype(np.int64).astype(float).tolist()
            yield [(x, date(x, unit.replace("h", "m"))) for x in seconds if low <= x <= high]
        return
    size = round_step(high - low, whole)
    while (high - low) / size <= 200 and size >= whole:
        yield [(x, number(x)) for x in multiples(low, high, size)]
        size = round_step(size / 2.6)


def chance(probability: float) -> str:
    """Return a probability as a percentage that keeps its distance from 0 and 1.

    >>> chance(0.5), chance(0.00012), chance(0.99996), chance(1e-30)
    ('50.0%', '0.012%', '99.9960%', '<0.0001%')
    """
    distance = min(probability, 1 - probability)
    if math.isnan(probability):
        return "?"
    if distance < 1e-6:
        return "<0.0001%" if probability < 0.5 else ">99.9999%"
    return f"{probability:.{min(4, max(1, -1 - math.floor(math.log10(distance))))}%}"


#: The ticks of a probability scale, the most wanted first.
CHANCES: Ticks = [
    (percent / 100, f"{percent:g}%")
    for below in (50, 10, 1, 30, 5, 20, 40, 0.1, 0.01, 2, 0.001, 0.0001, 15, 25, 35, 45, 0.5)
    for percent in dict.fromkeys([below, 100 - below])
]
