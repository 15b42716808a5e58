"""Alternating least squares for purchases and play counts (Hu, Koren and Volinsky, 2008).

Every cell of the matrix counts: one with an entry should be 1, with a confidence that grows with
the entry, and any other 0, with confidence 1.
"""

from functools import cache

import numpy as np
from scipy.linalg import solve_triangular
from scipy.sparse import csr_array

from ..core.blas import serial_blas
from ..core.progress import Progress, silent, span, step
from ..core.threads import share_out
from .factors import Factors, Watch
from .matrix import jobs_by_work, only, rows_of, sizes, transposed, with_values
from .ranking import Scorer, best_unseen, quality
from .sweeps import padded, solve_rows

N_FACTORS = 64
N_EPOCHS = 15
_N_STEPS = 2  # of conjugate gradients; each epoch goes on from where the last one stopped
_ROW_WORK = 10
_MAX_JUDGED = 2000  # users
_TRIAL_EPOCHS = 6
_MAX_TRIALS = 8
_LEAST_HELD_OUT = 30


def confidence_of(counts: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Return 1 + log(1 + count), taking the two least `known` counts as 1 and 2, in any unit."""
    least = known.min()
    unit = known.min(where=known > least, initial=np.inf) - least
    return 1 + np.log(2 + np.maximum(counts - least, 0) / unit)


def confidences(counts: csr_array) -> csr_array:
    """Return the matrix of confidences."""
    return with_values(counts, confidence_of(counts.data, counts.data))


def fit_tuned(
    confidence: csr_array,
    n_factors: int,
    n_epochs: int,
    regularization: float | None,
    random: np.random.Generator,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> tuple[Factors, float]:
    """Choose the regularisation if it is None, and fit. Return it with the factors."""
    for_trials, for_fit = random.spawn(2)
    if regularization is None:
        within, progress = span(progress, 0, 0.6), span(progress, 0.6, 1)
        regularization = choose_regularization(confidence, n_factors, for_trials, within)
    factors = fit_als(confidence, n_factors, n_epochs, regularization, for_fit, progress, watch)
    return factors, regularization


@serial_blas()
def fit_als(
    confidence: csr_array,
    n_factors: int,
    n_epochs: int,
    regularization: float,
    random: np.random.Generator,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> Factors:
    """Solve for all users given the items, then for all items given the users, and so on."""
    users = _Side(confidence, n_factors, regularization)
    items = _Side(transposed(confidence), n_factors, regularization)
    items.solved[:, :n_factors] = random.random((len(items.solved), n_factors), np.float32) - 0.5
    items.whiten(items.solved.T @ items.solved, np.eye(len(items.root)) * 0.1)

    def factors() -> Factors:
        return Factors.unbiased(users.factors()[:, :n_factors], items.factors()[:, :n_factors])

    for epoch in range(n_epochs):
        users.solve(items, step(progress, 2 * epoch, 2 * n_epochs))
        items.solve(users, step(progress, 2 * epoch + 1, 2 * n_epochs))
        if watch is not None:
            watch(factors(), 1.0)
    return factors()


class _Side:
    """The factors X of the users or the items, kept as `white` @ `root`.T.

    `root` is the Cholesky factor of XᵀX + λI. In these coordinates the empty cells add just the
    identity to the other side's equations, so solving a row costs only as much as it has entries.
    """

    def __init__(self, confidence: csr_array, n_factors: int, regularization: float) -> None:
        self.confidence, self.regularization = confidence, regularization
        self.white, self.solved = (padded(confidence.shape[0], n_factors) for _ in range(2))
        self.root = self.inverse_root = np.eye(self.white.shape[1])
        self.jobs = jobs_by_work(sizes(confidence) + _ROW_WORK)

    def factors(self) -> np.ndarray:
        return self.white @ self.root.T.astype(np.float32)

    def solve(self, other: "_Side", progress: Progress) -> None:
        into_other = (self.root.T @ other.root).astype(np.float32)

        def solve_part(part: slice) -> np.ndarray:
            rows = np.matmul(self.white[part], into_other, out=self.solved[part])
            starts = self.confidence.indptr[part.start : part.stop + 1]
            entries = self.confidence.indices, self.confidence.data
            solve_rows(starts, *entries, other.white, rows, _N_STEPS, padded(3, rows.shape[1]))
            return rows.T @ rows

        gram = np.sum(share_out(solve_part, self.jobs, progress), 0, float)
        self.whiten(gram, other.inverse_root)

    def whiten(self, gram: np.ndarray, basis: np.ndarray) -> None:
        """Take the solved rows, which have this Gram matrix and are X in this basis."""
        identity = np.eye(len(gram))
        self.root = np.linalg.cholesky(basis.T @ gram @ basis + self.regularization * identity)
        self.inverse_root = solve_triangular(self.root, identity, lower=True)
        change = (basis @ self.inverse_root.T).astype(np.float32)
        share_out(lambda part: np.matmul(self.solved[part], change, self.white[part]), self.jobs)


def folded_in(
    factors: Factors, items: np.ndarray, confidence: np.ndarray, regularization: float
) -> Factors:
    """Add a user who has these items: one row of a half-epoch, solved exactly."""
    everything, own = factors.items.astype(float), factors.items[items].astype(float)
    system = everything.T @ everything + own.T * (confidence - 1) @ own
    system += regularization * np.eye(len(system))
    return factors.with_row(np.linalg.solve(system, confidence @ own))


class Trial:
    """A fifth of some users' entries, hidden to judge rankings by."""

    def __init__(self, matrix: csr_array, random: np.random.Generator) -> None:
        rows = rows_of(matrix)
        judged = random.permutation(matrix.shape[0]) < _MAX_JUDGED
        hidden = (random.random(matrix.nnz) < 0.2) & judged[rows]
        hidden &= (np.bincount(rows, ~hidden) > 0)[rows]  # a user keeps something to go by
        self.training, wanted = only(matrix, ~hidden), only(matrix, hidden)
        self._users = np.flatnonzero(sizes(wanted))
        self._wanted = wanted[self._users]
        self.n_hidden = self._wanted.nnz

    def ndcg(self, scorer: Scorer) -> float:
        """Return nDCG@10 on the hidden entries."""
        return quality(
            best_unseen(scorer, self.training, self._users, 10)[0], self._wanted, 10
        ).ndcg


def choose_regularization(
    confidence: csr_array, n_factors: int, random: np.random.Generator, progress: Progress = silent
) -> float:
    """Double or halve the regularisation while hidden entries are ranked better."""
    # At this size it starts to outweigh a typical row's entries.
    guess = float(
        confidence.data.mean() * np.sqrt(confidence.nnz / np.sqrt(np.prod(confidence.shape)))
    )
    trial, seed = Trial(confidence, random), random.integers(2**32)
    if trial.n_hidden < _LEAST_HELD_OUT:
        return guess / 2

    @cache
    def ndcg(doublings: int) -> float:
        within = step(progress, ndcg.cache_info().currsize, _MAX_TRIALS)
        settings = n_factors, _TRIAL_EPOCHS, guess * 2.0**doublings, np.random.default_rng(seed)
        return trial.ndcg(fit_als(trial.training, *settings, within).scores)

    at, direction = 0, 1 if ndcg(1) > ndcg(0) else -1
    margin = 1 + trial.n_hidden**-0.5  # a smaller gain may well be chance
    while abs(at) < _MAX_TRIALS - 3 and ndcg(at + direction) > margin * ndcg(at):
        at += direction
    below, here, above = ndcg(at - 1), ndcg(at), ndcg(at + 1)
    bend = 2 * here - below - above  # of the parabola through the three, whose top is taken
    return guess * 2.0 ** (at + (min(max((above - below) / bend / 2, -1), 1) if bend > 0 else 0))
