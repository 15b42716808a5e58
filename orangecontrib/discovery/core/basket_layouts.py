"""Reading each layout of a table as a matrix of baskets by items."""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import pandas as pd
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table, Variable
from Orange.misc.collections import natural_sorted

from .basket_columns import Column, shared_codes, split_cell
from .basket_reading import CELL, FLAGS, LAYOUTS, LINES, SLOTS, Reading, slot_columns
from .columns import all_columns, named, values_of
from .errors import InputError
from .wording import counted, exact, listed

MAX_ABSENCES = 200_000_000


@dataclass
class Source:
    """How baskets relate to the table that they were read from."""

    reading: Reading
    basket_of_row: np.ndarray  # -1 for a row in no basket
    labels: list[str] | None = None  # what the table calls each basket
    label_name: str = ""
    class_items: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


Read = tuple[list[str], sp.csr_matrix]


def read_layout(data: Table, reading: Reading) -> tuple[list[str], sp.csr_matrix, Source]:
    """Return the items' names, the matrix whose stored cells are the items held, and the source."""
    if reading.layout not in LAYOUTS:
        raise InputError(f"The layout must be one of {listed(list(LAYOUTS))}.")
    source = Source(reading, np.arange(len(data)))
    if not len(data):
        return [], sp.csr_matrix((0, 0)), source
    if data.has_weights() and (data.W != 1).any():
        source.notes.append("Row weights are not used: every basket counts once.")
    read = {LINES: _lines, SLOTS: _slots, CELL: _cell}.get(reading.layout, _columns)
    return *read(data, source), source


def _column(data: Table, name: str | None, what: str) -> Column:
    if name is None:
        raise InputError(f"Choose the column that names the {what}.")
    return Column(data, named(data.domain, name))


def _from_pairs(baskets: np.ndarray, items: np.ndarray, n_baskets: int, names: list[str]) -> Read:
    """Return the items that occur, in alphabetical order, and their matrix."""
    used = np.flatnonzero(np.bincount(items, minlength=len(names)))
    ordered = natural_sorted([names[item] for item in used])
    numbers = pd.Index(ordered, dtype=object).get_indexer(names)
    cells = np.ones(len(items), bool), (baskets, numbers[items])
    return ordered, sp.csr_matrix(cells, (n_baskets, len(ordered)))


def _lines(data: Table, source: Source) -> Read:
    reading = source.reading
    basket, item = _column(data, reading.basket, "basket"), _column(data, reading.item, "item")
    if basket.name == item.name:
        raise InputError(f"'{item.name}' cannot name both the basket and the item. Choose another.")
    reasons = {f"no '{basket.name}'": basket.codes < 0, f"no '{item.name}'": item.codes < 0}
    if reading.quantity is not None:
        quantities = values_of(data, ContinuousVariable(reading.quantity))
        reasons = {"a quantity of zero or less": quantities <= 0, **reasons}
    kept = np.ones(len(data), bool)
    for reason, rows in reasons.items():
        if n_rows := np.count_nonzero(rows & kept):
            source.notes.append(f"Left out: {counted(n_rows, 'line')} with {reason}.")
        kept &= ~rows
    baskets, used = pd.factorize(basket.codes[kept])
    source.basket_of_row = pd.Index(used).get_indexer(basket.codes)
    source.labels, source.label_name = [basket.labels[code] for code in used], basket.name
    return _from_pairs(baskets, item.codes[kept], len(used), item.labels)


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
    return _from_pairs(np.nonzero(codes >= 0)[0], codes[codes >= 0], len(data), names)


def _note_unused(source: Source, names: list[str]) -> None:
    if names := [name for name in names if name != source.label_name]:
        source.notes.append(f"These columns give no items: {listed(names)}.")


def _cell(data: Table, source: Source) -> Read:
    column = _column(data, source.reading.item, "items")
    _label_rows(source, [Column(data, v) for v in all_columns(data.domain) if v != column.variable])
    separator = column.separator or ","
    cells = [split_cell(label, separator) for label in column.labels]
    items, names = pd.factorize(np.array([item for cell in cells for item in cell], object))
    owners = np.repeat(np.arange(len(cells)), [len(cell) for cell in cells])
    ordered, matrix = _from_pairs(owners, items, len(cells) + 1, list(names))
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
                unknown += np.count_nonzero(np.isnan(matrix.data))

    columns = [Column(data, v) for v in all_columns(domain) if v.name not in in_bulk]
    _label_rows(source, columns)
    used = {variable.name for variable in domain.variables}
    targets = {variable.name for variable in domain.class_vars}
    _note_unused(source, [c.name for c in columns if c.name in used and c.is_identifier])
    columns = [column for column in columns if column.name in used and not column.is_identifier]
    has_quantities = as_flags and any(c.is_flag and not c.is_yes_no for c in columns)
    for column in columns:
        is_flag = as_flags and (column.is_flag or (has_quantities and column.is_few_pieces()))
        if is_flag and column.name not in targets:
            quantities = column.quantities()
            assert quantities is not None
            codes, names = np.where(quantities > 0, 0, -1), [column.name]
            says_no = quantities == 0  # where none does, an empty cell is the way to say no
            unknown += np.count_nonzero(np.isnan(quantities)) * says_no.any()
            if reading.absent:
                codes[says_no if says_no.any() else codes < 0] = 1
                names.append(f"no {column.name}")
        else:
            codes, names = _values(column, reading.intervals)
            unknown += np.count_nonzero(codes < 0)
            source.class_items += names if column.name in targets else []
        blocks += _rows_by_item(codes, names)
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


def _values(column: Column, n_intervals: int) -> tuple[np.ndarray, list[str]]:
    """Return a code per row and the name of each: a value, or an interval of about equal counts."""
    name, variable = column.name, column.variable
    if not variable.is_continuous:
        return column.codes, [f"{name} = {label}" for label in column.labels]
    values = column.values
    show = variable.str_val if variable.is_time else exact
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) <= n_intervals + 1 or not np.isfinite(distinct).any():
        lows, names = distinct, [f"{name} = {show(value)}" for value in distinct]
    else:
        cuts = _cuts(values[np.isfinite(values)], n_intervals, variable)
        texts = [show(cut) for cut in cuts]
        inner = [f"{low} ≤ {name} < {high}" for low, high in pairwise(texts)]
        names = [f"{name} < {texts[0]}", *inner, f"{name} ≥ {texts[-1]}"]
        lows = np.append(-np.inf, cuts)
    return np.where(np.isnan(values), -1, np.searchsorted(lows, values, "right") - 1), names


def _cuts(values: np.ndarray, n_intervals: int, variable: Variable) -> np.ndarray:
    """Return at least one cut, each a value of the column, rounded if it has many digits."""
    cuts = np.quantile(values, np.arange(1, n_intervals) / n_intervals, method="higher")
    above = values[values > values.min()]
    if len(above):  # a cut at the least value would leave nothing below it
        cuts = np.maximum(cuts, above.min())
    if not variable.is_time and len(above):
        spread = np.diff(np.quantile(values, [0.25, 0.75]))[0] or np.ptp(cuts) or np.ptp(values)
        digits = max(0, 2 - int(np.floor(np.log10(spread))))
        rounded = cuts.round(digits)
        cuts = np.where(rounded > values.min(), rounded, cuts)
    return np.unique(cuts)
