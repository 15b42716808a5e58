"""The search for features, and its test on rows that it never saw."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
import scipy.sparse as sp
from Orange.base import Learner
from Orange.data import Domain, Table, Variable
from Orange.preprocess import Preprocess

from ..core.blas import serial_blas
from ..core.columns import named, values_of
from ..core.errors import InputError
from ..core.identifiers import ids_note, numbers_the_rows
from ..core.progress import Progress, span
from ..core.stored import Stored
from ..core.wording import counted
from . import methods
from .judging import Judge

MIN_ROWS, MAX_CELLS, MAX_CLASSES = 12, 30_000_000, 100
N_FOLDS = 3


@dataclass
class Trace:
    """The course of one search. Fitness is the cross-validated score less the features' cost."""

    population: np.ndarray  # the latest, subsets x features
    fitness: list[np.ndarray] = field(default_factory=list)  # of each generation
    best: np.ndarray = field(default_factory=lambda: np.empty(0, bool))

    @property
    def best_so_far(self) -> np.ndarray:
        """The highest fitness up to each generation."""
        return np.maximum.accumulate(np.max(self.fitness, axis=1))

    def then(self, population: np.ndarray, fitness: np.ndarray) -> "Trace":
        """Return the trace with one more generation."""
        improved = not self.fitness or fitness.max() > self.best_so_far[-1]
        best = population[fitness.argmax()] if improved else self.best
        return Trace(population, [*self.fitness, fitness], best)


@dataclass
class SearchResult:
    """What a search found. The three scores come from `test_rows`, which no search saw.

    `score` is that of the chosen features, `random_score` that of random search's choice, and
    `all_score` that of all the `candidates`. They are NaN until the search has ended.
    """

    candidates: list[Variable]
    target: Variable
    search_rows: np.ndarray
    test_rows: np.ndarray
    notes: list[str]
    trace: Trace
    random_trace: Trace
    score: float = np.nan
    random_score: float = np.nan
    all_score: float = np.nan

    @property
    def measure(self) -> str:
        """The name of the score."""
        return "AUC" if self.target.is_discrete else "R²"

    @property
    def features(self) -> list[Variable]:
        """The chosen features."""
        return [self.candidates[at] for at in np.flatnonzero(self.trace.best)]

    def reduce(self, data: Table) -> Table:
        """Return the data with the chosen features, the target and the metas."""
        others = (*data.domain.class_vars, *data.domain.metas)
        metas = [column for column in others if column != self.target]
        return data.transform(Domain(self.features, self.target, metas))


class FeatureSearch(Stored, Preprocess, package=__package__):
    """Picks the features with which a learner does best in cross-validation.

    As a preprocessor it searches anew in the data that it gets, so that Test and Score is honest.

    Args:
        learner: any learner; None for a fast linear one.
        method: "genetic", "swarm" or "ants".
        population, generations: their product is the budget, the number of subsets tried.
        cost: how much of AUC or R² a feature must add to be worth keeping.
        test_share: the share of rows that is kept from the search, to score its choice.
        target: the name of the target column, if it is not the table's target.
    """

    def __init__(
        self,
        learner: Learner | None = None,
        method: str = "genetic",
        population: int = 20,
        generations: int = 30,
        cost: float = 0.002,
        test_share: float = 0.3,
        target: str | None = None,
        random_state: int = 0,
    ) -> None:
        if method not in methods.METHODS:
            raise InputError(f"method must be one of {', '.join(methods.METHODS)}, not {method!r}.")
        if population < 2 or generations < 1 or not cost >= 0 or not 0 < test_share <= 0.5:
            raise InputError(
                "population must be at least 2, generations at least 1, cost at least 0, and "
                "test_share above 0 and at most 0.5."
            )
        self.learner, self.method, self.target = learner, method, target
        self.population, self.generations, self.cost = population, generations, cost
        self.test_share, self.random_state = test_share, random_state

    @serial_blas()
    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Table:
        *_, result = self._run(data, span(progress_callback), with_test=False)
        return result.reduce(data)

    @serial_blas()
    def search(
        self,
        data: Table,
        progress_callback: Progress | None = None,
        watch: Callable[[SearchResult], object] | None = None,
    ) -> SearchResult:
        """Search beside a random search, and test both. `watch` gets each generation's state."""
        for result in self._run(data, span(progress_callback), with_test=True):
            if watch is not None:
                watch(result)
        return result

    def _run(self, data: Table, progress: Progress, with_test: bool) -> Iterator[SearchResult]:
        table, rows, notes = _usable(data, self.target)
        if self.learner is not None and (why := self.learner.incompatibility_reason(table.domain)):
            raise InputError(f"The learner '{self.learner.name}' does not suit this target. {why}")
        splitting, starting, *randoms = np.random.default_rng(self.random_state).spawn(4)
        inner, outer = _hold_out(table.Y, self.test_share, splitting)
        folds = [np.arange(len(inner)) % N_FOLDS == fold for fold in range(N_FOLDS)]
        done = 0.0

        def check(_: float) -> None:
            progress(done)

        splits = [(np.sort(inner[~fold]), np.sort(inner[fold])) for fold in folds]
        judge, known = Judge(table, self.learner, splits, check), dict[bytes, float]()

        def rate(subset: np.ndarray) -> float:
            if (key := np.packbits(subset).tobytes()) not in known:
                known[key] = judge.score(subset) - self.cost * subset.sum()
            return known[key]

        features = list(table.domain.attributes)
        first = methods.draw(self.population, len(features), starting)
        ours = methods.generations(methods.METHODS[self.method], rate, first, randoms[0])
        blind = methods.generations(methods.at_random, rate, first, randoms[1])
        parts, start = (np.sort(rows[inner]), np.sort(rows[outer])), Trace(first)
        result = SearchResult(features, table.domain.class_var, *parts, notes, start, start)
        for generation, rated in enumerate(islice(ours, self.generations), 1):
            result = replace(result, trace=result.trace.then(*rated))
            if with_test:
                result.random_trace = result.random_trace.then(*next(blind))
            progress(done := 0.98 * generation / self.generations)
            yield result
        if with_test:
            del judge
            test = Judge(table, self.learner, [(np.sort(inner), np.sort(outer))], check).score
            yield replace(
                result,
                score=test(result.trace.best),
                random_score=test(result.random_trace.best),
                all_score=test(np.ones(len(features), bool)),
            )


def _usable(data: Table, name: str | None) -> tuple[Table, np.ndarray, list[str]]:
    """Return a dense table of the rows with a target, those rows, and what was left out."""
    target = data.domain.class_var if name is None else named(data.domain, name)
    if target is None or not target.is_primitive():
        raise InputError("The data needs one categorical or numeric target.")
    others = {at: feature for at, feature in enumerate(data.domain.attributes) if feature != target}
    ids = [feature for feature in others.values() if numbers_the_rows(data, feature)]
    columns = [at for at, feature in others.items() if feature not in ids]
    if len(columns) < 2:
        raise InputError(
            " ".join(["There must be at least 2 features to choose from.", *ids_note(ids)])
        )
    if len(data) * len(columns) > MAX_CELLS:
        raise InputError(f"The data has over {MAX_CELLS:,} cells. Sample rows or select columns.")
    y = values_of(data, target)
    rows = np.flatnonzero(np.isfinite(y))
    notes = ids_note(ids)
    if n_unknown := len(data) - len(rows):
        notes.append(f"Left out: {counted(n_unknown, 'row')} with an unknown '{target.name}'.")
    if data.has_weights():
        notes.append("The search ignores the rows' weights.")
    if len(rows) < MIN_ROWS or np.ptp(y[rows]) == 0:
        raise InputError(
            f"The search needs at least {MIN_ROWS} rows with a known '{target.name}', "
            "and not all the same."
        )
    if target.is_discrete and len(target.values) > MAX_CLASSES:
        raise InputError(f"'{target.name}' has over {MAX_CLASSES} classes. Choose another target.")
    x = (data.X.toarray() if sp.issparse(data.X) else data.X)[rows[:, None], columns].astype(float)
    x[np.isinf(x)] = np.nan
    domain = Domain([data.domain.attributes[at] for at in columns], target)
    return Table.from_numpy(domain, x, y[rows]), rows, notes


def _hold_out(
    y: np.ndarray, share: float, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Return the search's rows and the test's, each sorted by target, so that they are alike."""
    order = np.lexsort([random.random(len(y)), y])
    is_test = np.diff(np.floor(np.arange(len(y) + 1) * max(share, 3 / len(y)) + 0.5)) > 0
    return order[~is_test], order[is_test]
