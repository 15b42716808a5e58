"""What was read, as plain values."""

from pathlib import Path

import numpy as np

from orangecontrib.discovery.core.columns import all_columns

FILES = Path(__file__).with_name("files")


def columns(data):
    """Return each column by name: numbers as floats, all else as text, and None for unknown."""

    def plain(variable, value):
        if variable.is_string:
            return value or None
        if np.isnan(value):
            return None
        return variable.str_val(value) if variable.is_discrete or variable.is_time else value

    return {v.name: [plain(v, x) for x in data.get_column(v)] for v in all_columns(data.domain)}


def baskets(data):
    return [{data.domain[int(item)].name for item in row.indices} for row in data.X]


def notes(loaded):
    return " ".join(note.text for note in loaded.notes)


def doubts(loaded):
    return " ".join(note.text for note in loaded.notes if note.doubt)
