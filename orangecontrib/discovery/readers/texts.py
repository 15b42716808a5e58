"""Texts: a folder of files, or one text a line with an optional label."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
from Orange.data import DiscreteVariable, Domain, StringVariable, Table

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.wording import counted
from .delimited import lines_of
from .grid import HEAD_ROWS, clean
from .options import ColumnReading, Loaded, Note, Options, quoted
from .source import Source, check_size, decode
from .spellings import in_natural_order, settle_case

MAX_FILES = 200_000
_LABEL = re.compile(r"[^\s.!?]{1,30}( [^\s.!?]{1,20}){0,2}|[\w.+-]{1,40}")


def is_prose(texts: Sequence[str]) -> bool:
    """Tell whether texts are sentences rather than names or values."""
    texts = [text for text in texts if text]
    # Scripts that put no spaces between words are judged by length.
    n_words = sum(
        len(re.findall(r"[^\W\d_]\S*", text[:500])) + len(re.findall("[ก-๛぀-鿿]", text[:500])) / 3
        for text in texts
    )
    n_ended = sum(text[-1] in ".!?。" for text in texts)
    return bool(texts) and (n_words >= 4 * len(texts) or n_ended > len(texts) / 2 < n_words / 2)


def find_label(text: str, separator: str | None) -> tuple[str, bool] | None:
    """Return what parts each line's label from its text, and whether the label comes first."""
    lines = [
        line for line in (line.strip(" \n") for line in islice(lines_of(text), HEAD_ROWS)) if line
    ]
    for mark in ("\t", ";", ",", "|") if separator is None else filter(None, [separator]):
        if sum(mark in line for line in lines) <= (0.9 * len(lines) if separator is None else 0):
            continue
        choices = []
        for first in (True, False):
            labels = [_split(line, mark, first)[0] for line in lines if mark in line]
            repeat = len(set(labels)) <= len(labels) / 2 or mark in ("\t", separator)
            if repeat and sum(bool(_LABEL.fullmatch(label)) for label in labels) > 0.9 * len(
                labels
            ):
                choices.append((sum(map(len, labels)), not first))
        if choices or separator:
            return mark, not min(choices, default=(0, False))[1]
    return None


def _split(line: str, mark: str, first: bool) -> tuple[str, str]:
    if mark not in line:
        return "", line
    label, text = line.split(mark, 1) if first else line.rsplit(mark, 1)[::-1]
    if mark != "\t" and re.fullmatch(r' *"(?:[^"]|"")*" *', text):
        text = text.strip()[1:-1].replace('""', '"')
    return clean(label).strip('"'), text


def read_lines(text: str, options: Options, progress: Progress) -> Loaded:
    """Return a text for each line that is not empty. Quotes are a part of the text."""
    label = find_label(text, options.separator)
    labels, texts = [], []
    lines = text.removesuffix("\n").split("\n")
    skipped = lines[: options.skip_top or 0]
    for number, line in enumerate(lines[len(skipped) :]):
        if line.strip():
            name, line = _split(line, *label) if label else ("", line)
            labels.append(name)
            texts.append(clean(line))
        if number % 10_000 == 0:
            progress(number / len(lines))
    loaded = _corpus({"text": texts}, "label", labels, options)
    if skipped:
        loaded.notes.append(Note(f"Left out above the texts: {quoted(skipped)}."))
    if n_empty := len(lines) - len(skipped) - len(texts):
        loaded.notes.append(Note(f"Left out: {counted(n_empty, 'empty line')}."))
    loaded.taken = {"separator": label[0] if label else "", "skip_top": len(skipped), "header": 0}
    return loaded


def read_folder(folder: Path, options: Options, progress: Progress) -> Loaded:
    """Return a text for each file. The first level of subfolders gives the class."""
    paths = _files_in(folder)
    texts = [p for p in paths if Source(p.name, b"").suffix in (".txt", ".text")] or paths
    check_size(folder.name, sum(path.stat().st_size for path in texts))
    others = sorted(set(paths) - set(texts))
    names, contents, classes, failures = [], [], [], []
    encodings: Counter[str] = Counter()
    n_bytes = 0
    for number, path in enumerate(texts):
        progress(number / len(texts))
        try:
            content = Source.of(path).unpacked()
            text, encoding = decode(path.name, content, options.encoding)
        except InputError as error:
            failures.append(str(error))
            continue
        n_bytes += len(content)
        check_size(folder.name, n_bytes)
        parts = path.relative_to(folder).parts
        names.append(clean("/".join(parts)))
        classes.append(clean(parts[0]) if len(parts) > 1 else "")
        contents.append(clean(text))
        encodings[encoding] += 1 if not text.isascii() else 0
    if not contents:
        raise InputError(f"The folder '{folder.name}' holds no text files.")
    loaded = _corpus({"name": names, "text": contents}, "class", classes, options)
    if others:
        files = quoted([path.name for path in others], 5)
        loaded.notes.append(Note(f"Left out, since only .txt files were read: {files}."))
    if failures:
        text = f"Left out: {counted(len(failures), 'file')}. {' '.join(failures[:3])}"
        loaded.notes.append(Note(text, doubt=True))
    loaded.taken = {
        "encoding": ", ".join(name for name, _ in (+encodings or encodings).most_common(3))
    }
    return loaded


def _files_in(folder: Path) -> list[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"'{error.filename}' cannot be read: {error.strerror}.") from error

    paths: list[Path] = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = in_natural_order(f for f in folders if not f.startswith((".", "__MACOSX")))
        visible = (Path(parent, f) for f in in_natural_order(files) if not f.startswith("."))
        paths += filter(Path.is_file, visible)
        if len(paths) > MAX_FILES:
            raise InputError(
                f"'{folder.name}' holds more than the limit of {MAX_FILES:,} files. "
                "Choose a smaller folder."
            )
    return paths


def _corpus(
    metas: dict[str, list[str]], target: str, labels: list[str], options: Options
) -> Loaded:
    n_texts = len(labels)
    if not n_texts:
        raise InputError("No line is left to read. Skip fewer rows.")
    readings = [
        ColumnReading(n, "text", "meta", [t[:80] for t in texts[:3]]) for n, texts in metas.items()
    ]
    counts = Counter(filter(None, labels))
    spellings, notes = settle_case(target, list(counts), list(counts.values()), options.merge_case)
    variable = y = None
    if counts:
        values = in_natural_order(set(spellings))
        position = {value: n for n, value in enumerate(values)}
        index = {
            label: position[spelling] for label, spelling in zip(counts, spellings, strict=True)
        }
        variable, y = (
            DiscreteVariable(target, values),
            np.array([index.get(a, np.nan) for a in labels], float),
        )
        readings.append(ColumnReading(target, "categorical", "target", values[:6]))
        if n_bare := labels.count(""):
            notes.append(
                Note(f"The {target} is unknown for {counted(n_bare, 'text')}.", doubt=True)
            )
    domain = Domain([], variable, [StringVariable(name) for name in metas])
    columns = np.array(list(metas.values()), object).T.copy()
    return Loaded(Table.from_numpy(domain, np.empty((n_texts, 0)), y, columns), {}, notes, readings)
