"""Candidate rules under one weighting of the rows: making, ranking and filtering them."""

import copy
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ..core import bitsets
from ..core.literals import BELOW, EQUAL, NOT_EQUAL, Grid, Literal
from ..core.progress import Progress, silent
from ..core.threads import share_out
from . import scan
from .goal import Goal

Literals = tuple[Literal, ...]

MAX_EQUIVALENTS = 10
# The default method's rules are meant to be read, so a condition must raise q_g by this share.
# Otherwise every rule fills up with conditions that shave off a row or two.
MIN_IMPROVEMENT = 0.02
# Discounting alone lets a strong rule return again and again with a threshold moved.
MAX_OVERLAP = 0.7
_MIN_JOB, _MAX_JOB = 1_000_000, 30_000_000  # in cells read


class Candidate(NamedTuple):
    """A scored rule. Candidates sort best first and, among equals, plainest first."""

    rank: float  # the score, negated and rounded so that equal scores compare equal
    complexity: int
    literals: Literals
    gain: float
    loss: float
    promise: float

    @property
    def score(self) -> float:
        return -self.rank


# Fewer conditions first, then fewer fitted thresholds, then fewer `!=`; by operator.
_COMPLEXITY = (10_000, 10_001, 10_100, 10_100)


def _extended(parent: Literals, literal: Literal) -> Literals:
    """Add a literal, dropping those that it implies."""
    column, operator, _ = literal
    kept = [literal]
    for old in parent:
        if old[0] != column or not (operator == EQUAL or operator == old[1] >= BELOW):
            kept.append(old)
    kept.sort()
    return tuple(kept)


class Relevancy:
    """Rules kept so far. Another is irrelevant if one of them covers all its positives and no
    further negative, that is, if the kept rule is right about every row that it is right about.
    """

    def __init__(self, negatives: int, kept: Iterable[int] = ()) -> None:
        self._negatives = negatives
        self._right = [rows ^ negatives for rows in kept]

    def add(self, rows: int) -> None:
        self._right.append(rows ^ self._negatives)

    def overshadowed_by(self, rows: int) -> int | None:
        """Return the number of a kept rule that makes this one irrelevant, if any does."""
        right = rows ^ self._negatives
        for number, kept in enumerate(self._right):
            if right & kept == right:
                return number
        return None


class Scorer:
    """Scores rules for a goal by the given masses; `taken` are the rows of rules already chosen."""

    def __init__(self, grid: Grid, goal: Goal, masses: scan.Masses, taken: Sequence[int]) -> None:
        self.grid, self.goal, self.masses, self.taken = grid, goal, masses, tuple(taken)
        self._taken_sizes = [rows.bit_count() for rows in taken]
        self.objective = goal.objective(masses)
        self.negatives = bitsets.from_mask(~masses.positive)
        self._known: dict[Literals, Candidate] = {}
        options = goal.options
        for_reading = options.quality == "qg" and options.covering and not options.exact
        self._toll = 1 / (1 + MIN_IMPROVEMENT) if for_reading else 1.0
        self._n_bins = int(grid.arrays.n_bins.sum())

    def by_wracc(self) -> "Scorer":
        """Return a scorer like this one that favours general rules."""
        other = copy.copy(self)
        other.objective, other._known = self.objective._replace(measure=scan.WRACC), {}
        return other

    def _candidate(
        self, score: float, literals: Literals, gain: float, loss: float, promise: float
    ) -> Candidate:
        complexity = 0
        for literal in literals:
            complexity += _COMPLEXITY[literal[1]]
        mantissa, exponent = math.frexp(score * self._toll ** (len(literals) - 1))
        rank = -math.ldexp(round(mantissa * 2.0**44), exponent - 44)
        return Candidate(rank, complexity, literals, gain, loss, promise)

    def cost(self, rows: int) -> int:
        """Return about how many cells it takes to refine a rule with these rows."""
        grid = self.grid
        cells = len(grid.arrays.codes) if grid.sparse else rows.bit_count() * grid.n_columns
        return cells + grid.n_rows + 4 * self._n_bins

    def refine(
        self,
        parents: Sequence[Literals],
        mode: int,
        capacity: int,
        floor: float = -np.inf,
        in_order: bool = False,
        progress: Progress = silent,
    ) -> list[Candidate]:
        """Return the best `capacity` rules above `floor` that add one literal to a parent.

        `in_order` adds only columns from the parent's last one on, so that no rule comes twice.
        """
        grid = self.grid
        sets = [grid.rows(parent) for parent in parents]
        firsts = np.array([parent[-1][0] if in_order and parent else 0 for parent in parents])

        def work(job: tuple[int, int, int, int]) -> np.ndarray:
            start, end, first_column, end_column = job
            pool = np.full((capacity, 9), -1.0)
            pool[:, scan.SCORE] = floor
            scan.refine(
                grid.arrays,
                self.masses,
                self.objective,
                bitsets.to_bytes(sets[start:end], grid.n_rows),
                np.maximum(firsts[start:end], first_column),
                end_column,
                mode,
                pool,
                scan.scratch_for(grid),
            )
            pool = pool[pool[:, scan.PARENT] >= 0]
            pool[:, scan.PARENT] += start
            return pool

        if not parents:
            return []
        pool = np.concatenate(share_out(work, self._jobs(sets), progress))
        if len(pool) > capacity:
            pool = pool[np.argsort(-pool[:, scan.SCORE], kind="stable")[:capacity]]
        found = {}
        for (parent, *literal), (score, gain, loss, promise) in zip(
            pool[:, scan.PARENT : scan.BIN + 1].astype(int).tolist(),
            pool[:, [scan.SCORE, scan.GAIN, scan.LOSS, scan.PROMISE]].tolist(),
            strict=True,
        ):
            literals = _extended(parents[parent], tuple(literal))
            found[literals] = self._candidate(score, literals, gain, loss, promise)
        if mode != scan.PROMISING:
            self._known.update(found)
        return sorted(found.values())

    def _jobs(self, sets: Sequence[int]) -> list[tuple[int, int, int, int]]:
        """Split the work into (parents, columns) ranges that are worth a thread yet end soon."""
        n_sets, n_columns = len(sets), self.grid.n_columns
        total = sum(self.cost(rows) for rows in sets)
        n_jobs = max(1, min(total // _MIN_JOB, 4), total // _MAX_JOB)
        height = -(-n_sets // n_jobs)
        width = max(8, -(-n_columns // max(1, n_jobs // n_sets)))
        return [
            (start, start + height, column, min(column + width, n_columns))
            for start in range(0, n_sets, height)
            for column in range(0, n_columns, width)
        ]

    def sums(self, rows: int, masses: scan.Masses) -> tuple[float, float, float]:
        """Return the gain, loss and size of a set of rows."""
        return scan.add_up(bitsets.to_bytes([rows], self.grid.n_rows)[0], *masses)

    def evaluate(self, literals: Literals) -> Candidate:
        """Return the candidate with these literals."""
        if literals not in self._known:
            gain, loss, size = self.sums(self.grid.rows(literals), self.masses)
            score = scan.score.py_func(gain, loss, size, self.objective)
            self._known[literals] = self._candidate(score, literals, gain, loss, np.inf)
        return self._known[literals]

    def without_idle(self, candidate: Candidate) -> Candidate:
        """Drop conditions for as long as that does not lower the score."""
        while len(candidate.literals) > 1:
            shorter = min(map(self.evaluate, shortened(candidate.literals)))
            if shorter.rank > candidate.rank:
                break
            candidate = shorter
        return candidate

    def choose(
        self, pool: Iterable[Candidate], count: int, allow_repeats: bool = False
    ) -> list[list[Candidate]]:
        """Return the best `count` relevant rules, each followed by others with the same rows."""
        relevancy = Relevancy(self.negatives, self.taken)

        def is_new(rows: int) -> bool:
            if relevancy.overshadowed_by(rows) is not None:
                return False
            return allow_repeats or not self.repeats(rows)

        chosen: dict[int, set[Candidate]] = {}
        worst = -np.inf
        for candidate in sorted(pool):
            full = len(chosen) == count
            if full and candidate.rank > worst:
                break
            rows = self.grid.rows(candidate.literals)
            if rows not in chosen and (full or not is_new(rows)):
                continue
            candidate = self.without_idle(self.evaluate(candidate.literals))
            rows = self.grid.rows(candidate.literals)
            if rows in chosen:
                chosen[rows].add(candidate)
            elif not full and is_new(rows) and self._enriched(candidate):
                chosen[rows] = {candidate}
                relevancy.add(rows)
                worst = max(worst, candidate.rank)
        return sorted(_plainest(equals) for equals in chosen.values())

    def repeats(self, rows: int) -> bool:
        """Tell whether these rows are mostly the same as a taken rule's, by Jaccard's index."""
        size = rows.bit_count() if self.taken else 0
        for other, other_size in zip(self.taken, self._taken_sizes, strict=True):
            if min(size, other_size) > MAX_OVERLAP * max(size, other_size):
                shared = (rows & other).bit_count()
                if shared > MAX_OVERLAP * (size + other_size - shared):
                    return True
        return False

    def _enriched(self, candidate: Candidate) -> bool:
        gain = candidate.gain
        if self.masses is not self.goal.masses:  # judge by the undiscounted positives
            gain = self.sums(self.grid.rows(candidate.literals), self.goal.masses)[0]
        return self.goal.enriched(gain, candidate.loss)


def shortened(literals: Literals) -> list[Literals]:
    """Return the rules that lack one of these literals."""
    return [literals[:index] + literals[index + 1 :] for index in range(len(literals))]


def _plainest(equals: set[Candidate]) -> list[Candidate]:
    """Order rules with the same rows, keeping one of those that differ only in their cuts."""
    shapes: dict[tuple[tuple[int, ...], ...], Candidate] = {}
    for candidate in sorted(equals, key=lambda rule: (rule.complexity, rule.literals)):
        shape = tuple(part if part[1] <= NOT_EQUAL else part[:2] for part in candidate.literals)
        shapes.setdefault(shape, candidate)
    return list(shapes.values())[: 1 + MAX_EQUIVALENTS]
