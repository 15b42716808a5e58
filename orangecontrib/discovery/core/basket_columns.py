"""What one column of a table may be to a basket: a flag, an identifier, a list of items."""

import csv
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from . import column_names as names
from .columns import labels_of

YES = frozenset(names.stems("1 1.0 true t yes y x checked + ✓ ✔ √ v da tak ja да х истина"))
NO = frozenset(names.stems("0 0.0 false f no n unchecked - ne nie нет ложь"))
_OFTEN_ABSENT = 0.3  # a column of quantities is zero or empty at least this often
_FEW_PIECES = 20


class Column:
    """A column with facts about it, each worked out when first asked for."""

    def __init__(self, data: Table, variable: Variable) -> None:
        self.variable, self.name = variable, variable.name
        self.data = data
        self._index = data.domain.index(variable)

    @property
    def values(self) -> np.ndarray:
        """The cells. They are not kept, as a table can have thousands of columns."""
        return self.data.get_column(self._index)

    @cached_property
    def coded(self) -> tuple[np.ndarray, list[str]]:
        """A code per row, -1 for an unknown or blank cell, and the labels that occur, trimmed."""
        codes, labels = labels_of(self.variable, self.values)
        used = np.bincount(codes + 1, minlength=len(labels) + 1)[1:] > 0
        trimmed = [
            label.strip() or None if u else None for label, u in zip(labels, used, strict=True)
        ]
        merged, distinct = pd.factorize(np.array(trimmed, object))
        return np.append(merged, -1)[codes], list(distinct)

    @property
    def codes(self) -> np.ndarray:
        return self.coded[0]

    @property
    def labels(self) -> list[str]:
        return self.coded[1]

    @cached_property
    def is_label(self) -> bool:
        """Whether the cells can name things, as fractions cannot."""
        if not self.variable.is_continuous:
            return True
        values = self.values
        return not self.variable.is_time and bool(
            (np.isnan(values) | (values == values.round())).all()
        )

    @cached_property
    def is_identifier(self) -> bool:
        """Whether every row has a value of its own, which is not a measurement."""
        if not self.is_label or len(self.data) < 2:
            return False
        named = names.suggests(self.variable, names.IDENTIFIER + names.RECEIPT + names.PERSON)
        if self.variable.is_continuous and not named:
            values = self.values
            counts_up = bool((np.diff(values) == 1).all())
            return self._index == 0 and counts_up and max(values[-1], len(values)) > 2
        if len(self.labels) < len(self.data) or (self.is_yes_no and not named):
            return False
        return named or self._index <= 0 or len(self.data) >= 8

    @cached_property
    def is_yes_no(self) -> bool:
        """Whether the cells say only yes, no or nothing."""
        if self.variable.is_continuous:
            values = self.values
            return bool(((values == 0) | (values == 1) | np.isnan(values)).all())
        if len(self.labels) > 8:
            return False
        words = {label.casefold() for label in self.labels}
        # Two of these letters are rather the names of two categories.
        return len(words & set("tvxy")) < 2 and words <= YES | NO | {self.name.casefold()}

    def quantities(self) -> np.ndarray | None:
        """Return how much of the column's item each row holds, if it can be read so."""
        if self.variable.is_continuous:
            values = self.values
            return None if self.variable.is_time or (values < 0).any() else values
        if self.is_yes_no:
            amounts = [float(label.casefold() not in NO) for label in self.labels]
        elif set(self.labels) <= {"0", "1", "2"}:  # Orange's File widget makes these categories
            amounts = [float(label) for label in self.labels]
        else:
            return None
        return np.append(amounts, np.nan)[self.codes]

    @cached_property
    def is_flag(self) -> bool:
        """Whether the column says if one item is there: by yes or no, or by a quantity."""
        if self.is_yes_no:
            return True
        quantities = self.quantities()
        return quantities is not None and (quantities > 0).mean() <= 1 - _OFTEN_ABSENT

    def is_few_pieces(self) -> bool:
        """Tell if the column could be the quantities of an item that most baskets hold."""
        quantities = self.quantities()
        return self.is_label and quantities is not None and not (quantities > _FEW_PIECES).any()

    @cached_property
    def separator(self) -> str | None:
        """What separates the items in a cell, if many cells hold several."""
        if self.variable.is_continuous:
            return None
        labels = self.labels[:1000]
        shares = {mark: sum(mark in label for label in labels) for mark in ";|,\n"}
        mark = max(shares, key=shares.__getitem__)
        if not shares[mark] and self._are_words_items(labels):
            mark, shares = " ", {" ": sum(" " in label for label in labels)}
        return mark if shares[mark] >= max(1, 0.3 * len(labels)) else None

    def _are_words_items(self, labels: list[str]) -> bool:
        """Spaces part items only if these are numbers, or few words that make every cell differ."""
        words = " ".join(labels).split()
        if all(word.isdigit() for word in words):
            return True
        is_named = names.suggests(self.variable, names.ITEM + names.RECEIPT)
        cells_differ = len(self.labels) > len(self.data) / 2
        return is_named and cells_differ and len(set(words)) < len(words) / 2


def split_cell(text: str, separator: str) -> list[str]:
    """Return the items of a cell, which may be in brackets and quotes.

    >>> split_cell('milk, "a,b",', ","), split_cell("['tea', 'whole milk']", ",")
    (['milk', 'a,b'], ['tea', 'whole milk'])
    """
    quote = '"'
    if text[:1] + text[-1:] in ("[]", "{}"):
        text = text[1:-1].strip()
        quote = "'" if text.startswith("'") else quote
    parts: Sequence[str] = text.split(separator)
    if quote in text and separator != "\n" and len(text) < csv.field_size_limit():
        line = " ".join(text.splitlines())
        parts = next(
            csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)
        )
    return [item for part in parts if (item := part.strip())]


def shared_codes(columns: Sequence[Column]) -> tuple[np.ndarray, list[str]]:
    """Return a (rows, columns) array of codes into one list of labels; -1 is an empty cell."""
    numbers: dict[str, int] = {}
    recoded = [
        np.array([*(numbers.setdefault(text, len(numbers)) for text in c.labels), -1])[c.codes]
        for c in columns
    ]
    return np.column_stack(recoded), list(numbers)
