"""Tables that stock widgets have preprocessed or split."""

import numpy as np
import pytest
from Orange.preprocess import Normalize

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.recommend import NeighborhoodLearner, evaluate
from tests.helpers import make_table


def test_normalised_ids_are_refused():
    data = make_table("rating", user=[1, 1, 2, 3], item=[1, 2, 1, 2], rating=[5, 1, 4, 2])
    learner = NeighborhoodLearner()
    for use in (learner, learner(data)):
        with pytest.raises(InputError, match="'user' were normalised"):
            use(Normalize()(data))


def test_row_numbers_of_a_split_matrix_are_not_taken_for_the_same_users():
    def matrix(values):
        return make_table(**dict(zip("abcdefgh", values.T, strict=True)))

    random = np.random.default_rng(0)
    full = random.integers(1, 6, (20, 8))
    is_given = random.random(full.shape) < 0.5
    given = matrix(np.where(is_given, full, np.nan))
    with pytest.raises(InputError, match="seem to be other users"):
        evaluate(NeighborhoodLearner()(given[:10]), given[10:])
    model = NeighborhoodLearner()(given)
    rest = evaluate(model, matrix(np.where(is_given, np.nan, full)))
    assert rest.n_users > 10 and rest.model == evaluate(model, matrix(full)).model
