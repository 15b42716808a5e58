"""Rules that an expert has edited, as plain values that a workflow can hold."""

from collections.abc import Sequence
from typing import Any

from ..core.columns import named
from ..core.errors import InputError
from .rules import Condition, Rule
from .study import Study

#: {"column": target column, "target": value, "conditions": [[column, operator, value], ...]}
Edit = dict[str, Any]


def as_edit(rule: Rule, column: str) -> Edit:
    """Return a rule for the target `column` as plain values."""
    conditions = [[part.variable.name, part.operator, part.value] for part in rule.conditions]
    return {"column": column, "target": rule.target, "conditions": conditions}


def edited_rules(study: Study, targets: Sequence[str], edits: Sequence[Edit]) -> list[Rule]:
    """Return those of the edits that are for these targets and fit this data."""
    rules = []
    for edit in edits:
        if edit["column"] == study.variable.name and edit["target"] in targets:
            try:
                conditions = [
                    Condition(named(study.data.domain, name), operator, value)
                    for name, operator, value in edit["conditions"]
                ]
            except InputError:
                continue
            rules.append(study.measure(conditions, edit["target"], edited=True))
    return rules
