"""One behaviour for all the models, and then what is particular to each."""

import copy
import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from Orange.evaluation import RMSE, CrossValidation

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.progress import Cancelled
from orangecontrib.discovery.recommend import MatrixFactorizationLearner as Factorization
from orangecontrib.discovery.recommend import (
    NeighborhoodLearner,
    evaluate,
    learning_curve,
    neighbors_curve,
)
from orangecontrib.discovery.samples import load_sample
from tests.helpers import make_table
from tests.recommend.planted import planted, rmse, rows

TRAINING, TEST = planted()
FILMS = load_sample("films")
FOR_RATINGS = {
    "bayesian": Factorization(),
    "descent": Factorization(method="sgd"),
    "users": NeighborhoodLearner(),
    "items": NeighborhoodLearner(kind="item", similarity="pearson", baselines=False),
}
FOR_COUNTS = {
    "als": Factorization(method="als"),
    "buyers": NeighborhoodLearner(implicit=True),
    "goods": NeighborhoodLearner(implicit=True, kind="item"),
}


def each(learners):
    return pytest.mark.parametrize("learner", learners.values(), ids=learners)


def listed(table):
    return table.metas[:, 1].tolist()


@each(FOR_RATINGS)
def test_ratings_beat_the_baselines_and_lists_beat_popularity(learner):
    model = learner(TRAINING)
    assert rmse(model, TEST) < 0.8 * TEST.Y.std()
    judged = evaluate(model, TEST)
    assert judged.model.ndcg > 1.4 * judged.popularity.ndcg


def test_bayesian_comes_close_to_the_noise():
    assert rmse(Factorization()(TRAINING), TEST) < 0.38


def test_bayesian_finds_factors_in_sparse_ratings_without_biases():
    random = np.random.default_rng(1)
    truth = random.normal(size=(2000, 3)) @ random.normal(size=(3, 1000)) / 3**0.5
    cells = np.nonzero(random.random(truth.shape) < 0.012)
    data = rows(*cells, truth[cells] + random.normal(0, 0.3, len(cells[0])))
    is_test = random.random(len(data)) < 0.2
    assert rmse(Factorization()(data[~is_test]), data[is_test]) < 0.55  # the mean gives 1.05


@each(FOR_COUNTS)
def test_purchases_beat_popularity(learner):
    training, test = (part[part.Y > 3][:, :2] for part in (TRAINING, TEST))
    judged = evaluate(model := learner(training), test)
    assert judged.model.ndcg > 1.4 * judged.popularity.ndcg
    assert "Predicted rating" not in model.recommend([1]).domain
    assert model(training).mean() > model(rows(range(60), range(60), [1] * 60)).mean()


@each(FOR_RATINGS)
@pytest.mark.parametrize(("a", "b"), [(1000, 5000), (0.01, -3)])
def test_the_scale_makes_no_difference(learner, a, b):
    scaled = rows(*TRAINING.X.T, a * TRAINING.Y + b)
    assert_allclose((learner(scaled)(TEST) - b) / a, learner(TRAINING)(TEST), atol=1e-3)


def test_the_unit_of_counts_makes_no_difference():
    counts = np.ceil(np.abs(TRAINING.Y))
    models = [FOR_COUNTS["als"](rows(*TRAINING.X.T, unit * counts)) for unit in (1, 60)]
    assert_allclose(*(model(TEST) for model in models), atol=1e-4)


@each(FOR_RATINGS | FOR_COUNTS)
def test_neither_row_order_nor_id_type_nor_saving_changes_anything(learner):
    model = learner(TRAINING)
    users, items = ([str(int(id_)) for id_ in column[::-1]] for column in TRAINING.X.T)
    other = copy.deepcopy(learner)(rows(users, items, TRAINING.Y[::-1], metas=["item"]))
    other = pickle.loads(pickle.dumps(other))
    assert_array_equal(model(TEST), other(TEST))
    assert listed(model.recommend([3])) == listed(other.recommend(["3"]))
    assert b"recommend." not in pickle.dumps(model)  # only public names


def test_ids_match_across_all_column_types():
    def table(kind, users, ratings):
        ids = users if kind == "numeric" else [str(user) for user in users]
        return rows(ids, "x" * len(users), ratings, metas=["user"] * (kind == "text"))

    for first, second in itertools.product(["numeric", "text", "categorical"], repeat=2):
        model = NeighborhoodLearner()(table(first, [1, 10, 2], [1, 5, 3]))
        test = table(second, [10, 7, 1], [0] * 3)
        high, unknown, low = model(test)
        assert high > unknown > low and model.count_unknown(test) == (1, 0)


@each(FOR_RATINGS)
def test_unknown_ids_get_the_baseline(learner):
    model = learner(rows(["Ann", "Ann", "Bob", "Bob"], "xyxy", [5, 4, 2, 1]))
    test = rows(["Bob", "Cy", "Cy", "Ann", "Cy"], "xxyzz", [0] * 5)
    predicted = model(test)
    assert predicted[0] == model(rows(["Bob"], "x", [0]))[0] == model(test[0])
    assert predicted[1] > predicted[4] > predicted[2] and predicted[3] > predicted[4] == 3
    assert model.count_unknown(test) == (3, 2)
    top = model.recommend(["Cy"])
    assert listed(top) == ["x", "y"] and top.attributes["unknown users"] == 1


@each(FOR_RATINGS | FOR_COUNTS)
@pytest.mark.parametrize(
    "data",
    [rows("a", "x", [3]), rows("aab", "xyz", [4, 4, 4]), rows("abc", "xxx", [1, 2, 1e9])],
    ids=["one", "constant", "outlier"],
)
def test_degenerate_data_gives_numbers(learner, data):
    model = learner(data)
    for values in (model(data), model.recommend().X, model.recommend_new({"x": 2}).X):
        assert np.isfinite(values).all()
    assert "x" not in model.similar_items("x").metas


@each(FOR_RATINGS | FOR_COUNTS)
@pytest.mark.parametrize("ranking", ["blend", "rating", "popularity"])
def test_a_seen_item_is_never_listed(learner, ranking):
    model = learner(rows("aabb", "xyyz", [1, 3, 5, 3]))
    assert listed(model.recommend("a", 3, ranking)) == ["z"]
    table = learner(FILMS).recommend(n=25, ranking=ranking)
    pairs = {(user, item) for user, item, _ in table.metas}
    assert len(pairs) == len(table) and not pairs & {(str(r[0]), str(r[1])) for r in FILMS}


@each(FOR_RATINGS)
def test_lists_have_the_models_predictions_and_true_reasons(learner):
    model = learner(FILMS)
    table = model.recommend(["Ana B.", "Rok Z."], n=5)
    assert_allclose(table.get_column("Predicted rating"), model(table))
    assert (np.diff(table.get_column("Score").reshape(2, 5)) <= 0).all()
    liked = {(str(r[0]), f"because you liked {r[1]}") for r in FILMS if r[2] >= FILMS.Y.mean()}
    reasons = {(user, reason) for user, _, reason in table.metas if "because" in reason}
    assert reasons and reasons <= liked


@each(FOR_RATINGS)
def test_a_new_user_gets_their_taste_and_the_model_stays(learner):
    model, genres = learner(FILMS), {str(row[1]): str(row["genre"]) for row in FILMS}
    before = model(FILMS)
    for liked, disliked in itertools.permutations(["Alien", "Titanic"]):
        table = model.recommend_new({liked: 5, disliked: 1, "no such film": 3}, n=5)
        assert [genres[film] for film in listed(table)].count(genres[liked]) >= 2
        assert not {liked, disliked} & set(listed(table))
        assert table.attributes["unknown items"] == 1
    assert_array_equal(model(FILMS), before)
    alike = [genres[model.similar_items(film, 1).metas[0, 0]] == genres[film] for film in genres]
    assert np.mean(alike) > 0.6  # a quarter by chance


def test_lists_for_a_large_sparse_matrix_need_little_memory():
    random = np.random.default_rng(0)
    data = rows(np.arange(100_000) % 10_000, np.arange(100_000), random.integers(1, 6, 100_000))
    model = NeighborhoodLearner()(data)
    tracemalloc.start()
    try:
        assert len(model.recommend(range(500))) == 5000
        assert tracemalloc.get_traced_memory()[1] < 180e6  # the scores alone would take 200 MB
    finally:
        tracemalloc.stop()


@each({name: FOR_RATINGS[name] for name in ("bayesian", "users")})
def test_cross_validation_on_the_tidied_ratings(learner):
    tidy = learner.read(FILMS).to_table()
    assert RMSE(CrossValidation(k=3)(tidy, [learner]))[0] < 0.95


@each({"bayesian": Factorization(), "descent": FOR_RATINGS["descent"], "als": FOR_COUNTS["als"]})
def test_progress_rises_and_cancels(learner):
    shares = []
    learner(TRAINING, shares.append)
    assert len(shares) > 10 and np.diff(shares).min() > -1e-9 and shares[-1] <= 1

    def cancel(share):
        if share > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        learner(TRAINING, cancel)


@pytest.mark.parametrize(("rate", "n_epochs"), [(2, 1), (0.9, 40), (10, 5)])
def test_divergence_is_reported(rate, n_epochs):
    with pytest.raises(InputError, match="Lower the learning rate"):
        Factorization(method="sgd", learning_rate=rate, n_epochs=n_epochs)(TRAINING)


@pytest.mark.parametrize("options", [{}, {"method": "sgd", "n_factors": 3, "biases": False}])
def test_factor_tables_give_the_predictions(options):
    model = Factorization(**options)(TRAINING)
    users, items = model.user_factors(), model.item_factors()
    user, item = TEST.X.astype(int).T
    product = (users.X[user] * items.X[item]).sum(axis=1) + TRAINING.Y.mean()
    biases = users.get_column("Bias")[user] + items.get_column("Bias")[item]
    assert_allclose(
        (product + biases).clip(TRAINING.Y.min(), TRAINING.Y.max()), model(TEST), atol=1e-4
    )
    assert biases.any() != bool(options)


def test_items_give_titles_and_other_columns():
    model = Factorization()(rows("aabb", [1, 2, 2, 3], [1, 3, 5, 3]))
    items = make_table(
        metas=["id", "title"], year=[1, 2, 3], id=["3", "01", "9"], title=["C", "A", "Z"]
    )
    assert model.name_items(items).n_missing == 1 and model.titles == ["A", "2", "C"]
    factors = model.item_factors(items)
    assert_array_equal(factors.get_column("year"), [2, np.nan, 1])
    assert model.recommend("a").get_column("Title").tolist() == ["C"]
    with pytest.raises(InputError, match="No column of Items"):
        model.name_items(make_table(a=["q"]))


def test_user_neighbours_by_hand():
    data = rows("aabbbccc", "xyxyzxyz", [5, 1, 4, 2, 6, 1, 5, 3])
    model = NeighborhoodLearner(similarity="pearson", shrinkage=0, baselines=False)(data)
    # Only b agrees with a, and rates z 2 above b's mean; a's mean is 3.
    assert model(rows("a", "z", [0]))[0] == pytest.approx(5, abs=1e-5)
    others, similarities, shared = model.nearest(0)
    assert (others.tolist(), shared.tolist()) == ([1], [2])
    assert similarities[0] == pytest.approx(0.5**0.5, abs=1e-5)


def test_evaluation_counts_what_it_cannot_judge():
    model = NeighborhoodLearner()(rows("aabb", "xyyz", [1, 3, 5, 3]))
    judged = evaluate(model, rows("aaabc", "xzwxx", [5, 4, 4, 1, 5]), n=1)
    assert judged[3:7] == (1, 1, 1, 1) and judged.model == (1, 0.5, 1)
    assert evaluate(model, make_table(user=["a"], item=["z"]), n=1).model == (1, 1, 1)
    with pytest.raises(InputError, match="also in training"):
        evaluate(model, rows("a", "x", [5]))


def test_curves():
    learner = Factorization(method="sgd", n_factors=30, n_epochs=150, regularization=0)
    published = []
    curve = learning_curve(learner, learner.read(FILMS), publish=published.append)
    assert [len(one.validation) for one in published] == list(range(1, 151))
    assert curve.training[-1] < 0.1 and min(curve.validation) < curve.validation[-1]
    assert min(curve.validation) < curve.baselines["biases"] < curve.baselines["mean"]
    learner = NeighborhoodLearner(k=7)
    curve = neighbors_curve(learner, learner.read(FILMS))
    assert curve.validation[curve.steps.index(7)] < min(
        curve.validation[0], *curve.baselines.values()
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda: Factorization(method="svd"),
        lambda: Factorization(n_factors=0),
        lambda: Factorization(learning_rate=float("nan")),
        lambda: Factorization(method="als", regularization=0),
        lambda: Factorization(method="sgd")(TRAINING[:, :2]),
        lambda: NeighborhoodLearner(k=1.5),
        lambda: NeighborhoodLearner()(TRAINING).recommend(n=0),
        lambda: NeighborhoodLearner()(TRAINING).similar_items("none"),
        lambda: NeighborhoodLearner()(TRAINING)(TRAINING.X),
        lambda: NeighborhoodLearner()(TRAINING)(FILMS),
    ],
)
def test_wrong_arguments_are_refused(call):
    with pytest.raises(InputError):
        call()
