"""The columns of the pattern widgets' tables, each with its meaning."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ....core.stats import wilson_interval
from ....core.wording import amount, figure, p_value, percent
from ....patterns import Rules, SequenceRules
from ....patterns.results import Patterns
from ..plot import ACCENT, faded
from ..table import Column

_BAR = faded(ACCENT, 0.8)


def _with_bars(column: Column, full: float) -> Column:
    """Add bars to a column of shares. They are at their longest for the share `full`."""
    shares = column.key
    assert isinstance(shares, np.ndarray)
    return replace(column, bar=lambda row: [(shares[row] / full, _BAR)])


def text_column(title: str, tip: str, patterns: Patterns, width: float = 1) -> Column:
    """Return the patterns in words."""
    text: Callable[[int], str] = patterns.text
    return Column(title, tip, text, patterns.alphabetical, cell_tip=text, wide=width)


def pattern_columns(patterns: Patterns, unit: str) -> list[Column]:
    """Return the columns for itemsets or sequences that occur in baskets or another `unit`."""
    counts = patterns.counts
    shares = counts / max(1, patterns.total)
    tip = f"The share of all {unit}s that hold it."
    return [
        text_column(patterns.NAME, "The items that occur together.", patterns),
        Column.of("Size", "The number of its items.", patterns.sizes, amount),
        Column.of("Count", f"The number of {unit}s that hold it.", counts, amount),
        Column.of("Support", tip, shares, percent),
        _with_bars(Column(" " * 30, tip, lambda _: "", shares), shares.max(initial=0)),
    ]


def confidence_columns(
    counts: np.ndarray, out_of: np.ndarray, total: int, unit: str
) -> list[Column]:
    """Return the columns that all rules have, from the counts of both sides and of the left."""
    low, high = wilson_interval(counts, out_of)
    return [
        Column.of("Count", f"The {unit}s that hold both sides.", counts, amount),
        Column.of("Out of", f"The {unit}s that hold the left side.", out_of, amount),
        Column.of(
            "Support", f"The share of all {unit}s that hold both sides.", counts / total, percent
        ),
        _with_bars(
            Column.of(
                "Confidence",
                f"Of the {unit}s with the left side, the share that hold the right side too.",
                counts / out_of,
                percent,
            ),
            1,
        ),
        Column(
            "95% interval",
            f"The range in which the confidence probably lies for {unit}s like these.",
            lambda row: f"{min(100 * low[row], 99):.0f}–{max(100 * high[row], 1):.0f}%",
            low,
        ),
    ]


def rule_columns(rules: Rules, measures: dict[str, np.ndarray]) -> list[Column]:
    """Return the columns for association rules."""
    return [
        text_column("If", "The antecedent: the items that a basket holds.", rules.left, 2.2),
        text_column("Then", "The consequent: the items that it tends to hold too.", rules.right),
        *confidence_columns(measures["Count"], measures["Antecedent count"], rules.total, "basket"),
        *(Column.of(name, tip, measures[name], show) for name, (tip, show) in MEASURES.items()),
    ]


def sequence_rule_columns(rules: SequenceRules) -> list[Column]:
    """Return the columns for rules on what follows."""
    return [
        text_column("After", "The events that come first, in this order.", rules.left, 2),
        Column(
            "Follows",
            "The event that comes later.",
            rules.last_event,
            lambda: rules.tree.items[rules.nodes],
            wide=1,
        ),
        *confidence_columns(rules.counts, rules.left.counts, rules.total, "sequence"),
    ]


MEASURES: dict[str, tuple[str, Callable[[float], str]]] = {
    "Lift": (
        "How many times likelier the antecedent makes the consequent. 1 is no effect.",
        figure,
    ),
    "Leverage": (
        "The support, less what it would be if the sides were independent. 0 is no effect.",
        lambda value: f"{value:.4f}",
    ),
    "Conviction": (
        "How many times more often the rule would fail if the sides were independent.",
        figure,
    ),
    "p": (
        "Fisher's p-value, corrected for all rules possible up to this size. "
        "Under 0.05, the rule is unlikely to be chance.",
        p_value,
    ),
}
