"""Links: how a model turns its totals into a prediction.

Totals are rows x 1 for a number or two classes, and rows x classes for more.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

Function = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Link:
    """`probabilities` is None where the total itself is the result: a number, or a score."""

    #: The classes that the model knows, as indices into the target's values.
    classes: tuple[int, ...] = ()
    probabilities: Function | None = None
    #: With a total per class, a class's probability is its share of these weights.
    weight: Function | None = None
    is_log_odds: bool = False


def logistic(classes: tuple[int, ...]) -> Link:
    """Return the link of logistic regression and naive Bayes."""
    if len(classes) == 2:
        return Link(classes, lambda totals: expit(totals * [-1, 1]), is_log_odds=True)
    return Link(classes, lambda totals: softmax(totals, axis=1), np.exp, is_log_odds=True)


def one_against_rest(classes: tuple[int, ...], weight: Function) -> Link:
    """Return the link that gives each class a probability of its own, and then normalises."""

    def shares(totals: np.ndarray) -> np.ndarray:
        weights = weight(totals * [-1, 1] if len(classes) == 2 else totals)
        weights[weights.sum(axis=1) == 0] = 1
        return weights / weights.sum(axis=1, keepdims=True)

    return Link(classes, shares, weight)


def platt(classes: tuple[int, ...], slope: float, offset: float) -> Link:
    """Return a two-class SVM's link: Platt's sigmoid, then libsvm's pairwise coupling.

    The coupling (Wu, Lin and Weng, 2004) stops early, up to 0.004 away from the sigmoid.
    """

    def coupled(totals: np.ndarray) -> np.ndarray:
        first = np.clip(expit(slope * totals[:, 0] - offset), 1e-7, 1 - 1e-7)
        root = np.column_stack([1 - first, -first])  # the matrix Q is its outer product
        shares = np.full(root.shape, 0.5)
        for _ in range(100):
            residual = (root * shares).sum(axis=1, keepdims=True)
            moving = np.abs(root * residual - residual**2).max(axis=1) >= 0.0025
            if not moving.any():
                break
            for side in (0, 1):
                residual = (root * shares).sum(axis=1)
                change = (residual - root[:, side]) * residual / root[:, side] ** 2
                shares[moving, side] += change[moving]
                shares /= shares.sum(axis=1, keepdims=True)
        return np.where(np.isnan(totals), np.nan, shares)

    return Link(classes, coupled)
