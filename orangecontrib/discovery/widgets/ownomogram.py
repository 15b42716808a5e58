"""The Nomogram widget."""

from typing import Any

import numpy as np
from AnyQt.QtWidgets import QPushButton, QTabWidget
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.columns import all_columns
from ..core.wording import amount, counted, listed
from ..nomogram import Bootstrap, NotAdditiveError, Scales, Validation
from ..nomogram.tables import Contrast, instance_table
from .common.base import DiscoveryWidget
from .views.nomogram import work
from .views.nomogram.cases import Cases, Edits
from .views.nomogram.controls import MAX_SHOWN, Controls
from .views.nomogram.evidence import ContrastPanel, ValidationPanel
from .views.nomogram.paper import printed
from .views.nomogram.reading import Reading
from .views.nomogram.sheet import ranked
from .views.nomogram.view import NomogramView
from .views.table import ResultTable

MIN_REFITS = 40  # the least that has a 2.5th percentile


class OWNomogram(DiscoveryWidget):
    name = "Nomogram"
    description = "Draw an additive model as scales whose points add up to its prediction."
    icon = "icons/Nomogram.svg"
    priority = 500
    keywords = "nomogram, risk score, points, odds ratio, calibration, logistic, additive, explain"
    graph_name = "graph"
    default_size = (1220, 680)

    class Inputs:
        data = Input("Data", Table, default=True)
        model = Input("Model", Model)
        learner = Input("Learner", Learner)
        instances = Input("Instances", Table)

    class Outputs:
        model = Output("Model", Model, dynamic=False)
        learner = Output("Learner", Learner, dynamic=False)
        contributions = Output("Contributions", Table, default=True, dynamic=False)
        points = Output("Points", Table, dynamic=False)
        instance = Output("Instance", Table, dynamic=False)

    class Error(DiscoveryWidget.Error):
        differs = Msg(
            "At these values the model is no longer additive, so the scales would mislead. "
            "Undo the edits or choose another row."
        )

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        no_data = Msg("Connect the data too: the scales take their ranges from it.")
        instances = Msg("{}")
        refits = Msg("{}")
        typed = Msg("{}")
        replaced = Msg("The connected model is not additive, so another was fitted. {}")
        beyond = Msg("Beyond the range of the data, where the model is guessing: {}.")
        undefined = Msg(
            "The model cannot predict from this value of {}. Give one, or add Impute to its "
            "preprocessing."
        )

    class Information(DiscoveryWidget.Information):
        guessed = Msg("The data has no single target, so '{}' was taken. Change it under Target.")
        unused = Msg("Not drawn, since they have no effect: {}.")
        derived = Msg(
            "The data lacks the columns behind {}. For scales in their units, connect the data "
            "from before preprocessing."
        )

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    target_class: str | None = Setting(None, schema_only=True)
    #: Whether to fit a model in place of a connected one that is not additive.
    replace_model: bool = Setting(False, schema_only=True)
    #: The keys (see `Cases`) of the rows shown, and of the one that the edits belong to.
    row_key: str | None = Setting(None, schema_only=True)
    other_key: str | None = Setting(None, schema_only=True)
    edited_key: str | None = Setting(None, schema_only=True)
    edits: Edits = Setting({}, schema_only=True)
    kind: int = Setting(0)  # an index into KINDS
    n_refits: int = Setting(200)
    units: int = Setting(0)  # points, or the model's own
    order: int = Setting(0)  # an index into ORDERS
    top: int = Setting(10)
    tab: int = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.model: Model | None = None
        self.learner: Learner | None = None
        self.instances: Table | None = None
        self._stale = False
        self._built: work.Built | None = None
        self._cases: Cases | None = None
        self._scales: Scales | None = None
        self._validated: tuple[Table, Validation] | None = None
        self._bootstrap: Bootstrap | None = None
        self._building = self.add_task("Reading the model…")
        self._reading = self.add_task("Reading the rows…")
        self._tabulating = self.add_task("Making the tables…")
        self._checking = self.add_task("Checking against the model…", holds_outputs=False)
        self._validating = self.add_task("Cross-validating…", holds_outputs=False)
        self._resampling = self.add_task("Resampling for intervals…", holds_outputs=False)

        self.panel = panel = Controls(self, self.restart, self._show, self._resample)
        panel.label.activated.connect(self._on_class)
        panel.row.valueChanged.connect(lambda number: self._on_row("row_key", number))
        panel.other.valueChanged.connect(lambda number: self._on_row("other_key", number))
        panel.undo.clicked.connect(self._undo)
        self.view, self.contrasts, self.validation = (
            NomogramView(),
            ContrastPanel(),
            ValidationPanel(),
        )
        self.view.edited.connect(self._on_edit)
        self.view.editor.rejected.connect(self.Warning.typed)
        self.tabs = QTabWidget()
        self.tabs.addTab(self.view, "Nomogram")
        self.tabs.addTab(self.contrasts, "Odds Ratios")
        self.tabs.addTab(self.validation, "Validation")
        self.tabs.setCurrentIndex(self.tab)
        self.tabs.currentChanged.connect(lambda index: setattr(self, "tab", index))
        self.offer = QPushButton("Fit an Additive Model Instead", autoDefault=False)
        self.offer.clicked.connect(self._accept_offer)
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.mainArea.layout().addWidget(self.offer)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self._stale = data, True

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self.model, self._stale = model, True

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner, self._stale = learner, True

    @Inputs.instances
    def set_instances(self, instances: Table | None) -> None:
        self.instances = instances

    def handleNewSignals(self) -> None:
        if self._stale:
            self._stale = False
            self.restart()
        else:
            self._read()

    # Build, then read the rows and show them; meanwhile validate, then resample

    def restart(self) -> None:
        self.reset()
        self._built = self._cases = self._scales = self._validated = self._bootstrap = None
        self.view.clear("Connect data, and a model if you have one." if self.data is None else "")
        self.contrasts.clear()
        self.validation.clear()
        self.offer.hide()
        self.panel.status.clear()
        self.panel.show_classes([], None)
        self.panel.show_rows(0, 0, 0)
        self.panel.undo.setEnabled(False)
        is_own = self.model is None and self.learner is None
        self.panel.kind.setEnabled(is_own)
        self.panel.refits.setEnabled(self.model is None or self.learner is not None)
        learner = work.own_learner(self.kind) if is_own else self.learner
        self.Outputs.learner.send(learner)
        for name in ("model", "contributions", "points", "instance"):
            getattr(self.Outputs, name).send(None)
        self._offer_targets()
        self.Warning.no_data(shown=self.data is None and self.model is not None)
        if self.data is not None:
            spare = work.own_learner(self.kind) if self.replace_model else None
            job = work.Job(self.data, self.panel.target.column, self.model, learner, spare)
            self._building.start(work.build, job, done=self._on_built)

    def _offer_targets(self) -> None:
        chooser = self.panel.target
        chooser.setEnabled(self.model is None)
        if self.data is None:
            chooser.offer([])
            return
        domain = self.data.domain
        columns = [column for column in all_columns(domain) if column.is_primitive()]
        if self.model is not None:
            names = [variable.name for variable in self.model.domain.class_vars]
            chooser.offer([column for column in columns if column.name in names])
            return
        guess = next(iter([*domain.class_vars, *domain.attributes[-1:]]), None)
        if chooser.set_columns(columns, guess) and guess is not None and domain.class_var is None:
            self.Information.guessed(guess.name)

    def show_failure(self, error: BaseException) -> None:
        super().show_failure(error)
        if isinstance(error, NotAdditiveError):
            self.view.clear(str(error))
            self.tabs.setCurrentIndex(0)
            self.offer.show()

    def _accept_offer(self) -> None:
        self.replace_model = True
        self.restart()

    def _on_built(self, built: work.Built) -> None:
        self._built, nomogram = built, built.nomogram
        self.Warning.notes("\n".join(built.notes), shown=bool(built.notes))
        if built.refusal:
            self.Warning.replaced(built.refusal)
            self.panel.kind.setEnabled(True)
            self.panel.refits.setEnabled(True)
            self.Outputs.learner.send(built.learner)
        derived = nomogram.projected
        self.Information.derived(listed(derived, 3), shown=bool(derived))
        self.panel.units.setItemText(1, nomogram.unit)
        self.tabs.setTabText(1, "Odds Ratios" if nomogram.link.is_log_odds else "Differences")
        self.panel.status.setText(f"The scales equal the model: {nomogram.model.name}.")
        self.Outputs.model.send(nomogram.model)
        self._read()
        if built.learner is None:
            self.validation.clear("Connect the model's learner too, for validation and intervals.")
        else:
            self.validation.clear("Cross-validating…")
            arguments = built, self.data, self.panel.target.column
            self._validating.start(work.validate, *arguments, done=self._on_validated)

    def _read(self) -> None:
        if self._built is not None:
            arguments = self._built.nomogram, self.data, self.instances
            self._reading.start(work.read, *arguments, done=self._on_read)

    def _on_read(self, result: tuple[Cases, str]) -> None:
        self._cases, problem = result
        self.Warning.instances(problem, shown=bool(problem))
        self._show(tabulate=True)

    def _on_validated(self, result: tuple[Table, Validation] | str) -> None:
        if isinstance(result, str):
            self.Warning.refits(result)
            self.validation.clear(result)
        else:
            self._validated = result
            self._show_validation()
            self._resample()

    def _resample(self) -> None:
        if 0 < self.n_refits < MIN_REFITS:
            self.n_refits = MIN_REFITS
        self._resampling.cancel()
        if self._validated is None:
            return
        if self.n_refits:
            arguments = self._built, self._validated[0], self.n_refits
            self._resampling.start(work.resample, *arguments, done=self._on_resampled)
        elif self._bootstrap is not None:
            self._on_resampled((None, ""))

    def _on_resampled(self, result: tuple[Bootstrap | None, str]) -> None:
        self._bootstrap, problem = result
        self.Warning.refits(problem, shown=bool(problem))
        self._show(tabulate=True)

    # Showing

    def _show(self, tabulate: bool = False) -> None:
        if (cases := self._cases) is None:
            return
        number = cases.number(self.row_key, default=int(cases.table is self.instances))
        other = cases.number(self.other_key, default=0)
        edits = self.edits if self.edited_key == cases.key(number) else {}
        name = f"Row {amount(number)}" if number else "Typical"
        rows = {name + ", edited" * bool(edits): cases.row(number, edits)}
        if other:
            rows[f"Row {amount(other)} "] = cases.row(other, {})
        values = np.array(list(rows.values()))
        nomogram = cases.nomogram.extended(values)
        label = self.target_class if self.target_class in nomogram.classes else None
        old, scales = self._scales, Scales(nomogram, label, in_points=not self.units)
        self._scales = scales
        readings = [Reading(scales, row, self._bootstrap, n.strip()) for n, row in rows.items()]
        self.view.show_nomogram(scales, ranked(scales, self.order, self.top), readings)
        self.panel.show_classes(nomogram.classes, scales.label)
        self.panel.show_rows(len(cases.values), number, other)
        self.panel.undo.setEnabled(bool(edits))
        self._show_notes(scales, readings)
        self.Outputs.instance.send(instance_table(scales, values[0], readings[0].totals))
        self._checking.start(work.check, nomogram, values, done=self._on_checked)
        if tabulate or old is None or not scales.draws_as(old):
            arguments = scales, cases.table, self._bootstrap
            self._tabulating.start(work.tabulate, *arguments, done=self._on_tables)
            self._show_validation()

    def _on_checked(self, is_equal: bool) -> None:
        self.Error.differs(shown=not is_equal)
        if not is_equal:
            self.view.clear(str(self.Error.differs))
            self.Outputs.instance.send(None)

    def _show_notes(self, scales: Scales, readings: list[Reading]) -> None:
        nomogram = scales.nomogram
        beyond = nomogram.beyond(np.array([reading.values for reading in readings])).any(axis=0)
        for message, flags in (
            (self.Warning.beyond, beyond),
            (self.Warning.undefined, np.any([reading.undefined for reading in readings], axis=0)),
            (self.Information.unused, ~scales.has_effect),
        ):
            names = [nomogram.variables[index].name for index in np.flatnonzero(flags)]
            message(listed(names, 3), shown=bool(names))
        self.Warning.typed.clear()

    def _show_validation(self) -> None:
        if self._validated is not None and self._scales is not None:
            self.validation.show_validation(self._validated[1], self._scales.label)

    def _on_tables(self, tables: tuple[Table, Table, list[Contrast]]) -> None:
        assert self._scales is not None
        self.contrasts.show_contrasts(self._scales, tables[2])
        self.Outputs.contributions.send(tables[0])
        self.Outputs.points.send(tables[1])

    # The user's choices

    def _on_class(self) -> None:
        self.target_class = self.panel.label.currentText()
        self._show()

    def _on_row(self, setting: str, number: int) -> None:
        if self._cases is not None:
            setattr(self, setting, self._cases.key(number))
            self._show()

    def _on_edit(self, index: int, value: float) -> None:
        assert self._cases is not None
        key = self._cases.key(self.panel.row.value())
        kept = self.edits if key == self.edited_key else {}
        self.edited_key, self.edits = key, kept | self._cases.edit(index, value)
        self._show()

    def _undo(self) -> None:
        self.edited_key, self.edits = None, {}
        self._show()

    # Results

    def result_table(self) -> ResultTable:
        return self.contrasts.table

    def pictures(self) -> dict[str, Any]:
        if (sheet := self.view.sheet) is None:
            return {}
        scales, whole = sheet.scales, ranked(sheet.scales, self.order, MAX_SHOWN)
        pictures = {"Whole Nomogram": printed(scales, whole, sheet.readings)}
        if len(whole) == scales.has_effect.sum():
            pictures["Whole Nomogram, Blank"] = printed(scales, whole, [])
        if len(whole) > len(sheet.shown):
            pictures[f"Top {self.top} Only"] = printed(scales, sheet.shown, sheet.readings)
        if len(self.validation.plot.groups):
            pictures["Calibration"] = self.validation.plot.getPlotItem()
        return pictures

    def send_report(self) -> None:
        if (sheet := self.view.sheet) is None:
            return
        scales, nomogram = sheet.scales, sheet.scales.nomogram
        facts = [
            ("Model", nomogram.model.name),
            ("Data", counted(len(nomogram.values), "row")),
            ("Resamples", self._bootstrap and self._bootstrap.n_refits),
            ("Largest difference from the model", f"{nomogram.largest_error:.1g}"),
        ]
        for reading in sheet.readings:
            outcome = scales.outcome_text(reading.outcome)
            facts.append((f"{scales.outcome_name} ({reading.name})", outcome))
        self.report_facts("Model", facts)
        self.report_messages()
        self.report_plot("Nomogram", printed(scales, sheet.shown, sheet.readings))
        self.report_text(self.tabs.tabText(1), [self.contrasts.caption.text()])
        self.report_results("", self.contrasts.table)
        if self._validated is not None:
            self.report_text("Validation", self.validation.caption.text().split("\n"))
        if len(self.validation.plot.groups):
            self.report_plot("Calibration", self.validation.plot.getPlotItem())
