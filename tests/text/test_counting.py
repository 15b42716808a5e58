"""The counts, against scikit-learn's CountVectorizer."""

import re
import unicodedata

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.text import CharNGrams, counting, vocabulary, weighting, windows
from orangecontrib.discovery.text.keytable import KeyTable
from tests.helpers import make_table

TRICKY = " \t\n\x00\x01\x1f\u00a0\u3000\u3001\ud800\U0010ffff\u030cßİǰﬁ␣\\aAbc😀"


def random_texts(random):
    anything = [chr(point) for point in random.integers(0, 0x110000, random.integers(1, 40))]
    pool = [*TRICKY, *anything]
    alphabet = [" ", *(pool[i] for i in random.integers(0, len(pool), random.integers(1, 12)))]
    lengths = random.choice([0, 1, 2, 5, 30, 300], random.integers(1, 9))
    picks = [random.integers(0, len(alphabet), length) for length in lengths]
    return ["".join(alphabet[i] for i in pick) for pick in picks] + ["abracadabra"]


def cleaned(text):
    folded = unicodedata.normalize("NFKC", text).casefold()
    return "" if folded.isspace() else re.sub(r"\s+", " ", unicodedata.normalize("NFKC", folded))


@pytest.mark.parametrize("seed", range(120))
def test_counts_equal_count_vectorizers(seed, monkeypatch):
    random = np.random.default_rng(seed)
    monkeypatch.setattr(windows, "BATCH", int(random.choice([7, 100, 10_000])))
    monkeypatch.setattr(counting, "_MANY_BATCHES", 5)
    texts, within = random_texts(random), seed % 2 == 1
    n_min, n_max = sorted(random.integers(1, 8, 2).tolist())
    cap, least = [None, 5, 40][seed % 3], 1 + (seed % 5 == 0)
    analyzer = "char_wb" if within else "char"
    peer = CountVectorizer(analyzer=analyzer, ngram_range=(n_min, n_max), preprocessor=cleaned)
    expected = peer.fit_transform(texts).toarray()
    totals = {ngram: expected[:, column].sum() for ngram, column in peer.vocabulary_.items()}
    ranked = sorted(totals, key=lambda ngram: (-totals[ngram], max(len(ngram), n_min), ngram))
    wanted = [ngram for ngram in ranked if totals[ngram] >= least][:cap]

    data = make_table(metas=["t"], t=texts)
    ours = CharNGrams(n_min, n_max, cap, min_count=least, within_words=within)
    if not wanted:
        with pytest.raises(InputError, match="minimum count"):
            ours(data)
        return
    spectra = ours.spectra(data)
    assert spectra.vectorizer.ngrams == wanted
    columns = [peer.vocabulary_[ngram] for ngram in wanted]
    np.testing.assert_equal(spectra.to_table().X.toarray(), expected[:, columns])
    assert spectra.left_out == pytest.approx(1 - expected[:, columns].sum() / expected.sum())
    assert all((np.diff(row.indices) > 0).all() for row in spectra.counts)

    new = [text[::-1] + other for text, other in zip(texts, random_texts(random), strict=False)]
    found = spectra.vectorizer.matrix(make_table(metas=["t"], t=new))
    np.testing.assert_equal(found.toarray(), peer.transform(new).toarray()[:, columns])


@pytest.mark.parametrize("name", weighting.WEIGHTINGS)
def test_weightings(name, monkeypatch):
    monkeypatch.setattr(weighting, "_BLOCK", 5)
    data = make_table(metas=["t"], t=["", "banana band", "and an ant", "", "bandana", ""])
    counts = CharNGrams(2, 3)(data).X.toarray()
    expected = {
        "count": counts,
        "binary": counts > 0,
        "frequency": counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        "tfidf": TfidfTransformer().fit_transform(counts).toarray(),
    }
    spectra = CharNGrams(2, 3, weighting=name).spectra(data)
    np.testing.assert_allclose(spectra.to_table().X.toarray(), expected[name])
    np.testing.assert_equal(spectra.counts.toarray(), counts)


def test_key_table_grows():
    keys = np.random.default_rng(0).integers(1, 5000, 20_000) << 40
    table = KeyTable()
    table.add(keys)
    distinct, counts = np.unique(keys, return_counts=True)
    np.testing.assert_equal(table.look_up(distinct), counts)
    assert not table.look_up(distinct + 1).any()


@pytest.mark.parametrize(
    ("module", "limit", "advice"),
    [
        (windows, "MAX_CHARACTERS", "Data Sampler"),
        (vocabulary, "MAX_FEATURES", "Set a cap"),
        (counting, "MAX_CELLS", "Lower the cap"),
    ],
)
def test_limits(module, limit, advice, monkeypatch):
    monkeypatch.setattr(module, limit, 5)
    with pytest.raises(InputError, match=advice):
        CharNGrams(max_features=None)(make_table(metas=["t"], t=["the quick brown fox"]))
