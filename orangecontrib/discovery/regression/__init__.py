"""Least squares with its tests, polynomial features, and series as rows of their last values."""

from .lags import Lagged, lag_features
from .model import Power, RegressionModel, Term, with_powers
from .report import RegressionReport, regression_report

__all__ = [
    "Lagged",
    "Power",
    "RegressionModel",
    "RegressionReport",
    "Term",
    "lag_features",
    "regression_report",
    "with_powers",
]
