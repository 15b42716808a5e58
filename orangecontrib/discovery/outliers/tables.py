"""The result as Orange tables."""

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.data.util import get_unique_names
from scipy.sparse import issparse

from ..subgroups.committee import dense
from .cleaning import ACTIONS, UNMARKED, Decisions
from .finding import Exceptions
from .space import centre, distances


def with_scores(found: Exceptions, marked: Decisions | None = None) -> Table:
    """Return the data with metas for the score, the flag, the suggestion, twins and marks.

    They have no formula for other rows, since each value comes from leaving its row out.
    """
    data, target = found.study.data, found.study.variable
    titles = ["Exception score", "Exception", f"Suggested {target.name}", "Conflicts", "Mark"]
    score, flag, suggested, conflicts, mark = get_unique_names(data.domain, titles)
    columns = {
        ContinuousVariable(score): found.scores,
        DiscreteVariable(flag, ("No", "Yes")): np.where(found.study.usable, found.flagged, np.nan),
        target.copy(None, name=suggested): found.suggested,
        ContinuousVariable(conflicts, number_of_decimals=0): found.n_conflicts,
    }
    if marked is not None:
        actions = np.where(marked.actions == UNMARKED, np.nan, marked.actions)
        columns[DiscreteVariable(mark, ACTIONS)] = actions
    domain = data.domain
    table = data.transform(Domain(domain.attributes, domain.class_vars, (*domain.metas, *columns)))
    old = dense(data.metas) if issparse(data.metas) else data.metas
    with table.unlocked_reference():
        table.metas = np.column_stack([old, *columns.values()]).astype(object)
    table.name = data.name
    return table


def prototypes(found: Exceptions, count: int = 3) -> Table:
    """Return the most typical rows of each class, or of each third of a numeric target.

    Among the half of a class that fits it best, they are the rows nearest to that half's centre.
    """
    study = found.study
    values, expected = study.values, found.expected[study.usable]
    if study.variable.is_discrete:
        groups, fit = values, expected[np.arange(len(values)), values.astype(np.intp)]
    else:
        groups = np.quantile(values, [1 / 3, 2 / 3]).searchsorted(values)
        fit = -np.abs(values - expected[:, 0])
    chosen, ordinary = [], ~found.flagged[study.usable]
    for group in np.unique(groups[ordinary]):
        rows = np.flatnonzero((groups == group) & ordinary)
        rows = rows[fit[rows] >= np.median(fit[rows])]
        points = found.points[rows]
        chosen += rows[
            np.argsort(distances(points, centre(points)), kind="stable")[:count]
        ].tolist()
    table = study.data[np.flatnonzero(study.usable)[chosen]]
    table.name = "Prototypes"
    return table
