"""Ratings with known tastes, and small matrices, for the recommenders' tests."""

import numpy as np
from scipy.sparse import csr_array

from tests.helpers import make_table


def rows(users, items, ratings, **options):
    return make_table("rating", **options, user=list(users), item=list(items), rating=list(ratings))


def planted(n_users=120, n_items=60, share=0.35, noise=0.3, seed=0):
    """Return training and test rows of rank 2. Users pick what they like more often."""
    random = np.random.default_rng(seed)
    truth = random.normal(size=(n_users, 2)) @ random.normal(size=(2, n_items))
    users, items = np.nonzero(random.random(truth.shape) < 2 * share / (1 + np.exp(-2 * truth)))
    ratings = 3 + truth[users, items] + random.normal(0, noise, len(users))
    is_test = random.random(len(users)) < 0.2
    return [rows(users[part], items[part], ratings[part]) for part in (~is_test, is_test)]


def random_matrix(seed, shape=(14, 11), share=0.5):
    """Return normal values in some cells, as a sparse matrix and as a dense one with NaN."""
    random = np.random.default_rng(seed)
    dense = random.normal(size=shape).astype(np.float32)
    cells = tuple(part.astype(np.int32) for part in np.nonzero(random.random(shape) < share))
    gapped = np.full(shape, np.nan)
    gapped[cells] = dense[cells]
    return csr_array((dense[cells], cells), shape), gapped


def rmse(model, test):
    return np.mean((model(test) - test.Y) ** 2) ** 0.5
