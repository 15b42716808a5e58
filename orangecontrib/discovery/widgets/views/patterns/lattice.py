"""Every itemset of a few items, coloured by what Apriori knows of it so far."""

from collections.abc import Sequence
from itertools import combinations

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QPen

from ..plot import ACCENT, NEUTRAL, faded
from .diagram import Diagram

MAX_ITEMS = 6
FREQUENT, RARE = "frequent", "too rare (negative border)"
WAITING, DROPPED, UNSEEN = "to be counted", "dropped uncounted", "no candidate"
COLORS = {
    FREQUENT: faded(QColor("#2F9E44"), 0.45),
    RARE: faded(ACCENT, 0.45),
    WAITING: faded(QColor("#1C7ED6"), 0.35),
    DROPPED: faded(NEUTRAL, 0.45),
    UNSEEN: faded(NEUTRAL, 0),
}

States = dict[tuple[int, ...], tuple[str, int | None]]  # a verdict and a count for each candidate


class LatticeView(Diagram):
    """Sets of one size make a column, and lines lead from a set to its supersets."""

    def __init__(self) -> None:
        super().__init__()
        self.names: dict[int, str] = {}
        self.states: States = {}

    def show_states(self, names: dict[int, str], states: States) -> None:
        """Draw the sets of these items."""
        self.names, self.states = names, states
        self.redraw()

    def draw(self) -> None:
        if not self.names:
            return
        levels = [list(combinations(self.names, size + 1)) for size in range(len(self.names))]
        metrics, boxes, x = self.fontMetrics(), {}, 0.0
        line = metrics.height() + 7
        height = max(line * max(map(len, levels)), self.viewport().height() - 2 * line - 12)
        short = {
            item: metrics.elidedText(name, Qt.ElideRight, 70) for item, name in self.names.items()
        }
        for level in levels:
            texts = [self._label(items, short) for items in level]
            width = max(metrics.horizontalAdvance(text) for text in texts) + 4
            width = max(
                width, max(metrics.horizontalAdvance(t.partition(":")[0] + ": 00") for t in texts)
            )
            for place, (items, text) in enumerate(zip(level, texts, strict=True)):
                y = height * (place + 0.5) / len(level)
                boxes[items] = QRectF(x, y - line / 2 + 2, width + 10, line - 4)
                self.add_text(text, x + 5, y, width, 0)
                self._add_state(boxes[items], self._verdict(items))
                for part in combinations(items, len(items) - 1) if len(items) > 1 else ():
                    is_live = self._verdict(part) == FREQUENT and items in self.states
                    start = QPointF(boxes[part].right(), boxes[part].center().y())
                    self.add_link(
                        start, QPointF(x, y), QPen(faded(NEUTRAL, 0.9 if is_live else 0.2))
                    )
            x += width + 46
        self._add_legend(list(COLORS), height + line)

    def _verdict(self, items: tuple[int, ...]) -> str:
        return self.states.get(items, (UNSEEN,))[0]

    def _label(self, items: tuple[int, ...], names: dict[int, str]) -> str:
        count = self.states.get(items, (UNSEEN, None))[1]
        return ", ".join(names[item] for item in items) + ("" if count is None else f": {count}")

    def _add_state(self, area: QRectF, verdict: str) -> None:
        style = Qt.DotLine if verdict == UNSEEN else Qt.SolidLine
        self.add_box(area, COLORS[verdict], QPen(NEUTRAL, 1, style))

    def _add_legend(self, verdicts: Sequence[str], y: float) -> None:
        x = 0.0
        for verdict in verdicts:
            self._add_state(QRectF(x, y - 6, 16, 12), verdict)
            x = self.add_text(verdict, x + 21, y, 300, 0).right() + 16
