"""Subgroup discovery: short rules for groups that are unusually rich in a class."""

from .evidence import Check, Factor, check_rules, supporting_factors
from .learner import SubgroupLearner, SubgroupModel
from .rules import Condition, Rule, RuleColumn
from .tables import rules_table, with_rule_columns

__all__ = [
    "Check",
    "Condition",
    "Factor",
    "Rule",
    "RuleColumn",
    "SubgroupLearner",
    "SubgroupModel",
    "check_rules",
    "rules_table",
    "supporting_factors",
    "with_rule_columns",
]
