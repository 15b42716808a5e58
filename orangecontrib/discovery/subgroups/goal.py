"""What a search is after: which rows are positive, and how a rule's quality is measured.

For a numeric target the positives are the rows on the wanted side of the mean, and each row
counts by its distance from the mean. The measures then keep their meaning: WRAcc is the share of
rows times the shift of the mean, and the binomial quality is that shift in standard errors.
"""

from dataclasses import dataclass

import numpy as np

from ..core.errors import InputError
from . import scan

MEASURES = {"qg": scan.QG, "wracc": scan.WRACC, "lift": scan.LIFT, "binomial": scan.BINOMIAL}
MAX_CONDITIONS = 10
MAX_EXACT_CONDITIONS = 3
MAX_RULES = 1000


@dataclass(frozen=True)
class Options:
    """The settings of a search; `SubgroupLearner` describes them."""

    quality: str = "qg"
    max_conditions: int = 3
    n_rules: int = 10
    covering: bool = True
    generality: float = 0.5
    g: float | None = None
    min_size: float | None = None
    negation: bool = True
    exact: bool = False
    beam_width: int = 20

    def __post_init__(self) -> None:
        if self.quality not in MEASURES:
            raise InputError(f"quality must be one of {', '.join(MEASURES)}, not {self.quality!r}.")
        for name, low, high in (
            ("max_conditions", 1, MAX_EXACT_CONDITIONS if self.exact else MAX_CONDITIONS),
            ("n_rules", 1, MAX_RULES),
            ("beam_width", 1, 1000),
        ):
            if getattr(self, name) not in range(low, high + 1):
                raise InputError(f"{name} must be a whole number from {low} to {high}.")
        if not 0 <= self.generality <= 1:
            raise InputError("generality must be from 0 to 1.")
        for name in ("g", "min_size"):
            if getattr(self, name) is not None and not getattr(self, name) > 0:
                raise InputError(f"{name} must be greater than 0, or None to suit the data.")


class Goal:
    """One class, or one direction of a numeric target.

    `outcome` is boolean for a class, or numbers of which high ones are wanted. Weights exceed 0.
    """

    def __init__(self, outcome: np.ndarray, weight: np.ndarray, options: Options) -> None:
        self.options, self.outcome = options, outcome
        self.numeric = outcome.dtype != bool
        self.total_size = float(weight.sum())
        if self.numeric:
            centred = outcome - np.average(outcome, weights=weight)
            if outcome.min() == outcome.max():  # leave no rounding error to be explained
                centred = np.zeros(len(outcome))
            # Half of all mass is gain, so the factor 2 makes a rule's excess its summed shift.
            self.masses = scan.Masses(centred > 0, 2 * np.abs(centred) * weight, weight)
        else:
            self.masses = scan.Masses(outcome, weight, weight)
        positive, mass, _ = self.masses
        self.gain, self.loss = float(mass[positive].sum()), float(mass[~positive].sum())
        self.searchable = self.gain > 0 and self.loss > 0
        self.base_rate = self.gain / (self.gain + self.loss) if self.searchable else 0.0
        self.variance = (
            float(np.average(centred**2, weights=weight))
            if self.numeric
            else self.base_rate * (1 - self.base_rate)
        )

        self._mass_per_row = (self.gain + self.loss) / self.total_size or 1.0
        # From 0.3% to 300% of the smaller side: a fixed g suits only one size of data.
        suited = (
            min(self.gain, self.loss) / self._mass_per_row * 10 ** (3 * options.generality - 2.5)
        )
        self.g = suited if options.g is None else options.g

        self.positives = float(weight @ positive)
        one_row = min(1.0, self.total_size / len(weight))
        self.min_size = options.min_size or min(
            self.positives, max(2 * one_row, min(self.total_size / 100, self.positives / 2))
        )
        self._tiny = max(1e-6 * float(weight.min()), 1e-12 * self.total_size)
        self._plain = self.objective(self.masses) if self.searchable else None

    def discounted(self, counters: np.ndarray) -> scan.Masses:
        """Return the masses for weighted covering: each positive counts 1 / its counter."""
        positive, mass, weight = self.masses
        return scan.Masses(positive, np.where(positive, mass / counters, mass), weight)

    def objective(self, masses: scan.Masses) -> scan.Objective:
        """Return what the kernels need to score rules by these masses."""
        gains = masses.mass * masses.positive
        gain = float(gains.sum())
        return scan.Objective(
            measure=MEASURES[self.options.quality],
            g=float(self.g * self._mass_per_row),
            base_rate=gain / (gain + self.loss),
            total_size=self.total_size,
            min_size=max(self.min_size - self._tiny, self._tiny),
            peak=float((gains / masses.weight).max()),
            tiny=self._tiny,
            negation=bool(self.options.negation),
        )

    def sums(self, mask: np.ndarray) -> tuple[float, float, float]:
        """Return the gain, loss and size of the rows in `mask`."""
        positive, mass, weight = self.masses
        return (
            float(mass @ (mask & positive)),
            float(mass @ (mask & ~positive)),
            float(weight @ mask),
        )

    def enriched(self, gain: float, loss: float) -> bool:
        """Tell whether a rule is richer in the target than the data as a whole."""
        return gain - self.base_rate * (gain + loss) > 1e-9 * (gain + loss)

    def quality(self, gain: float, loss: float, size: float) -> float:
        """Return the chosen measure in its usual units, with no positive discounted."""
        measure = self.options.quality
        if self._plain is None or size == 0:
            return np.nan
        if measure == "lift":
            shift = scan.score.py_func(gain, loss, size, self._plain._replace(measure=scan.WRACC))
            return shift / size if self.numeric else 1 + shift / size / self.base_rate
        scale = {"qg": 1.0, "wracc": self.total_size, "binomial": self.variance**0.5}[measure]
        return float(scan.score.py_func(gain, loss, size, self._plain) / scale)
