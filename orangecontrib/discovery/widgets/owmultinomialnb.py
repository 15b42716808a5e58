"""The Multinomial Naive Bayes widget."""

from typing import Any, NamedTuple

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.progress import Progress
from ..core.tables import table_of
from ..core.wording import counted, figure, percent
from ..text import MultinomialNBLearner, MultinomialNBModel
from ..text.bayes import DEFAULT_ALPHA
from .common.base import DiscoveryWidget
from .common.columns import narrow_combo
from .common.forms import Form
from .common.text import plain_label
from .views.plot import value_color
from .views.table import Column, ResultTable
from .views.text.bars import MAX_BARS, BarPlot


class Fitted(NamedTuple):
    """The model, and how many times more common each feature is in each class than elsewhere."""

    model: MultinomialNBModel
    names: list[str]
    ratios: np.ndarray
    table: Table
    n_unknown: int


def fit(learner: MultinomialNBLearner, data: Table, progress: Progress) -> Fitted:
    model = learner(data, progress)
    names = [feature.name for feature in model.domain.attributes]
    labels, ratios = model.domain.class_var.values, model.evidence()
    columns = [f"{kind} in {label}" for kind in ("Share", "Ratio") for label in labels]
    figures = dict(zip(columns, [*np.exp(model.log_shares), *ratios], strict=True))
    table = table_of("Evidence", figures, {"Feature": names})
    return Fitted(model, names, ratios, table, int(np.isnan(data.Y).sum()))


class OWMultinomialNB(DiscoveryWidget):
    name = "Multinomial Naive Bayes"
    description = "Classify texts by their counts of n-grams or words."
    icon = "icons/MultinomialNB.svg"
    priority = 410
    keywords = "multinomial naive bayes, text classification, spam filter, language identification"
    graph_name = "graph"
    default_size = (860, 540)

    class Inputs:
        data = Input("Data", Table)
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        evidence = Output("Evidence", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        unknown = Msg("Left out: {} with an unknown class.")

    settings_version = 1
    alpha: float = Setting(DEFAULT_ALPHA)
    learner_name: str = Setting(name, schema_only=True)
    shown_class: str | None = Setting(None, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.preprocessor: Preprocess | None = None
        self._fitted: Fitted | None = None
        self._fitting = self.add_task("Fitting…")

        form = Form(self, "Learner", self.restart)
        name = gui.lineEdit(None, self, "learner_name", callback=self.restart)
        form.add(None, name, "The learner's name in Test and Score and in Predictions.")
        name.setMinimumWidth(self.fontMetrics().horizontalAdvance(self.name) + 20)
        tip = "Added to every count in every class, so that one unseen n-gram rules no class out."
        form.spin("Smoothing:", "alpha", 0.0001, 100, tip, decimals=4, singleStep=0.01)
        self.classes = Form(self, "Show the evidence for", self.restart).add(None, narrow_combo())
        self.classes.activated.connect(self._on_class)
        gui.rubber(self.controlArea)

        self.caption, self.table = plain_label(), ResultTable(selectable=False)
        self.plot = BarPlot("The features that speak most for the class", "Evidence")
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(self.plot, 2)
        self.mainArea.layout().addWidget(self.table, 3)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def handleNewSignals(self) -> None:
        self.restart()

    def learner(self) -> MultinomialNBLearner:
        """Return a learner with the widget's settings."""
        learner = MultinomialNBLearner(self.alpha, self.preprocessor)
        learner.name = self.learner_name or self.name
        return learner

    def restart(self) -> None:
        self.reset()
        self._fitted = None
        self.caption.clear()
        self.classes.clear()
        self.plot.show_bars([], np.empty(0))
        self.table.clear("Connect data to see what speaks for each class." * (self.data is None))
        self.Outputs.learner.send(self.learner())
        self.Outputs.model.send(None)
        self.Outputs.evidence.send(None)
        if self.data is not None:
            self._fitting.start(fit, self.learner(), self.data, done=self._on_fitted)

    def _on_fitted(self, fitted: Fitted) -> None:
        self._fitted, labels = fitted, fitted.model.domain.class_var.values
        self.Warning.unknown(counted(fitted.n_unknown, "row"), shown=fitted.n_unknown > 0)
        self.classes.addItems(labels)
        priors = fitted.model.log_priors
        rarest = np.where(np.isfinite(priors), priors, np.inf).argmin()
        stored = self.shown_class in labels
        self.classes.setCurrentIndex(labels.index(self.shown_class) if stored else int(rarest))
        self._show_class()
        self.Outputs.model.send(fitted.model)
        self.Outputs.evidence.send(fitted.table)

    def _on_class(self) -> None:
        self.shown_class = self.classes.currentText()
        self._show_class()

    def _show_class(self) -> None:
        assert self._fitted is not None
        model, names, ratios = self._fitted[:3]
        index, label = self.classes.currentIndex(), self.classes.currentText()
        rates, ratios = 1000 * np.exp(model.log_shares[index]), ratios[index]
        bits = np.nan_to_num(rates * np.log2(ratios))
        order = np.argsort(-bits, kind="stable")
        self.caption.setText(
            f"{percent(np.exp(model.log_priors[index]))} of the rows are {label}. A feature's "
            "ratio says how many times more common it is in them."
        )
        top = order[:MAX_BARS][bits[order[:MAX_BARS]] > 0]
        color = value_color(model.domain.class_var, label)
        self.plot.show_bars([names[feature] for feature in top], bits[top], color)
        rate = "Occurrences among 1,000 in {}, after smoothing."
        ratio = "How many times more common the feature is in this class than in the others."
        evidence = "Here ‰ × log₂ of the ratio: high if the feature is both common and telling."
        columns = [
            Column("Feature", "In an n-gram, ␣ is a space.", lambda n: names[order[n]], wide=True),
            Column.of("Here ‰", rate.format("this class"), rates[order], figure),
            Column.of("Others ‰", rate.format("the others"), (rates / ratios)[order], figure),
            Column.of("Ratio", ratio, ratios[order], figure),
            Column.of("Evidence", evidence, bits[order], figure),
        ]
        self.table.show_results(columns, len(order))

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Evidence": self.plot.getPlotItem()}

    def send_report(self) -> None:
        self.report_facts("Learner", [("Name", self.learner().name), ("Smoothing", self.alpha)])
        if self._fitted is not None:
            self.report_messages()
            self.report_plot(self.plot.getPlotItem())
            self.report_results(f"Evidence for {self.classes.currentText()}", self.table)
