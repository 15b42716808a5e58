"""From a sheet of cells to a Table."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names_duplicates

from ..core.column_names import names_an_id
from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.wording import counted
from . import words
from .columns import Column
from .grid import Grid, Sheet, extent, is_filled
from .header import Declared, Header, is_value
from .numbers import decimals_of, is_measurement
from .options import ColumnReading, Loaded, Note, Options, quoted, rows_named

_N_EXAMPLES = 6
_ROWS_FOR_MEASURES = 100


def read_sheet_as_table(
    sheet: Sheet, header: Header, options: Options, progress: Progress
) -> Loaded:
    """Return the table under the header."""
    measures, decimal = _measures(sheet, header, options)
    grid = sheet.grid(header.start, measures, decimal, span(progress, 0, 0.7))
    notes = [*sheet.notes, *header.notes, *grid.notes]
    names = sheet.head[header.top] if header.n_rows and header.top < len(sheet.head) else []
    kept, n_bottom = _data_rows(grid, header, names, options, notes)
    if not kept.any() and not header.typed:
        raise InputError("The file has no rows of data, only a header or a title.")
    declared = _named_columns(grid, header, kept, notes)

    rows = slice(None) if kept.all() else kept  # a slice makes no copy
    columns: dict[int, Column] = {}
    for position, column in declared.items():
        if (cells := grid.columns[position][rows]).dtype.kind != "f":
            columns[position] = Column(column, grid.cells(cells), options)
        progress(0.7 + 0.15 * position / len(grid.columns))
    marks = {decimal} if len(columns) < len(declared) else set()
    decimal, day_first = _conventions(list(columns.values()), marks, sheet.separator, options)
    sure = sheet.has_exact_numbers or header.typed or options.decimal is not None
    if sure:
        decimal = options.decimal or "."

    built, readings = [], []
    has_target = "target" in (*options.roles.values(), *(c.role for c in declared.values()))
    target = None if has_target or header.typed else _target(declared, columns)
    for position, column in declared.items():
        if typed := columns.get(position):
            variable, values = typed.convert(decimal, day_first, sure)
            type_, examples = typed.type, typed.labels[:_N_EXAMPLES]
        else:
            values = grid.columns[position][rows]
            variable, type_ = ContinuousVariable(column.name, decimals_of(values)), "numeric"
            examples = [str(value) for value in values[:_N_EXAMPLES].tolist() if value == value]
        variable.attributes.update(column.attributes)
        role = _role(column, type_, position == target, options)
        readings.append(ColumnReading(column.name, type_, role, examples))
        built.append((variable, values))
        notes += typed.notes if typed and role != "skip" else []
        progress(0.85 + 0.1 * position / len(grid.columns))
    notes += _unknown_notes(list(columns.values()))
    data = _assembled(built, [reading.role for reading in readings], int(kept.sum()), notes)

    taken: dict[str, object] = {"decimal": decimal, "skip_bottom": n_bottom}
    if header.n_rows or not header.typed:
        taken |= {"header": header.n_rows, "skip_top": header.top}
    if orders := [c.day_first for c in columns.values() if c.day_first is not None]:
        taken["day_first"] = orders[0]
    taken["unknown"] = sorted({mark for c in columns.values() for mark in c.unknown_marks})
    return Loaded(data, taken, notes, readings)


def _measures(sheet: Sheet, header: Header, options: Options) -> tuple[set[int], str]:
    """Return the columns that pandas can parse, with no text made per cell, and their mark."""
    rows = [row for row in sheet.head[header.start :] if any(row)][:_ROWS_FOR_MEASURES]
    if not sheet.is_large or options.unknown is not None:
        return set(), "."
    names = Counter(column.name for column in header.columns)
    candidates = {}
    for position, cells in enumerate(zip(*rows, strict=False)):
        column = header.columns[position] if position < len(header.columns) else Declared()
        name = column.name or _numbered(position)
        may_be_numeric = options.types.get(name, column.type) in (None, "numeric")
        if may_be_numeric and names[name] < 2 and not names_an_id(name):
            candidates[position] = cells
    for decimal in options.decimal or ("." if sheet.separator == "," else ".,"):
        if measures := {c for c, cells in candidates.items() if is_measurement(cells, decimal)}:
            return measures, decimal
    return set(), "."


def _numbered(position: int) -> str:
    return f"Column {position + 1}"


def _data_rows(
    grid: Grid, header: Header, names: list[str], options: Options, notes: list[Note]
) -> tuple[np.ndarray, int]:
    """Tell which rows hold data, and how many were left out at the bottom."""
    if not grid.columns:
        return np.zeros(0, bool), 0
    kept = np.zeros(len(grid.columns[0]), bool)
    for column in grid.columns:
        kept |= is_filled(column)
    if header.typed and not header.n_rows:  # in ARFF, that is a row of unknown values
        kept[:] = True
    filled = np.flatnonzero(kept)

    def cells(row: int) -> list[str]:
        return [
            grid.labels[c[row]] if c.dtype.kind != "f" else "" if np.isnan(c[row]) else str(c[row])
            for c in grid.columns
        ]

    def recurs(position: int, text: str) -> bool:
        return int((grid.labels[grid.columns[position]] == text).sum()) > 1

    if len(filled) and len(empty := np.flatnonzero(~kept[filled[0] : filled[-1]]) + filled[0]):
        notes.append(Note(f"Left out as empty: {rows_named((empty + header.start + 1).tolist())}."))
    n_bottom = options.skip_bottom
    if n_bottom is None:
        last = [(row, cells(row)) for row in filled[-9:]]
        n_bottom = 0 if header.typed else _count_footer(last, recurs)
    if n_bottom:
        kept[filled[-n_bottom:]] = False
        texts = [" ".join(filter(None, cells(row))) for row in filled[-n_bottom:][:4]]
        notes.append(
            Note(f"Left out below the table: {quoted(texts)}.", options.skip_bottom is None)
        )
    if extent(names) > 1:
        again = kept.copy()
        for name, column in zip(names, grid.columns, strict=False):
            rows = np.flatnonzero(again)
            again[rows] = column.dtype.kind != "f" and grid.labels[column[rows]] == name
        if again.any():
            kept &= ~again
            numbers = (np.flatnonzero(again) + header.start + 1).tolist()
            notes.append(Note(f"Left out as a repeat of the header: {rows_named(numbers)}."))
    if short := [number for number in grid.short_rows if kept[number - header.start - 1]]:
        first, *others = cells(filled[-1])
        if grid.is_cut and len(filled) > 2 and (any(others) or is_value(first)):
            raise InputError(
                f"The file is cut off: it ends in the middle of row {short[0]:,}. Copy or save "
                "it again or, if that row is whole, add the missing separators."
            )
        text = f"There are too few cells in {rows_named(short)}, so the last ones are unknown."
        notes.append(Note(text, doubt=True))
    return kept, n_bottom


def _count_footer(last: list[tuple[int, list[str]]], recurs: Callable[[int, str], bool]) -> int:
    """Count the totals and means, and the remarks set off by an empty row, among the last rows.

    A word that `recurs` in its column is a category, as "average" is among good and poor.
    """
    count = 0
    for n in range(len(last) - 1, 0, -1):
        number, row = last[n]
        first, *others = filter(None, row)
        is_remark = len(row) > 1 and not others and bool(row[0]) and not is_value(first)
        word = first.rstrip(":") if others and all(map(is_value, others)) else ""
        is_total = words.TOTAL.fullmatch(word) and not recurs(row.index(first), first)
        is_apart = number > last[n - 1][0] + 1 or first.startswith(("```", "# "))
        if is_total or (is_remark and is_apart):
            count = len(last) - n
        elif not (is_remark or words.FURTHER_SUMMARY.fullmatch(word)):
            break
    return count


def _named_columns(
    grid: Grid, header: Header, kept: np.ndarray, notes: list[Note]
) -> dict[int, Declared]:
    """Return the columns that have a name or a value, by position, each with its own name."""
    while len(grid.columns) < len(header.columns):
        grid.columns.append(np.zeros(len(kept), np.int32))
    declared = {}
    overflow = np.zeros(len(kept), bool)
    for position, cells in enumerate(grid.columns):
        column = header.columns[position] if position < len(header.columns) else Declared()
        if column.name or (is_filled(cells) & kept).any():
            declared[position] = replace(column, name=column.name or _numbered(position))
        if position >= len(header.columns) > 0:
            overflow |= is_filled(cells) & kept
    if overflow.any():
        rows = rows_named((np.flatnonzero(overflow) + header.start + 1).tolist())
        text = (
            f"There are more cells than names in {rows}; they are in numbered columns. "
            "If a value there holds the separator, the cells after it are shifted: quote it."
        )
        notes.append(Note(text, doubt=True))
    names = [column.name for column in declared.values()]
    for column, name in zip(declared.values(), get_unique_names_duplicates(names), strict=True):
        column.name = name
    if repeated := sorted(set(names) - {column.name for column in declared.values()}):
        notes.append(Note(f"Columns with the same name were numbered: {quoted(repeated)}."))
    return declared


def _conventions(
    columns: list[Column], marks: set[str], separator: str | None, options: Options
) -> tuple[str, bool]:
    """Return the decimal mark and the order of dates for columns that could have either."""
    numeric = [column for column in columns if column.type == "numeric"]
    marks = marks.union(*(column.numbers.marks for column in numeric))
    orders = set().union(*(column.dates.orders for column in columns if column.type == "time"))
    if options.decimal:
        decimal = options.decimal
    elif len(marks) == 1:
        (decimal,) = marks
    else:
        unsure = next((c for c in numeric if len(c.numbers.ambiguous)), None)
        decimal = "." if unsure is None or separator in (",", None) else _likelier_mark(unsure)
    return decimal, orders != {False}


def _likelier_mark(column: Column) -> str:
    """Return the decimal mark for a column of numbers such as 1.700."""
    marked = [column.labels[n] for n in column.numbers.ambiguous]
    mark, other = ".," if "." in marked[0] else ",."
    bare = column.numbers.with_point[column.numbers.with_point == column.numbers.with_comma]
    # A program that writes 950 with no decimals would not write 1.700 with needless ones.
    groups = len(bare) and (np.abs(bare) < 1000).all() and any(m.endswith("0") for m in marked)
    return other if groups else mark


def _target(declared: dict[int, Declared], columns: dict[int, Column]) -> int | None:
    """Return the position of a last column named as a target, or of the rating beside two ids."""
    names = {position: column.name.casefold() for position, column in declared.items()}
    if len(names) > 1 and names[max(names)] in words.TARGETS:
        return max(names)
    if sum(column.is_id for column in columns.values()) >= 2:
        return next((position for position, name in names.items() if name == "rating"), None)
    return None


def _role(column: Declared, type_: str, is_target: bool, options: Options) -> str:
    role = options.roles.get(column.name) or column.role or ("target" if is_target else "feature")
    if role == "weight" and type_ != "numeric":
        raise InputError(f"Column '{column.name}' can be the weight only if it is numeric.")
    return "meta" if type_ == "text" and role != "skip" else role


def _unknown_notes(columns: list[Column]) -> Iterator[Note]:
    marked = [column for column in columns if set(column.unknown_marks) - {"?"}]
    if marked:
        marks = sorted({mark for column in marked for mark in column.unknown_marks})
        names = quoted([column.name for column in marked], 5)
        yield Note(f"Read as unknown: {quoted(marks, 10)} in {names}.")


def _assembled(
    built: list[tuple[Variable, np.ndarray]], roles: list[str], n_rows: int, notes: list[Note]
) -> Table:
    def block(role: str, dtype: type) -> tuple[list[Variable], np.ndarray]:
        chosen = [column for column, its in zip(built, roles, strict=True) if its == role]
        array: np.ndarray = np.empty((n_rows, len(chosen)), dtype)
        for first in range(0, n_rows, 4096):  # rows that fit the cache, and leave the GIL often
            for n, (_, values) in enumerate(chosen):
                array[first : first + 4096, n] = values[first : first + 4096]
        return [variable for variable, _ in chosen], array

    (features, x), (targets, y) = block("feature", float), block("target", float)
    (metas, m), (weights, w) = block("meta", object), block("weight", float)
    if len(weights) > 1:
        raise InputError(f"Only one column can be the weight, not {len(weights)}.")
    if skipped := [v.name for (v, _), role in zip(built, roles, strict=True) if role == "skip"]:
        notes.append(Note(f"Skipped {counted(len(skipped), 'column')}: {quoted(skipped, 5)}."))
    return Table.from_numpy(Domain(features, targets, metas), x, y, m, w[:, 0] if weights else None)
