"""Reading a table of ratings, purchases or counts into a sparse matrix with labels."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table, Variable

from ..core.column_names import suggests
from ..core.columns import all_columns, labels_of, named
from ..core.errors import InputError
from ..core.progress import Progress, silent
from ..core.stored import Stored
from ..core.wording import counted, listed
from .ids import PACKAGE, Ids, id_column, read_ids
from .layout import COUNT, RATING, Layout, describing_users, guess_layout, holds_numbers
from .matrix import rows_of, with_values

MAX_RATINGS = 100_000_000


class Scale(NamedTuple):
    """The methods work on standardised ratings, so that the scale makes no difference."""

    mean: float
    spread: float
    low: float
    high: float

    def standardized(self, ratings: np.ndarray) -> np.ndarray:
        """Return ratings as standard deviations from the mean."""
        return (ratings - self.mean) / self.spread

    def restored(self, values: np.ndarray) -> np.ndarray:
        """Return standardised values as ratings, cut to the range seen in training."""
        return np.clip(np.asarray(values, float) * self.spread + self.mean, self.low, self.high)


class Ratings(Stored, package=PACKAGE):
    """A value for some pairs of `users` and `items`: ratings, or counts if `implicit`.

    `names` are those of the user, item and value columns. `notes` tell what reading changed.
    """

    FIELDS = ("names", "users", "items", "starts", "columns", "values", "implicit")
    notes: Sequence[str] = ()
    layout = Layout()

    def __init__(
        self, names: Sequence[str], users: Ids, items: Ids, matrix: sp.csr_array, implicit: bool
    ) -> None:
        self.names, self.users, self.items, self.implicit = tuple(names), users, items, implicit
        self.starts, self.columns = (
            np.asarray(a, np.int32) for a in (matrix.indptr, matrix.indices)
        )
        self.values = matrix.data

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def matrix(self) -> sp.csr_array:
        """The values, users by items."""
        shape = len(self.users), len(self.items)
        return sp.csr_array((self.values, self.columns, self.starts), shape)

    @cached_property
    def scale(self) -> Scale:
        """The mean, standard deviation and range of the values."""
        low, high = float(self.values.min()), float(self.values.max())
        return Scale(
            float(self.values.mean()), float(self.values.std()) if high > low else 1.0, low, high
        )

    @cached_property
    def standardized(self) -> sp.csr_array:
        """The matrix in standard deviations from the mean."""
        return with_values(self.matrix, self.scale.standardized(self.values))

    @property
    def has_values(self) -> bool:
        """Whether the table had more than a user and an item in each row."""
        return self.layout.rating != "" or bool(self.layout.matrix)

    def with_user(self, label: str, items: np.ndarray, values: np.ndarray) -> "Ratings":
        """Return a copy with one more user, on the same scale."""
        row = sp.csr_array((values, items, [0, len(items)]), (1, len(self.items)))
        users = Ids([*self.users.labels, label], self.users.numeric)
        more = Ratings(self.names, users, self.items, sp.vstack([self.matrix, row]), self.implicit)
        more.scale = self.scale
        return more

    def to_table(self) -> Table:
        """Return a row per pair, with categorical ids as features and the value as the target."""
        ids = [
            DiscreteVariable(n, s.labels)
            for n, s in zip(self.names, (self.users, self.items), strict=False)
        ]
        pairs = np.empty((len(self), 2))
        pairs[:, 0], pairs[:, 1] = rows_of(self.matrix), self.columns
        table = Table.from_numpy(
            Domain(ids, ContinuousVariable(self.names[2])), pairs, self.values.copy()
        )
        table.name = "Ratings"
        return table


class _Entries(NamedTuple):
    names: tuple[str, str, str]
    users: Ids
    items: Ids
    rows: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    are_counts: bool = False


def read_ratings(
    data: Table,
    layout: Layout = Layout(),  # noqa: B008
    implicit: bool | None = None,
    progress_callback: Progress = silent,
) -> Ratings:
    """Read (user, item, rating) rows, or a matrix, guessing what `layout` leaves open.

    Values are ratings, or counts if `implicit`; None guesses. Where a pair occurs twice, its
    ratings are averaged and its counts added.
    """
    if not len(data):
        raise InputError("The data has no rows.")
    layout, notes = guess_layout(data, layout), list[str]()
    entries = (_read_matrix if layout.matrix else _read_rows)(data, layout, notes)
    progress_callback(0.5)
    if len(entries.values) > MAX_RATINGS:
        raise InputError(f"The limit is {MAX_RATINGS:,} ratings. Take a sample of the users.")
    if len(entries.values) and implicit is None:
        implicit = entries.are_counts or _look_like_counts(entries.names[2], entries.values, data)
    if implicit and (n_empty := int((entries.values <= 0).sum())):
        notes.append(f"Left out: {counted(n_empty, 'count')} of 0 or less.")
        entries = _compacted(entries, entries.values > 0)
    if not len(entries.values):
        raise InputError("No row has a user, an item and a value. Check the choice of columns.")
    cells = entries.rows.astype(np.int32), entries.columns.astype(np.int32)
    shape = len(entries.users), len(entries.items)
    matrix = sp.csr_array((entries.values, cells), shape)
    progress_callback(0.9)
    if n_repeats := len(entries.values) - matrix.nnz:
        rule = "counts were added" if implicit else "ratings were averaged"
        notes.append(f"Merged: {counted(n_repeats, 'repeat')} of a user and item. Their {rule}.")
        if not implicit:
            matrix.data /= sp.csr_array((np.ones(len(entries.values)), cells), shape).data
    ratings = Ratings(entries.names, entries.users, entries.items, matrix, bool(implicit))
    ratings.notes, ratings.layout = notes, layout
    return ratings


def _read_rows(data: Table, layout: Layout, notes: list[str]) -> _Entries:
    user, item, rating = layout[:3]
    if not user or not item:
        raise InputError(
            "The data needs a column of users and a column of items, or a row for each user and a "
            "numeric column for each item."
        )
    if len({user, item, rating}) < 3:
        raise InputError("The user, item and rating must be three different columns.")
    (rows, users), (columns, items) = (read_ids(data, id_column(data, n)) for n in (user, item))
    values = _numbers(data, named(data.domain, rating)) if rating else np.ones(len(data))
    name = rating or next(n for n in ("count", "counts", "times") if n not in (user, item))
    entries = _Entries((user, item, name), users, items, rows, columns, values, not rating)
    usable = (rows >= 0) & (columns >= 0) & np.isfinite(values)
    if usable.all():
        return entries
    notes.append(f"Left out: {counted((~usable).sum(), 'row')} with no user, item or {name}.")
    return _compacted(entries, usable)


def _read_matrix(data: Table, layout: Layout, notes: list[str]) -> _Entries:
    if layout.user:
        codes, users = read_ids(data, named(data.domain, layout.user))
    else:
        codes, users = np.arange(len(data)), Ids([str(n + 1) for n in range(len(data))], True)
    pool = data.domain.attributes if data.is_sparse() else all_columns(data.domain)
    others = [column for column in pool if column.name != layout.user]
    metas = {column.name for column in data.domain.metas}
    items = [
        c for c in others if holds_numbers(data, c) and not (c.is_continuous and c.name in metas)
    ]
    if no_items := describing_users(data, items):
        items = [column for column in items if column not in no_items]
    if not items:
        raise InputError("A matrix needs a numeric column for each item. Change the layout.")
    labels = Ids([item.name for item in items])
    if unused := sorted({column.name for column in others} - set(labels.labels)):
        notes.append(f"Not taken as items: {listed(unused, 3)}.")
    if data.is_sparse():
        cells = sp.coo_array(data.X.tocsc()[:, [data.domain.index(item.name) for item in items]])
        rows, columns, values = cells.row, cells.col, cells.data.astype(float)
        known = np.isfinite(values) & (values != 0)
    else:
        block = np.column_stack([_numbers(data, item) for item in items])
        filled = np.isfinite(block)
        if filled.all() and block.min() == 0:
            filled = block != 0
            zeros = counted((~filled).sum(), "zero")
            notes.append(f"Taken as gaps, since the matrix has no empty cell: {zeros}.")
        (rows, columns), values = np.nonzero(filled), block[filled]
        known = np.ones(len(values), bool)
    if n_nameless := int((codes < 0).sum()):
        notes.append(f"Left out: {counted(n_nameless, 'row')} with no user.")
    user = layout.user if layout.user and layout.user not in ("item", "rating") else "user"
    are_baskets = data.is_sparse() and 2 * int((values == 1).sum()) > len(values)
    names = user, "item", "rating"
    entries = _Entries(names, users, labels, codes[rows], columns, values, are_baskets)
    return _compacted(entries, known & (entries.rows >= 0))


def _compacted(entries: _Entries, kept: np.ndarray) -> _Entries:
    """Keep some entries, and only the users and items that they have."""

    def renumbered(ids: Ids, codes: np.ndarray) -> tuple[Ids, np.ndarray]:
        used = np.bincount(codes, minlength=len(ids)) > 0
        labels = [ids.labels[code] for code in np.flatnonzero(used).tolist()]
        return Ids(labels, ids.numeric), (np.cumsum(used) - 1)[codes]

    users, rows = renumbered(entries.users, entries.rows[kept])
    items, columns = renumbered(entries.items, entries.columns[kept])
    values = entries.values[kept]
    return entries._replace(users=users, items=items, rows=rows, columns=columns, values=values)


def _numbers(data: Table, variable: Variable) -> np.ndarray:
    """Return a column's numbers. A categorical one is read by its labels."""
    column = data.get_column(variable)
    if variable.is_continuous:
        return np.asarray(column, float)
    codes, labels = labels_of(variable, column)
    numbers = np.full(len(labels) + 1, np.nan)
    for code in np.unique(codes[codes >= 0]):
        try:
            numbers[code] = float(labels[code])
        except ValueError:
            raise InputError(
                f"Column '{variable.name}' should hold numbers, but it holds the text "
                f"'{labels[code]}'. Open the file with Load Data, which reads decimal commas and "
                "'n/a', rename the values to numbers with Edit Domain, or choose other columns."
            ) from None
    return numbers[codes]


def _look_like_counts(name: str, values: np.ndarray, data: Table) -> bool:
    """Counts are all alike, or are called so, or have a long tail that no rating scale has."""
    is_called = name in data.domain and suggests(data.domain[name], RATING)
    low, high = values.min(), values.max()
    if low == high:
        return bool(low > 0 and (low == 1 or not is_called))
    if not is_called and name in data.domain and suggests(data.domain[name], COUNT):
        return True
    sample = values[:: len(values) // 20_000 + 1]
    deviations = (sample - sample.mean()) / (sample.std() or 1)
    is_skewed = low >= 0 and (deviations * deviations * deviations).mean() > 2
    return bool(is_skewed and (not is_called or len(np.unique(sample)) > 20))
