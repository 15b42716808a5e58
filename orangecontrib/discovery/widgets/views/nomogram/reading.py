"""One row of values as it is read from the scales."""

import numpy as np

from ....nomogram import Bootstrap, Scales
from ....nomogram.bootstrap import interval


class Reading:
    """Keeps each variable's effect, so that a drag recomputes only one."""

    def __init__(self, scales: Scales, values: np.ndarray, bootstrap: Bootstrap | None, name: str):
        self.scales, self.bootstrap, self.name = scales, bootstrap, name
        self.values = np.array(values, float)
        shape = len(values), len(scales.nomogram.baseline)
        self._changes = np.zeros(shape)
        self._refits = np.zeros((shape[0], bootstrap.n_refits if bootstrap else 0, shape[1]))
        # Effects are relative to the typical row.
        for index in np.flatnonzero(self.values != scales.nomogram.typical).tolist():
            self.set(index, self.values[index])

    def set(self, index: int, value: float) -> None:
        """Change a value to another on its scale."""
        self.values[index] = value
        values = self.values[index : index + 1]
        self._changes[index] = self.scales.nomogram.effects[index](values)[0]
        if self.bootstrap is not None:
            self._refits[index] = self.bootstrap.changes(index, values)[0]

    @property
    def totals(self) -> np.ndarray:
        """The model's own totals."""
        return self.scales.nomogram.probe.base + self._changes.sum(axis=0)

    @property
    def total(self) -> float:
        """The total points."""
        return float(self.scales.total(self.totals)[self.scales.column])

    @property
    def outcome(self) -> float:
        """The prediction."""
        return float(self.scales.outcome(self.totals[None])[0])

    @property
    def undefined(self) -> np.ndarray:
        """For each variable, whether the model cannot take its value."""
        return np.isnan(self._changes.sum(axis=1))

    def part(self, index: int) -> float:
        """Return a variable's points."""
        return float(self.scales.part_of_change(index, self._changes[index]))

    def part_interval(self, index: int) -> np.ndarray | None:
        """Return the 95% limits of a variable's points, if they are known."""
        if self.bootstrap is None:
            return None
        refits = self._refits[index] - self.bootstrap.means[index]
        return _limits(
            self.scales.part_of_change(index, refits + self.scales.nomogram.means[index])
        )

    def outcome_interval(self) -> np.ndarray | None:
        """Return the 95% limits of the prediction, if they are known."""
        if self.bootstrap is None:
            return None
        return _limits(self.scales.outcome(self.bootstrap.bases + self._refits.sum(axis=0)))


def _limits(refits: np.ndarray) -> np.ndarray | None:
    return interval(refits) if np.isfinite(refits).all() else None
