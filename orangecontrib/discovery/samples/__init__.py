"""The small data sets that the tutorials use.

Each is described by a file `data/<key>.toml`. Its table is the `file` named there, in the same
folder, or the one of Orange's own data sets that `orange` names. Workflows store the key.
"""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from Orange.data import Table
from Orange.data.table import get_sample_datasets_dir

from ..core.errors import InputError

__all__ = ["Sample", "load_sample", "samples"]

_FOLDER = Path(__file__).with_name("data")


@dataclass(frozen=True)
class Sample:
    """A data set with its credits."""

    key: str
    title: str
    topic: str
    description: str
    source: str
    licence: str
    file: str = ""
    orange: str = ""


@cache
def samples() -> dict[str, Sample]:
    """Return the samples by key, in the order of their titles."""
    found = [
        Sample(path.stem, **tomllib.loads(path.read_text("utf-8")))
        for path in _FOLDER.glob("*.toml")
    ]
    return {sample.key: sample for sample in sorted(found, key=lambda sample: sample.title)}


def load_sample(key: str) -> Table:
    """Return a sample's table.

    >>> len(load_sample("smokers"))
    8
    """
    if key not in samples():
        raise InputError(
            f"This version has no sample '{key}'. Update the add-on or choose another sample."
        )
    sample = samples()[key]
    # Given a bare name, Orange would prefer a file of that name in the working folder.
    path = _FOLDER / sample.file if sample.file else Path(get_sample_datasets_dir(), sample.orange)
    table = Table.from_file(str(path))
    table.name = sample.title
    return table
