"""What the widget does in the background."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
from Orange.base import Learner, Model
from Orange.classification import NaiveBayesLearner
from Orange.data import Domain, Table, Variable

from ....core.errors import InputError
from ....core.progress import Progress, span
from ....core.wording import counted, listed
from ....nomogram import (
    AdditiveLearner,
    Bootstrap,
    Nomogram,
    NotAdditiveError,
    Scales,
    Validation,
    contrasts,
    contributions_table,
    cross_validate,
    points_table,
)
from ....nomogram.learner import fitted, with_target
from ....nomogram.tables import Contrast
from .cases import Cases

KINDS = [
    ("Regression", "Logistic regression for classes, linear regression for a number."),
    ("Smooth curves", "Regression in which a number's effect may bend, where the data shows it."),
    ("Naive Bayes", "Each variable's evidence on its own, with numbers cut into four intervals."),
]
_SAME_MODEL = 0.03  # of the outcome's range; learners such as SGD differ from run to run


def own_learner(kind: int) -> Learner:
    """Return the learner of one of the `KINDS`."""
    return NaiveBayesLearner() if kind == 2 else AdditiveLearner(smooth=kind == 1)


class Job(NamedTuple):
    """`spare` stands in for a connected model or learner that turns out not to be additive."""

    data: Table
    target: Variable | None
    model: Model | None
    learner: Learner | None
    spare: Learner | None


class Built(NamedTuple):
    """`training` has the rows to refit the learner on; `refusal` is why the spare was used."""

    nomogram: Nomogram
    learner: Learner | None
    training: Table | None
    notes: list[str]
    refusal: str = ""


def build(job: Job, progress: Progress) -> Built:
    """Fit a model unless there is one, and make its nomogram."""
    try:
        if job.model is not None:
            nomogram = Nomogram(job.model, job.data, progress)
            return Built(nomogram, job.learner, None, nomogram.notes)
        training, notes = _training(job.data, job.target)
        if isinstance(job.learner, NaiveBayesLearner) and training.domain.has_continuous_class:
            raise InputError("Naive Bayes needs a categorical target. Choose another model.")
        model = fitted(deepcopy(job.learner), training, span(progress, 0, 0.7))
        nomogram = Nomogram(model, training, span(progress, 0.7, 1))
        notes += [*getattr(model, "notes", ()), *nomogram.notes]
        return Built(nomogram, job.learner, training, notes)
    except NotAdditiveError as error:
        if job.spare is None:
            raise
        own = Job(job.data, job.target, None, job.spare, None)
        return build(own, progress)._replace(refusal=error.reason)


def _training(data: Table, target: Variable | None) -> tuple[Table, list[str]]:
    if target is None:
        raise InputError("The data has no categorical or numeric column to use as the target.")
    domain = data.domain
    if domain.class_vars != (target,):
        features = [variable for variable in domain.attributes if variable != target]
        metas = [variable for variable in (*domain.class_vars, *domain.metas) if variable != target]
        data = data.transform(Domain(features, target, metas))
    return with_target(data)


def read(
    nomogram: Nomogram, data: Table, instances: Table | None, _: Progress
) -> tuple[Cases, str]:
    """Return the rows to step through, and why the instances cannot be used, if so."""
    problem = ""
    Scales(nomogram)  # measures every effect, which the window would otherwise wait for
    if instances is not None and len(instances):
        try:
            values = nomogram.read(instances)
            nomogram.check(instances, values)
            return Cases.of(nomogram, instances, values), _new_labels(nomogram, instances)
        except InputError as error:
            problem = f"The instances cannot be shown. {error}"
    values = nomogram.values if len(nomogram.values) == len(data) else nomogram.read(data)
    return Cases.of(nomogram, data, values), problem


def _new_labels(nomogram: Nomogram, instances: Table) -> str:
    names = nomogram.with_new_labels(instances)
    if not names:
        return ""
    return (
        f"Values of the instances that the model has not seen count as unknown, in {listed(names)}."
    )


def check(nomogram: Nomogram, values: np.ndarray, _: Progress) -> bool:
    """Tell whether the scales equal the model at the rows shown, which may be unlike any data."""
    try:
        nomogram.check(nomogram.probe.table(values), values)
    except NotAdditiveError:
        return False
    return True


def tabulate(
    scales: Scales, rows: Table, bootstrap: Bootstrap | None, progress: Progress
) -> tuple[Table, Table, list[Contrast]]:
    """Return the contributions, the scoring table and the odds ratios."""
    contributions = contributions_table(scales, rows, span(progress, 0, 0.6))
    points = points_table(scales, bootstrap)
    progress(0.8)
    return contributions, points, contrasts(scales, bootstrap)


def validate(
    built: Built, data: Table, target: Variable | None, progress: Progress
) -> tuple[Table, Validation] | str:
    """Return the rows to refit on and their cross-validation, or why there can be none."""
    nomogram, training = built.nomogram, built.training
    try:
        if training is None:
            training = _training(data, target)[0]
            refit = Nomogram(fitted(deepcopy(built.learner), training, progress), training)
            ours, theirs = nomogram.predict(training), refit.predict(training)
            allowed = _SAME_MODEL * (np.nanmax(ours) - np.nanmin(ours))
            if ours.shape != theirs.shape or not np.nanmean(np.abs(ours - theirs)) <= allowed:
                raise InputError("On this data the learner does not give the connected model.")
        return training, cross_validate(built.learner, training, progress_callback=progress)
    except InputError as error:
        return f"There are no intervals and no validation. {error}"


def resample(
    built: Built, training: Table, n_refits: int, progress: Progress
) -> tuple[Bootstrap | None, str]:
    """Return the refits, and what went wrong with them."""
    try:
        bootstrap = Bootstrap(built.nomogram, built.learner, training, n_refits, 0, progress)
    except InputError as error:
        return None, f"There are no intervals. {error}"
    if not bootstrap.n_failed:
        return bootstrap, ""
    return bootstrap, (
        f"The intervals leave out {counted(bootstrap.n_failed, 'resample')} that lacked a class "
        "or could not be fitted."
    )
