"""The Sequential Patterns widget."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QHBoxLayout, QTabBar
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.columns import all_columns
from ..core.progress import Progress, span
from ..core.wording import counted
from ..patterns import SequencePatterns, Sequences, frequent_sequences
from ..patterns.sequence_data import Roles, guess_roles
from .common import selection
from .common.columns import ColumnChooser
from .common.forms import Form
from .common.text import plain_label
from .views.patterns.base import PatternWidget, Steps, View, chosen_columns
from .views.patterns.columns import sequence_rule_columns
from .views.patterns.search import matching, search_box, searched

PATTERNS, RULES = range(2)
_ROLES = [
    ("who", None, "Each value of this column has a sequence: a customer, a patient."),
    ("when", "Order of rows", "The time or position. Rows with the same time are one event."),
    ("what", None, "The column that names the items."),
    ("quantity", "None", "Rows with zero or less are left out."),
]


def choose_roles(settings: dict[str, str | None], data: Table) -> Roles:
    return guess_roles(data)._replace(**chosen_columns(settings, data))


def search(options: dict[str, Any], sequences: Sequences, progress: Progress) -> SequencePatterns:
    return frequent_sequences(sequences, **options, progress_callback=progress)


def view_rules(text: str, confidence: float, patterns: SequencePatterns, _: Progress) -> View:
    rules = matching(text, patterns).rules(confidence)
    return View(rules, sequence_rule_columns(rules))


def tables(
    text: str, confidence: float, patterns: SequencePatterns, progress: Progress
) -> tuple[Table, Table]:
    patterns = matching(text, patterns)
    first = patterns.to_table(span(progress, 0, 0.5))
    return first, patterns.rules(confidence).to_table(span(progress, 0.5, 1))


class OWSequentialPatterns(PatternWidget):
    name = "Sequential Patterns"
    description = "Find what often happens in the same order, and what tends to follow."
    icon = "icons/SequentialPatterns.svg"
    priority = 320
    keywords = "sequence, prefixspan, gsp, spade, spmf, events, pathways, what follows"
    graph_name = "graph"
    default_size = (1060, 600)
    RESULT = "pattern"
    UNIT = "sequence"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        selected_data = selection.selected_data_output()
        annotated_data = selection.annotated_data_output()
        results = Output("Patterns", Table, dynamic=False)
        rules = Output("Rules", Table, dynamic=False)

    settings_version = 1
    who: str | None = Setting(None, schema_only=True)
    when: str | None = Setting(None, schema_only=True)
    what: str | None = Setting(None, schema_only=True)
    quantity: str | None = Setting(None, schema_only=True)
    min_size: int = Setting(2)
    max_gap: float = Setting(0.0, schema_only=True)  # 0 for any
    confidence: float = Setting(20.0)  # in percent
    search_text: str = Setting("", schema_only=True)
    tab: int = Setting(PATTERNS, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        form = Form(self, "Sequences", self.restart)
        self.choosers = {
            role: form.add(f"{role.title()}:", ColumnChooser(self, role, self.restart, none), tip)
            for role, none, tip in _ROLES
        }
        self.reading_label = form.add(None, plain_label())
        form = Form(self, "Patterns", self.search_again)
        self.add_support_controls(form, "How many patterns to find.")
        form.spin("Least size:", "min_size", 1, 1000, "The fewest items in a pattern.")
        form.spin("Greatest size:", "max_size", 0, 1000, "The most items.", specialValueText="Any")
        tip = "The most time from one event of a pattern to its next."
        form.spin("Greatest gap:", "max_gap", 0.0, 1e9, tip, decimals=3, specialValueText="Any")
        self.unit_label = form.add(None, plain_label())
        form = Form(self, "What Follows", self.filter_again)
        tip = "The least share of the sequences with the earlier events in which the last follows."
        form.spin(
            "Confidence:", "confidence", 0.0, 100.0, tip, decimals=1, suffix=" %", singleStep=5
        )
        gui.rubber(self.controlArea)

        self.tabs, self.search, top = QTabBar(expanding=False), search_box(self), QHBoxLayout()
        for title in ("Patterns", "What Follows"):
            self.tabs.addTab(title)
        self.tabs.setCurrentIndex(self.tab)
        self.tabs.currentChanged.connect(self._on_tab)
        top.addWidget(self.caption, 1)
        top.addWidget(self.search)
        self.mainArea.layout().addWidget(self.tabs)
        self.mainArea.layout().addLayout(top)
        self.mainArea.layout().addWidget(self.table, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.restart()

    def _on_tab(self, tab: int) -> None:
        self.tab = tab
        self.filter_again()

    def steps(self) -> Steps:
        options = self.support_options() | {
            "min_size": self.min_size,
            "max_gap": self.max_gap or None,
        }
        view: Any = partial(searched, self.search_text, self.UNIT)
        if self.tab == RULES:
            view = partial(view_rules, self.search_text, self.confidence / 100)
        guess = partial(choose_roles, {role: getattr(self, role) for role in self.choosers})
        return Steps(guess, Sequences.from_table, partial(search, options), view)

    def owners(self) -> np.ndarray:
        return self.outcome.source.sequence_of_row

    def summary(self, found: Any, view: View) -> str:
        if self.tab == PATTERNS:
            return super().summary(found, view)
        rules = (
            f"{counted(len(view.shown), 'rule')} with a confidence of {self.confidence:g}% or more"
        )
        return f"{rules}, from {super().summary(found, View(found, []))}"

    def show_outcome(self) -> None:
        roles, sequences = self.outcome[:2]
        self.Outputs.rules.send(None)
        self.reading_label.setText("" if sequences is None else sequences.describe())
        self.unit_label.setText("" if sequences is None else f"Gaps are in {sequences.gap_unit}.")
        if roles is not None or self.data is None:
            for role, chooser in self.choosers.items():
                columns = () if self.data is None else all_columns(self.data.domain)
                chooser.offer(columns, getattr(roles, role, None))

    def send_results(self, view: View) -> None:
        def send(both: tuple[Table, Table]) -> None:
            self.Outputs.results.send(both[0])
            self.Outputs.rules.send(both[1])

        arguments = self.search_text, self.confidence / 100, self.outcome.found
        self._sending.start(tables, *arguments, done=send)

    def pictures(self) -> dict[str, Any]:
        return {"Table": self.table}

    def send_report(self) -> None:
        roles, sequences = self.outcome[:2]
        if sequences is not None:
            gap = f"{self.max_gap:g} {sequences.gap_unit}" if self.max_gap else None
            columns = [(role.title(), name) for role, name in roles._asdict().items()]
            self.report_search(
                [*columns, ("Greatest gap", gap), ("Search", self.search_text or None)]
            )
