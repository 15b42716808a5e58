"""Numbers and lists as they are written in messages and tables."""

import math
from collections.abc import Sequence

import numpy as np


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun.

    >>> counted(1, "row"), counted(1200, "class", "classes")
    ('1 row', '1,200 classes')
    """
    return f"{amount(count)} {noun if count == 1 else plural or noun + 's'}"


def amount(count: float) -> str:
    """Return a count of rows, which has decimals if the rows are weighted."""
    return f"{round(count):,}" if abs(count - round(count)) < 1e-9 else figure(count)


def figure(value: float, digits: int = 3) -> str:
    """Return a measured value to a few significant digits, or nothing if it is unknown.

    >>> figure(0.14002), figure(15234.7), figure(float("nan"))
    ('0.140', '15,235', '')
    """
    if math.isnan(value):
        return ""
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(abs(value)))
    if not -5 <= magnitude < 12:
        return f"{value:.{digits - 1}e}"
    return f"{value:,.{max(0, digits - 1 - magnitude)}f}"


def exact(value: float) -> str:
    """Return the shortest text that reads back as exactly this number.

    >>> exact(15000.0), exact(0.1)
    ('15000', '0.1')
    """
    if value != 0 and not 1e-6 <= abs(value) < 1e15:
        return repr(float(value))
    return np.format_float_positional(value + 0.0, trim="-")


def percent(share: float) -> str:
    """Return a share as a percentage that is 0% or 100% only if it truly is."""
    if math.isnan(share):
        return ""
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.9995 <= share < 1 - 1e-12:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.9995 or share > 1.0005 else f"{share:.0%}"


def p_value(p: float) -> str:
    """Return a p-value to three decimals."""
    if math.isnan(p):
        return ""
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def listed(names: Sequence[str], limit: int = 5) -> str:
    """Return quoted names, cut at a limit.

    >>> listed(["a", "b", "c"], limit=2)
    "'a', 'b' and 1 more"
    """
    text = ", ".join(f"'{name}'" for name in names[:limit])
    return text if len(names) <= limit else f"{text} and {len(names) - limit:,} more"
