"""Refusing arguments that a script gets wrong."""

import math
from collections.abc import Sequence
from numbers import Integral, Real

from ..core.errors import InputError
from ..core.wording import listed


def check_choice(name: str, value: object, choices: Sequence[str]) -> None:
    """Refuse a value that is not one of the choices."""
    if value not in choices:
        raise InputError(f"{name} must be one of {listed(choices)}, not '{value}'.")


def check_count(name: str, value: object, high: float = math.inf) -> None:
    """Refuse anything but a whole number from 1 to `high`."""
    if not (isinstance(value, Integral) and 1 <= int(value) <= high):
        limit = f"to {high:,}" if high < math.inf else "up"
        raise InputError(f"{name} must be a whole number from 1 {limit}, not {value!r}.")


def check_amount(name: str, value: object, zero: bool = True) -> None:
    """Refuse anything but a positive number, or 0 if that is allowed."""
    if not (isinstance(value, Real) and (0 < float(value) < math.inf or (zero and value == 0))):
        raise InputError(f"{name} must be {'0 or more' if zero else 'above 0'}, not {value!r}.")
