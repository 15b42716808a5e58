"""A file's cells before they have types. Each distinct text is held, and later parsed, once."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress, span
from .options import Note

MAX_CELLS = 200_000_000
MAX_COLUMNS = 100_000
#: The layout of a file is guessed from this many rows, or fewer if they hold `HEAD_CELLS`.
HEAD_ROWS = 1000
HEAD_CELLS = 300_000

Row = list[str]


def clean(text: str) -> str:
    """Return a cell without outer spaces, and with one spelling for what looks the same."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).replace("\xa0", " ").replace("\ufeff", "")
    return text.strip()


def check_shape(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limits."""
    if n_columns > MAX_COLUMNS or n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The table is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells. "
            "Split it or, if a line is a basket or a text, choose that kind."
        )


def first_rows(rows: Iterator[Row]) -> list[Row]:
    """Return the rows to guess from, cleaned."""
    head, n_cells = [], 0
    for row in rows:
        head.append([clean(cell) for cell in row])
        n_cells += len(row)
        if len(head) >= HEAD_ROWS or (n_cells > HEAD_CELLS and len(head) >= 20):
            break
    return head


def extent(row: Row) -> int:
    """Return the number of cells up to the last that is filled."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1]), 0)


class Cells(NamedTuple):
    """A column as its distinct texts, and for each row the index of its text."""

    codes: np.ndarray
    labels: list[str]


class Block(NamedTuple):
    """Some rows. `codes` has a row of indices into `texts` for each column not in `numbers`."""

    codes: np.ndarray
    texts: list[str]
    numbers: Mapping[int, np.ndarray]

    @classmethod
    def of(cls, cells: np.ndarray, numbers: Mapping[int, np.ndarray]) -> "Block":
        """Return the block of a (rows, columns) array of texts, and of numbers by position."""
        codes, texts = pd.factorize(cells.ravel("F"))
        return cls(codes.astype(np.int32).reshape(cells.shape[::-1]), texts.tolist(), numbers)


class _Numbering(dict[str, int]):
    """Gives each text the number of its clean form."""

    def __init__(self) -> None:
        self.labels = {"": 0}

    def __missing__(self, text: str) -> int:
        number = self[text] = self.labels.setdefault(clean(text), len(self.labels))
        return number


class Grid:
    """A column holds indices into `labels`, of which 0 is the empty cell, or else numbers."""

    def __init__(self, blocks: Sequence[Block], progress: Progress) -> None:
        width = max((len(block.codes) + len(block.numbers) for block in blocks), default=0)
        ends = np.cumsum([0, *(block.codes.shape[1] for block in blocks)]).tolist()
        check_shape(ends[-1], width)
        self.columns = [
            np.zeros(ends[-1], float if c in blocks[0].numbers else np.int32) for c in range(width)
        ]
        numbering = _Numbering()
        for block, (start, end) in zip(blocks, pairwise(ends), strict=True):
            known = np.fromiter(map(numbering.__getitem__, block.texts), np.int32)
            coded = (c for c in range(width) if c not in block.numbers)
            recoded = zip(coded, np.append(known, np.int32(0))[block.codes], strict=False)
            for c, values in chain(recoded, block.numbers.items()):
                self.columns[c][start:end] = values
            progress(end / max(ends[-1], 1))
        self.labels = np.array(list(numbering.labels), object)
        #: The numbers, in the file, of the rows that have too few separators.
        self.short_rows: list[int] = []
        #: Whether the last row alone is short, and has no line end.
        self.is_cut = False
        self.notes: list[Note] = []

    def cells(self, column: np.ndarray) -> Cells:
        """Return a column of indices with its own texts, in the order in which they appear."""
        codes, used = pd.factorize(column)
        return Cells(codes, self.labels[used].tolist())


def is_filled(column: np.ndarray) -> np.ndarray:
    """Tell which cells of a grid's column are not empty."""
    return ~np.isnan(column) if column.dtype.kind == "f" else column != 0


class Sheet:
    """Rows of cells. This class holds them as lists; `Delimited` reads them from text."""

    #: What stands between the cells, if the rows come from text.
    separator: str | None = None
    #: Whether `grid` can save time and memory on `measures`.
    is_large = False
    #: Whether a program wrote all the numbers, so that 1.700 is surely 1.7.
    has_exact_numbers = False

    def __init__(self, rows: list[Row]) -> None:
        self._rows = rows
        self.notes: list[Note] = []
        self.head = first_rows(self.rows())

    def rows(self) -> Iterator[Row]:
        """Yield every row, not cleaned."""
        return iter(self._rows)

    def grid(self, start: int, measures: Collection[int], decimal: str, progress: Progress) -> Grid:
        """Return the rows from `start` on. The columns `measures` may come as numbers."""
        rows = self._rows[start:]
        width = max(map(len, rows), default=0)
        check_shape(len(rows), width)
        size, blocks = 1 + HEAD_CELLS // max(width, 1), []
        for first in range(0, len(rows), size):
            blocks.append(Block.of(_padded(rows[first : first + size], width), {}))
            progress(0.8 * first / len(rows))
        return Grid(blocks, span(progress, 0.8, 1))


def _padded(rows: Sequence[Row], width: int) -> np.ndarray:
    cells = chain.from_iterable(row + [""] * (width - len(row)) for row in rows)
    return np.fromiter(cells, object, len(rows) * width).reshape(len(rows), width)
