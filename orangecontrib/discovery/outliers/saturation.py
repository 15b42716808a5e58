"""The handbook's saturation filter: remove the rows that make the simplest hypothesis complex.

A literal covers a pair of a positive and a negative row if it holds for the first only. The
literals needed to cover all pairs measure the complexity of the data. A row weighs much if some of
those literals are needed for its sake alone.
"""

from typing import NamedTuple

import numpy as np

from ..core.progress import Progress, silent, span

MAX_ROWS = 1000
MAX_LITERALS = 10_000
MIN_CLASS = 5  # each row of a smaller class needs literals of its own, just for being rare


class Round(NamedTuple):
    """The literals that cover all pairs, and the heaviest row with the literals it weighs by."""

    cover: list[int]
    row: int
    weight: float
    reasons: list[int]
    removed: bool


def threshold_for(smaller_class: int) -> float:
    """Return the handbook's threshold for a smaller class of this size."""
    limits = ((50, 1.5), (100, 1.0), (200, 0.75))
    return next((weight for size, weight in limits if smaller_class <= size), 0.5)


def saturate(
    holds: np.ndarray,
    positive: np.ndarray,
    removable: np.ndarray,
    threshold: float,
    progress: Progress = silent,
) -> tuple[np.ndarray, list[Round]]:
    """Return each row's weight, at its removal or else at the end, and the rounds.

    `holds` is (literals, rows). Pairs that no literal covers, such as identical rows, are ignored.
    """
    positives, negatives = np.flatnonzero(positive), np.flatnonzero(~positive)
    true, false = holds[:, positives].astype(np.float32), (~holds[:, negatives]).astype(np.float32)
    n_covers = true.T @ false
    pair_weights = np.divide(1, n_covers, out=np.zeros_like(n_covers), where=n_covers > 0)
    scores, left = np.zeros(len(positive)), np.ones(len(positive), bool)
    rounds: list[Round] = []
    while True:
        share = len(rounds) / (len(rounds) + 20)  # the number of rounds is not known beforehand
        cover, gains = _minimal_cover(true, false, pair_weights, span(progress, share, share))
        gains = gains[:, np.argsort(np.append(positives, negatives))]
        sizes = np.where(positive, left[positives].sum(), left[negatives].sum())
        weights = gains.sum(axis=0) * (removable & (sizes >= MIN_CLASS))
        scores[left] = weights[left]
        row = int(weights.argmax())
        reasons = [cover[index] for index in np.flatnonzero(gains[:, row])]
        rounds.append(Round(cover, row, float(weights[row]), reasons, weights[row] > threshold))
        if not rounds[-1].removed:
            return scores, rounds
        left[row] = False
        pair_weights[positives == row, :] = pair_weights[:, negatives == row] = 0


def _minimal_cover(
    true: np.ndarray, false: np.ndarray, pair_weights: np.ndarray, progress: Progress
) -> tuple[list[int], np.ndarray]:
    """Return the literals, and what each adds to the weight of each positive, then negative."""
    uncovered, cover = pair_weights.copy(), []
    while uncovered.any():
        progress(0)
        one, other = np.unravel_index(uncovered.argmax(), uncovered.shape)
        candidates = np.flatnonzero(true[:, one] * false[:, other])
        totals = ((true[candidates] @ uncovered) * false[candidates]).sum(axis=1)
        best = candidates[(totals >= totals.max() * (1 - 1e-5)).argmax()]  # the first of equals
        cover.append(int(best))
        uncovered *= 1 - np.outer(true[best], false[best])
    pairs = {n: np.outer(true[n] > 0, false[n] > 0) & (pair_weights > 0) for n in cover}
    n_covers = np.sum(list(pairs.values()), axis=0, dtype=np.int16)
    for literal in cover:
        if not (pairs[literal] & (n_covers == 1)).any():
            n_covers -= pairs.pop(literal)
    gains = np.zeros((len(pairs), sum(pair_weights.shape)))
    for index, covered in enumerate(pairs.values()):
        alone = covered & (n_covers == 1)
        sides = alone.any(axis=1), alone.any(axis=0)
        gains[index] = np.concatenate([side / side.sum() for side in sides])
    return list(pairs), gains
