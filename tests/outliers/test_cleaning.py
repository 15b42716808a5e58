import pickle

import numpy as np
import pytest
from Orange.classification import MajorityLearner
from Orange.data import DiscreteVariable, Domain, Table
from Orange.evaluation import CrossValidation

from orangecontrib.discovery.core.columns import all_columns
from orangecontrib.discovery.outliers import CleanExceptions, cleaned, find_exceptions, with_scores
from orangecontrib.discovery.outliers.cleaning import key_text, mark_keys, match_marks
from orangecontrib.discovery.outliers.identity import row_keys
from tests.helpers import make_table, yes_no

X = np.r_[0:30, 50:80]


def one_exception():
    names = [f"row {x}" for x in X]
    return make_table("y", ["name"], x=X, name=names, y=yes_no((X >= 50) | (X == 10)))


def keys(data):
    return row_keys(data, all_columns(data.domain))


def test_keys_follow_content():
    heart = Table("heart_disease")
    assert len(set(keys(heart))) == 303
    np.testing.assert_equal(keys(heart[::-1]), keys(heart)[::-1])
    np.testing.assert_equal(keys(heart.to_sparse()), keys(heart))
    data = make_table(a=["u", "v", None], b=[0, 1, None], c=[1, 0, None])
    turned = Domain([data.domain["c"], DiscreteVariable("a", ["v", "u"])], data.domain["b"])
    same = Table.from_list(turned, [[1, "u", -0.0], [0, "v", 1], [-np.nan, "?", np.nan]])
    np.testing.assert_equal(keys(same), keys(data))
    assert len(set(keys(data[:, 1:]))) == 3


@pytest.mark.parametrize("role", ["target", "feature", "meta"])
def test_relabelling_changes_a_copy(role):
    data = one_exception()
    x, y, name = all_columns(data.domain)
    roles = {"target": ([x], y), "feature": ([x, y],), "meta": ([x], None, [name, y])}
    data = data.transform(Domain(*roles[role]))
    for table in (data, data.to_sparse()):
        fixed = cleaned(find_exceptions(table, column="y"), "relabel")
        assert fixed.get_column("y").tolist() == (X >= 50).tolist()
        assert table.get_column("y")[10] == 1 and (fixed.ids == table.ids).all()


def test_marks_overrule_the_flags():
    found = find_exceptions(data := one_exception())
    texts = list(map(key_text, mark_keys(found)))
    marks = {texts[10]: ["keep"], texts[0]: ["remove"], texts[1]: ["relabel", "yes"]}
    lost = {texts[2]: ["relabel", "gone"], "ff": ["remove"]}
    marked = match_marks(marks | lost, mark_keys(found), data.domain.class_var)
    assert marked.unmatched == list(lost)
    clean = cleaned(found, "remove", marked)
    assert (clean.ids == data.ids[1:]).all() and clean.Y[[0, 1, 9]].tolist() == [1, 0, 1]
    scored = with_scores(found, marked)
    assert scored[10].list[-4:] == ["Yes", "no", 0, "keep"]
    assert (scored.ids == data.ids).all()


def test_the_preprocessor_cleans_training_folds_only():
    data, trained_on = one_exception(), []

    class Spy(MajorityLearner):
        def fit_storage(self, table):
            trained_on.extend(table.X[:, 0])
            return super().fit_storage(table)

    preprocessor = pickle.loads(pickle.dumps(CleanExceptions()))
    results = CrossValidation(k=3)(data, [Spy()], preprocessor=preprocessor)
    assert sorted(results.row_indices) == list(range(60))
    assert sorted(trained_on) == sorted([*X[X != 10]] * 2)
    assert len(CleanExceptions(threshold=1)(data)) == 60
