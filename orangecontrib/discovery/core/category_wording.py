"""How a column's category is written as a condition or an item."""

from collections.abc import Sequence

_OPPOSITE = {"< ": "≥ ", "≥ ": "< "}


def is_category(name: str, label: str) -> str:
    """Say that a column has a label. Discretize's outer intervals bring their own sign.

    >>> is_category("sex", "F"), is_category("age", "< 40")
    ('sex = F', 'age < 40')
    """
    return f"{name} {label}" if label[:2] in _OPPOSITE else f"{name} = {label}"


def is_not_category(name: str, label: str, labels: Sequence[str], sign: str) -> str:
    """Say that a column has another of its `labels`.

    >>> is_not_category("age", "< 40", ["< 40", "40 - 60", "≥ 60"], "≠")
    'age ≥ 40'
    >>> is_not_category("age", "< 60", ["< 40", "< 60", "older"], "≠")
    'age ≠ < 60'
    """
    start = label[:2]
    if start in _OPPOSITE and sum(other[:2] == start for other in labels) == 1:
        return f"{name} {_OPPOSITE[start]}{label[2:]}"
    return f"{name} {sign} {label}"
