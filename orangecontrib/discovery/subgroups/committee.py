"""A committee of teams of random rules, and what it says of the rows that a team never saw.

Each team learns without a fifth of the rows, which are out of its bag. The committee's vote is
the mean of its teams' votes. The teams double in size while that improves the out-of-bag vote.
"""

from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from scipy.special import softmax

from ..core.errors import InputError
from ..core.kernels import as_input
from ..core.literals import BELOW, IDENTIFIERS, Grid
from ..core.progress import Progress, silent, step
from ..core.threads import share_out
from .boosting import NO_LITERAL, Lessons, Scratch, add_votes, grow_team

N_FOLDS = 5
DEFAULT_TEAMS = 15
DEFAULT_CONDITIONS = 4
MAX_BELIEFS = 150_000_000

_TEAM_SIZES = (20, 40, 80, 160, 320, 640)
_WORTH_DOUBLING = 0.02  # of the loss plus half a blind guess's: the cut that earns a doubling
_RATE = 0.4
_DAMPING = 5.0
_TRIED = 1.5  # times the root of the number of columns
_SHUFFLED_ROWS = 2000  # of each team, for importance


def dense(matrix: Any) -> np.ndarray:
    """Return a sparse or dense matrix as an array that kernels take."""
    return as_input(matrix.toarray() if sp.issparse(matrix) else matrix, float)


class Ballot(NamedTuple):
    """Rules as arrays, as `boosting.add_votes` takes them."""

    tests: np.ndarray
    thresholds: np.ndarray
    votes: np.ndarray

    def tally(self, values: Any) -> np.ndarray:
        """Return the summed votes (rows, classes) for `values` (columns, rows)."""
        totals = np.zeros((self.votes.shape[1], values.shape[1]))
        add_votes(dense(values), *self, totals, np.empty(values.shape[1], bool))
        return totals.T

    def only(self, rules: np.ndarray) -> "Ballot":
        """Return some of the rules."""
        return Ballot(self.tests[rules], self.thresholds[rules], self.votes[rules])

    def compact(self) -> tuple[np.ndarray, "Ballot"]:
        """Return the columns that are used, and the rules with these numbered from 0."""
        tests, columns = self.tests.copy(), self.tests[..., 0]
        used, tests[columns != NO_LITERAL, 0] = np.unique(
            columns[columns != NO_LITERAL], return_inverse=True
        )
        return used, self._replace(tests=tests)


class Team(NamedTuple):
    """`start` is the vote before any rule. `boosting` describes the fields after it."""

    in_bag: np.ndarray
    start: np.ndarray
    seed: np.ndarray
    columns: np.ndarray
    beliefs: np.ndarray
    literals: np.ndarray
    votes: np.ndarray


def deal_folds(target: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return a random fold per row, with each class, or range of numbers, spread evenly."""
    order = np.lexsort((random.random(len(target)), target))
    folds = np.empty(len(target), np.intp)
    folds[order] = np.arange(len(target)) % N_FOLDS
    return folds


def as_prediction(totals: np.ndarray) -> np.ndarray:
    """Return summed votes as class probabilities, or as they are for a numeric target."""
    return totals if totals.shape[1] == 1 else softmax(totals, axis=1)


class Committee:
    """The teams for `target`, which holds class indices or, if `n_classes` is 0, numbers.

    Attributes:
        n_rules: how many of each team's rules vote.
        out_of_bag: (rows, classes or 1), the mean vote of the teams that never saw the row.
    """

    def __init__(
        self,
        grid: Grid,
        target: np.ndarray,
        n_classes: int,
        weight: np.ndarray,
        n_teams: int = DEFAULT_TEAMS,
        max_conditions: int = DEFAULT_CONDITIONS,
        random_state: int = 0,
        progress: Progress = silent,
    ) -> None:
        if len(target) * max(n_classes, 1) * n_teams > MAX_BELIEFS:
            raise InputError(
                f"Rows × classes × teams is over {MAX_BELIEFS:,}. Sample the rows or merge classes."
            )
        self._grid, self._target = grid, as_input(target, float)
        self._weight, self._n_classes = weight / weight.mean(), n_classes
        self._random = np.random.default_rng(random_state)
        self._unit = 1.0 if n_classes else float(target.std()) or 1.0
        self._stop = np.zeros(1, np.uint8)
        rounds = [deal_folds(target, self._random) for _ in range(-(-n_teams // N_FOLDS))]
        bags = [folds != fold for folds in rounds for fold in range(N_FOLDS)][:n_teams]
        self.teams = [self._new_team(bag, max_conditions) for bag in bags]
        self.n_rules, least, blind = 0, np.inf, self._loss(self._unseen_totals())
        for stage, size in enumerate(_TEAM_SIZES):
            grow = partial(self._grow, slice(self.n_rules, size))
            share_out(grow, self.teams, step(progress, stage, len(_TEAM_SIZES)), self._stop)
            totals = self._unseen_totals()
            loss = self._loss(totals)
            if loss < least or not stage:
                self.n_rules, self.out_of_bag = size, totals
            if stage and least - loss <= _WORTH_DOUBLING * (least + blind / 2):
                break
            least = loss

    def _new_team(self, in_bag: np.ndarray, max_conditions: int) -> Team:
        weight, arrays = self._weight * in_bag, self._grid.arrays
        if self._n_classes:
            start = np.log(np.bincount(self._target.astype(int), weight, self._n_classes) + 0.01)
        else:
            start = np.array([weight @ self._target / max(weight.sum(), 1e-300)])
        return Team(
            in_bag,
            start,
            self._random.integers(2**63, size=1, dtype=np.uint64),
            np.flatnonzero((arrays.kinds != IDENTIFIERS) & (arrays.n_bins > 0)),
            np.tile(as_prediction(start[None]), (len(in_bag), 1)),
            np.full((_TEAM_SIZES[-1], max_conditions, 3), NO_LITERAL, np.int64),
            np.zeros((_TEAM_SIZES[-1], len(start))),
        )

    def _grow(self, rules: slice, team: Team) -> None:
        arrays, n_rows, n_columns = self._grid.arrays, len(self._target), len(team.columns)
        n_tried = min(n_columns, round(_TRIED * n_columns**0.5))
        weight = self._weight * team.in_bag
        lessons = Lessons(arrays, self._target, weight, self._unit, n_tried, _RATE, _DAMPING)
        scratch = Scratch(
            team.seed,
            team.columns,
            np.empty((max(arrays.n_bins.max(initial=0), len(team.start)) + 1, 2)),
            np.empty(n_rows, np.uint32),
            np.empty((n_rows, 2)),
            np.empty(n_rows, np.uint16),
        )
        literals, votes = team.literals[rules], team.votes[rules]
        grow_team(lessons, scratch, team.beliefs, literals, votes, self._stop)

    def _unseen_totals(self) -> np.ndarray:
        totals, n_teams = np.zeros_like(self.teams[0].beliefs), np.zeros(len(self._target))
        for team in self.teams:
            unseen = np.flatnonzero(~team.in_bag)
            beliefs = team.beliefs[unseen]
            totals[unseen] += np.log(beliefs + 1e-300) if self._n_classes else beliefs
            n_teams[unseen] += 1
        return totals / n_teams[:, None]

    def _loss(self, totals: np.ndarray) -> float:
        """Return the summed log-loss, or squared error."""
        if not self._n_classes:
            return self._weight @ (totals[:, 0] - self._target) ** 2
        own = as_prediction(totals)[np.arange(len(totals)), self._target.astype(int)]
        return -self._weight @ np.log(np.maximum(own, 1e-6))

    @cached_property
    def ballot(self) -> Ballot:
        """All the teams' rules in turn, with thresholds midway between two values."""
        literals = np.concatenate([team.literals[: self.n_rules] for team in self.teams])
        columns, operators, codes = literals.reshape(-1, 3).T.copy()
        thresholds, is_cut = codes.astype(float), operators >= BELOW
        for column in np.unique(columns[is_cut]):
            here = np.flatnonzero(is_cut & (columns == column))
            # The bins' tops are values too, but for the zero that a sparse column may lack.
            tops = self._grid.tops[column, : self._grid.arrays.n_bins[column]]
            values, low = np.sort(np.append(self._grid.values(column), tops)), tops[codes[here]]
            high = values[values.searchsorted(low, "right")]
            low, high = np.clip([low, high], -1e300, 1e300)
            thresholds[here] = low / 2 + high / 2
        votes = np.concatenate([team.votes[: self.n_rules] for team in self.teams])
        return Ballot(literals[..., :2].copy(), thresholds.reshape(literals.shape[:2]), votes)

    def importance(self, matrix: np.ndarray, progress: Progress = silent) -> np.ndarray:
        """Return how much the out-of-bag squared error grows when each column is shuffled.

        The unit is the error of a guess that ignores all columns. `matrix` is the grid's.
        """
        ballot, n_rules = self.ballot, self.n_rules
        truth = self._target[:, None]
        if self._n_classes:
            truth = truth == np.arange(self._n_classes)
        growth = np.zeros(matrix.shape[1])
        for number, team in enumerate(self.teams):
            rows = self._random.permutation(np.flatnonzero(~team.in_bag))[:_SHUFFLED_ROWS]
            if len(rows) < 2:
                continue
            used, rules = ballot.only(number * n_rules + np.arange(n_rules)).compact()
            values = dense(matrix[rows][:, used].T)
            totals, share = team.start + rules.tally(values), self._weight[rows]
            share = share / share.sum()
            before = share @ ((as_prediction(totals) - truth[rows]) ** 2).sum(axis=1)
            for place, column in enumerate(used):
                progress((number + place / len(used)) / len(self.teams))
                affected = rules.only((rules.tests[..., 0] == place).any(axis=1))
                others, original = totals - affected.tally(values), values[place].copy()
                values[place] = np.roll(original, 1 + place % (len(rows) - 1))
                shuffled = as_prediction(others + affected.tally(values))
                values[place] = original
                growth[column] += share @ ((shuffled - truth[rows]) ** 2).sum(axis=1) - before
        centred = truth - np.average(truth, axis=0, weights=self._weight)
        guess = np.average((centred**2).sum(axis=1), weights=self._weight)
        return growth / len(self.teams) / (guess or 1.0)
