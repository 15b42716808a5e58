"""R ≈ user bias + item bias + P Qᵀ, on standardised ratings, and the biases alone as a baseline."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from .matrix import batches, popularity, sizes, with_values

_NOISE = 0.4  # the share of the ratings' variance that folding in puts down to chance
_USER_DAMPING, _ITEM_DAMPING = 15, 10


class Factors(NamedTuple):
    """A row of `users` (P) and `items` (Q), and a bias, for each user and item."""

    users: np.ndarray
    items: np.ndarray
    user_biases: np.ndarray
    item_biases: np.ndarray

    @classmethod
    def unbiased(cls, users: np.ndarray, items: np.ndarray) -> "Factors":
        """Return factors whose biases are 0."""
        return cls(users, items, np.zeros(len(users), np.float32), np.zeros(len(items), np.float32))

    def predict(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Return a value per pair. If the user or item is -1, only the other's bias counts."""
        values = np.empty(len(users))
        for part in batches(len(users), self.users.shape[1]):
            values[part] = np.einsum("ij,ij->i", self.users[users[part]], self.items[items[part]])
        values[(users < 0) | (items < 0)] = 0
        values += np.where(users < 0, 0, self.user_biases[users])
        return values + np.where(items < 0, 0, self.item_biases[items])

    def scores(self, users: np.ndarray) -> np.ndarray:
        """Return these users' values for all items, without the users' own biases."""
        scores = self.users[users] @ self.items.T
        scores += self.item_biases
        return scores

    def with_row(self, factors: np.ndarray, bias: float = 0.0) -> "Factors":
        """Return a copy with one more user."""
        return self._replace(
            users=np.vstack([self.users, factors], dtype=np.float32),
            user_biases=np.append(self.user_biases, np.float32(bias)),
        )

    def folded_in(self, items: np.ndarray, ratings: np.ndarray) -> "Factors":
        """Add the likeliest user with these ratings, taking users to vary as the known ones do."""
        known = np.column_stack([self.user_biases, self.users]).astype(float)
        mean = known.mean(axis=0)
        spread = (known - mean).T @ (known - mean) / len(known)
        design = np.column_stack([np.ones(len(items)), self.items[items]])
        surprise = ratings - self.item_biases[items] - design @ mean
        system = spread @ design.T @ design + _NOISE * np.eye(len(mean))
        row = mean + np.linalg.solve(system, spread @ design.T @ surprise)
        return self.with_row(row[1:], row[0])


#: Called after each epoch with the factors, and their share in the estimate so far.
Watch = Callable[[Factors, float], object]


def fit_biases(ratings: csr_array) -> Factors:
    """Fit the biases alone, damped as if each had further ratings at the mean (Koren, 2010)."""
    rated = with_values(ratings, 1)
    user_sums, item_sums = ratings.sum(axis=1), ratings.sum(axis=0)
    user_counts, item_counts = sizes(ratings) + _USER_DAMPING, popularity(ratings) + _ITEM_DAMPING
    users, by_item = np.zeros(ratings.shape[0], np.float32), rated.T
    for _ in range(10):
        items = ((item_sums - by_item @ users) / item_counts).astype(np.float32)
        users = ((user_sums - rated @ items) / user_counts).astype(np.float32)
    p, q = (np.zeros((n, 0), np.float32) for n in ratings.shape)
    return Factors(p, q, users, items)


def with_user_bias(biases: Factors, items: np.ndarray, ratings: np.ndarray) -> Factors:
    """Add a user to the result of `fit_biases`."""
    bias = (ratings - biases.item_biases[items]).sum() / (len(items) + _USER_DAMPING)
    return biases.with_row(np.zeros(0), bias)


def principal(p: np.ndarray, q: np.ndarray, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the best factors for P Qᵀ, up to this rank: uncorrelated, the strongest first."""

    def root(factors: np.ndarray) -> np.ndarray:
        strengths, axes = np.linalg.eigh((factors.T @ factors).astype(float))
        return axes * np.sqrt(np.maximum(strengths, 0))

    p_root, q_root = root(p), root(q)
    left, strengths, right = np.linalg.svd(p_root.T @ q_root)
    rank = max(1, min(rank, int((strengths > 1e-3 * strengths[0]).sum())))
    scale = np.where(strengths > 0, strengths, np.inf)[:rank] ** -0.5
    for_p, for_q = q_root @ right[:rank].T * scale, p_root @ left[:, :rank] * scale
    return p @ for_p.astype(np.float32), q @ for_q.astype(np.float32)
