"""The Exploratory Clustering widget."""

from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import Qt
from Orange.data import Table
from Orange.misc import DistMatrix
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..clustering import Cluster, Exploration, clusters_table, describe_clusters, explore_clusters
from ..clustering.explore import MAX_COMPARED, MAX_DISTANCES
from ..core.progress import Progress, span
from ..core.wording import listed
from .common import selection
from .common.base import DiscoveryWidget
from .common.forms import Form
from .common.picker import ColumnPicker
from .common.text import as_html, plain_label
from .views.clustering.columns import cluster_columns
from .views.clustering.plots import VariabilityPlot, ordered_square
from .views.heatmap import HeatMap, Square
from .views.panes import panes
from .views.table import ResultTable

WEAK_SILHOUETTE = 0.2


class Partition(NamedTuple):
    """One solution, with what the widget shows and sends of it."""

    labels: np.ndarray
    data: Table
    clusters: list[Cluster]
    square: Square


def explore(
    data: Table, second: list[str], reference: list[str], progress: Progress
) -> tuple[Exploration, DistMatrix]:
    found = explore_clusters(data, second, reference, progress_callback=span(progress, 0, 0.7))
    return found, found.distances(span(progress, 0.7, 1))


def part(found: Exploration, n_clusters: int, progress: Progress) -> Partition:
    labels = found.labels(n_clusters, span(progress, 0, 0.5))
    clusters = describe_clusters(found, labels, span(progress, 0.5, 1))
    return Partition(
        labels, found.with_clusters(labels), clusters, ordered_square(found, n_clusters)
    )


def select(partition: Partition, chosen: list[int], _: Progress) -> selection.Selection:
    return selection.select_rows(partition.data, np.isin(partition.labels, chosen))


class OWExploratoryClustering(DiscoveryWidget):
    name = "Exploratory Clustering"
    description = "Find clusters in mixed data, with no distance or number of clusters to choose."
    icon = "icons/ExploratoryClustering.svg"
    priority = 720
    keywords = "clustering, multilayer, mixed types, similarity matrix, random rules, segments"
    graph_name = "graph"
    default_size = (1270, 620)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        annotated_data = Output(selection.ANNOTATED_DATA_SIGNAL_NAME, Table, default=True)
        selected_data = Output("Selected Data", Table)
        distances = Output("Distances", DistMatrix, dynamic=False)
        clusters = Output("Clusters", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        absent = Msg("The data lacks the chosen columns {}.")
        weak = Msg(
            "These clusters overlap so much that they may be arbitrary (silhouette {:.2f}). "
            "Try fewer, more closely related columns."
        )

    class Information(DiscoveryWidget.Information):
        sampled = Msg(
            f"The clusters were found in {MAX_COMPARED:,} random rows, and the others joined the "
            "nearest.{}"
        )

    settings_version = 1
    second_layer: list[str] = Setting([], schema_only=True)
    reference: list[str] = Setting([], schema_only=True)
    n_clusters: int = Setting(0, schema_only=True)  # 0 for the number proposed
    #: [name, size] of each selected cluster, so that other data selects nothing by accident.
    selected_clusters: list[list[Any]] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._found: Exploration | None = None
        self._partition: Partition | None = None
        self._exploring = self.add_task("Comparing the rows…")
        self._parting = self.add_task("Describing the clusters…")
        self._selecting = self.add_task("Selecting rows…")

        box = gui.vBox(self.controlArea, "Clusters")
        self.coarser, self.finer, self.proposed = (
            gui.button(box, self, label, action, tooltip=as_html(tip), autoDefault=False)
            for label, action, tip in (
                ("Coarser", lambda: self._step(-1), "Show a solution with fewer clusters."),
                ("Finer", lambda: self._step(1), "Show a solution with more clusters."),
                ("As Proposed", lambda: self._choose(0), "Go back to the number proposed."),
            )
        )
        tip = "Columns compared apart from the other features. A merge must help in both layers."
        self.second_picker = ColumnPicker(self, "second_layer", "None", tip, self.restart)
        Form(self, "Second layer", self.restart).add(None, self.second_picker)
        tip = "Columns that describe the clusters but do not form them, as the target does."
        self.reference_picker = ColumnPicker(self, "reference", "The target", tip, self.restart)
        Form(self, "Reference", self.restart).add(None, self.reference_picker).setMinimumWidth(130)
        gui.rubber(self.controlArea)

        self.caption, self.matrix, self.table = plain_label(), HeatMap(), ResultTable(False)
        tip = "The silhouette is near 1 for clusters far apart, and near 0 if they overlap."
        self.caption.setToolTip(as_html(tip))
        self.table.selected.connect(self._on_selection)
        self.curve = VariabilityPlot()
        self.curve.clicked.connect(self._choose, Qt.QueuedConnection)
        right = panes({self.table: 340, self.curve: 220}, stacked=True)
        both = panes({self.matrix: 450, right: 650})
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.second_picker.set_data(data)
        self.reference_picker.set_data(data)
        self.restart()

    def restart(self) -> None:
        self.reset()
        self._found = None
        self._clear_partition()
        self.Outputs.distances.send(None)
        if self.data is not None:
            absent = self.second_picker.absent + self.reference_picker.absent
            self.Warning.absent(listed(absent), shown=bool(absent))
            columns = self.second_picker.present, self.reference_picker.present
            self._exploring.start(explore, self.data, *columns, done=self._on_found)

    def _clear_partition(self) -> None:
        self._partition = None
        self._selecting.cancel()
        self.caption.clear()
        self.matrix.show_square(None)
        self.table.clear("Connect data to find its clusters." * (self.data is None))
        counts = [0] if self._found is None else self._found.solutions
        self.curve.show_solutions(self._found, self._count)
        self.coarser.setEnabled(self._count > min(counts))
        self.finer.setEnabled(self._count < max(counts))
        self.proposed.setEnabled(self._found is not None and self._count != self._found.proposed)
        selection.send_selection(self)
        self.Outputs.clusters.send(None)

    @property
    def _count(self) -> int:
        """The number of clusters shown."""
        if self._found is None:
            return 0
        return self.n_clusters if self.n_clusters in self._found.solutions else self._found.proposed

    def _on_found(self, result: tuple[Exploration, DistMatrix]) -> None:
        found, distances = result
        self._found = found
        self.Warning.notes("\n".join(found.notes), shown=bool(found.notes))
        only = f" Of more than {MAX_DISTANCES:,} rows, Distances has only that sample."
        is_sample = len(found.compared) == MAX_COMPARED < len(found.data)
        self.Information.sampled(only * (len(distances) == MAX_COMPARED), shown=is_sample)
        self.Outputs.distances.send(distances)
        self._start_parting()

    def _step(self, direction: int) -> None:
        assert self._found is not None
        counts = sorted(self._found.solutions)
        self._choose(counts[counts.index(self._count) + direction])

    def _choose(self, count: int) -> None:
        if self._found is not None:
            self.n_clusters = 0 if count == self._found.proposed else count
            self._start_parting()

    def _start_parting(self) -> None:
        self.Warning.cancelled.clear()
        self._clear_partition()
        self._parting.start(part, self._found, self._count, done=self._on_parted)

    def _on_parted(self, partition: Partition) -> None:
        assert self._found is not None
        self._partition, found, clusters = partition, self._found, partition.clusters
        silhouette = found.solution(len(clusters)).silhouette
        self.Warning.weak(silhouette, shown=silhouette < WEAK_SILHOUETTE)
        offer = "as proposed" if len(clusters) == found.proposed else f"{found.proposed} proposed"
        self.caption.setText(f"{len(clusters)} clusters ({offer}). Silhouette {silhouette:.2f}.")
        self.matrix.show_square(partition.square)
        self.table.show_results(cluster_columns(clusters, bool(found.reference)), len(clusters))
        stored = self.selected_clusters
        self.table.select([at for at, cluster in enumerate(clusters) if [*cluster[:2]] in stored])
        self.Outputs.clusters.send(clusters_table(clusters))
        self._send_selection()

    def _on_selection(self) -> None:
        if self._partition is not None:
            clusters = self._partition.clusters
            self.selected_clusters = [[*clusters[at][:2]] for at in self.table.selection()]
            self._send_selection()

    def _send_selection(self) -> None:
        self._selecting.start(
            select,
            self._partition,
            self.table.selection(),
            done=lambda tables: selection.send_selection(self, tables),
        )

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Similarities": self.matrix.getPlotItem(), "Variability": self.curve.getPlotItem()}

    def send_report(self) -> None:
        if self._found is not None and self._partition is not None:
            reference = [column.name for column in self._found.reference]
            facts = [
                ("Result", self.caption.text()),
                ("Second layer", listed(self.second_picker.present, 50) or None),
                ("Reference", listed(reference, 50) or None),
            ]
            self.report_facts("Exploratory clustering", facts)
            self.report_messages()
            self.report_results("Clusters", self.table)
            for picture in self.pictures().values():
                self.report_plot(picture)
