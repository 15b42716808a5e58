import numpy as np
import pytest
import scipy.sparse as sp
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.discovery.core.baskets import Baskets, Reading, guess_reading
from orangecontrib.discovery.core.errors import InputError
from tests.helpers import make_table

TWO = [{"salmon", "caviar"}, {"salmon", "bread"}]
THREE = [{"milk", "bread"}, {"bread", "milk", "eggs"}, {"milk"}]
BOUGHT = ["salmon", "caviar", "salmon", "bread"]


def sets(data, reading=None):
    return [set(basket) for basket in Baskets.from_table(data, reading)]


def test_lists_of_any_hashable_items():
    random = np.random.default_rng(0)
    pool = [*range(300), *map(str, range(300)), (1, 2), None, 2.5, "a,b", -1, -2, 2**14, 2**70]
    lists = [
        [pool[i] for i in random.integers(len(pool), size=random.integers(9))] for _ in range(3000)
    ]
    baskets = Baskets.from_lists(iter(basket) for basket in lists)
    assert [list(dict.fromkeys(basket)) for basket in lists] == list(baskets)
    assert baskets.counts.tolist() == [sum(i in b for b in lists) for i in baskets.items]
    assert baskets.to_table().X.shape == (3000, len(pool))


def test_items_that_exist_only_for_a_moment():
    baskets = Baskets.from_lists((str(n), str(n + 1)) for n in range(5000))
    assert list(baskets) == [[str(n), str(n + 1)] for n in range(5000)]


def test_an_unhashable_item_is_named():
    with pytest.raises(InputError, match=r"hashable, unlike some in \[1, \[2\]\]"):
        Baskets.from_lists([[1, [2]]])


@pytest.mark.parametrize(
    ("layout", "columns"),
    [
        (
            "lines",
            {"Номер чека": [102, 102, 103, 103], "Товар": BOUGHT, "Количество": [3, 1, 2, 3]},
        ),
        ("lines", {"a": [102, 102, 103, 103], "b": BOUGHT}),
        ("lines", {"product": BOUGHT, "order_id": list("1122"), "price": [1.5, 2, 1.5, 3]}),
        ("flags", {"receipt": [102, 103], "salmon": [1, 1], "caviar": [1, 0], "bread": [0, 1]}),
        ("flags", {"receipt": [1, 2], "salmon": [3, 2], "caviar": [1, 0], "bread": [0, 3]}),
        ("flags", {"salmon": ["1", "1"], "caviar": ["1", "0"], "bread": ["0", "1"]}),
        (
            "flags",
            {"salmon": ["TRUE", "True"], "caviar": ["true", "false"], "bread": ["No", "Yes"]},
        ),
        ("flags", {"n": [7, 8], "salmon": ["x", "X"], "caviar": ["x", None], "bread": [None, "x"]}),
        ("cell", {"items": ["salmon; caviar", "salmon;bread"]}),
    ],
)
def test_two_receipts(layout, columns):
    data = make_table(**columns)
    assert guess_reading(data).layout == layout
    assert sets(data) == TWO
    assert not Baskets.from_table(data).notes


def test_slots_and_one_cell():
    slots = {
        "a": ["milk", "bread", "milk"],
        "b": ["bread", "milk", None],
        "c": [None, "eggs", None],
    }
    assert sets(make_table(**slots), Reading("slots")) == THREE
    assert sets(make_table(**slots)) == THREE
    numbered = {f"item {i}": column for i, column in enumerate(slots.values())}
    assert sets(make_table(order=[1, 2, 3], **numbered)) == THREE
    cells = ["milk, bread", "bread, milk, eggs", "milk"]
    for metas in ([], ["items"]):
        assert sets(make_table(metas=metas, order=[1, 2, 3], items=cells)) == THREE


def test_row_numbers_are_no_items():
    slots = {"c0": [1, 2, 3], "c1": ["milk", "bread", "milk"], "c2": ["bread", "milk", None]}
    assert sets(make_table(**slots, c3=[None, "eggs", None])) == THREE
    assert sets(make_table(n=[0, 1, 2], milk=[1, 1, 1], bread=[1, 1, 0], eggs=[0, 1, 0])) == THREE


def test_spaces_part_items_only_where_they_are_no_part_of_names():
    cells = ["A C D", "B C E", "A B C E", "B E"]
    assert sets(make_table(TID=[100, 200, 300, 400], items=cells)) == [
        set(c.split()) for c in cells
    ]
    names = ["whole milk", "skimmed milk", "rye bread"]
    assert sets(make_table(item=names), Reading("cell", item="item")) == [{n} for n in names]


def test_returns_and_gaps_are_left_out_and_counted():
    data = make_table(
        invoice=[1, 1, 1, 2, None, 3, 3],
        item=["a", "a", "b", "a", "a", None, "c"],
        qty=[1, 2, 0, -1, 1, 1, None],
    )
    baskets = Baskets.from_table(data)
    assert list(baskets) == [["a"], ["c"]]
    assert baskets.source.basket_of_row.tolist() == [0, 0, 0, -1, -1, 1, 1]
    assert baskets.notes[0] == "Left out: 2 lines with a quantity of zero or less."
    assert len(baskets.notes) == 3
    assert baskets.describe() == "Receipt lines ('item' by 'invoice'): 2 baskets, 2 items."
    assert baskets.to_table().metas[:, 0].tolist() == ["1", "3"]


def test_unknown_is_absent_and_absence_can_be_an_item():
    data = make_table(a=[1, 1, 1, 0], b=[1, None, 1, 0])
    assert sets(data) == [{"a", "b"}, {"a"}, {"a", "b"}, set()]
    assert Baskets.from_table(data).notes == ["Unknown counts as absent: 1 cell."]
    expected = [{"a", "b"}, {"a"}, {"a", "b"}, {"no a", "no b"}]
    assert sets(data, Reading("flags", absent=True)) == expected
    assert sets(data.to_sparse(), Reading("flags", absent=True)) == expected


def test_sparse_rows_have_only_their_own_class():
    domain = Domain([ContinuousVariable(n) for n in "ab"], DiscreteVariable("y", ("no", "yes")))
    data = Table.from_numpy(domain, sp.csr_matrix([[2.0, 0], [0, 1]]), np.array([0.0, 1]))
    assert sets(data) == [{"a", "y = no"}, {"b", "y = yes"}]
    assert Baskets.from_table(data).source.class_items == ["y = no", "y = yes"]


@pytest.mark.parametrize("name", ["titanic", "iris", "heart_disease", "housing", "brown-selected"])
def test_ordinary_tables(name):
    data = Table(name)
    assert guess_reading(data).layout == "table"
    known = (~np.isnan(np.c_[data.X, data.Y])).sum(axis=1)
    assert [len(basket) for basket in Baskets.from_table(data)] == known.tolist()


def test_intervals_say_what_they_hold():
    x = np.random.default_rng(0).normal(size=300)
    baskets = Baskets.from_table(make_table(x=x))
    low, high = (float(baskets.names[i].split()[-1]) for i in (0, 2))
    assert baskets.names[1] == f"{low} ≤ x < {high}"
    assert baskets.counts.tolist() == [
        (x < low).sum(),
        ((low <= x) & (x < high)).sum(),
        (x >= high).sum(),
    ]
    assert abs(baskets.counts - 100).max() < 5


def test_checkboxes_of_a_questionnaire():
    data = make_table(cough=["Checked", "Unchecked"], fever=["Checked", "Checked"])
    assert sets(data) == [{"cough", "fever"}, {"fever"}]


def test_intervals_from_discretize_keep_their_own_sign():
    data = make_table(age=["< 40", "40 - 60", "≥ 60", "< 40"])
    assert sets(data)[:3] == [{"age < 40"}, {"age = 40 - 60"}, {"age ≥ 60"}]
