"""Recognising how a table holds baskets."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import Table

from . import column_names as names
from .basket_columns import Column, shared_codes, split_cell
from .columns import all_columns

LINES, FLAGS, SLOTS, CELL, TABLE = "lines", "flags", "slots", "cell", "table"
LAYOUTS = {
    LINES: "Receipt lines",
    FLAGS: "A column per item",
    SLOTS: "An item per cell",
    CELL: "All items in one cell",
    TABLE: "Attribute = value",
}
_ROWS_TO_GUESS_FROM = 20_000
_CELLS_TO_GUESS_FROM = 2_000_000


@dataclass(frozen=True)
class Reading:
    """How to read a table as baskets. Columns are given by name.

    Receipt lines need `basket` and `item`, and may have `quantity`; "cell" needs `item`. With
    `absent`, "flags" also makes an item of each absence. Numbers are cut into `intervals`.
    """

    layout: str
    basket: str | None = None
    item: str | None = None
    quantity: str | None = None
    absent: bool = False
    intervals: int = 3

    def describe(self) -> str:
        """Return the reading in a few words."""
        details = {LINES: f" ('{self.item}' by '{self.basket}')", CELL: f" ('{self.item}')"}
        return LAYOUTS[self.layout] + details.get(self.layout, "")


def guess_reading(data: Table, layout: str | None = None) -> Reading:
    """Return the likeliest reading of a table, or its likeliest columns for a given `layout`."""
    if layout in (FLAGS, SLOTS, TABLE):
        return Reading(layout)
    if layout is None and (sp.issparse(data.X) or sp.issparse(data.metas)):
        return Reading(FLAGS)
    columns = first_rows(data)
    if not len(data) or not columns:
        return Reading(layout or TABLE)
    if layout == LINES:
        return _lines(columns, False)[0]
    if layout == CELL:
        return _cell(columns)[0]

    features = [c for c in columns[: len(data.domain.attributes)] if not c.is_identifier]
    n_flags = sum(column.is_flag for column in features)
    lines, are_lines = _lines(columns, bool(data.domain.class_vars))
    cell, is_cell = _cell(columns)
    if is_cell and not are_lines:
        return cell
    if _are_slots(slot_columns(columns), columns):
        return Reading(SLOTS)
    if are_lines and n_flags <= max(1, len(columns) / 2):
        return lines
    if any(not c.is_yes_no for c in features if c.is_flag):
        n_flags = sum(column.is_flag or column.is_few_pieces() for column in features) * (
            n_flags >= len(features) / 3
        )
    return Reading(FLAGS if n_flags > len(features) / 2 else TABLE)


def item_merit(column: Column) -> tuple[bool, bool, bool, int]:
    """Return what speaks for a column naming the items. The first says that its name does."""
    is_code = names.suggests(column.variable, names.IDENTIFIER)
    is_text = not column.variable.is_continuous
    return names.suggests(column.variable, names.ITEM), is_text, not is_code, len(column.labels)


def quantity_column(columns: list[Column]) -> Column | None:
    """Return the column whose name says that it holds the quantities bought."""
    named = (column for column in columns if names.suggests(column.variable, names.QUANTITY))
    return next((column for column in named if column.variable.is_primitive()), None)


def first_rows(data: Table) -> list[Column]:
    """Return the columns of as many rows as a guess needs."""
    variables = all_columns(data.domain)
    head = data[: min(_ROWS_TO_GUESS_FROM, max(200, _CELLS_TO_GUESS_FROM // (len(variables) + 1)))]
    return [Column(head, variable) for variable in variables]


def _lines(columns: list[Column], has_target: bool) -> tuple[Reading, bool]:
    """Return the best columns for receipt lines, and whether they look like such."""
    quantity = quantity_column(columns)
    usable = [c for c in columns if c is not quantity and c.is_label and not c.is_yes_no]
    usable = usable or columns

    def basket_hint(column: Column) -> int:
        if names.suggests(column.variable, names.ITEM):
            return -1
        hints = (names.IDENTIFIER, names.PERSON, names.RECEIPT)
        return sum(2**i for i, stems in enumerate(hints) if names.suggests(column.variable, stems))

    def repeats(column: Column) -> bool:
        return 0 < len(column.labels) < int((column.codes >= 0).sum())

    def is_grouped(column: Column) -> bool:
        return int(np.count_nonzero(np.diff(column.codes))) < len(column.labels)

    basket = max(usable, key=lambda c: (repeats(c), basket_hint(c), is_grouped(c)))
    others = [column for column in usable if column is not basket]
    if not others:
        return Reading(LINES, basket.name), False
    item = max(others, key=item_merit)
    reading = Reading(LINES, basket.name, item.name, quantity.name if quantity else None)

    # In an ordinary table, pairs of categories come again and again. On receipts they seldom do.
    pairs = basket.codes * (len(item.labels) + 1) + item.codes
    distinct = len(pd.unique(pairs)) / len(pairs)
    is_narrow = len(columns) <= 4 and not has_target
    if basket_hint(basket) > 0:
        looks = (item_merit(item)[0] and distinct > 0.3) or (is_narrow and distinct > 0.7)
    else:
        is_id = basket.variable.is_continuous or len(basket.labels) > 10 or len(columns) == 2
        is_item = item_merit(item)[0] or not item.variable.is_continuous or len(columns) == 2
        is_ordered = is_grouped(basket) or item_merit(item)[0]
        looks = is_narrow and is_id and is_item and is_ordered and distinct > 0.8
    return reading, looks and repeats(basket) and basket.separator is None


def _cell(columns: list[Column]) -> tuple[Reading, bool]:
    """Return the column likeliest to hold all the items, and whether it seems to."""

    def merit(column: Column) -> tuple[bool, bool, bool]:
        named = names.suggests(column.variable, [*names.ITEM, *names.RECEIPT])
        return column.separator is not None, named, not column.variable.is_continuous

    best = max(columns, key=merit)
    reading = Reading(CELL, item=best.name)
    if best.separator is None:
        return reading, False
    items = [item for label in best.labels[:1000] for item in split_cell(label, best.separator)]
    n_others = sum(not column.is_identifier for column in columns if column is not best)
    recur = len(set(items)) < len(items) * (1 if merit(best)[1] else 0.5)
    return reading, n_others == 0 or (recur and (merit(best)[1] or n_others <= 3))


def slot_columns(columns: list[Column]) -> list[Column]:
    """Return the columns that share their labels with others, or their name but for a number.

    The last slots may hold only rare items, and are known by being filled ever less often.
    """
    usable = [column for column in columns if column.is_label and not column.is_yes_no]
    stems = [column.name.rstrip("0123456789") for column in usable]
    stem_uses = Counter(stems)
    uses = Counter(label for column in usable for label in column.labels)
    slots: list[Column] = []
    for column, stem in zip(usable, stems, strict=True):
        shared = np.mean([uses[label] > 1 for label in column.labels])
        is_long = len(column.data) > 3 or column.variable.is_continuous
        if not shared and is_long and column.is_identifier:
            continue
        empty = column.codes < 0
        is_later = len(slots) > 1 and empty.any() and empty[slots[-1].codes < 0].all()
        if stem_uses[stem] > 1 or shared >= 0.5 or (is_later and (slots[-1].codes < 0).any()):
            slots.append(column)
    return slots


def _are_slots(slots: list[Column], columns: list[Column]) -> bool:
    """Slots are filled from the left, share their items, and hold none twice in a row."""
    n_used = sum(not (c.is_yes_no or c.is_identifier) for c in columns)
    if len(slots) < 2 or len(slots) <= n_used / 2:
        return False
    codes, labels = shared_codes(slots)
    filled = codes >= 0
    if filled.all() and any(column.variable.is_continuous for column in slots):
        return False
    # Orange's File widget moves the columns with many values to the end, among the metas.
    filled = filled[:, np.argsort(-filled.sum(axis=0), kind="stable")]
    has_gap = (filled[:, 1:] & ~filled[:, :-1]).any(axis=1)
    codes.sort(axis=1)
    has_repeat = ((codes[:, 1:] == codes[:, :-1]) & (codes[:, 1:] >= 0)).any(axis=1)
    is_shared = len(labels) < 0.9 * sum(len(column.labels) for column in slots) or not filled.all()
    return is_shared and has_gap.mean() <= 0.02 and has_repeat.mean() <= 0.15
