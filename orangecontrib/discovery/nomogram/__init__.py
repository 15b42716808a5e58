"""Nomograms: an additive model as one scale per variable, whose points add up to its prediction."""

from .additivity import NotAdditiveError
from .bootstrap import Bootstrap
from .learner import AdditiveLearner, AdditiveModel
from .nomogram import Nomogram
from .scales import Scales
from .tables import contrasts, contributions_table, points_table
from .validation import Validation, cross_validate

__all__ = [
    "AdditiveLearner",
    "AdditiveModel",
    "Bootstrap",
    "Nomogram",
    "NotAdditiveError",
    "Scales",
    "Validation",
    "contrasts",
    "contributions_table",
    "cross_validate",
    "points_table",
]
