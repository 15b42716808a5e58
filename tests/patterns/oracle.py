"""Itemsets the slow, obvious way."""

from collections import Counter
from itertools import combinations


def random_lists(random):
    """Return dense or sparse baskets, often with repeated baskets and items that always meet."""
    n_baskets, n_items = random.choice([3, 12, 40, 150]), random.integers(2, 9)
    held = random.random((n_baskets, n_items)) < random.random(n_items) * random.choice([0.5, 1.2])
    if random.random() < 0.3:
        held[:, 0] |= held[:, 1]
    lists = [row.nonzero()[0].tolist() for row in held]
    return lists + lists[:2] * random.choice([0, 0, 150])


def subsets(items):
    items = set(items)
    return [frozenset(s) for size in range(len(items)) for s in combinations(items, size + 1)]


def count_subsets(lists):
    counts = Counter()
    for basket, repeats in Counter(map(frozenset, lists)).items():
        counts.update(dict.fromkeys(subsets(basket), repeats))
    return counts


def of_kind(counts, min_count, kind):
    frequent = {items: count for items, count in counts.items() if count >= min_count}
    beaten = {
        items - {item}
        for items, count in frequent.items()
        for item in items
        if kind == "maximal" or (kind == "closed" and frequent.get(items - {item}) == count)
    }
    return {items: count for items, count in frequent.items() if items not in beaten}
