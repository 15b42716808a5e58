"""Dates and times as people write them. Each is respelled as ISO 8601, which pandas then parses.

`strptime` formats would not do: their month names follow the locale, which Qt sets.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {"sept": 9} | {
    spelling: n for n, name in enumerate(_MONTHS.split(), 1) for spelling in (name, name[:3])
}
_TIME = (
    r"(?P<hour>\d\d?):(?P<rest>\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?P<half>[ap]\.?m\.?)? ?"
    r"(?:z|(?:utc|gmt)?(?:(?P<sign>[-+])(?P<ahead>\d\d?)(?::?(?P<minutes>\d\d))?)?)"
)
_CLOCK = re.compile(_TIME, re.IGNORECASE)
_SPELLINGS = [
    re.compile(rf"{date}(?:(?:t|,? +){_TIME})?", re.IGNORECASE)
    for date in (
        r"(?P<year>\d{4})(?P<s>[-/.]) ?(?P<month>\d\d?)(?P=s) ?(?P<day>\d\d?)\.?",
        r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])",
        r"(?P<first>\d\d?)(?P<s>[-/.]) ?(?P<second>\d\d?)(?P=s) ?(?P<year>\d{4}|\d\d)\.?",
        r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?[- /]?(?P<month>[a-z]{3,9})\.?,?[- /]?"
        r"(?P<year>\d{4}|\d\d)",
        r"(?:[a-z]+day, )?(?P<month>[a-z]{3,9})\.? "
        r"(?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?")
#: As in Excel, the year 29 is 2029 and 30 is 1930.
CENTURY_TURN = 30
_SERIAL_OF_1970, _DAY = 25569, 86400


class Dates(NamedTuple):
    """Texts as seconds since 1970, read day first and month first. NaN where that is impossible."""

    day_first: np.ndarray
    month_first: np.ndarray
    has_date: bool
    has_time: bool
    short_years: bool

    @property
    def orders(self) -> set[bool]:
        """The values of `day_first` that some text can only be read with."""
        day, month = np.isnan(self.day_first), np.isnan(self.month_first)
        return {o for o, only in ((True, month & ~day), (False, day & ~month)) if only.any()}

    @property
    def ambiguous(self) -> np.ndarray:
        """The indices of the texts, such as 03/04/2020, that are two different dates."""
        return np.flatnonzero(np.abs(self.day_first - self.month_first) > 0)


def is_date(text: str) -> bool:
    """Tell whether a text is spelled like a date or a time."""
    return _parts(text) is not None


def parse_dates(texts: Sequence[str]) -> Dates:
    """Read texts both ways. A time with an offset is converted to UTC.

    >>> dates = parse_dates(["2 Jan 1970", "13/1/1970"])
    >>> dates.orders, (dates.day_first / 86400).tolist()
    ({True}, [1.0, 12.0])
    """
    if all(map(_ISO.fullmatch, texts)):
        seconds = _seconds(texts)
        return Dates(seconds, seconds, True, bool((seconds % _DAY > 0).any()), False)
    parts = [_parts(text) for text in texts]
    found = [part for part in parts if part]
    has_date = any("year" in part for part in found)
    if has_date:  # among dates, a bare time is not a moment in 1970
        parts = [part if part and "year" in part else None for part in parts]
    day_first = month_first = _seconds([_as_iso(part, "first", "second") for part in parts])
    if any("first" in part for part in found):
        month_first = _seconds([_as_iso(part, "second", "first") for part in parts])
    has_time = not has_date or bool((np.fmax(day_first, month_first) % _DAY > 0).any())
    short_years = any(len(part.get("year", "")) == 2 for part in found)
    return Dates(day_first, month_first, has_date, has_time, short_years)


def numbers_as_dates(numbers: np.ndarray) -> np.ndarray:
    """Return seconds for years, a spreadsheet's day numbers, YYYYMMDD or Unix time, by size."""
    low, high = np.nanmin(numbers, initial=np.inf), np.nanmax(numbers, initial=0)
    if low >= 1000 and high <= 2200:
        return _seconds([f"{number:.0f}" for number in numbers])
    if high < 100_000:
        return (numbers - _SERIAL_OF_1970) * _DAY
    if low >= 1800_00_00 and high < 2200_00_00:
        return _seconds([f"{number:.0f}" for number in numbers])
    return numbers / 1000 if low > 1e11 else numbers


def _parts(text: str) -> dict[str, str] | None:
    for spelling in (*_SPELLINGS, _CLOCK):
        if match := spelling.fullmatch(text):
            parts = match.groupdict("")
            if parts.get("month", "").isalpha():
                if parts["month"].lower() not in _MONTH_NUMBERS:
                    return None
                parts["month"] = str(_MONTH_NUMBERS[parts["month"].lower()])
            return parts
    return None


def _as_iso(parts: dict[str, str] | None, day_key: str, month_key: str) -> str:
    if parts is None:
        return ""
    year = parts.get("year", "1970")
    if len(year) == 2:
        year = ("20" if int(year) < CENTURY_TURN else "19") + year
    month, day = (
        parts.get(a, parts.get(b, "1")) for a, b in (("month", month_key), ("day", day_key))
    )
    date = f"{year}-{month:0>2}-{day:0>2}"
    if not parts["hour"]:
        return date
    hour = int(parts["hour"])
    if parts["half"] and hour <= 12:
        hour = hour % 12 + 12 * (parts["half"][0] in "pP")
    zone = f"{parts['sign'] or '+'}{parts['ahead']:0>2}:{parts['minutes']:0>2}"
    return f"{date}T{hour:02}:{parts['rest'].replace(',', '.')}{zone}"


def _seconds(texts: Sequence[str]) -> np.ndarray:
    moments = pd.to_datetime(list(texts), format="ISO8601", errors="coerce", utc=True)
    microseconds = moments.tz_localize(None).to_numpy("datetime64[us]")
    seconds = (microseconds - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    for n in np.flatnonzero(np.isnan(seconds)):  # pandas 2 knows only the years 1678 to 2261
        if _ISO.fullmatch(texts[n]):
            with suppress(ValueError):
                seconds[n] = datetime.fromisoformat(texts[n]).replace(tzinfo=UTC).timestamp()
    return seconds
