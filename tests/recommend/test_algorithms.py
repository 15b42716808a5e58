"""Each fast algorithm against a slow, obvious one."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array

from orangecontrib.discovery.recommend import descent, implicit, ranking, sweeps
from orangecontrib.discovery.recommend.factors import principal
from orangecontrib.discovery.recommend.matrix import jobs_by_work, rows_of, with_values
from orangecontrib.discovery.recommend.neighbors import Neighbors
from tests.recommend.planted import random_matrix


def padded_normal(random, n_rows, n_columns):
    rows = sweeps.padded(n_rows, n_columns)
    rows[:, :n_columns] = random.normal(0, 0.3, (n_rows, n_columns))
    return rows


@pytest.mark.parametrize(("n_factors", "biases"), [(2, False), (20, True)])
def test_descent_takes_the_textbook_steps(n_factors, biases):
    matrix, random = random_matrix(0)[0], np.random.default_rng(0)
    fast = [padded_normal(random, n, n_factors) for n in matrix.shape]
    fast += [np.zeros(n, np.float32) for n in matrix.shape]
    p, q, b, c = slow = [part.astype(float) for part in fast]
    entries = rows_of(matrix), matrix.indices, matrix.data
    total = 0
    for user, item, rating in zip(*entries, strict=True):
        error = rating - b[user] - c[item] - p[user] @ q[item]
        total += error**2
        b[user] += 0.05 * (error - 0.1 * b[user]) * biases
        c[item] += 0.05 * (error - 0.1 * c[item]) * biases
        steps = error * q[item] - 0.1 * p[user], error * p[user] - 0.1 * q[item]
        p[user] += 0.05 * steps[0]
        q[item] += 0.05 * steps[1]
    assert sweeps.descend(*entries, *fast, 0.05, 0.1, biases) == pytest.approx(total, 1e-4)
    for one, other in zip(fast, slow, strict=True):
        assert_allclose(one, other, atol=1e-5)


@pytest.mark.parametrize("work", [1, 10**7, 10**9])
def test_blocks_of_a_round_share_nothing_and_all_cover_the_ratings(work):
    matrix = random_matrix(1, (40, 30))[0]
    rounds, rebuilt = descent._rounds(matrix, work, np.random.default_rng(0)), np.zeros((40, 30))
    for blocks in rounds:
        for side in (0, 1):
            owned = np.concatenate([np.unique(block[side]) for block in blocks])
            assert len(owned) == len(set(owned))
        for users, items, ratings in blocks:
            rebuilt[users, items] += ratings
    assert_allclose(rebuilt, matrix.toarray())


def test_gibbs_draws_follow_the_exact_posterior():
    random, n_chains, size = np.random.default_rng(0), 4000, 3
    others, ratings = padded_normal(random, 6, size), random.normal(size=6).astype(np.float32)
    others[:, 0] = 1
    biases, trust = random.random((2, 6), np.float32)
    prior_mean, prior_precision = np.float32([0.5, -1, 0]), np.float32([1, 2, 3])
    matrix = csr_array(np.tile(ratings, (n_chains, 1)))
    rows, errors = sweeps.padded(n_chains, size), np.zeros(n_chains, np.float32)
    for _ in range(30):
        sweeps.draw_rows(
            *(matrix.indptr, matrix.indices, matrix.data, others, biases, trust),
            *(rows, np.full(n_chains, 4, np.float32), np.tile(prior_mean, (n_chains, 1))),
            *(prior_precision, random.standard_normal((n_chains, size), np.float32), errors),
            *(0.7, sweeps.padded(18, 16), (0,)),
        )
    design = others[:, :size]
    covariance = np.linalg.inv(np.diag(prior_precision) + 4 * design.T * trust @ design)
    mean = covariance @ (prior_precision * prior_mean + 4 * design.T @ (trust * (ratings - biases)))
    assert_allclose(rows[:, :size].mean(axis=0), mean, atol=0.03)
    assert_allclose(np.cov(rows[:, :size].T), covariance, atol=0.025)
    assert_allclose(errors, (ratings - biases - rows @ others.T) ** 2 @ trust, rtol=1e-3)


def test_als_ends_where_exact_least_squares_stays():
    matrix = random_matrix(2, (30, 20), 0.3)[0]
    matrix = with_values(matrix, 2 + np.abs(matrix.data))
    found = implicit.fit_als(matrix, 3, 150, 1.5, np.random.default_rng(0))
    has = matrix.toarray() > 0
    weights = np.where(has, matrix.toarray(), 1)
    for rows, others, w, wanted in (
        (found.users, found.items, weights, has),
        (found.items, found.users, weights.T, has.T),
    ):
        for row, confidence, preference in zip(rows, w, wanted, strict=True):
            system = others.T * confidence @ others + 1.5 * np.eye(3)
            assert_allclose(
                row, np.linalg.solve(system, confidence * preference @ others), atol=0.01
            )
    own = matrix[[0]]
    assert_allclose(
        implicit.folded_in(found, own.indices, own.data, 1.5).users[-1], found.users[0], atol=0.01
    )


def test_principal_is_the_truncated_svd():
    random = np.random.default_rng(0)
    p, q = random.normal(size=(9, 6)), random.normal(size=(7, 6))
    left, strengths, right = np.linalg.svd(p @ q.T)
    new_p, new_q = principal(p, q, 3)
    assert_allclose(new_p @ new_q.T, left[:, :3] * strengths[:3] @ right[:3], atol=1e-4)
    assert principal(p[:2], q, 5)[0].shape == (2, 2)


def slow_similarity(one, other, pearson, shrinkage):
    shared = ~np.isnan(one + other)
    if not shared.any():
        return 0
    lengths = [np.sqrt(np.nansum((row[shared] if pearson else row) ** 2)) for row in (one, other)]
    return np.nansum(one * other) / np.prod(lengths) * shared.sum() / (shared.sum() + shrinkage)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("pearson", [False, True])
def test_neighbors(seed, pearson):
    (matrix, gapped), k, damping = random_matrix(seed, (25, 20), 0.6), 1 + 3 * seed, seed % 2 / 10
    alike = np.array([[slow_similarity(a, b, pearson, 3) for b in gapped] for a in gapped])
    np.fill_diagonal(alike, 0)
    neighbors = Neighbors(matrix, pearson, 3)
    assert_allclose(neighbors.similarities(np.arange(25)), alike, atol=1e-5)
    rows, columns = np.random.default_rng(seed).integers((25, 20), size=(200, 2)).T
    for row, column, mean in zip(
        rows, columns, neighbors.averages(rows, columns, k, damping), strict=True
    ):
        voters = [
            (s, v) for s, v in zip(alike[row], gapped[:, column], strict=True) if s > 0 and v == v
        ]
        voters = sorted(voters, reverse=True)[:k]
        weight = sum(s for s, _ in voters) + damping
        assert mean == pytest.approx(sum(s * v for s, v in voters) / (weight or 1), abs=1e-4)


def test_best_unseen_and_closest_own():
    matrix, gapped = random_matrix(3)
    scores = np.random.default_rng(0).normal(size=(14, 11)).astype(np.float32)
    lists = ranking.best_unseen(lambda users: scores[users], matrix, np.arange(14), 6)[0]
    for user, items in enumerate(lists):
        unseen = [item for item in np.argsort(-scores[user]) if np.isnan(gapped[user, item])]
        assert items.tolist() == (unseen + [-1] * 6)[:6]
    users, items = np.divmod(np.arange(14 * 11), 11)
    closest = ranking.closest_own(lambda some: scores[some], matrix, users, items)
    alike = np.where(np.isnan(gapped[users]), 0, scores[items])
    assert (closest == np.where(alike.max(axis=1) > 0, alike.argmax(axis=1), -1)).all()


def test_quality_by_hand():
    wanted = csr_array(np.array([[1, 0, 0, 1, 1], [0, 0, 0, 0, 1]]))
    precision, recall, ndcg = ranking.quality(np.array([[1, 3], [0, -1]]), wanted, 2)
    assert (precision, recall) == pytest.approx((1 / 4, 1 / 6))
    assert ndcg == pytest.approx(0.5 * (1 / np.log2(3)) / (1 + 1 / np.log2(3)))


@pytest.mark.parametrize("work", [[], [5], [10**7], [1, 10**7, 1], [1000] * 5000])
def test_jobs_cover_every_row_once(work):
    rows = list(range(len(work)))
    assert [row for job in jobs_by_work(np.array(work)) for row in rows[job]] == rows
