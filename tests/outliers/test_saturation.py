from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from orangecontrib.discovery.outliers import find_exceptions
from orangecontrib.discovery.outliers.saturation import saturate, threshold_for
from tests.helpers import make_table, yes_no


def handbook_weights(holds, positives, negatives):
    """One round, as the handbook words it."""
    covering = {
        (p, n): [index for index, row in enumerate(holds) if row[p] and not row[n]]
        for p, n in product(positives, negatives)
    }
    left = {pair: Fraction(1, len(literals)) for pair, literals in covering.items() if literals}
    cover = []
    while left:
        totals = {
            literal: sum(weight for pair, weight in left.items() if literal in covering[pair])
            for literal in covering[max(left, key=left.get)]
        }
        cover.append(max(totals, key=totals.get))
        left = {pair: weight for pair, weight in left.items() if cover[-1] not in covering[pair]}

    def alone(literal):
        return [pair for pair in covering if set(covering[pair]) & set(cover) == {literal}]

    for literal in cover.copy():
        if not alone(literal):
            cover.remove(literal)
    weights = np.zeros(holds.shape[1])
    for literal in cover:
        for side in map(set, zip(*alone(literal), strict=True)):
            weights[list(side)] += 1 / len(side)
    return cover, weights


@pytest.mark.parametrize("seed", range(10))
def test_every_round_follows_the_handbook(seed):
    random = np.random.default_rng(seed)
    holds, positive = random.random((14, 28)) < 0.5, random.permutation(28) < 14
    scores, rounds = saturate(holds, positive, np.ones(28, bool), 1.5)
    left = np.ones(28, bool)
    for done in rounds:
        sides = np.flatnonzero(left & positive), np.flatnonzero(left & ~positive)
        cover, weights = handbook_weights(holds, *sides)
        assert done.cover == cover and done.removed == (weights.max() > 1.5)
        assert done.weight == pytest.approx(weights.max()) == scores[done.row]
        left[done.row] = False


def test_thresholds():
    assert list(map(threshold_for, (50, 51, 100, 200, 201))) == [1.5, 1, 1, 0.75, 0.5]


def test_steps_name_the_row_and_its_literals():
    x = np.arange(40)
    y = [None, *yes_no((x >= 25) | (x == 10))[1:]]
    found = find_exceptions(make_table("y", x=x, y=y), method="saturation")
    assert np.flatnonzero(found.flagged).tolist() == [10]
    first, last = found.steps
    assert (first.row, first.removed, sorted(first.reasons)) == (10, True, ["x < 10.5", "x > 9.5"])
    assert (last.literals, last.removed) == (["x > 24.5"], False)
