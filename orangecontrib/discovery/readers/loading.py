"""Reading a file: which format and kind it is, and which reader takes it."""

import re
from collections import Counter
from dataclasses import replace
from itertools import islice
from pathlib import Path

from Orange.data import Table

from ..core.basket_reading import LINES, guess_reading
from ..core.baskets import Baskets
from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.wording import counted
from . import arff, baskets, excel, texts
from .delimited import SPACES, Delimited, guess_separator, lines_of
from .grid import Sheet
from .header import Header, find_header
from .options import Loaded, Note, Options, quoted, summed_up
from .source import Source, decode
from .tables import read_sheet_as_table

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
_TEXT_NAME = re.compile(r"text|message|sentence|review|comment|content|body|tweet|document", re.I)
_OTHER_FORMATS = re.compile(r'\s*(<\?xml|<!doctype|<html|<table|\{\\rtf|(\[\s*)?\{\s*")', re.I)


def load(source: Source | Path, options: Options, progress: Progress) -> Loaded:
    """Return the data of a file's content, or of the file or folder at a path."""
    if isinstance(source, Path) and source.is_dir():
        if options.kind not in (None, "texts"):
            raise InputError(f"'{source.name}' is a folder, which can only be read as texts.")
        loaded, name = texts.read_folder(source, options, progress), source.name
        loaded.taken["kind"] = "texts"
    else:
        source = Source.of(source) if isinstance(source, Path) else source
        loaded, name = _load_file(source, options, progress), source.inner.stem
    known = {column.name for column in loaded.columns} | {baskets.ITEMS}
    if absent := sorted({*options.types, *options.roles, *options.merge_case} - known):
        text = (
            f"Choices were made for {counted(len(absent), 'column')} not found: {quoted(absent)}."
        )
        loaded.notes.append(Note(text, doubt=True))
    loaded.data.name, loaded.notes = name, summed_up(loaded.notes)
    return loaded


def _load_file(source: Source, options: Options, progress: Progress) -> Loaded:
    content = source.unpacked(span(progress, 0, 0.1))
    if excel.is_workbook(content):
        reading = span(progress, 0.1, 0.8)
        sheet, title, titles = excel.read_sheet(source.name, content, options.sheet, reading)
        if not any(map(any, sheet.head)):
            raise InputError(f"'{source.name}' is empty.")
        header = find_header(sheet.head, options)
        loaded = _load_sheet(sheet, header, options, span(progress, 0.8, 1))
        loaded.taken["sheet"], loaded.sheets = title, titles
        return loaded
    text, encoding = decode(source.name, content, options.encoding)
    del content
    if not text or text.isspace():
        raise InputError(f"'{source.name}' is empty.")
    loaded = _load_text(source, text, options, span(progress, 0.15, 1))
    loaded.taken["encoding"] = encoding
    if options.encoding is None and not re.match("utf|ascii", encoding, re.IGNORECASE):
        loaded.notes += _encoding_notes(text, encoding)
    return loaded


def _encoding_notes(text: str, encoding: str) -> list[Note]:
    """A byte can be a letter of many alphabets, so give the user a word to judge the guess by."""
    if not (letter := re.search(r"[^\0-\x7f\s]", text)):
        return []
    near = text[max(letter.start() - 20, 0) : letter.end() + 20]
    word = next(word for word in re.split(r'[\s,;|"]', near) if letter[0] in word)
    return [Note(f"Read as {encoding}. If '{word}' looks wrong, choose another encoding.")]


def _load_text(source: Source, text: str, options: Options, progress: Progress) -> Loaded:
    if arff.is_arff(text) or source.suffix == ".arff":
        sheet, header = arff.read_arff(source.name, text, span(progress, 0, 0.6))
        return _load_sheet(sheet, header, options, span(progress, 0.6, 1))
    if options.kind != "texts" and options.separator is None:
        if baskets.is_spmf(text):
            loaded = baskets.read_sequences(text, options, progress)
            return _as_kind(options.kind or "table", loaded)
        if source.suffix == ".basket" and options.kind != "table":
            return _as_kind("baskets", baskets.read_basket_format(text, options, progress))
        if _OTHER_FORMATS.match(text):
            raise InputError(
                f"'{source.name}' is HTML, XML, RTF or JSON, which is not read. "
                "Save the data as CSV, Excel or ARFF."
            )
    separator = options.separator
    if separator is None:
        separator = guess_separator(text)
        if not separator and options.kind == "baskets" and source.suffix not in _TABLE_SUFFIXES:
            separator = SPACES
    sheet = Delimited(text, separator)
    if not any(map(any, sheet.head)):
        raise InputError(f"'{source.name}' starts with nothing but empty rows.")
    header = find_header(sheet.head, options, source.suffix)
    if _are_text_lines(text, sheet, header, options, source.suffix):
        return _as_kind("texts", texts.read_lines(text, options, progress))
    loaded = _load_sheet(sheet, header, options, progress)
    loaded.taken["separator"] = separator
    return loaded


def _as_kind(kind: str, loaded: Loaded) -> Loaded:
    loaded.taken["kind"] = kind
    return loaded


def _are_text_lines(text: str, sheet: Sheet, header: Header, options: Options, suffix: str) -> bool:
    """Tell whether the file is a text a line, as opposed to a table that may hold texts."""
    if options.kind not in (None, "texts") or header.typed or options.header:
        return False
    rows = [row for row in sheet.head[header.top :] if any(row)]
    lines = [line for line in map(str.strip, islice(lines_of(text), 200)) if line]
    width, n_even = Counter(map(len, rows)).most_common(1)[0] if rows else (0, 0)
    is_even = n_even >= 0.9 * len(rows) and (sheet.separator != SPACES or options.kind is None)
    names = [column.name for column in header.columns]
    if is_even and any(_TEXT_NAME.search(name) and len(name.split()) < 3 for name in names):
        return False
    quotes_cells = sheet.separator != "\t" and (width > 1 or suffix in _TABLE_SUFFIXES)
    has_breaks = quotes_cells and any("\n" in cell for row in rows for cell in row)
    if is_even and ((width > 2 and len(rows) > 2) or has_breaks):
        return False
    # Two columns under names, unless the names are a label that recurs or a sentence.
    are_names = len(names) == 2 and not any(texts.is_prose([name]) for name in names)
    n_labels = min(len({row[end] for row in rows}) for end in (0, -1))
    if is_even and are_names and (n_labels < len(rows) or options.kind is None):
        return False
    if options.kind == "texts":
        return True
    if is_even and width == 2 and n_labels == len(rows) > 10:  # ids, not labels
        return False
    if sheet.separator == "\t" and texts.find_label(text, options.separator):
        return texts.is_prose([max(line.split("\t"), key=len) for line in lines])
    # Items may have long names, but do not end as sentences do.
    n_ended = sum(line.rstrip('"')[-1:] in tuple(".!?。") for line in lines)
    if n_ended > len(lines) / 4 and not is_even and texts.is_prose(lines):
        return True
    if baskets.are_basket_lines(sheet, header):
        return False
    if is_even and width > 1:
        return not names and texts.is_prose([max(row, key=len) for row in rows[:200]])
    has_phrases = width == 1 and sum(" " in line for line in lines) > 0.7 * len(lines)
    are_sentences = texts.is_prose([max(row, key=len) for row in rows[:200]])
    return are_sentences or (has_phrases and suffix not in _TABLE_SUFFIXES)


def _load_sheet(sheet: Sheet, header: Header, options: Options, progress: Progress) -> Loaded:
    expected = options.kind == "baskets"
    may_be_lines = options.kind in (None, "baskets") and not (options.header or options.layout)
    if may_be_lines and baskets.are_basket_lines(sheet, header, expected):
        loaded = baskets.read_basket_lines(sheet, options, progress)
        loaded.taken["header"] = 0
        return _as_kind("baskets", loaded)
    loaded = read_sheet_as_table(sheet, header, options, progress)
    if expected:
        loaded.data = _table_as_baskets(loaded, options)
    elif options.kind == "texts":
        loaded = _table_as_texts(sheet, header, options, loaded, progress)
    return _as_kind(options.kind or "table", loaded)


def _table_as_baskets(loaded: Loaded, options: Options) -> Table:
    reading = guess_reading(loaded.data, options.layout or (LINES if options.basket else None))
    reading = replace(
        reading, basket=options.basket or reading.basket, item=options.item or reading.item
    )
    found = Baskets.from_table(loaded.data, reading)
    taken = {"layout": reading.layout, "basket": reading.basket, "item": reading.item}
    loaded.taken |= {option: value for option, value in taken.items() if value}
    if not found.items:
        raise InputError("No items were found in the file. Read it as a table to see why.")
    loaded.notes += [Note(text) for text in (found.describe(), *found.notes)]
    return found.to_table()


def _table_as_texts(
    sheet: Sheet, header: Header, options: Options, table: Loaded, progress: Progress
) -> Loaded:
    """Read the table again, with its longest words as text and its only category as the class."""
    worded = [c for c in table.columns if c.type in ("text", "categorical") and c.examples]
    if not worded:
        raise InputError("No column holds text. Read the file as a table.")
    text = max(worded, key=lambda c: sum(map(len, c.examples)) / len(c.examples))
    others = [c for c in table.columns if c is not text]
    labels = [
        c for c in others if c.type == "categorical" or (len(others) == 1 and c.type == "text")
    ]
    types, roles = {text.name: "text"}, {}
    if len(labels) == 1 and not table.data.domain.class_vars:
        types[labels[0].name], roles[labels[0].name] = "categorical", "target"
    if text.type == "text" and not roles:
        return table
    options = replace(options, types={**types, **options.types}, roles={**roles, **options.roles})
    return read_sheet_as_table(sheet, header, options, progress)
