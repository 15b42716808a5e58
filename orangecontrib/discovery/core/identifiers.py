"""Telling a numeric id, as Orange's File widget leaves it among the features, from a measure."""

import numpy as np
from Orange.data import Table, Variable

from .column_names import names_an_id
from .columns import values_of
from .wording import listed

_FEW_ROWS = 6


def numbers_the_rows(data: Table, variable: Variable) -> bool:
    """Tell if a column is named as an id and has another whole number in each row.

    In a file that is sorted by class, such a column gives the class away.
    """
    if len(data) <= _FEW_ROWS or not variable.is_continuous or not names_an_id(variable.name):
        return False
    values = values_of(data, variable)
    return bool((values == values.round()).all()) and len(np.unique(values)) == len(values)


def ids_note(ids: list[Variable]) -> list[str]:
    """Return the sentence about the ids that were left out, if any were."""
    names = [variable.name for variable in ids]
    return [f"Left out as identifiers, which only name the rows: {listed(names)}."] if ids else []
