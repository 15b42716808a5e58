"""Delimited text: which separator it has, and its cells, parsed by pandas a block at a time."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Collection, Iterator
from itertools import compress, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.threads import share_out
from .grid import Block, Grid, Row, Sheet, check_shape, extent
from .numbers import is_number
from .options import Note, quoted

SPACES, WIDE_SPACES = " ", "  "
#: In the order of trust: a comma is more often part of a value than a tab is.
_MARKS = ("\t", "::", ";", ",", "|")
_STAND_IN = "\x1f"  # for separators of several characters, which the parsers do not take
_BLOCK = 1 << 22
_MANY_ROWS = 5000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n')
_COMMA_NUMBER = re.compile(r"[-+]?[\d.]+,\d+")
_AMONG_NUMBERS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "#N/A"]

csv.field_size_limit(2**31 - 1)  # the default refuses a cell of 128 kB


def lines_of(text: str) -> Iterator[str]:
    """Yield the lines, with their ends, without a copy of the whole text."""
    return (line[0] for line in re.finditer(r"[^\n]*\n|[^\n]+", text))


def guess_separator(text: str) -> str:
    """Return the separator that splits the first lines most evenly, or "" for none.

    >>> guess_separator("a;b\\n1,5;2,5\\n"), guess_separator("1 2\\n3 4 5\\n")
    (';', ' ')
    """
    if hint := _EXCEL_HINT.match(text):
        return hint[1]
    start = "".join(islice(lines_of(text[: _BLOCK // 2]), 200))
    start = re.sub(r'(?<![^\s,;:|])"(?:[^"]++|"")*+"(?![^\s,;:|])', "x", start)
    lines = [line for line in start.split("\n") if line.strip(" ")]
    lines = [line for line in lines if not line.startswith("# ")] or lines or [""]
    evenness, spread = {}, {}
    for mark in _MARKS:
        widths = [line.count(mark) + 1 for line in lines]
        evenness[mark] = _evenness(widths)
        spread[mark] = sum(width > 1 for width in widths) / len(lines)
    if _has_only_decimal_commas(lines):
        evenness[","] = spread[","] = 0
    # A rarer mark that every line has outweighs commas that happen to be even inside its cells.
    sure = [mark for mark in _MARKS[:3] if spread[mark] == 1 and evenness[mark] > 0.5]
    best = sure[0] if sure else max(_MARKS, key=lambda mark: evenness[mark] + spread[mark])
    if spread[best] >= 0.5:
        return best
    return _guess_spaces(lines, has_marks=spread[best] > 0) or (best if spread[best] else "")


def _has_only_decimal_commas(lines: list[str]) -> bool:
    """Tell whether the commas are in numbers that stand between spaces, or under one name."""
    rows = [line.split() for line in lines]
    return all(_COMMA_NUMBER.fullmatch(word) for row in rows for word in row if "," in word) and (
        _evenness([len(row) for row in rows]) > 0.5 or not re.search(r"[,\d]", lines[0])
    )


def _guess_spaces(lines: list[str], has_marks: bool) -> str:
    """Return the spaces that part cells, or "" if they only part the words of names and prose."""
    rows = [line.split() for line in lines]
    even = _evenness([len(row) for row in rows])
    even_wide = _evenness([len(re.split(r"\s{2,}", line.strip())) for line in lines])
    if even_wide >= 0.75 and even_wide > even:
        return WIDE_SPACES
    if not even:
        return ""
    words = [word for row in rows[len(rows) > 1 :] for word in row][:5000]
    numeric = sum(map(is_number, words)) / max(len(words), 1)
    if has_marks and even < 0.75:
        return SPACES * (numeric > 0.9)
    has_numbers = numeric > 0.1 and (len(rows[0]) > 1 or len(rows[-1]) > 2)
    all_alike = even == 1 and len(rows) > 3 and len(set(words)) < 0.7 * len(words)
    # Items in baskets are few words in many combinations, and each is in its line once.
    combine = len(set(lines)) > len(set(words)) < 0.3 * len(words) and not has_marks
    are_items = combine and sum(len(set(row)) < len(row) for row in rows) < 0.02 * len(rows)
    return SPACES * (numeric > 0.9 or (even >= 0.6 and has_numbers) or all_alike or are_items)


def _evenness(widths: list[int]) -> float:
    """Return the share of the lines that have the commonest number of cells above one."""
    return max(Counter(w for w in widths if w > 1).values(), default=0) / len(widths)


class Delimited(Sheet):
    """The rows of a text. A quote that opens a cell but does not enclose it is kept as text."""

    def __init__(self, text: str, separator: str) -> None:
        self.separator = separator
        if separator in ('"', "\n", "\r"):
            raise InputError("A quote or a line end cannot be the separator.")
        if hint := _EXCEL_HINT.match(text):
            text = text[hint.end() - 1 :]  # an empty line keeps the row numbers
        is_simple = len(separator.encode()) == 1 and separator != SPACES
        self._mark = separator if is_simple else _STAND_IN
        self._text = text if is_simple else _with_stand_in(text, separator)
        self.is_large, self._has_quotes = len(text) > _BLOCK // 8, '"' in text
        self._dialect: dict[str, Any] = {"delimiter": self._mark, "skipinitialspace": True}
        mark = re.escape(self._mark)
        opens = rf'"(?:(?<![^{mark}\n]")|(?<=[{mark}\n] "))'
        self._enclosed = re.compile(rf'{opens}(?:[^"]++|"")*+" *(?![^{mark}\n])')
        self._opened = re.compile(rf"{opens}[^{mark}\n]*")
        self._sound = re.compile(rf'(?:[^"]++|{self._enclosed.pattern}|(?!{opens})")*+')
        notes, self._cut_at = [], 0
        self._ends, stray = self._block_ends()
        if stray is not None:
            notes.append(self._keep_stray_quotes(stray))
            self._ends, _ = self._block_ends()
        super().__init__([])
        self.notes += notes

    def rows(self) -> Iterator[Row]:
        return self._rows_of(self._text)

    def _rows_of(self, text: str) -> Any:
        def checked(line: str) -> str:
            if len(line) > _BLOCK:  # before its cells take a hundred times its size
                check_shape(1, line.count(self._mark) // 10)
            return line

        return csv.reader(map(checked, lines_of(text)), **self._dialect)

    def _block_ends(self) -> tuple[list[int], int | None]:
        """Return where blocks of whole rows end, and where the first stray quote is, if any."""
        text, ends, at = self._text, [], 0
        size = max(_BLOCK, min(250 * text.find("\n"), 8 * _BLOCK))  # a column costs per block
        goal = size
        while at < len(text):
            end = text.find("\n", max(at, goal)) + 1 or len(text)
            plain = "quoting" in self._dialect or text.find('"', at, end) < 0
            at = end if plain else self._sound.match(text, at, end).end()  # type: ignore[union-attr]
            if at == end:
                ends.append(end)
                goal = end + size
            elif cell := self._enclosed.match(text, at):  # it has a line end inside
                at = cell.end()
            else:
                return ends, at
        return [*ends, len(text)] if ends[-1:] != [len(text)] else ends, None

    def _keep_stray_quotes(self, at: int) -> Note:
        """Make pandas keep such quotes: it would drop them, or join rows up to the next one."""
        text, line = self._text, self._text.count("\n", 0, at) + 1
        is_last = text.find('"', at + 1) < 0 and not text.endswith("\n") and self._mark != "\t"
        if is_last and (text.find("\n", at) < 0 or self._enclosed.search(text, 0, at)):
            self._cut_at = line  # only a table is refused for it; prose may end so
        in_line = re.compile(self._enclosed.pattern.replace('[^"]', '[^"\\n]'))
        if self.separator == "\t" or not in_line.search(text):
            self._dialect["quoting"] = csv.QUOTE_NONE
        else:
            self._text = re.sub(
                f"({in_line.pattern})|{self._opened.pattern}",
                lambda cell: cell[1] or '"' + cell[0].replace('"', '""') + '"',
                text,
            )
        return Note(f"Quotes that do not enclose a cell, as in line {line:,}, were kept as text.")

    def grid(self, start: int, measures: Collection[int], decimal: str, progress: Progress) -> Grid:
        if self._cut_at:
            raise InputError(
                f"The file is cut off: the quoted cell in line {self._cut_at:,} never ends. "
                "Copy or save it again, or close the quote."
            )
        above = self._rows_of(self._text)
        deque(islice(above, start), 0)
        first = sum(map(len, islice(lines_of(self._text), above.line_num)))
        spans = list(pairwise([first, *(end for end in self._ends if end > first)]))
        lengths = [len(row) for row in self.head[start:] if any(row)] or [1]
        width, usual = max(lengths), Counter(lengths).most_common(1)[0][0]
        if start:  # a separator after the last cell may come and go
            usual = min(usual, max(map(extent, self.head[start - 1 : start + 1]), default=0))

        def parse(ends: tuple[int, int]) -> tuple[Block, np.ndarray]:
            block, lengths = self._parse(self._text[slice(*ends)], width, measures, decimal)
            return block, np.flatnonzero((lengths > 0) & (lengths < usual))

        parsed = share_out(parse, spans, span(progress, 0, 0.8))
        numeric = set(measures).intersection(*(block.numbers for block, _ in parsed))
        if len(numeric) < len(measures):  # the others turned out to hold more than numbers
            del parsed
            return self.grid(start, numeric, decimal, progress)
        grid, n_rows = Grid([block for block, _ in parsed], span(progress, 0.8, 1)), start
        for block, short in parsed:
            grid.short_rows += (short + n_rows + 1).tolist()
            n_rows += block.codes.shape[1]
        grid.is_cut = grid.short_rows == [n_rows] and not self._text.endswith("\n")
        if self._has_quotes:
            self._note_swallowed_rows(grid)
        return grid

    def _note_swallowed_rows(self, grid: Grid) -> None:
        """Two stray quotes look like one cell of many lines, whose lines look like rows."""
        n_marks = max(len(grid.columns) - 1, 1)
        for label in grid.labels:
            if "\n" in label and label.count(self._mark) == n_marks * label.count("\n"):
                text = (
                    f"The cell {quoted([label])} is in quotes over several lines. If these are "
                    "rows of their own, remove the quotes from the file."
                )
                grid.notes.append(Note(text, doubt=True))
                return

    def _parse(
        self, text: str, width: int, measures: Collection[int], decimal: str
    ) -> tuple[Block, np.ndarray]:
        """Return some rows' cells and, if the rows may be uneven, how many cells each has."""
        content = text.encode()
        n_lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))

        def read(width: int) -> pd.DataFrame:
            # As if all blocks were like this one, since they are all held at once.
            check_shape(n_lines * len(self._text) // max(len(text), _BLOCK), width)
            check_shape(n_lines, width)
            # Categories are counted without the GIL, but cost much for each column.
            kind = "category" if n_lines > _MANY_ROWS else object
            # Without a first row of full width, pandas takes a long row's first cell as an index.
            first_row = self._mark.join("0" * width) + "\n"
            return pd.read_csv(
                io.BytesIO(first_row.encode() + content),
                header=None,
                dtype={c: kind for c in range(width) if c not in measures} if measures else kind,
                na_filter=bool(measures),
                na_values=dict.fromkeys(measures, _AMONG_NUMBERS),
                keep_default_na=False,
                decimal=decimal,
                skip_blank_lines=False,
                low_memory=False,
                **self._dialect,
            ).iloc[1:]

        try:
            frame = read(width)
            last = frame[width - 1]
            is_even = not (last.isna() if last.dtype.kind == "f" else last == "").any()
        except pd.errors.ParserError:
            try:
                frame, is_even = read(max(map(len, self._rows_of(text)))), False
            except pd.errors.ParserError as error:
                raise InputError("A quoted cell in the file never ends. Close it.") from error
        numeric = [c for c, dtype in enumerate(frame.dtypes) if dtype.kind in "if"]
        values = frame[numeric].to_numpy(float).T
        finite = compress(zip(numeric, values, strict=True), ~np.isinf(values).any(axis=1))
        texts = frame.drop(columns=list(measures)) if measures else frame
        lengths = [] if is_even else [len(row) * any(row) for row in self._rows_of(text)]
        return _as_block(texts, dict(finite)), np.array(lengths, int)


def _as_block(texts: pd.DataFrame, numbers: dict[int, np.ndarray]) -> Block:
    if texts.empty or not all(dtype == "category" for dtype in texts.dtypes):
        return Block.of(texts.to_numpy(object), numbers)
    codes = np.empty(texts.shape[::-1], np.int32)
    labels: list[str] = []
    for row, (_, column) in zip(codes, texts.items(), strict=True):
        row[:] = column.array.codes
        row[row >= 0] += len(labels)
        labels += column.array.categories.tolist()
    return Block(codes, labels, numbers)


def _with_stand_in(text: str, separator: str) -> str:
    """Return the text with one character for each separator outside quotes."""
    if not separator:
        return text
    if separator not in (SPACES, WIDE_SPACES):
        pattern = re.escape(separator)
    else:
        pattern = r"[ \t]+" if separator == SPACES else r"[ \t]{2,}|\t"
    if '"' in text or separator == WIDE_SPACES:
        cuts = re.compile(rf'("[^"\n]*")|{pattern}')
        lines = (cuts.sub(lambda m: m[1] or _STAND_IN, line.strip()) for line in lines_of(text))
    elif separator == SPACES:
        lines = (
            _STAND_IN.join(filter(None, line.strip().replace("\t", " ").split(" ")))
            for line in lines_of(text)
        )
    else:
        return text.replace(separator, _STAND_IN)
    return "\n".join(lines) + "\n" * text.endswith("\n")
