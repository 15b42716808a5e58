"""The nomogram for print: every row at its full height, in black and white."""

from collections.abc import Sequence

from AnyQt.QtCore import QRectF
from AnyQt.QtGui import QPainter
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene

from ....nomogram import Scales
from .drawing import PAPER, Drawing
from .reading import Reading
from .sheet import HEADER, Sheet

WIDTH = 880
_MAX_PANELS = 12


class Page(QGraphicsItem):
    """Drawings, each with its top."""

    def __init__(self) -> None:
        super().__init__()
        self.bands: list[tuple[Drawing, float]] = []
        self.height = 0.0

    def add(self, *drawings: Drawing) -> None:
        """Add drawings that lie on each other, below the ones so far."""
        self.bands += [(drawing, self.height) for drawing in drawings]
        self.height += drawings[0].height

    def add_sheet(self, sheet: Sheet) -> None:
        """Add a whole nomogram."""
        self.bands.append((sheet.background(), self.height + HEADER))
        self.add(sheet.header())
        for row, axis in enumerate(sheet.axes):
            self.add(axis.drawing, sheet.marks(row))
        self.add(sheet.remainder())
        self.height += 8
        marks = sheet.footer.marks(sheet.readings)
        self.add(sheet.footer.scale, marks)
        self.height += 10

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, WIDTH, self.height)

    def paint(self, painter: QPainter, *_: object) -> None:
        for drawing, top in self.bands:
            drawing.paint(painter, PAPER, top)


def printed(scales: Scales, shown: Sequence[int], readings: Sequence[Reading]) -> QGraphicsScene:
    """Return a scene to save. With a total per class, it has a nomogram for each."""
    page = Page()
    panels = scales.of_each_class() if len(scales.nomogram.classes) <= _MAX_PANELS else [scales]
    for each in panels:
        own = [Reading(each, r.values, r.bootstrap, r.name) for r in readings]
        page.add_sheet(Sheet(each, shown, WIDTH, own, on_paper=True))
    unit = scales.unit.lower()
    lines = [
        f"Find each value on its scale and read its {unit} straight above. Add them up, find the "
        "total, and read the result straight below it.",
        "Grey bars and discs show how the data is distributed. A ? stands for an unknown value.",
    ]
    if scales.per_class and scales.nomogram.link.weight is not None:
        lines.insert(1, "A class's probability is its weight divided by the sum of all weights.")
    if any(reading.bootstrap for reading in readings):
        lines[-1] += " Thick bands are 95% intervals."
    for line in lines:
        caption = Drawing(15)
        caption.text(line, 12, 7, 0, role="quiet")
        page.add(caption)
    scene = QGraphicsScene()
    scene.setBackgroundBrush(PAPER["page"])
    scene.addItem(page)
    return scene
