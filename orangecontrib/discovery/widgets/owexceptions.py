"""The Exceptions widget."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, MultiInput, Output

from ..core.wording import counted, percent
from ..outliers import RELABEL, CleanExceptions, explain
from ..outliers.cleaning import ACTIONS, Marks, key_text
from ..outliers.finding import METHODS
from .common import selection
from .common.base import DiscoveryWidget
from .common.columns import TargetChooser
from .common.forms import Form
from .common.text import as_html, plain_label
from .views.outliers import ranking, work
from .views.outliers.controls import ACTION_NAMES, METHOD_NAMES, MarkBox, ThresholdBox
from .views.outliers.details import Details
from .views.outliers.histogram import ScoreHistogram
from .views.panes import panes
from .views.table import ResultTable

_TABLES = ("exceptions", "cleaned_data", "prototypes", "annotated_data", "selected_data")


class OWExceptions(DiscoveryWidget):
    name = "Exceptions"
    description = "Find the rows that do not fit their class, and see why."
    icon = "icons/Exceptions.svg"
    priority = 200
    keywords = "exceptions, outliers, label noise, mislabelled, saturation filter, data cleaning"
    graph_name = "graph"
    default_size = (1240, 670)

    class Inputs:
        data = Input("Data", Table)
        learners = MultiInput("Learners", Learner, filter_none=True)

    class Outputs:
        exceptions = Output("Exceptions", Table, default=True, dynamic=False)
        cleaned_data = Output("Cleaned Data", Table, dynamic=False)
        annotated_data = selection.annotated_data_output()
        prototypes = Output("Prototypes", Table, dynamic=False)
        selected_data = Output("Selected Data", Table, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        unreliable = Msg(
            "The list is unreliable: the features predict '{}' poorly, so a row may look "
            "exceptional by chance. Add features that say more about it."
        )
        unmatched = Msg(
            "Not applied: {} that no row matches, since the rows, columns or target have changed. "
            "They stay saved until you press Forget Unmatched Marks."
        )

    class Information(DiscoveryWidget.Information):
        guessed = Msg(
            "The data has no single target, so '{}' was taken. Change it under Target. For rows "
            "that are unusual whatever their class, use Orange's Outliers."
        )
        conflicts = Msg("{} the same features as a row with another '{}'. See Conflicts.")

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    method: int = Setting(0, schema_only=True)  # an index into METHODS
    #: [target's name, method, threshold] once the user sets it: scores differ in scale.
    own_threshold: list[Any] | None = Setting(None, schema_only=True)
    marks: Marks = Setting({}, schema_only=True)
    #: The keys of the selected rows; None for the first row.
    selected_rows: list[str] | None = Setting(None, schema_only=True)
    unmarked_action: int = Setting(0, schema_only=True)  # an index into ACTIONS
    fold_action: int = Setting(0)  # an index into ACTIONS[1:]
    n_prototypes: int = Setting(3)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.learners: list[Learner] = []
        self._judged: work.Judged | None = None
        self._automatic_threshold = 0.0
        self._unmatched: list[str] = []
        self._sent_recipe: tuple[Any, ...] = ()
        self._judging = self.add_task("Judging the rows…")
        self._sending = self.add_task("Making the outputs…")
        self._explaining = self.add_task("Explaining the row…", holds_outputs=False)
        self._add_controls()

        self.caption, self.table = plain_label(), ResultTable(numbered=False)
        self.table.selected.connect(self._on_selection)
        self.histogram, self.details = ScoreHistogram(), Details()
        self.histogram.dragged.connect(self._show_threshold)
        self.histogram.dropped.connect(self._on_threshold)
        self.details.steps.selected.connect(self._on_step)
        above = panes({self.table: 500, self.histogram: 500})
        both = panes({above: 270, self.details: 340}, stacked=True)
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    def _add_controls(self) -> None:
        self.target = TargetChooser(self, "target_column", self.restart)
        Form(self, "Target", self.restart).add(None, self.target, "What the rows should fit.")
        form = Form(self, "Method", self.restart)
        form.combo(None, "method", METHOD_NAMES)
        self.threshold = ThresholdBox(form, self._on_threshold)
        self.marking = MarkBox(self, self._mark, self._forget_unmatched)
        form = Form(self, "Unmarked exceptions", self._send)
        form.combo("Cleaned Data:", "unmarked_action", ACTION_NAMES)
        form.combo("Preprocessor:", "fold_action", ACTION_NAMES[1:])
        self.changes = form.add(None, plain_label(), "How Cleaned Data differs from the input.")
        tip = "How many of the most typical rows of each class to send."
        Form(self, "Prototypes", self._send).spin("Per class:", "n_prototypes", 1, 100, tip)
        gui.rubber(self.controlArea)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.target.set_data(data)

    @Inputs.learners
    def set_learner(self, index: int, learner: Learner) -> None:
        self.learners[index] = learner

    @Inputs.learners.insert
    def insert_learner(self, index: int, learner: Learner) -> None:
        self.learners.insert(index, learner)

    @Inputs.learners.remove
    def remove_learner(self, index: int) -> None:
        del self.learners[index]

    def handleNewSignals(self) -> None:
        self.restart()

    # Judging

    def restart(self) -> None:
        self.reset()
        self._judged = None
        self._stale = True  # more than the selection has changed since the tables were sent
        self.caption.clear()
        self.changes.clear()
        self.table.clear("Connect data to find its exceptions." * (self.data is None))
        self.histogram.show_scores(np.empty(0), 1, "Score")
        self.details.clear_row()
        self.details.show_steps([])
        self.threshold.show(None, self._own_threshold() is None)
        self.marking.enable(False)
        self.marking.forget.hide()
        for name in _TABLES:
            getattr(self.Outputs, name).send(None)
        self._send()
        if self.data is not None:
            if self.target.guessed and self.target.column is not None:
                self.Information.guessed(self.target.column.name)
            arguments = self.data, list(self.learners), METHODS[self.method], self.target.other_name
            self._judging.start(work.judge, *arguments, done=self._on_judged)

    def _on_judged(self, judged: work.Judged) -> None:
        self._judged, found, target = judged, judged.found, judged.found.study.variable
        self._automatic_threshold = found.threshold
        self.Warning.unreliable(target.name, shown=not found.reliable)
        self.Warning.notes("\n".join(found.notes), shown=bool(found.notes))
        if n_conflicts := int(np.count_nonzero(found.n_conflicts)):
            self.Information.conflicts(counted(n_conflicts, "row has", "rows have"), target.name)
        self.marking.offer(target)
        self.caption.setToolTip(as_html(f"The judges' say: {self._judges()}."))
        ordered, title = found.scores[judged.ranking[::-1]], ranking.score_meaning(found)[0]
        self.histogram.show_scores(ordered, ranking.score_range(found), title)
        self._show_threshold(self._own_threshold())
        columns = ranking.ranked_columns(
            found, judged.ranking, judged.alternative, self._threshold, self._mark_text
        )
        self.table.show_results(columns, len(judged.ranking))
        self.details.show_steps(found.steps)
        stored = np.array([int(key, 16) for key in self.selected_rows or ()], np.uint64)
        ranks = np.flatnonzero(np.isin(judged.single_keys[judged.ranking], stored))
        self.table.select(ranks if len(ranks) or self.selected_rows == [] else [0])
        self._show_selection()

    def _judges(self) -> str:
        assert self._judged is not None
        return ", ".join(f"{name} {percent(say)}" for name, say in self._judged.found.say)

    # The threshold

    def _scale(self) -> list[Any]:
        return [getattr(self.target.column, "name", None), METHODS[self.method]]

    def _own_threshold(self) -> float | None:
        stored = self.own_threshold
        return stored[2] if stored is not None and stored[:2] == self._scale() else None

    def _threshold(self) -> float:
        return np.inf if self._judged is None else self._judged.found.threshold

    def _show_threshold(self, own: float | None) -> None:
        assert self._judged is not None
        threshold = self._automatic_threshold if own is None else own
        self._judged = self._judged._replace(found=replace(self._judged.found, threshold=threshold))
        self.threshold.show(threshold, own is None)
        self.histogram.show_threshold(threshold)
        self.caption.setText(ranking.summary(self._judged.found))
        self.table.viewport().update()

    def _on_threshold(self, own: float | None) -> None:
        if self._judged is not None:
            self.own_threshold = None if own is None else [*self._scale(), own]
            self._show_threshold(own)
            self._send()

    # Selecting and marking

    def _selected(self) -> np.ndarray:
        assert self._judged is not None
        return self._judged.ranking[self.table.selected_results()]

    def _on_selection(self) -> None:
        if self._judged is not None:
            keys = self._judged.single_keys[self._selected()]
            self.selected_rows = list(map(key_text, keys.tolist()))
            self._show_selection()

    def _on_step(self) -> None:
        if self._judged is not None and (numbers := self.details.steps.selection()):
            rows = [self._judged.found.steps[number].row for number in numbers]
            self.table.select(np.flatnonzero(np.isin(self._judged.ranking, rows)))
            self._on_selection()

    def _show_selection(self) -> None:
        assert self._judged is not None
        rows, found = self._selected(), self._judged.found
        self.marking.enable(len(rows) > 0)
        if len(rows):
            show = partial(self.details.show_row, found)
            self._explaining.start(explain, found, int(rows[0]), done=show)
        else:
            self._explaining.cancel()
            self.details.clear_row("Select a row to see why it does not fit.")
        self._send(selection_only=True)

    def _mark(self, action: str | None, label: str | None = None) -> None:
        assert self._judged is not None
        judged, marks, rows = self._judged, dict(self.marks), self._selected()
        classes = getattr(judged.found.study.variable, "values", None)
        keys = map(key_text, judged.keys[rows].tolist())
        for key, new in zip(keys, judged.alternative[rows].tolist(), strict=True):
            if action is None:
                marks.pop(key, None)
            elif action == RELABEL:
                suggested = new if classes is None else classes[int(new)]
                marks[key] = [action, suggested if label is None else label]
            else:
                marks[key] = [action]
        self.marks = marks
        self.table.viewport().update()
        self._send()

    def _mark_text(self, row: int) -> str:
        assert self._judged is not None
        action, *new = self.marks.get(key_text(self._judged.keys[row]), [""])
        if new and not isinstance(new[0], str):
            new = [ranking.value_text(self._judged.found.study.variable, new[0])]
        return " as ".join([action, *new])

    def _forget_unmatched(self) -> None:
        unmatched = set(self._unmatched)
        self.marks = {key: mark for key, mark in self.marks.items() if key not in unmatched}
        self._send()

    # Outputs

    def _send(self, selection_only: bool = False) -> None:
        recipe = (
            ACTIONS[1:][self.fold_action],
            self._own_threshold(),
            tuple(self.learners),
            METHODS[self.method],
            self.target.other_name,
        )
        if recipe != self._sent_recipe:  # or every click would make Test and Score start again
            self._sent_recipe = recipe
            self.Outputs.preprocessor.send(CleanExceptions(*recipe))
        if self._judged is not None:
            arguments = self.marks, ACTIONS[self.unmarked_action], self.n_prototypes
            self._stale = self._stale or not selection_only
            self._sending.start(
                work.make_tables, self._judged, *arguments, self._selected(), done=self._on_tables
            )

    def _on_tables(self, tables: work.Tables) -> None:
        self._unmatched = tables.unmatched
        self.Warning.unmatched(counted(len(tables.unmatched), "mark"), shown=bool(tables.unmatched))
        self.marking.forget.setVisible(bool(tables.unmatched))
        self.changes.setText(f"{tables.n_removed:,} removed, {tables.n_relabelled:,} relabelled")
        for name in _TABLES if self._stale else _TABLES[-2:]:
            getattr(self.Outputs, name).send(tables.outputs[name])
        self._stale = False

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Scores": self.histogram.getPlotItem()}

    def send_report(self) -> None:
        if self._judged is None:
            return
        how = "automatic" if self._own_threshold() is None else "set by hand"
        facts = [
            ("Target", self._judged.found.study.variable.name),
            ("Method", METHOD_NAMES[self.method][0]),
            ("Judges", self._judges()),
            ("Threshold", f"{self._threshold():.2f}, {how}"),
            ("Cleaned Data", self.changes.text()),
        ]
        self.report_facts("Settings", facts)
        self.report_text("Result", [self.caption.text()])
        self.report_messages()
        self.report_plot(self.histogram.getPlotItem())
        self.report_results("Rows, the worst fit first", self.table)
        self.report_results("Steps of the filter", self.details.steps)
        if len(self._selected()):
            self.report_text("Selected row", [self.details.caption.text()])
            self.report_results("Values that speak against it", self.details.objections)
            self.report_results("Its nearest rows", self.details.nearest)
