"""Excel workbooks, as rows of the texts that a careful export to CSV would give."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time, timedelta
from typing import Any, NamedTuple

from ..core.errors import InputError
from ..core.progress import Cancelled, Progress
from ..core.wording import counted, exact, listed
from .grid import Row, Sheet, check_shape, extent
from .options import Note
from .source import check_size, damaged

_XLSX, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_GROUPED = re.compile(r"\d[.,]\d{3}\b")
_TWO_WAYS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


class _Number(str):
    """The text of a cell that holds a number, rather than text that may spell one."""


class _Page(NamedTuple):
    """A sheet, not yet read. Merged cells are (first row, row after the last, column)."""

    rows: Iterator[Row]
    merged: Iterator[tuple[int, int, int]]


def is_workbook(content: bytes) -> bool:
    """Tell by the content, since exports named .xls are often text."""
    return content.startswith((_XLSX, _XLS))


def read_sheet(
    name: str, content: bytes, wanted: str | None, progress: Progress
) -> tuple[Sheet, str, list[str]]:
    """Return the wanted sheet, or else the first with a table, its name and all sheets' names."""
    try:
        sheets = _xlsx(name, content, progress) if content.startswith(_XLSX) else _xls(content)
        if wanted is not None and wanted not in sheets:
            raise _no_sheet(name, wanted, list(sheets))
        title = ""
        rows: list[Row] = []
        for candidate in sheets if wanted is None else [wanted]:
            found = _gathered(sheets[candidate].rows)
            if sum(map(any, found)) > sum(map(any, rows)):
                title, rows = candidate, found
            if sum(extent(row) > 1 for row in rows[:100]) > 1:  # more than a cover sheet
                break
        n_merged = _fill_merged(rows, sheets[title].merged) if rows else 0
    except (InputError, Cancelled, MemoryError):
        raise
    except Exception as error:  # the libraries raise whatever a broken file makes them meet
        if content.startswith(_XLS):
            raise InputError(
                f"'{name}' is damaged, protected by a password or not a workbook. "
                "Save it again as .xlsx, with no password."
            ) from error
        raise damaged(name) from error
    if not rows and wanted is not None:
        raise _no_sheet(name, wanted, list(sheets))
    typed = (cell for row in rows for cell in row if not isinstance(cell, _Number))
    is_exact = not any(map(_GROUPED.search, typed))
    sheet = Sheet(rows if is_exact else [list(map(_unambiguous, row)) for row in rows])
    sheet.has_exact_numbers = is_exact
    if n_merged:
        cells = counted(n_merged, "cell")
        sheet.notes.append(Note(f"Merged over several rows, and repeated in each: {cells}."))
    if wanted is None and (others := [other for other in sheets if other != title]):
        sheet.notes.append(Note(f"Sheet '{title}' was read. There is also {listed(others)}."))
    return sheet, title, list(sheets)


def _unambiguous(cell: str) -> str:
    """Keep the number 1.125 from being read as 1125 beside texts with thousands marks."""
    return cell + "0" if isinstance(cell, _Number) and _TWO_WAYS.fullmatch(cell) else cell


def _fill_merged(rows: list[Row], merged: Iterator[tuple[int, int, int]]) -> int:
    """Repeat each merged cell, which only its first row stores, in its other rows. Count them."""
    count = 0
    for top, end, column in merged:
        first, *others = rows[top:end] or [[]]
        if column < len(first) and first[column] and (others := list(filter(None, others))):
            count += 1
            for row in others:
                row += [""] * (column + 1 - len(row))
                row[column] = first[column]
    return count


def _no_sheet(name: str, wanted: str, sheets: list[str]) -> InputError:
    return InputError(f"'{name}' has no data in a sheet '{wanted}'. It has {listed(sheets)}.")


def _gathered(rows: Iterator[Row]) -> list[Row]:
    gathered, width = [], 0
    for row in rows:
        gathered.append(row[: extent(row)])
        width = max(width, len(gathered[-1]))
        check_shape(len(gathered) if gathered[-1] else 0, width)
    while gathered and not gathered[-1]:  # formatted but empty
        gathered.pop()
    return gathered


def _xlsx(name: str, content: bytes, progress: Progress) -> dict[str, _Page]:
    import openpyxl

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(name, sum(member.file_size for member in archive.infolist()))
        if not any(member.startswith("xl/") for member in archive.namelist()):
            raise InputError(
                f"'{name}' is an archive or a document, not an Excel workbook. "
                "Unpack it, or save the data as .xlsx or .csv."
            )

    def rows(sheet: Any) -> Iterator[Row]:
        n_rows = sheet.max_row or 1
        sheet.reset_dimensions()  # some programs declare too few rows
        for number, row in enumerate(sheet.iter_rows()):
            progress(min(number / n_rows, 1))
            yield [_text(cell.value, cell.number_format) for cell in row]

    def merged(sheet: Any) -> Iterator[tuple[int, int, int]]:
        with sheet._get_source() as source:  # a read-only sheet does not list them
            for cells in _MERGED.findall(source.read()):
                left, top, _, bottom = openpyxl.utils.range_boundaries(cells.decode())
                yield top - 1, bottom, left - 1

    book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    visible_first = sorted(book.worksheets, key=lambda sheet: sheet.sheet_state != "visible")
    return {sheet.title: _Page(rows(sheet), merged(sheet)) for sheet in visible_first}


def _xls(content: bytes) -> dict[str, _Page]:
    import xlrd

    book = xlrd.open_workbook(file_contents=content, formatting_info=True, logfile=io.StringIO())

    def text(cell: Any) -> str:
        value = cell.value
        if cell.ctype == xlrd.XL_CELL_DATE:
            moment = xlrd.xldate_as_datetime(value, book.datemode)
            value = moment.time() if value < 1 else moment
        elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
            value = bool(value)
        elif cell.ctype == xlrd.XL_CELL_ERROR:
            value = xlrd.error_text_from_code[value]
        style = book.format_map.get(book.xf_list[cell.xf_index].format_key)
        return _text(value, style and style.format_str)

    return {
        sheet.name: _Page(
            (list(map(text, row)) for row in sheet.get_rows()),
            (cells[:3] for cells in sheet.merged_cells),
        )
        for sheet in book.sheets()
    }


def _text(value: object, number_format: str | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        if number_format and not number_format.strip("0") and value == int(value):
            return str(int(value)).zfill(len(number_format))  # an id shown as 007
        return _Number(exact(value) if isinstance(value, float) else value)
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return value.isoformat() if isinstance(value, time) else str(value)
