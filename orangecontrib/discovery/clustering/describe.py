"""Describing each cluster by the subgroup rule that comes closest to it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from Orange.data import ContinuousVariable, Domain, StringVariable, Table, Variable
from Orange.data.util import get_unique_names

from ..core.progress import Progress, span, step
from ..subgroups import Rule, SubgroupLearner
from .explore import Exploration, cluster_column


class Cluster(NamedTuple):
    """`rule` uses the columns that formed the clusters, and `reference_rule` those that did not."""

    name: str
    size: int
    rule: Rule | None
    reference_rule: Rule | None


def describe_clusters(
    found: Exploration, labels: np.ndarray, progress_callback: Progress | None = None
) -> list[Cluster]:
    """Return the clusters of `found.labels()`, with rules of up to three conditions."""
    forming = [variable for layer in found.layers for variable in layer]
    rules = _rules(found.data, forming, labels, span(progress_callback, 0, 0.8))
    others = _rules(found.data, found.reference, labels, span(progress_callback, 0.8, 1))
    names, sizes = cluster_column("Cluster", labels)[0].values, np.bincount(labels[labels >= 0])
    return list(map(Cluster, names, sizes.tolist(), rules, others))


def _rules(
    data: Table, columns: Sequence[Variable], labels: np.ndarray, progress: Progress
) -> list[Rule | None]:
    variable, values = cluster_column(get_unique_names(data.domain, "Cluster"), labels)
    if not columns:
        return [None] * len(variable.values)
    matrix = data.transform(Domain(columns)).X.copy()  # a new table overwrites infinities
    table = Table.from_numpy(Domain(columns, variable), matrix, values)
    rules = []
    for cluster, name in enumerate(variable.values):
        # With g the cluster's size, TP / (FP + g) is the Jaccard overlap of rule and cluster.
        size = int((labels == cluster).sum())
        learner = SubgroupLearner(name, g=size, n_rules=1, covering=False, min_size=1)
        model = learner(table, step(progress, cluster, len(variable.values)))
        rules.append(model.rules[0] if model.rules else None)
    return rules


def clusters_table(clusters: Sequence[Cluster]) -> Table:
    """Return a row for each cluster."""
    figures, texts = [], []
    for name, size, *rules in clusters:
        pairs = [(np.nan, np.nan) if r is None else (r.precision, r.recall) for r in rules]
        figures.append([size, *pairs[0], *pairs[1]])
        texts.append([name, *("" if rule is None else rule.label for rule in rules)])
    numbers = ("Rows", "Precision", "Recall", "Reference precision", "Reference recall")
    domain = Domain(
        [*map(ContinuousVariable, numbers)],
        metas=[*map(StringVariable, ("Cluster", "Rule", "Reference rule"))],
    )
    table = Table.from_numpy(domain, np.array(figures, float), metas=np.array(texts, object))
    table.name = "Clusters"
    return table
