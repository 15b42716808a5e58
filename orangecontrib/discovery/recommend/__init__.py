"""Recommenders: matrix factorisation and neighbourhoods, for ratings, purchases and counts."""

from .curve import Curve, learning_curve, neighbors_curve
from .evaluation import Evaluation, evaluate
from .factorization import MatrixFactorizationLearner, MatrixFactorizationModel
from .ids import Ids
from .layout import Layout
from .model import Recommender, RecommenderLearner
from .neighborhood import NeighborhoodLearner, NeighborhoodModel
from .ratings import Ratings, read_ratings

__all__ = [
    "Curve",
    "Evaluation",
    "Ids",
    "Layout",
    "MatrixFactorizationLearner",
    "MatrixFactorizationModel",
    "NeighborhoodLearner",
    "NeighborhoodModel",
    "Ratings",
    "Recommender",
    "RecommenderLearner",
    "evaluate",
    "learning_curve",
    "neighbors_curve",
    "read_ratings",
]
