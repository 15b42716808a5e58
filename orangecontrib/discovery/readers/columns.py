"""From a column's texts to a variable and its values."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from Orange.data import (
    ContinuousVariable,
    DiscreteVariable,
    StringVariable,
    TimeVariable,
    Variable,
)

from ..core.column_names import names_an_id
from ..core.wording import counted, exact
from . import words
from .dates import CENTURY_TURN, Dates, is_date, numbers_as_dates, parse_dates
from .grid import Cells
from .header import Declared, is_value
from .numbers import Numbers, decimals_of, is_number, parse_numbers
from .options import Note, Options, quoted
from .spellings import in_natural_order, settle_case

MAX_CATEGORIES = 100
#: Leading zeros, more digits than a float holds, a telephone number, or 12E3, which no program
#: writes for 12000.
_CODE = re.compile(r"0\d+|\d{16,}|\+\d{8,}|\d\d+[Ee]\d+")
#: A number with a fraction or thousands marks. Programs that hold ids as floats add .0 to them.
_FORMATTED = re.compile(r"(?!\d+\.0$)[-+]?\d*([., ]\d+)+([Ee][-+]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+")
_SAMPLE = 100


class Column:
    """A column on its way to a variable: `labels` are its known texts, and `codes` -1 if unknown.

    The decimal mark and the order of day and month are settled for all columns together, between
    making a column and calling `convert`.
    """

    def __init__(self, declared: Declared, cells: Cells, options: Options) -> None:
        self.name, self._declared, self._options = declared.name, declared, options
        self.notes: list[Note] = []
        self.codes, self.labels = cells
        self._counts = np.bincount(self.codes, minlength=len(self.labels))
        self.is_id = False
        #: The order in which dates were read, if they could have been in either.
        self.day_first: bool | None = None
        chosen = options.types.get(self.name, declared.type)
        self.unknown_marks = self._drop_unknown(chosen)
        self.type = chosen or self._guess_type()

    def _relabel(self, new: Sequence[str]) -> None:
        """Replace each label by its entry in `new`, where "" is unknown."""
        index = {"": -1}
        targets = np.array([index.setdefault(label, len(index) - 1) for label in new] + [-1])
        self.codes, self.labels = targets[self.codes], list(index)[1:]
        self._counts = np.bincount(targets[:-1] + 1, self._counts, len(index))[1:]

    def _drop_unknown(self, chosen: str | None) -> list[str]:
        """Make the marks of an unknown value unknown, and return those that were found."""
        given = self._options.unknown
        if given is not None:
            lowered = {mark.casefold() for mark in given}
            marks = {label for label in self.labels if label.casefold() in lowered}
        elif self._declared.unknown is not None and chosen not in ("numeric", "time"):
            marks = set(self._declared.unknown).intersection(self.labels)
        else:
            marks = {label for label in self.labels if len(label) < 10 and words.is_blank(label)}
            rest = [label for label in self.labels[:_SAMPLE] if label not in marks]
            if chosen not in ("numeric", "time") and not all(map(is_value, rest or ["x"])):
                marks = {mark for mark in marks if mark.casefold() not in words.NO_NUMBER}
                marks -= words.DASHES if {"+", "++", "+++"}.intersection(rest) else set()
                if not words.ELEMENTS.isdisjoint(rest):
                    marks.discard("Na")
                if words.names_a_place(self.name) and all(len(label) == 2 for label in rest):
                    marks.discard("NA")
        marks -= {"", *self._declared.values}
        if marks or "" in self.labels:
            self._relabel(["" if label in marks else label for label in self.labels])
        return sorted(marks)

    @cached_property
    def numbers(self) -> Numbers:
        """The labels as numbers."""
        return parse_numbers(self.labels)

    @cached_property
    def dates(self) -> Dates:
        """The labels as dates."""
        return parse_dates(self.labels)

    def _note(self, topic: str, text: str, doubt: bool = True) -> None:
        self.notes.append(Note(f"Column '{self.name}' {text}", doubt, topic, (self.name,)))

    def _examples(self, chosen: np.ndarray) -> str:
        return quoted([self.labels[n] for n in np.flatnonzero(chosen)])

    # Guessing the type

    def _guess_type(self) -> str:
        if not self.labels:
            return "numeric"
        sample = self.labels[:_SAMPLE]
        named_id = names_an_id(self.name)
        if 2 * sum(map(is_number, sample)) >= len(sample):
            if self._are_ids(named_id):
                self.is_id = True
            elif (type_ := self._type_of_numbers()) is not None:
                return type_
        elif 2 * sum(map(is_date, sample)) >= len(sample):
            dates = self.dates
            valid = ~np.isnan(dates.month_first if dates.orders == {False} else dates.day_first)
            if valid.all() and (dates.has_date or not named_id):
                return "time"
            if len(dates.orders) == 2:
                self._note(
                    "mixed dates", "has dates both day first and month first: kept as written."
                )
            else:
                self._note_misfits(valid, "dates", "Time")
        self.is_id |= named_id
        n_known, n_distinct = self._counts.sum(), len(self.labels)
        if self.is_id:
            return "categorical" if n_distinct <= 0.9 * n_known else "text"
        if n_distinct > MAX_CATEGORIES or sum(map(len, self.labels)) > 60 * n_distinct:
            return "text"
        if all(len(label) <= 2 or label.casefold() in words.YES_NO for label in self.labels):
            return "categorical"
        few = n_distinct < n_known and n_distinct <= max(10, n_known / 2)
        return "categorical" if few else "text"

    def _are_ids(self, named_id: bool) -> bool:
        odd = [x for x in self.labels if not x.isdecimal() or x[0] == "0" or len(x) > 15]
        if named_id:  # even 250.0 and 250.00 are two codes
            return not any(map(_GROUPED.fullmatch, odd))
        return any(map(_CODE.fullmatch, odd)) and not any(map(_FORMATTED.fullmatch, odd))

    def _are_compact_dates(self) -> bool:
        return all(re.fullmatch(r"(19|20)\d\d[01]\d[0-3]\d", label) for label in self.labels)

    def _type_of_numbers(self) -> str | None:
        numbers = self.numbers
        if not numbers.valid.all():
            self._note_misfits(numbers.valid, "numbers", "Numeric")
            return None
        if len(numbers.units) > 1:
            units = quoted(sorted(numbers.units))
            self._note("mixed units", f"mixes the units {units}, so it was kept as written.")
            return None
        if set(self.labels) <= {"0", "1", "0.0", "1.0", "0,0", "1,0"}:
            self._declared.values = ("0", "1")
            self._relabel([label[0] for label in self.labels])
            return "categorical"
        if words.names_a_date(self.name):
            if self._are_compact_dates():
                return "time"
            if ((numbers.values(".") > 3000) & (numbers.values(".") < 60_000)).all():
                self._note(
                    "numbers that may be dates",
                    f"was read as numbers. If {quoted(self.labels[:1])} is a spreadsheet's "
                    "number for a date, set the type to Time.",
                )
        return "numeric"

    def _note_misfits(self, valid: np.ndarray, what: str, type_name: str) -> None:
        if self._counts[valid].sum() >= 0.6 * self._counts.sum():
            self._note(
                "words among numbers or dates",
                f"holds {what} except for {self._examples(~valid)}, so it was kept as written. "
                f"Correct the file, or set the type to {type_name} to make those unknown.",
            )

    # Converting

    def convert(self, decimal: str, day_first: bool, sure: bool) -> tuple[Variable, np.ndarray]:
        """Return the variable and a value per row.

        `decimal` and `day_first` are for values that this column's other values do not settle;
        `sure` tells that the decimal mark needs no mention.
        """
        variable: Variable
        if self.type == "numeric":
            values = self._unknown_if_nan(self._as_numbers(decimal, sure), "numbers")
            variable = ContinuousVariable(self.name, decimals_of(values))
        elif self.type == "time":
            variable, values = self._as_dates(decimal, day_first)
            values = self._unknown_if_nan(values, "dates")
        else:
            self._settle_case()
            if self.type == "text":
                return StringVariable(self.name), np.array([*self.labels, ""], object)[self.codes]
            declared = list(dict.fromkeys(self._declared.values))
            if self.name in self._options.merge_case:
                declared = [value for value in declared if value in self.labels]
            order = declared + in_natural_order(set(self.labels).difference(declared))
            index = {label: n for n, label in enumerate(order)}
            variable = DiscreteVariable(self.name, order)
            values = np.array([index[label] for label in self.labels], float)
        return variable, np.append(values, np.nan)[self.codes]

    def _unknown_if_nan(self, values: np.ndarray, what: str) -> np.ndarray:
        if (lost := np.isnan(values)).any():
            cells = counted(self._counts[lost].sum(), "cell")
            self._note(
                "cells made unknown",
                f"is read as {what}, which made {cells} unknown: {self._examples(lost)}.",
            )
        return values

    def _as_numbers(self, decimal: str, sure: bool) -> np.ndarray:
        numbers = self.numbers
        marks, ambiguous = numbers.marks, numbers.ambiguous
        if self._options.decimal is None and len(marks) == 1:
            (decimal,) = marks
        elif len(ambiguous) and not sure:
            label, number = self.labels[ambiguous[0]], numbers.values(decimal)[ambiguous[0]]
            self._note(
                "numbers that can be read in two ways",
                f"can be read in two ways: '{label}' was taken as {exact(number)}. "
                "If that is wrong, change the decimal mark.",
            )
        if marks - {decimal}:
            other = np.isnan(numbers.with_point if decimal == "." else numbers.with_comma)
            self._note(
                "both decimal marks",
                f"has numbers with the other decimal mark, which were read with it: "
                f"{self._examples(other & numbers.valid)}.",
            )
        if numbers.units:
            self._note(
                "units", f"is in {quoted(sorted(numbers.units))}; the sign was left out.", False
            )
        return numbers.values(decimal)

    def _as_dates(self, decimal: str, day_first: bool) -> tuple[Variable, np.ndarray]:
        if self.labels and all(map(is_number, self.labels)):
            seconds = numbers_as_dates(self.numbers.values(decimal))
            has_time = bool((seconds % 86400 > 0).any())
            return TimeVariable(self.name, have_date=1, have_time=has_time), seconds
        dates = self.dates
        given = (
            self._declared.day_first if self._options.day_first is None else self._options.day_first
        )
        if len(dates.orders) == 1:
            (day_first,) = dates.orders
        elif given is not None:
            day_first = given
        seconds = dates.day_first if day_first else dates.month_first
        if dates.orders or len(dates.ambiguous):
            self.day_first = day_first
        variable = TimeVariable(self.name, have_date=dates.has_date, have_time=dates.has_time)
        if given is None and len(dates.orders) != 1 and len(dates.ambiguous):
            first = dates.ambiguous[0]
            self._note(
                "dates that can be read in two ways",
                f"can be read in two ways: '{self.labels[first]}' was taken as "
                f"{variable.str_val(seconds[first])}, {'day' if day_first else 'month'} first. "
                "If that is wrong, change the order of dates.",
            )
        if dates.short_years:
            years = f"19{CENTURY_TURN} to 20{CENTURY_TURN - 1}"
            self._note("years of two digits", f"has years of two digits, taken as {years}.")
        return variable, seconds

    def _settle_case(self) -> None:
        # Texts that are all different are names or prose, not spellings of a category.
        are_names = len(self.labels) > max(MAX_CATEGORIES, 0.9 * self._counts.sum())
        is_settled = self._declared.values or (are_names and not self.is_id)
        if is_settled and self.name not in self._options.merge_case:
            return
        merged, notes = settle_case(self.name, self.labels, self._counts, self._options.merge_case)
        self.notes += notes
        if merged != self.labels:
            self._relabel(merged)
