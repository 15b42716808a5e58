"""The model that a nomogram fits when it is given none."""

from itertools import pairwise
from typing import Any

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Domain, Table

from ..core.columns import row_weights
from ..core.errors import InputError
from ..core.progress import Progress, silent, span
from ..core.stored import Stored
from ..core.wording import counted, listed
from .links import logistic

_PACKAGE = "orangecontrib.discovery.nomogram"
MAX_COEFFICIENTS, MAX_CLASSES = 4_000, 100
MAX_DESIGN_CELLS = 200_000_000


class AdditiveModel(Stored, Model, package=_PACKAGE):
    """A sum of one term per feature, each a natural spline (perhaps a line) or a table.

    `heights[i]` is (knots or categories, and then the unknown value) x totals.
    """

    FIELDS = ("domain", "original_domain", "name", "classes", "intercept", "knots", "heights")
    notes: tuple[str, ...] = ()

    def __init__(
        self,
        domain: Domain,
        classes: tuple[int, ...],
        intercept: np.ndarray,
        knots: list[np.ndarray | None],
        heights: list[np.ndarray],
    ) -> None:
        super().__init__(domain)
        self.classes, self.intercept, self.knots, self.heights = classes, intercept, knots, heights
        self.name = "additive model"

    def term(self, index: int, values: np.ndarray) -> np.ndarray:
        """Return rows x totals for one feature's values."""
        return _term(self.knots[index], self.heights[index], values)

    def data_to_model_domain(self, data: Table, *args: Any, **kwargs: Any) -> Table:
        # Equal domains may still order their categories differently.
        return super().data_to_model_domain(data, *args, **kwargs).transform(self.domain)

    def predict(self, X: Any) -> np.ndarray:
        totals = np.tile(self.intercept, (X.shape[0], 1))
        for index, values in enumerate((X.toarray() if hasattr(X, "toarray") else X).T):
            totals += self.term(index, values)
        if not self.classes or (link := logistic(self.classes).probabilities) is None:
            return totals[:, 0]
        probabilities = np.zeros((len(totals), len(self.domain.class_var.values)))
        probabilities[:, list(self.classes)] = link(totals)
        return probabilities


def _term(knots: np.ndarray | None, heights: np.ndarray, values: np.ndarray) -> np.ndarray:
    from .fitting import spline  # scipy.interpolate is slow to import

    known = np.isfinite(values)
    if knots is None:
        return heights[np.where(known, values, -1).astype(np.intp)]
    curve = spline(knots, heights[:-1], np.where(known, values, knots[0]))
    return np.where(known[:, None], curve, heights[-1])


class AdditiveLearner(Stored, Learner, package=_PACKAGE):
    """Logistic or linear regression by maximum likelihood; with `smooth`, on penalised splines.

    An unknown value gets its variable's average effect.
    """

    __returns__ = AdditiveModel
    supports_weights = True

    def __init__(self, smooth: bool = False, preprocessors: Any = None) -> None:
        super().__init__(preprocessors)
        self.smooth = smooth
        self.name = "smooth additive model" if smooth else "regression"

    def incompatibility_reason(self, domain: Domain) -> str | None:
        return None if domain.class_var is not None else "The data needs exactly one target."

    def fit_storage(self, data: Table, progress: Progress = silent) -> AdditiveModel:
        from .fitting import Regression

        target, features = data.domain.class_var, data.domain.attributes
        data, notes = with_target(data)
        classes: tuple[int, ...] = ()
        outcomes, weights = np.asarray(data.Y, float), row_weights(data)
        if target.is_discrete:
            present, outcomes = np.unique(outcomes, return_inverse=True)
            classes = tuple(present.astype(int).tolist())
        _require_size(len(data), len(features), len(classes))
        columns = data.to_dense().X.T if data.is_sparse() else data.X.T
        knots, bases = zip(*map(self._basis, features, columns), strict=True)
        ends = np.cumsum([1] + [basis.shape[1] for basis in bases]).tolist()
        _require_size(len(data), ends[-1], len(classes))
        blocks = [slice(*pair) for pair in pairwise(ends)]
        design = np.ones((len(data), ends[-1]))
        for index, (block, basis) in enumerate(zip(blocks, bases, strict=True)):
            progress(0.4 * index / len(blocks))
            known = np.isfinite(columns[index])
            part = _term(knots[index], basis, columns[index])
            # Centring makes zero the average effect, which unknown values keep.
            if known.any():
                mean = weights @ part / weights[known].sum()
                basis[:-1] -= mean
                part -= known[:, None] * mean
            design[:, block] = part
        bends = [
            slice(block.start + 1, block.stop)
            for block, points in zip(blocks, knots, strict=True)
            if points is not None and len(points) > 2
        ]
        regression = Regression(design, outcomes, weights, len(classes), progress)
        coefficients = regression.fit(blocks, bends)
        heights = [basis @ coefficients[block] for basis, block in zip(bases, blocks, strict=True)]
        domain = Domain(features, target)
        model = AdditiveModel(domain, classes, coefficients[0], list(knots), heights)
        if regression.shrunk:
            names = listed([features[index].name for index in sorted(regression.shrunk)], 3)
            notes.append(
                f"The effects of {names} were shrunk: they fit some rows perfectly, so the data "
                "sets them no limit."
            )
        model.notes = tuple(notes)
        return model

    def _basis(self, variable: Any, values: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
        """Return the knots, and (knots or categories, then unknown) x coefficients."""
        from .fitting import numeric_basis

        values = values[np.isfinite(values)]
        if variable.is_continuous:
            knots, basis = numeric_basis(values, self.smooth)
        else:
            counts = np.bincount(values.astype(np.intp), minlength=len(variable.values))
            # The commonest category is the base, and one without rows is taken for it.
            others = np.argsort(-counts, kind="stable")[1 : np.count_nonzero(counts)]
            _require_size(len(values), len(others), 0)
            knots, basis = None, (np.arange(len(counts))[:, None] == others).astype(float)
        return knots, np.vstack([basis, np.zeros(basis.shape[1])])


def _require_size(n_rows: int, n_columns: int, n_classes: int) -> None:
    if n_classes > MAX_CLASSES:
        raise InputError(f"The target has over {MAX_CLASSES} classes. Choose another column.")
    if n_columns > MAX_COEFFICIENTS:
        raise InputError(
            f"The model would have over {MAX_COEFFICIENTS:,} coefficients. Select fewer columns, "
            "or connect a learner such as Logistic Regression."
        )
    if n_rows * n_columns > MAX_DESIGN_CELLS:
        raise InputError(f"Rows × coefficients exceed {MAX_DESIGN_CELLS:,}. Sample the rows.")


def with_target(data: Table) -> tuple[Table, list[str]]:
    """Return the rows that a model can learn from, and a note on the others."""
    target = data.domain.class_var
    if target is None:
        raise InputError("The data needs exactly one target.")
    if not data.domain.attributes:
        raise InputError("The data has no features. Choose some in Select Columns.")
    outcomes = data.get_column(target)
    usable = np.isfinite(outcomes) & (row_weights(data) > 0)
    if len(np.unique(outcomes[usable])) < 2:
        raise InputError(f"'{target.name}' needs at least two different values to be predicted.")
    if usable.all():
        return data, []
    n_rows = counted((~usable).sum(), "row")
    return data[usable], [f"Left out of the fit: {n_rows} with an unknown target or no weight."]


def fitted(learner: Learner, data: Table, progress: Progress) -> Model:
    """Return the learner's model. Only our own learner can be cancelled while it works."""
    progress(0)
    if isinstance(learner, AdditiveLearner) and not learner.preprocessors:
        model = learner.fit_storage(data, span(progress))
        if learner.smooth:
            model.name = learner.name
        else:
            model.name = "logistic regression" if model.classes else "linear regression"
        return model
    try:
        return learner(data)
    except (ValueError, TypeError, NotImplementedError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"The learner '{learner.name}' cannot fit this data: {reason}") from error
