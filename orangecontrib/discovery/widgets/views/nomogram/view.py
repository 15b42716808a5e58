"""The nomogram on screen. Its rows scroll between the ruler and the prediction."""

from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import QEvent, QPoint, QRect, QRectF, Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QKeyEvent, QMouseEvent, QPainter, QPalette, QPen, QPixmap
from AnyQt.QtWidgets import QAbstractScrollArea, QToolTip

from ....nomogram import Scales
from ...common.text import as_html
from .drawing import Colors, screen_colors
from .editor import ValueEditor
from .reading import Reading
from .sheet import HEADER, Sheet

_HELP = (
    "Drag the marker, or click the value to type one. A right click makes it unknown.\n"
    "Keys: ↑ ↓ choose a variable, ← → move its marker, Enter edits, Delete makes it unknown."
)


class NomogramView(QAbstractScrollArea):
    """The first reading can be edited."""

    #: The user settled on a value: the variable's index, and the value.
    edited = Signal(int, float)

    def __init__(self) -> None:
        super().__init__(focusPolicy=Qt.StrongFocus, accessibleName="Nomogram")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setMinimumSize(540, 260)
        self.verticalScrollBar().setSingleStep(20)
        self.sheet: Sheet | None = None
        self.row = 0  # the one that keys act on
        self._placeholder = ""
        self._dragging = False
        self._still: QPixmap | None = None  # all that a drag leaves as it is
        self.editor = ValueEditor(self.viewport())
        self.editor.chosen.connect(self._settle)

    def clear(self, placeholder: str = "") -> None:
        """Show only a sentence."""
        self.sheet, self._placeholder, self._dragging = None, placeholder, False
        self.editor.close_editor()
        self._refresh()

    def show_nomogram(
        self, scales: Scales, shown: Sequence[int], readings: Sequence[Reading]
    ) -> None:
        """Draw these variables, with a marker for each reading."""
        if self.sheet is not None and self.sheet.shown != shown:
            self.editor.close_editor()
            self.row, self._dragging = 0, False
        if self._dragging and self.sheet is not None:  # intervals arrived in the middle of a drag
            readings[0].set(shown[self.row], self.sheet.readings[0].values[shown[self.row]])
        self.row = min(self.row, max(len(shown) - 1, 0))
        self.sheet = Sheet(scales, shown, self.viewport().width(), readings)
        self._refresh()

    @property
    def rows_area(self) -> QRect:
        """Where the rows are seen."""
        area = self.viewport().rect().adjusted(0, HEADER, 0, 0)
        if self.sheet is not None:
            room = area.height() - self.sheet.footer.height
            area.setHeight(min(room, int(self.sheet.rows_height) + 16))
        return area

    @property
    def origin(self) -> int:
        """The height of the first row's top."""
        return HEADER - self.verticalScrollBar().value()

    def _refresh(self) -> None:
        room = self.rows_area.height()
        needed = int(self.sheet.rows_height) if self.sheet else 0
        self.verticalScrollBar().setRange(0, max(0, needed - room))
        self.verticalScrollBar().setPageStep(room)
        self._still = None
        self.viewport().update()

    def scrollContentsBy(self, _dx: int, _dy: int) -> None:
        self.editor.close_editor()
        self._refresh()

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Resize and (sheet := self.sheet) is not None:
            self.show_nomogram(sheet.scales, sheet.shown, sheet.readings)
        elif event.type() == QEvent.PaletteChange:
            self._still = None
        elif event.type() == QEvent.ToolTip:
            QToolTip.showText(event.globalPos(), as_html(self.tip_at(event.pos())), self)
            return True
        return super().viewportEvent(event)

    # Painting

    def paintEvent(self, _event: QEvent) -> None:
        painter, colors = QPainter(self.viewport()), screen_colors(self.palette())
        painter.setRenderHint(QPainter.Antialiasing)
        if (sheet := self.sheet) is None:
            painter.setPen(colors["quiet"])
            area = self.viewport().rect().adjusted(40, 0, -40, 0)
            painter.drawText(area, Qt.AlignCenter | Qt.TextWordWrap, self._placeholder)
            painter.end()
            return
        if self._still is None:
            self._still = self._paint_still(sheet, colors)
        painter.drawPixmap(0, 0, self._still)
        marks, bottom = sheet.footer.marks(sheet.readings), self.rows_area.bottom() + 1
        sheet.footer.scale.paint(painter, colors, bottom)
        marks.paint(painter, colors, bottom)
        painter.setClipRect(self.rows_area)
        sheet.remainder().paint(painter, colors, self.origin + sheet.tops[-1])
        if sheet.axes:
            sheet.marks(self.row).paint(painter, colors, self.origin + sheet.tops[self.row])
            if self.hasFocus():
                painter.setPen(QPen(self.palette().color(QPalette.Highlight), 1.5))
                painter.drawRect(sheet.value_box(self.row).translated(0, self.origin))
        painter.end()

    def _paint_still(self, sheet: Sheet, colors: Colors) -> QPixmap:
        ratio, area = self.devicePixelRatioF(), self.rows_area
        pixmap = QPixmap(self.viewport().size() * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(colors["page"])
        painter = QPainter(pixmap)
        painter.setRenderHint(QPainter.Antialiasing)
        sheet.header().paint(painter, colors)
        painter.fillRect(QRectF(0, area.bottom() + 1, area.width(), 1), colors["mass"])
        painter.setClipRect(area)
        sheet.background().paint(painter, colors, self.origin)
        for row, axis in enumerate(sheet.axes):
            top = self.origin + sheet.tops[row]
            if area.top() - axis.drawing.height < top < area.bottom():
                axis.drawing.paint(painter, colors, top)
                if row != self.row:
                    sheet.marks(row).paint(painter, colors, top)
        painter.end()
        return pixmap

    # Editing

    def row_at(self, point: QPoint) -> int | None:
        """Return the row at a point of the viewport."""
        if self.sheet is None or not self.rows_area.contains(point):
            return None
        row = int(self.sheet.tops.searchsorted(point.y() - self.origin, "right")) - 1
        return row if row < len(self.sheet.axes) else None

    def tip_at(self, point: QPoint) -> str:
        """Return what a point of the viewport shows."""
        if (sheet := self.sheet) is None:
            return ""
        scales = sheet.scales
        if (row := self.row_at(point)) is None:
            if point.y() > self.rows_area.bottom():
                return f"{scales.outcome_name}: read straight below the sum of all variables."
            return f"{scales.unit}: what a value adds to the total. Read it straight above."
        index, lines = sheet.shown[row], []
        for reading in sheet.readings:
            value = scales.value_text(index, reading.values[index])
            points = f"{scales.unit.lower()} {scales.points_text(reading.part(index))}"
            if (limits := reading.part_interval(index)) is not None:
                points += f" (95% interval: {' to '.join(map(scales.points_text, limits))})"
            lines.append(f"{scales.nomogram.variables[index].name} = {value}: {points}")
        return "\n".join([*lines, _HELP])

    def _choose(self, row: int) -> None:
        if row != self.row:
            self.row, self._still = row, None
        self.viewport().update()

    def _settle(self, value: float) -> None:
        if self.sheet is not None:
            self.edited.emit(self.sheet.shown[self.row], value)

    def _open_editor(self, sheet: Sheet, typed: str = "") -> None:
        index, cell = sheet.shown[self.row], sheet.value_box(self.row).translated(0, self.origin)
        text = sheet.scales.value_text(index, sheet.readings[0].values[index])
        self.editor.open(sheet.scales.nomogram.variables[index], text, cell.toRect(), typed)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (row := self.row_at(event.pos())) is None or self.sheet is None:
            return
        self._choose(row)
        if event.button() == Qt.RightButton:
            self._settle(np.nan)
        elif self.sheet.ruler.left - 30 < event.pos().x() < self.sheet.ruler.right + 30:
            self._dragging = True
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging and (sheet := self.sheet) is not None:
            axis, top = sheet.axes[self.row], self.origin + sheet.tops[self.row]
            sheet.readings[0].set(axis.index, axis.value_at(event.pos().x(), event.pos().y() - top))
            self.viewport().update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (sheet := self.sheet) is None or not sheet.axes:
            return
        cell = sheet.value_box(self.row).translated(0, self.origin).toRect()
        if self._dragging:
            self._dragging = False
            self._settle(sheet.readings[0].values[sheet.shown[self.row]])
        elif event.button() == Qt.LeftButton and cell.contains(event.pos()):
            self._open_editor(sheet)  # a list opened at the press would close at the release

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, sheet = event.key(), self.sheet
        if sheet is None or not sheet.axes or event.modifiers() & Qt.ControlModifier:
            super().keyPressEvent(event)
        elif key in (Qt.Key_Up, Qt.Key_Down):
            row = int(np.clip(self.row + (1 if key == Qt.Key_Down else -1), 0, len(sheet.axes) - 1))
            bar, room = self.verticalScrollBar(), self.rows_area.height()
            bar.setValue(int(min(max(bar.value(), sheet.tops[row + 1] - room), sheet.tops[row])))
            self._choose(row)
        elif key in (Qt.Key_Left, Qt.Key_Right):
            axis = sheet.axes[self.row]
            value = sheet.readings[0].values[axis.index]
            self._settle(axis.next_value(value, 1 if key == Qt.Key_Right else -1))
        elif key in (Qt.Key_Delete, Qt.Key_Backspace, Qt.Key_Question):
            self._settle(np.nan)
        elif key in (Qt.Key_Return, Qt.Key_Enter, Qt.Key_F2, Qt.Key_Space):
            self._open_editor(sheet)
        elif event.text() and event.text() in "0123456789-.":
            self._open_editor(sheet, event.text())
        else:
            super().keyPressEvent(event)
