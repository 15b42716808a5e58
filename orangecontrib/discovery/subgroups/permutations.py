"""P-values that account for the search: the same search, repeated on shuffled targets.

A rule is compared with the best that any searched class reaches by chance (the maximum statistic
of Westfall and Young, 1993). Each class's qualities are first standardised, since a large class
would otherwise drown the small ones.
"""

from collections.abc import Sequence

import numpy as np

from ..core.literals import Grid
from ..core.progress import Progress, step
from .goal import Goal, Options
from .search import discover


def search_p_values(
    grid: Grid,
    outcomes: Sequence[np.ndarray],
    weight: np.ndarray,
    options: Options,
    rules: Sequence[tuple[int, np.ndarray]],
    n_permutations: int,
    random: np.random.Generator,
    progress: Progress,
) -> np.ndarray:
    """Return a p-value for each rule, given as the index of its outcome and its rows."""
    best = np.empty((1 + n_permutations, len(outcomes)))  # the true targets come first
    for run in range(len(best)):
        order = random.permutation(grid.n_rows) if run else np.arange(grid.n_rows)
        for index, outcome in enumerate(outcomes):
            report = step(progress, run * len(outcomes) + index, best.size)
            best[run, index] = _best_quality(grid, Goal(outcome[order], weight, options), report)

    centre, spread = best.mean(axis=0), best.std(axis=0)
    varies = spread > 1e-9 * np.abs(centre)
    if not varies.any():
        return np.ones(len(rules))
    by_chance = ((best[1:] - centre)[:, varies] / spread[varies]).max(axis=1)
    goals = [Goal(outcome, weight, options) for outcome in outcomes]
    p_values = np.ones(len(rules))
    for number, (index, mask) in enumerate(rules):
        # Only the first round of covering is repeated, so a later rule may not outrank it.
        quality = np.minimum(goals[index].quality(*goals[index].sums(mask)), best[0, index])
        if varies[index] and not np.isnan(quality):
            matched = by_chance >= (quality - centre[index]) / spread[index] - 1e-6
            p_values[number] = (1 + matched.sum()) / (1 + n_permutations)
    return p_values


def _best_quality(grid: Grid, goal: Goal, progress: Progress) -> float:
    found, _ = discover(grid, goal, progress=progress, first_round_only=True)
    return max((goal.quality(*goal.sums(subgroup.mask)) for subgroup in found), default=0.0)
