"""The Frequent Itemsets widget."""

from functools import partial
from typing import Any

from AnyQt.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.progress import Progress
from ..patterns import Baskets, Itemsets, frequent_itemsets
from ..patterns.itemsets import KINDS
from .common import selection
from .common.forms import Form
from .views.patterns.base import Steps
from .views.patterns.baskets import BasketWidget, held
from .views.patterns.search import search_box, searched
from .views.patterns.steps import AprioriSteps, lesson_of

_KINDS = [
    ("All", "Every frequent set."),
    ("Closed", "Only sets to which no item can be added without losing a basket."),
    ("Maximal", "Only sets to which no item can be added without making them too rare."),
]


def search(
    options: dict[str, Any],
    required: list[str],
    excluded: list[str],
    baskets: Baskets,
    progress: Progress,
) -> Itemsets:
    options = options | {"require": held(baskets, required), "exclude": held(baskets, excluded)}
    return frequent_itemsets(baskets, **options, progress_callback=progress)


class OWFrequentItemsets(BasketWidget):
    name = "Frequent Itemsets"
    description = "Find the sets of items that many baskets share, and step through Apriori."
    icon = "icons/FrequentItemsets.svg"
    priority = 300
    keywords = "itemsets, apriori, market basket, receipts, eclat, fp-growth, closed, maximal"
    graph_name = "graph"
    default_size = (1100, 640)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        selected_data = selection.selected_data_output()
        annotated_data = selection.annotated_data_output()
        results = Output("Itemsets", Table, dynamic=False)
        baskets = Output("Baskets", Table, dynamic=False)

    settings_version = 1
    kind: int = Setting(0)  # an index into KINDS
    min_size: int = Setting(1)
    required: list[str] = Setting([], schema_only=True)
    search_text: str = Setting("", schema_only=True)
    tab: int = Setting(0, schema_only=True)
    step: int = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._tabulating = self.add_task("Writing the baskets…")
        self._teaching = self.add_task("Running Apriori…", holds_outputs=False)
        self._baskets_sent: Baskets | None = None

        form = Form(self, "Itemsets", self.search_again)
        self.add_support_controls(form, "How many itemsets to find.")
        form.combo("Kind:", "kind", _KINDS)
        form.spin("Least size:", "min_size", 1, 1000, "The fewest items in a set.")
        form.spin("Greatest size:", "max_size", 0, 1000, "The most items.", specialValueText="Any")
        for label, setting, tip in (
            ("Require:", "required", "Every set holds all of these items."),
            ("Exclude:", "excluded", "These items are taken out of the baskets."),
        ):
            form.add(label, self.add_picker(setting, "Nothing", self.search_again, tip))
        gui.rubber(self.controlArea)

        self.search = search_box(self)
        top, page = QHBoxLayout(), QVBoxLayout(results := QWidget())
        top.addWidget(self.caption, 1)
        top.addWidget(self.search)
        page.addLayout(top)
        page.addWidget(self.table)
        self.apriori = AprioriSteps()
        self.apriori.stepped.connect(lambda step: setattr(self, "step", step))
        self.tabs = QTabWidget()
        self.tabs.addTab(results, "Itemsets")
        self.tabs.addTab(self.apriori, "Apriori Steps")
        self.tabs.setCurrentIndex(self.tab)
        self.tabs.currentChanged.connect(self._on_tab)
        self.mainArea.layout().addWidget(self.tabs)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.restart()

    def steps(self) -> Steps:
        options = self.support_options() | {"kind": KINDS[self.kind], "min_size": self.min_size}
        return self.basket_steps(
            partial(search, options, self.required, self.excluded),
            partial(searched, self.search_text, self.UNIT),
        )

    def show_outcome(self) -> None:
        super().show_outcome()
        baskets = self.outcome.source
        if baskets is None:
            self._send_baskets(None, None)
        elif baskets is not self._baskets_sent:
            send = partial(self._send_baskets, baskets)
            self._tabulating.start(lambda _: baskets.to_table(), done=send)
        self.apriori.show_lesson(None)
        self._teach()

    def _send_baskets(self, baskets: Baskets | None, table: Table | None) -> None:
        self._baskets_sent = baskets
        self.Outputs.baskets.send(table)

    def _on_tab(self, tab: int) -> None:
        self.tab = tab
        self._teach()

    def _teach(self) -> None:
        _, baskets, found, view, *_ = self.outcome
        if view is not None and self.tab == 1 and self.apriori.lesson is None:
            arguments = baskets, found.min_count, held(baskets, self.excluded)
            show = partial(self.apriori.show_lesson, step=self.step)
            self._teaching.start(lesson_of, *arguments, done=show)

    def pictures(self) -> dict[str, Any]:
        if self.tab == 1 and self.apriori.lattice.names:
            return {"Lattice": self.apriori.lattice.scene()}
        return {"Table": self.apriori.table if self.tab == 1 else self.table}

    def send_report(self) -> None:
        self.report_search(
            [
                ("Kind", KINDS[self.kind]),
                ("Least size", self.min_size if self.min_size > 1 else None),
                ("Required", ", ".join(self.required) or None),
                ("Excluded", ", ".join(self.excluded) or None),
                ("Search", self.search_text or None),
            ]
        )
        if self.tab == 1 and self.apriori.lesson is not None:
            self.report_text("Apriori", [self.apriori.words.text()])
            if self.apriori.lattice.names:
                self.report_plot("Lattice", self.apriori.lattice.scene())
            self.report_results("This step", self.apriori.table)
