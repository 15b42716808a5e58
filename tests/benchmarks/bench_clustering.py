"""Exploratory Clustering beside k-means, and through the widget."""

import numpy as np
from harness import data_folder, print_table, print_widget_table
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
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


def planted(n_groups, n_numbers, n_categories, n_noise=0, unknown=0.0):
    """Return 400 rows from groups of unequal size, each with its own means and frequencies."""
    random = np.random.default_rng(n_groups)
    y = random.choice(n_groups, 400, p=random.dirichlet([8] * n_groups))
    numbers = random.normal(0, 1.5, (n_groups, n_numbers))[y] + random.normal(size=(400, n_numbers))
    bounds = random.dirichlet([0.4] * 4, (n_groups, n_categories)).cumsum(axis=2)[y]
    categories = (random.random((400, n_categories, 1)) > bounds[..., :-1]).sum(axis=2)
    x = np.column_stack([numbers, random.normal(size=(400, n_noise)), categories])
    x[random.random(x.shape) < unknown] = np.nan
    features = [ContinuousVariable(f"n{i}") for i in range(n_numbers + n_noise)]
    features += [DiscreteVariable(f"c{i}", list("abcd")) for i in range(n_categories)]
    target = DiscreteVariable("group", list(map(str, range(n_groups))))
    return Table.from_numpy(Domain(features, target), x, y)


def main():
    tabular = data_folder(__doc__) / "tabular"
    header = ["Data", "Clusters proposed", "Ours", "k-means", "unscaled", "Told k", "unscaled"]
    generated = {
        "5 groups, 8 numbers": planted(5, 8, 0),
        "3 groups, 4 numbers, 12 of noise": planted(3, 4, 0, 12),
        "4 groups, 10 categories": planted(4, 0, 10),
        "6 groups, 6 of each, 20% unknown": planted(6, 6, 6, unknown=0.2),
    }

    def load(name):
        return generated.get(name) or Table(str(tabular / name) if "." in name else name)

    for title, names in (
        ("Adjusted Rand index", ["iris", "zoo", "voting.tab", "breast_cancer_wisconsin.tab"]),
        ("On further data", ["heart_disease", "brown-selected"]),
        ("On generated data that played no part in the design", list(generated)),
    ):
        found = [compare(load(name)) for name in names]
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
