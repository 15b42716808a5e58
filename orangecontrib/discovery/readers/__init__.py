"""Files as people save them, read as tables, baskets or texts.

Every function takes the `Options` as keywords, each of which replaces a guess. What the Load Data
widget would show as a message, the `read_*` functions give as a `ReadingWarning`.
"""

import os
import warnings
from pathlib import Path
from typing import Any

from Orange.data import Table

from ..core.progress import Progress, silent
from .loading import load
from .options import Loaded, Note, Options

__all__ = [
    "Loaded",
    "Note",
    "Options",
    "ReadingWarning",
    "read",
    "read_baskets",
    "read_table",
    "read_texts",
]

AnyPath = str | os.PathLike[str]


class ReadingWarning(UserWarning):
    """Something in a file was left out, tidied, or could be read in another way."""


def read(path: AnyPath, *, progress_callback: Progress | None = None, **options: Any) -> Loaded:
    """Return the data of a file or folder, of whichever kind it is, with the guesses and notes."""
    return load(Path(path), Options(**options), progress_callback or silent)


def read_table(path: AnyPath, **options: Any) -> Table:
    """Return the table in a delimited, Excel, ARFF, Orange or SPMF file."""
    return _warning_of_notes(read(path, kind="table", **options))


def read_baskets(path: AnyPath, **options: Any) -> Table:
    """Return a sparse table with a row per basket and a feature per item, from any layout."""
    return _warning_of_notes(read(path, kind="baskets", **options))


def read_texts(path: AnyPath, **options: Any) -> Table:
    """Return the texts of a folder, of a file with a text a line, or of a table."""
    return _warning_of_notes(read(path, kind="texts", **options))


def _warning_of_notes(loaded: Loaded) -> Table:
    for note in loaded.notes:
        warnings.warn(note.text, ReadingWarning, stacklevel=3)
    return loaded.data
