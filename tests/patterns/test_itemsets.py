"""The search against brute force, and the cases on which other tools fail."""

from itertools import combinations

import numpy as np
import pytest

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.progress import Cancelled
from orangecontrib.discovery.patterns import (
    Baskets,
    LimitError,
    apriori_steps,
    frequent_itemsets,
    jobs,
)
from orangecontrib.discovery.samples import load_sample
from tests.patterns.oracle import count_subsets, of_kind, random_lists


def found(itemsets):
    result = {frozenset(items): count for items, count in itemsets}
    assert len(result) == len(itemsets)
    return result


def mined(lists, *args, **options):
    return frequent_itemsets(Baskets.from_lists(lists), *args, **options)


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_every_kind_with_every_constraint(kind):
    for seed in range(150):
        random = np.random.default_rng(seed)
        lists = random_lists(random)
        items = random.permutation(sorted({item for basket in lists for item in basket})).tolist()
        require, exclude = items[: random.choice([0, 0, 1, 2])], items[3 : random.choice([3, 5])]
        low, high = random.choice([1, 1, 2, 4]), random.choice([4, 5, 99])
        min_count = random.integers(1, len(lists) // 4 + 2)
        counts = count_subsets([set(basket) - set(exclude) for basket in lists])
        expected = {
            itemset: count
            for itemset, count in of_kind(counts, min_count, kind).items()
            if low <= len(itemset) <= high and itemset >= set(require)
        }
        options = {"min_size": low, "max_size": high, "require": require, "exclude": exclude}
        assert found(mined(lists, min_count=min_count, kind=kind, **options)) == expected, seed


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_sparse_data_with_little_room(kind, monkeypatch):
    """Many items that are rare beside -1 take the search's second way, by rows."""
    monkeypatch.setattr(jobs, "FIRST_ROOM", 1)
    random = np.random.default_rng(0)
    common = [[-1, *random.choice(600, 4).tolist()] for _ in range(2500)]
    lists = [
        *common,
        *common[:300],
        *[range(start, start + 5) for start in range(0, 600, 5)] * 2900,
    ]
    counts = count_subsets(lists)
    assert found(mined(lists, min_count=2, kind=kind)) == of_kind(counts, 2, kind)


@pytest.mark.parametrize("kind", ["all", "closed"])
def test_top_n(kind):
    for seed in range(60):
        random = np.random.default_rng(seed)
        lists, top = random_lists(random), random.integers(1, 60)
        every = of_kind(count_subsets(lists), 1, kind)
        ranked = sorted((-count, len(items)) for items, count in every.items())
        itemsets = mined(lists, top=top, kind=kind)
        assert [(-count, len(items)) for items, count in itemsets] == ranked[:top]
        assert found(itemsets).items() <= every.items()
        if len(ranked) > top:
            assert itemsets.min_count == -ranked[top - 1][0]
            assert itemsets.cut_tie == (ranked[top][0] == ranked[top - 1][0])


def test_top_maximal_sets_are_maximal_at_the_support_shown():
    for seed in range(20):
        lists = random_lists(np.random.default_rng(seed))
        itemsets = mined(lists, top=5, kind="maximal")
        every = of_kind(count_subsets(lists), itemsets.min_count, "maximal")
        assert found(itemsets).items() <= every.items() and len(itemsets) == min(5, len(every))


def test_the_threshold_is_met_exactly():
    assert len(mined(["ab"] * 7 + ["c"] * 18, 0.28)) == 4
    assert len(mined(["a", "b"], 0.9)) == 0
    assert len(mined([], 0.5)) == len(mined([[]])) == len(mined([]).to_table()) == 0


def test_one_long_basket():
    lists = [range(28)]
    assert [len(mined(lists, min_count=1, kind=kind)) for kind in ("closed", "maximal")] == [1, 1]
    assert len(mined(lists, min_count=1, min_size=27)) == 29
    with pytest.raises(LimitError, match=r"more than 10,000,000 itemsets\. Raise the minimum"):
        mined(lists, min_count=1)
    top = mined([*lists, [0, 1, 2]], top=100)
    assert top.cut_tie and top.counts.tolist() == [2] * 7 + [1] * 93
    assert top.sizes.tolist() == [1, 1, 1, 2, 2, 2, 3] + [1] * 25 + [2] * 68


def test_the_limit_itself_is_allowed():
    lists = list(combinations(range(8), 4))
    assert len(mined(lists, min_count=1, limit=162)) == 162
    with pytest.raises(LimitError):
        mined(lists, min_count=1, limit=161)


def test_a_search_without_results_can_be_cancelled():
    lists = [np.flatnonzero(row) for row in np.random.default_rng(0).random((400, 150)) < 0.6]

    def cancel(_share):
        raise Cancelled

    with pytest.raises(Cancelled):  # this search would take days
        mined(lists, min_count=2, kind="maximal", min_size=60, progress_callback=cancel)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"min_support": 5}, "share"),
        ({"min_count": 0}, "at least 1"),
        ({"min_count": 1, "top": 1}, "only one"),
        ({"kind": "open"}, "kind"),
        ({"min_size": 3, "max_size": 2}, "below the least"),
        ({"require": ["z"]}, "No basket holds 'z'"),
        ({"require": "a", "exclude": "a"}, "both required and excluded"),
    ],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        mined(["ab"], **options)


def test_table_and_matches():
    itemsets = mined([["whole milk", "a,b"], ["whole milk"], ["C# book"]], min_count=1)
    table = itemsets.to_table()
    assert table.metas[:, 0].tolist() == ["whole milk", '"a,b"', "C# book", 'whole milk, "a,b"']
    assert table.X[0].tolist() == [2, 2 / 3, 1]
    assert itemsets.take([2, 3]).matches().tolist() == [True, False, True]
    many = [[n % 7, 7 + n % 5] for n in range(70_000)]
    pair = mined(many, top=1, min_size=2)
    assert pair.matches().tolist() == [set(basket) == set(pair[0].items) for basket in many]


def test_apriori_steps():
    for seed in range(30):
        lists = random_lists(np.random.default_rng(seed))
        baskets, counts = Baskets.from_lists(lists), count_subsets(lists)
        frequent, border = {}, set()
        for level in apriori_steps(baskets, 3):
            for numbers, blame, count, is_frequent in zip(*level, strict=True):
                items = frozenset(baskets.items[number] for number in numbers)
                if blame is not None:
                    assert set(blame) < set(numbers)
                    assert counts[frozenset(baskets.items[number] for number in blame)] < 3
                elif is_frequent:
                    frequent[items] = count
                else:
                    border.add(items)
        assert frequent == of_kind(counts, 3, "all")
        grown = {s | {item} for s in [frozenset(), *frequent] for item in baskets.items}
        assert border == {
            s for s in grown - set(frequent) if all(s - {i} in frequent or len(s) == 1 for i in s)
        }


def test_plain_lists_get_the_way_out():
    with pytest.raises(InputError, match="from_lists"):
        frequent_itemsets([["a"], ["a", "b"]])


def test_apriori_on_groceries():
    levels = list(apriori_steps(Baskets.from_table(load_sample("groceries")), 99))
    figures = [(level.n_counted, level.n_frequent) for level in levels]
    assert figures == [(169, 88), (3828, 213), (576, 32), (6, 0)]
