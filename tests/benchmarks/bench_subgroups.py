"""Subgroup Rules beside pysubgroup, on large tables, and through the widget."""

from functools import partial

import numpy as np
import pandas as pd
import pysubgroup
from harness import data_folder, measured, print_table, print_widget_table, timed
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table

from orangecontrib.discovery.subgroups import SubgroupLearner
from orangecontrib.discovery.widgets.owsubgrouprules import OWSubgroupRules


def peer(data, target):
    """Return pysubgroup's beam of 20, with `!=` and 8 one-sided cuts, on a ready data frame."""
    frame = pd.DataFrame({f"x{i}": column for i, column in enumerate(data.X.T)})
    frame["y"] = data.domain.class_var.values.index(target) == data.Y

    def search():
        selectors = []
        for name, variable in zip(frame, data.domain.attributes, strict=False):
            known = frame[name].dropna()
            if variable.is_discrete:
                equals = [pysubgroup.EqualitySelector(name, value) for value in known.unique()]
                negated = map(pysubgroup.NegatedSelector, equals if len(equals) > 2 else [])
                selectors += [*equals, *negated]
                continue
            for cut in np.unique(known.quantile(np.arange(1, 9) / 9)):
                selectors.append(pysubgroup.IntervalSelector(name, -np.inf, cut))
                selectors.append(pysubgroup.IntervalSelector(name, cut, np.inf))
        task = pysubgroup.SubgroupDiscoveryTask(
            frame, pysubgroup.BinaryTarget("y", True), selectors, pysubgroup.WRAccQF(), 10, 3
        )
        with np.errstate(invalid="ignore"):
            return pysubgroup.BeamSearch(20).execute(task).to_descriptions()[0][0]

    return search


def compare(name, data, target):
    learner = SubgroupLearner(target, quality="wracc", covering=False)
    ours, model = timed(lambda: learner(data), 21)
    theirs, best = timed(peer(data, target), 3)
    quality = model.rules[0].quality
    return (
        name,
        f"{quality:.4f}",
        f"{best:.4f}",
        f"{ours:.4f}",
        f"{theirs:.3f}",
        f"{theirs / ours:.0f}",
    )


def generated(n_rows, n_columns):
    """Return normal features and a noisy class that depends on three of them."""
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, n_columns))
    y = x[:, 0] + x[:, 1] * (x[:, 2] > 0) + random.normal(size=n_rows) > 0.5
    features = [ContinuousVariable(f"x{i}") for i in range(n_columns)]
    return Table.from_numpy(Domain(features, DiscreteVariable("y", ("0", "1"))), x, y * 1.0)


def main():
    tabular = data_folder(__doc__) / "tabular"
    sets = [
        ("heart_disease", Table("heart_disease"), "1"),
        ("mushroom", Table(str(tabular / "mushroom.tab")), "p"),
        ("adult", Table(str(tabular / "adult.tab.gz")), ">50K"),
        ("brown-selected", Table("brown-selected"), "Resp"),
        ("credit_g", Table(str(tabular / "credit_g.tab")), "bad"),
        ("spambase", Table(str(tabular / "spambase.tab")), "1"),
    ]
    header = ["Data", "Best WRAcc", "pysubgroup's", "Seconds", "pysubgroup's", "Ratio"]
    print_table(header, [compare(*entry) for entry in sets], "Beside pysubgroup")

    large = [
        ("adult", sets[2][1]),
        ("325,000 × 14", generated(325_000, 14)),
        ("1,000,000 × 30", generated(1_000_000, 30)),
        ("200 × 20,000", generated(200, 20_000)),
    ]
    rows = []
    for name, data in large:
        learner = SubgroupLearner(data.domain.class_var.values[1])
        seconds, memory = measured(partial(learner, data))
        rows.append((name, f"{seconds:.2f}", f"{memory:.0f}"))
    print_table(["Data", "Seconds", "Added MB"], rows, "Default settings, from a script")
    print_widget_table(
        (name, OWSubgroupRules, {"data": data}, {}, lambda w: w.table.model().rowCount())
        for name, data in large
    )


if __name__ == "__main__":
    main()
