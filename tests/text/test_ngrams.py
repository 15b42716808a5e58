"""CharNGrams on tables: cleaning, names, new texts and cross-validation."""

import pickle

import numpy as np
import pytest
from Orange.classification import LogisticRegressionLearner
from Orange.data import Domain, Table
from Orange.evaluation import CrossValidation
from scipy.stats import chi2_contingency

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.text import CharNGrams, MultinomialNBLearner, contrast, ngrams_table
from orangecontrib.discovery.text.keyness import places
from tests.helpers import make_table


def texts(*values):
    return make_table(metas=["t"], t=values)


def names(table):
    return [feature.name for feature in table.domain.attributes]


@pytest.mark.parametrize(
    ("options", "same"),
    [
        ({}, ["čaj", "c\u030caj", "ČAJ"]),
        ({}, ["a\tb", "a\t\tb", "a b", "a\u00a0\r\nb"]),
        ({}, ["Straße", "STRASSE"]),
        ({}, ["οδός", "ΟΔΌΣ"]),
        ({}, ["ﬁn", "ｆｉｎ"]),
        ({"drop_digits": True}, ["a 12 b", "a٣b", "a b"]),
        ({"drop_punctuation": True}, ["a, «b", "a€b", "a b"]),
        ({"drop_accents": True}, ["čaj été", "caj ete"]),
        ({"transliterate": True}, ["Вода", "vodá", "voda"]),
    ],
)
def test_spellings_that_count_alike(options, same):
    counts = CharNGrams(**options)(texts(*same)).X.toarray()
    assert counts.all() and (counts == counts[0]).all()


@pytest.mark.parametrize(
    ("step", "pair"),
    [("normalize", ["č", "c\u030c"]), ("fold_case", "aA"), ("collapse_spaces", ["a b", "a\tb"])],
)
def test_cleaning_can_be_turned_off(step, pair):
    one, other = CharNGrams(1, 1, **{step: False})(texts(*pair)).X.toarray()
    assert (one != other).any()


@pytest.mark.parametrize("word", ["किताब", "น้อง", "がっこう", "한국어", "海边的"])
def test_other_scripts_keep_their_marks(word):
    only_letters = {"drop_accents": True, "drop_punctuation": True, "drop_digits": True}
    assert names(CharNGrams(len(word), len(word), **only_letters)(texts(word))) == [word]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (texts("A", "B"), {}, "shorter than n = 3"),
        (texts("", None, " "), {}, "holds no text"),
        (texts("abc")[:0], {}, "holds no text"),
        (texts("123"), {"drop_digits": True}, "after cleaning"),
        (texts("abc"), {"min_count": 2}, "minimum count"),
        (texts("abc"), {"column": "u"}, "no column 'u'"),
        (make_table(x=[1, 2]), {}, "no text or categorical"),
        (texts("abc"), {"n_min": 4}, "n_max must be"),
        (texts("abc"), {"max_features": 0}, "max_features must be"),
        (texts("abc"), {"weighting": "idf"}, "weighting must be"),
    ],
)
def test_bad_input_is_explained(data, options, message):
    with pytest.raises(InputError, match=message):
        CharNGrams(**options)(data)


def test_missing_texts_give_rows_of_zeros():
    for data in (texts("abcd", None, "", float("nan")), make_table(t=["abcd", None, None, None])):
        assert CharNGrams()(data).X.toarray().tolist() == [[1, 1], [0, 0], [0, 0], [0, 0]]


def test_an_ngram_in_every_text_has_finite_tfidf():
    np.testing.assert_equal(CharNGrams(weighting="tfidf")(texts("abc", "abc")).X.toarray(), 1)


@pytest.mark.parametrize("weighting", ["count", "tfidf"])
def test_new_texts_get_the_training_vocabulary(weighting):
    data = texts("banana", "bandana", "cabana")
    table = CharNGrams(weighting=weighting)(data)
    domain, expected = pickle.loads(pickle.dumps(table.domain)), table.X.toarray()
    assert domain == table.domain
    batch = make_table(t=["zzzz", "bandana", "ban ban", "banana"])  # categorical, this time
    np.testing.assert_equal(batch.transform(domain).X.toarray()[[3, 1]], expected[:2])
    np.testing.assert_equal(data[1:2].transform(domain).X.toarray(), expected[1:2])
    np.testing.assert_equal(data.get_column(domain["ban"]), table.get_column("ban"))
    assert data[:0].transform(domain).X.shape == (0, expected.shape[1])
    with pytest.raises(InputError, match="no column 't'"):
        make_table(u=["banana"]).transform(domain)


def test_names_survive_a_file(tmp_path):
    data = texts('x ab, ab\t"c#d" m#e ␣ab \\␣ a=b ? \x00\u200d')
    table = CharNGrams(1, 3, collapse_spaces=False)(data)
    assert {"␣ab", "ab", "\\␣ab", "ab\\t"} <= set(names(table))
    table.to_dense().save(str(tmp_path / "saved.tab"))
    read = Table(str(tmp_path / "saved.tab"))
    assert names(read) == names(table)
    assert len(CharNGrams(column="t")(read).domain.metas) == 1


def test_other_columns_and_identities_are_kept():
    data = make_table("sex", ["t"], np.array([1.0, 2]), age=[3, 4], sex="fm", t=["age", "sex"])
    table = CharNGrams()(data)
    assert names(table) == ["age (1)", "sex (1)"]
    assert [meta.name for meta in table.domain.metas] == ["t", "age"]
    assert table.metas.tolist() == [["age", 3], ["sex", 4]]
    for part in ("Y", "W", "ids"):
        np.testing.assert_equal(getattr(table, part), getattr(data, part))


def test_a_corpus_names_its_own_text_column():
    class Corpus(Table):
        text_features = property(lambda self: [self.domain["title"]])

    data = make_table(metas=["title", "body"], title=["abc"], body=["a longer text"])
    assert names(CharNGrams()(Corpus.from_table(data.domain, data))) == ["abc"]
    assert "lon" in names(CharNGrams()(data))


def test_the_class_never_chooses_the_vocabulary():
    data = load_sample("messages")
    unlabelled = data.transform(Domain([], metas=data.domain.metas))
    assert names(CharNGrams(max_features=50)(data)) == names(CharNGrams(3, 3, 50)(unlabelled))


@pytest.mark.parametrize("learner", [MultinomialNBLearner(), LogisticRegressionLearner()])
def test_cross_validation_refits_from_the_training_fold(learner):
    rows = ["aaaa qqq", "bbbb", "aaaaa", "bbbbb", "aaa", "bbb"]
    table = CharNGrams()(make_table("y", ["t"], t=rows, y="ababab"))
    assert "qqq" in names(table)
    results = CrossValidation(k=3, store_models=True)(table, [learner], CharNGrams())
    for fold, (model,) in zip(results.folds, results.models, strict=True):
        assert ("qqq" in model.domain) == (0 not in results.row_indices[fold])
    assert not any(results.failed) and (results.predicted[0] == results.actual).sum() >= 5


def test_counts_by_class_keyness_and_places():
    data = make_table("y", ["t"], t=["aaab", "Aa bb", "bbb", "aa"], y=["x", "x", "z", None])
    spectra = CharNGrams(2, 2).spectra(data)
    table = ngrams_table(spectra, data.domain.class_var)
    assert names(table) == ["Length", "Count", "Texts", "Count in x", "Count in z"]
    assert (table.metas[0, 0], table.X[0].tolist()) == ("aa", [2, 4, 3, 3, 0])
    found = contrast(spectra, data.Y == 0)
    g2 = chi2_contingency([[1, 6], [2, 1]], correction=False, lambda_="log-likelihood")[0]
    assert found.keyness[spectra.names.index("bb")] == pytest.approx(-g2)
    assert places(spectra, 0, [0, 1], 10, float) == [(0, "", "ab"), (0, "a", "b"), (1, "", " bb")]
