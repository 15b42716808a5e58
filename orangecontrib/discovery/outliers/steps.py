"""The saturation filter on a table: each class against the rest, with every step in words."""

from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.literals import IDENTIFIERS
from ..core.progress import Progress, span, step
from ..subgroups.handbook import column_literals, truth_table
from ..subgroups.rules import wording
from ..subgroups.study import Study
from .saturation import MAX_LITERALS, MAX_ROWS, MIN_CLASS, saturate, threshold_for


class Step(NamedTuple):
    """One round for the class `target`: the literals needed, and the heaviest row of the data."""

    target: str
    literals: list[str]
    row: int
    weight: float
    reasons: list[str]
    removed: bool


def check_size(study: Study) -> None:
    """Refuse what the filter cannot take."""
    if study.variable.is_continuous:
        raise InputError(
            "The saturation filter needs classes. Use the judges, or discretize the target."
        )
    if len(study.values) > MAX_ROWS:
        raise InputError(
            f"The saturation filter compares all pairs of rows, so it takes at most {MAX_ROWS:,} "
            f"rows, not {len(study.values):,}. Use the judges, or sample the data."
        )


def filter_by_saturation(
    study: Study, order: np.ndarray, progress: Progress
) -> tuple[np.ndarray, float, list[Step]]:
    """Return the weights of the study's rows, the threshold and the steps. `order` breaks ties."""
    counts = np.bincount(study.values.astype(np.intp))
    classes = [label for label in np.argsort(counts, kind="stable") if counts[label] >= MIN_CLASS]
    threshold = threshold_for(counts[classes[0]] if classes else 0)
    if len(classes) == 2 == np.count_nonzero(counts):
        classes.pop()  # the second class against the first is the same task
    scores, steps, in_data = np.zeros(len(order)), [], np.flatnonzero(study.usable)
    for number, label in enumerate(classes):
        rows, report = order[scores[order] <= threshold], step(progress, number, len(classes))
        labels = study.values[rows].astype(np.intp)
        names, holds = _relevant_literals(study, rows, labels == label, span(report, 0, 0.1))
        weights, rounds = saturate(
            holds, labels == label, counts[labels] >= MIN_CLASS, threshold, span(report, 0.1, 1)
        )
        scores[rows] = np.maximum(scores[rows], weights)
        steps += [
            Step(
                study.variable.values[label],
                [names[literal] for literal in cover],
                int(in_data[rows[row]]),
                weight,
                [names[literal] for literal in reasons],
                bool(removed),
            )
            for cover, row, weight, reasons, removed in rounds
        ]
    return scores, threshold, steps


def _relevant_literals(
    study: Study, rows: np.ndarray, positive: np.ndarray, progress: Progress
) -> tuple[list[str], np.ndarray]:
    grid, literals = study.grid(), []
    for column in np.flatnonzero(grid.arrays.kinds != IDENTIFIERS):
        progress(0)
        categorical = study.features[column].is_discrete
        literals += column_literals(column, grid.values(column)[rows], categorical, positive)
        if len(literals) > MAX_LITERALS:
            raise InputError(
                f"The data gives more than {MAX_LITERALS:,} literals, the saturation filter's "
                "limit. Use the judges, or choose fewer columns with Rank."
            )
    table = truth_table(literals, positive, progress)
    relevant = np.flatnonzero(table.overshadowed_by < 0)
    names = [wording([study.condition(table.literals[index])]) for index in relevant]
    return names, table.holds[relevant]
