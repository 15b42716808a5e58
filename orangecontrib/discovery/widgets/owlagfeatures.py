"""The Lag Features widget."""

from typing import Any

from Orange.data import Table, Variable
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.columns import all_columns
from ..core.progress import Progress
from ..core.wording import counted, figure
from ..regression import lag_features, lags
from .common.base import DiscoveryWidget
from .common.columns import ColumnChooser
from .common.forms import Form
from .common.text import as_html, plain_label
from .views.panes import panes
from .views.regression.series import MAX_GROUPS, Lines, SeriesPlot, thinned
from .views.table import Column, ResultTable

_ROWS_SHOWN, _LAGS_SHOWN = 100, 20


def make(data: Table, arguments: tuple[Any, ...], progress: Progress) -> Lines:
    return thinned(lag_features(data, *arguments, progress))  # type: ignore[call-arg]


def preview_columns(table: Table) -> list[Column]:
    """Return the time and group, the latest lags, and the target."""

    def column(variable: Variable, title: str, tip: str) -> Column:
        values = table.get_column(variable)
        if variable in table.domain.metas:
            return Column(title, tip, lambda row: variable.str_val(values[row]))
        return Column.of(title, tip, values, lambda value: figure(value, 5) or "?")

    def shift(variable: Variable) -> str:
        return variable.name[variable.name.rindex("(t") + 1 :].partition(")")[0]

    domain = table.domain
    return [
        *(column(meta, meta.name, "Of the target; no model sees it.") for meta in domain.metas),
        *(column(v, shift(v), f"The feature {v.name}.") for v in domain.attributes[-_LAGS_SHOWN:]),
        column(domain.class_var, f"Target: {shift(domain.class_var)}", "The value to forecast."),
    ]


class OWLagFeatures(DiscoveryWidget):
    name = "Lag Features"
    description = "Turn a series into rows of its last values, split in time for forecasting."
    icon = "icons/LagFeatures.svg"
    priority = 710
    keywords = "time series, forecast, lag, sliding window, autoregression, naive, persistence"
    graph_name = "graph"
    default_size = (1120, 600)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        training_data = Output("Training Data", Table, default=True, dynamic=False)
        test_data = Output("Test Data", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        no_time = Msg(
            "No time column was found, so the first row is taken as the oldest. If the dates were "
            "read as text, open the file with Load Data."
        )

    class Information(DiscoveryWidget.Information):
        long_steps = Msg("A step is one row, however long it lasts. Longer than usual: {}.")
        groups = Msg(f"The plot shows {MAX_GROUPS} of the {{:,}} groups.")

    settings_version = 1
    value_column: str | None = Setting(None, schema_only=True)
    time_column: str | None = Setting(None, schema_only=True)
    group_column: str | None = Setting(None, schema_only=True)
    n_lags: int = Setting(10)
    horizon: int = Setting(1)
    test_percent: int = Setting(25)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._making = self.add_task("Making the rows…")

        form = Form(self, "Series", self.restart)
        self.value = ColumnChooser(self, "value_column", self._guess)
        self.time = ColumnChooser(self, "time_column", self._guess, "(Order of the rows)")
        self.group = ColumnChooser(self, "group_column", self.restart, "(One series)")
        form.add("Value:", self.value, "The number to forecast.")
        form.add("Time:", self.time, "The date or number by which the rows are put in order.")
        form.add("Group:", self.group, "The column that tells several series apart.")
        self.time.setMinimumWidth(150)
        form = Form(self, "Rows", self.restart)
        form.spin("Last values:", "n_lags", 1, 1000, "How many values a forecast may use.")
        form.spin("Steps ahead:", "horizon", 1, 1000, "How far the target is from the last value.")
        tip = "The latest rows, which are kept for testing."
        form.spin("Test on the last:", "test_percent", 1, 90, tip, suffix="%")
        gui.rubber(self.controlArea)

        self.mark, self.caption = plain_label(), plain_label()
        self.mark.setStyleSheet("font-weight: bold")
        tip = "RMSE is the root of the mean squared error, and MAE the mean absolute error."
        self.mark.setToolTip(as_html(tip))
        self.plot, self.table = SeriesPlot(), ResultTable(numbered=False, selectable=False)
        both = panes({self.plot: 320, self.table: 200}, stacked=True)
        self.mainArea.layout().addWidget(self.mark)
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self._guess()

    def _guess(self) -> None:
        """Guess the columns that the user has not chosen, each in the light of those before."""
        if (data := self.data) is None:
            for chooser in (self.value, self.time, self.group):
                chooser.offer([])
        else:
            columns = all_columns(data.domain)
            numeric = [column for column in columns if column.is_continuous]
            time = lags.guess_time(data)
            is_taken = time is not None and time.name == self.value_column
            self.time.set_columns(numeric, None if is_taken else time)
            self.value.set_columns(numeric, lags.guess_value(data, self.time.column))
            group = lags.guess_group(data, self.time.column, self.value.column)
            self.group.set_columns(columns, group)
        self.restart()

    def restart(self) -> None:
        self.reset()
        self.mark.clear()
        self.caption.clear()
        self.plot.show_lines(None)
        self.table.clear("Connect a series to prepare it for forecasting." * (self.data is None))
        self.Outputs.training_data.send(None)
        self.Outputs.test_data.send(None)
        if self.data is not None:
            chosen = self.value.column, self.time.column, self.group.column
            names = ["" if column is None else column.name for column in chosen]
            arguments = *names, self.n_lags, self.horizon, self.test_percent / 100
            self._making.start(make, self.data, arguments, done=self._on_made)

    def _on_made(self, lines: Lines) -> None:
        lagged = lines.lagged
        self.Warning.notes("\n".join(lagged.notes), shown=bool(lagged.notes))
        self.Warning.no_time(shown=self.time.column is None and self.time_column != "")
        n_long = lagged.n_long_steps
        self.Information.long_steps(counted(n_long, "step"), shown=n_long > 0)
        self.Information.groups(lines.n_groups, shown=lines.n_groups > MAX_GROUPS)
        self.mark.setText(
            "The mark to beat: “same as the last value” has "
            f"RMSE {figure(lagged.rmse, 4)} and MAE {figure(lagged.mae, 4)} on the test rows."
        )
        self.caption.setText(
            f"{counted(len(lagged.training), 'row')} for training, then "
            f"{len(lagged.test):,} for testing. The table shows the first training rows."
        )
        self.plot.show_lines(lines)
        head = lagged.training[:_ROWS_SHOWN]
        self.table.show_results(preview_columns(head), len(head))
        self.Outputs.training_data.send(lagged.training)
        self.Outputs.test_data.send(lagged.test)

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Series": self.plot.getPlotItem()}

    def send_report(self) -> None:
        if self.mark.text():
            facts = [
                ("Value", self.value.currentText()),
                ("Time", self.time.currentText()),
                ("Group", self.group.currentText()),
                ("Last values", self.n_lags),
                ("Steps ahead", self.horizon),
                ("Test", f"the last {self.test_percent}%"),
            ]
            self.report_facts("Series", facts)
            self.report_text("Baseline", [self.mark.text()])
            self.report_messages()
            self.report_plot(self.plot.getPlotItem())
