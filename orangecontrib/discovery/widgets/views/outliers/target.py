"""Choosing the column to predict."""

from Orange.data import Table

from ....core.columns import all_columns
from ....core.columns import guess_target as guess_column
from ...common.columns import ColumnChooser


class TargetChooser(ColumnChooser):
    """Offers every categorical or numeric column, and shows the table's target or a guess."""

    #: Whether the column is our guess: neither the user's choice nor the table's target.
    guessed = False
    _data: Table | None = None

    def set_data(self, data: Table | None) -> None:
        """List the data's columns."""
        self._data = data
        columns = [] if data is None else [c for c in all_columns(data.domain) if c.is_primitive()]
        guessed = self.set_columns(columns, None if data is None else guess_column(data))
        self.guessed = guessed and data is not None and data.domain.class_var is None

    @property
    def other_name(self) -> str | None:
        """The name of the column, unless it is the table's own target."""
        if self._data is None or self.column is None or self.column == self._data.domain.class_var:
            return None
        return self.column.name

    def _store(self) -> None:
        self.guessed = False
        super()._store()
