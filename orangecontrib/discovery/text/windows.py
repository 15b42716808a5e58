"""Texts as arrays of codes, and the key of the window at each position.

A code is a character's code point plus `OFFSET`. No window crosses a `BREAK`, which ends every
text and, within words, every word. A window of up to `PACKED` characters is its own key. A longer
one is known by the number given to its prefix and by its last code. Key 0 is no window.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.kernels import as_input, kernel
from ..core.progress import Progress, silent
from ..core.threads import share_out
from .cleaning import Cleaning

BREAK = 0
FILLER = 1  # lengthens a word that is shorter than the window, so that it is counted whole
OFFSET = 2
CODE_BITS = 21
PACKED = 3
MAX_CHARACTERS = 500_000_000
BATCH = 1 << 17  # positions; their keys stay in the processor's cache

_SPACE = ord(" ") + OFFSET
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])  # the last is U+3000


class Window(NamedTuple):
    """How texts are cleaned and cut into n-grams."""

    n_min: int = 3
    n_max: int = 3
    within_words: bool = False
    cleaning: Cleaning = Cleaning()

    @property
    def lengths(self) -> range:
        """The lengths whose keys are needed: the n-grams' own, and their prefixes'."""
        return range(min(self.n_min, PACKED), self.n_max + 1)


class Batch(NamedTuple):
    """A stretch of the texts. Its codes run on past `size`, to complete the last windows."""

    codes: np.ndarray  # of the smallest type that holds them
    first_row: int
    ends: np.ndarray  # where each text's positions end, from `first_row` on

    @property
    def size(self) -> int:
        return int(self.ends[-1])

    def keys(self, n: int, prefixes: np.ndarray | None) -> np.ndarray:
        """Return the key at each position, given the prefixes' numbers or None at the start."""
        codes, keys = self.codes.astype(np.uint32), np.zeros(self.size, np.int64)
        if prefixes is None:
            _pack(codes, n, keys)
        else:
            _extend(codes[n - 1 :], prefixes, keys)
        return keys


def encode(texts: Sequence[str], window: Window) -> tuple[np.ndarray, np.ndarray]:
    """Return the codes of the cleaned texts, and where each text ends."""
    cleaned = [window.cleaning.letters(text) for text in texts]
    points = np.frombuffer(bytearray("".join(cleaned), "utf-32-le", "surrogatepass"), np.uint32)
    ends = np.cumsum([len(text) for text in cleaned], dtype=np.int64)
    room = len(points) + len(texts)
    if window.within_words:  # at most every other character starts a word
        codes = np.empty(room + room // 2 * max(window.n_min, 3), np.uint32)
        _copy_words(points, _IS_SPACE, window.n_min, ends, codes)
    else:
        codes = np.empty(room, np.uint32)
        _copy_texts(points, _IS_SPACE, window.cleaning.collapse_spaces, ends, codes)
    codes = codes[: ends[-1]]
    return codes.astype(np.min_scalar_type(codes.max())), ends


def decode(codes: np.ndarray) -> str:
    """Return the characters of codes, leaving out breaks and fillers."""
    points = codes[codes >= OFFSET].astype("<u4") - OFFSET
    return points.tobytes().decode("utf-32-le", "surrogatepass")


def spaced(text: str, cleaning: Cleaning) -> str:
    """Return a text after every step of cleaning."""
    return decode(encode([text], Window(cleaning=cleaning))[0])


def first_windows(text: str, window: Window, limit: int) -> tuple[list[str], list[list[str]]]:
    """Return a text's first characters as they are counted, and the n-grams that start at each.

    The gap between two words is an empty string.
    """
    codes = encode([text], window)[0]
    places = np.flatnonzero(codes[:-1] != FILLER)[:limit]
    lengths = range(window.n_min, window.n_max + 1)
    return [decode(codes[place : place + 1]) for place in places], [
        [decode(part) for n in lengths if np.count_nonzero(part := codes[place : place + n]) == n]
        for place in places
    ]


def batches(texts: Sequence[str], window: Window, progress: Progress = silent) -> list[Batch]:
    """Encode the texts, in batches of like size however long each text is."""
    reach = np.cumsum([len(text) + 1 for text in texts], dtype=np.int64)
    if len(texts) and reach[-1] > MAX_CHARACTERS:
        raise InputError(
            f"The texts have {reach[-1] - len(texts):,} characters, and the limit is "
            f"{MAX_CHARACTERS:,}. Take a sample with Data Sampler."
        )
    firsts = np.flatnonzero(np.diff(reach // BATCH, prepend=-1)).tolist()

    def cut(rows: tuple[int, int]) -> list[Batch]:
        codes, ends = encode(texts[slice(*rows)], window)
        edges = np.linspace(0, len(codes), max(1, len(codes) // BATCH) + 1).astype(np.int64)
        found = []
        for start, stop in pairwise(edges):
            first, last = np.searchsorted(ends, [start + 1, stop])
            own_ends = np.minimum(ends[first : last + 1], stop) - start
            found.append(Batch(codes[start : stop + window.n_max], rows[0] + first, own_ends))
        return found

    groups = share_out(cut, list(pairwise([*firsts, len(texts)])), progress)
    return [batch for group in groups for batch in group]


def count_windows(batch: Batch, window: Window) -> int:
    """Return how many n-grams start in the batch."""
    breaks = np.append(np.flatnonzero(batch.codes == BREAK), len(batch.codes))
    starts = np.append(0, breaks[:-1] + 1)
    return sum(
        int(np.maximum(np.minimum(breaks - n + 1, batch.size) - starts, 0).sum())
        for n in range(window.n_min, window.n_max + 1)
    )


def joined_keys(prefixes: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Return the keys of prefixes that are each followed by a code."""
    return as_input(prefixes, np.int64) << CODE_BITS | codes


@kernel
def _copy_texts(
    points: np.ndarray, is_space: np.ndarray, collapse: bool, ends: np.ndarray, codes: np.ndarray
) -> None:
    """Write each text and a break, and change `ends` from places in `points` to `codes`."""
    start = size = 0
    for row in range(len(ends)):
        begin, after_space = size, False
        for point in points[start : ends[row]]:
            space = collapse & is_space[min(point, len(is_space) - 1)]
            codes[size] = _SPACE if space else point + OFFSET
            size += not (space & after_space)
            after_space = space
        size -= after_space and size == begin + 1  # a blank text is empty
        codes[size] = BREAK
        size += 1
        start, ends[row] = ends[row], size


@kernel
def _copy_words(
    points: np.ndarray, is_space: np.ndarray, n_min: int, ends: np.ndarray, codes: np.ndarray
) -> None:
    """As `_copy_texts`, but write each word between two spaces, and a break after it."""
    start = size = 0
    for row in range(len(ends)):
        length = 0
        for place in range(start, ends[row] + 1):
            if place < ends[row] and not is_space[min(points[place], len(is_space) - 1)]:
                length += 1
                codes[size + length] = points[place] + OFFSET
            elif length:
                codes[size] = codes[size + length + 1] = _SPACE
                for extra in range(length + 2, n_min):
                    codes[size + extra] = FILLER
                size += max(length + 2, n_min) + 1
                codes[size - 1] = BREAK
                length = 0
        codes[size] = BREAK
        size += 1
        start, ends[row] = ends[row], size


@kernel
def _pack(codes: np.ndarray, n: int, keys: np.ndarray) -> None:
    second, third = codes[min(1, n - 1) :], codes[n - 1 :]
    for place in range(min(len(keys), len(third))):
        key = np.int64(codes[place])
        if n > 1:
            key = key << CODE_BITS | second[place]
        if n > 2:
            key = key << CODE_BITS | third[place]
        whole = (codes[place] != BREAK) & (second[place] != BREAK) & (third[place] != BREAK)
        keys[place] = key if whole else 0


@kernel
def _extend(last_codes: np.ndarray, prefixes: np.ndarray, keys: np.ndarray) -> None:
    for place in range(min(len(keys), len(last_codes))):
        whole = (prefixes[place] != 0) & (last_codes[place] != BREAK)
        keys[place] = np.int64(prefixes[place]) << CODE_BITS | last_codes[place] if whole else 0
