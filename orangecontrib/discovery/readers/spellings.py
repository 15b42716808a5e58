"""Labels that may be one value spelled in several ways, and the order of labels."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np

from . import words
from .options import CASE, MERGED, Note, quoted

_DIGITS = re.compile(r"[0-9]+")
_MAX_ANSWERS = 10  # among more values, No and NO may well be nobelium and Norway


def settle_case(
    name: str, labels: list[str], counts: Sequence[float] | np.ndarray, merging: Collection[str]
) -> tuple[list[str], list[Note]]:
    """Return each label's spelling, and notes on those that differ in case, width or a last point.

    Yes and no words are merged always, and other labels if `name` is among `merging`. The
    commonest spelling wins.

    >>> settle_case("a", ["Yes", "yes", "AA", "Aa"], [1, 2, 1, 1], [])[0]
    ['yes', 'yes', 'AA', 'Aa']
    """
    keys = [
        unicodedata.normalize("NFKC", label).casefold().rstrip(".") or label for label in labels
    ]
    if len(set(keys)) == len(keys):
        return labels, []
    groups: dict[str, list[int]] = defaultdict(list)
    for n, key in enumerate(keys):
        groups[key].append(n)
    are_answers = groups.keys() in words.YES_NO_LETTERS
    spellings, others = list(labels), []
    for key, group in groups.items():
        if len(group) == 1:
            continue
        is_answer = are_answers or (key in words.YES_NO and len(groups) <= _MAX_ANSWERS)
        if not is_answer:
            others.append([labels[n] for n in group])
        if is_answer or name in merging:
            commonest = labels[max(group, key=counts.__getitem__)]
            for n in group:
                spellings[n] = commonest
    if not others:
        return spellings, []
    examples = quoted([" / ".join(group) for group in others])
    if name in merging:
        return spellings, [Note(f"Merged in '{name}': {examples}.", False, MERGED, (name,))]
    only_case = all(len({label.casefold() for label in group}) == 1 for group in others)
    what = CASE if only_case else f"{CASE}, width or a final point"
    return spellings, [Note(f"'{name}' has {what}, kept apart: {examples}.", True, CASE, (name,))]


def in_natural_order(labels: Iterable[str]) -> list[str]:
    """Return the labels sorted, with the numbers in them by size.

    >>> in_natural_order(["b10", "B2", "10", "9"])
    ['9', '10', 'B2', 'b10']
    """

    def key(label: str) -> str:
        if label.isdecimal():
            return label.zfill(20)
        return _DIGITS.sub(lambda digits: digits[0].zfill(20), label.casefold())

    return sorted(sorted(labels), key=key)
