"""Views side by side, or one above another, with a handle between them."""

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QSplitter, QWidget


def panes(sizes: dict[QWidget, int], stacked: bool = False) -> QSplitter:
    """Return a splitter of these views, which start in the proportions of their sizes."""
    splitter = QSplitter(Qt.Vertical if stacked else Qt.Horizontal)
    for view in sizes:
        splitter.addWidget(view)
    splitter.setSizes(list(sizes.values()))
    return splitter
