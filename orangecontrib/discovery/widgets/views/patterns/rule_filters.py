"""Which association rules are shown. Filters change no rule's figures."""

from typing import NamedTuple

import numpy as np

from ....core.progress import Progress, span
from ....patterns import Itemsets, Rules
from ....patterns.rules import SIGNIFICANT
from .base import View
from .baskets import held
from .columns import rule_columns


class Side(NamedTuple):
    """The items that one side must hold, and its least and greatest size; 0 is any."""

    items: list[str]
    min_size: int
    max_size: int

    def passes(self, sets: Itemsets) -> np.ndarray:
        sizes, wanted = sets.sizes, set(held(sets.baskets, self.items))
        passes = (sizes >= self.min_size) & (sizes <= (self.max_size or np.inf))
        return passes & (sets.n_held(wanted.__contains__) == len(wanted)) if wanted else passes


class Filters(NamedTuple):
    left: Side
    right: Side
    minimums: dict[str, float]  # by measure; 0 is no limit
    significant_only: bool
    show_redundant: bool

    def view(self, rules: Rules, progress: Progress) -> View:
        """Return the rules that pass, the most dependable first."""
        rules = rules.take(self.left.passes(rules.left) & self.right.passes(rules.right))
        n_redundant = 0
        if not self.show_redundant:
            redundant = rules.redundant(span(progress, 0, 0.3))
            rules, n_redundant = rules.take(~redundant), int(redundant.sum())
        rules = rules.ranked(span(progress, 0.3, 1))
        measures = rules.measures()
        passes = measures["p"] < (SIGNIFICANT if self.significant_only else np.inf)
        for name, minimum in self.minimums.items():
            if minimum:
                passes &= measures[name] >= minimum * (1 - 1e-12)
        if not passes.all():
            rules, measures = rules.take(passes), {n: v[passes] for n, v in measures.items()}
        return View(rules, rule_columns(rules, measures), n_redundant)
