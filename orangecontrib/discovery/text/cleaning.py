"""Making texts comparable before they are counted or compressed.

>>> Cleaning(transliterate=True, drop_punctuation=True).letters("Ночь, улица!")
'noch   ulitsa '
"""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from anyascii import anyascii

# Accents, and the optional vowel points of Hebrew and Arabic. Other combining marks, such as the
# vowels of Hindi and Thai, are letters.
_ACCENTS = dict.fromkeys([*range(0x300, 0x370), *range(0x5B0, 0x5BE), *range(0x64B, 0x653)])


@dataclass(frozen=True)
class Cleaning:
    """The steps of cleaning, in the order in which they are applied."""

    #: Unicode's NFKC: one spelling for composed and decomposed letters, ligatures and wide forms.
    normalize: bool = True
    transliterate: bool = False
    fold_case: bool = True
    drop_accents: bool = False
    #: Digits, and punctuation with symbols, become spaces, so that no false neighbours arise.
    drop_digits: bool = False
    drop_punctuation: bool = False
    #: A run of white space becomes one space.
    collapse_spaces: bool = True

    def letters(self, text: str) -> str:
        """Apply every step but the last, which `windows.encode` does as it reads the text."""
        if self.normalize:
            text = unicodedata.normalize("NFKC", text)
        if self.transliterate:
            text = text.translate(_LATIN)
        if self.fold_case:
            text = text.casefold()
            if self.normalize:  # folding takes some letters apart
                text = unicodedata.normalize("NFKC", text)
        if self.drop_accents and not text.isascii():
            parts = unicodedata.normalize("NFD", text)
            text = unicodedata.normalize("NFC", parts.translate(_ACCENTS))
        if categories := "N" * self.drop_digits + "PS" * self.drop_punctuation:
            text = text.translate(_blanks(categories))
        return text


class _Translation(dict[int, str]):
    """A table for `str.translate` that works out each character when it is first met."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = replacement = self._rule(chr(code))
        return replacement


_LATIN = _Translation(anyascii)


@cache
def _blanks(categories: str) -> _Translation:
    return _Translation(lambda char: " " if unicodedata.category(char)[0] in categories else char)
