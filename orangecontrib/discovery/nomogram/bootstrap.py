"""Confidence intervals from refitting the learner on rows drawn with replacement."""

from copy import deepcopy

import numpy as np
from Orange.base import Learner
from Orange.data import Table

from ..core.errors import InputError
from ..core.progress import Progress, span, step
from .effects import Curve, Effect
from .learner import fitted, with_target
from .nomogram import Nomogram
from .probe import Probe
from .scores import scorer_of


class Bootstrap:
    """The effects of refitted models, each kept at a grid of values. They take `n_refits` fits.

    Methods return a value per refit; `interval` turns those into 95% limits.
    """

    def __init__(
        self,
        nomogram: Nomogram,
        learner: Learner,
        data: Table,
        n_refits: int = 200,
        random_state: int = 0,
        progress_callback: Progress | None = None,
    ) -> None:
        progress, random = span(progress_callback), np.random.default_rng(random_state)
        data, learner = with_target(data)[0], deepcopy(learner)
        self._effects = nomogram.effects
        self._grids = [np.append(_grid(effect), np.nan) for effect in nomogram.effects]
        sizes = [len(grid) for grid in self._grids]
        owners, values = np.repeat(np.arange(len(sizes)), sizes), np.concatenate(self._grids)
        bases, changes = [], []
        for index in range(n_refits):
            rows = data[random.integers(len(data), size=len(data))]
            try:
                scorer = scorer_of(fitted(learner, rows, step(progress, index, n_refits)))
            except InputError:  # such as a sample of one class
                continue
            if scorer.link.classes == nomogram.link.classes:
                probe = Probe(scorer, nomogram.variables, nomogram.typical)
                bases.append(probe.base)
                changes.append(probe.changes(owners, values))
        self.n_refits, self.n_failed = len(bases), n_refits - len(bases)
        if self.n_failed > n_refits / 2:
            raise InputError("Most resamples could not be fitted: a class has too few rows.")
        #: Refits x totals, for the typical row.
        self.bases = np.array(bases)
        table = np.stack(changes, axis=1)
        # Refits repeat the fit's own bias, which plain percentiles would thus count twice.
        self.bases += nomogram.probe.base - self.bases.mean(axis=0)
        table += (nomogram.probe.changes(owners, values) - table.mean(axis=1))[:, None]
        self._changes = np.split(table, np.cumsum(sizes)[:-1])
        self.means = []
        for index, column in enumerate(nomogram.sample.T):
            below, above, share = self._locate(index, column)
            shares = np.bincount(below, 1 - share, sizes[index])
            shares += np.bincount(above, share, sizes[index])
            mean = np.tensordot(shares / len(column), np.nan_to_num(self._changes[index]), 1)
            self.means.append(mean)

    def changes(self, index: int, values: np.ndarray) -> np.ndarray:
        """Return values x refits x totals: a variable's effect, relative to its typical value.

        Beyond the scale only a straight effect is known.
        """
        below, above, share = self._locate(index, values)
        table, weight = self._changes[index], share[:, None, None]
        found = (1 - weight) * table[below] + weight * table[above]
        if len(table) > 3:
            found[(share < 0) | (share > 1)] = np.nan
        return found

    def contributions(self, index: int, values: np.ndarray) -> np.ndarray:
        """Return values x refits x totals: a variable's effect, relative to its average."""
        return self.changes(index, values) - self.means[index]

    def totals(self, row: np.ndarray) -> np.ndarray:
        """Return refits x totals for a value per variable."""
        parts = (self.changes(index, row[index : index + 1])[0] for index in range(len(row)))
        return sum(parts, self.bases)

    def _locate(self, index: int, values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the grid points on both sides of each value, and how far it is between them."""
        grid, unknown = self._grids[index][:-1], ~np.isfinite(values)
        if not isinstance(self._effects[index], Curve) or len(grid) == 1:
            codes = np.where(unknown, len(grid), values.clip(0, len(grid) - 1)).astype(np.intp)
            return codes, codes, np.zeros(len(values))
        below = grid[1:-1].searchsorted(values, "right")
        share = np.where(unknown, 0, (values - grid[below]) / (grid[below + 1] - grid[below]))
        return np.where(unknown, len(grid), below), np.where(unknown, len(grid), below + 1), share


def _grid(effect: Effect) -> np.ndarray:
    if not isinstance(effect, Curve):
        return np.arange(len(effect.values), dtype=float)
    if effect.is_steps:  # a flat effect may have steps in a refit
        return np.union1d(effect.outline(2), np.linspace(effect.low, effect.high, 33))
    return np.unique(effect.outline(65))


def interval(refits: np.ndarray) -> np.ndarray:
    """Return the lower and upper 95% percentile limits, for refits along the last axis."""
    ordered, n_refits = np.sort(refits, axis=-1), refits.shape[-1]
    rank = max(round(0.025 * (n_refits + 1)), 1)
    return np.stack([ordered[..., rank - 1], ordered[..., n_refits - rank]], axis=-1)
