"""Choosing the n-grams of greatest total count, exactly, one length at a time.

An n-gram is never more frequent than its prefix. So once the vocabulary is full, only prefixes
that beat its rarest member are extended, and most long n-grams are never counted.
"""

import threading
from collections.abc import Sequence

import numpy as np

from ..core.errors import InputError
from ..core.progress import Progress, silent, span, step
from ..core.threads import share_out
from .keytable import KeyTable
from .windows import CODE_BITS, OFFSET, Batch, Window, decode

MAX_FEATURES = 1_000_000


def choose_ngrams(
    batches: Sequence[Batch],
    window: Window,
    min_count: int = 1,
    cap: int | None = None,
    progress: Progress = silent,
) -> tuple[list[str], np.ndarray]:
    """Return the n-grams and their counts, by falling count, then length, then code points."""
    # Prefixes shorter than any n-gram have no rarest member to beat. So a high minimum is tried
    # first: if the vocabulary fills even then, nothing below that minimum could have got in.
    trials = [min_count]
    if cap and window.n_min > window.lengths[0]:
        hopeful = sum(batch.size for batch in batches) // (100 * cap)
        trials = sorted({max(min_count, least) for least in (hopeful, hopeful // 8, 2, 1)})[::-1]
    for done, least in enumerate(trials):
        reporting = span(progress, 1 - 0.5**done, 1 - 0.5 ** (done + 1) * (least > min_count))
        ngrams, counts = _choose(batches, window, least, cap, reporting)
        if len(ngrams) == cap:
            break
    return ngrams, counts


def _choose(
    batches: Sequence[Batch], window: Window, least: int, cap: int | None, progress: Progress
) -> tuple[list[str], np.ndarray]:
    limit = cap or MAX_FEATURES + 1
    prefixes: list[np.ndarray | None] = [None] * len(batches)
    extended: list[np.ndarray] = []  # for each length the sorted keys, numbered from 1
    best = np.empty((3, 0), np.int64)  # the count, length and key of each n-gram chosen so far
    for done, n in enumerate(window.lengths):
        reporting = step(progress, done, len(window.lengths))
        totals = _count(batches, n, prefixes, extended[-1] if extended else None, reporting)
        if n >= window.n_min:
            keys, counts = _most_frequent(*totals.items(least), limit)
            best = np.hstack([best, [counts, np.full(len(keys), n), keys]])
            best = best[:, np.argsort(-best[0], kind="stable")[:limit]]
            if best.shape[1] > MAX_FEATURES:
                raise InputError(
                    f"The texts have over {MAX_FEATURES:,} different n-grams. "
                    "Set a cap, or raise the minimum count."
                )
            if best.shape[1] == limit:
                least = best[0, -1] + 1
        if n < window.n_max:
            extended.append(np.sort(totals.items(least)[0]))
        del totals
    return _spell(best[1], best[2], extended, window), best[0]


def _count(
    batches: Sequence[Batch],
    n: int,
    prefixes: list[np.ndarray | None],
    wanted: np.ndarray | None,
    progress: Progress,
) -> KeyTable:
    """Count the windows of length n whose prefix has a `wanted` key, and update `prefixes`."""
    numbers = None if wanted is None else KeyTable.of(wanted, np.arange(1, len(wanted) + 1))
    totals, lock = KeyTable(), threading.Lock()

    def count(index: int) -> None:
        batch = batches[index]
        if numbers is not None:
            prefixes[index] = numbers.look_up(batch.keys(n - 1, prefixes[index]))
        own = KeyTable(batch.size // 16)
        own.add(batch.keys(n, prefixes[index]))
        found = own.items()
        with lock:
            totals.add(*found)

    share_out(count, range(len(batches)), progress)
    return totals


def _most_frequent(
    keys: np.ndarray, counts: np.ndarray, limit: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return those that can be among the first `limit`, sorted by key."""
    if len(keys) > limit:
        cut = np.partition(counts, -limit)[-limit]
        above, tied = counts > cut, counts == cut
        n_tied = limit - np.count_nonzero(above)
        last = np.partition(keys[tied], n_tied - 1)[n_tied - 1]
        kept = above | tied & (keys <= last)
        keys, counts = keys[kept], counts[kept]
    order = np.argsort(keys)
    return keys[order], counts[order]


def _spell(
    lengths: np.ndarray, keys: np.ndarray, extended: list[np.ndarray], window: Window
) -> list[str]:
    """Read the keys from their last character back to their first."""
    codes, keys = np.zeros((len(keys), window.n_max), np.uint32), keys.copy()
    for n in range(window.n_max, 0, -1):
        rows = lengths >= n
        codes[rows, n - 1] = keys[rows] & (1 << CODE_BITS) - 1
        keys[rows] >>= CODE_BITS
        if n > window.lengths[0]:
            keys[rows] = extended[n - 1 - window.lengths[0]][keys[rows] - 1]
    letters, ends = decode(codes), np.cumsum((codes >= OFFSET).sum(axis=1)).tolist()
    return [letters[start:end] for start, end in zip([0, *ends], ends, strict=False)]
