"""Exceptions beside cleanlab, Random Rules beside a forest, and both through their widgets."""

import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import Orange
from cleanlab.filter import find_label_issues
from harness import data_folder, measured, print_table, print_widget_table, timed
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from Orange.preprocess import Continuize, SklImpute
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import scale

from orangecontrib.discovery.outliers import find_exceptions
from orangecontrib.discovery.subgroups import RandomRulesLearner

SEEDS = range(3)
MAX_ROWS = 1000


def as_numbers(data):
    """Return the features as the peers take them: one-hot, with means for unknown values."""
    return SklImpute()(Continuize()(data)).X


def ours(data):
    def judge():
        found = find_exceptions(data)
        return found.flagged, found.scores

    return judge


def cleanlab(model, data):
    x, y = scale(as_numbers(data)), np.unique(data.Y, return_inverse=True)[1]

    def judge():
        folds = StratifiedKFold(5, shuffle=True, random_state=0)
        probabilities = cross_val_predict(model, x, y, cv=folds, method="predict_proba")
        return find_label_issues(y, probabilities, n_jobs=1), -probabilities[np.arange(len(y)), y]

    return judge


TOOLS = {
    "Exceptions": ours,
    "cleanlab, logistic": partial(cleanlab, LogisticRegression(max_iter=1000)),
    "cleanlab, forest": partial(cleanlab, RandomForestClassifier(random_state=0)),
}


def flip(data, rows, new):
    """Return the data with these rows in new classes, and which rows they are."""
    y = data.Y.copy()
    y[rows] = new
    return Table.from_numpy(Domain(data.domain.attributes, data.domain.class_var), data.X, y), (
        y != data.Y
    )


def uniform(share, data, random):
    classes, labels = np.unique(data.Y, return_inverse=True)
    rows = random.choice(len(data), round(share * len(data)), replace=False)
    shifts = random.integers(1, len(classes), len(rows))
    return flip(data, rows, classes[(labels[rows] + shifts) % len(classes)])


def by_class(source, data, random):
    """A fifth of the largest class goes to the second largest, or the other way round."""
    largest = np.argsort(-np.bincount(data.Y.astype(int)), kind="stable")
    members = np.flatnonzero(largest[source] == data.Y)
    return flip(data, random.choice(members, len(members) // 5, False), largest[1 - source])


def minority(data, random):
    """The second largest class is cut to 5% of the rows; then 3% of all labels are flipped."""
    rare = np.argsort(-np.bincount(data.Y.astype(int)), kind="stable")[1] == data.Y
    kept = random.permutation(np.flatnonzero(rare))[: round((~rare).sum() / 19)]
    return uniform(0.03, data[np.append(np.flatnonzero(~rare), kept)], random)


UNIFORM = [(partial(uniform, share), seed) for share in (0.05, 0.1) for seed in SEEDS]


def trials(data, plans, tools=TOOLS):
    """Return each tool's mean F1, average precision and seconds over (damage, seed) plans."""
    figures = []
    for damage, seed in plans:
        noisy, flipped = damage(data, np.random.default_rng(seed))
        for tool in tools.values():
            seconds, (flagged, scores) = timed(tool(noisy), 1, warm_up=False)
            precision = average_precision_score(flipped, scores)
            figures.append((f1_score(flipped, flagged), precision, seconds))
    return np.reshape(figures, (len(plans), len(tools), 3)).mean(axis=0)


def print_protocol(sets):
    find_exceptions(sets["iris"])
    figures = np.array([trials(data, UNIFORM) for data in sets.values()])
    rows = []
    for (name, tool), own in zip(TOOLS.items(), figures.swapaxes(0, 1), strict=True):
        unflipped = np.mean([tool(data)()[0].mean() for data in sets.values()])
        f1, precision, seconds = own.mean(axis=0)
        rows.append((name, f"{f1:.3f}", f"{precision:.3f}", f"{unflipped:.1%}", f"{seconds:.3f}"))
    plans = [(partial(uniform, share), seed) for share in (0.05, 0.1) for seed in range(100, 120)]
    more = np.mean([trials(data, plans, {"": ours})[0] for data in sets.values()], axis=0)
    f1, precision, seconds = (f"{value:.3f}" for value in more)
    rows.append(("Exceptions, 20 further seeds", f1, precision, "", seconds))
    header = ["Tool", "F1", "Average precision", "Flagged with no flips", "Seconds"]
    print_table(header, rows, "The six sets that the constants were chosen on")


def print_others(sets):
    def row(name, f1):
        return name, *(f"{value:.3f}" for value in f1), f"{f1[0] - f1[1:].max():+.3f}"

    def mean_f1(plans):
        return np.mean([trials(data, plans)[:, 0] for data in sets.values()], axis=0)

    f1 = {name: trials(data, UNIFORM)[:, 0] for name, data in sets.items()}
    rows = [
        row(f"{name} ({len(data):,} rows, {len(np.unique(data.Y))} classes)", f1[name])
        for name, data in sets.items()
    ]
    rows += [
        row("**Mean**", np.mean(list(f1.values()), axis=0)),
        row("Mean, flips by class", mean_f1([(partial(by_class, n), n) for n in (0, 1)])),
        row("Mean, 5% minority", mean_f1([(minority, seed) for seed in (0, 1)])),
    ]
    print_table(["Data", *TOOLS, "Lead over the better"], rows, "F1 on ten other sets")


def auc(y, probabilities):
    """Return the mean AUC of each class against the rest, weighted by its size."""
    classes, sizes = np.unique(y.astype(int), return_counts=True)
    return np.average([roc_auc_score(y == c, probabilities[:, c]) for c in classes], weights=sizes)


def against_forest(data):
    """Return the AUC of both over three folds, then the seconds of both per fold."""
    x, figures = as_numbers(data), []
    for train, test in StratifiedKFold(3, shuffle=True, random_state=0).split(x, data.Y):
        seen, unseen = data[train], data[test]
        start = time.perf_counter()
        model = RandomRulesLearner()(seen)
        by_rules = model(unseen, model.Probs)
        middle = time.perf_counter()
        forest = RandomForestClassifier(random_state=0, n_jobs=-1).fit(x[train], seen.Y)
        by_forest = np.zeros_like(by_rules)
        by_forest[:, forest.classes_.astype(int)] = forest.predict_proba(x[test])
        seconds = middle - start, time.perf_counter() - middle
        figures.append((auc(unseen.Y, by_rules), auc(unseen.Y, by_forest), *seconds))
    return np.mean(figures, axis=0)


def print_random_rules(tabular):
    RandomRulesLearner()(tabular["car"])(tabular["car"])
    figures = {name: against_forest(data) for name, data in tabular.items()}
    figures["**Mean**"] = np.mean(list(figures.values()), axis=0)
    rows = [(name, *(f"{value:.3f}" for value in row)) for name, row in figures.items()]
    header = ["Data", "AUC", "The forest's", "Seconds", "The forest's"]
    print_table(header, rows, "Random Rules beside a forest of 100 trees")


def from_arrays(x, y):
    features = [ContinuousVariable(f"x{i}") for i in range(x.shape[1])]
    target = DiscreteVariable("y", [str(label) for label in np.unique(y)])
    return Table.from_numpy(Domain(features, target), x, y * 1.0)


def generated(n_rows, n_columns):
    return from_arrays(*datasets.make_classification(n_rows, n_columns, random_state=0))


def sampled(data):
    if len(data) <= MAX_ROWS:
        return data
    return data[np.random.default_rng(0).choice(len(data), MAX_ROWS, replace=False)]


def print_large(adult):
    from orangecontrib.discovery.widgets.owexceptions import OWExceptions
    from orangecontrib.discovery.widgets.owrandomrules import OWRandomRules

    seconds, memory = measured(partial(find_exceptions, adult))
    row = "adult", f"{seconds:.2f}", f"{memory:.0f}"
    print_table(["Data", "Seconds", "Added MB"], [row], "Exceptions from a script")
    large = {
        "heart_disease": Table("heart_disease"),
        "adult": adult,
        "325,000 × 14": generated(325_000, 14),
        "200 × 10,000": generated(200, 10_000),
    }
    print_widget_table(
        (name, widget, {"data": data})
        for widget in (OWExceptions, OWRandomRules)
        for name, data in large.items()
    )


def main():
    warnings.simplefilter("ignore")  # the peers warn of classes with few rows
    paths = sorted((data_folder(__doc__) / "tabular").glob("*.tab*"))
    tabular = {path.name.partition(".")[0]: Table(str(path)) for path in paths}
    sets = tabular | {n: Table(n) for n in ("heart_disease", "iris", "zoo", "brown-selected")}
    sets["ionosphere"] = Table(str(Path(Orange.__file__).parent / "tests/datasets/ionosphere.tab"))
    for name, load in (
        ("wine", datasets.load_wine),
        ("wdbc", datasets.load_breast_cancer),
        ("digits", datasets.load_digits),
    ):
        sets[name] = from_arrays(*load(return_X_y=True))
    adult = sets.pop("adult")
    protocol = "breast_cancer_wisconsin heart_disease iris mushroom tic_tac_toe voting"
    print_protocol({name: sampled(sets.pop(name)) for name in protocol.split()})
    print_others({name: sampled(data) for name, data in sets.items()})
    print_random_rules(tabular)
    print_large(adult)


if __name__ == "__main__":
    main()
