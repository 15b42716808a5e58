"""Users and items by label, whatever the type of the column that names them."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..core.columns import is_normalised, labels_of, named
from ..core.errors import InputError
from ..core.stored import Stored
from ..core.wording import exact

PACKAGE = "orangecontrib.discovery.recommend"


class Ids(Stored, package=PACKAGE):
    """Distinct labels. If they came from a numeric column, they are `numeric`.

    Texts match exactly, so "007" is not "7". A number has lost its spelling, so it also matches
    the one text that reads as that number.

    >>> Ids(["007", "Bob"]).find(["Bob", "7", 7, "Cy"]).tolist()
    [1, -1, 0, -1]
    """

    FIELDS = ("labels", "numeric")

    def __init__(self, labels: list[str], numeric: bool = False) -> None:
        self.labels, self.numeric = labels, numeric

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {label: place for place, label in enumerate(self.labels)}

    def locate(self, other: "Ids") -> np.ndarray:
        """Return the place here of each of the other's labels, or -1."""
        places = np.array([self._places.get(label, -1) for label in other.labels], np.intp)
        if (self.numeric or other.numeric) and (missing := np.flatnonzero(places < 0)).size:
            known = pd.Series(np.arange(len(self)), _numbers(self.labels))
            known = known[known.index.notna() & ~known.index.duplicated(keep=False)]
            wanted = _numbers([other.labels[place] for place in missing])
            places[missing] = known.reindex(wanted, fill_value=-1)
        return places

    def find(self, ids: Iterable[Any]) -> np.ndarray:
        """Return the place of each text or number, or -1."""
        ids = list(ids)
        labels = [label_of(one) for one in ids]
        is_text = [_is_text(one) for one in ids]
        return np.where(is_text, self.locate(Ids(labels)), self.locate(Ids(labels, True))).astype(
            np.intp
        )

    def places_in(self, data: Table, variable: Variable) -> np.ndarray:
        """Return the place of each row's label, or -1."""
        codes, ids = read_ids(data, variable)
        return np.append(self.locate(ids), -1)[codes]


def label_of(one: Any) -> str:
    """Return the label of a text, a number or a table's cell."""
    return str(one) if _is_text(one) or isinstance(one, int | np.integer) else exact(float(one))


def id_column(data: Table, name: str) -> Variable:
    """Return a column of users or items, unless it was rescaled, so that no id would match."""
    if is_normalised(variable := named(data.domain, name)):
        raise InputError(
            f"The ids in '{name}' were normalised, so they no longer name anything. Leave out "
            "that preprocessing, or use the recommender's Ratings output."
        )
    return variable


def read_ids(data: Table, variable: Variable) -> tuple[np.ndarray, Ids]:
    """Return a code per row, -1 for unknown, and the labels in use.

    They are sorted, numbers by value, so that neither the column's type nor the order of the rows
    changes a result.
    """
    column = data.get_column(variable)
    if variable.is_continuous and not variable.is_time:
        codes, numbers = pd.factorize(column, sort=True)
        is_whole = (np.abs(numbers) < 1e15).all() and not (numbers % 1).any()
        labels = map(str, numbers.astype(np.int64).tolist()) if is_whole else map(exact, numbers)
        return codes, Ids(list(labels), numeric=True)
    codes, texts = labels_of(variable, column)
    used = np.flatnonzero(np.bincount(codes + 1, minlength=1)[1:])
    names = [texts[code] for code in used.tolist()]
    order = pd.DataFrame({0: _numbers(names), 1: names}).sort_values([0, 1]).index.to_numpy()
    renumbered = np.full(len(texts) + 1, -1)
    renumbered[used[order]] = np.arange(len(used))
    return renumbered[codes], Ids([names[place] for place in order.tolist()])


def _is_text(one: Any) -> bool:
    """A table's cell is a float even where it stands for a category or a text."""
    variable = getattr(one, "variable", None)
    if variable is not None:
        return variable.is_time or not variable.is_continuous
    return not isinstance(one, int | float | np.number)


def _numbers(labels: list[str]) -> np.ndarray:
    return np.asarray(pd.to_numeric(labels, errors="coerce"), float)
