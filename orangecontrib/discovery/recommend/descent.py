"""Stochastic gradient descent on the squared error, with regularisation (Funk, 2006).

To use several cores repeatably, users and items are dealt into groups, and blocks that share no
user and no item run side by side (Gemulla and others, 2011).
"""

import numpy as np
from scipy.sparse import csr_array

from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.threads import share_out
from ..core.wording import exact
from .factors import Factors, Watch
from .matrix import rows_of, sizes
from .sweeps import descend, padded

_FIRST_SPREAD = 0.1  # the standard deviation of the factors at the start
_DIVERGED = 25  # mean squared error; always predicting the mean has 1


def fit_descent(
    ratings: csr_array,
    n_factors: int,
    n_epochs: int,
    rate: float,
    regularization: float,
    biases: bool,
    random: np.random.Generator,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> Factors:
    """Fit standardised ratings, visiting them in one random order in every epoch."""
    p, q = (padded(n, n_factors) for n in ratings.shape)
    for side in (p, q):
        uniform = random.random((len(side), n_factors), np.float32)
        side[:, :n_factors] = (uniform - 0.5) * (_FIRST_SPREAD * 12**0.5)
    factors = Factors.unbiased(p, q)
    rounds = _rounds(ratings, ratings.nnz * p.shape[1], random)

    def visit(block: tuple[np.ndarray, ...]) -> float:
        return descend(*block, *factors, float(rate), float(regularization), bool(biases))

    for epoch in range(n_epochs):
        error = 0.0
        for blocks in rounds:
            progress(epoch / n_epochs)
            error += sum(share_out(visit, blocks))
        is_last = epoch == n_epochs - 1
        if not error < _DIVERGED * ratings.nnz or (is_last and not np.abs(p).max() < 1e3):
            raise InputError(
                f"Gradient descent diverged in epoch {epoch + 1}: its steps overshoot, so the "
                f"error grows. Lower the learning rate from {exact(rate)}."
            )
        if watch is not None:
            watch(factors, 1.0)
    return factors._replace(users=p[:, :n_factors], items=q[:, :n_factors])


def _rounds(
    ratings: csr_array, work: int, random: np.random.Generator
) -> list[list[tuple[np.ndarray, ...]]]:
    """Return rounds of blocks that share no user or item. A block is (users, items, ratings)."""
    n_groups = 1 if work < 2_000_000 else 2 if work < 50_000_000 else 8
    # Runs of users and of items, not scattered ones, so that cores share no cache lines.
    users = np.cumsum(sizes(ratings)) * n_groups // (ratings.nnz + 1)
    items = np.cumsum(np.bincount(ratings.indices)) * n_groups // (ratings.nnz + 1)
    rows = rows_of(ratings)
    keys = (users * n_groups).astype(np.uint8)[rows] + items.astype(np.uint8)[ratings.indices]
    cuts = np.cumsum(np.bincount(keys, minlength=n_groups**2))[:-1]

    def shuffled(entries: np.ndarray) -> tuple[np.ndarray, ...]:
        random.shuffle(entries)
        return rows[entries], ratings.indices[entries], ratings.data[entries]

    blocks = [shuffled(entries) for entries in np.split(np.argsort(keys, kind="stable"), cuts)]
    return [
        [blocks[group * n_groups + (group + shift) % n_groups] for group in range(n_groups)]
        for shift in range(n_groups)
    ]
