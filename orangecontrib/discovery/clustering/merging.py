"""From similarities to clusters, and the number of clusters at which merging stops helping.

A good cluster splits each of its rows' similarities into high ones, inside, and low ones, outside.
Variability is the spread of the similarities about those two means, as a share of their spread
about one mean.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from scipy.spatial.distance import squareform

from ..core.blas import serial_blas
from ..core.progress import Progress, silent

MAX_CLUSTERS = 20
_MAX_MOVES = 20


class Solution(NamedTuple):
    """`labels` number the clusters from the largest. `variability` has a value for each layer."""

    labels: np.ndarray
    variability: tuple[float, ...]
    silhouette: float
    cohesion: np.ndarray  # the mean similarity within each cluster


@serial_blas()
def solutions(
    layers: Sequence[np.ndarray], similarity: np.ndarray, progress: Progress = silent
) -> tuple[dict[int, Solution], np.ndarray]:
    """Return a solution for each number of clusters, and an order with similar rows together."""
    # The root of the share of rules that part two rows is a Euclidean distance, as Ward needs.
    tree = linkage(np.sqrt(1 - squareform(similarity, checks=False)), "ward")
    spreads = [layer.var(axis=1, dtype=float).sum() * len(layer) for layer in layers]
    found: dict[int, Solution] = {}
    most = min(MAX_CLUSTERS, max(2, len(similarity) // 2))
    for count in range(2, most + 1):
        progress(count / most)
        labels = fcluster(tree, count, "maxclust") - 1
        if labels.max() == 0 or labels.max() + 1 in found:  # equal rows cannot be parted
            continue
        labels = _settle(similarity, labels)
        variability = [
            1 - _explained(layer, labels) / spread if spread else 1.0
            for layer, spread in zip(layers, spreads, strict=True)
        ]
        means = _means(similarity, labels)
        found[int(labels.max()) + 1] = Solution(
            labels, tuple(variability), _silhouette(means, labels), _cohesion(means, labels)
        )
    return found, leaves_list(tree)


def propose(found: dict[int, Solution]) -> int:
    """Return the number of clusters from which merging cannot lower every layer's variability.

    Variability is apt to merge two distinct clusters that are both far from all the others, so
    such a merge is undone if it lowered the silhouette.
    """
    counts = sorted(found)
    at = int(np.argmin([found[count].variability for count in counts], axis=0).max())
    while at + 1 < len(counts) and found[counts[at + 1]].silhouette > found[counts[at]].silhouette:
        at += 1
    return counts[at]


def nearest(means: np.ndarray, cohesion: np.ndarray) -> np.ndarray:
    """Return the cluster with the nearest centre, from rows' mean similarities to each cluster."""
    return (2 * means - cohesion).argmax(axis=1)


def _means(similarity: np.ndarray, labels: np.ndarray) -> np.ndarray:
    members = np.eye(labels.max() + 1, dtype=similarity.dtype)[labels]
    return (similarity @ members).astype(float) / np.bincount(labels)


def _cohesion(means: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.bincount(labels, means[np.arange(len(labels)), labels]) / np.bincount(labels)


def _settle(similarity: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Move the rows that an early merge misplaced, and number the clusters by size."""
    for _ in range(_MAX_MOVES):
        means = _means(similarity, labels)
        moved = nearest(means, _cohesion(means, labels))
        if (moved == labels).all() or len(np.unique(moved)) <= labels.max():
            break
        labels = moved
    return np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels]


def _explained(similarity: np.ndarray, labels: np.ndarray) -> float:
    """Return the sum of squares between each row's similarities inside and outside its cluster."""
    n_rows, sizes = len(labels), np.bincount(labels)[labels]
    inside = _means(similarity, labels)[np.arange(n_rows), labels]
    excess = inside - similarity.mean(axis=1, dtype=float)
    return float((excess**2 * sizes * n_rows / (n_rows - sizes)).sum())


def _silhouette(means: np.ndarray, labels: np.ndarray) -> float:
    own, sizes = (np.arange(len(labels)), labels), np.bincount(labels)[labels]
    distances = 1 - means
    inside = distances[own] * sizes / np.maximum(sizes - 1, 1)
    distances[own] = np.inf
    outside = distances.min(axis=1)
    return float(np.mean((sizes > 1) * (outside - inside) / np.maximum(outside, inside).clip(1e-9)))
