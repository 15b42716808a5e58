"""The item graph: antecedent items on the left, rules in the middle, consequents on the right."""

from typing import Any

import numpy as np
from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QPen, QPolygonF

from ....patterns import Rules
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, faded
from .diagram import Diagram

Sides = tuple[tuple[Any, ...], tuple[Any, ...]]


class ItemGraph(Diagram):
    """It shows the selected rules and then the first ones, as many as fit."""

    #: The numbers of the rules clicked, or of those with the item clicked; whether to add them.
    clicked = Signal(list, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setToolTip(as_html("Each numbered dot is a rule. Click a rule or an item to select."))
        self.show_rules(None)

    def show_rules(self, rules: Rules | None) -> None:
        """Take these rules. They are drawn with the next selection."""
        self._rules = rules
        self._chosen: list[int] = []
        self.targets: list[tuple[QRectF, list[int]]] = []
        self.scene().clear()

    def show_selection(self, chosen: np.ndarray) -> None:
        """Mark these rules."""
        self._chosen = chosen[:100].tolist()
        self.redraw()

    def _fitting(self, rules: Rules, n_lines: int) -> dict[int, Sides]:
        numbers = list(dict.fromkeys([*self._chosen, *range(min(len(rules), n_lines))]))[:n_lines]
        some = rules.take(numbers)
        drawn: dict[int, Sides] = {}
        items: tuple[set[Any], ...] = set(), set()
        for number, left, right in zip(numbers, some.left, some.right, strict=True):
            items = items[0] | set(left.items), items[1] | set(right.items)
            if drawn and max(map(len, items)) > n_lines:
                break
            drawn[number] = left.items, right.items
        return drawn

    def draw(self) -> None:
        self.targets = []
        if not self._rules:
            return
        line, width = self.fontMetrics().height() + 3, self.viewport().width() - 14
        height = self.viewport().height() - line - 16
        drawn = self._fitting(self._rules, max(1, height // line))

        def spread(keys: list[Any]) -> dict[Any, float]:
            step = max(line, height / len(keys))
            return {key: line + step * (place + 0.5) for place, key in enumerate(keys)}

        # Rules with the same consequent lie together, and each item beside its rules.
        ys = spread(sorted(drawn, key=lambda number: (drawn[number][1], drawn[number][0])))
        middle = f"Rules ({len(drawn)} of {len(self._rules):,})"
        for title, x, align in (("If", 0.34, 1.0), (middle, 0.55, 0.5), ("Then", 0.72, 0.0)):
            self.add_text(title, x * width, line / 2 - 3, width, align)
        for side, x, room in ((0, 0.34 * width, 0.34 * width), (1, 0.72 * width, 0.28 * width)):
            users: dict[Any, list[int]] = {}
            for number, sides in drawn.items():
                for item in sides[side]:
                    users.setdefault(item, []).append(number)
            order = sorted(users, key=lambda item, of=users: np.mean([ys[n] for n in of[item]]))  # type: ignore[misc]
            for item, y in spread(order).items():
                self.targets.append((self.add_text(str(item), x, y, room, 1 - side), users[item]))
                end = QPointF(x + (-9 if side else 4), y)
                for number in users[item]:
                    self.add_link(QPointF(0.55 * width, ys[number]), end, self._pen(number))
                if side:
                    tip = [end + QPointF(*step) for step in ((0, -4), (7, 0), (0, 4))]
                    self.scene().addPolygon(QPolygonF(tip), QPen(Qt.NoPen), NEUTRAL)
        for number, y in ys.items():
            text = self.add_text(str(number + 1), 0.55 * width, y, width, 0.5)
            area = text.adjusted(-5, 0, 5, 0)
            fill = faded(ACCENT, 0.55) if number in self._chosen else faded(NEUTRAL, 0.2)
            box = self.add_box(area, fill, self._pen(number), line / 2)
            box.setToolTip(as_html(self._rules.text(number)))
            self.targets.append((area, [number]))

    def _pen(self, number: int) -> QPen:
        return QPen(ACCENT, 2) if number in self._chosen else QPen(faded(NEUTRAL, 0.7), 1)

    def mousePressEvent(self, event: Any) -> None:
        place = self.mapToScene(event.pos())
        hit = next((numbers for area, numbers in self.targets if area.contains(place)), [])
        self.clicked.emit(hit, bool(event.modifiers() & (Qt.ControlModifier | Qt.ShiftModifier)))
