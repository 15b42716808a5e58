"""Choosing several columns, kept by name in one of a widget's settings."""

from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.widgets.widget import OWWidget

from ...core.columns import all_columns
from .patterns.picker import ItemPicker


class ColumnPicker(ItemPicker):
    """Offers the categorical and numeric columns. Names that the data lacks are kept, not used."""

    def __init__(
        self, widget: OWWidget, setting: str, empty: str, tip: str, changed: Callable[[], None]
    ) -> None:
        super().__init__(widget, setting, empty, changed)
        self._names: Sequence[str] = ()
        self.search.setPlaceholderText("Search the columns")
        self.setWhatsThis(tip)

    def set_data(self, data: Table | None) -> None:
        """List this table's columns, in its order."""
        columns = () if data is None else all_columns(data.domain)
        self._names = [column.name for column in columns if column.is_primitive()]
        items: Any = SimpleNamespace(names=self._names, counts=np.zeros(len(self._names)))
        self.offer(items)

    @property
    def present(self) -> list[str]:
        """The ticked columns that the data has."""
        return [name for name in self.chosen if name in self._names]

    @property
    def absent(self) -> list[str]:
        """The ticked columns that the data lacks."""
        return [name for name in self.chosen if name not in self._names]
