"""The base of the widgets that read baskets, with the controls for the reading."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg

from ....core.basket_reading import CELL, FLAGS, LAYOUTS, LINES, SLOTS, TABLE
from ....core.baskets import Baskets, Reading, guess_reading
from ....core.columns import all_columns
from ....core.wording import listed
from ...common.columns import ColumnChooser
from ...common.forms import Form
from ...common.picker import ItemPicker
from ...common.text import plain_label
from .base import PatternWidget, Steps, chosen_columns

_MEANINGS = {
    None: "Recognise the layout from the data.",
    LINES: "A row for each item bought, with a column that names the basket.",
    FLAGS: "A row per basket; 1, yes, a tick or a count says that it holds the column's item.",
    SLOTS: "A row per basket, with the names of its items across the columns.",
    CELL: "A row per basket, with a list of its items in one column.",
    TABLE: "A row per basket; every value or interval of every column is an item.",
}


def choose_reading(
    layout: str | None, columns: dict[str, Any], data: Table, **rest: Any
) -> Reading:
    """Return the guess, but for the columns chosen that the data has."""
    reading, chosen = guess_reading(data, layout), chosen_columns(columns, data)
    return replace(reading, **(chosen if reading.layout in (LINES, CELL) else {}), **rest)


def held(baskets: Baskets, names: Sequence[str]) -> list[str]:
    """Return those of the names that are items of these baskets."""
    return [name for name in names if name in baskets.number_of]


def _by_frequency(baskets: Baskets | None) -> list[str]:
    if baskets is None:
        return []
    return [baskets.names[item] for item in (-baskets.counts).argsort(kind="stable").tolist()]


class BasketWidget(PatternWidget, openclass=True):  # type: ignore[call-arg]
    """Its source is `Baskets`."""

    class Warning(PatternWidget.Warning):
        absent_items = Msg("These chosen items are in no basket, and are ignored: {}.")

    layout_choice: int = Setting(0, schema_only=True)  # an index into _MEANINGS
    basket_column: str | None = Setting(None, schema_only=True)
    item_column: str | None = Setting(None, schema_only=True)
    quantity_column: str | None = Setting(None, schema_only=True)
    absent: bool = Setting(False, schema_only=True)
    intervals: int = Setting(3)
    excluded: list[str] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.pickers: dict[str, ItemPicker] = {}
        self._form = form = Form(self, "Baskets", self.restart)
        choices = [(LAYOUTS.get(key or "", "Automatic"), tip) for key, tip in _MEANINGS.items()]
        form.combo(None, "layout_choice", choices)
        self.choosers = {
            role: form.add(label, ColumnChooser(self, f"{role}_column", self.restart, none), tip)
            for role, label, none, tip in (
                ("basket", "Basket:", None, "The column that tells which basket a line is in."),
                ("item", "Item:", None, "The column that names the items."),
                ("quantity", "Quantity:", "None", "Lines with zero or less are left out."),
            )
        }
        tip = "Also make an item such as 'no milk' of each absence."
        self._absent = form.check("Absence is an item", "absent", tip)
        tip = "Numbers are cut into this many intervals of about equally many rows."
        self._intervals = form.spin("Intervals:", "intervals", 2, 20, tip)
        self.reading_label = form.add(None, plain_label())
        self._described: Baskets | None = None

    def add_picker(
        self, setting: str, empty: str, changed: Callable[[], None], tip: str
    ) -> ItemPicker:
        """Return a control for a setting that is a list of items."""
        self.pickers[setting] = picker = ItemPicker(self, setting, empty, tip, changed)
        return picker

    def basket_steps(self, search: Callable[..., Any], view: Callable[..., Any]) -> Steps:
        """Return the steps, given those that follow the reading."""
        columns = {role: getattr(self, f"{role}_column") for role in self.choosers}
        layout = list(_MEANINGS)[self.layout_choice]
        guess = partial(
            choose_reading, layout, columns, absent=self.absent, intervals=self.intervals
        )
        return Steps(guess, Baskets.from_table, search, view)

    def owners(self) -> np.ndarray:
        return self.outcome.source.source.basket_of_row

    def show_outcome(self) -> None:
        reading, baskets = self.outcome[:2]
        if baskets is not None:
            chosen = [name for setting in self.pickers for name in getattr(self, setting)]
            absent = [name for name in dict.fromkeys(chosen) if name not in baskets.number_of]
            self.Warning.absent_items(listed(absent), shown=bool(absent))
            if baskets is self._described:
                return
        self._described = baskets
        self.reading_label.setText("" if baskets is None else baskets.describe())
        for picker in self.pickers.values():
            picker.offer(partial(_by_frequency, baskets))
        if reading is None and self.data is not None and self.isVisible():
            return  # the controls stay until the new reading is known
        layout = reading.layout if reading else None
        for role, chooser in self.choosers.items():
            is_used = layout == LINES or (layout, role) == (CELL, "item")
            self._form.show_row(chooser, is_used)
            columns = all_columns(self.data.domain) if is_used and self.data is not None else ()
            chooser.offer(columns, getattr(reading, role, None))
        self._form.show_row(self._absent, layout == FLAGS)
        self._form.show_row(
            self._intervals,
            baskets is not None and (baskets.source.has_intervals or self.intervals != 3),
        )
