"""What several models predict for each row, without ever having seen that row."""

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table

from ..core.errors import InputError
from ..core.literals import Grid
from ..core.progress import Progress, span, step
from ..subgroups.committee import N_FOLDS, Committee, as_prediction, deal_folds
from ..subgroups.random_rules import count_classes
from ..subgroups.study import Study
from .ridge import kernel_judge, linear_judge
from .space import Points

_SHARE_TO_LOG_ODDS = 4.0  # the slope of the log-odds at one half
_LEAST_PROBABILITY = 0.01


class Opinion(NamedTuple):
    """A judge's `values` per row: support for each class on the scale of log-odds, or a number.

    `trust` is its share of the say before the data is heard.
    """

    judge: str
    values: np.ndarray
    trust: float = 1.0


def own_judges(
    study: Study, rows: np.ndarray, points: Points, random_state: int, progress: Progress
) -> list[Opinion]:
    """Return the opinions of three unlike models on `rows` of the study, which lie at `points`."""
    values, n_classes = study.values[rows], count_classes(study.variable)
    if n_classes:
        targets, middle, scale = np.eye(n_classes)[values.astype(np.intp)], 0, _SHARE_TO_LOG_ODDS
    else:
        values, scale = tamed(values), 1
        middle = np.median(values)
        targets = values[:, None] - middle
    grid = Grid(study.matrix[rows], study.n_values, progress=span(progress, 0, 0.05))
    committee = Committee(
        grid,
        values,
        n_classes,
        np.ones(len(rows)),
        random_state=random_state,
        progress=span(progress, 0.05, 0.5),
    )
    linear = linear_judge(points, targets, span(progress, 0.5, 0.6))
    smooth = kernel_judge(points, targets, span(progress, 0.6, 1))
    return [
        Opinion("Random Rules", _as_support(as_prediction(committee.out_of_bag))),
        Opinion("Linear model", middle + scale * linear),
        Opinion("Similar rows", middle + scale * smooth, trust=2.0),
    ]


def tamed(values: np.ndarray) -> np.ndarray:
    """Pull in wild numbers, so that one slip of the decimal point does not mislead the judges."""
    ordered, n_outer = np.sort(values), len(values) // 50 + 1
    low, high = ordered[n_outer], ordered[-1 - n_outer]
    return np.clip(values, 2 * low - high, 2 * high - low) if high > low else values


def _as_support(predicted: np.ndarray) -> np.ndarray:
    return predicted if predicted.shape[1] == 1 else np.log(predicted + _LEAST_PROBABILITY)


def given_judges(
    study: Study,
    rows: np.ndarray,
    learners: Sequence[Learner],
    random_state: int,
    progress: Progress,
) -> list[Opinion]:
    """Return the opinions of Orange's learners, by cross-validation."""
    metas = [meta for meta in study.data.domain.metas if meta != study.variable]
    data = study.data[np.flatnonzero(study.usable)[rows]]
    data = data.transform(Domain(study.features, study.variable, metas))
    folds = deal_folds(study.values[rows], np.random.default_rng(random_state))
    opinions = []
    for number, learner in enumerate(learners):
        predicted = np.empty((len(rows), count_classes(study.variable) or 1))
        for fold in range(N_FOLDS):
            step(progress, number, len(learners))(fold / N_FOLDS)
            predicted[folds == fold] = _predict(learner, data[folds != fold], data[folds == fold])
        opinions.append(Opinion(learner.name, _as_support(predicted)))
    return opinions


def _predict(learner: Learner, seen: Table, unseen: Table) -> np.ndarray:
    try:
        model = deepcopy(learner)(seen)  # other widgets may be using the same learner
        numeric = seen.domain.class_var.is_continuous
        predicted = model(unseen)[:, None] if numeric else model(unseen, model.Probs)
    except MemoryError:
        raise
    except Exception as error:  # any learner can be connected, and they raise all kinds
        raise InputError(
            f"'{learner.name}' cannot judge this data: {str(error).rstrip('.')}. Disconnect it."
        ) from error
    if not np.isfinite(predicted).all():
        raise InputError(f"'{learner.name}' gives no prediction for some rows. Disconnect it.")
    return predicted
