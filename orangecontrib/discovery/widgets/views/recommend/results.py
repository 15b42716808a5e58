"""The tables and the plot of Recommendations."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QSplitter, QVBoxLayout, QWidget
from Orange.data import Table

from ....core.wording import amount, figure
from ....recommend import Evaluation
from ...common.text import as_html, plain_label
from ..plot import ACCENT, NEUTRAL, Plot
from ..table import Column, ResultTable
from .chooser import Chooser

MEASURES = {
    "Precision": "the share of a list that the user liked in the test data",
    "Recall": "the share of the user's liked test items that the list has",
    "nDCG": "like recall, but a hit counts more near the top; 1 is a perfect list",
}
_TIPS = {
    "Rank": "The item's place in the user's list.",
    "Score": "What the list is sorted by: see Rank by.",
    "Predicted rating": "The rating that the model expects this user to give.",
    "Similarity": "1 is alike in every way, and 0 unrelated. It is lowered where few users tell.",
    "Users": "How many users have the item.",
}


class Page(QSplitter):
    """A list to choose from, and beside it a caption over the table of results."""

    def __init__(self, chooser: Chooser, table: ResultTable, width: int) -> None:
        super().__init__(Qt.Horizontal, childrenCollapsible=False)
        self.chooser, self.table, self.caption = chooser, table, plain_label()
        layout = QVBoxLayout(right := QWidget())
        layout.setContentsMargins(4, 0, 0, 0)
        layout.addWidget(self.caption)
        layout.addWidget(table, 1)
        self.addWidget(chooser)
        self.addWidget(right)
        self.setContentsMargins(4, 4, 4, 4)
        self.setStretchFactor(1, 1)
        self.setSizes([width, 600])

    def show_results(
        self, caption: str, columns: Sequence[Column], n_rows: int, if_empty: str
    ) -> None:
        """Fill the table."""
        self.caption.setText(caption)
        self.table.clear(if_empty)
        if n_rows:
            self.table.show_results(columns, n_rows)

    def clear(self, placeholder: str = "") -> None:
        """Empty the table."""
        self.show_results("", [], 0, placeholder)


def text_column(title: str, tip: str, texts: np.ndarray, wide: float = 0) -> Column:
    """Return a column of texts."""
    return Column(title, tip, texts.__getitem__, wide=wide)


def number_column(table: Table, name: str) -> Column:
    """Return one of a result's numeric columns."""
    show = amount if name in ("Rank", "Users") else figure
    title = name.replace(" ", "\n")
    return Column.of(title, _TIPS[name], table.get_column(name), show)


def list_columns(table: Table, with_users: bool) -> list[Column]:
    """Return the columns for what `recommend` gave: its metas end with the item and reason."""
    reason = "Of the items that the user liked, the one most similar to this one."
    numbers = [number_column(table, column.name) for column in table.domain.attributes]
    return [
        *[text_column("User", "Whom the list is for.", table.metas[:, 0])] * with_users,
        numbers[0],
        text_column("Item", "An item that the user has not had yet.", table.metas[:, -2], 2),
        *reversed(numbers[1:]),
        text_column("Reason", reason, table.metas[:, -1], 3),
    ]


def similar_columns(table: Table) -> list[Column]:
    """Return the columns for what `similar_items` gave."""
    similarity, values = number_column(table, "Similarity"), table.get_column("Similarity")
    similarity.bar = lambda row: [(min(values[row], 1), ACCENT)]
    item = text_column("Item", "A similar item.", table.metas[:, -1], 1)
    return [item, similarity, number_column(table, "Users")]


class QualityPlot(Plot):
    """The model's bar beside popularity's, for each measure."""

    def __init__(self) -> None:
        super().__init__()
        self.evaluation: Evaluation | None = None
        self.hideAxis("left")
        self.getAxis("bottom").setStyle(tickLength=0)
        self.setToolTip(as_html("\n".join(f"{name}: {tip}." for name, tip in MEASURES.items())))

    def show_evaluation(self, evaluation: Evaluation | None) -> None:
        """Show these figures, or nothing."""
        self.evaluation = evaluation
        self.redraw()

    def draw(self) -> None:
        if (evaluation := self.evaluation) is None:
            return
        ticks = [(place, f"{name} at {evaluation.n}") for place, name in enumerate(MEASURES)]
        self.getAxis("bottom").setTicks([ticks])
        top = max(*evaluation.model, *evaluation.popularity) or 1
        for name, values, shift, color in (
            ("model", evaluation.model, -0.17, ACCENT),
            ("popularity", evaluation.popularity, 0.17, NEUTRAL),
        ):
            places = np.arange(len(values)) + shift
            self.addItem(
                pg.BarGraphItem(
                    x=places, height=values, width=0.32, brush=color, pen=pg.mkPen(None)
                )
            )
            self.add_text(f"■ {name}", -0.95, top * (0.7 - 1.2 * shift), (0, 0.5)).setColor(color)
            for place, value in zip(places, values, strict=True):
                self.add_text(f"{value:.3f}", place, value, (0.5, 1))
        self.setRange(xRange=(-1, 2.5), yRange=(0, 1.3 * top), padding=0)
