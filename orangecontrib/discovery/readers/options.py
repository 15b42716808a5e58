"""What the user can decide about a file, and what a reading reports back."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from Orange.data import Table

from ..core.basket_reading import LAYOUTS
from ..core.errors import InputError
from ..core.wording import counted, listed

KINDS = ("table", "baskets", "texts")
TYPES = ("numeric", "categorical", "time", "text")
ROLES = ("feature", "target", "meta", "weight", "skip")

_NOTES_PER_TOPIC = 4


@dataclass(frozen=True)
class Options:
    """The user's choices. What is None, or not listed, is guessed."""

    kind: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    #: Any text; " " is a run of spaces, "  " a run of two or more, and "" no separator.
    separator: str | None = None
    #: The rows of names: 0, 1, or 2 if a row of units follows the names.
    header: int | None = None
    skip_top: int | None = None
    skip_bottom: int | None = None
    decimal: str | None = None
    day_first: bool | None = None
    #: The marks of an unknown value, in place of the usual ones. An empty cell is always unknown.
    unknown: Collection[str] | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    roles: Mapping[str, str] = field(default_factory=dict)
    #: The columns in which values that differ only in letter case are one value.
    merge_case: Collection[str] = ()
    #: How a table holds baskets, and the columns that name the basket and the item.
    layout: str | None = None
    basket: str | None = None
    item: str | None = None

    def __post_init__(self) -> None:
        for name, values, allowed in (
            ("kind", [self.kind], KINDS),
            ("header", [self.header], (0, 1, 2)),
            ("layout", [self.layout], tuple(LAYOUTS)),
            ("decimal", [self.decimal], (".", ",")),
            ("types", self.types.values(), TYPES),
            ("roles", self.roles.values(), ROLES),
        ):
            if wrong := [value for value in values if value not in (None, *allowed)]:
                choices = listed([str(choice) for choice in allowed])
                raise InputError(f"'{wrong[0]}' is not a choice for {name}. Use one of {choices}.")
        if min(self.skip_top or 0, self.skip_bottom or 0) < 0:
            raise InputError("The number of rows to skip cannot be negative.")
        if isinstance(self.unknown, str) or isinstance(self.merge_case, str):
            raise InputError("Give unknown and merge_case as lists of texts.")


class Note(NamedTuple):
    """Something the user should know about a reading."""

    text: str
    #: Whether the reading may be wrong, as opposed to a report of what was tidied.
    doubt: bool = False
    #: Notes on one topic, about many columns, are summed up.
    topic: str = ""
    columns: tuple[str, ...] = ()


#: The topics of the notes on columns that `merge_case` could list, and that it does list.
CASE = "values that differ only in letter case"
MERGED = "merged values"


class ColumnReading(NamedTuple):
    """How a column of the file was read."""

    name: str
    type: str
    role: str
    examples: Sequence[str]


@dataclass
class Loaded:
    """A file's data, with every guess that was taken."""

    data: Table
    #: The value taken for each of the `Options` that applies to this file.
    taken: dict[str, Any] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)
    columns: list[ColumnReading] = field(default_factory=list)
    sheets: Sequence[str] = ()


def summed_up(notes: Sequence[Note]) -> list[Note]:
    """Return the doubts first, and one note in place of the many on one topic."""
    by_topic: dict[str, list[Note]] = defaultdict(list)
    for note in notes:
        by_topic[note.topic].append(note)
    kept = by_topic.pop("", [])
    for topic, group in by_topic.items():
        kept += group[:_NOTES_PER_TOPIC]
        if rest := group[_NOTES_PER_TOPIC:]:
            names = tuple(name for note in rest for name in note.columns)
            text = f"Also {topic} in {counted(len(names), 'more column')}: {listed(names, 20)}."
            kept.append(Note(text, any(note.doubt for note in rest), topic, names))
    return sorted(kept, key=lambda note: not note.doubt)


def quoted(texts: Sequence[str], limit: int = 3) -> str:
    """Return users' texts for a message, each cut to a readable length."""
    return listed([text if len(text) <= 50 else text[:50] + "…" for text in texts], limit)


def rows_named(numbers: Sequence[int]) -> str:
    """Return row numbers for a message.

    >>> rows_named([4]), rows_named([4, 7, 8, 9])
    ('row 4', '4 rows (4, 7, 8, …)')
    """
    if len(numbers) == 1:
        return f"row {numbers[0]}"
    return f"{len(numbers):,} rows ({', '.join(map(str, numbers[:3]))}{', …' * (len(numbers) > 3)})"
