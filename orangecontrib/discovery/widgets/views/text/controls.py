"""The settings of the text widgets."""

from collections.abc import Callable

from AnyQt.QtWidgets import QHBoxLayout, QLabel, QWidget
from Orange.data import Table
from Orange.widgets.widget import OWWidget

from ....text.columns import guess_text_column, text_columns
from ....text.distances import MAX_COSINE_TEXTS
from ....text.ngrams import MAX_N
from ....text.vocabulary import MAX_FEATURES
from ...common.columns import ColumnChooser
from ...common.forms import Form, spin_box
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
    form = Form(widget, "Cleaning", changed)
    for name, (label, tip) in CLEANING.items():
        form.check(label, name, tip)


def cleaning_of(widget: OWWidget) -> dict[str, bool]:
    """Return the widget's settings as arguments of `Cleaning`."""
    return {name: bool(getattr(widget, name)) for name in CLEANING}


def cleaning_in_words(widget: OWWidget) -> str:
    """Return the steps that are on, for a report."""
    return ", ".join(CLEANING[name][0] for name, on in cleaning_of(widget).items() if on) or "none"


def add_ngram_controls(widget: OWWidget, changed: Callable[[], None]) -> None:
    """Add the controls of Char N-gram Text, apart from its columns."""

    def length(setting: str, other: str, tip: str) -> QWidget:
        def keep_order() -> None:
            if widget.n_min > widget.n_max:
                setattr(widget, other, getattr(widget, setting))
            changed()

        return spin_box(widget, setting, 1, MAX_N, keep_order, tip)

    form, row = Form(widget, "N-grams", changed), QHBoxLayout(spacing=6)
    row.addWidget(length("n_min", "n_max", "The shortest window, in characters."), 1)
    row.addWidget(QLabel("to"))
    row.addWidget(length("n_max", "n_min", "The longest window, in characters."), 1)
    form.layout.addRow("Length n:", row)
    tip = "Slide the window over each word, with a space at either end."
    form.check("Within words", "within_words", tip)
    form.combo("Values:", "weighting", list(WEIGHTING_NAMES.values()))
    tip = "Leave out n-grams that occur fewer times in all texts together."
    form.spin("Min. count:", "min_count", 1, 1_000_000, tip)
    large = {"singleStep": 1000, "showGroupSeparator": True}
    tip = "The cap: keep this many of the most frequent n-grams."
    form.spin(
        "Keep at most:", "max_features", 0, MAX_FEATURES, tip, specialValueText="All", **large
    )
    add_cleaning(widget, changed)
    tip = "Distances are sent for up to this many texts, since they grow with the square."
    Form(widget, "Distances", changed).spin(
        "Most texts:",
        "max_distance_texts",
        0,
        MAX_COSINE_TEXTS,
        tip,
        specialValueText="None",
        **large,
    )
