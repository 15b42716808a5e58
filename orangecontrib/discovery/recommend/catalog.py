"""Matching a table of items, with their titles and other columns, to the rated items."""

import numpy as np
from Orange.data import Table, Variable

from ..core.column_names import IDENTIFIER, stems, suggests
from ..core.columns import all_columns
from ..core.errors import InputError
from ..core.wording import listed
from .ids import read_ids
from .layout import holds_numbers
from .ratings import Ratings

_TITLE = stems("title name. назван naslov naziv ime. tytuł nazwa")
_MAX_TRIED = 30  # columns


class Catalog:
    """`rows` has each rated item's first row in `table`, or -1. `titles` fall back on the ids."""

    def __init__(self, table: Table, ratings: Ratings) -> None:
        self.table, items = table, ratings.items
        columns = all_columns(table.domain)
        self.rows = np.full(len(items), -1)
        # Names go first, since a column of years or counts may match numeric ids by chance.
        for candidates in (
            [column for column in columns if column.name == ratings.names[1]],
            [column for column in columns if suggests(column, IDENTIFIER)],
            [*table.domain.metas, *table.domain.variables],
        ):
            for column in candidates[:_MAX_TRIED]:
                places, rows = np.unique(items.places_in(table, column), return_index=True)
                if (places >= 0).sum() > (self.rows >= 0).sum():
                    self.key, self.rows = column, np.full(len(items), -1)
                    self.rows[places[places >= 0]] = rows[places >= 0]
            if (self.rows >= 0).any():
                break
        self.n_missing = int((self.rows < 0).sum())
        if self.n_missing == len(items):
            raise InputError(
                f"No column of Items has the ids of the rated items, such as "
                f"{listed(items.labels[:2])}. Connect a table that has them."
            )
        self.title = self._title_column(columns)
        # The ratings themselves may serve as Items, for the columns that describe an item.
        unwanted = {self.key.name, getattr(self.title, "name", None)}
        if len(table) >= len(ratings) > len(items):
            unwanted.update(ratings.names)
        self.others = [column for column in columns if column.name not in unwanted]
        self.titles = items.labels
        if self.title is not None:
            codes, texts = read_ids(table, self.title)
            found = np.append(codes, -1)[self.rows].tolist()
            pairs = zip(found, items.labels, strict=True)
            self.titles = [texts.labels[code] if code >= 0 else label for code, label in pairs]

    def _title_column(self, columns: tuple[Variable, ...]) -> Variable | None:
        """Return a column called so, or else any text if the ids are no titles themselves."""
        texts = [c for c in columns if not c.is_continuous and c is not self.key]
        called = [column for column in texts if suggests(column, _TITLE)]
        if not called and (holds_numbers(self.table, self.key) or suggests(self.key, IDENTIFIER)):
            called = [c for c in texts if len(read_ids(self.table, c)[1]) > 0.8 * len(self.table)]
        return called[0] if called else None
