"""The recommenders beside Surprise, myfm and implicit, on large data, and through the widgets."""

import contextlib
import io
from functools import partial

import implicit
import myfm
import numpy as np
import pandas as pd
import scipy.sparse as sp
import surprise
from harness import data_folder, measured, print_table, print_widget_table, timed
from Orange.data import ContinuousVariable, Domain, Table
from sklearn.preprocessing import OneHotEncoder

from orangecontrib.discovery.core.blas import serial_blas
from orangecontrib.discovery.recommend import MatrixFactorizationLearner as Factorization
from orangecontrib.discovery.recommend import NeighborhoodLearner, evaluate
from orangecontrib.discovery.recommend.factorization import MatrixFactorizationModel, prepared
from orangecontrib.discovery.recommend.factors import Factors
from orangecontrib.discovery.widgets.owmatrixfactorization import OWMatrixFactorization
from orangecontrib.discovery.widgets.owneighborhood import OWNeighborhood
from orangecontrib.discovery.widgets.owrecommendations import OWRecommendations


class Split:
    """Training and test rows, as data frames and as tables."""

    def __init__(self, name, rows, value="rating"):
        self.name, order = name, np.random.default_rng(0).permutation(len(rows))
        parts = rows[order[len(rows) // 5 :]], rows[order[: len(rows) // 5]]
        self.frame, self.test_frame = (
            pd.DataFrame(part, columns=["user", "item", "y"]).astype({"user": int, "item": int})
            for part in parts
        )
        self.table, self.test = (as_table(part, value) for part in parts)
        self.scale = self.table.Y.min(), self.table.Y.max()

    def rmse(self, predicted):
        return f"{np.mean((np.clip(predicted, *self.scale) - self.test.Y) ** 2) ** 0.5:.4f}"

    def fit_surprise(self, algorithm):
        reader = surprise.Reader(rating_scale=self.scale)
        return algorithm.fit(
            surprise.Dataset.load_from_df(self.frame, reader).build_full_trainset()
        )

    def predict_surprise(self, algorithm):
        return [one.est for one in algorithm.test(self.test_frame.itertuples(index=False))]


def as_table(rows, value="rating"):
    user, item, target = map(ContinuousVariable, ("user", "item", value))
    return Table.from_numpy(Domain([user, item], target), rows[:, :2].copy(), rows[:, 2].copy())


def generated(n_users, n_items, n_ratings):
    """Return about so many ratings of 1 to 5, from 8 factors, biases and noise of 0.7."""
    random = np.random.default_rng(0)
    users, items = (
        random.choice(n, n_ratings, p=weights / weights.sum())
        for n, spread in ((n_users, 1.0), (n_items, 1.3))
        for weights in [random.lognormal(0, spread, n)]
    )
    cells = pd.unique(users * n_items + items)
    users, items = cells // n_items, cells % n_items
    values = random.normal(3.3, 0.7, len(cells))
    values += random.normal(0, 0.4, n_users)[users] + random.normal(0, 0.4, n_items)[items]
    for _ in range(8):
        values += random.normal(0, 0.5, n_users)[users] * random.normal(0, 0.5, n_items)[items]
    return np.column_stack([users, items, np.clip(values.round(), 1, 5)])


def row(split, name, ours, theirs):
    """`ours` and `theirs` are (seconds, quality)."""
    times = f"{ours[0]:.3f}", f"{theirs[0]:.3f}", f"{theirs[0] / ours[0]:.1f}"
    return split.name, name, ours[1], theirs[1], *times


def factorizations(split):
    def ours(learner):
        seconds, model = timed(lambda: learner(split.table))
        return seconds, split.rmse(model(split.test))

    def fit_myfm():
        encoder = OneHotEncoder(handle_unknown="ignore")
        with contextlib.redirect_stderr(io.StringIO()):
            ids = encoder.fit_transform(split.frame[["user", "item"]])
            groups = [len(labels) for labels in encoder.categories_]
            machine = myfm.MyFMRegressor(rank=10)
            return encoder, machine.fit(ids, split.frame.y.to_numpy(), group_shapes=groups)

    seconds, svd = timed(lambda: split.fit_surprise(surprise.SVD(random_state=0)), 3, False)
    by_svd = seconds, split.rmse(split.predict_surprise(svd))
    seconds, (encoder, machine) = timed(fit_myfm, 1, False)
    ids = encoder.transform(split.test_frame[["user", "item"]])
    by_default = ours(Factorization())
    same = {"n_factors": 100, "n_epochs": 20, "learning_rate": 0.005, "regularization": 0.02}
    yield row(split, "default; Surprise SVD", by_default, by_svd)
    yield row(split, "default; myfm", by_default, (seconds, split.rmse(machine.predict(ids))))
    yield row(split, "descent; Surprise SVD", ours(Factorization(method="sgd", **same)), by_svd)


def neighborhoods(split):
    def ours(learner):
        return split.rmse(learner(split.table)(split.test))

    def theirs(options):
        algorithm = surprise.KNNBaseline(sim_options=options, verbose=False)
        return split.rmse(split.predict_surprise(split.fit_surprise(algorithm)))

    cases = [("defaults", NeighborhoodLearner(), {})]
    for kind in ("user", "item"):
        learner = NeighborhoodLearner(kind=kind, similarity="pearson", shrinkage=100)
        options = {"name": "pearson_baseline", "user_based": kind == "user"}
        cases.append((f"{kind}s, Pearson", learner, options))
    for name, learner, options in cases:
        by_peer = timed(partial(theirs, options), 1, False)
        yield row(split, name, timed(partial(ours, learner)), by_peer)


def alternating(split):
    def ndcg(model):
        return f"{evaluate(model, split.test).model.ndcg:.4f}"

    tuning, tuned = timed(lambda: Factorization()(split.table), 3)
    learner = Factorization(method="als", n_factors=64, n_epochs=15, regularization=30)
    seconds, model = timed(lambda: learner(split.table), 9)
    confidences = sp.csr_matrix(prepared(model.ratings))

    @serial_blas()  # as implicit asks
    def fit_peer():
        peer = implicit.als.AlternatingLeastSquares(64, 30, iterations=15, random_state=0)
        peer.fit(confidences, show_progress=False)
        return Factors.unbiased(peer.user_factors, peer.item_factors)

    peer_seconds, factors = timed(fit_peer)
    by_peer = peer_seconds, ndcg(MatrixFactorizationModel(model.ratings, factors, "als", 30))
    yield row(split, "same settings", (seconds, ndcg(model)), by_peer)
    yield split.name, "default, with tuning", ndcg(tuned), "", f"{tuning:.3f}", "", ""


def rankings(split):
    for learner in (Factorization(), NeighborhoodLearner()):
        model = learner(split.table)
        blend, rating = (evaluate(model, split.test, ranking=r) for r in ("blend", "rating"))
        by_rating = "" if model.ratings.implicit else f"{rating.model.ndcg:.3f}"
        yield (
            split.name,
            model.name,
            f"{blend.model.ndcg:.3f}",
            by_rating,
            f"{blend.popularity.ndcg:.3f}",
        )


def large():
    rows = generated(70_000, 10_000, 11_000_000)
    data, test = as_table(rows[:10_000_000]), as_table(rows[10_000_000:])
    few = Factorization()(as_table(generated(10_000, 300_000, 250_000)))
    del rows
    for method in ("bayesian", "sgd", "als"):
        learner, models = Factorization(method=method), []
        seconds, memory = measured(lambda: models.append(learner(data)))  # noqa: B023
        error = f"{np.mean((models[0](test) - test.Y) ** 2) ** 0.5:.3f}" * (method != "als")
        yield f"Fit {len(data):,} ratings, {method}", f"{seconds:.1f}", f"{memory:.0f}", error
    seconds, memory = measured(few.recommend)
    size = f"{len(few.ratings.users):,} users × {len(few.titles):,} items"
    yield f"Top 10 for {size}", f"{seconds:.1f}", f"{memory:.0f}", ""


def main():
    folder = data_folder(__doc__) / "ratings"

    def load(name, file, value="rating", **options):
        return Split(
            name, pd.read_csv(folder / name / file, **options).to_numpy(float)[:, :3], value
        )

    rated = [load("ml-latest-small", "ratings.csv.gz"), load("insteval", "ratings.csv")]
    played = load("lastfm-2k", "user_artists.dat.gz", "weight", sep="\t")
    made = Split("generated", generated(2000, 1000, 150_000))
    for title, measure, compare, splits in (
        ("Factorisation: table to model", "RMSE", factorizations, [*rated, made]),
        ("Neighbourhoods beside KNNBaseline: fit and predict", "RMSE", neighborhoods, rated),
        ("ALS beside implicit", "nDCG@10", alternating, [played]),
    ):
        header = ["Data", "Setting", measure, "Peer's", "Seconds", "Peer's", "Ratio"]
        print_table(header, [one for split in splits for one in compare(split)], title)
    header = ["Data", "Model", "Default ranking", "Predicted rating", "Popularity"]
    rows = [one for split in (*rated, played) for one in rankings(split)]
    print_table(header, rows, "nDCG@10 of the lists")
    print_table(["Work", "Seconds", "Added MB", "RMSE"], list(large()), "Large generated data")

    sizes = [(rated[0].name, rated[0].table)]
    sizes.append(("a million ratings", as_table(generated(6000, 4000, 1_200_000)[:1_000_000])))
    cases = [(n, w, {"data": d}) for w in (OWMatrixFactorization, OWNeighborhood) for n, d in sizes]
    cases += [(n, OWRecommendations, {"model": Factorization()(data)}) for n, data in sizes]
    # First, so that the run which warms the widget up fits no other case's interests.
    cases.insert(
        -2, ("generated, second use", OWRecommendations, {"model": Factorization()(made.table)})
    )
    print_widget_table(cases)


if __name__ == "__main__":
    main()
