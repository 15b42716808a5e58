"""The two tables of a regression, with what each figure means."""

from functools import partial

from ....core.wording import exact, figure, p_value
from ....regression import RegressionReport
from ..table import Column

_four = partial(figure, digits=4)


def coefficient_columns(report: RegressionReport) -> list[Column]:
    """Return the columns for a row per coefficient."""
    sure, seen = f"{exact(round(100 - 100 * report.alpha, 8))}%", report.model.seen

    def meaning(row: int) -> str:
        if row == 0:
            return "The fitted value when every term is zero."
        variable = report.terms[row - 1].variable
        if variable.is_discrete:
            first = variable.values[seen[variable.name][0]]
            return f"The difference from {variable.name} = {first}, all else being equal."
        unit = "a second" if variable.is_time else "1"
        return f"The change in {report.target.name} when this term alone grows by {unit}."

    def interval(row: int) -> str:
        return " to ".join(map(figure, report.intervals[row]))

    error = "How much the coefficient would vary from sample to sample."
    chance = "The chance of a t this far from 0 if the term had no effect."
    vif = (
        "How many times the other predictors inflate this coefficient's variance. Over 10 is high."
    )
    tip = "The change in the target when this term alone grows by 1."
    return [
        Column("Term", "A predictor, its power or a category.", report.names.__getitem__, wide=1),
        Column(
            "Coefficient",
            tip,
            lambda row: _four(report.coefficients[row]),
            report.coefficients,
            cell_tip=meaning,
        ),
        Column.of("Std. error", error, report.standard_errors, figure),
        Column(
            f"{sure} interval",
            f"Such intervals hold the true coefficient {sure} of the time.",
            interval,
            report.intervals[:, 0],
        ),
        Column.of("t", "The coefficient in standard errors.", report.t_values, figure),
        Column.of("p", chance, report.p_values, p_value),
        Column.of(
            "r",
            "Pearson's correlation of this term alone with the target.",
            report.correlations,
            _two_places,
        ),
        Column.of("VIF", vif, report.vif, partial(figure, digits=2)),
    ]


def _two_places(value: float) -> str:
    return figure(value) and f"{value:z.2f}"


def measures(report: RegressionReport) -> list[tuple[str, str, str]]:
    """Return the name, value and meaning of each measure of the fit."""
    pair = "the predictor" if report.df_model == 1 else "the fitted values"
    return [
        ("Rows", f"{report.n:,}", "The rows used: those with no unknown value."),
        (
            "RSS",
            _four(report.rss),
            "Residual sum of squares: what the equation leaves unexplained.",
        ),
        (
            "ESS",
            _four(report.ess),
            "Explained sum of squares: of the fitted values about the mean.",
        ),
        ("TSS", _four(report.tss), "Total sum of squares of the target about its mean: RSS + ESS."),
        ("R²", f"{report.r2:.4f}", "ESS / TSS: the share of the target's variation explained."),
        (
            "Adjusted R²",
            f"{report.adjusted_r2:.4f}",
            "R² less what so many terms would explain by chance.",
        ),
        (
            "Pearson r",
            f"{report.r:.4f}",
            f"The correlation of the target with {pair}; its square is R².",
        ),
        (
            "Residual error",
            _four(report.residual_error),
            "The typical residual, in the target's units.",
        ),
        ("F", _four(report.f), "ESS per term, divided by RSS per remaining degree of freedom."),
        (
            "Critical F",
            _four(report.f_critical),
            f"Chance alone exceeds this F {report.level} of the time.",
        ),
    ]


def measure_columns(rows: list[tuple[str, str, str]]) -> list[Column]:
    """Return the columns for `measures`."""
    names, values, tips = zip(*rows, strict=True)
    tip = "Point at a row to see what it means."
    return [
        Column("Measure", tip, names.__getitem__, cell_tip=tips.__getitem__),
        Column("Value", tip, values.__getitem__, cell_tip=tips.__getitem__),
    ]
