"""A series as rows of its last values and a later one, split in time for an honest forecast."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from Orange.data import ContinuousVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names

from ..core import column_names as names
from ..core.columns import all_columns, labels_of, named, values_of
from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.wording import counted

MAX_CELLS = 200_000_000
_MAX_TRIED = 20  # columns tried as the group
_CLOSING = names.stems("close. closing закрыт zamkni")
_BIRTH = names.stems("birth born. dob. рожд rođen rojstv urodz")
_PERIOD = [
    *names.TIME,
    *names.stems("quarter qtr. q. season. semester hour. minute. квартал kvartal"),
]
_SUBJECT = names.stems(
    "patient. subject. participant. person. student. user. пациент. pacijent. pacjent."
)


class Roles(NamedTuple):
    """Without a time the rows are in order, and without a group they are one series."""

    value: Variable | None
    time: Variable | None
    group: Variable | None


def guess_time(data: Table) -> Variable | None:
    """Return a column of dates, or else the number named as a time that has the most values."""
    numeric = [column for column in all_columns(data.domain) if column.is_continuous]
    if dates := [column for column in numeric if column.is_time]:
        return min(dates, key=lambda column: names.suggests(column, _BIRTH))
    times = [c for c in numeric if names.suggests(c, [*names.TIME, "t."]) and len(numeric) > 1]
    head = data[:10_000]
    times = [column for column in times if not _is_duration(column, head.get_column(column))]
    return max(times, key=lambda c: len(pd.unique(head.get_column(c))), default=None)


def _is_duration(column: Variable, values: np.ndarray) -> bool:
    """A measure such as "sleep time" has fractions and goes up and down from row to row."""
    values = values[np.isfinite(values)]
    if f"{names.words_of(column.name)[0]}.".startswith((*names.TIME, "t.")):
        return False
    return bool((values % 1).any()) and len(values) > 1 and 0.3 < (np.diff(values) > 0).mean() < 0.7


def guess_value(data: Table, time: Variable | None) -> Variable | None:
    """Return the numeric target, or else a closing price, or else the last number."""
    domain = data.domain
    columns = (*domain.class_vars, *domain.attributes[::-1], *domain.metas)

    def merit(column: Variable) -> tuple[bool, bool, bool]:
        is_plain = not column.is_time and not names.suggests(column, names.IDENTIFIER)
        return column in domain.class_vars, is_plain, names.suggests(column, _CLOSING)

    return max((c for c in columns if c.is_continuous and c != time), key=merit, default=None)


def guess_group(data: Table, time: Variable | None, value: Variable | None) -> Variable | None:
    """If times repeat, return the column with the fewest values within which they do not.

    Otherwise return a column that names patients or other subjects, whose series must not mix.
    """
    head = data[:20_000]
    others = [column for column in all_columns(data.domain) if column not in (time, value)]
    if time is None:
        return _subjects(head, others)
    moments = pd.factorize(head.get_column(time))[0]
    known = moments >= 0
    if pd.Index(moments[known]).is_unique:
        return _subjects(head, others)
    found = {}
    # With years as the groups of months, a model would learn from later years than it is tested on.
    others = [c for c in others if not c.is_time and not names.suggests(c, _PERIOD)]
    for column in sorted(others, key=lambda column: column.is_continuous)[:_MAX_TRIED]:
        codes, labels = pd.factorize(head.get_column(column)[known])
        pairs = pd.Index((codes * len(head) + moments[known])[codes >= 0])
        if pairs.is_unique and 0 < 2 * len(labels) <= len(pairs):
            found[column] = len(labels)
    return min(found, key=found.__getitem__, default=None)


def _subjects(data: Table, columns: list[Variable]) -> Variable | None:
    for column in columns:
        first, *rest = (f"{word}." for word in names.words_of(column.name))
        if first in _SUBJECT and set(rest) <= {*names.IDENTIFIER, "name."}:
            n_subjects = len(pd.factorize(data.get_column(column))[1])
            if 1 < n_subjects <= len(data) / 2:
                return column
    return None


@dataclass
class Lagged:
    """The two tables, and the errors of "same as the last value" on the test rows.

    `values`, `times` and `groups` are the series, by group and then by time. The test rows are
    forecasts made at the time `split` or later.
    """

    training: Table
    test: Table
    rmse: float
    mae: float
    roles: Roles
    values: np.ndarray
    times: np.ndarray
    groups: np.ndarray
    split: float
    notes: list[str]
    n_long_steps: int


def lag_features(
    data: Table,
    value: str | None = None,
    time: str | None = None,
    group: str | None = None,
    n_lags: int = 10,
    horizon: int = 1,
    test_share: float = 0.25,
    progress_callback: Progress | None = None,
) -> Lagged:
    """Return rows of the last `n_lags` values, with the value `horizon` steps on as the target.

    Columns are given by name. None guesses the column, and "" stands for no time or no group.
    The last `test_share` of the rows is for testing. No training target is later than the moment
    of the first test forecast, in any group.
    """
    if n_lags < 1 or horizon < 1 or not 0 < test_share < 1:
        raise InputError("n_lags and horizon must be at least 1, and test_share between 0 and 1.")
    if len(data) * n_lags > MAX_CELLS:
        raise InputError(f"The result would have over {MAX_CELLS:,} cells. Use fewer last values.")
    progress, roles = span(progress_callback), _roles(data, value, time, group)
    rows, times, groups, notes = _in_order(data, roles)
    values = values_of(data, roles.value)[rows]
    values[np.isinf(values)] = np.nan
    progress(0.3)

    # Each row of the result is a forecast made at the place `now` of the ordered series.
    now = np.arange(n_lags - 1, len(rows) - horizon)
    now = now[groups[now - n_lags + 1] == groups[now + horizon]]
    if n_short := len(np.unique(groups)) - len(np.unique(groups[now])):
        notes.append(f"Left out as too short: {counted(n_short, 'group')}.")
    known = ~np.isnan(values[now] + values[now + horizon])
    if not known.all():
        notes.append(f"Left out: {counted((~known).sum(), 'row')} with no last value or no target.")
    now = now[known]
    now = now[np.argsort(times[now], kind="stable")]
    split = times[now[min(round(len(now) * (1 - test_share)), len(now) - 1)]] if len(now) else 0
    past, future = now[times[now + horizon] <= split], now[times[now] >= split]
    if not len(past):
        raise InputError(
            f"The series is too short to train and test on {counted(n_lags, 'last value')} and "
            f"{counted(horizon, 'step')} ahead. Lower these numbers, or check the group column."
        )
    if n_between := len(now) - len(past) - len(future):
        notes.append(f"Left out: {counted(n_between, 'row')} whose target is in the test period.")

    domain = _domain(roles, n_lags, horizon)
    windows = np.lib.stride_tricks.sliding_window_view(values, n_lags)
    metas = np.empty((len(rows), len(domain.metas)), float)
    if any(column.is_string for column in domain.metas):
        metas = metas.astype(object)
    for at, column in enumerate(domain.metas):
        metas[:, at] = data.get_column(column)[rows]

    def table(name: str, now: np.ndarray) -> Table:
        progress(0.5)
        later = now + horizon
        made = Table.from_numpy(
            domain,
            windows[now - n_lags + 1],
            values[later],
            metas[later],
            ids=data.ids[rows[later]],
        )
        made.name = name
        return made

    errors = values[future + horizon] - values[future]
    steps = np.diff(times)[np.diff(groups) == 0]
    return Lagged(
        table("Training data", past),
        table("Test data", future),
        float(np.sqrt(np.mean(errors**2))),
        float(np.abs(errors).mean()),
        roles,
        values,
        times,
        groups,
        float(split),
        notes,
        int((steps > 1.5 * np.median(steps)).sum()),
    )


def _roles(data: Table, value: str | None, time: str | None, group: str | None) -> Roles:
    series, when, who = (named(data.domain, n) if n else None for n in (value, time, group))
    if time is None and (when := guess_time(data)) == series:
        when = None
    series = series or guess_value(data, when)
    who = guess_group(data, when, series) if group is None else who
    if series is None or not series.is_continuous or not (when is None or when.is_continuous):
        raise InputError(
            "The value must be a numeric column, and the time a number or a date. If they were "
            "read as text, open the file with Load Data."
        )
    chosen = [column for column in (series, when, who) if column is not None]
    if len(set(chosen)) < len(chosen):
        raise InputError("Value, Time and Group must be different columns.")
    return Roles(series, when, who)


def _in_order(data: Table, roles: Roles) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[str]]:
    """Return the rows by group and time, their times and groups, and what was left out."""
    _, time, group = roles
    groups = np.zeros(len(data), int)
    if group is not None:
        groups = labels_of(group, data.get_column(group))[0]
    if time is not None:
        times = values_of(data, time)
    else:
        times = pd.Series(groups).groupby(groups).cumcount().to_numpy(float) + 1
    rows = np.flatnonzero(np.isfinite(times) & (groups >= 0))
    notes = []
    if n_unknown := len(data) - len(rows):
        notes.append(f"Left out: {counted(n_unknown, 'row')} with an unknown time or group.")
    rows = rows[np.lexsort([times[rows], groups[rows]])]
    times, groups = times[rows], groups[rows]
    repeated = np.flatnonzero((np.diff(times) == 0) & (np.diff(groups) == 0))
    if time is not None and len(repeated):
        raise InputError(
            f"Several rows have '{time.name}' = {time.str_val(times[repeated[0]])}, so their order "
            "is unknown. Choose the column that tells the series apart as Group, choose another "
            "time (Formula can make one of year and month), or combine the rows with Group By."
        )
    return rows, times, groups, notes


def _domain(roles: Roles, n_lags: int, horizon: int) -> Domain:
    assert roles.value is not None
    metas = [column for column in roles[1:] if column is not None]
    shifts = [*range(1 - n_lags, 1), horizon]
    wanted = [f"{roles.value.name} (t{f'{shift:+}' if shift else ''})" for shift in shifts]
    *features, target = map(ContinuousVariable, get_unique_names([m.name for m in metas], wanted))
    return Domain(features, target, metas)
