"""The handbook's first step, spelled out: all literals, their truth table, and which are relevant.

The search never builds this table, since running sums over bins give the same counts faster.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core import bitsets
from ..core.literals import ABOVE, BELOW, EQUAL, NOT_EQUAL
from ..core.progress import Progress, silent
from .candidates import Relevancy
from .thresholds import Bound


class TruthTable(NamedTuple):
    """`holds` is (literals, rows). `overshadowed_by` is the index of a literal that makes this
    one irrelevant, or -1 if it is relevant."""

    literals: list[Bound]
    holds: np.ndarray
    overshadowed_by: np.ndarray


def column_literals(
    column: int, values: np.ndarray, categorical: bool, positive: np.ndarray, negation: bool = True
) -> list[tuple[Bound, np.ndarray]]:
    """Return a column's literals, each with where it holds.

    `= v` for values of positives, `!= v` for values of negatives, and `< t` or `> t` midway
    between neighbouring values of a positive and a negative, facing the positive.
    """
    known = ~np.isnan(values)
    distinct = np.unique(values[known])
    of_positive, of_negative = (
        np.isin(distinct, values[positive]),
        np.isin(distinct, values[~positive]),
    )
    if categorical:
        literals = [(Bound(column, EQUAL, v), values == v) for v in distinct[of_positive]]
        if negation and len(distinct) > 2:
            literals += [
                (Bound(column, NOT_EQUAL, v), known & (values != v)) for v in distinct[of_negative]
            ]
        return literals
    literals = []
    for index, (low, high) in enumerate(pairwise(distinct)):
        middle = float(f"{low / 2 + high / 2:.15g}")  # 0.15, not 0.15000000000000002
        if of_positive[index] and of_negative[index + 1]:
            literals.append((Bound(column, BELOW, middle), values <= low))
        if of_negative[index] and of_positive[index + 1]:
            literals.append((Bound(column, ABOVE, middle), values >= high))
    return literals


def truth_table(
    literals: list[tuple[Bound, np.ndarray]], positive: np.ndarray, progress: Progress = silent
) -> TruthTable:
    """Mark each literal whose positives another covers too, with no further negative."""
    holds = np.array([mask for _, mask in literals], bool).reshape(len(literals), len(positive))
    overshadowed_by = np.full(len(literals), -1)
    relevancy, relevant = Relevancy(bitsets.from_mask(~positive)), []
    # A literal can be overshadowed only by one that is right about as many rows or more.
    for done, index in enumerate(np.argsort(-(holds == positive).sum(axis=1), kind="stable")):
        progress(done / len(literals))
        rows = bitsets.from_mask(holds[index])
        number = relevancy.overshadowed_by(rows)
        if number is None:
            relevancy.add(rows)
            relevant.append(index)
        elif (holds[index] != holds[relevant[number]]).any():  # a twin is as good, not better
            overshadowed_by[index] = relevant[number]
    return TruthTable([bound for bound, _ in literals], holds, overshadowed_by)
