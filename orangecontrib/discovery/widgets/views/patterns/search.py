"""The search box over a table of itemsets or sequences."""

from typing import TypeVar

from AnyQt.QtWidgets import QLineEdit

from ....core.progress import Progress
from ....patterns.results import Patterns
from ...common.text import as_html
from .base import PatternWidget, View
from .columns import pattern_columns

Found = TypeVar("Found", bound=Patterns)


def search_box(widget: PatternWidget) -> QLineEdit:
    """Return the control for the widget's `search_text` setting."""

    def store(text: str) -> None:
        widget.search_text = text
        widget.filter_again()

    box = QLineEdit(widget.search_text, placeholderText="Search", clearButtonEnabled=True)
    box.setToolTip(as_html("Show only results with an item whose name holds this text."))
    box.setFixedWidth(200)
    box.textChanged.connect(store)
    return box


def matching(text: str, patterns: Found) -> Found:
    """Return the patterns with an item whose name holds the text."""
    wanted = text.strip().casefold()
    return (
        patterns.take(patterns.n_held(lambda n: wanted in n.casefold()) > 0) if wanted else patterns
    )


def searched(text: str, unit: str, patterns: Patterns, _progress: Progress) -> View:
    """Return the view of the `matching` patterns."""
    patterns = matching(text, patterns)
    return View(patterns, pattern_columns(patterns, unit))
