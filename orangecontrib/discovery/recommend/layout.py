"""Guessing how a table holds its ratings: in which columns, and as rows or as a matrix."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import Table, Variable

from ..core import column_names as names
from ..core.column_names import stems, suggests, words_of
from ..core.columns import all_columns, labels_of

USER = [*names.PERSON, *stems("viewer reader listener reviewer rater критик зрител uid. uid")]
ITEM = [*names.ITEM, *stems("lecturer course song track album game joke isbn asin iid. фильм")]
RATING = stems("rating rate. score stars. grade mark. vote liked. ocjen ocen оценк рейтинг балл")
COUNT = [*names.QUANTITY, *stems("play listen click view. views. visits. purchases. weight. freq")]
_NO_RATING = [*names.TIME, *names.IDENTIFIER, *stems("price cost total amount age. cijen cena цен")]
_RATING_NAMES = stems(
    "rating ratings score stars grade mark vote like liked likes opinion ocjena ocena оценка"
)
_NUMBER = re.compile(r"\s*[-+]?\d*[.,]?\d+\s*")
_SAMPLE = 2000  # rows that a guess looks at


class Layout(NamedTuple):
    """Columns by name. None is to be guessed, and "" is no column.

    A `matrix` has a row for each user, named in `user`, and a column for each item.
    """

    user: str | None = None
    item: str | None = None
    rating: str | None = None
    matrix: bool | None = None


def guess_layout(data: Table, given: Layout = Layout()) -> Layout:  # noqa: B008
    """Fill in what was not given."""
    sample, columns = data[:_SAMPLE], all_columns(data.domain)
    matrix = given.matrix
    if matrix is None:
        matrix = not given.item and not given.rating and _is_matrix(sample, given.user)
    if not matrix:
        return _guess_rows(sample, columns, given)
    if given.user is not None:
        return Layout(given.user, "", "", True)
    column = _label_column(sample)
    return Layout("" if column is None else column.name, "", "", True)


def holds_numbers(data: Table, variable: Variable) -> bool:
    """Tell if most of a column's values are written as numbers, with a point or a comma."""
    if variable.is_continuous:
        return not variable.is_time
    codes, labels = labels_of(variable, data.get_column(variable)[:_SAMPLE])
    used = np.unique(codes[codes >= 0])
    return 2 * sum(bool(_NUMBER.fullmatch(labels[code])) for code in used) >= max(len(used), 1)


def describing_users(data: Table, columns: Sequence[Variable]) -> list[Variable]:
    """Return a matrix's columns, such as age, that are named as no rating and are off the scale."""
    numeric = [column for column in columns if column.is_continuous]
    suspects = [column for column in numeric if suggests(column, _NO_RATING)]
    if not suspects or len(suspects) == len(numeric) or data.is_sparse():
        return []
    others = [data.get_column(column) for column in numeric if column not in suspects]
    top = np.fmax.reduce([np.fmax.reduce(values) for values in others])
    return [column for column in suspects if (data.get_column(column) > top).mean() > 0.5]


def _guess_rows(sample: Table, columns: Sequence[Variable], given: Layout) -> Layout:
    free = [column for column in columns if column.name not in given[:3] and not column.is_time]

    def take(choice: str | None, candidates: Sequence[Variable]) -> str | None:
        if choice is not None or not candidates:
            return choice
        free.remove(candidates[0])
        return candidates[0].name

    def called(*kinds: Sequence[str]) -> list[Variable]:
        found = [column for kind in kinds for column in free if suggests(column, kind)]
        plain = tuple(stem for kind in (*kinds, USER, names.IDENTIFIER) for stem in kind)

        def doubt(column: Variable) -> tuple[bool, int]:
            """`user` goes before `user_age`, and `rating` before `rating_count`."""
            n_others = sum(not f"{word}.".startswith(plain) for word in words_of(column.name))
            return not suggests(column, names.IDENTIFIER), n_others

        return sorted(found, key=doubt)

    def numeric(candidates: Sequence[Variable]) -> list[Variable]:
        plain = [c for c in candidates if c in free and not suggests(c, names.IDENTIFIER)]
        return [column for column in plain if holds_numbers(sample, column)]

    targets = [
        c for c in sample.domain.class_vars if c.is_continuous or not suggests(c, USER + ITEM)
    ]
    rating = take(given.rating, numeric([*targets, *called(RATING), *called(COUNT)]))
    # Ratings in words are refused later. As purchases, every "no" would count as a "yes".
    rating = take(rating, [c for c in free if c.name.casefold() in _RATING_NAMES])
    user = take(given.user, called(USER) or called(names.RECEIPT))
    item = take(given.item, called(ITEM))
    if n_unnamed := (user is None) + (item is None):
        # Columns of labels before columns of numbers, but the user's before the item's.
        likeliest = sorted(free, key=lambda column: holds_numbers(sample, column))[:n_unnamed]
        user = take(user, [column for column in free if column in likeliest])
        item = take(item, [column for column in free if column in likeliest])
    rest = [c for c in numeric(free[:20]) if not suggests(c, _NO_RATING + USER + ITEM)]
    rating = take(rating, [column for column in rest if not _is_timestamp(sample, column)])
    return Layout(user or "", item or "", rating or "", False)


def _is_matrix(sample: Table, user: str | None) -> bool:
    features, columns = sample.domain.attributes, all_columns(sample.domain)
    if sample.is_sparse():
        return len(features) > 4 or not all(
            any(suggests(c, kind) for c in features) for kind in (USER, ITEM)
        )
    label = sample.domain[user] if user and user in sample.domain else _label_column(sample)
    others = [column for column in columns[:50] if column is not label]
    numbers = [column for column in others if holds_numbers(sample, column)]
    items = [column for column in others if suggests(column, ITEM)]
    if len(items) == 1 and len(others) <= 3 and any(suggests(c, RATING + COUNT) for c in others):
        return False
    if len(numbers) < 2 or (len(items) == 1 and items[0] not in numbers):
        return False
    if label is not None and _is_unique(sample, label):
        return not any(suggests(column, names.IDENTIFIER) for column in items)
    if label is not None or len(numbers) < len(others):
        return False
    # Only numbers: ids have no gaps, and a matrix's columns share one small scale.
    first = [sample.get_column(column).astype(object) for column in numbers[:2]]
    has_gaps = max(pd.isna(values).mean() for values in first) > 0.1 if len(sample) else False
    is_one_scale = len(features) > 3 and bool((np.abs(np.nan_to_num(sample.X)) <= 10).all())
    is_named = any(suggests(column, USER) for column in columns[:5]) and len(items) == 1
    return not is_named and (has_gaps or is_one_scale or len(numbers) > 6)


def _label_column(sample: Table) -> Variable | None:
    """Return the column that would name a matrix's users."""
    columns = [*sample.domain.metas[:20], *sample.domain.variables[:2]]
    texts = [c for c in columns if not c.is_time and not holds_numbers(sample, c)]
    first = [*sample.domain.metas[:20], *sample.domain.attributes[:1]]
    called = [c for c in first if suggests(c, USER + names.RECEIPT + names.IDENTIFIER)]
    ordered = [*called, *sorted(texts, key=lambda column: not _is_unique(sample, column))]
    if not ordered and first and len(sample) > 10 and _is_unique(sample, first[0]):
        values = sample.get_column(first[0])
        return first[0] if not first[0].is_continuous or not (values % 1).any() else None
    return ordered[0] if ordered else None


def _is_unique(sample: Table, variable: Variable) -> bool:
    """Tell if hardly a label repeats: two users of a matrix may share a name."""
    codes = labels_of(variable, sample.get_column(variable))[0]
    return len(np.unique(codes[codes >= 0])) >= 0.8 * (codes >= 0).sum()


def _is_timestamp(sample: Table, variable: Variable) -> bool:
    return variable.is_continuous and bool((sample.get_column(variable) > 1e7).all())
