from collections import Counter

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table, TimeVariable

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.patterns import LimitError, Sequences, frequent_sequences, jobs
from orangecontrib.discovery.patterns.sequence_data import Roles, guess_roles
from tests.helpers import make_table
from tests.patterns.oracle import subsets


def patterns_in(sequence, gap):
    """Return every subsequence, by growing those that end at each event."""
    ending = []
    for position, event in enumerate(sequence):
        earlier = {()}.union(*ending[max(0, position - (gap or 99)) :])
        ending.append({(*start, part) for start in earlier for part in subsets(event)})
    return set().union(*ending)


def key(pattern):
    return tuple(map(frozenset, pattern.events))


@pytest.mark.parametrize("gap", [None, 1, 2])
def test_against_brute_force(gap, monkeypatch):
    for seed in range(90):
        monkeypatch.setattr(jobs, "FIRST_ROOM", [1, 4, 1000][seed % 3])
        random = np.random.default_rng(seed)
        sizes = [1] if seed % 2 else [0, 1, 1, 2, 3]
        sequences = [
            [
                random.integers(5, size=random.choice(sizes)).tolist()
                for _ in range(random.integers(6))
            ]
            for _ in range(random.integers(1, 12))
        ]
        held = [patterns_in(sequence, gap) for sequence in sequences]
        counts = Counter(pattern for patterns in held for pattern in patterns)
        least, low, high = random.integers(1, 4), random.integers(1, 3), random.choice([3, 99])
        sized = {p: n for p, n in counts.items() if low <= sum(map(len, p)) <= high}
        options = {"max_gap": gap, "min_size": low, "max_size": high}
        found = frequent_sequences(sequences, min_count=least, **options)
        expected = {pattern: count for pattern, count in sized.items() if count >= least}
        assert {key(p): p.count for p in found} == expected
        assert len(set(found.fingerprints())) == len(expected)
        top = frequent_sequences(sequences, top=7, **options)
        assert top.counts.tolist() == sorted(sized.values(), reverse=True)[:7]
        some = found.take(slice(None, None, 9))
        assert some.matches().tolist() == [any(key(p) in h for p in some) for h in held]
        rules = found.rules(0.5)
        assert dict(zip(map(key, rules), rules.confidences, strict=True)) == {
            p: n / counts[p[:-1]]
            for p, n in expected.items()
            if len(p) > 1 and 2 * n >= counts[p[:-1]]
        }


def test_limit_and_a_vast_tie():
    long = [[[n] for n in range(40)]]
    with pytest.raises(LimitError, match="more than 1,000 patterns"):
        frequent_sequences(long, min_count=1, limit=1000)
    top = frequent_sequences([*long, [[0], [1]]], top=50, min_size=2)
    assert top.cut_tie and (top.sizes == 2).all()
    assert top.rules(0).confidences.tolist() == [1] + [0.5] * 49


def test_items_in_place_of_events_are_refused():
    for sequence in (["milk", "tea"], [1, 2]):
        with pytest.raises(InputError, match="An event is a list"):
            frequent_sequences([sequence])


def test_rows_in_any_order():
    data = make_table(
        item=["b", "a", "c", "a", "b", "z", "z"],
        day=[9, 1, 9, 5, 7, None, 8],
        customer=list("xxxyyyy"),
        qty=[1, 1, 1, 1, 1, 1, -1],
    )
    assert guess_roles(data) == Roles("customer", "day", "item", "qty")
    sequences = Sequences.from_table(data)
    assert len(sequences.notes) == 2 and sequences.describe() == "2 sequences, 4 events, 3 items."
    found = frequent_sequences(sequences, min_count=1, min_size=2)
    assert found.texts().tolist() == ["a → b", "a → c", "b, c", "a → b, c"]
    assert found.rules(0).to_table().metas[-1].tolist() == ["a", "b, c"]
    close = frequent_sequences(sequences, min_count=1, min_size=2, max_gap=2)
    assert [(str(p), p.count) for p in close] == [("a → b", 1), ("b, c", 1)]
    by_row = Sequences.from_table(data, Roles("customer", None, "item", "qty"))
    assert "b → a → c" in frequent_sequences(by_row, min_count=1).texts()


def test_gaps_between_dates_are_in_days():
    domain = Domain([DiscreteVariable("a", "x"), TimeVariable("b"), DiscreteVariable("c", "pq")])
    data = Table.from_numpy(domain, np.array([[0, 1.7e9 + 1, 0], [0, 1.7e9 + 1 + 3 * 86400, 1]]))
    sequences = Sequences.from_table(data)
    assert [len(frequent_sequences(sequences, max_gap=gap)) for gap in (2.99, 3)] == [2, 3]


@pytest.mark.parametrize("person", ["patient", "id"])
def test_visit_numbers_order_a_persons_rows(person):
    data = make_table(visit=[2, 1, 1, 1, 2], **{person: [7, 7, 7, 8, 8]}, drug=list("cabac"))
    assert guess_roles(data) == Roles(person, "visit", "drug")
    assert (
        frequent_sequences(Sequences.from_table(data), min_count=2, min_size=2).texts() == "a → c"
    )


def test_when_is_neither_a_date_of_birth_nor_a_time_of_day():
    columns = [
        TimeVariable("born", have_date=1),
        TimeVariable("hour", have_time=1),
        TimeVariable("seen", have_date=1),
        DiscreteVariable("patient", ["x", "y"]),
        DiscreteVariable("drug", ["a", "b"]),
    ]
    rows = [[0, 9, 1e9, 0, 0], [0, 8, 2e9, 0, 1], [1e8, 9, 1e9, 1, 0]]
    assert guess_roles(Table.from_list(Domain(columns), rows)) == Roles("patient", "seen", "drug")


def test_dates_left_as_text_point_to_load_data():
    data = make_table(patient=list("xx"), date=["15.01.2020", "15.02.2020"], drug=list("ab"))
    with pytest.raises(InputError, match=r"not dates or numbers: '15\.01\.2020'.*Load Data"):
        Sequences.from_table(data)


def test_many_sequences_against_brute_force():
    random = np.random.default_rng(0)
    sequences = [random.integers(4, size=(random.integers(8), 1)).tolist() for _ in range(400)]
    counts = Counter(pattern for sequence in sequences for pattern in patterns_in(sequence, None))
    for least in (5, 30, 70):
        found = {key(p): p.count for p in frequent_sequences(sequences, min_count=least)}
        assert found == {pattern: count for pattern, count in counts.items() if count >= least}
