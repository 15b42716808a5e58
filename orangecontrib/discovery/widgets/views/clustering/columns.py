"""The table of clusters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....clustering import Cluster
from ....core.wording import amount, percent
from ....subgroups import Rule
from ..table import Column


def cluster_columns(clusters: Sequence[Cluster], with_reference: bool) -> list[Column]:
    """Return the columns for a row per cluster."""
    tip = "The rule of up to three conditions that overlaps the cluster most"
    columns = [
        Column("Cluster", "Clusters are numbered by size.", lambda row: clusters[row].name),
        Column.of("Rows", "The rows in the cluster.", [c.size for c in clusters], amount),
        *_rule_columns("Rule", f"{tip}.", [cluster.rule for cluster in clusters], 1.6),
    ]
    if with_reference:
        rules = [cluster.reference_rule for cluster in clusters]
        tip += ", from the columns that took no part, with the share of the cluster that it covers."
        column = _rule_columns("Reference", tip, rules, 1.2)[0]
        shares = ["" if rule is None else f" ({percent(rule.recall)})" for rule in rules]
        columns.append(replace(column, text=lambda row: column.text(row) + shares[row]))
    return columns


def _rule_columns(title: str, tip: str, rules: Sequence[Rule | None], wide: float) -> list[Column]:
    def text(row: int) -> str:
        return "None stands out" if (rule := rules[row]) is None else rule.label

    def fit(row: int) -> str:
        if (rule := rules[row]) is None:
            return tip
        return (
            f"{rule.label}: holds for {percent(rule.recall)} of the cluster, and "
            f"{percent(rule.precision)} of the rows for which it holds are in the cluster."
        )

    precision, recall = np.transpose(
        [(np.nan, np.nan) if rule is None else (rule.precision, rule.recall) for rule in rules]
    )
    return [
        Column(title, tip, text, cell_tip=fit, wide=wide),
        Column.of("Precision", "The share of the rule's rows in the cluster.", precision, percent),
        Column.of("Recall", "The share of the cluster that the rule covers.", recall, percent),
    ]
