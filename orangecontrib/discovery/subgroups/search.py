"""Subgroup discovery on arrays: beam search, exact search and weighted covering.

The method is that of Gamberger and Lavrač, "Expert-guided subgroup discovery: methodology and
application", JAIR 17, 2002.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import bitsets
from ..core.literals import RANGES, Grid
from ..core.progress import Progress, silent, span, step
from . import scan
from .candidates import Candidate, Literals, Relevancy, Scorer, shortened
from .goal import Goal
from .thresholds import Bound, Speller, fit_bounds, shortest_number

# What an exact search can say of its best rule.
PROVEN, PROVEN_ON_GRID, STOPPED = "proven", "proven on grid", "stopped"
EXACT_BUDGET = 20_000_000_000  # cells read; a count, unlike a time, gives the same result anywhere
EXACT_BINS = 1000


class Subgroup(NamedTuple):
    """A rule found: its rows, and each wording of it as a list of bounds, the plainest first."""

    mask: np.ndarray
    wordings: list[list[Bound]]


def discover(
    grid: Grid,
    goal: Goal,
    spell: Speller = lambda _column, *gap: shortest_number(*gap),
    progress: Progress = silent,
    first_round_only: bool = False,
) -> tuple[list[Subgroup], str | None]:
    """Return the subgroups, and what an exact search can say of the first."""
    options = goal.options
    n_rounds = options.n_rules if options.covering and not first_round_only else 1
    count = 1 if options.covering else options.n_rules
    subgroups: dict[int, Subgroup] = {}
    taken: list[int] = []
    counters = np.ones(grid.n_rows)
    proofs: list[str] = []
    for round_ in range(n_rounds if goal.searchable and grid.n_columns else 0):
        report = step(progress, round_, n_rounds)
        scorer = Scorer(grid, goal, goal.discounted(counters) if taken else goal.masses, taken)
        exact = options.exact and STOPPED not in proofs
        chosen = _beam_search(scorer, count, span(report, 0, 0.05 if exact else 1))
        if exact:
            chosen, proof = _exact_search(scorer, chosen, count, span(report, 0.05, 1))
            proofs.append(proof)
        if not chosen:
            break
        for equals in chosen:
            on_grid = grid.rows(equals[0].literals)
            rows, bounds = fit_bounds(scorer, equals[0].literals, spell, refit=True)
            mask = bitsets.to_mask(rows, grid.n_rows)
            others = equals[1:] if rows == on_grid else []
            wordings = [bounds, *(fit_bounds(scorer, other.literals, spell)[1] for other in others)]
            subgroups.setdefault(rows, Subgroup(mask, wordings))
            taken.extend({on_grid, rows})
            counters += mask
    progress(1.0)
    return list(subgroups.values()), proofs[0] if proofs else None


def _beam_search(scorer: Scorer, count: int, progress: Progress) -> list[list[Candidate]]:
    """Return the best `count` rules that a beam finds."""
    options = scorer.goal.options
    capacity = 3 * options.beam_width + 4 * count
    pool: list[Candidate] = []
    expanded: dict[int, Literals] = {}
    beam: list[Literals] = [()]
    for level in range(options.max_conditions):
        expanded.update((scorer.grid.rows(rule), rule) for rule in beam)
        report = step(progress, level, options.max_conditions + 1)
        found = scorer.refine(beam, scan.BEST_CUTS, capacity, progress=report)
        pool += found
        if level + 1 == options.max_conditions:
            break
        beam = _next_beam(scorer, found, expanded, options.beam_width)
        if level == 0 and options.quality != "wracc":
            # The purest first conditions leave the later ones nothing to do, so add broad ones.
            broad = scorer.by_wracc()
            found = broad.refine([()], scan.BEST_CUTS, capacity)
            more = _next_beam(broad, found, expanded, options.beam_width // 2)
            beam = list(dict.fromkeys(beam + more))
    report = step(progress, options.max_conditions, options.max_conditions + 1)
    chosen = _swap_conditions(scorer, scorer.choose(pool, count), count, expanded, report)
    if len(chosen) < count:  # the best cuts were too few, so let the others in
        capacity = 20 * (count + len(scorer.taken) + options.beam_width)
        pool += scorer.refine([*expanded.values()], scan.ALL_CUTS, capacity, progress=report)
        pool += _flat(chosen)
        chosen = scorer.choose(pool, count) or scorer.choose(pool, count, allow_repeats=True)
    return chosen


def _next_beam(
    scorer: Scorer, found: list[Candidate], expanded: dict[int, Literals], width: int
) -> list[Literals]:
    """Return the best relevant rules that a further condition could improve."""
    relevancy = Relevancy(scorer.negatives)
    beam = []
    for candidate in found:
        if candidate.promise <= candidate.score + 1e-12 * abs(candidate.score):
            continue
        if (
            candidate.loss > 0.95 * scorer.goal.loss
        ):  # dear to refine, and no better a start than none
            continue
        rows = scorer.grid.rows(candidate.literals)
        if rows in expanded or scorer.repeats(rows):
            continue
        if relevancy.overshadowed_by(rows) is None:
            relevancy.add(rows)
            beam.append(candidate.literals)
            if len(beam) >= width:
                break
    return beam


def _swap_conditions(
    scorer: Scorer,
    chosen: list[list[Candidate]],
    count: int,
    expanded: dict[int, Literals],
    progress: Progress,
) -> list[list[Candidate]]:
    """Replace each condition of the leading rules by the best one, or add one.

    A beam fixes a threshold before it knows the later conditions; this mends that. It also finds
    the other wordings of a rule.
    """
    leaders = chosen[:10]
    tried = set(expanded.values())
    while leaders:
        rules = [best.literals for best, *_ in leaders]
        with_room = {rule for rule in rules if len(rule) < scorer.goal.options.max_conditions}
        parents = sorted(with_room.union(*map(shortened, rules)) - tried)
        tried.update(parents)
        floor = chosen[-1][0].score if len(chosen) == count else -np.inf
        floor -= 1e-9 * abs(floor)
        found = scorer.refine(parents, scan.BEST_CUTS, 20 + 4 * count, floor, progress=progress)
        before = chosen[0][0].literals
        chosen = scorer.choose(found + _flat(chosen), count)
        leaders = chosen[:1] if chosen[0][0].literals != before else []
    return chosen


def _exact_search(
    scorer: Scorer, chosen: list[list[Candidate]], count: int, progress: Progress
) -> tuple[list[list[Candidate]], str]:
    """Improve on `chosen` by trying every rule whose optimistic estimate can beat it."""
    grid, depth = scorer.grid, scorer.goal.options.max_conditions
    n_literals = 2 * int(grid.arrays.n_bins.sum()) + 1
    spent = 0

    def floor() -> float:
        return chosen[-1][0].score if len(chosen) == count else -np.inf

    def promising(parent: Literals) -> list[Candidate]:
        return scorer.refine([parent], scan.PROMISING, n_literals, floor(), True)

    def try_children(parents: Sequence[Literals], report: Progress) -> None:
        nonlocal chosen, spent
        spent += sum(scorer.cost(grid.rows(parent)) for parent in parents)
        if spent <= EXACT_BUDGET:
            capacity = 40 * (count + len(scorer.taken))
            found = scorer.refine(parents, scan.ALL_CUTS, capacity, floor(), True, report)
            if found:
                chosen = scorer.choose(found + _flat(chosen), count) or chosen

    if depth > 1 and n_literals * scorer.cost(grid.all_rows) > 10 * EXACT_BUDGET:
        return chosen, STOPPED
    try_children([()], span(progress, 0, 0))
    firsts = promising(()) if depth > 1 else []
    try_children([first.literals for first in firsts], span(progress, 0, 0.1))
    for index, first in enumerate(firsts if depth > 2 else []):
        if spent > EXACT_BUDGET or first.promise <= floor():
            break
        done = 0.1 + 0.9 * max(index / len(firsts), spent / EXACT_BUDGET)
        progress(done)
        pairs = [pair.literals for pair in promising(first.literals) if len(pair.literals) == 2]
        try_children(pairs, span(progress, done, done))
    if spent > EXACT_BUDGET:
        return chosen, STOPPED
    return chosen, PROVEN_ON_GRID if RANGES in grid.arrays.kinds else PROVEN


def _flat(chosen: list[list[Candidate]]) -> list[Candidate]:
    return [candidate for equals in chosen for candidate in equals]
