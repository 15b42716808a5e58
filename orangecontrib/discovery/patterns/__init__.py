"""Frequent itemsets, association rules and sequential patterns.

>>> baskets = Baskets.from_lists([["ham", "eggs"], ["ham", "eggs"], ["ham", "tea"]])
>>> itemsets = frequent_itemsets(baskets, min_count=2)
>>> [str(rule) for rule in association_rules(itemsets, min_confidence=0.9)]
['eggs → ham']
"""

from ..core.baskets import Baskets, Reading, guess_reading
from .apriori import apriori_steps
from .itemsets import Itemset, Itemsets, frequent_itemsets
from .rules import Rule, Rules, association_rules
from .sequence_data import Sequences
from .sequences import SequencePattern, SequencePatterns, SequenceRules, frequent_sequences
from .suggestions import suggest
from .tree import LimitError

__all__ = [
    "Baskets",
    "Itemset",
    "Itemsets",
    "LimitError",
    "Reading",
    "Rule",
    "Rules",
    "SequencePattern",
    "SequencePatterns",
    "SequenceRules",
    "Sequences",
    "apriori_steps",
    "association_rules",
    "frequent_itemsets",
    "frequent_sequences",
    "guess_reading",
    "suggest",
]
