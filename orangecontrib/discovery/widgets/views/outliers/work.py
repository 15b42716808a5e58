"""What Exceptions does in the background."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.base import Learner
from Orange.data import Table

from ....core.progress import Progress, span
from ....outliers import Exceptions, cleaned, find_exceptions, prototypes, with_scores
from ....outliers.cleaning import ACTIONS, RELABEL, Marks, decide, mark_keys, match_marks
from ...common.selection import select_rows


class Judged(NamedTuple):
    """The result, with what the view needs of it. All but `ranking` have a value per row."""

    found: Exceptions
    ranking: np.ndarray
    alternative: np.ndarray
    keys: np.ndarray
    single_keys: np.ndarray  # identical rows share their marks, but are selected one by one


class Tables(NamedTuple):
    """The outputs, by the names of their signals, and what the marks did."""

    outputs: dict[str, Table | None]
    n_removed: int
    n_relabelled: int
    unmatched: list[str]


def judge(
    data: Table, learners: Sequence[Learner], method: str, column: str | None, progress: Progress
) -> Judged:
    found = find_exceptions(data, learners, method, column, 0, span(progress, 0, 0.98))
    keys = mark_keys(found, span(progress, 0.98, 1))
    earlier = pd.Series(keys).groupby(keys).cumcount().to_numpy(np.uint64)
    return Judged(found, found.ranking, found.alternative, keys, keys + earlier)


def make_tables(
    judged: Judged,
    marks: Marks,
    action: str,
    n_prototypes: int,
    selected: np.ndarray,
    progress: Progress,
) -> Tables:
    found, data = judged.found, judged.found.study.data
    marked = match_marks(marks, judged.keys, found.study.variable)
    scored, worst = with_scores(found, marked), judged.ranking[: found.flagged.sum()]
    progress(0.3)
    chosen, annotated = select_rows(data, np.isin(np.arange(len(data)), selected), scored)
    outputs = {
        "exceptions": scored[worst] if len(worst) else None,
        "cleaned_data": (clean := cleaned(found, action, marked)),
        "annotated_data": annotated,
        "prototypes": prototypes(found, n_prototypes),
        "selected_data": chosen,
    }
    n_relabelled = int((decide(found, action, marked).actions == ACTIONS.index(RELABEL)).sum())
    return Tables(outputs, len(data) - len(clean), n_relabelled, marked.unmatched)
