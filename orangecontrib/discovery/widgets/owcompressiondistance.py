"""The Compression Distance widget."""

from typing import Any, NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.misc import DistMatrix
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.progress import Progress
from ..core.wording import amount, counted
from ..text import Cleaning
from ..text.compression import Compressed
from ..text.distances import compress_texts
from .common.base import DiscoveryWidget
from .common.forms import Form
from .common.text import plain_label
from .views.heatmap import HeatMap, Square, arrange
from .views.panes import panes
from .views.table import Column, ResultTable
from .views.text import controls

SHORT_BYTES = 100  # below this, a compressor has little to learn from


class Measured(NamedTuple):
    """The distances, a table of each text's sizes and nearest other text, and the picture."""

    matrix: DistMatrix
    compressed: Compressed
    nearest: Table
    square: Square


def measure(data: Table, column: str | None, cleaning: Cleaning, progress: Progress) -> Measured:
    matrix, found = compress_texts(data, column, cleaning, progress)
    names, rows = matrix.row_items.metas[:, 0], np.arange(len(data))
    nearest = np.array([np.where(rows == row, 2, found.distances[row]).argmin() for row in rows])
    domain = Domain(
        [*(ContinuousVariable(n, 0) for n in ("Bytes", "Packed")), ContinuousVariable("Distance")],
        metas=[StringVariable("Text"), StringVariable("Nearest")],
    )
    figures = np.column_stack([found.sizes, found.packed_sizes, found.distances[rows, nearest]])
    metas = np.column_stack([names, names[nearest]])
    table = Table.from_numpy(domain, figures, metas=metas, ids=data.ids.copy())
    table.name = "Nearest texts"
    return Measured(matrix, found, table, arrange(found.distances, names))


class OWCompressionDistance(DiscoveryWidget):
    name = "Compression Distance"
    description = "Measure how alike texts are by how well they compress together."
    icon = "icons/CompressionDistance.svg"
    priority = 420
    keywords = "normalised compression distance, ncd, zip, gzip, lzma, text similarity, language"
    graph_name = "graph"
    default_size = (1240, 620)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        distances = Output("Distances", DistMatrix, dynamic=False)
        nearest = Output("Nearest Texts", Table, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        empty = Msg("Missing or empty, and so at distance 1 from every other text: {}.")
        short = Msg(
            f"Most texts have under {SHORT_BYTES} bytes, too few for a compressor to learn from. "
            "Char N-gram Text suits them better."
        )

    settings_version = 1
    text_column: str | None = Setting(None, schema_only=True)
    normalize: bool = Setting(True)
    fold_case: bool = Setting(True)
    collapse_spaces: bool = Setting(True)
    drop_digits: bool = Setting(False)
    drop_punctuation: bool = Setting(False)
    drop_accents: bool = Setting(False)
    transliterate: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._measuring = self.add_task("Compressing…")
        self.text_chooser = controls.TextChooser(self, self.restart)
        Form(self, "Text", self.restart).add(None, self.text_chooser)
        controls.add_cleaning(self, self.restart)
        gui.rubber(self.controlArea)

        self.caption, self.plot = plain_label(), HeatMap()
        self.table = ResultTable(numbered=False, selectable=False)
        both = panes({self.plot: 540, self.table: 500})
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.text_chooser.set_data(data)
        self.restart()

    def restart(self) -> None:
        self.reset()
        self.caption.clear()
        self.plot.show_square(None)
        self.table.clear("Connect texts to compare them." * (self.data is None))
        self.Outputs.distances.send(None)
        self.Outputs.nearest.send(None)
        if self.data is not None:
            column = self.text_chooser.column
            name = None if column is None else column.name
            cleaning = Cleaning(**controls.cleaning_of(self))
            self._measuring.start(measure, self.data, name, cleaning, done=self._on_measured)

    def _on_measured(self, result: Measured) -> None:
        sizes, column = result.compressed.sizes, result.nearest.get_column
        n_empty = int((sizes == 0).sum())
        self.Warning.empty(counted(n_empty, "text"), shown=n_empty > 0)
        self.Warning.short(shown=bool(np.median(sizes[sizes > 0]) < SHORT_BYTES))
        self.caption.setText(
            f"{counted(len(sizes), 'text')}, compressed alone and in pairs with "
            f"{result.compressed.compressor}. Texts are close if a pair packs into little more "
            "than one of them does."
        )
        self.plot.show_square(result.square)
        names, nearest = column("Text"), column("Nearest")
        distance = "The distance to the nearest text: 0 if they are equal, about 1 if unrelated."
        columns = [
            Column("Text", "The text's name, or its start.", lambda row: names[row][:24]),
            Column.of("Bytes", "Its size after cleaning.", sizes, amount),
            Column.of("Packed", "Its size when compressed alone.", column("Packed"), amount),
            Column("Nearest", "The other text closest to it.", nearest.__getitem__, wide=True),
            Column.of("Distance", distance, column("Distance"), "{:.3f}".format),
        ]
        self.table.show_results(columns, len(sizes))
        self.Outputs.distances.send(result.matrix)
        self.Outputs.nearest.send(result.nearest)

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Distances": self.plot.getPlotItem()}

    def send_report(self) -> None:
        if self.caption.text():
            facts = [
                ("Text column", self.text_chooser.currentText()),
                ("Cleaning", controls.cleaning_in_words(self)),
                ("Method", self.caption.text()),
            ]
            self.report_facts("Compression", facts)
            self.report_messages()
            self.report_plot("Distances", self.plot.getPlotItem())
            self.report_results("Nearest texts", self.table)
