"""The n-grams that set a class or a text apart, and the places of the selected one."""

import re
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QTextBrowser

from ....core.progress import Progress
from ....core.wording import amount, counted, figure
from ....text import Spectra, contrast
from ....text.keyness import Contrast, Place, occurrences, places
from ...common.selection import Selection, select_rows
from ..plot import ACCENT
from ..table import Column

MAX_PLACES = 100


class Ranking(NamedTuple):
    """A group of texts, and the n-grams from the most typical of it to the least."""

    rows: np.ndarray
    columns: np.ndarray
    figures: Contrast


class Found(NamedTuple):
    """The texts that have a selected n-gram, and where the first of these n-grams is."""

    tables: Selection
    column: int | None = None
    places: Sequence[Place] = ()
    n_texts: int = 0


def rank(spectra: Spectra, rows: np.ndarray, _: Progress) -> Ranking:
    """Rank the n-grams for a mask of texts; call this in a task."""
    figures = contrast(spectra, rows)
    order = np.argsort(-figures.keyness, kind="stable")
    return Ranking(rows, order, Contrast(*(values[order] for values in figures)))


def find(spectra: Spectra, columns: list[int], group: np.ndarray, progress: Progress) -> Found:
    """Find the selected n-grams, listing the group's texts first; call this in a task."""
    tables = select_rows(spectra.data, occurrences(spectra, columns) > 0)
    if not columns:
        return Found(tables)
    rows = np.flatnonzero(occurrences(spectra, columns[:1]))
    rows = rows[np.argsort(~group[rows], kind="stable")].tolist()
    return Found(
        tables, columns[0], places(spectra, columns[0], rows, MAX_PLACES, progress), len(rows)
    )


def ranking_columns(spectra: Spectra, ranking: Ranking) -> list[Column]:
    """Return the columns of the table."""
    names, (counts, inside, outside, keyness) = spectra.names, ranking.figures
    widths = np.maximum(keyness, 0) / (keyness.max() or 1)
    rate = "Occurrences among 1,000 kept n-grams of"
    return [
        Column("N-gram", "␣ is a space.", lambda n: names[ranking.columns[n]]),
        Column.of("Count", "How often it occurs in this class or text.", counts, amount),
        Column.of("Here ‰", f"{rate} this class or text.", 1000 * inside, figure),
        Column.of("Others ‰", f"{rate} all other texts.", 1000 * outside, figure),
        Column(
            "Keyness",
            "How strongly it sets this class or text apart: the log-likelihood ratio G². "
            "It is negative if the n-gram is rarer here than in the other texts.",
            lambda n: f"{keyness[n]:z,.1f}",
            keyness,
            bar=lambda n: [(widths[n], ACCENT)],
            wide=True,
        ),
    ]


class Places(QTextBrowser):
    """An n-gram in its surroundings, a line for each place."""

    #: The user clicked the name of the text in this row.
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(lambda link: self.chosen.emit(int(link.fragment())))

    def show_places(self, spectra: Spectra, names: Sequence[str], found: Found) -> None:
        """List the places under the names of their texts."""
        if found.column is None:
            self.setPlainText("Select an n-gram to see its places and send its texts.")
            return
        name, total = spectra.names[found.column], spectra.totals[found.column]
        title = f"“{name}” occurs {counted(total, 'time')} in {counted(found.n_texts, 'text')}."
        if len(found.places) < total:
            title += f" Here are {len(found.places)} of its places."
        color, lines, last = ACCENT.name(), [], None
        style = f"background:{color}; color:white; white-space:pre"
        marked = f'<td style="{style}"><b>{escape(name)}</b></td>'
        for row, before, after in found.places:
            if row != last:
                link = escape(names[row] or f"Row {row + 1}")
                lines.append(
                    f'<td colspan=3><a href="#{row}" style="color:{color}">{link}</a></td>'
                )
            left = f'<td width="50%" align=right style="white-space:pre">{_line(before)}</td>'
            right = f'<td width="50%" style="white-space:pre">{_line(after)}</td>'
            lines.append(left + marked + right)
            last = row
        rows = "".join(f"<tr>{line}</tr>" for line in lines)
        self.setHtml(f"<p>{escape(title)}</p><table cellspacing=1 width='100%'>{rows}</table>")


def _line(text: str) -> str:
    return re.sub(r"\s", " ", escape(text))
