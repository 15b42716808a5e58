import math

import numpy as np
import pytest
from Orange.data import Table
from scipy.stats import fisher_exact, hypergeom

from orangecontrib.discovery.core.stats import fisher_greater
from orangecontrib.discovery.patterns import (
    Baskets,
    LimitError,
    association_rules,
    frequent_itemsets,
    suggest,
)
from tests.helpers import make_table
from tests.patterns.oracle import count_subsets, random_lists, subsets


def rules_of(lists, min_confidence, min_count=1, kind="all", **options):
    itemsets = frequent_itemsets(Baskets.from_lists(lists), min_count=min_count, kind=kind)
    return association_rules(itemsets, min_confidence, **options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_rules_and_redundancy_against_brute_force(kind):
    for seed in range(50):
        random = np.random.default_rng(seed)
        lists, percent, most = random_lists(random), random.choice([0, 50, 80, 100]), seed % 3
        baskets, counts = Baskets.from_lists(lists), count_subsets(lists)
        allowed = baskets.items[::2] if seed % 4 == 0 else None
        itemsets = frequent_itemsets(
            baskets, min_count=2, kind=kind, require=baskets.items[: seed % 5 == 0]
        )
        expected = {}
        for whole in (frozenset(items) for items, _ in itemsets):
            for right in subsets(whole & set(allowed or whole)):
                left = whole - right
                if (
                    left
                    and len(right) <= (most or 99)
                    and 100 * counts[whole] >= percent * counts[left]
                ):
                    expected[left, right] = any(
                        counts[part | right] * counts[left] >= counts[whole] * counts[part]
                        for part in subsets(left)
                        if part != left
                    )
        rules = association_rules(
            itemsets, percent / 100, max_consequent=most or None, consequent=allowed
        )
        sides = [(frozenset(rule.antecedent), frozenset(rule.consequent)) for rule in rules]
        assert len(sides) == len(expected) == len(set(rules.fingerprints()))
        assert dict(zip(sides, rules.redundant(), strict=True)) == expected
        for (left, right), rule in zip(sides, rules, strict=True):
            assert rule.confidence == counts[left | right] / counts[left]
            assert rule.lift == pytest.approx(rule.confidence * len(lists) / counts[right])


def test_measures():
    lists = ["ab"] * 30 + ["a"] * 10 + ["b"] * 15 + ["c"] * 45
    (rule,) = rules = rules_of(lists, 0.7)
    assert rule[:3] == (("a",), ("b",), 30)
    p = fisher_exact([[30, 10], [15, 45]], alternative="greater").pvalue
    assert rule[3:] == pytest.approx((0.3, 0.75, 0.75 / 0.45, 0.12, 0.55 / 0.25, 6 * p))
    row = rules.to_table()[0]
    assert (row["Antecedent"], row["Antecedent count"]) == ("a", 40)
    assert float(row["Confidence, 95% low"]) == pytest.approx(0.5981, abs=1e-4)


def test_fisher_against_scipy():
    random = np.random.default_rng(0)
    for n in (1, 7, 300, 20_000):
        size, all_hits = random.integers(0, n + 1, (2, 100))
        hits = np.round(size * all_hits / n + random.normal(size=100) * n**0.4).astype(int)
        expected = hypergeom.sf(hits - 1, n, all_hits, size)
        np.testing.assert_allclose(fisher_greater(hits, size, all_hits, n), expected, 1e-8, 1e-300)


def test_small_cases():
    columns = make_table(a=[1, 1, 0, 1], b=[1, 0, 0, 1], c=[0, 1, 1, 0])
    itemsets = frequent_itemsets(Baskets.from_table(columns), 0.5)
    assert list(map(str, association_rules(itemsets, 1))) == ["b → a"]
    (certain,) = rules = rules_of(["ab", "ac", "c"], 1, kind="maximal")
    assert (str(certain), certain.confidence, certain.conviction) == ("b → a", 1, math.inf)
    assert np.isnan(rules.to_table().get_column("Conviction")).all()
    (eggs,) = rules_of([["ham", "eggs"]] * 2 + [["ham", "tea"]], 0, consequent="eggs")
    assert (str(eggs), eggs.confidence) == ("ham → eggs", 2 / 3)
    assert len(rules_of(["a", "b"], 0, 2).ranked().to_table()) == 0


def test_independent_items_seldom_give_a_significant_rule():
    n_runs = 0
    for seed in range(60):
        held = np.random.default_rng(seed).random((300, 12)) < 0.3
        n_runs += rules_of(map(np.flatnonzero, held), 0, 3).p_values().min() < 0.05
    assert n_runs <= 3


def test_dependable_rules_come_before_flukes():
    lists = ["xy"] * 2 + ["ab"] * 60 + ["a"] * 40 + ["b"] * 100 + ["c"] * 5000
    assert str(rules_of(lists, 0.5).ranked()[0]) == "a → b"


def test_limits():
    with pytest.raises(LimitError, match="more than 1,000 rules"):
        rules_of([range(12)], 0, max_consequent=None, limit=1000)
    with pytest.raises(LimitError, match="subsets"):
        rules_of([range(28)], 0, kind="closed")


def test_suggestions_against_a_plain_loop():
    for seed in range(20):
        random = np.random.default_rng(seed)
        rules = rules_of(random_lists(random), 0.3, max_consequent=2).ranked()
        new, listed = random_lists(random)[:70], list(rules)
        expected = []
        for number, basket in enumerate(new, 1):
            offers = {}
            for rule in listed:
                for item in rule.consequent:
                    if set(rule.antecedent) <= set(basket) and item not in basket:
                        offers.setdefault(item, rule)
            expected += [[str(number), str(item), str(rule)] for item, rule in offers.items()][:2]
        assert suggest(rules, Baskets.from_lists(new), 2).metas.tolist() == expected


def test_new_rows_get_the_same_intervals():
    iris = Table("iris")
    baskets = Baskets.from_table(iris)
    assert list(baskets.read_more(iris[100:101, :4])) == [list(baskets)[100][:4]]
    shop = Baskets.from_lists([["milk", "tea"]])
    assert list(shop.read_more(make_table(a=["tea"], b=["milk"]))) == [["milk", "tea"]]
