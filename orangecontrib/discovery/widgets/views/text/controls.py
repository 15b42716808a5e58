"""The settings of the text widgets."""

from collections.abc import Callable
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QHBoxLayout, QLabel
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ....text.columns import guess_text_column, text_columns
from ....text.distances import MAX_COSINE_TEXTS
from ....text.ngrams import MAX_N
from ....text.vocabulary import MAX_FEATURES
from ...common.columns import ColumnChooser
from ...common.text import as_html

#: For each step of `Cleaning`, which is also the name of its setting: the label and the tip.
CLEANING = {
    "normalize": ("Normalise Unicode", "A letter is the same however it was typed or stored."),
    "fold_case": ("Ignore case", "A and a are the same letter."),
    "collapse_spaces": ("Merge white space", "Any run of spaces, tabs and line ends is one space."),
    "drop_digits": ("No digits", "Digits become spaces."),
    "drop_punctuation": ("No punctuation", "Punctuation, symbols and emoji become spaces."),
    "drop_accents": ("No accents", "č becomes c, and é becomes e."),
    "transliterate": (
        "Transliterate to Latin",
        "Write every script in the letters a to z, so that languages can be compared across them.",
    ),
}
WEIGHTING_NAMES = {
    "count": ("Counts", "How often the n-gram occurs in the text."),
    "frequency": ("Relative frequency", "The count's share of the text's counts."),
    "binary": ("Binary", "1 if the n-gram occurs in the text, else 0."),
    "tfidf": ("Tf-idf", "The count, weighted up if few texts have the n-gram."),
}


def add_form(widget: OWWidget, title: str) -> QFormLayout:
    """Add a titled box to the controls."""
    form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow, verticalSpacing=4)
    gui.widgetBox(widget.controlArea, title, orientation=form)
    return form


class TextChooser(ColumnChooser):
    """The column that holds the texts, kept in the setting `text_column`."""

    def __init__(self, widget: OWWidget, changed: Callable[[], None]) -> None:
        super().__init__(widget, "text_column", changed)
        self.setToolTip(as_html("The column that holds the texts."))

    def set_data(self, data: Table | None) -> None:
        """List the columns, and guess unless the user has chosen."""
        if data is None:
            self.set_columns([], None)
        else:
            self.set_columns(text_columns(data.domain), guess_text_column(data))


def add_cleaning(widget: OWWidget, changed: Callable[[], None]) -> None:
    """Add a check box for each step of cleaning."""
    form = add_form(widget, "Cleaning")
    for name, (label, tip) in CLEANING.items():
        form.addRow(gui.checkBox(None, widget, name, label, callback=changed, tooltip=as_html(tip)))


def cleaning_of(widget: OWWidget) -> dict[str, bool]:
    """Return the widget's settings as arguments of `Cleaning`."""
    return {name: bool(getattr(widget, name)) for name in CLEANING}


def cleaning_in_words(widget: OWWidget) -> str:
    """Return the steps that are on, for a report."""
    return ", ".join(CLEANING[name][0] for name, on in cleaning_of(widget).items() if on) or "none"


def add_ngram_controls(widget: OWWidget, changed: Callable[[], None]) -> None:
    """Add the controls of Char N-gram Text, apart from its columns."""

    def spin(setting: str, low: int, high: int, tip: str, callback: Any = changed) -> Any:
        control = gui.spin(
            None, widget, setting, low, high, callback=callback, tooltip=as_html(tip)
        )
        control.setKeyboardTracking(False)
        control.setAlignment(Qt.AlignRight)
        control.setGroupSeparatorShown(True)
        return control

    def bound(moved: str, other: str) -> None:
        if widget.n_min > widget.n_max:
            setattr(widget, other, getattr(widget, moved))
        changed()

    form, lengths = add_form(widget, "N-grams"), QHBoxLayout(spacing=6)
    tip = "The shortest window, in characters."
    lengths.addWidget(spin("n_min", 1, MAX_N, tip, lambda: bound("n_min", "n_max")), 1)
    lengths.addWidget(QLabel("to"))
    tip = "The longest window, in characters."
    lengths.addWidget(spin("n_max", 1, MAX_N, tip, lambda: bound("n_max", "n_min")), 1)
    form.addRow("Length n:", lengths)
    tip = as_html("Slide the window over each word, with a space at either end.")
    form.addRow(
        gui.checkBox(None, widget, "within_words", "Within words", callback=changed, tooltip=tip)
    )
    names = [name for name, _ in WEIGHTING_NAMES.values()]
    values = gui.comboBox(None, widget, "weighting", items=names, callback=changed)
    for index, (_, meaning) in enumerate(WEIGHTING_NAMES.values()):
        values.setItemData(index, as_html(meaning), Qt.ToolTipRole)
    form.addRow("Values:", values)
    tip = "Leave out n-grams that occur fewer times in all texts together."
    form.addRow("Min. count:", spin("min_count", 1, 1_000_000, tip))
    cap = spin("max_features", 0, MAX_FEATURES, "The cap: keep this many of the most frequent.")
    cap.setSpecialValueText("All")
    cap.setSingleStep(1000)
    form.addRow("Keep at most:", cap)
    add_cleaning(widget, changed)
    tip = "Distances are sent for up to this many texts, since they grow with the square."
    most = spin("max_distance_texts", 0, MAX_COSINE_TEXTS, tip)
    most.setSpecialValueText("None")
    most.setSingleStep(1000)
    add_form(widget, "Distances").addRow("Most texts:", most)
