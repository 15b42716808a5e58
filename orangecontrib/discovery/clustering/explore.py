"""Exploratory clustering of a table."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from Orange.data import DiscreteVariable, Domain, Table, Variable
from Orange.data.util import get_unique_names
from Orange.misc import DistMatrix

from ..core.columns import named
from ..core.errors import InputError
from ..core.identifiers import ids_note, numbers_the_rows
from ..core.progress import Progress, silent, span, step
from ..core.threads import share_out
from ..core.wording import counted, listed
from . import forest, merging

MAX_COMPARED = 1_500  # further rows join the clusters of a sample of this size
MAX_DISTANCES = 5_000
MAX_COLUMNS = 50_000
_ROWS_PER_JOB = 2_000


def explore_clusters(
    data: Table,
    second_layer: Sequence[str] = (),
    reference: Sequence[str] = (),
    random_state: int = 0,
    progress_callback: Progress | None = None,
) -> "Exploration":
    """Cluster the rows by the random rules that they share (see `forest` and `merging`).

    Args:
        second_layer: columns that are compared apart from the other features. Merging clusters
            must help in both layers.
        reference: columns that only describe the clusters. The table's targets do so too, unless
            they are in the second layer.
    """
    domain = data.domain
    second = [named(domain, name) for name in dict.fromkeys(second_layer) if name not in reference]
    describing = [named(domain, name) for name in reference]
    describing += [target for target in domain.class_vars if target not in second]
    if texts := [column.name for column in (*second, *describing) if not column.is_primitive()]:
        raise InputError(f"Text can neither form nor describe clusters: {listed(texts)}.")
    first = [c for c in domain.attributes if c.name not in {*second_layer, *reference}]
    ids = [column for column in first if numbers_the_rows(data, column)]
    first = [column for column in first if column not in ids]
    layers = [layer for layer in (first, second) if layer]
    if not layers:
        raise InputError("There are no features to cluster by, only ids, references and metas.")
    if len(first) + len(second) > MAX_COLUMNS:
        raise InputError(f"There are over {MAX_COLUMNS:,} features. Select fewer.")
    describing = list(dict.fromkeys(describing))
    found = Exploration(data, layers, describing, random_state, span(progress_callback))
    found.notes += ids_note(ids)
    return found


class _Layer:
    """The columns of a layer that vary, and their trees."""

    def __init__(self, data: Table, variables: list[Variable]) -> None:
        self.variables = variables
        same = tuple(variables) == data.domain.attributes
        matrix = data.X if same else data.transform(Domain(variables)).X
        self._matrix = matrix.tocsr() if sp.issparse(matrix) else matrix
        self._varies: np.ndarray | slice = slice(None)
        self.is_blank = np.zeros(len(data), bool)
        if not sp.issparse(matrix):
            self.is_blank |= ~np.isfinite(matrix).any(axis=1)

    def _values(self, rows: np.ndarray) -> np.ndarray:
        values = self._matrix[rows]
        values = (values.toarray() if sp.issparse(values) else values)[:, self._varies]
        return np.where(np.isfinite(values), values, np.nan)

    def grow(self, rows: np.ndarray, random: np.random.Generator, progress: Progress) -> None:
        values = self._values(rows)
        is_category = np.array([variable.is_discrete for variable in self.variables])
        self._varies = np.fmin.reduce(values) < np.fmax.reduce(values)
        if not self._varies.any():
            names = listed([variable.name for variable in self.variables])
            raise InputError(f"The rows do not differ in {names}, so they form no clusters.")
        values, is_category = values[:, self._varies], is_category[self._varies]
        self._forest = forest.grow(values, is_category, random, progress)

    def rules(self, rows: np.ndarray, seed: int) -> np.ndarray:
        return self._forest.rules(self._values(rows), np.random.default_rng([seed, int(rows[0])]))


class Exploration:
    """Clusterings from coarse to fine. Methods take their `n_clusters`, by default `proposed`.

    Attributes:
        proposed: the number of clusters that the method proposes.
        solutions: for each possible number, its `variability` by layer and its `silhouette`.
        compared: the rows that were compared in pairs; all, unless there are very many.
        similarity: for each two of those, the share of rules that hold both.
        notes: sentences about rows that were left out or not compared.
    """

    def __init__(
        self,
        data: Table,
        layers: list[list[Variable]],
        reference: list[Variable],
        random_state: int,
        progress: Progress,
    ) -> None:
        self.data, self.layers, self.reference, self._seed = data, layers, reference, random_state
        self._layers = [_Layer(data, variables) for variables in layers]
        self._usable = np.flatnonzero(~np.all([layer.is_blank for layer in self._layers], axis=0))
        if len(self._usable) < 3:
            raise InputError("Clustering needs at least 3 rows with a known value.")
        random = np.random.default_rng(random_state)
        self.compared = np.sort(random.permutation(self._usable)[:MAX_COMPARED])
        self.notes = []
        if data.has_weights():
            self.notes.append("Clustering ignores the rows' weights.")
        if n_blank := len(data) - len(self._usable):
            self.notes.append(f"In no cluster: {counted(n_blank, 'row')} with no known value.")

        for index, layer in enumerate(self._layers):
            layer.grow(self.compared, random, step(span(progress, 0, 0.4), index, len(layers)))
        self._rules = self._rules_of(self.compared)
        by_layer = [
            forest.similarities(np.ascontiguousarray(rules), span(progress, 0.4, 0.6))
            for rules in np.hsplit(self._rules, len(layers))
        ]
        self.similarity = np.mean(by_layer, axis=0)
        self.solutions, self._order = merging.solutions(
            by_layer, self.similarity, span(progress, 0.6, 1)
        )
        self.proposed = merging.propose(self.solutions)

    def _rules_of(self, rows: np.ndarray) -> np.ndarray:
        return np.hstack([layer.rules(rows, self._seed) for layer in self._layers])

    def _in_parts(self, rows: np.ndarray) -> list[np.ndarray]:
        size = max(50, min(_ROWS_PER_JOB, 5_000_000 // sum(map(len, self.layers))))
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def solution(self, n_clusters: int | None = None) -> merging.Solution:
        """Return the solution for the compared rows."""
        if (count := self.proposed if n_clusters is None else n_clusters) not in self.solutions:
            possible = ", ".join(map(str, self.solutions))
            raise InputError(f"This data can be parted into {possible} clusters, not {count}.")
        return self.solutions[count]

    def labels(self, n_clusters: int | None = None, progress: Progress = silent) -> np.ndarray:
        """Return each row's cluster, from 0; -1 for a row with no known value."""
        solution, labels = self.solution(n_clusters), np.full(len(self.data), -1)
        labels[self.compared] = solution.labels
        if parts := self._in_parts(self._usable[labels[self._usable] < 0]):
            profiles = forest.profiles(self._rules, solution.labels)

            def join(rows: np.ndarray) -> None:
                means = forest.mean_similarities(self._rules_of(rows), profiles)
                labels[rows] = merging.nearest(means, solution.cohesion)

            share_out(join, parts, progress)
        return labels

    def order(self, n_clusters: int | None = None) -> np.ndarray:
        """Return the places in `similarity` by cluster, with similar rows next to each other."""
        labels = self.solution(n_clusters).labels
        return self._order[np.argsort(labels[self._order], kind="stable")]

    def with_clusters(self, labels: np.ndarray) -> Table:
        """Return the data with these `labels` as its last meta, Cluster."""
        name = get_unique_names(self.data.domain, "Cluster")
        return self.data.add_column(*cluster_column(name, labels), to_metas=True)

    def distances(self, progress: Progress = silent) -> DistMatrix:
        """Return 1 - similarity for all usable rows or, past `MAX_DISTANCES`, those compared."""
        rows, similarity = self.compared, self.similarity
        if len(rows) < len(self._usable) <= MAX_DISTANCES:
            rows = self._usable
            rules = np.vstack(share_out(self._rules_of, self._in_parts(rows)))
            rules[np.searchsorted(rows, self.compared)] = self._rules
            similarity = forest.similarities(rules, progress)
        items = self.data if len(rows) == len(self.data) else self.data[rows]
        return DistMatrix(np.subtract(1, similarity, dtype=float), items, axis=1)


def cluster_column(name: str, labels: np.ndarray) -> tuple[DiscreteVariable, np.ndarray]:
    """Return a variable with the values C1, C2 and so on, and the labels as its values."""
    values = [f"C{cluster + 1}" for cluster in range(labels.max() + 1)]
    return DiscreteVariable(name, values), np.where(labels < 0, np.nan, labels)
