"""Sequential Patterns beside rusket, and through the widget."""

import gzip
import warnings
from functools import partial

import numpy as np
import rusket
from harness import data_folder, print_table, print_widget_table, timed

from orangecontrib.discovery.patterns import frequent_sequences
from orangecontrib.discovery.readers import read_table
from orangecontrib.discovery.widgets.owsequentialpatterns import OWSequentialPatterns

CASES = [
    ("SIGN.spmf", 146, 9_718),
    ("BMS1.spmf.gz", 42, 27_403),
    ("LEVIATHAN.spmf.gz", 117, 33_387),
]


def compare(path, count, known):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as lines:
        items = [[int(word) for word in line.split() if word[0] != "-"] for line in lines]
    events = [[[item] for item in sequence] for sequence in items]
    ours, found = timed(partial(frequent_sequences, events, min_count=count))
    with warnings.catch_warnings(action="ignore"):
        theirs, frame = timed(partial(rusket.prefixspan, items, count), 3)
    assert len(found) == len(frame) == known
    name = f"{path.name.partition('.')[0]}, {count}"
    return name, f"{known:,}", f"{ours:.3f}", f"{theirs:.2f}", f"{theirs / ours:.1f}"


def main():
    folder = data_folder(__doc__) / "baskets"
    header = ["Data, minimum count", "Patterns", "Seconds", "rusket's", "Ratio"]
    print_table(header, [compare(folder / name, *rest) for name, *rest in CASES], "Beside rusket")
    clicks = read_table(folder / "BMS1.spmf.gz")
    print_widget_table(
        (f"BMS1, {len(data):,} rows", OWSequentialPatterns, {"data": data})
        for data in (clicks[np.arange(len(clicks) // 10)], clicks)
    )


if __name__ == "__main__":
    main()
