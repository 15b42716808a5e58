"""The base of the item graph and the lattice: labelled boxes and lines."""

from typing import Any

from AnyQt.QtCore import QEvent, QPointF, QRectF, Qt
from AnyQt.QtGui import QBrush, QColor, QPainter, QPainterPath, QPalette, QPen
from AnyQt.QtWidgets import QGraphicsScene, QGraphicsView

from ...common.text import as_html


class Diagram(QGraphicsView):
    """A subclass adds its items in `draw`, which runs again on a change of size or palette."""

    def __init__(self) -> None:
        super().__init__(renderHints=QPainter.Antialiasing | QPainter.TextAntialiasing)
        self.setScene(QGraphicsScene(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setMinimumSize(200, 120)

    def draw(self) -> None:
        """Add the items."""
        raise NotImplementedError

    def redraw(self) -> None:
        """Draw anew, shrunk if it does not fit."""
        self.scene().clear()
        self.draw()
        self.scene().setSceneRect(area := self.scene().itemsBoundingRect().adjusted(-6, -6, 6, 6))
        room = self.viewport().size()
        self.resetTransform()
        self.scale(*[min(1, room.width() / area.width(), room.height() / area.height())] * 2)

    def add_text(self, text: str, x: float, y: float, width: float, align: float) -> QRectF:
        """Write text cut to a width, centred on `y`, with the share `align` of it left of `x`."""
        shown = self.fontMetrics().elidedText(text, Qt.ElideRight, int(width))
        item = self.scene().addSimpleText(shown, self.font())
        item.setBrush(self.palette().color(QPalette.Text))
        item.setToolTip(as_html(text))
        size = item.boundingRect()
        item.setPos(x - align * size.width(), y - size.height() / 2)
        item.setZValue(2)
        return item.sceneBoundingRect()

    def add_box(self, area: QRectF, fill: QColor, pen: QPen, radius: float = 4) -> Any:
        """Add a rounded box that hides the lines under it."""
        path = QPainterPath()
        path.addRoundedRect(area, radius, radius)
        for color in (self.palette().color(QPalette.Base), fill):
            box = self.scene().addPath(path, pen, QBrush(color))
            box.setZValue(1)
        return box

    def add_link(self, start: QPointF, end: QPointF, pen: QPen) -> None:
        """Join two points with a curve that leaves and arrives level."""
        path, middle = QPainterPath(start), (start.x() + end.x()) / 2
        path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
        self.scene().addPath(path, pen)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self.redraw()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and self.isVisible():
            self.redraw()
