"""Write the generated samples for the lessons on regression, forecasting and feature search."""

from pathlib import Path

import numpy as np
import pandas as pd

TARGET = Path(__file__).resolve().parents[2] / "orangecontrib/discovery/samples/data"


def write(name, columns, kinds, has_target=True):
    roles = [""] * (len(columns) - 1) + ["class" * has_target]
    rows = [columns, kinds, roles, *zip(*columns.values(), strict=True)]
    text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
    (TARGET / f"{name}.tab").write_text(text, "utf-8")


def flats(random):
    area = random.integers(28, 111, 30)
    floor, number = random.integers(1, 13, 30), random.integers(1, 80, 30)
    centre = random.random(30) < 0.4
    columns = {
        "area": area,
        "district": np.where(centre, "centre", "suburb"),
        "floor": floor,
        "house number": number,
        "price": (20 + 2 * area + 40 * centre + random.normal(0, 14, 30)).round().astype(int),
    }
    write("flats", columns, "cdccc")


def wave(random):
    x = np.sort(random.uniform(-1, 1, 25)).round(3)
    write("wave", {"x": x, "y": (np.sin(3 * x) + random.normal(0, 0.3, 25)).round(3)}, "cc")


def index(random):
    """A random walk whose changes carry over in part, so that there is something to learn."""
    changes = [0.0]
    for shock in random.normal(0.4, 8, 749):
        changes.append(0.5 * changes[-1] + shock)
    days = pd.bdate_range("2021-01-04", periods=750).strftime("%Y-%m-%d")
    write("index", {"date": days, "index": (2000 + np.cumsum(changes)).round(1)}, "tc", False)


def haystack(random):
    x = random.integers(0, 10, (400, 100))
    total = (x[:, [9, 29, 49, 69, 89]] - 4.5) @ [1, -1, 1, -1, 1] + random.normal(0, 2.5, 400)
    columns = {f"test {number}": column for number, column in enumerate(x.T, 1)}
    write("haystack", columns | {"ill": np.where(total > 0, "yes", "no")}, "c" * 100 + "d")


for sample in (flats, wave, index, haystack):
    sample(np.random.default_rng(0))
