"""A recommender's error on held-out ratings: epoch by epoch, or by the number of neighbours."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..core.progress import Progress, span, step
from .bayesian import n_discarded
from .factorization import MatrixFactorizationLearner, prepared
from .factors import Factors, fit_biases
from .implicit import Trial
from .matrix import only, popularity, rows_of, sizes
from .neighborhood import NeighborhoodLearner, NeighborhoodModel
from .ratings import Ratings

_MAX_MEASURED = 20_000  # ratings of either kind
_MAX_ASKED = 5000  # held-out ratings for which neighbours are found; fewer in large data
_LEAST_HELD_OUT = 5
_NEIGHBOR_COUNTS = (1, 2, 5, 10, 20, 40, 80)


class Curve(NamedTuple):
    """RMSE in the ratings' units or, for purchases, nDCG@10; either list may be empty."""

    measure: str
    steps: Sequence[int]  # the epochs, or the numbers of neighbours
    baselines: dict[str, float]  # on the held-out part, if there is one
    n_held_out: int
    n_discarded: int = 0  # epochs before the Bayesian average starts
    training: tuple[float, ...] = ()
    validation: tuple[float, ...] = ()


def learning_curve(
    learner: MatrixFactorizationLearner,
    data: Ratings,
    progress_callback: Progress | None = None,
    publish: Callable[[Curve], object] = lambda _curve: None,
) -> Curve:
    """Fit all but some of `learner.read(table)`, and `publish` the curve after each epoch."""
    method, _, n_epochs = learner.plan(data)
    judge = (_Ranks if data.implicit else _Errors)(data, np.random.default_rng(1))
    n_early = n_discarded(n_epochs) if method == "bayesian" else 0
    curve = Curve(
        judge.MEASURE, range(1, n_epochs + 1), judge.baselines(), judge.n_held_out, n_early
    )

    def watch(factors: Factors, share: float) -> None:
        nonlocal curve
        training, validation = judge.measure(factors, share)
        curve = curve._replace(
            training=curve.training + training, validation=curve.validation + validation
        )
        publish(curve)

    learner.factorize(data, judge.training, span(progress_callback), watch)
    return curve


def neighbors_curve(
    learner: NeighborhoodLearner, data: Ratings, progress_callback: Progress | None = None
) -> Curve:
    """Return the error on held-out ratings for several `k`, the learner's own among them."""
    judge = _Errors(data, np.random.default_rng(1), _MAX_ASKED // (1 + len(data) // 2_000_000))
    counts = sorted({*_NEIGHBOR_COUNTS, learner.k})
    curve = Curve(judge.MEASURE, counts, judge.baselines(), judge.n_held_out)
    if not judge.n_held_out:
        return curve
    # They are standardised already.
    training = Ratings(data.names, data.users, data.items, judge.training, implicit=False)
    training.standardized = judge.training
    model, estimates = NeighborhoodModel(training, learner), np.zeros(len(judge.pairs[0]))
    held = slice(judge.n_held_out)
    for index, model.k in enumerate(counts):
        within = step(progress_callback, index, len(counts))
        estimates[held] = model.estimate(judge.pairs[0][held], judge.pairs[1][held], within)
        curve = curve._replace(validation=curve.validation + judge.errors(estimates)[1])
    return curve


class _Errors:
    MEASURE = "RMSE"

    def __init__(
        self, ratings: Ratings, random: np.random.Generator, most: int = _MAX_MEASURED
    ) -> None:
        matrix, self._scale = prepared(ratings), ratings.scale
        n_held = min(matrix.nnz // (5 if matrix.nnz < 5000 else 10), most)
        self.n_held_out = n_held = n_held if n_held >= _LEAST_HELD_OUT else 0
        measured = random.choice(matrix.nnz, min(matrix.nnz, n_held + _MAX_MEASURED), False)
        kept = np.ones(matrix.nnz, bool)
        kept[measured[:n_held]] = False
        self.training, self._truth = only(matrix, kept), ratings.values[measured]
        self.pairs = users, items = rows_of(matrix)[measured], matrix.indices[measured]
        self._known = (sizes(self.training)[users] > 0) & (popularity(self.training)[items] > 0)
        self._by_biases = fit_biases(self.training).predict(users, items)
        self._estimate = np.zeros(len(measured))

    def errors(self, values: np.ndarray, fall_back: bool = True) -> tuple[tuple[float, ...], ...]:
        """Return the training and the validation error, the latter if anything is held out."""
        values = np.where(self._known | (not fall_back), values, self._by_biases)
        squares = (self._scale.restored(values) - self._truth) ** 2
        held, fitted = squares[: self.n_held_out], squares[self.n_held_out :]
        return (float(fitted.mean() ** 0.5),), (float(held.mean() ** 0.5),) if len(held) else ()

    def baselines(self) -> dict[str, float]:
        guesses = {"mean": np.zeros(len(self._truth)), "biases": self._by_biases}
        return {name: sum(self.errors(values, False), ())[-1] for name, values in guesses.items()}

    def measure(self, factors: Factors, share: float) -> tuple[tuple[float, ...], ...]:
        self._estimate += share * (factors.predict(*self.pairs) - self._estimate)
        return self.errors(self._estimate)


class _Ranks:
    MEASURE = "nDCG@10"

    def __init__(self, ratings: Ratings, random: np.random.Generator) -> None:
        self._trial = Trial(prepared(ratings), random)
        self.training, self.n_held_out = self._trial.training, self._trial.n_hidden

    def baselines(self) -> dict[str, float]:
        counts = popularity(self.training).astype(np.float32)
        if not self.n_held_out:
            return {}
        return {"popularity": self._trial.ndcg(lambda users: np.tile(counts, (len(users), 1)))}

    def measure(self, factors: Factors, _share: float) -> tuple[tuple[float, ...], ...]:
        return (), (self._trial.ndcg(factors.scores),) if self.n_held_out else ()
