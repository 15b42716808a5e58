"""What sets texts apart: counts by class, the n-grams typical of a group, and their places."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from scipy.special import xlogy

from ..core.errors import InputError
from ..core.progress import Progress
from .ngrams import Spectra
from .weighting import text_counts
from .windows import spaced

MAX_CLASS_CELLS = 50_000_000

_CONTEXT = 24  # characters shown on either side of a place


class Contrast(NamedTuple):
    """Each n-gram's count in a group, its share there and in the other texts, and its keyness."""

    counts: np.ndarray
    inside: np.ndarray
    outside: np.ndarray
    keyness: np.ndarray


class Place(NamedTuple):
    """An occurrence of an n-gram in the cleaned text of a row."""

    row: int
    before: str
    after: str


def contrast(spectra: Spectra, rows: np.ndarray) -> Contrast:
    """Compare the texts of a mask with all others.

    Keyness is the log-likelihood ratio G² of the n-gram's 2 x 2 table, negative where it is rarer
    in the group. Unlike the ratio of the shares, it does not favour n-grams seen once or twice.
    """
    inside = _sums(spectra, np.where(rows, 0, -1), 1)[0]
    counts = np.array([inside, spectra.totals - inside])
    sizes = counts.sum(axis=1, keepdims=True)

    def log_likelihood(hits: np.ndarray, size: np.ndarray) -> np.ndarray:
        return xlogy(hits, hits) + xlogy(size - hits, size - hits) - xlogy(size, size)

    gain = log_likelihood(counts, sizes).sum(axis=0) - log_likelihood(spectra.totals, sizes.sum())
    shares = counts / np.where(sizes > 0, sizes, np.nan)
    keyness = 2 * np.maximum(gain, 0) * np.where(shares[0] < shares[1], -1, 1)
    return Contrast(inside, shares[0], shares[1], keyness)


def ngrams_table(spectra: Spectra, classes: Variable | None = None) -> Table:
    """Return a row per n-gram: its length, its count, its texts, and its count in each class."""
    columns = {
        "Length": np.array([len(ngram) for ngram in spectra.vectorizer.ngrams]),
        "Count": spectra.totals,
        "Texts": text_counts(spectra.counts),
    }
    if classes is not None:
        if len(classes.values) * len(spectra.totals) > MAX_CLASS_CELLS:
            raise InputError(
                f"Column '{classes.name}' has too many classes to count every n-gram in each. "
                "Choose other classes or none, or lower the cap."
            )
        codes = np.nan_to_num(spectra.data.get_column(classes), nan=-1).astype(int)
        sums = _sums(spectra, codes, len(classes.values))
        columns |= {f"Count in {label}": sums[code] for code, label in enumerate(classes.values)}
    features = [ContinuousVariable(name, 0) for name in columns]
    table = Table.from_numpy(
        Domain(features, metas=[StringVariable("N-gram")]),
        np.column_stack(list(columns.values())),
        metas=np.array(spectra.names, object)[:, None],
    )
    table.name = "N-grams"
    return table


def occurrences(spectra: Spectra, columns: Sequence[int]) -> np.ndarray:
    """Return how often these n-grams together occur in each text."""
    chosen = np.zeros(len(spectra.totals))
    chosen[list(columns)] = 1
    return spectra.counts @ chosen


def places(
    spectra: Spectra, column: int, rows: Sequence[int], limit: int, progress: Progress
) -> list[Place]:
    """Return the first places of an n-gram in these rows, shared evenly among them."""
    ngram, window = spectra.vectorizer.ngrams[column], spectra.vectorizer.window
    found, rows = [], rows[:limit]
    for done, row in enumerate(rows):
        progress(done / len(rows))
        text, start = spaced(spectra.texts[row], window.cleaning), -1
        if window.within_words:
            text = f" {' '.join(text.split())} "
        for _ in range(limit // len(rows)):
            if (start := text.find(ngram, start + 1)) < 0:
                break
            after = text[start + len(ngram) : start + len(ngram) + _CONTEXT]
            found.append(Place(int(row), text[max(0, start - _CONTEXT) : start], after))
    return found


def _sums(spectra: Spectra, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """Return the counts, groups by n-grams. Group -1 is none."""
    rows = np.flatnonzero(groups >= 0)
    members = sp.csr_matrix((np.ones(len(rows)), (groups[rows], rows)), (n_groups, len(groups)))
    return (members @ spectra.counts).toarray()
