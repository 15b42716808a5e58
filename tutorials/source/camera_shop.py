"""Write the sample of a camera shop's customers, with two planted orders of purchase."""

import datetime
import gzip
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[2] / "orangecontrib/discovery/samples/data"
OTHERS = ["batteries", "cable", "album", "frame", "headphones", "cleaning kit", "memory card"]
# The first purchase, and then (item, its chance, the most days later).
PATHS = [
    (["camera", "memory card"], [("bag", 0.7, 20), ("tripod", 0.6, 25), ("lens", 0.5, 200)]),
    (["printer"], [("paper", 0.8, 15), ("ink", 0.8, 150)]),
]

random = np.random.default_rng(0)
lines = ["customer\tdate\titem", "continuous\ttime\tdiscrete", "\t\t"]
for customer in range(1, 401):
    bought = [(random.integers(600), item) for item in random.choice(OTHERS, random.integers(1, 4))]
    for first, later in PATHS:
        if random.random() < 0.4:
            day = random.integers(200)
            bought += [(day, item) for item in first]
            for item, chance, days in later:
                if random.random() < chance:
                    day += random.integers(1, days + 1)
                    bought.append((day, item))
    for day, item in sorted(bought):
        date = datetime.date(2024, 1, 1) + datetime.timedelta(int(day))
        lines.append(f"{customer}\t{date}\t{item}")
(TARGET / "camera_shop.tab.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
