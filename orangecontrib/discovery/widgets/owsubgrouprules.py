"""The Subgroup Rules widget."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.wording import amount, counted, figure, listed
from ..subgroups import Check, Rule, SubgroupLearner, SubgroupModel, check_rules, rules_table
from ..subgroups.edits import Edit, as_edit, edited_rules
from ..subgroups.goal import MAX_EXACT_CONDITIONS
from ..subgroups.search import EXACT_BINS, PROVEN, PROVEN_ON_GRID, STOPPED
from ..subgroups.study import Study
from ..subgroups.tables import with_rule_columns
from .common import selection
from .common.base import DiscoveryWidget
from .common.text import plain_label
from .views.panes import panes
from .views.subgroups.columns import QUALITIES, describe, rule_columns
from .views.subgroups.controls import add_search_controls
from .views.subgroups.details import RuleDetails
from .views.subgroups.roc import RocPlot
from .views.subgroups.target import TargetBox
from .views.table import ResultTable


class Review(NamedTuple):
    """The rules found and edited, and how they do on the test data."""

    model: SubgroupModel
    test: Study | None = None
    checks: Sequence[Check] | None = None
    n_shared_rows: int = 0
    test_problem: str = ""


def search(
    learner: SubgroupLearner, data: Table, progress: Progress
) -> tuple[Study, SubgroupModel]:
    study = learner.study(data)
    return study, learner.search(study, progress)


def review(
    study: Study, model: SubgroupModel, edits: list[Edit], test: Table | None, _: Progress
) -> Review:
    if edited := edited_rules(study, model.targets, edits):
        model = model.with_rules([*model.rules, *edited], study)
    if test is None:
        return Review(model)
    try:
        n_shared = int(np.isin(test.ids, study.data.ids).sum())
        if _is_copy(test, study.data):
            n_shared = len(test)
        return Review(model, model.study(test), check_rules(model, test), n_shared)
    except InputError as error:
        return Review(model, test_problem=str(error))


def _is_copy(one: Table, other: Table) -> bool:
    """A file that is loaded twice gives its rows new identities."""
    if one.is_sparse() or other.is_sparse():
        return False
    return np.array_equal(one.X, other.X, equal_nan=True)


def select(data: Table, rules: list[Rule], chosen: list[int], _: Progress) -> selection.Selection:
    mask = np.zeros(len(data), bool)
    for number in chosen:
        mask |= rules[number].covers(data)
    return selection.select_rows(data, mask, with_rule_columns(data, rules))


class OWSubgroupRules(DiscoveryWidget):
    name = "Subgroup Rules"
    description = "Find short rules for groups that are unusually rich in a class."
    icon = "icons/SubgroupRules.svg"
    priority = 100
    keywords = "subgroup discovery, rule induction, risk groups, wracc, cn2-sd, explain"
    graph_name = "graph"
    default_size = (1240, 660)

    class Inputs:
        data = Input("Data", Table, default=True)
        test_data = Input("Test Data", Table)

    class Outputs:
        selected_data = selection.selected_data_output()
        annotated_data = selection.annotated_data_output()
        rules = Output("Rules", Table, dynamic=False)
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)

    class Error(DiscoveryWidget.Error):
        no_target = Msg("The data has no categorical or numeric column to use as the target.")
        test_data = Msg("The rules cannot be checked on the test data. {}")

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        shared_rows = Msg(
            "The test data shares {} with the data, so its figures are too good. "
            "Split the data with Data Sampler."
        )
        test_rows = Msg("Left out of the test data: {} with an unknown target or no weight.")
        test_values = Msg("No test row has the target {}. Check how it is spelled there.")
        unfinished = Msg(
            "The exact search stopped at its limit, so the best rule is not proven best. "
            "Use fewer conditions or columns."
        )

    class Information(DiscoveryWidget.Information):
        guessed = Msg("The data has no single target, so '{}' was taken. Change it under Target.")
        proven = Msg("Proven: no rule of up to {} has a higher quality than the first{}.")
        hidden_edits = Msg("Kept but not shown: {} for another target or other columns.")

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    #: None until the user chooses; then one value, or no value for each in turn.
    target_values: list[str] | None = Setting(None, schema_only=True)
    #: [target, text] of each selected rule; None for the first rule.
    selected_rules: list[list[str]] | None = Setting(None, schema_only=True)
    edits: list[Edit] = Setting([], schema_only=True)
    quality: int = Setting(0)  # an index into QUALITIES
    generality: int = Setting(10)  # of 20
    n_rules: int = Setting(10)
    max_conditions: int = Setting(3)
    min_size: int = Setting(0)
    negation: bool = Setting(True)
    covering: bool = Setting(True)
    exact: bool = Setting(False)
    n_permutations: int = Setting(200)
    tab: int = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.test_data: Table | None = None
        self._new_data = False
        self._found: tuple[Study, SubgroupModel] | None = None
        self._review: Review | None = None
        self._p_values: np.ndarray | None = None
        self._searching = self.add_task("Searching for rules…")
        self._reviewing = self.add_task("Checking the rules…")
        self._selecting = self.add_task("Selecting rows…")
        self._shuffling = self.add_task("Shuffling for p-values…", holds_outputs=False)

        self.target = TargetBox(self, self._on_setting)
        self._generality = add_search_controls(self, self._on_setting)
        gui.rubber(self.controlArea)

        self.caption = plain_label()
        self.table = ResultTable()
        self.table.selected.connect(lambda: self._on_selection(self.table.selection()))
        self.roc = RocPlot()
        self.roc.clicked.connect(self._on_point)
        self.details = RuleDetails(self.add_task)
        self.details.setCurrentIndex(self.tab)
        self.details.currentChanged.connect(lambda index: setattr(self, "tab", index))
        self.details.drafted.connect(self.roc.show_draft)
        self.details.editor.keep_button.clicked.connect(lambda: self._edit(self.details.draft))
        self.details.editor.forget_button.clicked.connect(lambda: self._edit(None))
        below = panes({self.roc: 320, self.details: 640})
        both = panes({self.table: 300, below: 310}, stacked=True)
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self._new_data = data, True

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def handleNewSignals(self) -> None:
        if self._new_data:
            self._new_data = False
            self.target.set_data(self.data)
            self.restart()
        else:
            self._start_review()

    def _on_setting(self) -> None:
        self.selected_rules = self.selected_rules or None
        self.restart()

    def learner(self) -> SubgroupLearner:
        """Return a learner with the widget's settings."""
        return SubgroupLearner(
            target=self.target.value,
            column=self.target.columns.other_name,
            quality=list(QUALITIES)[self.quality],
            generality=self.generality / 20,
            n_rules=self.n_rules,
            max_conditions=self.max_conditions,
            min_size=self.min_size or None,
            negation=self.negation,
            covering=self.covering,
            exact=self.exact,
        )

    # Search, then review, then shuffle

    def restart(self) -> None:
        self.reset()
        self._found = self._review = self._p_values = None
        self._generality.setEnabled(list(QUALITIES)[self.quality] == "qg")
        self.caption.clear()
        self.table.clear("Connect data to find its subgroups." if self.data is None else "")
        self.roc.show_rules([], None)
        self.details.show_rule(None, None, None)
        selection.send_selection(self)
        self.Outputs.rules.send(None)
        self.Outputs.model.send(None)
        if self.exact and self.max_conditions > MAX_EXACT_CONDITIONS:
            self.max_conditions = MAX_EXACT_CONDITIONS
        self.Outputs.learner.send(self.learner())
        if self.data is None:
            return
        if self.target.variable is None:
            self.Error.no_target()
            return
        self.Information.guessed(self.target.variable.name, shown=self.target.columns.guessed)
        self._searching.start(search, self.learner(), self.data, done=self._on_found)

    def _on_found(self, found: tuple[Study, SubgroupModel]) -> None:
        self._found = study, model = found
        self.Warning.notes("\n".join(model.notes), shown=bool(model.notes))
        proofs = set(model.proofs.values())
        self.Warning.unfinished(shown=STOPPED in proofs)
        if proofs and proofs <= {PROVEN, PROVEN_ON_GRID}:
            grid = f", among {EXACT_BINS:,} thresholds a column" if PROVEN_ON_GRID in proofs else ""
            each = " of each target" if len(model.proofs) > 1 else ""
            self.Information.proven(counted(self.max_conditions, "condition"), each + grid)
        self._start_review()
        if self.n_permutations and model.rules:
            arguments = study.data, self.n_permutations, 0
            self._shuffling.start(model.p_values, *arguments, done=self._on_p_values)
        else:
            self._p_values = np.full(len(model.rules), np.nan)

    def _start_review(self) -> None:
        if self._found is not None:
            arguments = *self._found, deepcopy(self.edits), self.test_data
            self._reviewing.start(review, *arguments, done=self._on_review)

    def _on_review(self, result: Review) -> None:
        assert self._found is not None
        self._review, rules = result, result.model.rules
        self.Error.test_data(result.test_problem, shown=bool(result.test_problem))
        self.Warning.shared_rows(
            counted(result.n_shared_rows, "row"), shown=result.n_shared_rows > 0
        )
        n_unused = 0 if result.test is None else int((~result.test.usable).sum())
        self.Warning.test_rows(counted(n_unused, "row"), shown=n_unused > 0)
        absent = sorted({c.rule.target for c in result.checks or () if not c.rule.positives})
        self.Warning.test_values(listed(absent), shown=bool(absent))
        n_hidden = len(self.edits) - sum(rule.edited for rule in rules)
        self.Information.hidden_edits(counted(n_hidden, "edited rule"), shown=n_hidden > 0)

        self.roc.show_rules(rules, result.model.domain.class_var)
        self.Outputs.model.send(result.model)
        self._show_table()
        stored = self.selected_rules
        chosen = [number for number, rule in enumerate(rules) if _key(rule) in (stored or [])]
        self._show_selection(chosen or ([0] if rules and stored != [] else []))

    def _on_p_values(self, p_values: np.ndarray) -> None:
        self._p_values = p_values
        if self._review is not None:
            chosen, scrolled = self.table.selection(), self.table.verticalScrollBar().value()
            self._show_table()
            self.table.select(chosen)
            self.table.verticalScrollBar().setValue(scrolled)

    def _show_table(self) -> None:
        assert self._review is not None
        model, checks, p_values = self._review.model, self._review.checks, self._p_values
        if p_values is not None:  # edited rules come last, and have none
            p_values = np.append(p_values, np.full(len(model.rules) - len(p_values), np.nan))
        self.table.clear("\n".join(model.notes))
        if model.rules:
            self.table.show_results(rule_columns(model, p_values, checks), len(model.rules))
        self.Outputs.rules.send(rules_table(model, p_values, checks))

    # Selecting and editing

    def _on_point(self, number: int, adding: bool) -> None:
        self._on_selection(sorted({number} ^ set(self.table.selection() if adding else ())))

    def _on_selection(self, chosen: list[int]) -> None:
        if self._review is not None:
            self.selected_rules = [_key(self._review.model.rules[number]) for number in chosen]
            self._show_selection(chosen)

    def _show_selection(self, chosen: list[int]) -> None:
        assert self._found is not None and self._review is not None
        study, rules = self._found[0], self._review.model.rules
        if chosen != self.table.selection():
            self.table.select(chosen)
        self.roc.show_selection(chosen)
        rule = rules[chosen[0]] if chosen else None
        self.details.show_rule(study, self._review.test, rule)
        self.caption.setText(self._caption(study, rule, chosen))
        self._selecting.start(
            select,
            study.data,
            rules,
            chosen,
            done=lambda both: selection.send_selection(self, both),
        )

    def _caption(self, study: Study, rule: Rule | None, chosen: list[int]) -> str:
        if rule is None:
            return "Select a rule to see its details and send its rows."
        _, figures, *others = describe(rule, study.variable).split("\n")
        more = f" (and {len(others) - 1} more: point at the rule)" if len(others) > 1 else ""
        return " ".join([f"Rule {chosen[0] + 1}: {figures}", *others[:1]]) + more

    def _edit(self, new: Rule | None) -> None:
        """Keep `new`, in place of the selected rule if that is itself an edited one."""
        assert self._found is not None and self.details.rule is not None
        column, old = self._found[0].variable.name, self.details.rule
        added = [] if new is None else [as_edit(new, column)]
        dropped = added + [as_edit(old, column)] * old.edited
        self.edits = [edit for edit in self.edits if edit not in dropped] + added
        self.selected_rules = None if new is None else [_key(new)]
        self._start_review()

    # Results

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {
            "ROC Space": self.roc.getPlotItem(),
            "Distribution": self.details.plot.picture(),
        }

    def send_report(self) -> None:
        if self._found is None or self._review is None:
            return
        study, model = self._found
        goal = study.goal(model.targets[0]) if len(model.targets) == 1 else None
        is_qg = study.options.quality == "qg"
        self.report_facts(
            "Search",
            [
                ("Rows", amount(len(study.values))),
                ("Target", f"{study.variable.name}: {self.target.value or 'each in turn'}"),
                ("Quality", QUALITIES[study.options.quality][0]),
                ("g", figure(goal.g) if goal and is_qg else None),
                (
                    "Minimum rows",
                    amount(np.ceil(goal.min_size)) if goal else self.min_size or "auto",
                ),
                (
                    "Conditions",
                    f"up to {self.max_conditions}, {'with' if self.negation else 'no'} ≠",
                ),
                ("Method", "exact search" if self.exact else "beam search"),
                ("Weighted covering", "yes" if self.covering else "no"),
                ("Shuffles", self.n_permutations or None),
            ],
        )
        self.report_messages()
        if self._review.model.rules:
            self.report_results("Rules", self.table)
            self.report_plot("ROC space", self.roc.getPlotItem())
        if self.details.rule is not None:
            self.report_text(
                "Selected rule", describe(self.details.rule, study.variable).split("\n")
            )
            self.report_plot("Distribution", self.details.plot.picture())
            self.report_results("Supporting factors", self.details.factors)


def _key(rule: Rule) -> list[str]:
    return [rule.target, f"{rule} (edited)" if rule.edited else str(rule)]
