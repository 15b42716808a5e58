"""Files with a basket or a sequence in each line. Tables become baskets in `core.baskets`."""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from ..core.baskets import Baskets
from ..core.errors import InputError
from ..core.progress import Progress
from ..core.wording import counted
from .delimited import SPACES, lines_of
from .grid import Row, Sheet, clean, extent
from .header import Header, is_value
from .options import ColumnReading, Loaded, Note, Options, quoted
from .spellings import in_natural_order, settle_case
from .texts import is_prose
from .words import BASKET_HEADER, UNKNOWN

#: The name under which `merge_case` knows the items.
ITEMS = "items"

_REMARKS = ("# ", "% ", "```", "@CONVERTED", "@ITEM=")
_SPMF_NAME = re.compile(r"^@ITEM=(\d+)=(.+)", re.MULTILINE)
_QUANTITY = re.compile(r"(.+?)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+))")


def are_basket_lines(sheet: Sheet, header: Header, expected: bool = False) -> bool:
    """Tell whether each row lists a basket's items, from the left and under no header.

    In a table a value keeps to its column; an item turns up anywhere, but once in a row. If
    baskets are `expected`, rows pass unless they show that they are a table.
    """
    filled = [row for row in sheet.head if any(row) and not _is_remark(row)]
    rows = [row[: extent(row)] for row in filled]
    if header.typed or not rows:
        return False
    lengths = Counter(map(len, rows))
    ragged = max(lengths.values()) < 0.9 * len(rows)
    uses = Counter(cell for row in rows for cell in row if cell)
    whole = all(cell.isdecimal() for cell in uses)
    if whole and sheet.separator == SPACES:  # FIMI, whose lines are uneven, or else sorted
        ascending = all((len(a), a) < (len(b), b) for row in rows for a, b in pairwise(row))
        return ragged or expected or (ascending and max(lengths) > 4 and len(rows) > 1)
    if _has_names(sheet, header, uses, expected):
        return False
    if max(lengths) == 1:
        return expected and not any("," in cell or ";" in cell for cell in uses)
    n_odd = sum("" in row or len(set(row)) < len(row) for row in rows)
    first = int(_has_numbered_rows(rows[_count_title_rows(rows) :]))
    if first and max(lengths) == 2 and any("," in row[-1] or ";" in row[-1] for row in rows):
        return False  # a number, and then all items in one cell
    items = [cell for row in rows for cell in row[first:]][:2000]
    are_measured = not whole and sum(map(is_value, items)) > 0.2 * len(items)
    if are_measured or n_odd > len(rows) * (0.5 if ragged else 0.05):
        return False
    places = Counter(cell for _, cell in {place for row in rows for place in enumerate(row)})
    wandering = sum(count for cell, count in uses.items() if places[cell] > 1) / uses.total()
    if not ragged:
        return not whole and (wandering > 0.5 or (expected and max(uses.values()) == 1))
    is_padded = len({len(row) for row in filled}) == 1
    are_names = max(map(len, uses)) < 40 and not is_prose([row[-1] for row in rows])
    return wandering > 0.2 or expected or (are_names and not is_padded)


def _has_names(sheet: Sheet, header: Header, uses: Counter[str], expected: bool) -> bool:
    """Tell whether the header is surely one: as wide as the rows, and with words of its own."""
    if not header.n_rows or len(header.columns) < 2:
        return False
    top = [cell for row in sheet.head[: header.start] for cell in row if cell]
    is_new = sum(uses[cell] <= count for cell, count in Counter(top).items()) > 0.9 * len(set(top))
    below = [extent(row) for row in sheet.head[header.start :] if any(row)]
    n_wider = sum(length > len(header.columns) for length in below)
    fits = n_wider <= max(len(below) // 20, len(set(below)) < 3) or len(set(below)) == 1
    # Among words that never repeat, a header cannot be told from a basket.
    stands_out = max(uses.values()) > 1 or any(map(is_value, uses))
    is_own = sum(uses[name] == 1 for name in sheet.head[header.top]) >= len(header.columns) / 2
    return is_new and is_own and fits and (stands_out or not expected)


def _is_remark(row: Row) -> bool:
    return bool(row) and row[0].startswith(_REMARKS)


def _has_numbered_rows(rows: list[Row]) -> bool:
    """Tell whether each row starts with its basket's number, such as 102 or T7."""
    rows = [row for row in rows if any(row) and not _is_remark(row)]
    firsts = [row[0] for row in rows]
    prefixes = {match and match[1] for match in (re.fullmatch(r"(\D*)\d+", f) for f in firsts)}
    if len(firsts) < 2 or len(set(firsts)) < len(firsts) or len(prefixes) > 1 or None in prefixes:
        return False
    alike = re.compile(rf"{re.escape(prefixes.pop() or '')}\d+")
    others = [cell for row in rows for cell in row[1:] if cell]
    return bool(others) and not any(map(alike.fullmatch, others))


def _parted_at_colon(row: Row) -> Row:
    """Give the number in "T1: milk", as textbooks write a basket, a cell of its own."""
    return [*row[0].split(":", 1), *row[1:]] if row else row


def read_basket_lines(sheet: Sheet, options: Options, progress: Progress) -> Loaded:
    """Return a basket for each row that is not empty."""
    notes, top = list(sheet.notes), options.skip_top
    if top is None:
        top = _count_title_rows(sheet.head)
    if above := [" ".join(filter(None, row)) for row in sheet.head[:top] if any(row)]:
        notes.append(Note(f"Left out above the baskets: {quoted(above)}."))
    head = sheet.head[top:]
    rows: Iterable[Row] = islice(sheet.rows(), top, None)
    if _has_numbered_rows(parted := list(map(_parted_at_colon, head))) and parted != head:
        head, rows = parted, map(_parted_at_colon, rows)
    numbered = _has_numbered_rows(head)
    if numbered:
        first = next(row[0] for row in head if any(row) and not _is_remark(row))
        notes.append(Note(f"The first cell of a line, such as '{first}', is not taken as an item."))
    loaded = _baskets(rows, numbered, options, notes, progress)
    loaded.taken["skip_top"] = top
    matrix = loaded.data.X
    counts, items = np.bincount(matrix.indices), matrix[0].indices
    stands_out = len(items) and (counts[items] == 1).all() and (counts == 1).mean() < 0.3
    if stands_out and options.skip_top is None:
        names = quoted([loaded.data.domain[int(item)].name for item in items])
        text = f"Only the first basket has {names}. If it is a title or a header, skip that row."
        loaded.notes.append(Note(text, doubt=True))
    return loaded


def _count_title_rows(head: list[Row]) -> int:
    """Count the rows above the baskets: a title that an empty row sets off, and a header."""
    used = [n for n, row in enumerate(head) if any(row) and not _is_remark(row)]
    top = 0
    for n, following in pairwise(used[:3]):
        cells = list(filter(None, head[n]))
        is_header = all(map(BASKET_HEADER.fullmatch, cells))
        is_title = len(cells) == 1 and not any(head[n + 1]) and not cells[0].isdecimal()
        if not (is_header or is_title) or any(cells[0] in row for row in head[following:]):
            break
        top = following
    return top


def read_basket_format(text: str, options: Options, progress: Progress) -> Loaded:
    """Read Orange's .basket, where `milk=2` is milk and | and ; also part the items."""
    amounts: set[float] = set()

    def items(line: str) -> Iterator[str]:
        for cell in re.findall(r'(?:"[^"]*"|[^,|;])+', line):
            name, amount = (
                match.groups() if (match := _QUANTITY.fullmatch(cell.strip())) else (cell, 1)
            )
            amounts.add(float(amount))
            yield name.strip().strip('"') if float(amount) else ""

    loaded = _baskets((list(items(line)) for line in lines_of(text)), False, options, [], progress)
    if amounts - {0, 1}:
        loaded.notes.append(Note("Quantities are not kept: an item is in a basket or it is not."))
    return loaded


def _baskets(
    rows: Iterable[Row], numbered: bool, options: Options, notes: list[Note], progress: Progress
) -> Loaded:
    """Number the cells as they are, and only then tidy each distinct one."""
    index: dict[str, int] = defaultdict(lambda: len(index))
    cells, ends, n_empty = array("i"), array("q", [0]), 0
    remarks = []
    for number, row in enumerate(rows):
        if number % 2000 == 0:
            progress(0.8 * number / (number + 100_000))
        if not any(map(str.strip, row)):
            n_empty += 1
        elif _is_remark(row):
            remarks.append(" ".join(row))
        else:
            cells.extend(map(index.__getitem__, row[1:] if numbered else row))
            ends.append(len(cells))
    marks = UNKNOWN if options.unknown is None else {mark.casefold() for mark in options.unknown}
    labels = [clean(label) for label in index]
    unknown = sorted({label for label in labels if label and label.casefold() in marks})
    uses: Counter[str] = Counter()
    for label, count in zip(
        labels, np.bincount(cells, minlength=len(labels)).tolist(), strict=True
    ):
        uses[label] += count
    for label in ("", *unknown):
        del uses[label]
    spellings, case_notes = settle_case(ITEMS, list(uses), list(uses.values()), options.merge_case)
    if not spellings:
        raise InputError("The file has no items.")
    names = in_natural_order(set(spellings))
    position = {name: n for n, name in enumerate(names)}
    item_of = {label: position[spelling] for label, spelling in zip(uses, spellings, strict=True)}
    members = np.array([item_of.get(label, -1) for label in labels], np.int32)[cells]
    starts = np.append(0, np.cumsum(members >= 0))[ends]
    baskets = Baskets(names, starts, members[members >= 0])
    progress(0.9)
    if n_empty:
        notes.append(Note(f"Left out: {counted(n_empty, 'empty line')}."))
    if remarks:
        notes.append(Note(f"Left out as comments: {quoted(remarks)}."))
    if unknown:
        notes.append(Note(f"Read as unknown, and so not as items: {quoted(unknown)}."))
    if n_repeats := uses.total() - len(baskets.members):
        notes.append(
            Note(f"An item counts once in a basket: {counted(n_repeats, 'repeat')} left out.")
        )
    return Loaded(baskets.to_table(), {"unknown": unknown}, notes + case_notes)


def is_spmf(text: str) -> bool:
    """Tell whether the lines are SPMF's sequences, in which -1 ends an event and -2 a sequence."""
    lines = list(islice(_spmf_lines(text), 20))
    if len(lines) > 3 or (len(lines) > 1 and " -1" in lines[-1]):
        lines.pop()  # it may be cut off
    return (
        bool(lines)
        and all(line.endswith(" -2") and " -1 " in line for line in lines)
        and not re.search(r"-(?![12]\b)|\d[.,]\d", lines[0])
    )


def _spmf_lines(text: str) -> Iterator[str]:
    return (line for line in map(str.strip, lines_of(text)) if line and line[0] not in "@#%")


def read_sequences(text: str, options: Options, progress: Progress) -> Loaded:
    """Return a row for each item of each event, or with the kind "baskets" one for a sequence."""
    names = dict(_SPMF_NAME.findall(text))
    index: dict[str, int] = defaultdict(lambda: len(index), {"-1": 0, "-2": 1})
    tokens, n_lines = array("i"), text.count("\n") + 1
    for number, line in enumerate(_spmf_lines(text), 1):
        if not line.endswith("-2"):
            raise InputError(f"Sequence {number:,} does not end with -2: the file is cut off.")
        tokens.extend(index[word] for word in line.split() if word[0] != "<")
        progress(0.8 * number / n_lines)
    labels = [clean(names.get(word, word)) for word in index]
    codes = np.array(tokens)
    ends, is_item = np.flatnonzero(codes == 1), codes > 1
    notes = [Note("Time stamps, such as <1>, were left out.")] * bool(re.search(r"<\d+> ", text))
    if options.kind == "baskets":
        rows = ([labels[c] for c in part if c > 1] for part in np.split(codes, ends)[:-1])
        notes.append(Note("Each sequence is one basket; the order of its items is not kept."))
        return _baskets(rows, False, options, notes, progress)
    sequence, events = np.cumsum(codes == 1), np.cumsum(codes == 0)
    position = events - np.append(0, events[ends])[sequence]
    items = in_natural_order(set(labels[2:]))
    numbers = {item: n for n, item in enumerate(items)}
    item = np.array([numbers.get(label, -1) for label in labels])[codes]
    x = np.column_stack([sequence + 1, position + 1, item])[is_item].astype(float)
    columns = [
        ContinuousVariable("sequence", 0),
        ContinuousVariable("position", 0),
        DiscreteVariable("item", items),
    ]
    readings = [
        ColumnReading(
            c.name,
            "categorical" if c.is_discrete else "numeric",
            "feature",
            [c.str_val(v) for v in x[:6, n]],
        )
        for n, c in enumerate(columns)
    ]
    notes.append(Note(f"An SPMF file of {counted(len(ends), 'sequence')}: each row is one item."))
    return Loaded(Table.from_numpy(Domain(columns), x), {}, notes, readings)
