"""Where a table starts: under a title, with a row of names, Orange's typed header, or neither."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise, zip_longest
from typing import Any

from Orange.data.io_base import Flags

from ..core.column_names import names_an_id
from .dates import is_date
from .grid import Row, extent
from .numbers import is_number
from .options import Note, Options, quoted
from .words import is_blank

_ORANGE_TYPES = {
    **dict.fromkeys(("c", "continuous", "n", "numeric"), "numeric"),
    **dict.fromkeys(("d", "discrete", "categorical"), "categorical"),
    **dict.fromkeys(("s", "string", "text", "basket"), "text"),
    **dict.fromkeys(("t", "time"), "time"),
}
_ORANGE_ROLES = {"class": "target", "meta": "meta", "weight": "weight", "ignore": "skip"}
_ORANGE_ROLES |= {word[0]: role for word, role in _ORANGE_ROLES.items()}
_ORANGE_PREFIX = re.compile(r"([cimw][CNDST]?|[CNDST][cimw]?)#(\S.*)")
_COMMENT = re.compile(r"#( |$)|```")
_LIST_MARK = re.compile(r" ?[,;|] ?")
_ROWS_COMPARED, _COLUMNS_COMPARED = 40, 200


@dataclass
class Declared:
    """What the file itself says about a column."""

    name: str = ""
    type: str | None = None
    role: str | None = None
    values: Sequence[str] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    #: The format's own marks of an unknown value, if it has any.
    unknown: Sequence[str] | None = None
    day_first: bool | None = None


@dataclass
class Header:
    """The top of a table: `top` rows above it, and then `n_rows` of names, units or types."""

    top: int
    n_rows: int
    columns: list[Declared]
    notes: list[Note] = field(default_factory=list)
    typed: bool = False

    @property
    def start(self) -> int:
        """The index of the first row of data."""
        return self.top + self.n_rows


def find_header(head: list[Row], options: Options, suffix: str = "") -> Header:
    """Return the header of a table with these first rows."""
    top = options.skip_top
    if options.header != 0 and (columns := _typed(head[top or 0 :][:3], suffix)):
        return Header(top or 0, 3, columns, typed=True)
    if top is None:
        top = _guess_top(head)
    while top < len(head) and not any(head[top]):
        top += 1
    rows = head[top:]
    n_rows = options.header
    if n_rows is None:
        n_rows = int(bool(rows) and is_header(rows[0], rows[1:]))
        n_rows += bool(
            n_rows and len(rows) > 2 and _is_units(_own_cells(rows[1], rows[0]), rows[2:])
        )
    header = Header(top, int(n_rows), [])
    if above := [" ".join(filter(None, row)) for row in head[:top] if any(row)]:
        header.notes.append(Note(f"Left out above the table: {quoted(above)}."))
    if not n_rows or not rows:
        if options.header is None:
            header.notes.append(Note("The first row looks like data, so the columns are numbered."))
        return header
    names = rows[0]
    if top and _n_filled(head[top - 1]) > 1 and options.skip_top is None:
        # Under names of groups, a column that is in none has its name in the upper row.
        pairs = zip_longest(names, head[top - 1], fillvalue="")
        filled = [name or upper for name, upper in pairs]
        names = filled[: max(len(names), *map(len, rows))]
    if n_rows == 2 and len(rows) > 1:
        units = " ".join(filter(None, _own_cells(rows[1], rows[0])))
        header.notes.append(Note(f"Left out as a row of units: {quoted([units])}.", doubt=True))
    below = [row for row in rows[n_rows:] if any(row)]
    if options.header is None and not any(_votes(names, below)) and _are_all_different(below):
        header.notes.append(Note(f"The first row was taken as names: {quoted(names)}."))
    if _has_row_names(names, below):
        names = ["", *names]
        header.notes.append(Note("The header is one name short, so the first column has none."))
    header.columns = [_prefixed(name) for name in names[: extent(names)]]
    return header


def is_value(cell: str) -> bool:
    """Tell whether a cell is a number or a date."""
    return is_number(cell) or is_date(cell)


def _are_all_different(rows: list[Row]) -> bool:
    return all(len(set(cells)) == len(cells) for cells in zip(*rows, strict=False))


def _n_filled(row: Row) -> int:
    return len(row) - row.count("")


def _guess_top(head: list[Row]) -> int:
    """Return the number of rows above the table: titles, comments and names of column groups."""
    filled = sorted(filter(None, map(_n_filled, head)))
    if not filled:
        return 0
    usual = filled[len(filled) * 3 // 4]
    used = [n for n, row in enumerate(head) if any(row)]
    comments = {
        n for n in used if _COMMENT.match(head[n][0]) and _n_filled(head[n]) < max(usual, 2)
    }
    rows = [n for n in used if n not in comments] or used
    if usual == 1:  # a title is set off by an empty row, but so is a name by an unknown value
        is_apart = len(rows) > 2 and rows[1] == rows[0] + 2
        return rows[is_apart and is_header(head[rows[1]], head[rows[1] + 1 :])]
    # A header may lack the name of the first column.
    full = next(n for n in rows if _n_filled(head[n]) + (not head[n][0]) >= usual)
    row, below = head[full], head[full + 1 :]
    if is_header(row, below):
        if _is_above_names(row, below, usual):
            return full + 1
        previous = head[full - 1] if full else []
        # Among words alone, names with one gap are likelier than a title that wide.
        lacks_a_name = _n_filled(previous) == usual - 1 > 2 and not any(_votes(row, below))
        has_row_names = _has_row_names(previous, [row, *below]) and len(previous) > 1
        return full - 1 if lacks_a_name or has_row_names else full
    above = [n for n in rows if n < full]
    for n in reversed(above):
        is_worded = not any(map(is_value, head[n]))
        # A lone word is a title only among titles: under a full row, it is a row with gaps.
        if (
            is_worded
            and _n_filled(head[n]) == 1
            and all(_n_filled(head[m]) < 3 for m in above if m < n)
        ):
            break
        full = n
        if is_worded and _n_filled(head[n]) > 1 and is_header(head[n], head[n + 1 :]):
            break
    return full


def _is_above_names(row: Row, below: list[Row], usual: int) -> bool:
    """Tell whether a row names groups of columns, which the next row tells apart."""
    n_groups = len(set(row) - {""})
    if len(below) < 2 or n_groups >= min(extent(row), len(set(below[0]) - {""})):
        return False
    n_words, n_values = _votes(below[0], below[1:])
    return _n_filled(below[0]) >= usual and n_words > 0 and not n_values


def _columns(row: Row, below: list[Row]) -> list[tuple[str, list[str]]]:
    """Return each cell with the known cells under it."""
    rows = [other for other in below if any(other)][:_ROWS_COMPARED]
    return [
        (cell, [other[c] for other in rows if c < len(other) and not is_blank(other[c])])
        for c, cell in enumerate(row[:_COLUMNS_COMPARED])
    ]


def _holds_values(cells: list[str]) -> bool:
    return sum(map(is_value, cells)) > 0.6 * len(cells)


def _votes(row: Row, below: list[Row]) -> tuple[int, int]:
    """Count a row's words that stand above numbers or dates, and its own numbers and dates."""
    n_words = n_values = 0
    for cell, under in _columns(row, below):
        if is_value(cell):
            n_values += 1
        elif not is_blank(cell) and under.count(cell) < 2 and _holds_values(under):
            n_words += 1
    return n_words, n_values


def is_header(row: Row, below: list[Row]) -> bool:
    """Tell whether a row holds the names of the columns below it."""
    n_words, n_values = _votes(row, below)
    if n_words and 3 * n_words >= n_values:
        return True
    if n_values:
        return _is_series(row, below)
    columns = [(c, cell) for c, cell in enumerate(row[:_COLUMNS_COMPARED]) if cell]
    # Files that were joined repeat their header, but not at once and not often.
    joined = below[:1] != [row] and 4 * below.count(row) <= len(below)
    others = [other for other in below if other != row or not joined]
    repeats = sum(_recurs(cell, {o[c] for o in others if c < len(o)}) for c, cell in columns)
    return 3 * repeats < len(columns) or not repeats


def _recurs(cell: str, column: set[str]) -> bool:
    """Tell whether a cell is in the column, or lists mostly items that its cells list too."""
    if cell in column or len(cell) > 1000:
        return True
    items = set(_LIST_MARK.split(cell))
    known = {item for other in column for item in _LIST_MARK.split(other[:1000])}
    return 2 * len(items & known) > len(items)


def _is_series(row: Row, below: list[Row]) -> bool:
    """Tell whether numbers are names: years, dates, doses or item ids, after a first name."""
    cells = [cell for cell in row if is_value(cell)]
    if len(row) > 2 and row == [str(n) for n in range(len(row))]:  # as pandas numbers them
        return not all(cell.isdecimal() for other in below[:_ROWS_COMPARED] for cell in other)
    if is_value(row[0]) or len(cells) < 2 or len(set(cells)) < len(cells):
        return False
    if all(map(is_date, cells)):
        return not any(is_date(cell) for other in below[:_ROWS_COMPARED] for cell in other[1:])
    if names_an_id(row[0]) or row[0].casefold() in ("name", "country", "gene", "sample"):
        return True
    if not all(cell.isdecimal() and len(cell) < 20 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {b - a for a, b in pairwise(numbers)}
    years = min(numbers) >= 1900 and max(numbers) <= 2100
    return min(steps) > 0 and (
        not row[0] or (years and len(steps) == 1) or (steps == {1} and len(cells) > 4)
    )


def _own_cells(row: Row, above: Row) -> Row:
    """Return a row without the names that are merged into it from above."""
    return ["" if above[c : c + 1] == [cell] else cell for c, cell in enumerate(row)]


def _is_units(row: Row, below: list[Row]) -> bool:
    """Tell whether a row has words above the numbers, and hardly anything above the words."""
    n_words, n_values = _votes(row, below)
    if n_values or not any(row):
        return False
    columns = _columns(row, below)
    units = {cell for cell, under in columns if _holds_values(under) and not is_blank(cell)}
    if any(re.match(r"[<>≤≥~]|.* [\d.,]+$|[\d.,]+ ?[a-z]", unit) for unit in units):
        return False  # results, such as <5, "about 60" and "60 kg"
    others = [cell for cell, under in columns if not _holds_values(under)]
    is_bare = all(is_blank(cell) or cell[0] in "([" for cell in others)
    return len(units) > 1 or (is_bare and (n_words > 0 or "-" in row))


def _has_row_names(names: Row, below: list[Row]) -> bool:
    """Tell whether each row starts with a name of its own that the header skips, as R writes."""
    below = [row for row in below if any(row)]
    return (
        len(below) > 1
        and all(len(row) == len(names) + 1 for row in below)
        and any(row[-1] for row in below)
        and len({row[0] for row in below}) == len(below)
    )


def _prefixed(name: str) -> Declared:
    """Read a name that may start with Orange's letters, as in cD#diagnosis."""
    if not (match := _ORANGE_PREFIX.fullmatch(name)):
        return Declared(" ".join(name.split()) if "\n" in name else name)
    types = [_ORANGE_TYPES[letter.lower()] for letter in match[1] if letter.isupper()]
    roles = [_ORANGE_ROLES[letter] for letter in match[1] if letter.islower()]
    return Declared(match[2], next(iter(types), None), next(iter(roles), None))


def _typed(rows: list[Row], suffix: str) -> list[Declared]:
    """Return the columns of Orange's header of names, types and flags, if these rows are one."""
    if len(rows) < 3 or not any(rows[0]):
        return []
    width = max(map(extent, rows))
    names, types, flags = ((row + [""] * width)[:width] for row in rows)
    words = [[word for word in Flags.split(cell) if word] for cell in flags]
    if not all(word in _ORANGE_ROLES or "=" in word[1:] for cell in words for word in cell):
        return []
    if not all(cell in _ORANGE_TYPES or " " in cell or not cell for cell in types):
        return []
    has_role = any(word in _ORANGE_ROLES for cell in words for word in cell)
    has_type = any(cell in _ORANGE_TYPES for cell in types)
    # Letters such as c, d and m can be data too; then the third row is as full as the second.
    only_letters = all(len(cell) == 1 for cell in types + flags)
    if not (has_type or has_role or (suffix == ".tab" and any(types))) or (
        only_letters and suffix != ".tab"
    ):
        return []
    columns = []
    for name, type_, cell in zip(names, types, words, strict=True):
        column = Declared(name, _ORANGE_TYPES.get(type_))
        if type_ and not column.type:
            column.type, column.values = "categorical", [v for v in Flags.split(type_) if v]
        if column.type:
            column.unknown = ("?",) if column.type == "text" else ("?", "~", ".", "NA", "nan")
            column.role = "meta" if column.type == "text" else "feature"
        for word in cell:
            if word in _ORANGE_ROLES:
                column.role = _ORANGE_ROLES[word]
            else:
                key, _, column.attributes[word.partition("=")[0]] = word.partition("=")
                with suppress(ValueError, TypeError, MemoryError, RecursionError):
                    column.attributes[key] = Flags([word]).attributes[key]  # reads literals only
        columns.append(column)
    return columns
