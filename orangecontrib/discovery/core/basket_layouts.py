"""Reading each layout of a table as a matrix of baskets by items."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table, Variable
from Orange.misc.collections import natural_sorted

from .basket_columns import Column, shared_codes, split_cell
from .basket_reading import CELL, FLAGS, LAYOUTS, LINES, SLOTS, Reading, slot_columns
from .category_wording import is_category
from .columns import all_columns, named, values_of
from .errors import InputError
from .wording import counted, exact, listed

MAX_ABSENCES = 200_000_000

# Reads a column as a code per row, the item of each code, and the number of unknown cells.
Coded = tuple[np.ndarray, list[str], int]
Coder = Callable[[Column], Coded]


@dataclass
class Source:
    """How baskets relate to the table that they were read from."""

    reading: Reading
    basket_of_row: np.ndarray  # -1 for a row in no basket
    labels: list[str] | None = None  # what the table calls each basket
    label_name: str = ""
    class_items: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    coders: dict[str, Coder] = field(default_factory=dict)  # by column
    has_intervals: bool = False


Read = tuple[list[str], sp.csr_matrix]


def read_layout(
    data: Table, reading: Reading, coders: dict[str, Coder]
) -> tuple[list[str], sp.csr_matrix, Source]:
    """Return the items' names, the matrix whose stored cells are the items held, and the source."""
    if reading.layout not in LAYOUTS:
        raise InputError(f"The layout must be one of {listed(list(LAYOUTS))}.")
    source = Source(reading, np.arange(len(data)), coders=dict(coders))
    if not len(data):
        return [], sp.csr_matrix((0, 0)), source
    if data.has_weights() and (data.W != 1).any():
        source.notes.append("Row weights are not used: every basket counts once.")
    read = {LINES: _lines, SLOTS: _slots, CELL: _cell}.get(reading.layout, _columns)
    return *read(data, source), source


def chosen_column(data: Table, name: str | None, what: str) -> Column:
    if name is None:
        raise InputError(f"Choose the column that names the {what}.")
    return Column(data, named(data.domain, name))


def from_pairs(baskets: np.ndarray, items: np.ndarray, n_baskets: int, names: list[str]) -> Read:
    """Return the items that occur, in alphabetical order, and their matrix."""
    used = np.flatnonzero(np.bincount(items, minlength=len(names)))
    ordered = natural_sorted([names[item] for item in used])
    numbers = pd.Index(ordered, dtype=object).get_indexer(names)
    cells = np.ones(len(items), bool), (baskets, numbers[items])
    return ordered, sp.csr_matrix(cells, (n_baskets, len(ordered)))


def usable_lines(
    data: Table, unknown: dict[str, np.ndarray], quantity: str | None, notes: list[str]
) -> np.ndarray:
    """Tell which lines are no returns and lack no column in `unknown`, and note the others."""
    reasons = {f"no '{name}'": rows for name, rows in unknown.items()}
    if quantity is not None:
        returns = values_of(data, ContinuousVariable(quantity)) <= 0
        reasons = {"a quantity of zero or less": returns, **reasons}
    kept = np.ones(len(data), bool)
    for reason, rows in reasons.items():
        if n_rows := int((rows & kept).sum()):
            notes.append(f"Left out: {counted(n_rows, 'line')} with {reason}.")
        kept &= ~rows
    return kept


def _lines(data: Table, source: Source) -> Read:
    reading = source.reading
    basket, item = (
        chosen_column(data, reading.basket, "basket"),
        chosen_column(data, reading.item, "item"),
    )
    if basket.name == item.name:
        raise InputError(f"'{item.name}' cannot name both the basket and the item. Choose another.")
    unknown = {column.name: column.codes < 0 for column in (basket, item)}
    kept = usable_lines(data, unknown, reading.quantity, source.notes)
    baskets, used = pd.factorize(basket.codes[kept])
    source.basket_of_row = pd.Index(used).get_indexer(basket.codes)
    source.labels, source.label_name = [basket.labels[code] for code in used], basket.name
    return from_pairs(baskets, item.codes[kept], len(used), item.labels)


def _label_rows(source: Source, columns: list[Column]) -> None:
    """Name the baskets by the first identifier among these columns."""
    if column := next((column for column in columns if column.is_identifier), None):
        source.labels, source.label_name = [column.labels[c] for c in column.codes], column.name


def _slots(data: Table, source: Source) -> Read:
    columns = [Column(data, variable) for variable in all_columns(data.domain)]
    slots = slot_columns(columns) or [column for column in columns if column.is_label]
    if not slots:
        raise InputError("No column holds names of items. Choose another reading.")
    others = [column for column in columns if column not in slots]
    _label_rows(source, others)
    _note_unused(source, [c.name for c in others if not c.is_yes_no or c.labels])
    codes, names = shared_codes(slots)
    return from_pairs(np.nonzero(codes >= 0)[0], codes[codes >= 0], len(data), names)


def _note_unused(source: Source, names: list[str]) -> None:
    if names := [name for name in names if name != source.label_name]:
        source.notes.append(f"These columns give no items: {listed(names)}.")


def _cell(data: Table, source: Source) -> Read:
    column = chosen_column(data, source.reading.item, "items")
    _label_rows(source, [Column(data, v) for v in all_columns(data.domain) if v != column.variable])
    separator = column.separator or ","
    cells = [split_cell(label, separator) for label in column.labels]
    items, names = pd.factorize(np.array([item for cell in cells for item in cell], object))
    owners = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
    ordered, matrix = from_pairs(owners, items, len(cells) + 1, list(names))
    return ordered, matrix[column.codes]  # the last row, -1, is empty


def _columns(data: Table, source: Source) -> Read:
    """Read each feature and target as a flag, as categories, or as intervals."""
    domain, reading = data.domain, source.reading
    as_flags = reading.layout == FLAGS
    blocks, in_bulk, unknown = [], set(), 0
    if as_flags:
        for variables, matrix in ((domain.attributes, data.X), (domain.metas, data.metas)):
            if sp.issparse(matrix):
                numeric = [i for i, variable in enumerate(variables) if variable.is_continuous]
                matrix = sp.csc_matrix(matrix)[:, numeric].astype(float)
                in_bulk |= {variables[i].name for i in numeric}
                blocks += _sparse_flags(matrix, [variables[i].name for i in numeric], reading)
                unknown += np.isnan(matrix.data).sum()

    columns = [Column(data, v) for v in all_columns(domain) if v.name not in in_bulk]
    _label_rows(source, columns)
    source.coders = source.coders or _choose_coders(data, columns, source)
    targets = {variable.name for variable in domain.class_vars}
    for column in columns:
        if column.name in source.coders:
            codes, names, n_unknown = source.coders[column.name](column)
            unknown += n_unknown
            blocks += _rows_by_item(codes, names)
            source.class_items += names if column.name in targets else []
    if unknown:
        source.notes.append(f"Unknown counts as absent: {counted(unknown, 'cell')}.")
    blocks = [(name, rows) for name, rows in blocks if len(rows)]
    starts = np.cumsum([0, *(len(rows) for _, rows in blocks)])
    rows = np.concatenate([np.empty(0, np.int32), *(rows for _, rows in blocks)])
    matrix = sp.csc_matrix((np.ones(len(rows), bool), rows, starts), (len(data), len(blocks)))
    return [name for name, _ in blocks], matrix.tocsr()


def _rows_by_item(codes: np.ndarray, names: list[str]) -> list[tuple[str, np.ndarray]]:
    """Return each name with the rows that have its code."""
    rows = np.flatnonzero(codes >= 0).astype(np.int32)
    known = codes[rows].astype(np.min_scalar_type(len(names)))  # small types sort in linear time
    ends = np.cumsum(np.bincount(known, minlength=len(names)))
    return list(zip(names, np.split(rows[np.argsort(known, kind="stable")], ends), strict=False))


def _sparse_flags(
    matrix: sp.csc_matrix, names: list[str], reading: Reading
) -> list[tuple[str, np.ndarray]]:
    if reading.absent and matrix.shape[0] * matrix.shape[1] > MAX_ABSENCES:
        raise InputError(f"Absences would make over {MAX_ABSENCES:,} entries. Switch them off.")
    blocks = []
    for name, (start, end) in zip(names, pairwise(matrix.indptr), strict=True):
        rows, values = matrix.indices[start:end], matrix.data[start:end]
        blocks.append((name, rows[np.abs(values) > 0]))
        if reading.absent:
            everyone = np.arange(matrix.shape[0], dtype=np.int32)
            blocks.append((f"no {name}", np.delete(everyone, rows[values != 0])))
    return blocks


def _choose_coders(data: Table, columns: list[Column], source: Source) -> dict[str, Coder]:
    reading, used = source.reading, {variable.name for variable in data.domain.variables}
    _note_unused(source, [c.name for c in columns if c.name in used and c.is_identifier])
    columns = [column for column in columns if column.name in used and not column.is_identifier]
    as_flags = reading.layout == FLAGS
    has_quantities = as_flags and any(c.is_flag and not c.is_yes_no for c in columns)
    coders: dict[str, Coder] = {}
    for column in columns:
        is_flag = as_flags and (column.is_flag or (has_quantities and column.is_few_pieces()))
        coders[column.name] = _categories
        if is_flag and column.variable not in data.domain.class_vars:
            coders[column.name] = partial(_flag, reading.absent)
        elif column.variable.is_continuous:
            values = column.values[np.isfinite(column.values)]
            if len(pd.unique(values)) > reading.intervals + 1:
                cuts = _cuts(values, reading.intervals, column.variable)
                coders[column.name] = partial(_intervals, column.variable, cuts)
                source.has_intervals = True
    return coders


def _flag(absent: bool, column: Column) -> Coded:
    quantities = column.quantities()
    if quantities is None:
        raise InputError(f"Column '{column.name}' should hold yes and no, or quantities.")
    codes, names = np.where(quantities > 0, 0, -1), [column.name]
    says_no = quantities == 0  # where none does, an empty cell is the way to say no
    if absent:
        codes[says_no if says_no.any() else codes < 0] = 1
        names.append(f"no {column.name}")
    return codes, names, np.isnan(quantities).sum() * says_no.any()


def _categories(column: Column) -> Coded:
    names = [is_category(column.name, label) for label in column.labels]
    return column.codes, names, (column.codes < 0).sum()


def _intervals(variable: Variable, cuts: np.ndarray, column: Column) -> Coded:
    name, values = column.name, values_of(column.data, variable)
    texts = [variable.str_val(cut) if variable.is_time else exact(cut) for cut in cuts]
    inner = [f"{low} ≤ {name} < {high}" for low, high in pairwise(texts)]
    codes = np.where(np.isnan(values), -1, np.searchsorted(cuts, values, "right"))
    return codes, [f"{name} < {texts[0]}", *inner, f"{name} ≥ {texts[-1]}"], (codes < 0).sum()


def _cuts(values: np.ndarray, n_intervals: int, variable: Variable) -> np.ndarray:
    """Return round cuts between intervals of about equal counts, given several distinct values."""
    cuts = np.quantile(values, np.arange(1, n_intervals) / n_intervals, method="higher")
    cuts = np.maximum(cuts, values[values > values.min()].min())  # or the first would be empty
    if not variable.is_time:
        spread = np.diff(np.quantile(values, [0.25, 0.75]))[0] or np.ptp(cuts) or np.ptp(values)
        rounded = cuts.round(max(0, 2 - int(np.floor(np.log10(spread)))))
        cuts = np.where(rounded > values.min(), rounded, cuts)
    return np.unique(cuts)
