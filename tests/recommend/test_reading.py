"""Which columns are taken, and what they are read as."""

from pathlib import Path

import numpy as np
import pytest
from Orange.data import Table

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.readers import read_baskets, read_table
from orangecontrib.discovery.recommend import Ids, Layout, read_ratings
from orangecontrib.discovery.samples import load_sample
from tests.helpers import make_table
from tests.recommend.planted import rows

FILES = Path(__file__).parents[1] / "readers" / "files"


def cells(ratings):
    return {(str(row[0]), str(row[1])): float(row[2]) for row in ratings.to_table()}


@pytest.mark.parametrize("read", [read_table, Table])
def test_matrix_file(read):
    ratings = read_ratings(read(str(FILES / "ratings_matrix.csv")))
    assert cells(ratings) == {
        ("Ann", "Alien"): 5,
        ("Ann", "Casablanca"): 1,
        ("Bob", "Brazil"): 4,
        ("Bob", "Casablanca"): 2,
    }
    assert not ratings.implicit and not ratings.notes


@pytest.mark.filterwarnings("ignore:The first row")
def test_file_without_a_header():
    ratings = read_ratings(read_table(FILES / "ratings_colons.dat"))
    assert cells(ratings) == {("1", "10"): 5, ("1", "20"): 3, ("2", "10"): 4}


def test_ids_that_look_like_numbers():
    ratings = read_ratings(read_table(FILES / "ratings_ids.csv"))
    assert (len(ratings.users), len(ratings.items), ratings.values.sum()) == (4, 4, 11)
    with pytest.raises(InputError, match=r"'4,5'.*Load Data"):
        read_ratings(Table(str(FILES / "ratings_ids.csv")))


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ("timestamp rating movieId userId", ("userId", "movieId", "rating")),
        ("user_age user_id item_id stars", ("user_id", "item_id", "stars")),
        ("user_age user movie_year movie rating", ("user", "movie", "rating")),
        ("user movie rating_count rating", ("user", "movie", "rating")),
        ("user movie imdb_rating user_rating", ("user", "movie", "user_rating")),
        ("customer product price", ("customer", "product", "")),
        ("movie_rating movie user", ("user", "movie", "movie_rating")),
        ("invoice article quantity", ("invoice", "article", "quantity")),
        ("a b c", ("a", "b", "c")),
        ("a b", ("a", "b", "")),
    ],
)
def test_columns_are_guessed(columns, expected):
    data = make_table(**{name: [1, 1, 2, 3, 3] for name in columns.split()})
    assert read_ratings(data).layout == (*expected, False)


@pytest.mark.parametrize(
    "columns",
    [
        {"user": ["a", "b", "c"], "item1": [5, 1, 2], "item2": [4, 2, 1]},
        {"name": ["a", "b", "c"], "Book Club": [5, 1, 2], "Up": [4, 2, 1]},
        {"user id": [11, 12, 13], "Alien": [5, 1, 2], "Up": [4, 2, 1]},
        {"Alien": [5, None, 2], "Up": [4, 2, None], "Heat": [None, 1, 2]},
    ],
)
def test_matrices_are_recognised(columns):
    ratings = read_ratings(make_table(**columns))
    assert ratings.layout.matrix and (len(ratings.users), len(ratings)) == (3, 6)


def test_the_age_in_a_questionnaire_is_no_item():
    films = {"Ice Age": [5, None, 2], "Up": [4, 2, None], "Heat": [None, 1, 2]}
    ratings = read_ratings(make_table(name=list("abc"), Age=[19, 23, 58], **films))
    assert ratings.items.labels == list(films) and ratings.values.max() == 5
    assert ratings.notes == ["Not taken as items: 'Age'."]


def test_zeros_are_gaps_only_in_a_matrix_without_gaps():
    full = read_ratings(make_table(user=["a", "b"], x=[5, 0], y=[0, 3]))
    assert len(full) == 2 and "2 zeros" in full.notes[0]
    assert len(read_ratings(make_table(user=["a", "b"], x=[5, 0], y=[None, 3]))) == 3
    assert cells(read_ratings(rows("ab", "xy", [0, 1])))["a", "x"] == 0


def test_purchases_and_counts_are_recognised():
    assert read_ratings(load_sample("corner_shop")).implicit
    baskets = read_ratings(read_baskets(FILES / "baskets_ragged.csv"))
    assert baskets.implicit and len(baskets) == 6
    assert read_ratings(make_table(user=[1, 1], item=[1, 2], plays=[3, 4])).implicit
    long_tail = np.random.default_rng(0).lognormal(3, 2, 500).round() + 1
    assert read_ratings(rows(np.arange(500) % 20, np.arange(500), long_tail)).implicit
    assert not read_ratings(
        rows(np.arange(500) % 20, np.arange(500), [1] * 490 + [5] * 10)
    ).implicit


def test_repeats_and_gaps_are_counted():
    data = rows(["a", "a", "b", None, "c"], "xxyyz", [1, 4, 2, 3, None])
    ratings = read_ratings(data)
    assert cells(ratings) == {("a", "x"): 2.5, ("b", "y"): 2}
    assert "2 rows" in ratings.notes[0] and "1 repeat" in ratings.notes[1]
    assert (ratings.users.labels, ratings.items.labels) == (["a", "b"], ["x", "y"])
    assert cells(read_ratings(data, implicit=True))["a", "x"] == 5


def test_categorical_ratings_are_read_by_label():
    assert list(cells(read_ratings(rows("ab", "xy", ["10", "2"]))).values()) == [10, 2]


def test_a_number_matches_only_an_unambiguous_text():
    assert Ids(["07", "007", "8.0"]).find([7, 8, "8"]).tolist() == [-1, 2, -1]
    assert Ids(["7", "8"], numeric=True).find(["007", 8.0, "x"]).tolist() == [0, 1, -1]


@pytest.mark.parametrize(
    ("data", "layout", "message"),
    [
        (rows("a", "x", [1])[:0], Layout(), "no rows"),
        (rows("a", "x", [None]), Layout(), "No row has"),
        (rows("a", "x", [1]), Layout("user", "user"), "different columns"),
        (rows("a", "x", [1]), Layout("who"), "no column 'who'"),
        (rows("ab", "xy", ["good", "bad"]), Layout(), "should hold numbers"),
        (make_table(user=[1, 1], item=[1, 2], liked=["yes", "no"]), Layout(), "'liked' should"),
        (make_table(a=["x"]), Layout(), "a column of users"),
    ],
)
def test_refusals(data, layout, message):
    with pytest.raises(InputError, match=message):
        read_ratings(data, layout)
