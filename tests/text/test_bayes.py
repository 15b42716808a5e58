import pickle

import numpy as np
import pytest
from Orange.base import Model
from Orange.data import Table
from sklearn.naive_bayes import MultinomialNB

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.text import CharNGrams, MultinomialNBLearner
from tests.helpers import make_table


def test_probabilities_are_scikit_learns_on_raw_texts_too():
    data = load_sample("messages")
    train, test = data[:100].copy(), data[100:]
    with train.unlocked():
        train.set_weights(np.arange(100) % 3)
    table = CharNGrams(max_features=500)(train)
    counts = test.transform(table.domain)
    peer = MultinomialNB(alpha=0.01).fit(table.X, table.Y, table.W)
    whole = MultinomialNBLearner(preprocessors=CharNGrams(max_features=500))(train)
    for model in (MultinomialNBLearner()(table), whole, pickle.loads(pickle.dumps(whole))):
        for rows in (test, counts):
            np.testing.assert_allclose(model(rows, Model.Probs), peer.predict_proba(counts.X))


def test_a_part_of_the_vocabulary():
    data = load_sample("messages")
    table = CharNGrams(max_features=50)(data)[:, [*range(49, 9, -1), 50]]
    model = MultinomialNBLearner()(table)
    np.testing.assert_allclose(model(data, Model.Probs), model(table, Model.Probs))


def test_a_saved_model_holds_no_texts():
    data = make_table("y", t=["a private letter", "another message"], y="ab")
    assert b"private" not in pickle.dumps(MultinomialNBLearner()(CharNGrams()(data)))


def test_unknown_values_and_a_class_without_rows():
    data = make_table("y", a=[9, None, 0, 5, 1], b=[0, 1, 9, 5, 1], y=["a", "a", "c", None, "b"])
    model = MultinomialNBLearner()(data[:4])
    assert model(data[[0, 2]]).tolist() == [0, 2]
    assert (model(data, Model.Probs)[:, 1] == 0).all()
    assert model.evidence()[0, 0] == pytest.approx((9.01 / 10.02) / (0.01 / 9.02))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (make_table("y", a=[1, 2], b=[1, -1], y="ab"), "'b' has negative"),
        (make_table("y", ["t"], t="ab", y="ab"), "no features"),
        (make_table("y", a=[1, 2], y=["a", None])[1:], "No row"),
        (Table("housing"), "categorical target"),
    ],
)
def test_bad_input_is_explained(data, message):
    with pytest.raises(InputError, match=message):
        MultinomialNBLearner()(data)
