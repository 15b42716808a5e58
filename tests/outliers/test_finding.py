from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import scipy.sparse as sp
from Orange.classification import LogisticRegressionLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.regression import LinearRegressionLearner

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.progress import silent
from orangecontrib.discovery.outliers import explain, find_exceptions, prototypes, ridge, space
from orangecontrib.discovery.subgroups import RandomRulesLearner
from tests.helpers import make_table, yes_no


def blobs(sizes, flipped=(), apart=6.0, seed=0):
    """Return a cloud of rows for each class. Flipped rows get the next class."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    x = np.random.default_rng(seed).normal(size=(len(y), 4)) + apart * np.eye(4)[y]
    y[list(flipped)] = (y[list(flipped)] + 1) % len(sizes)
    target = DiscreteVariable("y", list("abcd"[: len(sizes)]))
    return Table.from_numpy(Domain([ContinuousVariable(n) for n in "pqrs"], target), x, y * 1.0)


def flagged(found):
    return np.flatnonzero(found.flagged).tolist()


@pytest.mark.parametrize("judge", ["plane", "wide plane", "kernel"])
def test_ridge_judges_equal_refitting_without_the_row(judge, monkeypatch):
    monkeypatch.setattr(ridge, "_LINEAR_PENALTIES", (0.5,))
    monkeypatch.setattr(ridge, "_KERNEL_PENALTIES", (0.5,))
    random = np.random.default_rng(0)
    points = random.normal(size=(30, 400 if judge == "wide plane" else 4)) + 1
    targets = random.normal(size=(30, 2))
    squares = ((points[:, None] - points) ** 2).sum(axis=2)
    centred = points - points.mean(axis=0)
    if judge == "kernel":
        similar = 1 + np.exp(-ridge._SHARPNESS * squares / squares.mean())
    else:
        similar = 1 + centred @ centred.T / squares.mean()
    expected = [
        similar[row, rest] @ np.linalg.solve(similar[rest][:, rest] + np.eye(29) / 2, targets[rest])
        for row, rest in enumerate(~np.eye(30, dtype=bool))
    ]
    fast = ridge.kernel_judge if judge == "kernel" else ridge.linear_judge
    for form in (np.array, sp.csr_matrix):
        np.testing.assert_allclose(
            fast(form(points, dtype="f4"), targets, silent), expected, atol=1e-3
        )


def test_neighbourhoods_hold_each_row_once_and_keep_near_rows_together():
    line = np.random.default_rng(0).permutation(95)[:, None].astype("f4")
    blocks = space.neighbourhoods(line, 20)
    assert sorted(np.concatenate(blocks)) == list(range(95))
    assert [np.ptp(line[rows]) for rows in blocks] == [18] * 5


@pytest.mark.parametrize("sizes", [(60, 60), (40, 40, 40), (1200, 60)])
def test_flipped_rows_are_found(sizes):
    found = find_exceptions(blobs(sizes, flipped := [3, 50, 110]))
    assert np.flatnonzero(found.flagged).tolist() == flipped and found.reliable
    np.testing.assert_equal(found.suggested, blobs(sizes).Y)
    assert not replace(found, threshold=1).flagged.any()


def test_flips_in_one_direction():
    found = find_exceptions(blobs((100, 100), range(20))).flagged
    assert found[:20].sum() >= 18 and not found[20:].any()


@pytest.mark.parametrize("method", ["judges", "saturation"])
@pytest.mark.parametrize("sizes", [(50, 5, 2), (100, 100, 6), (60, 60, 1)])
def test_a_rare_class_is_not_flagged_for_being_rare(sizes, method):
    found = find_exceptions(blobs(sizes), method=method)
    assert not flagged(found)
    assert "1 row of 'c'" in " ".join(found.notes) or sizes[2] > 1


def test_a_rare_class_that_looks_like_the_rest_is_unreliable_not_flagged():
    for seed in range(5):
        found = find_exceptions(blobs((190, 10), apart=0, seed=seed))
        assert not flagged(found) and not found.reliable


@pytest.mark.parametrize("n_common", [1, 2])
def test_a_rare_class_that_barely_differs_is_named_not_flagged(n_common):
    for seed in range(3):
        data = blobs([570 // n_common] * n_common + [30], apart=0, seed=seed)
        rare = n_common == data.Y
        with data.unlocked():
            data.X[:, 0] += 0.9 * rare
            data.X[:, 1] += 5 * (np.where(rare, np.arange(600) % n_common, data.Y) == 1)
        found = find_exceptions(data)
        assert not found.flagged[rare].any() and "Not flagged: 30 rows" in found.notes[0]


def test_a_rare_class_is_recognised_among_many_more_strays():
    assert flagged(find_exceptions(blobs((1000, 12), range(50)))) == list(range(50))


def test_unknown_targets_and_an_empty_class():
    data = blobs((30, 30, 0), [40])
    with data.unlocked():
        data.Y[40], data.Y[:2] = 0, np.nan
        data.X[::5, 0], data.X[7, 2] = np.nan, np.inf
    found = find_exceptions(data)
    assert flagged(found) == [40] and np.isnan(found.scores[:2]).all() and len(found.ranking) == 58
    assert "2 rows with an unknown 'y'" in found.notes[0] and "class 'c'" in found.notes[1]
    assert set(explain(found, 40).nearest) <= set(range(2, 60)) - {40}
    with pytest.raises(InputError, match="not judged"):
        explain(found, 0)


def test_neither_order_nor_sparseness_matters():
    heart = Table("heart_disease")
    order, scores = np.random.default_rng(0).permutation(303), find_exceptions(heart).scores
    np.testing.assert_allclose(find_exceptions(heart[order]).scores, scores[order], atol=1e-3)
    # A sparse column always has a bin for zero, which moves some cuts a little.
    np.testing.assert_allclose(find_exceptions(heart.to_sparse()).scores, scores, atol=0.05)


def test_wide_sparse_counts():
    random, y = np.random.default_rng(0), np.arange(150) % 2
    counts = sp.csr_matrix(random.poisson(np.where(np.arange(600) % 2 == y[:, None], 0.1, 0.005)))
    y[7] = 0
    domain = Domain([ContinuousVariable(f"w{i}") for i in range(600)], DiscreteVariable("y", "ab"))
    found = find_exceptions(Table.from_numpy(domain, counts.astype(float), y * 1.0))
    assert flagged(found) == [7] and explain(found, 7).rule.n_other > 5


def test_copies_do_not_vouch_for_each_other():
    data = blobs((40, 40), [3])
    found = find_exceptions(data[np.tile(np.arange(80), 4)])
    assert flagged(found) == [3, 83, 163, 243] and not found.n_conflicts.any()


def test_a_table_of_categories_pasted_twice():
    cells = np.array(list(product("uv", repeat=7)))
    y = (cells[:, 0] == "u") ^ (np.arange(128) == 9)
    data = make_table("y", **{f"c{i}": list(cells[:, i]) for i in range(7)}, y=yes_no(y))
    assert flagged(find_exceptions(data[np.tile(np.arange(128), 2)])) == [9, 137]


def votes(n_flipped):
    """Return two parties whose members often vote alike. The first rows are flipped."""
    random, y = np.random.default_rng(0), np.arange(400) % 2 == 1
    cells = np.where((random.random((10, 400)) < 0.1) ^ y, "u", "v")
    y[:n_flipped] ^= True
    return make_table("y", **{f"c{i}": list(c) for i, c in enumerate(cells)}, y=yes_no(y))


@pytest.mark.parametrize("times", [2, 5])
def test_pasting_does_not_change_the_verdict(times):
    data, rows = votes(30), np.tile(np.arange(400), times)
    once, pasted = find_exceptions(data), find_exceptions(data[rows])
    np.testing.assert_allclose(pasted.scores, once.scores[rows], atol=1e-3)
    assert once.flagged[:30].mean() > 0.9 and pasted.threshold == once.threshold


def test_a_row_added_to_a_pasted_table_changes_little():
    heart = Table("heart_disease")
    rows = np.append(np.tile(np.arange(303), 12), 0)
    np.testing.assert_equal(
        find_exceptions(heart[rows]).flagged, find_exceptions(heart).flagged[rows]
    )


def test_a_row_outvoted_by_its_twins_is_found_where_classes_overlap():
    data = blobs((50, 50), apart=0.5)[np.tile(np.arange(100), 4)]
    truth, changed = data.Y.copy(), np.arange(0, 100, 5)
    with data.unlocked():
        data.Y[changed] = 1 - data.Y[changed]
    found = find_exceptions(data)
    assert found.flagged[changed].all()
    np.testing.assert_equal(found.suggested[changed], truth[changed])


def test_a_rare_outcome_among_twins_is_not_outvoted():
    data = blobs((60, 0), apart=0)[np.tile(np.arange(60), 5)]
    with data.unlocked():
        data.Y[:15] = 1
    assert not flagged(find_exceptions(data))


def test_strays_into_a_small_class_are_found_if_other_classes_have_strays_too():
    data = blobs((60, 60, 60, 0))
    with data.unlocked():
        data.Y[strays := [0, 1, 2, 60, 61, 62, 120, 121, 122]] = [1, 2, 3, 0, 2, 3, 0, 1, 3]
    assert flagged(find_exceptions(data)) == strays
    assert not flagged(find_exceptions(data[np.isin(np.arange(180), strays) == (data.Y == 3)]))


def test_identical_rows_with_different_classes():
    data = make_table("y", a=["u"] * 30 + ["v"] * 30, y=["p"] * 29 + ["q"] * 31)
    found = find_exceptions(data)
    assert flagged(found) == [29]
    assert found.n_conflicts.tolist() == [1] * 29 + [29] + [0] * 30


def test_numeric_target_with_a_slipped_decimal_point():
    x, noise = np.random.default_rng(0).random((2, 200))
    y = 100 + 10 * np.sin(4 * x) + noise
    y[5], y[9] = y[5] * 1000, y[9] + 4
    found = find_exceptions(make_table("y", x=x, y=y))
    assert flagged(found) == [5, 9] and found.reliable
    assert found.suggested[5] == pytest.approx(y[5] / 1000, abs=1)
    assert explain(found, 5).own.startswith(">") and len(prototypes(found, 2)) == 6
    assert not flagged(find_exceptions(make_table("y", x=x, y=2 * x), [LinearRegressionLearner()]))


def test_given_learners_judge_and_a_failing_one_is_named():
    data = blobs((50, 50), [4])
    found = find_exceptions(data, [LogisticRegressionLearner(), RandomRulesLearner(5)])
    assert flagged(found) == [4]
    assert [name for name, _ in found.say] == ["logistic regression", "Random Rules"]
    with pytest.raises(InputError, match="'linear regression' cannot judge"):
        find_exceptions(data, [LinearRegressionLearner()])


def test_explanation():
    x, colour = np.arange(100), ["r", "g"] * 50
    data = make_table("y", colour=colour, x=x, y=yes_no((x >= 50) | (x == 10)))
    why = explain(find_exceptions(data), 10)
    assert (why.own, why.other) == ("yes", "no")
    assert why.objections[0][1:4] == ("10 or less", 0, 10 / 49)
    (condition,) = why.rule.conditions
    assert (condition.operator, why.rule.n_own) == ("<", 0)
    assert why.rule.size == why.rule.n_other == (x < condition.value).sum() - 1 > 40
    assert sorted(why.nearest) == [8, 12, 50, 52]


def test_prototypes_are_central():
    x = [*range(21), *range(100, 121)]
    typical = prototypes(find_exceptions(make_table("y", x=x, y=["a"] * 21 + ["b"] * 21)), 1)
    assert typical.Y.tolist() == [0, 1]
    assert 2 < typical.X[0, 0] < 18 and 102 < typical.X[1, 0] < 118


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (Table("iris")[:, :4], {}, "Outliers"),
        (Table("iris")[:50], {}, "same 'iris'"),
        (Table("iris")[48:52], {}, "At least 6"),
        (Table("iris"), {"method": "other"}, "method must be"),
        (Table("housing"), {"method": "saturation"}, "needs classes"),
        (Table("titanic"), {"method": "saturation"}, "at most 1,000 rows"),
    ],
)
def test_refusals(data, options, cause):
    with pytest.raises(InputError, match=cause):
        find_exceptions(data, **options)
