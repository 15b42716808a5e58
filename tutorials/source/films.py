"""Write the sample of film ratings. The titles are real; the viewers and their tastes are not."""

import gzip
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parents[2] / "orangecontrib/discovery/samples/data"
# A genre's place on two planted axes, dark to light and real to imagined, and its films.
GENRES = {
    "animation": (
        (1, 1),
        "Toy Story; Shrek; Finding Nemo; Frozen; The Lion King; Ratatouille; Up; Aladdin; Coco",
    ),
    "crime": (
        (-1, -1),
        "The Godfather; Heat; Fargo; Goodfellas; Chinatown; Scarface; Zodiac; Casino; Se7en",
    ),
    "romance": (
        (1, -1),
        "Notting Hill; Casablanca; Amélie; Pretty Woman; Titanic; La La Land; Roman Holiday; "
        "Love Actually; The Notebook",
    ),
    "science fiction": (
        (-1, 1),
        "Alien; Blade Runner; The Matrix; Dune; Solaris; Inception; Arrival; Gattaca; Predator",
    ),
}
NAMES = (
    "Ana Boris Clara David Eva Filip Greta Hana Ivan Julia Karol Lena Marko Nina Oleg Petra Rok "
    "Sara Tomas Vera"
)

random = np.random.default_rng(0)
films = [(title, genre) for genre, (_, titles) in GENRES.items() for title in titles.split("; ")]
places = np.array([GENRES[genre][0] for _, genre in films]) + random.normal(
    0, 0.25, (len(films), 2)
)
merits, fame = random.normal(0, 0.3, len(films)), random.normal(0, 0.5, len(films))
lines = [
    "viewer\tfilm\trating\tgenre",
    "discrete\tdiscrete\tcontinuous\tdiscrete",
    "\t\tclass\tmeta",
]
for viewer in (f"{name} {initial}." for name in NAMES.split() for initial in "BDGHKLMNPSVZ"):
    liking = places @ random.normal(0, 0.65, 2) + merits
    ratings = 3.1 + random.normal(0, 0.3) + liking + random.normal(0, 0.55, len(films))
    chances = np.exp(liking + fame)  # people pick what they know of and expect to like
    for film in random.choice(len(films), random.integers(8, 19), False, chances / chances.sum()):
        title, genre = films[film]
        lines.append(f"{viewer}\t{title}\t{np.clip(round(ratings[film]), 1, 5)}\t{genre}")
(TARGET / "films.tab.gz").write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
