"""The report of a least-squares regression: coefficients, sums of squares and the F-test."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from scipy import special

from ..core.blas import serial_blas
from ..core.errors import InputError
from ..core.identifiers import ids_note
from ..core.progress import Progress, span
from ..core.tables import table_of
from ..core.wording import counted, exact, figure, listed, p_value
from . import squares
from .design import Design, choose_columns, to_own_units
from .model import RegressionModel

HIGH_VIF = 10


@serial_blas()
def regression_report(
    data: Table,
    target: str | None = None,
    predictors: Sequence[str] | None = None,
    degree: int = 1,
    alpha: float = 0.05,
    progress_callback: Progress | None = None,
) -> "RegressionReport":
    """Fit by least squares, weighted if the rows are, leaving out rows with unknown values.

    Args:
        target: a numeric column's name; by default the table's target or its last number.
        predictors: the columns' names; by default the features, except ids.
        degree: the highest power of each numeric predictor.
        alpha: the significance level of the F-test and of the intervals.
    """
    if not 0 < alpha < 1:
        raise InputError("alpha must be between 0 and 1.")
    outcome, columns, ids = choose_columns(data, target, predictors, degree)
    design = Design(data, outcome, columns, degree, span(progress_callback, 0, 0.2))
    design.notes += ids_note(ids)
    factor = squares.triangular_factor(design.blocks(span(progress_callback, 0.2, 0.8)))
    solution = squares.solve(factor, design.needs(), span(progress_callback, 0.8, 0.9))
    if len(solution.kept) >= len(design.y):
        raise InputError(
            f"{counted(len(design.y), 'complete row')} cannot test "
            f"{counted(len(design.terms) + 1, 'coefficient')}: the fit would pass through every "
            "row. Choose fewer predictors or a lower degree."
        )
    return RegressionReport(data, outcome, design, solution, alpha)


class RegressionReport:
    """What `regression_report` found.

    Attributes:
        names, coefficients, standard_errors, t_values, p_values, intervals, vif, correlations:
            an entry per coefficient, the intercept first. A category is set against the first.
        rss, ess, tss: the residual, explained and total sums of squares.
        r2, adjusted_r2, residual_error: the fit's quality.
        r: Pearson's r of the only term with the target, or else of the fitted values with it.
        f, f_critical, p, df_model, df_residual: the F-test.
        used: a boolean per row of the data. `y`, `fitted` and `residuals` have the used rows.
        collinear: for each term left out as a combination of others, the names of those.
        notes: sentences about the rows and columns left out.
    """

    def __init__(
        self, data: Table, target: Variable, design: Design, fit: squares.Solution, alpha: float
    ) -> None:
        self.data, self.target, self.alpha = data, target, alpha
        self.used, self.y, self.weights, self.n = (
            design.used,
            design.y,
            design.weights,
            len(design.y),
        )
        self.terms = [design.terms[column - 1] for column in fit.kept[1:]]
        self.names = ["intercept", *(term.name for term in self.terms)]
        self._test(fit)
        self._estimate(fit, design.mean)
        self._name_collinear(design, fit)

        variables = list(dict.fromkeys(term.variable for term in self.terms))
        #: The used rows' values of each of the model's features.
        self.columns = [design.columns[variable.name] for variable in variables]
        means = fit.triangle[0, 1:] / fit.triangle[0, 0]
        self.model = RegressionModel(
            Domain(variables, target),
            self.terms,
            fit.coefficients[1:],
            means,
            design.mean,
            design.seen,
        )
        self.fitted = self.model.of_columns(self.columns, self.n)
        self.residuals = (self.y - self.fitted) * (self.rss > 0)

    def _test(self, fit: squares.Solution) -> None:
        self.df_model, self.df_residual = len(self.terms), self.n - len(self.names)
        self.ess, self.tss = fit.ess, fit.ess + fit.rss
        self.rss = fit.rss if fit.rss > 1e-26 * self.tss else 0.0  # less is rounding error
        self.r2 = self.ess / self.tss
        self.adjusted_r2 = 1 - self.rss / self.tss * (self.n - 1) / self.df_residual
        self.residual_error = (self.rss / self.df_residual) ** 0.5
        self.f = self.ess / self.df_model / self.residual_error**2 if self.rss else np.inf
        self.p = float(special.fdtrc(self.df_model, self.df_residual, self.f))
        self.f_critical = float(special.fdtri(self.df_model, self.df_residual, 1 - self.alpha))

    def _estimate(self, fit: squares.Solution, mean: float) -> None:
        convert = to_own_units(self.terms)
        self.coefficients = convert @ fit.coefficients
        self.coefficients[0] += mean
        self.standard_errors = np.linalg.norm(convert @ fit.root, axis=1) * self.residual_error
        self.t_values = self.coefficients / (self.standard_errors if self.rss else np.nan)
        self.p_values = 2 * special.stdtr(self.df_residual, -np.abs(self.t_values))
        reach = special.stdtrit(self.df_residual, 1 - self.alpha / 2) * self.standard_errors
        self.intervals = np.column_stack([self.coefficients - reach, self.coefficients + reach])

        n_plain = sum(term.exponent == 1 for term in self.terms)
        self.vif, self.correlations = np.full((2, len(self.names)), np.nan)
        self.vif[1 : n_plain + 1] = squares.inflation_factors(fit, n_plain)
        centred = fit.triangle[1:, 1:]
        products = centred.T @ (centred @ fit.coefficients[1:])
        correlations = products / np.linalg.norm(centred, axis=0) / self.tss**0.5
        self.correlations[1 : n_plain + 1] = correlations[:n_plain]
        self.r = float(correlations[0]) if self.df_model == 1 else self.r2**0.5

    def _name_collinear(self, design: Design, fit: squares.Solution) -> None:
        names = ["intercept", *(term.name for term in design.terms)]
        # A column of many categories is named once.
        wholes = ["", *(t.name if t.category is None else t.variable.name for t in design.terms)]
        self.collinear = {
            names[at]: list(dict.fromkeys(wholes[partner] for partner in partners))
            for at, partners in fit.repeats.items()
        }
        self.notes = list(design.notes)
        for name, others in list(self.collinear.items())[:5]:
            self.notes.append(f"'{name}' is left out: it is collinear with {listed(others)}.")
        told = {*fit.kept, *list(fit.repeats)[:5]}
        if rest := [name for at, name in enumerate(names) if at not in told]:
            self.notes.append(f"Also left out, as collinear or their powers: {listed(rest)}.")
        # Categories have a high VIF whenever the first one is rare, which does no harm.
        inflated = zip(self.terms, self.vif[1:], strict=True)
        if close := [t.name for t, vif in inflated if vif > HIGH_VIF and t.category is None]:
            self.notes.append(
                f"Nearly collinear (VIF over {HIGH_VIF}), so their coefficients are unsteady: "
                f"{listed(close)}. Leave one out."
            )

    @property
    def significant(self) -> bool:
        """Whether F exceeds its critical value."""
        return bool(self.f > self.f_critical)

    @property
    def level(self) -> str:
        """The significance level as a percentage."""
        return f"{exact(round(100 * self.alpha, 8))}%"

    @property
    def verdict(self) -> str:
        """The F-test's conclusion."""
        p = p_value(self.p)
        test = (
            f"F = {figure(self.f)} is {'above' if self.significant else 'not above'} the critical "
            f"value {figure(self.f_critical)} (p {'< ' + p[1:] if p[0] == '<' else '= ' + p})"
        )
        if self.significant:
            return f"{test}, so the regression is significant at the {self.level} level."
        return f"{test}, so at the {self.level} level the fit could be due to chance."

    def equation(self, max_terms: int | None = None) -> str:
        """Return the equation, with as many digits as it takes to reproduce the fitted values."""
        sizes = {
            variable.name: np.abs(values).max()
            for variable, values in zip(self.model.domain.attributes, self.columns, strict=True)
            if variable.is_continuous
        }
        reach = [1, *(sizes.get(term.variable.name, 1) ** term.exponent for term in self.terms)]
        parts, spread = np.abs(self.coefficients) * reach, np.ptp(self.y)
        digits = int(np.clip(np.ceil(np.log10(parts.max() / spread + 1e-300)) + 3, 4, 16))
        shown = np.where(parts > 1e-12 * spread, self.coefficients, 0)
        text = f"{self.target.name} = {shown[0]:.{digits}g}".replace("= -", "= −")
        for term, value in list(zip(self.terms, shown[1:], strict=True))[:max_terms]:
            name = term.name if term.category is None else f"[{term.name}]"
            text += f" {'−' if value < 0 else '+'} {abs(value):.{digits}g} · {name}"
        return text + " + …" * (max_terms is not None and len(self.terms) > max_terms)

    def coefficients_table(self) -> Table:
        """Return a row for each coefficient."""
        columns = {
            "Coefficient": self.coefficients,
            "Standard error": self.standard_errors,
            "t": self.t_values,
            "p": self.p_values,
            "Low": self.intervals[:, 0],
            "High": self.intervals[:, 1],
            "r": self.correlations,
            "VIF": self.vif,
        }
        return table_of("Coefficients", columns, {"Term": self.names})

    def with_residuals(self) -> Table:
        """Return the data with the metas Fitted and Residual, unknown for the rows left out."""
        table = self.data
        for name, values in (("Fitted", self.fitted), ("Residual", self.residuals)):
            column = np.full(len(table), np.nan)
            column[self.used] = values
            variable = ContinuousVariable(get_unique_names(table.domain, name))
            table = table.add_column(variable, column, to_metas=True)
        return table
