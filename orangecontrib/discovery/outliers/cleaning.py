"""Removing and relabelling rows: by the user's marks, and as a preprocessor of training data."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Table, Variable
from Orange.preprocess import Preprocess

from ..core.columns import all_columns
from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.stored import Stored
from ..core.wording import listed
from .finding import JUDGES, Exceptions, find_exceptions
from .identity import row_keys

KEEP, REMOVE, RELABEL = ACTIONS = ("keep", "remove", "relabel")
UNMARKED = -1

#: By the row's key as text: [action], or [RELABEL, the new class's name or the new number].
Marks = dict[str, list[Any]]


def mark_keys(found: Exceptions, progress: Progress = silent) -> np.ndarray:
    """Return a key per row, from all its columns. It differs with the choice of the target."""
    data = found.study.data
    return row_keys(data, [*all_columns(data.domain), found.study.variable], progress)


def key_text(key: int) -> str:
    """Return one of `mark_keys` as workflows store it."""
    return f"{key:016x}"


class Decisions(NamedTuple):
    """Per row, an index into ACTIONS or UNMARKED, and the target that it is relabelled to."""

    actions: np.ndarray
    targets: np.ndarray
    unmatched: list[str]  # the keys of marks that fit no row, or name a class that is gone


def match_marks(marks: Marks, keys: np.ndarray, variable: Variable) -> Decisions:
    """Return what the marks say of the rows that have these keys."""
    codes = {label: code for code, label in enumerate(getattr(variable, "values", ()))}
    entries = [(0, UNMARKED, np.nan)]  # so that every search has somewhere to land
    for text, (action, *new) in marks.items():
        target = np.nan if not new else codes.get(new[0]) if variable.is_discrete else new[0]
        if isinstance(target, int | float):
            entries.append((int(text, 16), ACTIONS.index(action), target))
    known, actions, targets = zip(*sorted(entries), strict=True)
    marked = np.array(known, np.uint64)
    places = marked.searchsorted(keys, "right") - 1
    places[marked[places] != keys] = 0
    matched = set(map(key_text, marked[np.unique(places)].tolist()))
    unmatched = [text for text in marks if text not in matched]
    return Decisions(np.array(actions)[places], np.array(targets)[places], unmatched)


def decide(found: Exceptions, action: str, marked: Decisions | None = None) -> Decisions:
    """Return the marks, with `action` for the exceptions that have none."""
    if action not in ACTIONS:
        raise InputError(f"action must be one of {listed(ACTIONS)}, not {action!r}.")
    actions, targets = np.where(found.flagged, ACTIONS.index(action), UNMARKED), found.alternative
    if marked is not None:
        by_user = marked.actions != UNMARKED
        actions = np.where(by_user, marked.actions, actions)
        targets = np.where(by_user, marked.targets, targets)
    return Decisions(actions, targets, [])


def cleaned(found: Exceptions, action: str = REMOVE, marked: Decisions | None = None) -> Table:
    """Return a copy of the data with its exceptions removed, relabelled or kept."""
    actions, targets, _ = decide(found, action, marked)
    data, variable = found.study.data, found.study.variable
    if (relabelled := actions == ACTIONS.index(RELABEL)).any():
        column = np.where(relabelled, targets, data.get_column(variable))
        data, index = data.copy(), data.domain.index(variable)
        with data.unlocked():
            data[:, index] = column[:, None]
    table = data[np.flatnonzero(actions != ACTIONS.index(REMOVE))]
    table.name = found.study.data.name
    return table


class CleanExceptions(Stored, Preprocess, package=__package__):
    """Finds the exceptions of whatever table it gets, and removes or relabels them.

    As Test and Score's preprocessor it gets training folds only, so test rows are neither dropped
    nor consulted. A `threshold` of None lets each table set its own. `find_exceptions` describes
    the other arguments.
    """

    def __init__(
        self,
        action: str = REMOVE,
        threshold: float | None = None,
        learners: Sequence[Learner] = (),
        method: str = JUDGES,
        column: str | None = None,
        random_state: int = 0,
    ) -> None:
        self.action, self.threshold, self.learners = action, threshold, tuple(learners)
        self.method, self.column, self.random_state = method, column, random_state

    def __call__(self, data: Table) -> Table:
        found = find_exceptions(data, self.learners, self.method, self.column, self.random_state)
        if self.threshold is not None:
            found = replace(found, threshold=self.threshold)
        return cleaned(found, self.action)
