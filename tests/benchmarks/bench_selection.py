"""Feature Search on planted features, beside random search, and through the widget."""

import numpy as np
from harness import data_folder, print_table, print_widget_table
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.discovery.selection import FeatureSearch
from orangecontrib.discovery.widgets.owfeaturesearch import OWFeatureSearch

N_PLANTED, N_RUNS = 5, 10


def planted(n_features, seed, n_rows=400):
    """Return a table whose class is the sign of the first features' sum, with noise."""
    random = np.random.default_rng(100 + seed)
    x = random.normal(size=(n_rows, n_features))
    y = x[:, :N_PLANTED].sum(axis=1) + random.normal(size=n_rows) > 0
    features = [ContinuousVariable(f"x{i}") for i in range(n_features)]
    return Table.from_numpy(Domain(features, DiscreteVariable("y", ("0", "1"))), x, y * 1.0)


def summary(subsets, scores):
    found = np.mean([subset[:N_PLANTED].sum() for subset in subsets])
    others = np.mean([subset[N_PLANTED:].sum() for subset in subsets])
    return f"{found:.1f}", f"{others:.1f}", f"{np.mean(scores):.3f}"


def main():
    tabular, rows = data_folder(__doc__) / "tabular", []
    for width in (30, 100, 300):
        for method in ("genetic", "swarm", "ants"):
            runs = [
                FeatureSearch(method=method, random_state=seed).search(planted(width, seed))
                for seed in range(N_RUNS)
            ]
            fitter = sum(r.trace.best_so_far[-1] > r.random_trace.best_so_far[-1] for r in runs)
            better = sum(r.score > r.random_score for r in runs)
            figures = summary([r.trace.best for r in runs], [r.score for r in runs])
            rows.append((width, method, *figures, fitter, better))
        figures = summary([r.random_trace.best for r in runs], [r.random_score for r in runs])
        rows.append((width, "random", *figures, "", ""))
    header = ["Features", "Method", "Planted found", "Others", "AUC", "Fitter", "Higher AUC"]
    print_table(header, rows, "Planted features")
    heart = Table("heart_disease")
    cases = [
        ("heart_disease", {"data": heart}),
        ("heart_disease, Naive Bayes", {"data": heart, "learner": NaiveBayesLearner()}),
        ("spambase", {"data": Table(str(tabular / "spambase.tab"))}),
        ("adult", {"data": Table(str(tabular / "adult.tab.gz"))}),
        ("200 × 10,000", {"data": planted(10_000, 0, 200)}),
    ]
    print_widget_table((name, OWFeatureSearch, inputs) for name, inputs in cases)


if __name__ == "__main__":
    main()
