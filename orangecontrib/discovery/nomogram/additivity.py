"""Telling whether a function of several variables is a sum of one effect for each.

If it is, two rows that swap some of their values keep the sum of their totals.
"""

from collections.abc import Callable, Sequence

import numpy as np

from ..core.errors import InputError

Totals = Callable[[np.ndarray], np.ndarray]

_MAX_NAMED = 2_000  # naming the pair takes variables x variables cells


class NotAdditiveError(InputError):
    """The model is not a sum of one effect per variable, so no nomogram equals it."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return f"This model is not additive, so no nomogram can equal it. {self.reason}"


def require_additive(
    totals: Totals, rows: np.ndarray, names: Sequence[str], tolerance: float
) -> None:
    """Raise unless swaps among these complete rows, and with unknown values, change nothing."""
    random = np.random.default_rng(0)
    one = rows[random.integers(len(rows), size=200 if len(names) < 200 else 40)]
    other = rows[random.integers(len(rows), size=len(one))]
    blanked = np.where(random.random(one.shape) < 0.3, np.nan, other)
    for partner in (other, blanked):
        swapped = random.random(one.shape) < 0.5
        four = [one, partner, np.where(swapped, partner, one), np.where(swapped, one, partner)]
        a, b, c, d = found = np.split(totals(np.vstack(four)), 4)
        gaps = np.nan_to_num(np.abs(a + b - c - d)).max(axis=1)
        known = np.nan_to_num(np.vstack(found), nan=np.nan_to_num(a[0, 0]))
        if gaps.max() <= tolerance * (np.ptp(known) + 0.1 * np.abs(known).max()):
            continue
        if partner is blanked:
            raise NotAdditiveError(
                "What it makes of an unknown value depends on other variables, or on chance. "
                "Impute with the average instead."
            )
        if len(names) > _MAX_NAMED:
            raise NotAdditiveError("The effects of some variables depend on others.")
        worst = gaps.argmax()
        pair = sorted(_interacting(totals, one[worst], partner[worst], swapped[worst]))
        raise NotAdditiveError(f"The effect of '{names[pair[0]]}' depends on '{names[pair[1]]}'.")


def _interacting(
    totals: Totals, start: np.ndarray, end: np.ndarray, swapped: np.ndarray
) -> tuple[int, int]:
    """Return a swapped and an unswapped variable that interact."""

    def culprit(start: np.ndarray, walked: np.ndarray, context: np.ndarray) -> tuple[int, int]:
        # Change the walked variables one by one, and see at which step the context matters most.
        indices = np.flatnonzero(walked)
        changed = np.zeros((len(indices) + 1, len(start)), bool)
        changed[:, indices] = np.tri(len(indices) + 1, len(indices), -1, bool)
        gaps = totals(np.where(changed | context, end, start))
        gaps -= totals(np.where(changed, end, start))
        step = np.nan_to_num(np.abs(np.diff(gaps, axis=0))).max(axis=1).argmax()
        return int(indices[step]), int(step)

    first, n_before = culprit(start, swapped, ~swapped)
    before = swapped & (np.cumsum(swapped) <= n_before)
    second, _ = culprit(np.where(before, end, start), ~swapped, np.arange(len(start)) == first)
    return first, second
