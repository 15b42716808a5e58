"""Rules as Orange tables and columns."""

from collections.abc import Sequence

import numpy as np
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, StringVariable, Table
from Orange.data.util import get_unique_names, get_unique_names_duplicates

from .evidence import Check
from .learner import SubgroupModel
from .rules import Rule, RuleColumn, wording


def rules_table(
    model: SubgroupModel, p_values: np.ndarray | None = None, checks: Sequence[Check] | None = None
) -> Table:
    """Return a row per rule, with its figures unrounded."""
    rules, numeric = model.rules, model.domain.class_var.is_continuous
    columns = {"Conditions": [len(rule.conditions) for rule in rules], **_figures(rules, numeric)}
    columns["p (search)"] = [np.nan] * len(rules) if p_values is None else list(p_values)
    if checks is not None:
        there = _figures([check.rule for check in checks], numeric)
        estimate = "mean" if numeric else "precision"
        there[f"{estimate}, 95% low"] = [check.low for check in checks]
        there[f"{estimate}, 95% high"] = [check.high for check in checks]
        there["p (corrected)"] = [check.p_value for check in checks]
        columns |= {f"Test {name[0].lower()}{name[1:]}": values for name, values in there.items()}
    metas = [
        StringVariable("Rule"),
        DiscreteVariable("Target", targets := list(dict.fromkeys(rule.target for rule in rules))),
        DiscreteVariable("Edited", ("No", "Yes")),
        StringVariable("Same rows as"),
    ]
    texts = [
        (
            rule.label,
            targets.index(rule.target),
            int(rule.edited),
            "; ".join(map(wording, rule.equivalents)),
        )
        for rule in rules
    ]
    table = Table.from_numpy(
        Domain([ContinuousVariable(name) for name in columns], metas=metas),
        np.array(list(columns.values()), float).T,
        metas=np.array(texts, object).reshape(len(rules), len(metas)),
    )
    table.name = "Rules"
    return table


def _figures(rules: Sequence[Rule], numeric: bool) -> dict[str, list[float]]:
    figures = {"Rows": [rule.size for rule in rules]}
    if numeric:
        figures["Mean"] = [rule.outcome[0] for rule in rules]
    for name, field in (
        ("Positives", "tp"),
        ("Negatives", "fp"),
        ("Precision", "precision"),
        ("Recall", "recall"),
        ("Lift", "lift"),
        ("Quality", "quality"),
    ):
        figures[name] = [getattr(rule, field) for rule in rules]
    return figures


def with_rule_columns(data: Table, rules: Sequence[Rule]) -> Table:
    """Return the data with a No/Yes meta per rule, which also applies to new rows."""
    domain = data.domain
    labels = get_unique_names_duplicates([rule.label for rule in rules])
    columns = [
        DiscreteVariable(
            get_unique_names(domain, label) if label in domain else label,  # it is slow
            ("No", "Yes"),
            compute_value=RuleColumn(rule.conditions),
        )
        for label, rule in zip(labels, rules, strict=True)
    ]
    return data.transform(Domain(domain.attributes, domain.class_vars, (*domain.metas, *columns)))
