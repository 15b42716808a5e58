"""Character n-grams beside scikit-learn's CountVectorizer, and the text widgets."""

from functools import partial

import numpy as np
import pandas as pd
from harness import data_folder, measured, print_table, print_widget_table, timed
from Orange.classification import LogisticRegressionLearner
from Orange.data import DiscreteVariable, Domain, StringVariable, Table
from Orange.evaluation import CA, CrossValidation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import pairwise
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from orangecontrib.discovery.text import (
    CharNGrams,
    MultinomialNBLearner,
    compression_distances,
    cosine_distances,
)
from orangecontrib.discovery.widgets.owcharngrams import OWCharNGrams
from orangecontrib.discovery.widgets.owcompressiondistance import OWCompressionDistance
from orangecontrib.discovery.widgets.owmultinomialnb import OWMultinomialNB

logistic = partial(LogisticRegressionLearner, max_iter=5)  # only its predictions are timed


def table_of(texts, labels):
    values, codes = np.unique(list(labels), return_inverse=True)
    domain = Domain([], DiscreteVariable("Class", values.tolist()), [StringVariable("Text")])
    metas = np.array(texts, object)[:, None]
    return Table.from_numpy(domain, np.empty((len(metas), 0)), codes, metas)


def peer(n_min, n_max, cap=None):
    return CountVectorizer(analyzer="char", ngram_range=(n_min, n_max), max_features=cap)


def speed(news, sms):
    rows = []
    for name, data, n_min, n_max in (
        ("20newsgroups", news, 3, 3),
        ("20newsgroups", news, 1, 5),
        ("sms-spam", sms, 3, 3),
    ):
        ours, _ = timed(partial(CharNGrams(n_min, n_max), data))
        theirs, _ = measured(partial(peer(n_min, n_max, 10_000).fit_transform, data.metas[:, 0]))
        rows.append(
            (name, f"{n_min}-{n_max}", f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")
        )
    header = ["Data", "n", "Seconds", "CountVectorizer's", "Ratio"]
    print_table(header, rows, "Beside CountVectorizer")


def scale(news, large):
    rows = []
    for name, work in (
        ("107 MB, 3-grams", partial(CharNGrams(), large)),
        ("107 MB, 1-5-grams", partial(CharNGrams(1, 5), large)),
        ("107 MB as one text", partial(CharNGrams(), table_of([" ".join(large.metas[:, 0])], "a"))),
    ):
        seconds, memory = measured(work)
        rows.append((name, f"{seconds:.2f}", f"{memory:.0f}"))
    print_table(["Data", "Seconds", "Added MB"], rows, "Large input")
    table, rows = CharNGrams()(news[::10]), []
    for name, learner in (
        ("Multinomial Naive Bayes", MultinomialNBLearner()),
        ("Logistic Regression, given the Preprocessor", logistic(preprocessors=CharNGrams())),
        ("Logistic Regression, with its own imputation", logistic()),
    ):
        seconds, _ = timed(partial(learner(table), news[1::7][:1000]), 1)
        rows.append((name, f"{seconds:.3f}"))
    print_table(["Model", "Seconds"], rows, "Predicting 1,000 raw posts")


def languages(texts, index):
    cuts = [int(0.7 * len(text)) for text in texts]
    train = table_of([text[:cut] for text, cut in zip(texts, cuts, strict=True)], index.file)
    ours = MultinomialNBLearner()(CharNGrams(1, 5, None, fold_case=False)(train))
    theirs = make_pipeline(peer(1, 5), MultinomialNB(alpha=0.01)).fit(train.metas[:, 0], train.Y)
    for size in (20, 50, 100):
        pieces = [
            (text[start : start + size], name)
            for text, cut, name in zip(texts, cuts, index.file, strict=True)
            for start in range(cut, len(text) - size + 1, size)
        ]
        test = table_of(*zip(*pieces, strict=True))
        found = ours(test), theirs.predict(test.metas[:, 0])
        yield f"Language of {size} characters", *(f"{(y == test.Y).mean():.4f}" for y in found)


def spam(sms):
    ours = CA(CrossValidation(k=5)(sms, [MultinomialNBLearner()], CharNGrams()))[0]
    pipeline = make_pipeline(peer(3, 3), MultinomialNB(alpha=0.01))
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    theirs = (cross_val_predict(pipeline, sms.metas[:, 0], sms.Y, cv=folds) == sms.Y).mean()
    return "SMS spam, five folds", f"{ours:.4f}", f"{theirs:.4f}"


def relatives(latin):
    has_relative = np.bincount(latin.Y.astype(int))[latin.Y.astype(int)] > 1

    def score(distances):
        nearest = (np.array(distances) + 9 * np.eye(len(latin))).argmin(axis=1)
        return f"{(latin.Y[nearest] == latin.Y).sum()} of {has_relative.sum()}"

    theirs = score(pairwise.cosine_distances(peer(3, 3).fit_transform(latin.metas[:, 0])))
    yield "Nearest language, by cosine", score(cosine_distances(CharNGrams()(latin))), theirs
    yield "Nearest language, by compression", score(compression_distances(latin)), ""


def main():
    folder = data_folder(__doc__) / "texts"
    news = Table(str(folder / "20newsgroups" / "20newsgroups-test.tab.gz"))
    lines = (folder / "sms-spam" / "SMSSpamCollection").read_text("utf-8").splitlines()
    sms = table_of(*zip(*(line.split("\t", 1)[::-1] for line in lines), strict=True))
    index = pd.read_csv(folder / "udhr" / "index.csv")
    texts = [" ".join((folder / "udhr" / name).read_text("utf-8").split()) for name in index.file]
    udhr, large = table_of(texts, index.branch), Table.concatenate([news] * 10)

    speed(news, sms)
    scale(news, large)
    latin = udhr[(index.script == "Latin").to_numpy()]
    rows = [*languages(texts, index), spam(sms), *relatives(latin)]
    print_table(["Task", "Ours", "scikit-learn's"], rows, "Accuracy")
    print_widget_table(
        [
            ("udhr", OWCharNGrams, {"data": udhr}),
            ("20newsgroups", OWCharNGrams, {"data": news}),
            ("107 MB", OWCharNGrams, {"data": large}),
            ("20newsgroups", OWMultinomialNB, {"data": CharNGrams()(news)}),
            ("107 MB", OWMultinomialNB, {"data": CharNGrams()(large)}),
            ("30 posts", OWCompressionDistance, {"data": news[::251]}),
            ("300 posts", OWCompressionDistance, {"data": news[::12][:300]}),
        ]
    )


if __name__ == "__main__":
    main()
