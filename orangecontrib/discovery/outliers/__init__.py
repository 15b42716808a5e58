"""Exceptions: the rows that do not fit their class, and why."""

from .cleaning import KEEP, RELABEL, REMOVE, CleanExceptions, cleaned
from .explanation import Explanation, explain
from .finding import Exceptions, find_exceptions
from .tables import prototypes, with_scores

__all__ = [
    "KEEP",
    "RELABEL",
    "REMOVE",
    "CleanExceptions",
    "Exceptions",
    "Explanation",
    "cleaned",
    "explain",
    "find_exceptions",
    "prototypes",
    "with_scores",
]
