"""The rows that can be shown, and keeping a choice of them, and edits, in a workflow."""

from dataclasses import dataclass

import numpy as np
from Orange.data import Table

from ....nomogram import Nomogram

TYPICAL = ""  # the key of the typical row

Edits = dict[str, float | str | None]  # by variable: a number, a category, or None for unknown


@dataclass(frozen=True)
class Cases:
    """Rows are numbered from 1; 0 is the typical row. A row's key follows from its values."""

    nomogram: Nomogram
    table: Table
    values: np.ndarray
    hashes: np.ndarray

    @classmethod
    def of(cls, nomogram: Nomogram, table: Table, values: np.ndarray) -> "Cases":
        """Return the rows of a table that has these rows x variables."""
        hashes = np.zeros(len(values), np.uint64)
        for column in values.T:
            hashes ^= np.where(np.isnan(column), np.inf, column + 0.0).view(np.uint64)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        return cls(nomogram, table, values, hashes)

    def key(self, number: int) -> str:
        """Return a row's hash, and how many equal rows come before it."""
        if not number:
            return TYPICAL
        own = self.hashes[number - 1]
        return f"{own:x}-{(self.hashes[: number - 1] == own).sum()}"

    def number(self, key: str | None, default: int) -> int:
        """Return the row with this key, or the default if there is none."""
        if not key:
            return default if key is None else 0
        own, _, n_before = key.partition("-")
        equal = np.flatnonzero(self.hashes == np.uint64(int(own, 16)))
        return int(equal[min(int(n_before), len(equal) - 1)]) + 1 if len(equal) else default

    def row(self, number: int, edits: Edits) -> np.ndarray:
        """Return a row's values, with the edits that suit its variables."""
        row = np.array(self.values[number - 1] if number else self.nomogram.typical)
        for index, variable in enumerate(self.nomogram.variables):
            if variable.name not in edits:
                continue
            if (value := edits[variable.name]) is None:
                row[index] = np.nan
            elif variable.is_discrete and value in variable.values:
                row[index] = variable.values.index(value)
            elif variable.is_continuous and not isinstance(value, str):
                row[index] = value
        return row

    def edit(self, index: int, value: float) -> Edits:
        """Return the stored form of a variable's new value."""
        variable = self.nomogram.variables[index]
        if np.isnan(value):
            return {variable.name: None}
        return {
            variable.name: variable.values[int(value)] if variable.is_discrete else float(value)
        }
