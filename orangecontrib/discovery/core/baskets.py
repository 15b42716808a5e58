"""Baskets: sets of items, from Python lists or from a table in any of the usual layouts.

>>> baskets = Baskets.from_lists([["milk", "bread"], ["milk", "milk"]])
>>> len(baskets), baskets.names, baskets.counts.tolist()
(2, ['milk', 'bread'], [2, 1])
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from .basket_layouts import Coder, Source, read_layout
from .basket_reading import CELL, FLAGS, SLOTS, Reading, guess_reading
from .errors import InputError
from .item_codes import drop_repeats, number_items
from .wording import counted, listed

__all__ = ["Baskets", "Reading", "guess_reading"]


class Baskets:
    """Basket b holds the items numbered `members[starts[b]:starts[b + 1]]`, each once.

    `counts` says in how many baskets each of the `items` is. `source` links baskets that were
    read from a table to its rows.
    """

    def __init__(
        self,
        items: Sequence[Hashable],
        starts: np.ndarray,
        members: np.ndarray,
        source: Source | None = None,
    ) -> None:
        """Take over the arrays, which may hold an item twice in a basket."""
        self.items, self.source = list(items), source
        self.starts = np.asarray(starts, np.int64)
        members = np.asarray(members, np.int32)
        self.counts = drop_repeats(self.starts, members, len(self.items))
        self.members = members[: self.starts[-1]]

    @classmethod
    def from_lists(cls, lists: Iterable[Iterable[Hashable]]) -> "Baskets":
        """Return a basket for each iterable of items."""
        return cls(*number_items(lists))

    @classmethod
    def from_table(cls, data: Table, reading: Reading | None = None) -> "Baskets":
        """Return the baskets of a table. Without a `reading`, its layout is guessed."""
        return cls._read(data, reading or guess_reading(data), {})

    @classmethod
    def _read(cls, data: Table, reading: Reading, coders: dict[str, Coder]) -> "Baskets":
        names, matrix, source = read_layout(data, reading, coders)
        return cls(names, matrix.indptr, matrix.indices, source)

    def read_more(self, data: Table) -> "Baskets":
        """Return another table's baskets, by the same columns and intervals if it has them."""
        if self.source is not None:
            reading, coders = self.source.reading, self.source.coders
            needed = [name for name in (reading.basket, reading.item) if name is not None]
            if needed and all(name in data.domain for name in needed):
                quantity = reading.quantity if (reading.quantity or "") in data.domain else None
                return self._read(data, replace(reading, quantity=quantity), {})
            if any(name in data.domain for name in coders):
                return self._read(data, reading, coders)
        # Too few rows to guess from are known by the items that they name.
        for layout in (None, SLOTS, CELL, FLAGS):
            with suppress(InputError):
                other = self.from_table(data, guess_reading(data, layout))
                if not set(self.names).isdisjoint(other.names):
                    return other
        return self.from_table(data)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __iter__(self) -> Iterator[list[Hashable]]:
        for start, end in zip(self.starts, self.starts[1:], strict=False):
            yield [self.items[item] for item in self.members[start:end]]

    @cached_property
    def names(self) -> list[str]:
        """The items as text."""
        return [str(item) for item in self.items]

    @cached_property
    def number_of(self) -> dict[Hashable, int]:
        """Each item's number."""
        return {item: number for number, item in enumerate(self.items)}

    def numbers(self, items: Iterable[Hashable]) -> list[int]:
        """Return the numbers of these items, each once. One string stands for one item."""
        items = [items] if isinstance(items, str) else list(dict.fromkeys(items))
        if unknown := [str(item) for item in items if item not in self.number_of]:
            raise InputError(f"No basket holds {listed(unknown)}.")
        return [self.number_of[item] for item in items]

    @property
    def notes(self) -> list[str]:
        """What was left out or assumed in reading the table."""
        return self.source.notes if self.source else []

    def describe(self) -> str:
        """Say which reading was taken, and what it gave."""
        sizes = f"{counted(len(self), 'basket')}, {counted(len(self.items), 'item')}"
        return f"{self.source.reading.describe()}: {sizes}." if self.source else f"{sizes}."

    def matrix(self) -> sp.csr_matrix:
        """Return the 0/1 matrix of baskets by items."""
        parts = np.ones(len(self.members)), self.members.copy(), self.starts.copy()
        matrix = sp.csr_matrix(parts, (len(self), len(self.items)))
        matrix.sort_indices()
        return matrix

    def to_table(self) -> Table:
        """Return a sparse 0/1 table: a row per basket, and a feature per item, named as it is."""
        names = get_unique_names_duplicates([name or "?" for name in self.names])
        features = [ContinuousVariable(name, 0, sparse=True) for name in names]
        metas, labels = [], None
        if self.source is not None and self.source.labels is not None:
            metas = [StringVariable(get_unique_names(names, self.source.label_name))]
            labels = np.array(self.source.labels, object).reshape(-1, 1)
        table = Table.from_numpy(Domain(features, None, metas), self.matrix(), metas=labels)
        table.name = "Baskets"
        return table
