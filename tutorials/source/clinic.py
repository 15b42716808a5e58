"""Write the messy file of tutorial 04, and put its copy into 04-load-data.toml.

The patients are generated. High blood pressure is made likelier by age and by weight.
"""

import re
from pathlib import Path

import numpy as np

from orangecontrib.discovery.readers.keeping import as_kept
from orangecontrib.discovery.readers.source import Source

N_PATIENTS = 120
TOWNS = ["Čakovec", "Šibenik", "Varaždin", "Požega", "Križevci", "Đakovo"]


def clinic():
    random = np.random.default_rng(4)
    lines = ["Blood pressure study (generated patients);;;;;;", ";;;;;;"]
    lines.append("Patient ID;Town;Examined;Age;Weight;Smoker;High pressure")
    for number in range(N_PATIENTS):
        age, weight = int(random.integers(25, 80)), random.normal(80, 13)
        high = random.random() < 1 / (1 + np.exp(-(age - 55) / 8 - (weight - 80) / 8))
        town = str(random.choice(TOWNS))
        cells = [
            f"{number + 7:03}",
            town.upper() if town == TOWNS[1] and number % 3 == 0 else town,
            f"{number % 28 + 1:02}.{number // 28 + 3:02}.2024",
            "999" if number % 15 == 4 else str(age),
            "n/a" if number % 12 == 2 else f"{weight:.1f}".replace(".", ","),
            str(random.choice(["yes", "no", "Yes", "NO", "?"], p=[0.25, 0.55, 0.05, 0.1, 0.05])),
            "yes" if high else "no",
        ]
        lines.append(";".join(cells))
    return "\r\n".join([*lines, ""]).encode("cp1250")


if __name__ == "__main__":
    path = Path(__file__).with_name("04-load-data.toml")
    kept = as_kept(Source("clinic.csv", clinic()))
    path.write_text(
        re.sub(r'(?m)^kept = ".*"', f'kept = "{kept}"', path.read_text("utf-8")), "utf-8"
    )
