"""The words that mean something in a cell or a column's name. All are in lower case."""

import re

from ..core.column_names import words_of


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


UNKNOWN = _set_of(
    "? ?? na n/a n.a. n.a n/d nan null <na> (null) \\n missing unknown "
    "#n/a #na #div/0! #value! #ref! #name? #num! #null! #nv #н/д н/д"
)
#: Unknown unless the column has a plus as well, as test results do.
DASHES = _set_of("- -- --- – — . .. ...")
#: Unknown among numbers and dates, but values among words.
NO_NUMBER = _set_of("none nil nat nd n.d. ~ * inf +inf -inf infinity -infinity ∞")

YES_NO = _set_of(
    "yes no true false da ne ja nein nee tak nie oui non si sí sì sim não ano да нет так ні"
)
YES_NO_LETTERS = ({"y", "n"}, {"t", "f"})

TARGETS = _set_of("class target label")

TOTAL = re.compile(
    r"(grand )?totals?|sum|summe|gesamt|ukupno|skupaj|razem|suma|totale|итого|всего|"
    r"mean|average|avg|median|mittelwert|prosjek|povprečje|średnia|среднее",
    re.IGNORECASE,
)
#: Summaries only under a total or a mean: alone, SD is a state and Max a pupil.
FURTHER_SUMMARY = re.compile(
    r"sd|sem?|st(andar)?d?\.? ?(dev(iation)?\.?)?|variance|m(in|ax)(imum)?|n|count", re.IGNORECASE
)
#: Beside these, in this letter case, Na is sodium.
ELEMENTS = _set_of("K Cl Ca Mg")

#: The header that some files put above lines of items.
BASKET_HEADER = re.compile(
    r"(items?|products?|baskets?|transactions?|orders?|receipts?|tid|id)([ _]?(id|no|list|\d+))?",
    re.IGNORECASE,
)

_DATE_WORDS = _set_of("date born birthday birthdate dob datum data дата admitted")


def names_a_date(name: str) -> bool:
    """Tell whether a column with this name may hold dates."""
    return not _DATE_WORDS.isdisjoint(words_of(name))


def names_a_place(name: str) -> bool:
    """Tell whether NA in a column with this name is Namibia or North America."""
    return not {"country", "continent", "region", "iso", "iso2"}.isdisjoint(words_of(name))


def is_blank(text: str) -> bool:
    """Tell whether a cell says nothing about its column's type."""
    return not text or (word := text.casefold()) in UNKNOWN or word in DASHES or word in NO_NUMBER
