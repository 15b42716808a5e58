"""The Association Rules widget."""

from functools import partial
from typing import Any

import numpy as np
from AnyQt.QtWidgets import QHBoxLayout, QLabel
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.errors import InputError
from ..core.progress import Progress, span, step
from ..core.wording import counted, listed
from ..patterns import Baskets, Itemsets, Rules, association_rules, frequent_itemsets, suggest
from .common import selection
from .common.forms import Form, spin_box
from .views.panes import panes
from .views.patterns.base import Steps
from .views.patterns.baskets import BasketWidget, held
from .views.patterns.columns import MEASURES
from .views.patterns.graph import ItemGraph
from .views.patterns.rule_filters import Filters, Side
from .views.patterns.scatter import RuleScatter

ANY, CLASS, CHOSEN = range(3)
_CONSEQUENTS = [
    ("Any items", "Rules may lead to any item."),
    ("The class", "Rules lead to a value of the data's target."),
    ("Chosen items", "Rules lead only to the items that you choose."),
]


def search(
    options: dict[str, Any],
    excluded: list[str],
    consequent: list[str] | None,
    splits: dict[str, Any],
    baskets: Baskets,
    progress: Progress,
) -> Rules:
    """`consequent` is None for the class, and empty for any item."""
    if consequent is None:
        consequent = baskets.source.class_items if baskets.source else []
        if not consequent:
            raise InputError("These baskets have no class. Set a target, or change 'Lead to'.")
    allowed = held(baskets, consequent)
    options = options | {"exclude": held(baskets, excluded)}
    required: list[list[str]] = [allowed if len(allowed) == 1 else []]
    if "top" in options:
        # Each consequent gets its part of the top, or a rare one would have no rule.
        required = [[item] for item in allowed if item not in excluded] or required
        options |= {"top": -(-options["top"] // len(required)), "min_size": 2}
    mining = span(progress, 0, 0.5)
    itemsets = Itemsets.union(
        frequent_itemsets(
            baskets, **options, require=items, progress_callback=step(mining, index, len(required))
        )
        for index, items in enumerate(required)
    )
    later = span(progress, 0.5, 1)
    return association_rules(
        itemsets, **splits, consequent=allowed or None, progress_callback=later
    )


def suggestions(rules: Rules, data: Table, progress: Progress) -> tuple[Table, list[str]]:
    new = rules.baskets.read_more(data)
    unknown = [name for name in new.names if name not in rules.baskets.number_of]
    notes = [f"New Baskets: {new.describe()}", *new.notes]
    if unknown:
        notes.append(f"{counted(len(unknown), 'item')} not in the data: {listed(unknown)}.")
    return suggest(rules, new, progress_callback=progress), notes


class OWAssociationRules(BasketWidget):
    name = "Association Rules"
    description = "Find rules such as 'baskets with bread and butter also hold milk'."
    icon = "icons/AssociationRules.svg"
    priority = 310
    keywords = "association, rules, market basket, apriori, confidence, lift, cross-selling"
    graph_name = "graph"
    default_size = (1260, 680)
    RESULT = "rule"
    LOOSEN = "Lower the confidence or the minimum support."

    class Inputs:
        data = Input("Data", Table, default=True)
        new_baskets = Input("New Baskets", Table)

    class Outputs:
        selected_data = selection.selected_data_output()
        annotated_data = selection.annotated_data_output()
        results = Output("Rules", Table, dynamic=False)
        suggestions = Output("Suggestions", Table, dynamic=False)

    class Information(BasketWidget.Information):
        new_baskets = Msg("{}")

    settings_version = 1
    top: int = Setting(2000)
    confidence: float = Setting(50.0)  # in percent
    max_consequent: int = Setting(1)
    lead_to: int = Setting(ANY, schema_only=True)
    consequent: list[str] = Setting([], schema_only=True)
    left_items: list[str] = Setting([], schema_only=True)
    right_items: list[str] = Setting([], schema_only=True)
    left_min: int = Setting(1, schema_only=True)
    left_max: int = Setting(0, schema_only=True)
    right_min: int = Setting(1, schema_only=True)
    right_max: int = Setting(0, schema_only=True)
    min_lift: float = Setting(0.0, schema_only=True)
    min_leverage: float = Setting(0.0, schema_only=True)
    min_conviction: float = Setting(0.0, schema_only=True)
    significant_only: bool = Setting(False)
    show_redundant: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.new_baskets: Table | None = None
        self._suggesting = self.add_task("Finding suggestions…")
        self._add_controls()
        self.scatter, self.item_graph = RuleScatter(), ItemGraph()
        for plot in (self.scatter, self.item_graph):
            plot.clicked.connect(self._on_click)
        below = panes({self.scatter: 380, self.item_graph: 600})
        both = panes({self.table: 300, below: 280}, stacked=True)
        self.mainArea.layout().addLayout(self._side_filters())
        self.mainArea.layout().addLayout(self._switches())
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    def _add_controls(self) -> None:
        self._rules_form = form = Form(self, "Rules", self.search_again)
        self.add_support_controls(form, "How many sets of two or more items to make rules from.")
        tip = "The least share of the antecedent's baskets that must hold the consequent."
        form.spin(
            "Confidence:", "confidence", 0.0, 100.0, tip, suffix=" %", singleStep=5, decimals=1
        )
        tip = "The most items in a rule, on both sides together."
        form.spin("Greatest size:", "max_size", 0, 1000, tip, specialValueText="Any")
        tip = "The most items in a consequent."
        form.spin("Items in Then:", "max_consequent", 0, 1000, tip, specialValueText="Any")
        form.combo("Lead to:", "lead_to", _CONSEQUENTS)
        tip = "A consequent holds only these items."
        form.add("", self.add_picker("consequent", "Choose", self.search_again, tip))
        tip = "These items are taken out of the baskets."
        form.add("Exclude:", self.add_picker("excluded", "Nothing", self.search_again, tip))

        form = Form(self, "Show", self.filter_again)
        for name, high, stride in (
            ("Lift", 1e6, 0.5),
            ("Leverage", 0.25, 0.001),
            ("Conviction", 1e6, 0.5),
        ):
            looks = {
                "singleStep": stride,
                "decimals": 4 if stride < 0.1 else 2,
                "specialValueText": "Any",
            }
            form.spin(f"{name} from:", f"min_{name.lower()}", 0.0, high, MEASURES[name][0], **looks)
        gui.rubber(self.controlArea)

    def _side_filters(self) -> QHBoxLayout:
        row, again = QHBoxLayout(), self.filter_again
        for side, title in (("left", "If"), ("right", "Then")):
            tip = f"Show only rules with all of these items under {title}."
            row.addWidget(QLabel(f"{title}:"))
            row.addWidget(self.add_picker(f"{side}_items", "Any items", again, tip), 1)
            tip = f"The fewest and the most items under {title}."
            row.addWidget(spin_box(self, f"{side}_min", 1, 99, again, tip))
            row.addWidget(QLabel("to"))
            row.addWidget(spin_box(self, f"{side}_max", 0, 99, again, tip, specialValueText="any"))
            row.addSpacing(12)
        return row

    def _switches(self) -> QHBoxLayout:
        row, again = QHBoxLayout(), self.filter_again
        row.addWidget(self.caption, 1)
        for setting, label, tip in (
            ("significant_only", "Significant only", "Show only rules with a p-value under 0.05."),
            (
                "show_redundant",
                "Show redundant",
                "Also show rules that are no more confident than one with fewer items under If.",
            ),
        ):
            row.addWidget(gui.checkBox(None, self, setting, label, callback=again, tooltip=tip))
        return row

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.restart()

    @Inputs.new_baskets
    def set_new_baskets(self, data: Table | None) -> None:
        self.new_baskets = data
        self.filter_again()

    def steps(self) -> Steps:
        consequent = [[], None, self.consequent][self.lead_to]
        splits = {
            "min_confidence": self.confidence / 100,
            "max_consequent": self.max_consequent or None,
        }
        filters = Filters(
            Side(self.left_items, self.left_min, self.left_max),
            Side(self.right_items, self.right_min, self.right_max),
            {
                "Lift": self.min_lift,
                "Leverage": self.min_leverage,
                "Conviction": self.min_conviction,
            },
            self.significant_only,
            self.show_redundant,
        )
        work = partial(search, self.support_options(), self.excluded, consequent, splits)
        return self.basket_steps(work, filters.view)

    def show_outcome(self) -> None:
        super().show_outcome()
        self._rules_form.show_row(self.pickers["consequent"], self.lead_to == CHOSEN)
        view = self.outcome.view
        rules, figures = (
            (view.shown, {c.title: c.key for c in view.columns}) if view else (None, {})
        )
        self.scatter.show_rules(rules, figures)
        self.item_graph.show_rules(rules)
        self.Outputs.suggestions.send(None)
        if rules is not None and self.new_baskets is not None:
            self._suggesting.start(suggestions, rules, self.new_baskets, done=self._on_suggestions)

    def _on_suggestions(self, result: tuple[Table, list[str]]) -> None:
        self.Information.new_baskets("\n".join(result[1]))
        self.Outputs.suggestions.send(result[0])

    def show_selection(self, chosen: np.ndarray) -> None:
        self.scatter.show_selection(chosen)
        self.item_graph.show_selection(chosen)

    def _on_click(self, numbers: Any, adding: bool) -> None:
        before = self.table.selected_results() if adding else np.empty(0)
        self.choose(np.setxor1d(numbers, before).astype(int), in_table=True)

    def pictures(self) -> dict[str, Any]:
        return {"Item Graph": self.item_graph.scene(), "Scatter Plot": self.scatter.getPlotItem()}

    def send_report(self) -> None:
        chosen = ", ".join(self.consequent) if self.lead_to == CHOSEN else ""
        self.report_search(
            [
                ("Confidence", f"at least {self.confidence:g}%"),
                ("Lead to", chosen or _CONSEQUENTS[self.lead_to][0].lower()),
                ("Items in Then", f"up to {self.max_consequent}" if self.max_consequent else "any"),
                ("Excluded", ", ".join(self.excluded) or None),
            ]
        )
        if self.table.model().rowCount():
            for name, picture in self.pictures().items():
                self.report_plot(name, picture)
