"""The sample files, through the functions that scripts call."""

import numpy as np
import pytest
from Orange.data import Table
from Orange.data.table import get_sample_datasets_dir

from orangecontrib.discovery.readers import ReadingWarning, read, read_baskets, read_table
from tests.readers.plain import FILES, baskets, columns

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.discovery.readers.ReadingWarning")


@pytest.mark.parametrize(
    ("name", "weight", "smoker", "man"),
    [
        ("smokers.txt", "TEZINA", "PUSAC", "muski"),
        ("smokers_excel.CSV", "TEŽINA", "PUŠAČ", "muški"),
    ],
)
def test_smokers(name, weight, smoker, man):
    data = read_table(FILES / name)
    found = columns(data)
    assert len(data) == 8
    assert all(data.domain[name].is_continuous for name in ("STAROST", weight, "PRIHOD"))
    assert found["STAROST"][2] is found["ZANIM"][4] is found["OBRAZ"][7] is None
    assert sum(found[weight]) == pytest.approx(388.6)
    rule = [s == man and p < 15000 for s, p in zip(found["SPOL"], found["PRIHOD"], strict=True)]
    assert rule == [value == "da" for value in found[smoker]]


def test_scripts_are_warned_of_what_was_left_out():
    with pytest.warns(ReadingWarning, match="Anketa o pušenju"):
        read_table(FILES / "smokers_excel.CSV")


@pytest.mark.parametrize("name", ["receipts_cp1251.csv", "receipts_wide.csv", "receipts_ticks.csv"])
def test_receipts(name):
    data = read_baskets(FILES / name)
    salmon, caviar, bread = (
        ("Лосось", "Икра красная", "Хлеб") if "1251" in name else ("salmon", "caviar", "bread")
    )
    assert baskets(data) == [{salmon, caviar}, {salmon, bread}]
    assert len(data.domain.attributes) == 3


@pytest.mark.parametrize("name", ["ragged.csv", "padded.csv", "one_cell.csv", "fimi.dat"])
def test_baskets(name):
    data = read_baskets(FILES / f"baskets_{name}")
    assert data.is_sparse() and len(data) == 3
    assert sorted(data.X.toarray().sum(axis=0)) == [1, 2, 3]
    kind = read(FILES / f"baskets_{name}").taken["kind"]
    assert kind == ("table" if name == "one_cell.csv" else "baskets")


def test_ratings():
    assert read_table(FILES / "ratings_colons.dat").X[:, 2].tolist() == [5, 3, 4]
    assert columns(read_table(FILES / "ratings_ids.csv")) == {
        "user": ["007", "07", "7", "8"],
        "item": ["0345", "345", "12E3", "12000"],
        "rating": [4.5, 3, 2.5, 1],
    }
    assert columns(read_table(FILES / "ratings_matrix.csv")) == {
        "user": ["Ann", "Bob"],
        "Alien": [5, None],
        "Brazil": [None, 4],
        "Casablanca": [1, 2],
    }


def test_weather():
    data = read_table(FILES / "weather.arff")
    assert columns(data)["wind speed"] == [3.5, None, 12, 1]
    assert data.domain.class_var.values == ("yes", "no")


def test_towns():
    found = columns(read_table(FILES / "towns_utf16.txt"))
    assert found == {"miasto": ["Łódź", "Gdańsk"], "ludność": [655279, 486345]}


@pytest.mark.parametrize("name", ["iris", "zoo", "heart_disease", "housing", "brown-selected"])
def test_oranges_own_files_read_as_orange_reads_them(name):
    ours, theirs = read_table(f"{get_sample_datasets_dir()}/{name}.tab"), Table(name)
    assert ours.domain == theirs.domain
    assert columns(ours) == columns(theirs)
    np.testing.assert_equal(ours.X, theirs.X)
