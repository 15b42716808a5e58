import zlib

import numpy as np
import pytest
from sklearn.metrics import pairwise

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.text import (
    CharNGrams,
    compression,
    compression_distances,
    cosine_distances,
)
from tests.helpers import make_table


def test_cosine_distances():
    table = CharNGrams()(load_sample("messages"))
    found = cosine_distances(table)
    np.testing.assert_allclose(found, pairwise.cosine_distances(table.X), atol=1e-12)
    assert (found == found.T).all()
    np.testing.assert_equal(found.row_items.ids, table.ids)


def test_empty_texts_are_far_from_the_others():
    data = make_table(metas=["t"], t=["abc", "", "ABC"])
    for found in (cosine_distances(CharNGrams()(data)), compression_distances(data)):
        assert found.tolist() == [[0, 1, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("columns", "expected"),
    [
        ({"metas": ["t", "name"], "name": "pq"}, ["p", "q"]),
        ({"metas": ["t"], "name": "pq"}, ["p", "q"]),
        ({"metas": ["t"], "target": "y", "y": "aa"}, ["a: one text", "a: two texts"]),
    ],
)
def test_the_first_meta_names_the_rows(columns, expected):
    data = make_table(t=["one text", "two\ntexts"], **columns)
    for found in (cosine_distances(CharNGrams()(data)), compression_distances(data)):
        assert found.row_items.metas[:, 0].tolist() == expected


def test_compression_follows_the_formula_in_any_order():
    data = load_sample("languages")[:6]
    texts = [text.casefold().encode() for text in data.get_column("Text")]
    found = compression_distances(data)

    def size(text):
        return len(zlib.compress(text, 9, wbits=-15))

    for row, column in zip(*np.triu_indices(6, 1), strict=True):
        pair = sorted([texts[row], texts[column]], key=len, reverse=True)
        low, high = sorted(map(size, pair))
        assert found[row, column] == found[column, row] == (size(b"".join(pair)) - low) / high
    np.testing.assert_equal(np.array(compression_distances(data[::-1])), found[::-1, ::-1])


@pytest.mark.parametrize("length", [15_000, 50_000, 250_000])
def test_long_texts_are_close_to_their_copies(length):
    letters = np.random.default_rng(0).choice(list("abcdefgh "), (2, length))
    text, other = map("".join, letters)
    found = compression_distances(make_table(metas=["t"], t=[text, text + "!", other]))
    assert found[0, 1] < 0.05 and found[0, 2] > 0.9


@pytest.mark.parametrize("limit", ["MAX_TEXT_BYTES", "MAX_PAIRED_BYTES"])
def test_limits(limit, monkeypatch):
    monkeypatch.setattr(compression, limit, 10)
    with pytest.raises(InputError, match="the limit is"):
        compression_distances(load_sample("languages"))
    with pytest.raises(InputError, match="limited to 5,000"):
        compression_distances(make_table(t=["a"] * 5001))
