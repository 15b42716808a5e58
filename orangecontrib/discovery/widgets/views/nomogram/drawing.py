"""Lines, shapes and text, laid out once and then painted on a screen or on paper."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from AnyQt.QtCore import QLineF, QPointF, QRectF, Qt
from AnyQt.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPalette, QPen, QPolygonF
from AnyQt.QtWidgets import QApplication

from ..plot import ACCENT, faded

Colors = dict[str, QColor]  # by role

SMALL, NORMAL, LARGE = 11, 13, 32  # font sizes in pixels
MARKERS = ("first", "second")  # the roles of the two rows that can be shown

PAPER: Colors = {
    "ink": QColor("black"),
    "quiet": QColor("#444"),
    "grid": QColor("#ddd"),
    "mass": QColor("#ccc"),
    "band": QColor(0, 0, 0, 90),
    "page": QColor("white"),
    "first": QColor("black"),
    "second": QColor("black"),
}


def screen_colors(palette: QPalette) -> Colors:
    """Return the colours for a light or dark window."""
    ink = palette.color(QPalette.Text)
    return {
        "ink": ink,
        "quiet": faded(ink, 0.68),
        "grid": faded(ink, 0.1),
        "mass": faded(ink, 0.22),
        "page": palette.color(QPalette.Base),
        "band": faded(ACCENT, 0.4),
        "first": ACCENT,
        "second": QColor("#228BE6"),
    }


@cache
def _font(size: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    font = QFont(QApplication.font())
    font.setPixelSize(size)
    font.setBold(bold)
    font.setHintingPreference(QFont.PreferNoHinting)  # so that paper has the screen's widths
    return font, QFontMetricsF(font)


def text_width(text: str, size: int = SMALL, bold: bool = False) -> float:
    """Return the width of a text in pixels."""
    return _font(size, bold)[1].horizontalAdvance(text)


def shortened(text: str, width: float, size: int = SMALL, bold: bool = False) -> str:
    """Return a text on one line, with its middle left out if it is too wide."""
    text = " ".join(text.split())
    if text_width(text, size, bold) <= width:
        return text
    return _font(size, bold)[1].elidedText(text, Qt.ElideMiddle, width)


class Text(NamedTuple):
    """`box` is as high as the font's size."""

    text: str
    box: QRectF
    size: int
    bold: bool
    role: str


@dataclass
class Drawing:
    """A band of a nomogram. `ticks` and `markers` record what stands where, by name."""

    height: float = 0
    boxes: list[tuple[QRectF, str]] = field(default_factory=list)
    dots: list[tuple[QPointF, float]] = field(default_factory=list)
    lines: dict[tuple[str, float], list[QLineF]] = field(default_factory=dict)
    texts: list[Text] = field(default_factory=list)
    ticks: list[tuple[str, float, float]] = field(default_factory=list)
    markers: list[tuple[str, QPointF, bool]] = field(default_factory=list)

    def line(
        self, x: float, y: float, to_x: float, to_y: float, role: str = "ink", width: float = 1
    ) -> None:
        """Add a line."""
        self.lines.setdefault((role, width), []).append(QLineF(x, y, to_x, to_y))

    def path(self, xs: Iterable[float], ys: Iterable[float], width: float = 1.5) -> None:
        """Add a line through points."""
        points = list(zip(xs, ys, strict=True))
        for index in range(1, len(points)):
            self.line(*points[index - 1], *points[index], width=width)

    def text(
        self,
        text: str,
        x: float,
        y: float,
        anchor: float = 0.5,
        size: int = SMALL,
        bold: bool = False,
        role: str = "ink",
    ) -> None:
        """Add text whose middle is at height y. `anchor` is 0 if it starts at x, 1 if it ends."""
        width = text_width(text, size, bold)
        box = QRectF(x - anchor * width, y - size / 2, width, size)
        self.texts.append(Text(text, box, size, bold, role))

    def band(self, left: float, right: float, y: float) -> None:
        """Add an interval. It has no end marks, which would pass for ticks."""
        self.line(left, y, right, y, "band", 5)

    def paint(self, painter: QPainter, colors: Colors, top: float = 0) -> None:
        """Paint with the band's top at this height."""
        painter.save()
        painter.translate(0, top)
        painter.setPen(Qt.NoPen)
        for box, role in self.boxes:
            painter.fillRect(box, colors[role])
        painter.setBrush(colors["mass"])
        for centre, radius in self.dots:
            painter.drawEllipse(centre, radius, radius)
        for (role, width), lines in self.lines.items():
            painter.setPen(QPen(colors[role], width, Qt.SolidLine, Qt.RoundCap))
            for line in lines:
                painter.drawLine(line)
        for text, box, size, bold, role in self.texts:
            painter.setPen(colors[role])
            painter.setFont(_font(size, bold)[0])
            painter.drawText(QPointF(box.left(), box.bottom() - 0.14 * size), text)
        for role, centre, is_known in reversed(self.markers):
            painter.setPen(QPen(colors[role], 1.8))
            painter.setBrush(colors[role if is_known else "page"])
            if role == MARKERS[0]:
                painter.drawEllipse(centre, 4, 4)
            else:
                corners = [(-6, 0), (0, -6), (6, 0), (0, 6)]
                painter.drawPolygon(QPolygonF([centre + QPointF(*corner) for corner in corners]))
        painter.restore()
