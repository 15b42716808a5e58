"""Write the two samples for neural networks: XNOR, and digits on a grid of 5 × 3."""

from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[2] / "orangecontrib/discovery/samples/data"
DIGITS = [
    "###/#.#/#.#/#.#/###",
    "..#/.##/#.#/..#/..#",
    "###/..#/###/#../###",
    "###/..#/.##/..#/###",
    "#.#/#.#/###/..#/..#",
    "###/#../###/..#/###",
    "###/#../###/#.#/###",
    "###/..#/.#./#../#..",
    "###/#.#/###/#.#/###",
    "###/#.#/###/..#/###",
]


def write(name, rows):
    (TARGET / name).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


random = np.random.default_rng(0)
corners = np.tile([[0, 0], [0, 1], [1, 0], [1, 1]], (50, 1))
points = (corners + random.normal(0, 0.12, corners.shape)).round(2)
rows = [
    (*point, "same" if a == b else "different")
    for point, (a, b) in zip(points, corners, strict=True)
]
write("xnor.tab", [("a", "b", "inputs"), ("c", "c", "d"), ("", "", "class"), *rows])

rows = [[f"row {r + 1} col {c + 1}" for r in range(5) for c in range(3)] + ["digit", "picture"]]
rows += [["c"] * 15 + ["d", "string"], [""] * 15 + ["class", "meta"]]
for digit in list(range(10)) * 30:
    ink = np.array([cell == "#" for cell in DIGITS[digit] if cell != "/"]) ^ (
        random.random(15) < 0.04
    )
    picture = "/".join("".join(row) for row in np.where(ink, "#", ".").reshape(5, 3))
    rows.append([*ink.astype(int), digit, picture])
write("digits.tab", rows)
