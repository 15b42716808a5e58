"""Frequent itemsets and association rules.

>>> baskets = Baskets.from_lists([["ham", "eggs"], ["ham", "eggs"], ["ham", "tea"]])
>>> itemsets = frequent_itemsets(baskets, min_count=2)
>>> [str(rule) for rule in association_rules(itemsets, min_confidence=0.9)]
['eggs → ham']
"""

from ..core.baskets import Baskets, Reading, guess_reading
from .apriori import apriori_steps
from .itemsets import Itemset, Itemsets, frequent_itemsets
from .rules import Rule, Rules, association_rules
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
    "apriori_steps",
    "association_rules",
    "frequent_itemsets",
    "guess_reading",
    "suggest",
]
