"""Exploratory Clustering beside k-means, and through the widget."""

import numpy as np
from harness import data_folder, print_table, print_widget_table
from Orange.data import Table
from Orange.preprocess import Continuize, Impute, Normalize
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score

from orangecontrib.discovery.clustering import explore_clusters
from orangecontrib.discovery.widgets.owexploratoryclustering import OWExploratoryClustering

SEEDS = range(5)


def k_means(x, counts, seed):
    """Return the labels for whichever number of clusters has the best silhouette."""
    found = [KMeans(count, n_init=10, random_state=seed).fit_predict(x) for count in counts]
    return max(found, key=lambda labels: silhouette_score(x, labels))


def compare(data):
    """Return the mean index over the seeds for each method, and our numbers of clusters."""
    raw, true = Continuize()(Impute()(data)), [len(np.unique(data.Y))]
    scaled = Normalize()(raw).X
    ours = [explore_clusters(data, random_state=seed).labels() for seed in SEEDS]
    methods = [ours] + [
        [k_means(x, counts, seed) for seed in SEEDS]
        for counts in (range(2, 9), true)
        for x in (scaled, raw.X)
    ]
    indices = [np.mean([adjusted_rand_score(data.Y, labels) for labels in m]) for m in methods]
    return indices, ", ".join(map(str, sorted({labels.max() + 1 for labels in ours})))


def main():
    tabular = data_folder(__doc__) / "tabular"
    header = ["Data", "Clusters proposed", "Ours", "k-means", "unscaled", "Told k", "unscaled"]
    for title, names in (
        ("Adjusted Rand index", ["iris", "zoo", "voting.tab", "breast_cancer_wisconsin.tab"]),
        ("On further data", ["heart_disease", "brown-selected"]),
    ):
        found = [compare(Table(str(tabular / name) if "." in name else name)) for name in names]
        found.append((np.mean([indices for indices, _ in found], axis=0), ""))
        rows = [
            (name.removesuffix(".tab"), counts, *(f"{index:.3f}" for index in indices))
            for name, (indices, counts) in zip([*names, "Mean"], found, strict=True)
        ]
        print_table(header, rows, title)
    adult, spam = Table(str(tabular / "adult.tab.gz")), Table(str(tabular / "spambase.tab"))
    cases = [
        ("credit_g, 1,000 × 20", Table(str(tabular / "credit_g.tab"))),
        ("spambase, 4,601 × 57", spam),
        ("adult, 10,000 × 14", adult[:10_000]),
        ("adult, all rows", adult),
        (
            "noise, 200 × 10,000",
            Table.from_numpy(None, np.random.default_rng(0).random((200, 10**4))),
        ),
    ]
    print_widget_table((name, OWExploratoryClustering, {"data": data}) for name, data in cases)


if __name__ == "__main__":
    main()
