"""Itemsets and rules beside pyfim, and the widgets beside Orange3-Associate's."""

import gzip
import statistics
from functools import partial

import fim
import numpy as np
import pandas as pd
from harness import (
    application,
    data_folder,
    measured,
    print_table,
    print_widget_table,
    through_widget,
    timed,
)

from orangecontrib.discovery.patterns import (
    Baskets,
    LimitError,
    association_rules,
    frequent_itemsets,
)
from orangecontrib.discovery.widgets.owassociationrules import OWAssociationRules
from orangecontrib.discovery.widgets.owitemsets import OWFrequentItemsets

# File, minimum count, confidence in percent, and the known numbers of frequent, closed and maximal
# sets and of rules.
CASES = [
    ("chess.dat", 1918, 90, (254_944, 98_392, 3_323, 1_592_866)),
    ("mushroom.dat", 813, 90, (574_431, 4_885, 547, 3_859_788)),
    ("connect.dat.gz", 54046, None, (533_975, 15_107, 673)),
    ("retail.dat.gz", 44, 50, (19_836, 19_698, 8_365, 15_825)),
    ("retail.dat.gz", 9, 50, (240_852, 189_077, 75_200, 370_233)),
    ("groceries.csv", 10, 50, (13_492, 13_464, 7_794, 5_668)),
    ("T10I4D100K.dat.gz", 10, 50, (411_365, 283_397, 127_264, 657_871)),
    ("BMS1.spmf.gz", 36, 50, (461_521, 64_762, 15_179, 2_974_193)),
    ("online_retail.csv.gz", 70, 50, (95_871, 90_031, 46_414, 199_519)),
]


def read_lists(path):
    if path.name.startswith("online_retail"):
        return pd.read_csv(path, dtype=str).groupby("InvoiceNo").StockCode.agg(list).tolist()
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        if path.suffix == ".csv":
            return [line.rstrip("\n").split(",") for line in lines]
        return [[int(word) for word in line.split() if word[0] != "-"] for line in lines]


def ours(lists, count, kind, confidence):
    if kind != "rules":
        return len(frequent_itemsets(Baskets.from_lists(lists), min_count=count, kind=kind))
    itemsets = frequent_itemsets(Baskets.from_lists(lists), min_count=count)
    return len(association_rules(itemsets, confidence / 100))


def theirs(lists, count, kind, confidence):
    """Return the seconds of pyfim's faster method, with the quick runs repeated."""
    options = {"target": "s" if kind == "all" else kind[0], "supp": -count}
    if kind == "rules":
        options |= {"conf": confidence, "mode": "o", "zmin": 2}
    runs = [partial(method, lists, **options) for method in (fim.eclat, fim.fpgrowth)]
    seconds, best = min((timed(run, 1, warm_up=False)[0], i) for i, run in enumerate(runs))
    return timed(runs[best], 3, warm_up=False)[0] if seconds < 0.25 else seconds


def beside_pyfim(folder):
    rows, ratios = [], []
    for name, count, confidence, known in CASES:
        lists, row = read_lists(folder / name), [f"{name.partition('.')[0]}, {count}"]
        for kind, expected in zip(("all", "closed", "maximal", "rules"), known, strict=False):
            seconds, n_found = timed(partial(ours, lists, count, kind, confidence), 3)
            assert n_found == expected, (name, kind, n_found)
            ratio = theirs(lists, count, kind, confidence) / seconds
            row.append(f"{seconds:.3f} s, {ratio:.1f} ×")
            ratios += [ratio] * (kind == "all")
        rows.append(row + [""] * (confidence is None))
    rows.append(["Geometric mean", f"{statistics.geometric_mean(ratios):.1f} ×", "", "", ""])
    header = ["Data, minimum count", "Frequent", "Closed", "Maximal", "Rules"]
    print_table(header, rows, "Our time, and how many times faster than pyfim")


def is_filled(widget):
    return widget.table.model().rowCount()


def associate_seconds(widget_class, data, **settings):
    widget = widget_class.__new__(widget_class, stored_settings=None)
    widget.__init__()
    for name, value in {"autoFind": True, **settings}.items():
        setattr(widget, name, value)
    widget.show()
    application().processEvents()
    seconds, _ = measured(lambda: (widget.set_data(data), application().processEvents()))
    widget.hide()
    return seconds


def beside_associate(tables):
    from orangecontrib.associate.widgets import owassociate, owitemsets

    rows = []
    for name, percent, confidence in (
        ("groceries", 0.1, 50),
        ("retail", 0.1, 50),
        ("chess", 75, 90),
    ):
        data, common = tables[name], {"support_mode": 1, "min_percent": percent}
        for mine, settings, peer, peer_settings in (
            (OWFrequentItemsets, common, owitemsets.OWItemsets, {"maxItemsets": 100_000}),
            (
                OWAssociationRules,
                common | {"confidence": float(confidence), "max_consequent": 0},
                owassociate.OWAssociate,
                {"maxRules": 100_000, "minConfidence": confidence},
            ),
        ):
            runs = [through_widget(mine, {"data": data}, settings, is_filled) for _ in range(3)]
            seconds = statistics.median(run[0] for run in runs)
            other = associate_seconds(peer, data, minSupport=percent, **peer_settings)
            figures = f"{seconds:.3f}", f"{other:.2f}", f"{other / seconds:.0f}"
            rows.append((mine.name, f"{name}, {percent}%", *figures))
    header = ["Widget", "Data, support", "Seconds", "Associate's", "Ratio"]
    print_table(header, rows, "Beside Orange3-Associate, from table to filled view")


def past_the_limit():
    def search():
        try:
            frequent_itemsets(Baskets.from_lists([range(28)]), min_count=1)
        except LimitError:
            return
        raise AssertionError("the search was not stopped")

    seconds, memory = measured(search)
    row = "One basket of 28 items", f"{seconds:.2f}", f"{memory:.0f}"
    print_table(["Data", "Seconds", "Added MB"], [row], "Until a search stops at its limit")


def main():
    folder = data_folder(__doc__) / "baskets"
    beside_pyfim(folder)
    past_the_limit()
    files = {"groceries": "groceries.csv", "retail": "retail.dat.gz", "chess": "chess.dat"}
    tables = {
        name: Baskets.from_lists(read_lists(folder / file)).to_table()
        for name, file in files.items()
    }
    beside_associate(tables)
    groceries = tables["groceries"]
    tenfold = groceries[np.tile(np.arange(len(groceries)), 10)]
    millions = {"support_mode": 2, "min_count": 1600}
    print_widget_table(
        (label, widget_class, {"data": data}, settings, is_filled)
        for widget_class, many in (
            (OWFrequentItemsets, ("chess, over a million sets", millions)),
            (
                OWAssociationRules,
                (
                    "chess, 1,592,866 rules, all shown",
                    millions | {"min_count": 1918, "confidence": 90.0, "show_redundant": True},
                ),
            ),
        )
        for label, data, settings in (
            ("groceries", groceries, {}),
            ("groceries × 10", tenfold, {}),
            (many[0], tables["chess"], many[1]),
        )
    )


if __name__ == "__main__":
    main()
