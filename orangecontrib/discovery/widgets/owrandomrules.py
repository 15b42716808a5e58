"""The Random Rules widget."""

from typing import Any

import numpy as np
from AnyQt.QtWidgets import QTabWidget
from Orange.base import Model
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.tables import table_of
from ..subgroups import Assessment, RandomRulesLearner
from ..subgroups.committee import DEFAULT_CONDITIONS, DEFAULT_TEAMS, N_FOLDS
from ..subgroups.goal import MAX_CONDITIONS
from ..subgroups.random_rules import MAX_TEAMS
from .common.base import DiscoveryWidget
from .common.columns import TargetChooser
from .common.forms import Form
from .common.text import plain_label
from .views.outliers import importance
from .views.panes import panes
from .views.table import Column, ResultTable


class OWRandomRules(DiscoveryWidget):
    name = "Random Rules"
    description = "Predict by a vote of many short random rules, and rank the attributes."
    icon = "icons/RandomRules.svg"
    priority = 210
    keywords = "random rules, rule ensemble, boosting, attribute importance, out-of-bag, learner"
    graph_name = "graph"
    default_size = (1180, 540)

    class Inputs:
        data = Input("Data", Table)
        preprocessor = Input("Preprocessor", Preprocess)

    class Outputs:
        learner = Output("Learner", RandomRulesLearner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        importance = Output("Importance", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")

    class Information(DiscoveryWidget.Information):
        guessed = Msg(
            "The data has no single target, so '{}' was taken. Change it under Target. "
            "Rank and Test and Score need it set in Select Columns."
        )

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    learner_name: str = Setting(name, schema_only=True)
    n_teams: int = Setting(DEFAULT_TEAMS)
    max_conditions: int = Setting(DEFAULT_CONDITIONS)
    seed: int = Setting(0)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.preprocessor: Preprocess | None = None
        self._assessment: Assessment | None = None
        self._fitting = self.add_task("Growing rules…")

        self.target = TargetChooser(self, "target_column", self.restart)
        Form(self, "Target", self.restart).add(None, self.target, "The column to predict.")
        form = Form(self, "Learner", self.restart)
        name = gui.lineEdit(None, self, "learner_name", callback=self.restart)
        form.add(None, name, "The learner's name in Rank, Test and Score and Predictions.")
        tip = "Each team of rules learns without a fifth of the rows. More give a steadier vote."
        form.spin("Teams:", "n_teams", N_FOLDS, MAX_TEAMS, tip, singleStep=N_FOLDS)
        form.spin("Conditions:", "max_conditions", 1, MAX_CONDITIONS, "The most in one rule.")
        form.spin("Seed:", "seed", 0, 9999, "Change it to see how much of the result is chance.")
        gui.rubber(self.controlArea)

        self.caption, self.plot = plain_label(), importance.ImportancePlot()
        self.table, self.rules = ResultTable(selectable=False), ResultTable(selectable=False)
        self.classes = ResultTable(numbered=False, selectable=False)
        tabs = QTabWidget()
        tabs.addTab(self.rules, "Leading Rules")
        tabs.addTab(self.table, "Attributes")
        tabs.addTab(self.classes, "Classes")
        both = panes({self.plot: 380, tabs: 600})
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.target.set_data(data)

    @Inputs.preprocessor
    def set_preprocessor(self, preprocessor: Preprocess | None) -> None:
        self.preprocessor = preprocessor

    def handleNewSignals(self) -> None:
        self.restart()

    def learner(self) -> RandomRulesLearner:
        """Return a learner with the widget's settings."""
        learner = RandomRulesLearner(
            self.n_teams, self.max_conditions, self.seed, self.preprocessor
        )
        learner.name = self.learner_name or self.name
        return learner

    def restart(self) -> None:
        self.reset()
        self._assessment = None
        self.caption.clear()
        self.plot.show_bars([], np.empty(0))
        for table in (self.rules, self.table, self.classes):
            table.clear("Connect data to see what predicts its target." * (self.data is None))
        self.Outputs.learner.send(self.learner())
        self.Outputs.model.send(None)
        self.Outputs.importance.send(None)
        if self.data is not None:
            if self.target.guessed and self.target.column is not None:
                self.Information.guessed(self.target.column.name)
            arguments = self.data, self.target.other_name
            self._fitting.start(self.learner().assess, *arguments, done=self._on_fitted)

    def _on_fitted(self, assessment: Assessment) -> None:
        self._assessment, study, notes = assessment, assessment.study, assessment.model.notes
        self.Warning.notes("\n".join(notes), shown=bool(notes))
        n_rules = assessment.model.n_rules
        self.caption.setText(f"{importance.expectation(assessment)} {n_rules:,} rules vote.")
        order = np.argsort(-assessment.importance, kind="stable")
        names, values = [study.features[n].name for n in order], assessment.importance[order]
        self.plot.show_bars(names, values)
        columns = [
            Column("Attribute", "The most important first.", names.__getitem__, wide=1),
            Column.of("Importance", importance.IMPORTANCE, values, "{:z.3f}".format),
        ]
        self.table.show_results(columns, len(names))
        self.rules.clear("No rule helps to predict the target. Add other attributes.")
        self.rules.show_results(importance.rule_columns(assessment), len(assessment.rules))
        self.classes.clear("A numeric target has no classes.")
        if study.variable.is_discrete:
            self.classes.show_results(
                importance.class_columns(assessment), len(study.variable.values)
            )
        table = table_of("Importance", {"Importance": values}, {"Attribute": names})
        self.Outputs.model.send(assessment.model)
        self.Outputs.importance.send(table)

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Importance": self.plot.getPlotItem()}

    def send_report(self) -> None:
        facts = [
            ("Name", self.learner().name),
            ("Target", getattr(self.target.column, "name", None)),
            ("Teams", self.n_teams),
            ("Conditions", f"up to {self.max_conditions}"),
            ("Seed", self.seed),
        ]
        self.report_facts("Learner", facts)
        if self._assessment is not None:
            self.report_text("Result", [self.caption.text()])
            self.report_messages()
            self.report_plot(self.plot.getPlotItem())
            self.report_results("Attributes", self.table)
            self.report_results("Classes", self.classes)
            self.report_results("Leading rules", self.rules)
