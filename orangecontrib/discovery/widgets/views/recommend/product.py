"""R ≈ P × Q as heat maps, laid out as the multiplication is taught."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtCore import QEvent, QRectF, Qt
from AnyQt.QtGui import QColor, QPainter, QPalette, QPen
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView

from ....core.wording import figure
from ....recommend import MatrixFactorizationModel
from ....recommend.factors import principal
from ....recommend.matrix import sizes
from ...common.text import as_html
from ..plot import ACCENT, NEUTRAL, faded

_WHOLE = 30, 20  # users and items; of a larger matrix only a corner is shown
_CORNER = 14, 11
_MAX_FACTORS = 4
_WIDE, _HIGH, _LABEL, _GAP = 29, 21, 100, 24
_LOW = QColor("#2F8FDD")


class Product(NamedTuple):
    """The users and items shown, with their part of each matrix."""

    users: list[str]
    items: list[str]
    given: np.ndarray  # NaN in the gaps
    filled: np.ndarray
    p: np.ndarray
    q: np.ndarray  # factors x items
    middle: float  # the value without colour
    caption: str


def product_of(model: MatrixFactorizationModel) -> Product:
    """Pick what to show, with like users and like items together; call this in a task."""
    ratings, (p, q, *_) = model.ratings, model.factors
    users, items = np.arange(len(p)), np.arange(len(q))
    notes = ["Orange is high and blue low. The framed cells are the gaps, filled in."]
    if len(p) > _WHOLE[0] or len(q) > _WHOLE[1]:
        items = np.argsort(-model.popularity, kind="stable")[: _CORNER[1]]
        users = np.argsort(-sizes(ratings.matrix[:, items]), kind="stable")
        users = users[: max(_CORNER[0], len(users) // 3)]
        users = users[np.linspace(0, len(users) - 1, min(len(users), _CORNER[0])).astype(int)]
        notes.insert(0, "A corner of the matrix: the most popular items, and some of their users.")
    strongest = principal(p, q, _MAX_FACTORS)
    users, items = (
        rows[np.argsort(f[rows, 0])] for rows, f in zip((users, items), strongest, strict=True)
    )
    if p.shape[1] > _MAX_FACTORS:
        notes.append(f"P and Q show the strongest directions of the {p.shape[1]} factors.")
        p, q = strongest
    if not ratings.implicit:
        added = "mean and the biases are" if model.factors.user_biases.any() else "mean is"
        notes.append(f"The {added} added to P × Q.")

    cells = ratings.matrix[users][:, items].tocoo()
    given = np.full(cells.shape, np.nan)
    given[cells.row, cells.col] = 1 if ratings.implicit else cells.data
    filled = model.predicted(np.repeat(users, len(items)), np.tile(items, len(users)))
    unit = 1 if ratings.implicit else ratings.scale.spread**0.5
    return Product(
        [ratings.users.labels[user] for user in users],
        [model.titles[item] for item in items],
        given,
        filled.reshape(given.shape),
        p[users] * unit,
        q[items].T * unit,
        0 if ratings.implicit else ratings.scale.mean,
        " ".join(notes),
    )


class _Block(NamedTuple):
    left: float
    top: float
    values: np.ndarray
    rows: Sequence[str]
    columns: Sequence[str]
    middle: float
    reach: float  # the distance from the middle that has full colour

    @property
    def rect(self) -> QRectF:
        return QRectF(self.left, self.top, _WIDE * len(self.columns), _HIGH * len(self.rows))


class _Picture(QGraphicsItem):
    def __init__(self, product: Product, palette: QPalette) -> None:
        super().__init__()
        self._ink = palette.color(QPalette.Text)
        users, items, given, filled, p, q, middle, _ = product
        factors = [f"factor {k + 1}" for k in range(len(q))]
        reach = max(
            np.abs(np.nan_to_num(given, nan=middle) - middle).max(), np.abs(filled - middle).max()
        )
        factor_reach = max(np.abs(p).max(), np.abs(q).max())
        p_left = _WIDE * len(items) + 2 * _GAP
        q_left = p_left + _WIDE * len(factors) + _GAP / 2
        self.blocks = [
            _Block(0, 0, given, users, items, middle, reach),
            _Block(p_left, 0, p, users, factors, 0, factor_reach),
            _Block(q_left, -_HIGH * len(q) - _GAP / 2, q, factors, items, 0, factor_reach),
            _Block(q_left, 0, filled, users, items, middle, reach),
        ]

    def boundingRect(self) -> QRectF:
        whole = self.blocks[0].rect | self.blocks[2].rect
        return whole.adjusted(-_LABEL - 8, -_HIGH - 4, _LABEL / 2, _LABEL + 8)

    def paint(self, painter: QPainter, *_: Any) -> None:
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        given, p, q, filled = self.blocks
        for block in self.blocks:
            self._paint_cells(painter, block, np.isnan(given.values) if block is filled else None)
        font.setPixelSize(12)
        painter.setFont(font)
        painter.setPen(self._ink)
        for row, user in enumerate(given.rows):
            self._label(painter, QRectF(-_LABEL - 6, row * _HIGH, _LABEL, _HIGH), user)
        for block in (given, p, filled):
            for column, name in enumerate(block.columns):
                painter.save()
                painter.translate(block.left + (column + 0.5) * _WIDE, block.rect.bottom() + 6)
                painter.rotate(-60)
                self._label(painter, QRectF(-_LABEL, -_HIGH / 2, _LABEL, _HIGH), name)
                painter.restore()
        font.setPixelSize(14)
        painter.setFont(font)
        for block, title in ((given, "R, as given"), (p, "P, users"), (q, "Q, items")):
            painter.drawText(int(block.left), int(block.top - 7), title)
        font.setPixelSize(26)
        painter.setFont(font)
        between = QRectF(given.rect.right(), 0, 2 * _GAP, given.rect.height())
        painter.drawText(between, Qt.AlignCenter, "≈")

    def _label(self, painter: QPainter, rect: QRectF, text: str) -> None:
        text = painter.fontMetrics().elidedText(text, Qt.ElideRight, _LABEL)
        painter.drawText(rect, Qt.AlignRight | Qt.AlignVCenter | Qt.TextSingleLine, text)

    def _paint_cells(self, painter: QPainter, block: _Block, framed: np.ndarray | None) -> None:
        largest = np.abs(np.nan_to_num(block.values)).max()
        decimals = 1 if largest < 20 else 0
        for (row, column), value in np.ndenumerate(block.values):
            cell = QRectF(block.left + column * _WIDE, block.top + row * _HIGH, _WIDE, _HIGH)
            if np.isnan(value):
                continue
            share = (value - block.middle) / (block.reach or 1)
            painter.fillRect(
                cell, faded(ACCENT if share > 0 else _LOW, 0.05 + 0.7 * min(abs(share), 1))
            )
            painter.setPen(self._ink)
            if largest < 10_000:
                shown = round(float(value), decimals) + 0.0
                text = f"{shown:g}" if block is self.blocks[0] else f"{shown:.{decimals}f}"
                painter.drawText(cell, Qt.AlignCenter, text)
            if framed is not None and framed[row, column]:
                painter.setPen(QPen(faded(self._ink, 0.7), 1))
                painter.drawRoundedRect(cell.adjusted(1.5, 1.5, -1.5, -1.5), 4, 4)
        painter.setPen(NEUTRAL)
        painter.drawRect(block.rect)

    def tip_at(self, point: Any) -> str:
        for block in self.blocks:
            row, column = (
                int((point.y() - block.top) // _HIGH),
                int((point.x() - block.left) // _WIDE),
            )
            if 0 <= row < len(block.rows) and 0 <= column < len(block.columns):
                value = figure(block.values[row, column]) or "a gap"
                return f"{block.rows[row]}, {block.columns[column]}: {value}"
        return ""


class ProductView(QGraphicsView):
    """Shrinks or grows the picture to fit."""

    def __init__(self) -> None:
        super().__init__()
        self.product: Product | None = None
        self._picture: _Picture | None = None
        self.setScene(QGraphicsScene(self))
        self.setRenderHint(QPainter.Antialiasing)
        self.setFrameShape(QGraphicsView.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarAlwaysOff)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarAlwaysOff)

    def show_product(self, product: Product | None) -> None:
        """Show these matrices, or nothing."""
        self.product, self._picture = product, None
        self.scene().clear()
        if product is not None:
            self._picture = _Picture(product, self.palette())
            self.scene().addItem(self._picture)
            self.scene().setSceneRect(self._picture.boundingRect())
            self._fit()

    def _fit(self) -> None:
        rect, room = self.scene().sceneRect(), self.viewport().size()
        if self._picture is not None:
            scale = min(room.width() / rect.width(), room.height() / rect.height(), 1.8)
            self.resetTransform()
            self.scale(scale, scale)

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def viewportEvent(self, event: Any) -> bool:
        if event.type() == QEvent.ToolTip and self._picture is not None:
            self._picture.setToolTip(as_html(self._picture.tip_at(self.mapToScene(event.pos()))))
        return super().viewportEvent(event)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.PaletteChange and getattr(self, "product", None):
            self.show_product(self.product)
