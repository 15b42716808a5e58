"""Subgroup discovery: short rules for groups that are unusually rich in a class.

Random Rules predicts by a vote of many such rules.
"""

from .evidence import Check, Factor, check_rules, supporting_factors
from .learner import SubgroupLearner, SubgroupModel
from .random_rules import Assessment, RandomRulesLearner, RandomRulesModel
from .rules import Condition, Rule, RuleColumn
from .tables import rules_table, with_rule_columns

__all__ = [
    "Assessment",
    "Check",
    "Condition",
    "Factor",
    "RandomRulesLearner",
    "RandomRulesModel",
    "Rule",
    "RuleColumn",
    "SubgroupLearner",
    "SubgroupModel",
    "check_rules",
    "rules_table",
    "supporting_factors",
    "with_rule_columns",
]
