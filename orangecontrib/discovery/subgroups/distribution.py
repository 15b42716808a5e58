"""How a feature is distributed among positives and negatives, inside and outside a subgroup."""

from typing import NamedTuple

import numpy as np
from Orange.data import Variable

from ..core.columns import values_of
from .rules import Rule
from .study import Study


class Distribution(NamedTuple):
    """`counts` is (4, bins): all positives, the subgroup's, all negatives, the subgroup's."""

    variable: Variable
    edges: np.ndarray
    counts: np.ndarray
    n_unknown: int


def distribution(study: Study, rule: Rule, variable: Variable) -> Distribution:
    """Count the rows in a bin per category, or in about twenty bins of a round width."""
    values = values_of(study.data, variable)[study.usable]
    known = np.isfinite(values)
    if variable.is_discrete:
        edges = np.arange(max(len(variable.values), 1) + 1) - 0.5
    else:
        edges = _edges(values[known] if known.any() else np.zeros(1))
    positive, covered = study.goal(rule.target).masses.positive, study.mask(rule.conditions)
    counts = [
        np.histogram(values[rows & known], edges, weights=study.weight[rows & known])[0]
        for rows in (positive, positive & covered, ~positive, ~positive & covered)
    ]
    return Distribution(variable, edges, np.array(counts), int((~known).sum()))


def _edges(values: np.ndarray) -> np.ndarray:
    low, high = values.min(), values.max()
    if high - low <= 1e-9 * abs(high):
        return np.array([low, high]) + np.array([-0.5, 0.5]) * max(1, 1e-6 * abs(high))
    if high - low <= 30 and (values == np.round(values)).all():
        return np.arange(low - 0.5, high + 1)
    rough = (high - low) / 30
    unit = 10.0 ** np.floor(np.log10(rough))
    width = next(unit * multiple for multiple in (1, 2, 5, 10, 20) if unit * multiple >= rough)
    # The shift keeps a value such as 0.6 out of the bin that ends at 0.6000000000000001.
    return (np.arange(np.floor(low / width), np.floor(high / width + 1e-6) + 2) - 1e-9) * width
