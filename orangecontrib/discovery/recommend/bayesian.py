"""Bayesian matrix factorisation by Gibbs sampling (after Salakhutdinov and Mnih, 2008).

The prediction is an average over many plausible factorisations, so there is no rate or
regularisation to tune. Besides the biases and factors, the sampler draws

- how far each factor varies, which switches off those that the data does not support;
- how each factor depends on who rated what: the choice of items already tells of a taste;
- how noisy each user's ratings are.
"""

import numpy as np
from scipy.sparse import csr_array

from ..core.blas import serial_blas
from ..core.progress import Progress, silent, span, step
from ..core.threads import share_out
from .factors import Factors, Watch, principal
from .matrix import jobs_by_work, popularity, sizes, transposed, with_values
from .sweeps import LANES, draw_rows, padded

N_FACTORS = 15  # with the bias, one vector instruction
N_SWEEPS = 80
_N_TRAITS = 32
_N_ITERATIONS = 4  # of the power method that finds the traits
_POOLED = 10  # sweeps whose factors are averaged; over so few they hardly rotate
_NOISE_SHAPE = 10.0  # how alike the users' noise is taken to be
# The least precision of a rating in the first sweeps. Sparse ratings would otherwise pass for
# noise, and the factors shrink to nothing before they find a direction.
_FIRST_TRUST = 1.7
_REBOUND = 0.7  # see `draw_rows`
# The rates of the gamma priors, of shape 1, on the precision of a factor and of a trait's effect.
_RATE, _EFFECT_RATE = 0.1, 0.001
_ROW_WORK = 15  # drawing a row takes as long as reading so many ratings


def n_discarded(n_sweeps: int) -> int:
    """Return how many sweeps it takes to forget the random start."""
    return n_sweeps // 5


@serial_blas()
def fit_bayesian(
    ratings: csr_array,
    n_factors: int,
    n_sweeps: int,
    random: np.random.Generator,
    progress: Progress = silent,
    watch: Watch | None = None,
) -> Factors:
    """Fit standardised ratings. The samples' average is kept as up to twice as many factors."""
    traits = _traits(ratings, random, span(progress, 0, 0.1))
    users = _Side(ratings, traits[0], n_factors, random)
    items = _Side(transposed(ratings), traits[1], n_factors, random)
    first = n_discarded(n_sweeps)
    average = _Average(users, items, n_sweeps - first, 2 * n_factors)
    for sweep in range(n_sweeps):
        within = step(span(progress, 0.1, 1), sweep, n_sweeps)
        items.draw(users, span(within, 0, 0.5))
        users.draw(items, span(within, 0.5, 1))
        users.draw_noise(_FIRST_TRUST if sweep < first // 3 else 0)
        if sweep >= first:
            average.add()
        if watch is not None:
            sample = Factors(users.rows[:, 1:], items.rows[:, 1:], users.biases, items.biases)
            watch(sample, 1 / max(1, sweep - first + 1))
    return average.factors()


class _Side:
    """The users or the items. A row of `rows` is a bias and then the factors."""

    def __init__(
        self, ratings: csr_array, traits: np.ndarray, n_factors: int, random: np.random.Generator
    ) -> None:
        n_rows, self.size = ratings.shape[0], n_factors + 1
        self.ratings, self.traits, self.random = ratings, traits, random
        self.rows, self.design = padded(n_rows, self.size), padded(n_rows, self.size)
        self.rows[:, 1 : self.size] = random.normal(0, 0.1, (n_rows, n_factors))
        self.design[:], self.design[:, 0] = self.rows, 1
        self.biases, self.errors = np.zeros((2, n_rows), np.float32)
        self.weights = np.ones(n_rows, np.float32)
        self.precisions = np.full(self.size, 10.0)
        self.effects = np.zeros((traits.shape[1], self.size), np.float32)
        self.effect_precisions = np.full(self.size, 300.0)
        jobs = jobs_by_work(sizes(ratings) + _ROW_WORK)
        self.jobs = list(zip(jobs, random.spawn(len(jobs)), strict=True))

    def draw(self, other: "_Side", progress: Progress) -> None:
        """Draw every row given the other side, and then the prior given the rows."""
        precisions = self.precisions.astype(np.float32)

        def draw_part(job: tuple[slice, np.random.Generator]) -> tuple[np.ndarray, np.ndarray]:
            part, random = job
            rows, traits = self.rows[part], self.traits[part]
            draw_rows(
                self.ratings.indptr[part.start : part.stop + 1],
                self.ratings.indices,
                self.ratings.data,
                other.design,
                other.biases,
                other.weights,
                rows,
                self.weights[part],
                traits @ self.effects,
                precisions,
                random.standard_normal((len(rows), self.size), np.float32),
                self.errors[part],
                _REBOUND,
                padded(rows.shape[1] + 2, self.size),
                (0,) * (rows.shape[1] // LANES),
            )
            self.design[part], self.design[part, 0], self.biases[part] = rows, 1, rows[:, 0]
            used = rows[:, : self.size]
            return traits.T @ used, np.einsum("ij,ij->j", used, used)

        moments, squares = zip(*share_out(draw_part, self.jobs, progress), strict=True)
        self._draw_prior(np.sum(moments, 0, float), np.sum(squares, 0, float))

    def _draw_prior(self, moments: np.ndarray, squares: np.ndarray) -> None:
        """Regress each factor on the traits, which are uncorrelated with a mean square of 1."""
        n_rows, random = len(self.rows), self.random
        variances = 1 / (self.effect_precisions + n_rows * self.precisions)
        effects = random.normal(moments * self.precisions * variances, np.sqrt(variances))
        left = np.maximum(squares - (effects * (2 * moments - n_rows * effects)).sum(axis=0), 0)
        self.precisions = random.gamma(1 + n_rows / 2, 1 / (_RATE + left / 2))
        self.effect_precisions = random.gamma(
            1 + len(effects) / 2, 1 / (_EFFECT_RATE + (effects**2).sum(axis=0) / 2)
        )
        self.effects = effects.astype(np.float32)

    def draw_noise(self, least: float) -> None:
        """Draw the precision of each row's ratings, from a prior around the mean precision."""
        rate = _NOISE_SHAPE / min(float(self.weights.mean()), 1e3) + self.errors / 2
        shape = _NOISE_SHAPE + sizes(self.ratings) / 2
        self.weights[:] = np.maximum(self.random.standard_gamma(shape) / rate, least)


class _Average:
    """The mean of P Qᵀ over the samples, cut to a rank whenever a pool of them is added."""

    def __init__(self, users: _Side, items: _Side, n_samples: int, rank: int) -> None:
        self._sides, self._n_samples, self._rank = (users, items), n_samples, rank
        self._pools = [np.zeros_like(side.rows) for side in self._sides]
        self._factors = [np.zeros((len(side.rows), 0), np.float32) for side in self._sides]
        self._biases = [np.zeros_like(side.biases) for side in self._sides]
        self._count = 0

    def add(self) -> None:
        for pool, side in zip(self._pools, self._sides, strict=True):
            pool += side.rows
        self._count += 1
        if self._count % _POOLED and self._count < self._n_samples:
            return
        scale = ((self._count % _POOLED or _POOLED) * self._n_samples) ** -0.5
        for place, pool in enumerate(self._pools):
            new = pool[:, 1 : self._sides[place].size] * scale
            self._factors[place] = np.hstack([self._factors[place], new])
            self._biases[place] += pool[:, 0] / self._n_samples
            pool[:] = 0
        self._factors = list(principal(self._factors[0], self._factors[1], self._rank))

    def factors(self) -> Factors:
        """Return the average, with what all users or all items share moved into the biases."""
        (p, q), (user_biases, item_biases) = self._factors, self._biases
        p_mean, q_mean = p.mean(axis=0), q.mean(axis=0)
        user_biases, item_biases = user_biases + (p - p_mean) @ q_mean, item_biases + q @ p_mean
        shift = user_biases.mean()
        p, q = principal(p - p_mean, q - q_mean, self._rank)
        return Factors(p, q, user_biases - shift, item_biases + shift)


def _traits(
    ratings: csr_array, random: np.random.Generator, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Describe users and items by who rated what: the main components, and the count."""
    counts = sizes(ratings), popularity(ratings)
    user_scale, item_scale = (np.maximum(count, 1) ** -0.25 for count in counts)
    scales = np.repeat(user_scale, counts[0]) * item_scale[ratings.indices]
    rated = with_values(ratings, scales)
    # In a small table, many traits would only single out rows.
    n_traits = min(_N_TRAITS, min(ratings.shape) // 4)
    items = random.standard_normal((ratings.shape[1], n_traits), np.float32)
    for iteration in range(_N_ITERATIONS):
        progress(iteration / _N_ITERATIONS)
        users = _whitened(rated @ items)
        items = _whitened(rated.T @ users)

    def described(components: np.ndarray, count: np.ndarray) -> np.ndarray:
        lengths = np.linalg.norm(components, axis=1, keepdims=True) + 1e-9
        return _whitened(
            np.column_stack([np.ones(len(count)), np.log1p(count), components / lengths])
        )

    return described(users, counts[0]), described(items, counts[1])


def _whitened(columns: np.ndarray) -> np.ndarray:
    """Return uncorrelated columns with a mean square of 1 that span the same space."""
    columns = columns.astype(float)
    strengths, axes = np.linalg.eigh(columns.T @ columns / len(columns))
    kept = strengths > 1e-9 * strengths.max(initial=0)
    return (columns @ (axes[:, kept] / np.sqrt(strengths[kept]))).astype(np.float32)
