"""Distances between a table's texts, labelled for Hierarchical Clustering and MDS."""

import numpy as np
import scipy.sparse as sp
from Orange.data import Table
from Orange.misc import DistMatrix
from sklearn.preprocessing import normalize

from ..core.errors import InputError
from ..core.progress import Progress, span
from ..core.threads import share_out
from .cleaning import Cleaning
from .columns import labelled, text_column, texts_of
from .compression import MAX_TEXTS, Compressed, compare
from .ngrams import source_of_ngrams
from .windows import spaced

MAX_COSINE_TEXTS = 20_000


def cosine_distances(table: Table, progress_callback: Progress | None = None) -> DistMatrix:
    """Return 1 - cosine between the rows of a table of n-grams. A row of zeros is at 1 from all."""
    _check_count(table, MAX_COSINE_TEXTS)
    names = labelled(table, text_column(table, source_of_ngrams(table)))
    unit = normalize(sp.csr_matrix(table.X))
    distances = np.empty((len(table), len(table)))
    # A dense block of rows is multiplied fastest; its height bounds a job's time and memory.
    height = int(np.clip(min(2e8 / (unit.nnz + 1), 2e6 / unit.shape[1]), 1, 64))

    def fill(start: int) -> None:
        stop = min(start + height, len(table))
        cells = slice(unit.indptr[stop])
        parts = unit.data[cells], unit.indices[cells], unit.indptr[: stop + 1]
        earlier = sp.csr_matrix(parts, (stop, unit.shape[1]))
        block = np.clip(1 - earlier @ unit[start:stop].T.toarray(order="C"), 0, 1)
        distances[:stop, start:stop], distances[start:stop, :stop] = block, block.T

    share_out(fill, range(0, len(table), height), span(progress_callback))
    np.fill_diagonal(distances, 0)
    return DistMatrix(distances, names)


def compression_distances(
    data: Table,
    column: str | None = None,
    progress_callback: Progress | None = None,
    **cleaning: bool,
) -> DistMatrix:
    """Return the normalised compression distances between the texts of a column.

    The column is guessed unless it is named. Further arguments are those of `Cleaning`.
    """
    return compress_texts(data, column, Cleaning(**cleaning), span(progress_callback))[0]


def compress_texts(
    data: Table, name: str | None, cleaning: Cleaning, progress: Progress
) -> tuple[DistMatrix, Compressed]:
    """Return the labelled distances, and the sizes behind them."""
    column = text_column(data, name)
    _check_count(data, MAX_TEXTS)
    texts = share_out(
        lambda text: spaced(text, cleaning).strip().encode("utf-8", "surrogatepass"),
        texts_of(data, column),
        span(progress, 0, 0.01),
    )
    if sum(map(bool, texts)) < 2:
        raise InputError(
            f"Column '{column.name}' has fewer than two texts to compare. Choose another column, "
            "or clean the texts less."
        )
    found = compare(texts, span(progress, 0.01))
    return DistMatrix(found.distances, labelled(data, column)), found


def _check_count(data: Table, limit: int) -> None:
    if len(data) > limit:
        raise InputError(
            f"There are {len(data):,} texts, and these distances are limited to {limit:,}. "
            "Take a sample with Data Sampler."
        )
