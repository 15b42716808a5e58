"""Numbers as people write them: with either decimal mark, thousands marks, a currency or %."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_UNIT = r"[$€£¥₽₹%]|zł|kn|Kč|Ft|kr\.?|руб\.?|EUR|USD|GBP|CHF|PLN"
_DRESSED = re.compile(
    rf"([-+]?)(?:({_UNIT}) ?)?([-+]?[\d.,][\d.,' ’]*?(?:[eE][-+]?\d+)?) ?({_UNIT})?"
)
_WHOLE = re.compile(r"(?:-?\d+\n)*+", re.ASCII)


def _grammar(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands}' ’]\d{{3}})+"
    return re.compile(
        rf"[-+]?(?:(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    )


_GRAMMARS = _grammar(".", ","), _grammar(",", ".")
_TO_PLAIN = str.maketrans("", "", ",' ’"), str.maketrans(",", ".", ".' ’")


class Numbers(NamedTuple):
    """Texts read with a decimal point and with a decimal comma. NaN where that is impossible."""

    with_point: np.ndarray
    with_comma: np.ndarray
    units: set[str]

    @property
    def valid(self) -> np.ndarray:
        """Which texts are numbers one way or the other."""
        return ~(np.isnan(self.with_point) & np.isnan(self.with_comma))

    @property
    def marks(self) -> set[str]:
        """The decimal marks that some text can only be read with."""
        point, comma = np.isnan(self.with_point), np.isnan(self.with_comma)
        return {m for m, only in ((".", comma & ~point), (",", point & ~comma)) if only.any()}

    @property
    def ambiguous(self) -> np.ndarray:
        """The indices of the texts, such as 1.700, that are two different numbers."""
        return np.flatnonzero(np.abs(self.with_point - self.with_comma) > 0)

    def values(self, decimal: str) -> np.ndarray:
        """Return the numbers, with the other mark for those that cannot have this one."""
        first, second = self[:2] if decimal == "." else self[1::-1]
        return np.where(np.isnan(first), second, first)


def parse_numbers(texts: Sequence[str]) -> Numbers:
    """Read texts both ways.

    >>> numbers = parse_numbers(["1.700", "2,5", "1 200,50 €"])
    >>> numbers.marks, numbers.values(",").tolist()
    ({','}, [1700.0, 2.5, 1200.5])
    """
    if max(map(len, texts), default=0) < 300 and _WHOLE.fullmatch("\n".join([*texts, ""])):
        values = np.array([float(t) if "\n" not in t and t else math.nan for t in texts])
        return Numbers(values, values, set())
    units: set[str] = set()
    both = np.array([_both_ways(text, units) for text in texts]).reshape(-1, 2)
    both[np.isinf(both)] = np.nan
    return Numbers(both[:, 0], both[:, 1], units)


def is_number(text: str) -> bool:
    """Tell whether a text is a number with either decimal mark."""
    return text.isdecimal() or not all(map(math.isnan, _both_ways(text, set())))


def _both_ways(text: str, units: set[str]) -> list[float]:
    if not text.isascii() and not re.search("[²³¹⁰-₉①-⑳]", text):
        text = unicodedata.normalize("NFKC", text).replace("−", "-")
    if len(text) > 60 or not (parts := _DRESSED.fullmatch(text)):
        return [math.nan, math.nan]
    number = parts[1] + parts[3]
    both = [
        float(number.translate(plain)) if grammar.fullmatch(number) else math.nan
        for grammar, plain in zip(_GRAMMARS, _TO_PLAIN, strict=True)
    ]
    if unit := parts[2] or parts[4]:
        units.add(unit)
    return both


def is_measurement(texts: Sequence[str], decimal: str) -> bool:
    """Tell whether a column's first cells are varied, plain numbers that prove this mark."""
    column, mark = "\n".join([*texts, ""]), re.escape(decimal)
    return bool(
        len(set(texts)) > len(texts) / 4
        and re.fullmatch(rf"(?:(?:-?\d+(?:{mark}\d+)?(?:[eE][-+]?\d+)?|\?|NA|)\n)*+", column)
        and re.search(rf"{mark}(?:\d\d?|\d{{4,}})\n|(?<!\d)0{mark}", column)
    )


def decimals_of(values: np.ndarray) -> int | None:
    """Return how many decimals show these numbers whole, or None if they need over six."""
    known = values[~np.isnan(values)]
    if np.abs(known).max(initial=0) >= 1e15:
        return None
    for decimals in range(7):
        if (known.round(decimals) == known).all():
            return decimals
    return None
