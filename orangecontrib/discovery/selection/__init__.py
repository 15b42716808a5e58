"""Choosing features for a learner by a genetic algorithm, a particle swarm or an ant colony."""

from .search import FeatureSearch, SearchResult

__all__ = ["FeatureSearch", "SearchResult"]
