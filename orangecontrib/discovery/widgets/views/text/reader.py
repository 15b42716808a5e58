"""A text with the window sliding over it, and the spectrum that grows as it goes."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import QRectF, QStringListModel, Qt, QTimer
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtGui import QMouseEvent, QPainter, QPaintEvent, QPalette, QPen
from AnyQt.QtWidgets import QHBoxLayout, QLabel, QPushButton, QSlider, QVBoxLayout, QWidget

from ....core.progress import Progress
from ....core.wording import counted
from ....text import Spectra
from ....text.columns import visible
from ....text.windows import first_windows
from ...common.columns import narrow_combo
from ...common.text import as_html, plain_label
from ..plot import ACCENT, NEUTRAL, faded
from .bars import MAX_BARS, BarPlot

MAX_SHOWN = 3000  # characters over which the window slides

_CELL = 24


class Reading(NamedTuple):
    """The start of one text, and its spectrum."""

    characters: Sequence[str] = ()
    windows: Sequence[Sequence[str]] = ()  # the n-grams that start at each character
    counts: dict[str, int] | None = None  # in the whole text, the most frequent first


def read(spectra: Spectra, row: int, _: Progress) -> Reading:
    """Prepare a text for showing; call this in a task."""
    own, ngrams = spectra.counts[row], spectra.vectorizer.ngrams
    order = np.argsort(-own.data, kind="stable")
    counts = {ngrams[own.indices[place]]: int(own.data[place]) for place in order}
    start = spectra.texts[row][: 100 * MAX_SHOWN]
    return Reading(*first_windows(start, spectra.vectorizer.window, MAX_SHOWN), counts)


class Strip(QWidget):
    """The characters around the window, one to a cell, with a frame for each length of window."""

    clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self._characters: Sequence[str] = ()
        self._position, self._lengths = 0, [0]
        self.setFixedHeight(48)
        self.setToolTip(as_html("The text after cleaning. ␣ is a space. Click to move the window."))

    def show_window(self, characters: Sequence[str], position: int, lengths: list[int]) -> None:
        """Frame the characters from a position on."""
        self._characters, self._position, self._lengths = characters, position, lengths
        self.update()

    def _first(self) -> int:
        """The text turns a page when the window nears the edge, so that it is seen to move."""
        page = max(1, self.width() // _CELL - 13)
        return max(0, self._position // page * page - 1)

    def _cell(self, position: int, length: int = 1) -> QRectF:
        return QRectF(3 + (position - self._first()) * _CELL, 8, length * _CELL, 32)

    def paintEvent(self, _: QPaintEvent) -> None:
        painter, font = QPainter(self), self.font()
        painter.setRenderHint(QPainter.Antialiasing)
        painter.fillRect(self.rect(), self.palette().color(QPalette.Base))
        for length in self._lengths:
            painter.setPen(QPen(ACCENT, 2 if length == self._lengths[-1] else 1))
            painter.setBrush(faded(ACCENT, 0.3 / len(self._lengths)))
            painter.drawRoundedRect(self._cell(self._position, length), 4, 4)
        shown = self._characters[self._first() :][: self.width() // _CELL]
        for position, character in enumerate(shown, self._first()):
            name = visible(character)
            font.setPixelSize(18 if len(name) < 3 else 7)
            painter.setFont(font)
            painter.setPen(NEUTRAL if name != character else self.palette().color(QPalette.Text))
            painter.drawText(self._cell(position), Qt.AlignCenter | Qt.TextDontClip, name)
        painter.end()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit(self._first() + (event.pos().x() - 3) // _CELL)


class Reader(QWidget):
    """The choice of a text, its strip and its spectrum."""

    def __init__(self) -> None:
        super().__init__()
        self._reading = Reading()
        self._top: list[str] = []
        self._names = QStringListModel(self)
        self.texts = narrow_combo(22)
        self.texts.setModel(self._names)
        self.play_button = QPushButton("Play", checkable=True, autoDefault=False)
        self.slider = QSlider(Qt.Horizontal, toolTip=as_html("Slide the window over the text."))
        self.strip, self.caption = Strip(), plain_label()
        self.spectrum = BarPlot(
            "Spectrum: the text's most frequent n-grams. Solid: counted up to the window.", "Count"
        )
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._advance)
        self.play_button.toggled.connect(self._on_play)
        self.slider.valueChanged.connect(self._show_window)
        self.strip.clicked.connect(self.slider.setValue)

        top, layout = QHBoxLayout(), QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        for part in (QLabel("Text:"), self.texts, self.play_button):
            top.addWidget(part)
        top.addWidget(self.slider, 1)
        layout.addLayout(top)
        layout.addWidget(self.strip)
        layout.addWidget(self.caption)
        layout.addWidget(self.spectrum, 1)

    def set_names(self, names: Sequence[str]) -> None:
        """List the texts."""
        self._names.setStringList(names)

    def show_reading(self, reading: Reading) -> None:
        """Show a text, with the window at its start."""
        self._reading, counts = reading, reading.counts or {}
        self._top = list(counts)[:MAX_BARS]
        heights = np.array([counts[ngram] for ngram in self._top])
        self.spectrum.show_bars([visible(ngram) for ngram in self._top], heights)
        starts = [place for place, ngrams in enumerate(reading.windows) if ngrams]
        self.play_button.setChecked(False)
        self.play_button.setEnabled(bool(starts))
        self.slider.setValue(0)
        self.slider.setMaximum(max(starts, default=0))
        self._show_window()

    def go_to(self, ngram: str) -> None:
        """Move the window to the n-gram's first place, if it has one in what is shown."""
        for place, ngrams in enumerate(self._reading.windows):
            if ngram in ngrams:
                self.slider.setValue(place)
                break

    def hideEvent(self, _: object) -> None:
        self.play_button.setChecked(False)

    def _on_play(self, playing: bool) -> None:
        self.play_button.setText("Pause" if playing else "Play")
        if not playing:
            self._timer.stop()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._timer.start()

    def _advance(self) -> None:
        later = range(self.slider.value() + 1, self.slider.maximum() + 1)
        self.slider.setValue(next((p for p in later if self._reading.windows[p]), later.stop))
        self.play_button.setChecked(self.slider.value() < self.slider.maximum())

    def _show_window(self) -> None:
        (characters, windows, counts), position = self._reading, self.slider.value()
        here = windows[position] if position < len(windows) else []
        self.strip.show_window(characters, position, [len(ngram) for ngram in here])
        so_far = Counter(ngram for ngrams in windows[: position + 1] for ngram in ngrams)
        marked = [place for place, ngram in enumerate(self._top) if ngram in here]
        self.spectrum.fill(np.array([so_far[ngram] for ngram in self._top]), marked)
        if counts is None:
            self.caption.clear()
            return
        parts = [
            f"“{visible(ngram)}” "
            + (counted(counts[ngram], "time") if ngram in counts else "left out")
            for ngram in here
        ]
        text = f"In the window, and how often in this text: {', '.join(parts)}."
        if not here:
            text = "No window fits here."
        if len(characters) == MAX_SHOWN:
            text += f" The window stops after {MAX_SHOWN:,} characters; the counts do not."
        self.caption.setText(text)
