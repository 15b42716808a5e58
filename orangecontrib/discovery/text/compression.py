"""Normalised compression distance: what a compressor saves on one text by having seen another.

With C the compressed size, NCD(x, y) = (C(xy) - min(C(x), C(y))) / max(C(x), C(y)). It holds only
while the compressor can look back from y to all of x. Deflate sees 32 kB, so longer texts go to
LZMA with a dictionary that holds both.
"""

import lzma
import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress, silent, span
from ..core.threads import share_out

MAX_TEXTS = 5_000
MAX_TEXT_BYTES = 20_000_000
MAX_PAIRED_BYTES = 10_000_000_000
DEFLATE_BYTES = 16_000  # two such texts fit deflate's window

_CHUNK = 100_000  # bytes compressed between looks at whether to stop


class Compressed(NamedTuple):
    """The distances, each text's size before and after compression, and the compressor's name."""

    distances: np.ndarray
    sizes: np.ndarray
    packed_sizes: np.ndarray
    compressor: str


def compare(texts: Sequence[bytes], progress: Progress = silent) -> Compressed:
    """Return the distances, from 0 for equal texts to 1. An empty text is at 1 from any other."""
    # The longer text of a pair goes first, so that the order of the rows does not matter.
    distinct = sorted(set(texts), key=lambda text: (-len(text), text))
    lengths = np.array([len(text) for text in distinct])
    _check_size(lengths)
    deflate, share = lengths[0] <= DEFLATE_BYTES, 0.0

    def report(done: float) -> None:
        nonlocal share
        progress(share := done)

    def sizes_after(job: tuple[bytes, slice]) -> list[int]:
        first, others = job[0], distinct[job[1]]
        if deflate:
            return _deflated(first, others)
        return [_lzma_size(first + other, lambda _: progress(share)) for other in others]

    def measure(starts: list[tuple[bytes, int]], reporting: Progress) -> np.ndarray:
        jobs = []
        for first, start in starts:
            count = max(1, 10 * _CHUNK // (len(first) + int(lengths[start]) + 2000))
            jobs += [(first, slice(at, at + count)) for at in range(start, len(distinct), count)]
        parts = share_out(lambda job: np.array(sizes_after(job)), jobs, reporting)
        return np.concatenate([np.empty(0), *parts])

    alone = measure([(b"", 0)], span(report, 0, 0.02))
    pairs = [(text, index + 1) for index, text in enumerate(distinct[:-1])]
    paired = np.split(measure(pairs, span(report, 0.02)), np.arange(len(pairs), 0, -1).cumsum())
    distances = np.zeros((len(distinct), len(distinct)))
    for row, both in enumerate(paired):
        own, others = alone[row], alone[row + 1 :]
        found = np.clip((both - np.minimum(own, others)) / np.maximum(own, others), 0, 1)
        distances[row, row + 1 :] = distances[row + 1 :, row] = np.where(
            lengths[row + 1 :], found, 1
        )
    number = {text: index for index, text in enumerate(distinct)}
    rows = np.array([number[text] for text in texts])
    name = "deflate" if deflate else "LZMA"
    return Compressed(distances[np.ix_(rows, rows)], lengths[rows], alone[rows], name)


def _check_size(lengths: np.ndarray) -> None:
    if lengths[0] > MAX_TEXT_BYTES:
        raise InputError(
            f"A text has {lengths[0] / 1e6:,.0f} MB, and the limit is "
            f"{MAX_TEXT_BYTES // 10**6} MB. Use a part of it."
        )
    if (paired := int(lengths.sum()) * (len(lengths) - 1)) > MAX_PAIRED_BYTES:
        raise InputError(
            f"All pairs of texts come to {paired / 1e9:,.0f} GB, and the limit is "
            f"{MAX_PAIRED_BYTES // 10**9} GB. Use fewer texts, or Char N-gram Text."
        )


def _deflated(first: bytes, others: Sequence[bytes]) -> list[int]:
    """Compress `first` once, and continue from a copy of that state with each of the others."""
    primed = zlib.compressobj(9, wbits=-15)
    head, sizes = len(primed.compress(first)), []
    for other in others:
        packer = primed.copy()
        sizes.append(head + len(packer.compress(other)) + len(packer.flush()))
    return sizes


def _lzma_size(text: bytes, progress: Progress) -> int:
    # Text has no alignment for position bits to exploit.
    options = {"id": lzma.FILTER_LZMA2, "preset": 6, "dict_size": max(len(text), 4096), "pb": 0}
    packer, size = lzma.LZMACompressor(lzma.FORMAT_RAW, filters=[options]), 0
    for start in range(0, len(text), _CHUNK):
        if start:
            progress(start / len(text))
        size += len(packer.compress(text[start : start + _CHUNK]))
    return size + len(packer.flush())
