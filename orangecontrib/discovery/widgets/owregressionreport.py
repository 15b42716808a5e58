"""The Regression Report widget."""

from typing import Any, NamedTuple

from AnyQt.QtCore import Qt
from Orange.base import Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.columns import all_columns
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.wording import listed
from ..regression import regression_report, with_powers
from ..regression.design import MAX_DEGREE, choose_columns, guess_outcome
from .common.base import DiscoveryWidget
from .common.columns import ColumnChooser
from .common.forms import Form
from .common.picker import ColumnPicker
from .common.text import as_html, plain_label
from .views.panes import panes
from .views.regression import plots
from .views.regression.columns import coefficient_columns, measure_columns, measures
from .views.table import ResultTable

_TERMS_SHOWN = 8


class Job(NamedTuple):
    """The arguments of `regression_report`."""

    data: Table
    target: str | None
    predictors: list[str] | None
    degree: int
    alpha: float


class Fitted(NamedTuple):
    """What the widget shows and sends."""

    sketch: plots.Sketch
    equation: str
    coefficients: Table
    residuals: Table


def fit(job: Job, progress: Progress) -> tuple[Table, Fitted | InputError]:
    """Return the features even if least squares fails: a regularised fit can still use them."""
    target, predictors, _ids = choose_columns(*job[:4])
    features = with_powers(job.data, target, predictors, job.degree)
    try:
        report = regression_report(*job, progress)
    except InputError as error:
        return features, error
    tables = report.coefficients_table(), report.with_residuals()
    return features, Fitted(plots.sketch(report), report.equation(_TERMS_SHOWN), *tables)


class OWRegressionReport(DiscoveryWidget):
    name = "Regression Report"
    description = "Fit a line or polynomial by least squares, and test it."
    icon = "icons/RegressionReport.svg"
    priority = 700
    keywords = "least squares, ols, linear, polynomial regression, f-test, residuals, r2, anova"
    graph_name = "graph"
    default_size = (1260, 660)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        model = Output("Model", Model, dynamic=False)
        coefficients = Output("Coefficients", Table, dynamic=False)
        data = Output("Data", Table, default=True, dynamic=False)
        features = Output("Features", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        absent = Msg("The data lacks the chosen predictors {}.")

    class Information(DiscoveryWidget.Information):
        guessed = Msg("The data has no numeric target, so '{}' was taken. Change it under Target.")
        sampled = Msg(
            f"The scatter plots show about {plots.MAX_POINTS:,} rows, the extreme ones among them. "
            "All figures use every row."
        )

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    predictors: list[str] = Setting([], schema_only=True)
    degree: int = Setting(1, schema_only=True)
    level: float = Setting(5.0)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._fitted: Fitted | None = None
        self._fitting = self.add_task("Fitting…")

        form = Form(self, "Equation", self.restart)
        self.target = ColumnChooser(self, "target_column", self.restart)
        form.add("Target:", self.target, "The number to explain.")
        tip = "The columns that explain the target. With none ticked, all features do."
        self.picker = ColumnPicker(self, "predictors", "All features", tip, self.restart)
        form.add("Predictors:", self.picker)
        tip = "The highest power of each numeric predictor: 1 is a line, 2 a parabola."
        form.spin("Degree:", "degree", 1, MAX_DEGREE, tip)
        tip = "The accepted risk of calling a chance fit significant. It also sets the intervals."
        form = Form(self, "Tests", self.restart)
        form.spin("Significance:", "level", 0.1, 50, tip, decimals=1, suffix="%")
        self.measures = ResultTable(numbered=False, selectable=False)
        self.measures.horizontalHeader().setStretchLastSection(True)
        self.measures.horizontalHeader().setSectionsClickable(False)
        self.measures.setMaximumWidth(235)
        self.controlArea.layout().addWidget(self.measures, 1)

        self.equation, self.verdict = plain_label(), plain_label()
        self.equation.setStyleSheet("font-weight: bold")
        self.equation.setTextInteractionFlags(Qt.TextSelectableByMouse)
        self.table = ResultTable(numbered=False, selectable=False)
        kinds = (
            plots.FitPlot,
            plots.FTestPlot,
            plots.ResidualPlot,
            plots.HistogramPlot,
            plots.QQPlot,
        )
        self.plots = [kind() for kind in kinds]
        above = panes({self.plots[0]: 370, self.table: 630})
        both = panes({above: 320, panes(dict.fromkeys(self.plots[1:], 250)): 250}, stacked=True)
        self.mainArea.layout().addWidget(self.equation)
        self.mainArea.layout().addWidget(self.verdict)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        numeric = [] if data is None else [c for c in all_columns(data.domain) if c.is_continuous]
        self.target.set_columns(numeric, None if data is None else guess_outcome(data))
        self.picker.set_data(data)
        self.restart()

    def restart(self) -> None:
        self.reset()
        self._fitted = None
        self.equation.clear()
        self.verdict.clear()
        self.measures.clear()
        self.table.clear("Connect data to fit an equation to it." * (self.data is None))
        for plot in self.plots:
            plot.show_sketch(None)
        for output in ("model", "coefficients", "data", "features"):
            getattr(self.Outputs, output).send(None)
        if self.data is None:
            return
        name = None if self.target.column is None else self.target.column.name
        is_guess = (
            name != self.target_column and self.target.column not in self.data.domain.class_vars
        )
        self.Information.guessed(name, shown=is_guess)
        self.Warning.absent(listed(self.picker.absent), shown=bool(self.picker.absent))
        job = Job(self.data, name, self.picker.present or None, self.degree, self.level / 100)
        self._fitting.start(fit, job, done=self._on_fitted)

    def _on_fitted(self, result: tuple[Table, Fitted | InputError]) -> None:
        features, fitted = result
        self.Outputs.features.send(features)
        if isinstance(fitted, InputError):
            self.show_failure(fitted)
            return
        self._fitted, report = fitted, fitted.sketch.report
        self.Warning.notes("\n".join(report.notes), shown=bool(report.notes))
        self.Information.sampled(shown=report.n > plots.MAX_POINTS)
        self.equation.setText(fitted.equation)
        self.equation.setToolTip(
            as_html("The table lists every term. [a = b] is 1 if true, else 0.")
        )
        self.verdict.setText(report.verdict)
        rows = measures(report)
        self.measures.show_results(measure_columns(rows), len(rows))
        self.table.show_results(coefficient_columns(report), len(report.names))
        for plot in self.plots:
            plot.show_sketch(fitted.sketch)
        self.Outputs.model.send(report.model)
        self.Outputs.coefficients.send(fitted.coefficients)
        self.Outputs.data.send(fitted.residuals)

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {plot.TITLE: plot.getPlotItem() for plot in self.plots}

    def send_report(self) -> None:
        if self._fitted is not None:
            report = self._fitted.sketch.report
            self.report_text("Least squares", [report.equation(), report.verdict])
            self.report_messages()
            self.report_results("Fit", self.measures)
            self.report_results("Coefficients", self.table)
            for picture in self.pictures().values():
                self.report_plot(picture)
