"""Items to suggest for new baskets, each with the rule behind it."""

from functools import cache, reduce
from operator import and_

import numpy as np
from Orange.data import Table

from ..core import bitsets
from ..core.baskets import Baskets
from ..core.progress import Progress, span
from ..core.tables import table_of
from .results import AT_ONCE
from .rules import Rules


def suggest(
    rules: Rules, baskets: Baskets, n: int = 5, progress_callback: Progress | None = None
) -> Table:
    """Return up to `n` items that each basket lacks, from the first rules that apply to it.

    Items are matched by name. Pass `rules.ranked()` for the most dependable rules.
    """
    matrix, progress = baskets.matrix().tocsc(), span(progress_callback)
    columns = {name: column for column, name in enumerate(baskets.names)}
    names, everyone = rules.baskets.names, (1 << len(baskets)) - 1

    @cache
    def holders(item: int) -> int:
        mask = np.zeros(len(baskets), bool)
        if (column := columns.get(names[item])) is not None:
            mask[matrix.indices[matrix.indptr[column] : matrix.indptr[column + 1]]] = True
        return bitsets.from_mask(mask)

    offered: dict[int, int] = {}
    with_at_least = [everyone] + [0] * n  # the baskets that have 0, 1, ... n suggestions
    found = [np.empty((0, 3), int)]
    for start in range(0, len(rules), AT_ONCE):
        some = rules.take(slice(start, start + AT_ONCE))
        sides = (side.each(lambda rows: rows.tolist()) for side in (some.left, some.right))
        for rule, (left, right) in enumerate(zip(*sides, strict=True), start):
            progress(rule / len(rules))
            applies = reduce(and_, map(holders, left))
            for item in right if applies else ():
                if new := applies & ~(holders(item) | offered.get(item, 0) | with_at_least[n]):
                    offered[item] = offered.get(item, 0) | new
                    for count in range(n, 0, -1):
                        with_at_least[count] |= with_at_least[count - 1] & new
                    rows = np.flatnonzero(bitsets.to_mask(new, len(baskets)))
                    found.append(np.column_stack(np.broadcast_arrays(rows, item, rule)))
    every = np.concatenate(found)
    basket, item, rule = every[np.argsort(every[:, 0], kind="stable")].T
    used, which = np.unique(rule, return_inverse=True)
    behind = rules.take(used)
    measures = behind.measures()
    labels = (baskets.source and baskets.source.labels) or range(1, len(baskets) + 1)
    return table_of(
        "Suggestions",
        {name: measures[name][which] for name in ("Confidence", "Lift", "Count")},
        {
            "Basket": np.array(list(map(str, labels)), object)[basket],
            "Suggestion": np.array(names, object)[item],
            "Rule": (behind.left.texts() + " → " + behind.right.texts())[which],
        },
    )
