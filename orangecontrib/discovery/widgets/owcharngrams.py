"""The Char N-gram Text widget."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from AnyQt.QtWidgets import QGridLayout, QLabel, QWidget
from Orange.data import Table, Variable
from Orange.misc import DistMatrix
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.progress import Progress, span
from ..core.wording import counted, percent
from ..text import CharNGrams, Spectra, cosine_distances, ngrams_table
from ..text.columns import carried_features, class_columns, other_features, text_names, with_target
from .common import selection
from .common.base import DiscoveryWidget
from .common.columns import ColumnChooser, narrow_combo
from .common.forms import Form
from .common.text import plain_label
from .views.panes import panes
from .views.table import ResultTable
from .views.text import controls, typical
from .views.text.reader import Reader, Reading, read


class Counted(NamedTuple):
    """What follows from the data and the settings."""

    spectra: Spectra
    table: Table
    ngrams: Table
    names: list[str]
    classes: Variable | None
    n_dropped: int  # sparse features, which cannot be kept


def count(
    preprocessor: CharNGrams, data: Table, classes: Variable | None, progress: Progress
) -> Counted:
    if classes is not None and not data.domain.class_vars:
        data = with_target(data, classes)
    spectra = preprocessor.spectra(data, span(progress, 0, 0.8))
    table = spectra.to_table(progress_callback=span(progress, 0.8, 0.95))
    n_dropped = len(other_features(data)) - len(carried_features(data, spectra.column))
    names = text_names(data, spectra.column)[0]
    return Counted(spectra, table, ngrams_table(spectra, classes), names, classes, n_dropped)


class OWCharNGrams(DiscoveryWidget):
    name = "Char N-gram Text"
    description = "Turn texts into counts of character n-grams, to cluster or classify them."
    icon = "icons/CharNGrams.svg"
    priority = 400
    keywords = "character n-grams, ngram, trigram, k-mer, text, language, spam, tf-idf, spectrum"
    graph_name = "graph"
    default_size = (1200, 680)

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        data = Output("Data", Table, default=True)
        distances = Output("Distances", DistMatrix, dynamic=False)
        ngrams = Output("N-grams", Table, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)
        selected_data = Output("Selected Data", Table)
        annotated_data = Output("Annotated Data", Table)

    class Warning(DiscoveryWidget.Warning):
        empty = Msg(
            "A row of zeros is sent for {}: missing, shorter than n, or with no kept n-gram."
        )
        dropped = Msg("Left out of the output: {} that the data already had.")

    class Information(DiscoveryWidget.Information):
        left_out = Msg("{} leaves out the rarest n-grams, which are {} of all occurrences.")
        no_distances = Msg("Distances are not sent for {}. Raise Most texts to get them.")
        new_target = Msg("The data has no target, so '{}' is sent as one. Change it under Classes.")

    settings_version = 1
    text_column: str | None = Setting(None, schema_only=True)
    class_column: str | None = Setting(None, schema_only=True)
    #: The name of the text that is shown.
    shown_text: str | None = Setting(None, schema_only=True)
    #: The class whose typical n-grams are listed; None for the text that is shown.
    typical_of: str | None = Setting(None, schema_only=True)
    #: Their names; None for the most typical one.
    selected_ngrams: list[str] | None = Setting(None, schema_only=True)
    n_min: int = Setting(3)
    n_max: int = Setting(3)
    within_words: bool = Setting(False)
    weighting: int = Setting(0)  # an index into WEIGHTING_NAMES
    min_count: int = Setting(1)
    max_features: int = Setting(10_000)  # 0 for all
    max_distance_texts: int = Setting(2000)
    normalize: bool = Setting(True)
    fold_case: bool = Setting(True)
    collapse_spaces: bool = Setting(True)
    drop_digits: bool = Setting(False)
    drop_punctuation: bool = Setting(False)
    drop_accents: bool = Setting(False)
    transliterate: bool = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._counted: Counted | None = None
        self._ranking: typical.Ranking | None = None
        self._counting = self.add_task("Counting n-grams…")
        self._measuring = self.add_task("Measuring distances…")
        self._ranking_task = self.add_task("Comparing texts…")
        self._finding = self.add_task("Finding places…")
        self._reading = self.add_task("Reading the text…", holds_outputs=False)

        form = Form(self, "Columns", self.restart)
        self.text_chooser = controls.TextChooser(self, self._on_text_column)
        self.class_chooser = ColumnChooser(self, "class_column", self.restart, "(none)")
        form.add("Text:", self.text_chooser)
        form.add("Classes:", self.class_chooser, "The groups of texts. They never choose n-grams.")
        controls.add_ngram_controls(self, self.restart)
        gui.rubber(self.controlArea)

        self.caption, self.reader = plain_label(), Reader()
        self.groups, self.table, self.places = narrow_combo(20), ResultTable(), typical.Places()
        self.reader.texts.activated.connect(self._on_text)
        self.groups.activated.connect(self._on_group)
        self.table.selected.connect(self._on_selection)
        self.places.chosen.connect(self._on_text)
        grid = QGridLayout(ranked := QWidget())
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(QLabel("Typical of:"), 0, 0)
        grid.addWidget(self.groups, 0, 1)
        grid.addWidget(self.table, 1, 0, 1, 2)
        grid.setColumnStretch(1, 1)
        below = panes({ranked: 490, self.places: 450})
        both = panes({self.reader: 310, below: 310}, stacked=True)
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.text_chooser.set_data(data)
        self._on_text_column()

    def _on_text_column(self) -> None:
        column = self.text_chooser.column
        if self.data is None or column is None:
            self.class_chooser.set_columns([], None)
        else:
            self.class_chooser.set_columns(*class_columns(self.data, column))
        self.restart()

    def preprocessor(self) -> CharNGrams:
        """Return a preprocessor with the widget's settings."""
        column = self.text_chooser.column
        return CharNGrams(
            n_min=self.n_min,
            n_max=self.n_max,
            max_features=self.max_features or None,
            weighting=list(controls.WEIGHTING_NAMES)[self.weighting],
            min_count=self.min_count,
            within_words=self.within_words,
            column=self.text_column if column is None else column.name,
            **controls.cleaning_of(self),
        )

    def restart(self) -> None:
        self.reset()
        self._counted = self._ranking = None
        self.caption.clear()
        self.reader.set_names([])
        self.reader.show_reading(Reading())
        self.groups.clear()
        self.table.clear("Connect texts to count their n-grams." if self.data is None else "")
        self.places.clear()
        for output in (self.Outputs.data, self.Outputs.distances, self.Outputs.ngrams):
            output.send(None)
        selection.send_selection(self)
        self.Outputs.preprocessor.send(self.preprocessor())
        if self.data is not None:
            arguments = self.preprocessor(), self.data, self.class_chooser.column
            self._counting.start(count, *arguments, done=self._on_counted)

    def _on_counted(self, result: Counted) -> None:
        self._counted, table = result, result.table
        self._describe(result)
        self.Outputs.data.send(table)
        self.Outputs.ngrams.send(result.ngrams)
        if len(table) <= self.max_distance_texts:
            self._measuring.start(cosine_distances, table, done=self.Outputs.distances.send)
        elif self.max_distance_texts:
            self.Information.no_distances(counted(len(table), "text"))

        labels = list(result.classes.values) if result.classes is not None else []
        self.groups.addItems(["the text above", *(f"class {label}" for label in labels)])
        if self.typical_of in labels:
            self.groups.setCurrentIndex(1 + labels.index(self.typical_of))
        self.reader.set_names(result.names)
        names = result.names
        self._show_text(names.index(self.shown_text) if self.shown_text in names else 0)

    def _describe(self, result: Counted) -> None:
        assert self.data is not None
        spectra, n_kept = result.spectra, len(result.spectra.totals)
        self.caption.setText(
            f"{counted(len(spectra.texts), 'text')} with {counted(spectra.n_windows, 'n-gram')}. "
            f"Kept: {n_kept:,} different ones, which cover {percent(1 - spectra.left_out)}."
        )
        n_empty = int((np.diff(spectra.counts.indptr) == 0).sum())
        self.Warning.empty(counted(n_empty, "text"), shown=n_empty > 0)
        self.Warning.dropped(
            counted(result.n_dropped, "sparse feature"), shown=result.n_dropped > 0
        )
        cause = f"The cap of {n_kept:,}" if n_kept == self.max_features else "The minimum count"
        self.Information.left_out(cause, percent(spectra.left_out), shown=spectra.left_out > 0)
        if result.classes is not None and not self.data.domain.class_vars:
            self.Information.new_target(result.classes.name)

    # A text and a group are chosen, then the n-grams are ranked, then some are selected

    def _on_text(self, row: int) -> None:
        if self._counted is not None:
            self.shown_text = self._counted.names[row]
            self._show_text(row)

    def _show_text(self, row: int) -> None:
        assert self._counted is not None
        self.reader.texts.setCurrentIndex(row)
        self._reading.start(read, self._counted.spectra, row, done=self.reader.show_reading)
        if self._ranking is None or self.groups.currentIndex() == 0:
            self._rank()

    def _on_group(self, index: int) -> None:
        assert self._counted is not None
        classes = self._counted.classes
        self.typical_of = classes.values[index - 1] if index and classes is not None else None
        self.selected_ngrams = None
        self._rank()

    def _rank(self) -> None:
        assert self._counted is not None
        spectra, group = self._counted.spectra, self.groups.currentIndex()
        if group:
            rows = spectra.data.get_column(self._counted.classes) == group - 1
        else:
            rows = np.arange(len(spectra.texts)) == self.reader.texts.currentIndex()
        self._ranking_task.start(typical.rank, spectra, rows, done=self._on_ranked)

    def _on_ranked(self, ranking: typical.Ranking) -> None:
        assert self._counted is not None
        self._ranking, spectra = ranking, self._counted.spectra
        self.table.show_results(typical.ranking_columns(spectra, ranking), len(ranking.columns))
        chosen = [0]
        if self.selected_ngrams is not None:
            wanted = set(self.selected_ngrams)
            is_wanted = np.array([name in wanted for name in spectra.names])
            chosen = np.flatnonzero(is_wanted[ranking.columns]).tolist()
        self.table.select(chosen)
        self._find(ranking.columns[chosen].tolist())

    def _on_selection(self) -> None:
        if self._counted is None or self._ranking is None:
            return
        spectra = self._counted.spectra
        columns = self._ranking.columns[self.table.selection()].tolist()
        self.selected_ngrams = [spectra.names[column] for column in columns]
        if columns:
            self.reader.go_to(spectra.vectorizer.ngrams[columns[0]])
        self._find(columns)

    def _find(self, columns: Sequence[int]) -> None:
        assert self._counted is not None and self._ranking is not None
        arguments = self._counted.spectra, columns, self._ranking.rows
        self._finding.start(typical.find, *arguments, done=self._on_found)

    def _on_found(self, found: typical.Found) -> None:
        assert self._counted is not None
        self.places.show_places(self._counted.spectra, self._counted.names, found)
        selection.send_selection(self, found.tables)

    # Results

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        return {"Spectrum": self.reader.spectrum.getPlotItem()}

    def send_report(self) -> None:
        if self._counted is None:
            return
        lengths = " to ".join(map(str, sorted({self.n_min, self.n_max})))
        self.report_facts(
            "N-grams",
            [
                ("Text column", self._counted.spectra.column.name),
                ("Length", f"{lengths}, {'within' if self.within_words else 'across'} words"),
                ("Values", self.controls.weighting.currentText()),
                ("Minimum count", self.min_count),
                ("Cap", f"{self.max_features:,}" if self.max_features else "none"),
                ("Cleaning", controls.cleaning_in_words(self)),
                ("Result", self.caption.text()),
                ("Text shown", self.reader.texts.currentText()),
            ],
        )
        self.report_messages()
        self.report_plot("Spectrum", self.reader.spectrum.getPlotItem())
        self.report_results(f"Typical of {self.groups.currentText()}", self.table)
