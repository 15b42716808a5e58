"""A nomogram's effects as they are drawn: for one class, in points or in the model's own units."""

from copy import copy
from itertools import pairwise

import numpy as np

from ..core.errors import InputError
from ..core.wording import figure
from . import ticks
from .effects import Curve
from .nomogram import Nomogram

MAX_INTERVALS = 8  # an effect with more steps is drawn as a curve


class Scales:
    """The scales towards one class, `label`: by default the second of two, or else the first.

    In points, each scale starts at 0 and the longest ends at 100. Otherwise a variable's average
    effect is 0, and the total includes the baseline.
    """

    def __init__(self, nomogram: Nomogram, label: str | None = None, in_points: bool = True):
        self.nomogram, self.in_points, classes = nomogram, in_points, nomogram.classes
        if label is not None and label not in classes:
            raise InputError(f"The model has no class '{label}'.")
        self.label = label if label is not None or not classes else classes[len(classes) == 2]
        self.position = 0 if self.label is None else classes.index(self.label)
        self.per_class = len(classes) > 2
        #: Which of the model's totals is drawn, and in which direction.
        self.column = self.position if self.per_class else 0
        self.sign = -1 if len(classes) == 2 and self.position == 0 else 1
        ends = self.sign * np.array([effect.extent for effect in nomogram.effects])
        lows, highs = ends.min(axis=1), ends.max(axis=1)
        self.factor = 100 / ((highs - lows).max() or 100) if in_points else 1.0
        self._zeros = lows if in_points else self.sign * nomogram.means
        self._extents = (np.stack([lows, highs], 1) - self._zeros[:, None]) * self.factor
        self._offsets = in_points * (self.sign * nomogram.probe.base + self._zeros.sum(axis=0))
        self.has_effect = (highs > lows).any(axis=1)

    def of_each_class(self) -> list["Scales"]:
        """Return the scales of every total: these, unless there is a total per class."""
        labels = self.nomogram.classes if self.per_class else [self.label]
        return [self._towards(label) for label in labels]

    def _towards(self, label: str | None) -> "Scales":
        if label == self.label:
            return self
        other = copy(self)
        other.label = label
        other.position = other.column = self.nomogram.classes.index(str(label))
        return other

    def draws_as(self, other: "Scales") -> bool:
        """Tell whether other scales of the same model have the same class, units and lengths."""
        return (self.label, self.in_points) == (other.label, other.in_points) and np.array_equal(
            self.extents, other.extents
        )

    @property
    def extents(self) -> np.ndarray:
        """Variables x 2: where each scale starts and ends."""
        return self._extents[:, :, self.column]

    @property
    def start(self) -> float:
        """What the total has besides the variables' parts."""
        return 0.0 if self.in_points else float(self.sign * self.nomogram.baseline[self.column])

    def part(self, index: int, values: np.ndarray) -> np.ndarray:
        """Return the points of a variable's values, which must be on its scale."""
        return self.part_of_change(index, self.nomogram.effects[index](np.asarray(values, float)))

    def part_of_change(self, index: int, changes: np.ndarray) -> np.ndarray:
        """Return the points for ... x totals of a variable's effect."""
        zero = self._zeros[index, self.column]
        return (self.sign * changes[..., self.column] - zero) * self.factor

    def total(self, totals: np.ndarray) -> np.ndarray:
        """Return the total points of each class, for ... x totals of the model."""
        return (self.sign * totals - self._offsets) * self.factor

    def outcome(self, totals: np.ndarray) -> np.ndarray:
        """Return the prediction for rows x totals of the model: a probability, score or value."""
        if (link := self.nomogram.link.probabilities) is not None:
            return link(totals)[:, self.position]
        return self.sign * totals[:, self.column]

    def totals_at(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """Return the model's totals at some total points; other classes' are as in `others`."""
        totals = np.tile(others, (len(points), 1))
        totals[:, self.column] = self.sign * (points / self.factor + self._offsets[self.column])
        return totals

    def total_range(self) -> tuple[float, float]:
        """Return the totals to draw: those of the data and a margin, as far as the scales reach."""
        seen = self.total(self.nomogram.sample_totals)[:, self.column]
        least, most = self.start + self.extents.sum(axis=0)
        margin = np.ptp(seen) / 5 or most - least
        low, high = max(seen.min() - margin, least), min(seen.max() + margin, most)
        if self.nomogram.link.probabilities is None or self.per_class:
            return low, high
        # Near certainty would crowd out the probabilities that matter.
        points = np.linspace(low, high, 101)
        chances = self.outcome(self.totals_at(points, self.nomogram.baseline))
        open_ = np.flatnonzero(np.abs(chances - 0.5) < 0.499)
        if len(open_) < 20:
            return low, high
        return points[max(open_[0] - 1, 0)], points[min(open_[-1] + 1, 100)]

    # Words

    @property
    def unit(self) -> str:
        """The name of what is added up."""
        return "Points" if self.in_points else self.nomogram.unit

    @property
    def outcome_name(self) -> str:
        """The name of what is predicted."""
        name = self.nomogram.target.name
        if self.label is None:
            return f"Predicted {name}"
        kind = "Score" if self.nomogram.link.probabilities is None else "Probability"
        return f"{kind} of {name} = {self.label}"

    def outcome_text(self, outcome: float) -> str:
        """Return a prediction as it is printed."""
        if self.nomogram.link.probabilities is not None:
            return ticks.chance(outcome)
        if self.nomogram.target.is_time and np.isfinite(outcome):
            return ticks.date(outcome)
        spread = np.ptp(self.nomogram.sample_totals) or 1
        return _rounded(outcome, spread)

    def points_text(self, points: float) -> str:
        """Return points as they are printed."""
        return _rounded(points, 100 if self.in_points else np.ptp(self.extents) or 1)

    def value_text(self, index: int, value: float) -> str:
        """Return a variable's value as it is printed."""
        variable = self.nomogram.variables[index]
        if np.isnan(value):
            return "?"
        if variable.is_discrete:
            return variable.values[int(value)]
        return ticks.date(value) if variable.is_time and np.isfinite(value) else ticks.number(value)

    def levels(self, index: int) -> ticks.Ticks | None:
        """Return a value and a name for each category or interval; None for a continuous scale."""
        effect, nomogram = self.nomogram.effects[index], self.nomogram
        if not isinstance(effect, Curve):
            return [(float(c), name) for c, name in enumerate(nomogram.variables[index].values)]
        if not effect.is_steps or not 1 < len(effect.cubics) <= MAX_INTERVALS:
            return None
        edges = [effect.low, *effect.edges[1:-1].tolist(), effect.high]
        values = [_roundest(*pair) for pair in pairwise(edges)]
        starts = np.ceil(edges[1:-1]).tolist()
        if nomogram.variables[index].is_time:
            cuts = [ticks.date(start) for start in starts]
        elif nomogram.whole[index] and len(set(starts)) == len(starts):
            return _whole_intervals(starts, values)
        else:
            cuts = [self._cut_text(index, cut) for cut in edges[1:-1]]
        inner = [f"{low} – {high}" for low, high in pairwise(cuts)]
        return list(zip(values, [f"< {cuts[0]}", *inner, f"≥ {cuts[-1]}"], strict=True))

    def _cut_text(self, index: int, cut: float) -> str:
        """Return the cut in as few digits, from four, as keep the data's values on their sides."""
        values = self.nomogram.sample[:, index]
        for digits in range(4, 11):
            short = float(f"{cut:.{digits}g}")
            if np.array_equal(values < short, values < cut):
                break
        return ticks.number(short)

    def tick_sets(self, index: int) -> list[ticks.Ticks]:
        """Return ever finer round values of a numeric variable."""
        curve, nomogram = self.nomogram.effects[index], self.nomogram
        assert isinstance(curve, Curve)
        whole, is_time = bool(nomogram.whole[index]), nomogram.variables[index].is_time
        ends = [(value, self.value_text(index, value)) for value in {curve.low, curve.high}]
        return list(ticks.tick_sets(curve.low, curve.high, whole, is_time)) or [ends]


def _rounded(value: float, spread: float) -> str:
    """Return the value to a thousandth of the spread or so."""
    if np.isnan(value):
        return "?"
    decimals = max(0, 2 - int(np.floor(np.log10(spread / 2))))
    if decimals > 8 or abs(value) >= 1e12:
        return figure(value)
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def _whole_intervals(starts: list[float], values: list[float]) -> ticks.Ticks:
    """Return intervals by the whole numbers in them, each with the one nearest to its value."""
    lows, highs = [-np.inf, *starts], [*(start - 1 for start in starts), np.inf]
    names = [f"≤ {ticks.number(highs[0])}"]
    for low, high in zip(lows[1:-1], highs[1:-1], strict=True):
        names.append(" – ".join(map(ticks.number, dict.fromkeys([low, high]))))
    names.append(f"≥ {ticks.number(lows[-1])}")
    return list(zip(np.clip(np.round(values), lows, highs).tolist(), names, strict=True))


def _roundest(low: float, high: float) -> float:
    """Return a round value in the middle half of an interval."""
    if high - low <= 1e-9 * abs(high):
        return low
    step = ticks.round_step((high - low) / 6)
    return float(f"{round((low + high) / 2 / step) * step:.14g}")
