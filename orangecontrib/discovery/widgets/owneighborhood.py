"""The Neighborhood Recommender widget."""

from typing import Any

import numpy as np
from Orange.widgets import gui
from Orange.widgets.settings import Setting

from ..core.progress import Progress
from ..core.wording import amount, counted, figure
from ..recommend import Curve, NeighborhoodLearner, NeighborhoodModel, Ratings, neighbors_curve
from ..recommend.neighborhood import KINDS, SHRINKAGE, SIMILARITIES, K
from .common.forms import Form
from .common.text import plain_label
from .views.panes import panes
from .views.plot import ACCENT
from .views.recommend import base
from .views.recommend.chooser import ONE, Chooser
from .views.recommend.curve import CurvePlot, verdict
from .views.recommend.results import Page
from .views.table import Column, ResultTable

VALUES = [
    ("Automatic", "Guess from the column's name and values."),
    ("Ratings", "A low value means a dislike."),
    ("Counts", "Any value above 0 means that the user has the item."),
]
BASES = [
    ("Users", "Ask how similar users rated the item."),
    ("Items", "Ask how the user rated similar items."),
]
MEASURES = [
    ("Cosine", "Compares all the deviations from the expected ratings, with a gap as 0."),
    ("Pearson", "Correlates the deviations on the shared ratings only."),
]


def nearest(model: NeighborhoodModel, place: int, _: Progress) -> tuple[np.ndarray, ...]:
    return model.nearest(place)


class OWNeighborhood(base.RecommenderWidget):
    name = "Neighborhood Recommender"
    description = "Predict ratings from similar users or similar items."
    icon = "icons/Neighborhood.svg"
    priority = 610
    keywords = "recommender, collaborative filtering, knn, neighbours, user-based, item-based"
    default_size = (980, 640)

    settings_version = 1
    values: int = Setting(0, schema_only=True)  # an index into VALUES
    kind: int = Setting(0)  # an index into KINDS
    similarity: int = Setting(0)  # an index into SIMILARITIES
    k: int = Setting(K)
    shrinkage: int = Setting(SHRINKAGE)
    baselines: bool = Setting(True)
    #: The user or item whose neighbours are shown, as a Chooser's marks.
    shown: dict[str, int] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._named: NeighborhoodModel | None = None
        self._finding = self.add_task("Finding neighbours…")
        self._validating = self.add_task("Validating…", holds_outputs=False)
        self._columns.combo("Values:", "values", VALUES)
        form = Form(self, "Neighbours", self.restart)
        form.combo("Compare:", "kind", BASES)
        form.combo("Similarity:", "similarity", MEASURES)
        form.spin("Number:", "k", 1, 1000, "How many of the most similar neighbours have a vote.")
        tip = "A similarity from n shared ratings is multiplied by n / (n + shrinkage)."
        form.spin("Shrinkage:", "shrinkage", 0, 10_000, tip)
        tip = "Start from both the user's and the item's bias, not just from the mean of one."
        form.check("Baselines", "baselines", tip)
        gui.rubber(self.controlArea)

        self.page = Page(Chooser(ONE, self.shown), ResultTable(selectable=False), 200)
        self.page.chooser.changed.connect(self._on_chosen)
        self.plot, self.verdict = CurvePlot("Number of neighbours"), plain_label()
        splitter = panes({self.page: 290, self.plot: 260}, stacked=True)
        self.mainArea.layout().addWidget(splitter, 1)
        self.mainArea.layout().addWidget(self.verdict)
        self.restart()

    def wants_counts(self) -> bool | None:
        return (None, False, True)[self.values]

    def make_learner(self, columns: dict[str, Any], implicit: bool | None) -> NeighborhoodLearner:
        return NeighborhoodLearner(
            **columns,
            implicit=self.wants_counts() if implicit is None else implicit,
            kind=KINDS[self.kind],
            similarity=SIMILARITIES[self.similarity],
            k=self.k,
            shrinkage=self.shrinkage,
            baselines=self.baselines,
        )

    def clear_results(self) -> None:
        self._named = None
        self.page.chooser.offer()
        self.page.clear()
        self.plot.show_curve(None)
        self.verdict.clear()

    def start_work(self, ratings: Ratings) -> None:
        self.start_fitting()
        self.plot.setHidden(ratings.implicit)
        for control in (self.controls.similarity, self.controls.baselines):
            control.setDisabled(ratings.implicit)
        if not ratings.implicit:
            self._validating.start(neighbors_curve, self.learner(), ratings, done=self._on_curve)

    def _on_curve(self, curve: Curve) -> None:
        self.plot.show_curve(curve, self.k)
        self.verdict.setText(verdict(curve, curve.steps.index(self.k)))

    def show_results(self, model: NeighborhoodModel, results: Any) -> None:
        self._named = model
        if model.kind == "user":
            self.page.chooser.offer(model.ratings.users.labels)
        else:
            self.page.chooser.offer(model.ratings.items.labels, model.titles, model.by_popularity())
        self._on_chosen()

    def _on_chosen(self) -> None:
        self.shown = dict(self.page.chooser.marks)
        self._finding.start(nearest, self._named, self.page.chooser.picked(), done=self._on_nearest)

    def _on_nearest(self, found: tuple[np.ndarray, ...]) -> None:
        (places, similarities, shared), chooser = found, self.page.chooser
        kind, other = KINDS[self.kind], KINDS[1 - self.kind]
        tip = "1 is alike in every way, and 0 unrelated. Shrinkage has been applied."
        similarity = Column.of("Similarity", tip, similarities, figure)
        similarity.bar = lambda row: [(similarities[row] / similarities[0], ACCENT)]
        columns = [
            Column(
                kind.capitalize(), "A neighbour.", lambda row: chooser.titles[places[row]], wide=1
            ),
            similarity,
            Column.of(f"Shared {other}s", f"How many {other}s both have.", shared, amount),
        ]
        caption = (
            f"The {counted(len(places), kind)} most similar to '{chooser.titles[chooser.picked()]}'"
        )
        empty = f"No {kind} is similar to this one: they share too few {other}s, or disagree."
        self.page.show_results(caption if len(places) else "", columns, len(places), empty)

    def result_table(self) -> ResultTable:
        return self.page.table

    def pictures(self) -> dict[str, Any]:
        plots = {} if self.plot.isHidden() else {"Error": self.plot.getPlotItem()}
        return plots | {"Neighbours": self.page.table}

    def send_report(self) -> None:
        self.report_facts(
            "Learner",
            [
                ("Name", self.learner().name),
                ("Neighbours", counted(self.k, KINDS[self.kind])),
                ("Similarity", MEASURES[self.similarity][0]),
                ("Shrinkage", self.shrinkage),
                ("Baselines", "yes" if self.baselines else "no"),
            ],
        )
        self.report_ratings()
        if self.plot.curve is not None:
            self.report_text("Validation", [self.verdict.text()])
            self.report_plot(self.plot.getPlotItem())
        self.report_results(self.page.caption.text(), self.page.table)
