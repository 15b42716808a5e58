"""Sequences of events, each a set of items, from Python lists or from rows of (who, when, what)."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from operator import iconcat
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Table

from ..core import column_names as names
from ..core.basket_columns import Column
from ..core.basket_layouts import chosen_column, from_pairs, usable_lines
from ..core.basket_reading import first_rows, item_merit, quantity_column
from ..core.baskets import Baskets
from ..core.columns import named, values_of
from ..core.errors import InputError
from ..core.wording import counted, listed

_DAY = 86_400
_VISIT = "visit"


class Roles(NamedTuple):
    """The columns' names. Without `when`, each row is an event, in the order of the rows."""

    who: str | None
    when: str | None
    what: str | None
    quantity: str | None = None


def guess_roles(data: Table) -> Roles:
    """Return the likeliest columns, by their names and types."""
    columns = first_rows(data)
    quantity = quantity_column(columns)
    columns = [column for column in columns if column is not quantity]

    def take(column: Column | None) -> str | None:
        if column is None:
            return None
        columns.remove(column)
        return column.name

    who_column = max(
        [c for c in columns if not _is_timely(c)] or columns, key=_who_merit, default=None
    )
    who = take(who_column)

    def when_merit(column: Column) -> tuple[bool, ...]:
        # A date of birth is the same throughout a sequence, and a time of day is no order of days.
        assert who_column is not None
        pairs = who_column.codes * (len(column.labels) + 1) + column.codes
        known = (who_column.codes >= 0) & (column.codes >= 0)
        changes = len(pd.unique(pairs[known])) > len(pd.unique(who_column.codes[known]))
        is_time = column.variable.is_time
        return changes, is_time and bool(column.variable.have_date), is_time, _is_timely(column)

    times = [column for column in columns if _is_timely(column) or _numbers_visits(column)]
    when = take(max(times, key=when_merit, default=None))
    if when is None and len(columns) == 2 and columns[0].variable.is_continuous:
        when = take(None if item_merit(columns[0])[0] else columns[0])
    what = take(max((c for c in columns if c.is_label), key=item_merit, default=None))
    return Roles(who, when, what, quantity.name if quantity else None)


def _is_timely(column: Column) -> bool:
    return column.variable.is_time or names.suggests(column.variable, names.TIME)


def _numbers_visits(column: Column) -> bool:
    is_numbered = column.variable.is_continuous or all(map(str.isdecimal, column.labels))
    return is_numbered and names.suggests(column.variable, [_VISIT])


def _who_merit(column: Column) -> list[bool]:
    """A visit has a sequence only if no column names the person who makes the visits."""
    variable, people = column.variable, [stem for stem in names.PERSON if stem != _VISIT]
    is_person = names.suggests(variable, people) or names.words_of(column.name) == ["id"]
    repeats = len(column.labels) < len(column.data)
    hints = [names.suggests(variable, h) for h in (names.PERSON, names.RECEIPT, names.IDENTIFIER)]
    return [
        column.is_label,
        not names.suggests(variable, names.ITEM),
        is_person and repeats,
        *hints,
    ]


def _times(data: Table, name: str) -> np.ndarray:
    try:
        return values_of(data, ContinuousVariable(name))
    except InputError as error:
        examples = listed(chosen_column(data, name, "time").labels, 3)
        raise InputError(
            f"Column '{name}' holds text, not dates or numbers: {examples}. Open the file with "
            "Load Data, which reads the usual spellings of dates, or choose another When."
        ) from error


@dataclass
class Sequences:
    """`events` are in order. Each belongs to the sequence `owners`, at the time `times`."""

    events: Baskets
    owners: np.ndarray
    times: np.ndarray
    n_sequences: int
    gap_unit: str = "events"
    sequence_of_row: np.ndarray | None = None
    notes: list[str] = field(default_factory=list)

    @classmethod
    def from_lists(cls, sequences: Iterable[Iterable[Iterable[Hashable]]]) -> "Sequences":
        """Return sequences in which an event's time is its position."""
        events: list[Iterable[Hashable]] = []
        ends = np.fromiter(map(len, accumulate(sequences, iconcat, initial=events)), np.int64)
        kinds = set(map(type, events))
        if any(issubclass(kind, str) or not issubclass(kind, Iterable) for kind in kinds):
            raise InputError("An event is a list of items: write [['a'], ['b']], not ['a', 'b'].")
        owners = np.repeat(np.arange(len(ends) - 1), np.diff(ends))
        return cls(Baskets.from_lists(events), owners, np.arange(len(events)), len(ends) - 1)

    @classmethod
    def from_table(cls, data: Table, roles: Roles | None = None) -> "Sequences":
        """Return a sequence for each `who`. Rows with the same `when` are one event."""
        roles = roles or guess_roles(data)
        who, what = (
            chosen_column(data, roles.who, "sequence"),
            chosen_column(data, roles.what, "item"),
        )
        if len({roles.who, roles.when, roles.what}) < 3:
            raise InputError("Who, When and What must be different columns.")
        unknown, unit = {who.name: who.codes < 0, what.name: what.codes < 0}, "events"
        times: np.ndarray = np.zeros(len(data))
        if roles.when is not None:
            is_date = named(data.domain, roles.when).is_time
            times = _times(data, roles.when) / (_DAY if is_date else 1)
            unknown[roles.when] = ~np.isfinite(times)
            unit = "days" if is_date else f"units of '{roles.when}'"
        notes: list[str] = []
        rows = np.flatnonzero(usable_lines(data, unknown, roles.quantity, notes))
        owners, used = pd.factorize(who.codes[rows])
        order = np.lexsort([times[rows], owners])
        rows, owners = rows[order], owners[order]
        times = times[rows] if roles.when is not None else np.arange(len(rows))
        is_first = (np.diff(owners, prepend=-1) != 0) | (np.diff(times, prepend=0) != 0)
        items, matrix = from_pairs(
            np.cumsum(is_first) - 1, what.codes[rows], is_first.sum(), what.labels
        )
        events = Baskets(items, matrix.indptr, matrix.indices)
        of_row = pd.Index(used).get_indexer(who.codes)
        return cls(events, owners[is_first], times[is_first], len(used), unit, of_row, notes)

    def __len__(self) -> int:
        return self.n_sequences

    def describe(self) -> str:
        """Say how many sequences, events and items there are."""
        sizes = ("sequence", self), ("event", self.events), ("item", self.events.items)
        return ", ".join(counted(len(things), noun) for noun, things in sizes) + "."

    def reaches(self, max_gap: float | None) -> np.ndarray:
        """Return, for each event, the first that is too late for it or in another sequence."""
        if max_gap is None:
            return np.cumsum(np.bincount(self.owners))[self.owners]
        # Complex numbers sort by their real part first. The margin is for times such as 0.1 + 0.2.
        latest = self.times + max_gap + 4 * np.spacing(np.abs(self.times) + max_gap)
        return np.searchsorted(self.owners + 1j * self.times, self.owners + 1j * latest, "right")
