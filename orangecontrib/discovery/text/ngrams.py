"""Character n-grams as the features of a table.

>>> from Orange.data import Domain, StringVariable
>>> data = Table.from_list(Domain([], metas=[StringVariable("text")]), [["Banana"], ["an ant"]])
>>> table = CharNGrams(n_min=2, n_max=2, max_features=3)(data)
>>> [feature.name for feature in table.domain.attributes], table.X.toarray().tolist()
(['an', 'na', '␣a'], [[2.0, 2.0, 0.0], [2.0, 0.0, 1.0]])
"""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
import scipy.sparse as sp
from Orange.data import ContinuousVariable, Table, Variable
from Orange.data.util import SharedComputeValue, get_unique_names
from Orange.preprocess import Preprocess

from ..core.columns import named
from ..core.errors import InputError
from ..core.garbage import older_objects_hidden
from ..core.progress import Progress, span
from ..core.stored import Stored
from .cleaning import Cleaning
from .columns import MARK, carried_features, rebuilt, text_column, texts_of, visible
from .counting import Counter
from .vocabulary import MAX_FEATURES, choose_ngrams
from .weighting import WEIGHTINGS, inverse_frequencies, weigh
from .windows import Batch, Window, batches, count_windows

MAX_N = 12
PACKAGE = "orangecontrib.discovery.text"


class Vectorizer(Stored, package=PACKAGE):
    """What was learned from the training texts: the n-grams, and their IDF if it is used."""

    FIELDS = ("column", "options", "ngrams", "weighting", "idf")

    def __init__(self, column: str, window: Window, ngrams: list[str], weighting: str) -> None:
        self.column, self.ngrams, self.weighting = column, ngrams, weighting
        self.options: dict[str, Any] = window._asdict() | {"cleaning": asdict(window.cleaning)}
        self.idf: np.ndarray | None = None

    @property
    def window(self) -> Window:
        """How texts are cleaned and cut."""
        return Window(**self.options)._replace(cleaning=Cleaning(**self.options["cleaning"]))

    @cached_property
    def counter(self) -> Counter:
        """The n-grams, ready for counting."""
        return Counter(self.ngrams, self.window)

    def matrix(self, data: Table) -> sp.csr_matrix:
        """Return the values for the texts of any table that has the column."""
        texts = texts_of(data, named(data.domain, self.column))
        counts = self.counter(batches(texts, self.window), len(texts))
        return weigh(counts, self.weighting, self.idf)

    def __call__(self, data: Table) -> sp.csc_matrix:
        return self.matrix(data).tocsc()

    @cached_property
    def _digest(self) -> bytes:
        """Orange compares and hashes a vectorizer for each of its thousands of columns."""
        idf = b"" if self.idf is None else self.idf.tobytes()
        description = ascii([self.column, self.options, self.ngrams, self.weighting])
        return hashlib.sha256(description.encode() + idf).digest()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vectorizer) and self._digest == other._digest

    def __hash__(self) -> int:
        return hash(self._digest)


class NGramColumn(Stored, SharedComputeValue, package=PACKAGE):
    """Computes an n-gram's feature from raw text."""

    variable = None  # the text column is found by name, whatever its type

    def __init__(self, vectorizer: Vectorizer, index: int) -> None:
        self.compute_shared, self.index = vectorizer, index

    @property
    def ngram(self) -> str:
        """The n-gram, with its spaces as they are."""
        return self.compute_shared.ngrams[self.index]

    def __call__(self, data: Table, shared_data: sp.csc_matrix | None = None) -> Any:
        if shared_data is None:  # asked for alone, as by `Table.get_column`
            return self.compute(data, self.compute_shared(data)).toarray().ravel()
        return self.compute(data, shared_data)

    def compute(self, data: Table, shared_data: sp.csc_matrix) -> sp.csc_matrix:
        # Slicing checks the matrix anew for every column, which takes several times as long.
        start, stop = shared_data.indptr[self.index : self.index + 2].tolist()
        column = object.__new__(sp.csc_matrix)
        column.__dict__.update(shared_data.__dict__, _shape=(shared_data.shape[0], 1))
        column.data, column.indices = shared_data.data[start:stop], shared_data.indices[start:stop]
        column.indptr = np.array([0, stop - start], column.indices.dtype)
        return column

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, NGramColumn)
            and self.index == other.index
            and self.compute_shared == other.compute_shared
        )

    def __hash__(self) -> int:
        return hash((self.compute_shared, self.index))


@dataclass
class Spectra:
    """The n-grams of a table's texts, before they are weighted."""

    data: Table
    column: Variable
    texts: list[str]
    vectorizer: Vectorizer
    counts: sp.csr_matrix  # texts by n-grams
    totals: np.ndarray  # of each n-gram
    n_windows: int  # every occurrence of an n-gram, kept or not

    @property
    def left_out(self) -> float:
        """The share of all occurrences that the cap and the minimum count leave out."""
        return 1 - int(self.totals.sum()) / self.n_windows

    @cached_property
    def names(self) -> list[str]:
        """The n-grams with their spaces visible."""
        return [visible(ngram) for ngram in self.vectorizer.ngrams]

    def to_table(
        self, keep_counts: bool = True, progress_callback: Progress | None = None
    ) -> Table:
        """Return the weighted table. Without `keep_counts`, it is weighted in place."""
        vectorizer, counts, domain = self.vectorizer, self.counts, self.data.domain
        if keep_counts and vectorizer.weighting != "count":
            counts = sp.csr_matrix(
                (counts.data.copy(), counts.indices, counts.indptr), counts.shape
            )
        others = *domain.class_vars, *domain.metas, *carried_features(self.data, self.column)
        taken = {other.name for other in others}
        decimals = 0 if vectorizer.weighting in ("count", "binary") else None
        features, progress = [], span(progress_callback)
        with older_objects_hidden():
            for index, name in enumerate(self.names):
                if index % 2000 == 0:
                    progress(index / len(self.names))
                if name in taken:  # no n-gram has a plain space, so the new name is free among them
                    name = get_unique_names(list(taken), name)
                source = NGramColumn(vectorizer, index)
                features.append(ContinuousVariable(name, decimals, source, sparse=True))
                features[-1].attributes[MARK] = True
        values = weigh(counts, vectorizer.weighting, vectorizer.idf)
        if values.data.base is not None and values.data.base.shape == values.data.shape:
            values.data = values.data.base  # Orange would copy a view, and double the memory
        return rebuilt(self.data, self.column, features, values)


@dataclass(eq=False)
class CharNGrams(Stored, Preprocess, package=PACKAGE):
    """Replace a table's features with the character n-grams of its texts.

    N-grams that the table already has are dropped and chosen anew, so that cross-validation learns
    the vocabulary from the training folds alone. The target plays no part.

    Args:
        n_min, n_max: the shortest and the longest n-gram, from 1 to 12.
        max_features: keep this many n-grams of greatest total count; None keeps all.
        weighting: "count", "frequency", "binary" or "tfidf".
        min_count: leave out n-grams that occur fewer times in all texts together.
        within_words: slide the window over each word, with a space at either end.
        column: the name of the text column; by default it is guessed.

    The other arguments are those of `Cleaning`.
    """

    n_min: int = 3
    n_max: int = 3
    max_features: int | None = 10_000
    weighting: str = "count"
    min_count: int = 1
    within_words: bool = False
    column: str | None = None
    normalize: bool = True
    transliterate: bool = False
    fold_case: bool = True
    drop_accents: bool = False
    drop_digits: bool = False
    drop_punctuation: bool = False
    collapse_spaces: bool = True

    def __post_init__(self) -> None:
        cap = 1 if self.max_features is None else self.max_features
        for name, value, low, high in (
            ("n_min", self.n_min, 1, MAX_N),
            ("n_max", self.n_max, self.n_min, MAX_N),
            ("max_features", cap, 1, MAX_FEATURES),
            ("min_count", self.min_count, 1, 10**9),
        ):
            if not isinstance(value, Integral) or not low <= int(value) <= high:
                raise InputError(f"{name} must be a whole number from {low} to {high:,}.")
        if self.weighting not in WEIGHTINGS:
            raise InputError(f"weighting must be one of {', '.join(WEIGHTINGS)}.")

    def __call__(self, data: Table, progress_callback: Progress | None = None) -> Table:
        spectra = self.spectra(data, span(progress_callback, 0, 0.8))
        return spectra.to_table(False, span(progress_callback, 0.8))

    def spectra(self, data: Table, progress_callback: Progress | None = None) -> Spectra:
        """Choose the n-grams and count them in each text."""
        column = text_column(data, self.column or source_of_ngrams(data))
        texts = texts_of(data, column)
        cleaning = Cleaning(**{step.name: getattr(self, step.name) for step in fields(Cleaning)})
        window = Window(int(self.n_min), int(self.n_max), self.within_words, cleaning)
        encoded = batches(texts, window, span(progress_callback, 0, 0.1))
        choosing = span(progress_callback, 0.1, 0.55)
        ngrams, totals = choose_ngrams(encoded, window, self.min_count, self.max_features, choosing)
        n_windows = sum(count_windows(batch, window) for batch in encoded)
        if not ngrams:
            raise InputError(self._why_none(column, texts, encoded, n_windows))
        vectorizer = Vectorizer(column.name, window, ngrams, self.weighting)
        counts = vectorizer.counter(encoded, len(texts), span(progress_callback, 0.55, 1))
        if self.weighting == "tfidf":
            vectorizer.idf = inverse_frequencies(counts)
        return Spectra(data, column, texts, vectorizer, counts, totals, n_windows)

    def _why_none(
        self, column: Variable, texts: list[str], encoded: Sequence[Batch], n_windows: int
    ) -> str:
        if not any(text.strip() for text in texts):
            return f"Column '{column.name}' holds no text. Choose another column, or other data."
        if not any(batch.codes.any() for batch in encoded):
            return "Nothing is left of the texts after cleaning. Keep digits or punctuation."
        if not n_windows:
            return f"All texts are shorter than n = {self.n_min} characters. Lower n."
        return f"No n-gram occurs {self.min_count:,} times. Lower the minimum count."


def vectorizer_of(features: Sequence[Variable]) -> Vectorizer | None:
    """Return the vectorizer whose whole vocabulary, in order, these features are, if any is."""
    vectorizer = getattr(features[0].compute_value, "compute_shared", None) if features else None
    if not isinstance(vectorizer, Vectorizer) or len(features) != len(vectorizer.ngrams):
        return None
    same = all(f.compute_value == NGramColumn(vectorizer, i) for i, f in enumerate(features))
    return vectorizer if same else None


def source_of_ngrams(data: Table) -> str | None:
    """Return the column from which the table's n-grams came, if it has any."""
    for feature in data.domain.attributes:
        if isinstance(feature.compute_value, NGramColumn):
            return feature.compute_value.compute_shared.column
    return None
