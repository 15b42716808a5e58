"""Finding the texts in a table, and naming its rows and n-grams."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names

from ..core.columns import all_columns, labels_of, named
from ..core.errors import InputError

#: The key in `Variable.attributes` that marks an n-gram. Unlike `compute_value`, files keep it.
MARK = "char-ngram"

_ESCAPES = {ord(" "): "␣", ord("␣"): "\\␣", ord("\\"): "\\\\"}
_SAMPLE = 2000  # rows that the guess looks at
_NAME_LENGTH = 40


def visible(ngram: str) -> str:
    r"""Return an n-gram as it is named: no two alike, and with nothing that cannot be seen.

    >>> print(visible(" a\tb"))
    ␣a\tb
    """
    name = ngram.translate(_ESCAPES)
    if name.isprintable():
        return name
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in name)


def text_columns(domain: Domain) -> list[Variable]:
    """Return the columns that can hold texts."""
    return [column for column in all_columns(domain) if not column.is_continuous]


def guess_text_column(data: Table) -> Variable | None:
    """Return a corpus's own text column, or the one with the most characters, a target last."""
    columns = text_columns(data.domain)
    own = [column for column in getattr(data, "text_features", None) or () if column in columns]
    if len(columns := own or columns) < 2:
        return next(iter(columns), None)
    rows = slice(None, None, len(data) // _SAMPLE + 1)

    def merit(column: Variable) -> tuple[bool, int]:
        texts = _as_texts(column, data.get_column(column)[rows])
        return column not in data.domain.class_vars, sum(map(len, set(texts)))

    return max(columns, key=merit)


def text_column(data: Table, name: str | None) -> Variable:
    """Return the column called `name`, or the guess."""
    column = guess_text_column(data) if name is None else named(data.domain, name)
    if column is None:
        raise InputError("The data has no text or categorical column. Load texts with Load Data.")
    return column


def class_columns(data: Table, text: Variable) -> tuple[list[Variable], Variable | None]:
    """Return the columns that can group the texts, and the target or else the only likely one."""
    columns = [other for other in all_columns(data.domain) if other.is_discrete and other != text]
    if data.domain.class_vars:
        return columns, next((c for c in data.domain.class_vars if c in columns), None)
    likely = [column for column in columns if 2 <= len(column.values) <= len(data) / 2]
    return columns, likely[0] if len(likely) == 1 else None


def with_target(data: Table, target: Variable) -> Table:
    """Return the table with one of its features or metas as the target."""
    features, metas = (
        [column for column in columns if column != target]
        for columns in (data.domain.attributes, data.domain.metas)
    )
    return Table.from_table(Domain(features, target, metas), data)


def texts_of(data: Table, column: Variable) -> list[str]:
    """Return a text per row. A missing one is empty."""
    return _as_texts(column, data.get_column(column))


def _as_texts(column: Variable, values: np.ndarray) -> list[str]:
    if column.is_string:
        return [
            "" if text is None or text != text else str(text)  # the second is NaN
            for text in values.tolist()
        ]
    codes, labels = labels_of(column, values)
    labels.append("")
    return [labels[code] for code in codes.tolist()]


def other_features(data: Table) -> list[Variable]:
    """Return the features that are not n-grams."""
    return [feature for feature in data.domain.attributes if MARK not in feature.attributes]


def rebuilt(
    data: Table,
    column: Variable,
    features: Sequence[Variable] = (),
    values: sp.csr_matrix | None = None,
) -> Table:
    """Return the rows with new features. The old ones become metas, or go if they are many."""
    moved = carried_features(data, column)
    metas = data.metas.toarray() if sp.issparse(data.metas) else data.metas
    metas = np.column_stack([metas.astype(object), *map(data.get_column, moved)])
    domain = Domain(features, data.domain.class_vars, [*data.domain.metas, *moved])
    return _same_rows(data, domain, np.empty((len(data), 0)) if values is None else values, metas)


def carried_features(data: Table, column: Variable) -> list[Variable]:
    """Return the features that can become metas. Sparse ones cannot, since metas are dense."""
    return [f for f in other_features(data) if not sp.issparse(data.X) or f == column]


def text_names(data: Table, column: Variable) -> tuple[list[str], Variable | None]:
    """Return a short name per row and its column: one that tells the rows apart, if any does."""
    others = [other for other in text_columns(data.domain) if other != column]
    for other in sorted(others, key=lambda other: not other.is_string):
        if other.is_string or len(other.values) >= len(data):
            names = texts_of(data, other)
            if len(set(names)) > 0.9 * len(data) and max(map(len, names)) <= 2 * _NAME_LENGTH:
                return names, other
    starts = [" ".join(text[:_NAME_LENGTH].split()) for text in texts_of(data, column)]
    if (target := data.domain.class_var) in others:
        starts = [f"{a}: {b}" for a, b in zip(texts_of(data, target), starts, strict=True)]
    return starts, None


def labelled(data: Table, column: Variable) -> Table:
    """Return the rows without features and with their names first, where a dendrogram looks."""
    names, source = text_names(data, column)
    rows = rebuilt(data, column)
    if source is None or not source.is_string:
        source = StringVariable(get_unique_names(rows.domain, "Name"))
    kept = [index for index, meta in enumerate(rows.domain.metas) if meta != source]
    domain = Domain([], rows.domain.class_vars, [source, *(rows.domain.metas[i] for i in kept)])
    metas = np.column_stack([np.array(names, object), rows.metas[:, kept]])
    return _same_rows(data, domain, rows.X, metas)


def _same_rows(data: Table, domain: Domain, values: object, metas: np.ndarray) -> Table:
    targets, weights, ids = data.Y.copy(), data.W.copy(), data.ids.copy()
    table = Table.from_numpy(domain, values, targets, metas, weights, dict(data.attributes), ids)
    table.name = data.name
    return table
