"""The literals of a table, cut down to a size that a person can look through."""

from typing import NamedTuple

import numpy as np

from ..core.literals import IDENTIFIERS
from ..core.progress import Progress, silent
from .handbook import TruthTable, column_literals, truth_table
from .rules import wording
from .study import Study

MAX_ROWS = 1000
MAX_LITERALS = 3000


class Lesson(NamedTuple):
    """A truth table over `rows` of the data, positives first, and the first `n_features`."""

    table: TruthTable
    names: list[str]
    rows: np.ndarray
    n_positives: int
    n_features: int


def literals_lesson(study: Study, target: str, progress: Progress = silent) -> Lesson:
    """Return the truth table of the literals, on evenly spread rows if there are too many."""
    positive = study.goal(target).masses.positive
    rows = np.linspace(0, len(positive) - 1, min(len(positive), MAX_ROWS)).round().astype(int)
    rows = rows[np.argsort(~positive[rows], kind="stable")]
    grid, positive = study.grid(), positive[rows]
    literals: list = []
    n_features = 0
    for column, feature in enumerate(study.features):
        progress(0)
        if grid.arrays.kinds[column] != IDENTIFIERS:
            values = grid.values(column)[rows]
            more = column_literals(
                column, values, feature.is_discrete, positive, study.options.negation
            )
            if literals and len(literals) + len(more) > MAX_LITERALS:
                break
            literals += more
        n_features += 1
    table = truth_table(literals, positive, progress)
    names = [wording([study.condition(bound)]) for bound in table.literals]
    return Lesson(table, names, np.flatnonzero(study.usable)[rows], int(positive.sum()), n_features)
