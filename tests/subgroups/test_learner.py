import pickle

import numpy as np
import pytest
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import AUC, R2, CrossValidation
from Orange.preprocess import Discretize, Normalize

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.literals import ABOVE, BELOW
from orangecontrib.discovery.core.progress import Cancelled
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.subgroups import SubgroupLearner, with_rule_columns
from orangecontrib.discovery.subgroups.thresholds import shortest_number, shortest_time
from tests.helpers import make_table, yes_no


def texts(data, *args, **options):
    return [str(rule) for rule in SubgroupLearner(*args, **options)(data).rules]


def test_smokers():
    rule = SubgroupLearner()(load_sample("smokers")).rules[0]
    assert (str(rule), rule.tp, rule.fp) == ("SPOL = muski and PRIHOD < 15000", 4, 0)
    assert rule.equivalents


@pytest.mark.parametrize(
    ("name", "target", "best"), [("heart_disease", "1", 0.14), ("brown-selected", "Resp", 0.1353)]
)
def test_known_best_wracc(name, target, best):
    model = SubgroupLearner(target, "wracc", covering=False)(Table(name))
    assert round(model.rules[0].quality, 4) == best


def test_one_threshold():
    data = make_table("y", x=range(100), y=yes_no(np.arange(100) >= 40))
    (rule,) = SubgroupLearner("yes", "wracc")(data).rules
    assert (str(rule), rule.quality) == ("x > 39", pytest.approx(0.24))


def test_unknown_values_are_not_covered():
    data = make_table("y", x=[1, 2, 3, None, None, 10, 11, 12], y=yes_no(np.arange(8) > 4))
    rule = SubgroupLearner("yes")(data).rules[0]
    assert len(rule.conditions) == 1
    assert np.flatnonzero(rule.covers(data)).tolist() == [5, 6, 7]


def test_negation_on_and_off():
    data = make_table("y", colour=list("rgb") * 5, y=["yes", "yes", "no"] * 5)
    assert texts(data, "yes") == ["colour != b"]
    assert sorted(texts(data, "yes", negation=False)) == ["colour = g", "colour = r"]


def test_an_interval_is_written_once():
    x = np.arange(100)
    assert texts(make_table("y", x=x, y=yes_no((x > 20) & (x < 50))), "yes") == ["20 < x < 50"]


def test_identical_columns_are_equivalents():
    values = list("aabbb") * 4
    data = make_table("y", same=[1] * 20, p=values, q=values, y=values)
    (rule,) = SubgroupLearner("a")(data).rules
    assert str(rule) == "p = a"
    assert [other[0].variable.name for other in rule.equivalents] == ["q"]


@pytest.mark.parametrize("covering", [False, True])
def test_all_rules_that_exist_are_returned(covering):
    rows = np.arange(240)
    columns = {f"c{i}": yes_no(rows // 2 == i) for i in range(90)}
    data = make_table("y", **columns, y=yes_no(rows < 180))
    found = texts(data, "yes", max_conditions=1, n_rules=200, min_size=1, covering=covering)
    assert sorted(found) == sorted(f"{name} = yes" for name in columns)


def test_every_class_gets_rules_or_a_reason():
    data = make_table("y", x=range(58), y=["a"] * 50 + ["b"] * 5 + ["c"] * 2 + ["d"])
    domain = Domain(data.domain.attributes, DiscreteVariable("y", list("abcde")))
    model = SubgroupLearner()(data.transform(domain))
    assert [rule.target for rule in model.rules] == list("abcd")
    assert "only one row of class 'd'" in model.notes[0]
    assert model.notes[1] == "No rules for class 'e': it has no rows."


def test_identifiers_and_unknown_targets_are_reported():
    data = make_table("y", name=list("abcdefghi"), x=range(9), y=[None, *yes_no(np.arange(8) > 3)])
    model = SubgroupLearner("yes")(data)
    assert list(map(str, model.rules)) == ["x > 4"]
    assert "1 row with an unknown 'y'" in model.notes[0] and "'name'" in model.notes[1]


def test_numeric_target_both_ways():
    data = make_table("y", x=range(30), y=[0] * 10 + [5] * 10 + [10] * 10)
    model = SubgroupLearner(quality="binomial", n_rules=1)(data)
    assert [(r.target, str(r), r.outcome) for r in model.rules] == [
        ("high", "x > 19", (10,)),
        ("low", "x < 10", (0,)),
    ]
    assert model(data).tolist() == data.Y.tolist()


@pytest.mark.parametrize(
    ("low", "high", "operator", "expected"),
    [
        (39, 40, ABOVE, 39),
        (39, 40, BELOW, 40),
        (-0.31, 0.52, ABOVE, 0),
        (0.1234, 0.1241, ABOVE, 0.124),
        (1.0, np.nextafter(1, 2), BELOW, np.nextafter(1, 2)),
        (7.5, np.inf, ABOVE, 10),
        (-np.inf, -3, BELOW, -5),
    ],
)
def test_shortest_threshold(low, high, operator, expected):
    assert shortest_number(low, high, operator) == expected


def test_shortest_time_is_a_local_new_year():
    new_year = 1_577_836_800  # 2020
    assert shortest_time(new_year - 4e6, new_year + 9e6, ABOVE, 3600) == new_year - 3600


def test_rules_apply_by_name_and_label():
    train = make_table("y", c=["a", "b", "c"] * 4, y=["no", "yes", "no"] * 4)
    model = SubgroupLearner("yes")(train)
    for new in (
        make_table(other=[1, 2, 3], c=["b", "z", None]),
        make_table(metas=["c"], c=["b", "z", ""]),
    ):
        assert model.rules[0].covers(new).tolist() == [True, False, False]
        assert model(new).tolist() == [1, 0, 0]
    flagged = make_table(c=["b", "z"]).transform(with_rule_columns(train, model.rules).domain)
    assert flagged.get_column("c = b").tolist() == [1, 0]
    with pytest.raises(InputError, match="no column 'c'"):
        model(make_table(x=[1]))


@pytest.mark.parametrize("preprocess", [Discretize(), Normalize()])
def test_raw_rows_go_through_the_preprocessing(preprocess):
    iris = Table("iris")
    model = SubgroupLearner()(preprocess(iris))
    np.testing.assert_equal(model(iris, model.Probs), model(preprocess(iris), model.Probs))


def test_cross_validation():
    assert AUC(CrossValidation(k=3)(Table("heart_disease"), [SubgroupLearner()]))[0] > 0.8
    assert R2(CrossValidation(k=3)(Table("housing"), [SubgroupLearner()]))[0] > 0.4


def test_a_saved_model_predicts_the_same_and_holds_no_rows():
    heart = Table("heart_disease")
    model = SubgroupLearner()(heart)
    saved = pickle.dumps(model)
    np.testing.assert_allclose(pickle.loads(saved)(heart, model.Probs), model(heart, model.Probs))
    assert b"numpy" not in saved and b"Table" not in saved
    assert b"subgroups.rules" not in saved and b"subgroups.learner" not in saved


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "2"}, "must be one of '0', '1'"),
        ({"quality": "gini"}, "quality must be"),
        ({"exact": True, "max_conditions": 4}, "from 1 to 3"),
        ({"column": "nothing"}, "no column 'nothing'"),
    ],
)
def test_bad_options_name_the_cause(options, message):
    with pytest.raises(InputError, match=message):
        SubgroupLearner(**options)(Table("heart_disease"))


def test_progress_can_cancel():
    def stop_half_way(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        SubgroupLearner()(Table("iris"), progress_callback=stop_half_way)


@pytest.mark.parametrize(("ill", "text"), [([0, 0, 1], "age ≥ 60"), ([0, 1, 1], "age ≥ 40")])
def test_intervals_from_discretize_read_as_conditions(ill, text):
    data = make_table("ill", age=["< 40", "40 - 60", "≥ 60"] * 10, ill=yes_no(ill * 10))
    assert str(SubgroupLearner(target="yes")(data).rules[0]) == text


def test_a_numeric_id_makes_no_rule():
    data = make_table("y", id=range(40), dose=np.arange(40) % 7, y=["a"] * 20 + ["b"] * 20)
    model = SubgroupLearner("b")(data)
    assert model.rules and not [rule for rule in model.rules if "id" in str(rule)]
    assert "identifiers" in model.notes[0]
