"""Association rules: baskets that hold the antecedent tend to hold the consequent too."""

import math
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table

from ..core.errors import InputError
from ..core.progress import Progress, silent, span
from ..core.stats import log_fisher_greater, wilson_interval
from ..core.tables import table_of
from ..core.threads import share_out
from . import covers, lattice
from .itemsets import Itemset, Itemsets
from .results import AT_ONCE
from .tree import MAX_RESULTS, groups

SIGNIFICANT = 0.05


class Rule(NamedTuple):
    """A rule. `count` baskets hold both sides. `p` is corrected as `Rules.p_values` says."""

    antecedent: tuple[Hashable, ...]
    consequent: tuple[Hashable, ...]
    count: int  # type: ignore[assignment]
    support: float
    confidence: float
    lift: float
    leverage: float
    conviction: float
    p: float

    def __str__(self) -> str:
        return f"{Itemset(self.antecedent, 0)} → {Itemset(self.consequent, 0)}"


class Rules:
    """The result of `association_rules`. Arrays have a value per rule; iterating gives a `Rule`."""

    def __init__(
        self, sets: Itemsets, links: lattice.Lattice, parts: np.ndarray, max_consequent: int
    ) -> None:
        self._sets, self._links, self._parts = sets, links, parts
        self._max_consequent = max_consequent
        self.cut_tie = sets.cut_tie
        self._p_values: np.ndarray | None = None
        self.baskets, self.total, self.min_count = sets.baskets, sets.total, sets.min_count

    def __len__(self) -> int:
        return len(self._parts)

    def __iter__(self) -> Iterator[Rule]:
        for start in range(0, len(self), AT_ONCE):
            some = self.take(slice(start, start + AT_ONCE))
            measures = some.measures()
            sides = [[itemset.items for itemset in side] for side in (some.left, some.right)]
            names = "Count", "Support", "Confidence", "Lift", "Leverage", "Conviction", "p"
            figures = [measures[name].tolist() for name in names]
            yield from map(Rule._make, zip(*sides, *figures, strict=True))

    def __getitem__(self, index: int) -> Rule:
        return next(iter(self.take([index])))

    def take(self, which: Any) -> "Rules":
        """Return the rules that numpy's indexing by `which` selects."""
        some = Rules(self._sets, self._links, self._parts[which], self._max_consequent)
        some._p_values = None if self._p_values is None else self._p_values[which]
        return some

    @property
    def both(self) -> Itemsets:
        """The items of both sides."""
        return self._sets.take(self._parts[:, 0])

    @property
    def left(self) -> Itemsets:
        """The antecedents."""
        return self._sets.take(self._parts[:, 1])

    @property
    def right(self) -> Itemsets:
        """The consequents."""
        return self._sets.take(self._parts[:, 2])

    def measures(self, progress: Progress = silent) -> dict[str, np.ndarray]:
        """Return the counts and every measure, by their names in the table."""
        p_values = self.p_values(progress)
        both, left, right = self._links.counts[self._parts].T.astype(np.int64)
        low, high = wilson_interval(both, left)
        n = self.total
        with np.errstate(divide="ignore", invalid="ignore"):
            conviction = left * (n - right) / (n * (left - both))
        return {
            "Count": both,
            "Antecedent count": left,
            "Consequent count": right,
            "Support": both / n,
            "Confidence": both / left,
            "Confidence, 95% low": low,
            "Confidence, 95% high": high,
            "Lift": both * n / (left * right),
            "Leverage": (both * n - left * right) / n**2,
            "Conviction": conviction,
            "p": p_values,
        }

    def p_values(self, progress: Progress = silent) -> np.ndarray:
        """Return Fisher's one-sided p, times the number of rules possible up to the rule's size.

        Counting only the rules that were found would call chance significant (Webb, 2007).
        """
        if self._p_values is None:
            sizes, n_items = self.both.sizes, int(np.count_nonzero(self.baskets.counts))
            possible, corrections = 0, [0.0, 0.0]
            for size in range(2, sizes.max(initial=0) + 1):
                moved = range(1, min(self._max_consequent, size - 1) + 1)
                possible += math.comb(n_items, size) * sum(math.comb(size, n) for n in moved)
                corrections.append(math.log(possible))

            def test(start: int) -> np.ndarray:
                both, left, right = self._links.counts[self._parts[start : start + 5 * AT_ONCE]].T
                return log_fisher_greater(both, left, right, self.total)

            logs = np.concatenate(
                [[], *share_out(test, range(0, len(self), 5 * AT_ONCE), progress)]
            )
            self._p_values = np.exp(np.minimum(logs + np.take(corrections, sizes), 0))
        return self._p_values

    def redundant(self, progress: Progress = silent) -> np.ndarray:
        """Tell which rules are no more confident than one with a smaller, non-empty antecedent."""
        return lattice.redundant(self._links, np.ascontiguousarray(self._parts), progress)

    def ranked(self, progress: Progress = silent) -> "Rules":
        """Return the significant rules and then the others, by the confidence that is sure.

        That is the low end of its interval, so 60 of 100 comes before 2 of 2.
        """
        both, left, _ = self._links.counts[self._parts].T
        merit = wilson_interval(both, left)[0] + 2 * (self.p_values(progress) < SIGNIFICANT)
        return self.take(np.argsort(-merit, kind="stable"))

    def text(self, index: int) -> str:
        """Return one rule in words."""
        return " → ".join(self._sets.text(number) for number in self._parts[index, 1:])

    def fingerprints(self) -> np.ndarray:
        """Return a number per rule that depends only on its items' names."""
        keys = self._sets.fingerprints()
        return keys[self._parts[:, 1]] * 1_000_003 + keys[self._parts[:, 2]]

    def matches(self, progress: Progress = silent) -> np.ndarray:
        """Tell which baskets hold both sides of at least one rule."""
        return self._sets.take(np.unique(self._parts[:, 0])).matches(progress)

    def to_table(self, progress_callback: Progress | None = None) -> Table:
        """Return a row per rule. Tables hold no infinity, so an endless conviction is unknown."""
        figures = self.measures(span(progress_callback, 0, 0.3))
        figures["Conviction"][np.isinf(figures["Conviction"])] = np.nan
        figures |= {"Antecedent size": self.left.sizes, "Consequent size": self.right.sizes}
        used, texts = np.zeros(len(self._sets), bool), np.empty(len(self._sets), object)
        used[self._parts[:, 1:]] = True
        texts[used] = self._sets.take(used).texts(span(progress_callback, 0.3, 1))
        sides = {"Antecedent": texts[self._parts[:, 1]], "Consequent": texts[self._parts[:, 2]]}
        return table_of("Rules", figures, sides)


def association_rules(
    itemsets: Itemsets,
    min_confidence: float = 0.5,
    *,
    max_consequent: int | None = 1,
    consequent: Iterable[Hashable] | None = None,
    limit: int = MAX_RESULTS,
    progress_callback: Progress | None = None,
) -> Rules:
    """Return every way to split these itemsets into a rule of at least this confidence.

    A consequent has up to `max_consequent` items (None for any number), all among `consequent` if
    that is given. Counts are true for itemsets of any kind. Over `limit` rules raise `LimitError`.
    """
    if not 0 <= min_confidence <= 1:
        raise InputError("min_confidence is a share, from 0 to 1.")
    if max_consequent is not None and max_consequent < 1:
        raise InputError("max_consequent must be at least 1.")
    baskets, tree = itemsets.baskets, itemsets.tree
    allowed = np.full(len(baskets.items), consequent is None)
    allowed[baskets.numbers(() if consequent is None else consequent)] = True
    linking = span(progress_callback, 0, 0.6)
    if itemsets.is_complete:
        found = np.flatnonzero(tree.counts)
        parts = [found[group] for group in groups(tree.sizes[found])]
        levels = [(itemsets.rows(nodes), tree.counts[nodes]) for nodes in parts]
        given = np.arange(1, len(found) + 1)
    else:
        levels, given = lattice.with_subsets(
            [rows for _, rows in itemsets.by_size()],
            lambda sets: covers.counts(baskets.matrix(), sets, linking),
            max(limit, MAX_RESULTS),
        )
    links = lattice.lattice_of(levels, linking)
    del levels
    most = int(max_consequent or len(baskets.items))
    wanted = lattice.Splits(min_confidence * (1 - 1e-12), most, allowed)
    rules = lattice.split(links, given, wanted, int(limit), span(progress_callback, 0.6, 1))
    sets = Itemsets(baskets, links.tree(), itemsets.min_count)
    sets.nodes, sets.cut_tie = np.arange(len(links.counts)), itemsets.cut_tie
    return Rules(sets, links, rules, most)
