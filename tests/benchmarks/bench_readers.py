"""Reading files beside pandas, and through the Load Data widget."""

import gzip
import statistics
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import application, data_folder, measured, print_table, timed, widget_times

from orangecontrib.discovery.readers import read


def generated(folder, retail):
    """Return files that hold what the real ones do not: varied numbers, or many columns."""
    random, files = np.random.default_rng(0), {}
    for n_rows, n_columns in ((200_000, 30), (200, 20_000)):
        path = files[f"{n_rows:,} × {n_columns:,} numbers"] = folder / f"{n_rows}.csv"
        names = ",".join(f"x{n}" for n in range(n_columns))
        values = random.normal(size=(n_rows, n_columns))
        np.savetxt(path, values, "%.4f", ",", header=names, comments="")
    tenth = folder / "tenth.csv"
    tenth.write_bytes(b"\n".join(gzip.decompress(retail.read_bytes()).split(b"\n")[:54_001]))
    return files, tenth


def through_load_data(path):
    from orangecontrib.discovery.widgets.owloaddata import OWLoadData

    widget, figures = OWLoadData(), []
    widget.show()
    application().processEvents()

    def run():
        figures.extend(widget_times(lambda: widget.open(path), lambda: not widget.busy))

    _, memory = measured(run)
    assert widget.loaded is not None, list(map(str, widget.Error.active))
    widget.onDeleteWidget()
    widget.hide()
    return f"{figures[0]:.2f}", f"{figures[1]:.2f}", f"{memory:.0f}"


def main(data, folder):
    retail = data / "baskets" / "online_retail.csv.gz"
    numbers, tenth = generated(folder, retail)
    ratings = data / "ratings" / "ml-latest-small" / "ratings.csv.gz"
    rows = []
    application()
    for label, path in {retail.name: retail, ratings.name: ratings, **numbers}.items():
        theirs, frame = timed(lambda path=path: pd.read_csv(path))
        ours, loaded = timed(lambda path=path: read(path))
        assert len(loaded.data) == len(frame)
        times = {label: ours}
        if path == retail:
            runs = [float(through_load_data(path)[0]) for _ in range(6)]
            times[f"{label}, to the widget's filled view"] = statistics.median(runs[1:])
        for name, seconds in times.items():
            figures = f"{seconds:.2f}", f"{theirs:.2f}", f"{seconds / theirs:.1f}"
            rows.append((name, f"{len(frame):,}", *figures))
    print_table(["File", "Rows", "Seconds", "pandas'", "Times pandas'"], rows, "Beside pandas")

    groceries, fimi = data / "baskets" / "groceries.csv", data / "baskets" / "retail.dat.gz"
    through_load_data(groceries)  # to load the compiled code
    cases = {"online_retail, a tenth": tenth} | {p.name: p for p in (retail, groceries, fimi)}
    rows = [(label, *through_load_data(path)) for label, path in (cases | numbers).items()]
    print_table(
        ["File", "Filled view, s", "Longest stall, s", "Added MB"], rows, "Through the widget"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(data_folder(__doc__), Path(scratch))
