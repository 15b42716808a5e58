"""Exploratory clustering: groups in mixed data, with no distance and no number to choose."""

from .describe import Cluster, clusters_table, describe_clusters
from .explore import Exploration, explore_clusters

__all__ = ["Cluster", "Exploration", "clusters_table", "describe_clusters", "explore_clusters"]
