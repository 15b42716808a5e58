import pickle
from fractions import Fraction

import numpy as np
import pytest
from Orange.data import Table
from Orange.regression import LinearRegressionLearner
from scipy import stats

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.nomogram import Nomogram
from orangecontrib.discovery.regression import design, regression_report, with_powers
from tests.helpers import make_table


def close(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_a_line_worked_by_hand():
    report = regression_report(make_table("y", x=[1, 2, 3, 4, 5], y=[5, 4, 5, 4, 2]))
    close([report.rss, report.ess, report.tss, report.r2, report.f], [2.4, 3.6, 6, 0.6, 4.5])
    close(report.r, -(0.6**0.5))
    assert report.equation() == "y = 5.8 − 0.6 · x"
    assert round(report.f_critical, 2) == 10.13 and "due to chance" in report.verdict
    assert "is significant at the 20% level" in regression_report(report.data, alpha=0.2).verdict


@pytest.mark.parametrize("seed", range(6))
def test_against_the_normal_equations(seed, monkeypatch):
    monkeypatch.setattr(design, "_CELLS_AT_ONCE", 100)
    random, degree = np.random.default_rng(seed), seed % 3 + 1
    (a, b, y), kind = random.normal(1, 2, (3, 60)), random.choice(list("pqr"), 60)
    w = random.uniform(0.5, 2, 60) if seed % 2 else np.ones(60)
    data = make_table("y", weights=w, a=a, kind=kind.tolist(), b=b, y=y)
    report = regression_report(data, degree=degree, alpha=0.1)
    powers = [v**k for k in range(2, degree + 1) for v in (a, b)]
    x = np.column_stack([np.ones(60), a, kind == "q", kind == "r", b, *powers])
    inverse, df = np.linalg.inv(x.T * w @ x), 60 - x.shape[1]
    beta = inverse @ (x.T * w) @ y
    rss, tss = w @ (y - x @ beta) ** 2, w @ (y - np.average(y, weights=w)) ** 2
    errors, f = np.sqrt(np.diag(inverse) * rss / df), (tss - rss) / (59 - df) / (rss / df)
    close(report.coefficients, beta)
    close(report.standard_errors, errors)
    close(report.intervals.T, stats.t.interval(0.9, df, beta, errors))
    close(report.p_values, 2 * stats.t.sf(abs(beta / errors), df))
    close([report.rss, report.tss, report.f, report.p], [rss, tss, f, stats.f.sf(f, 59 - df, df)])
    close(report.adjusted_r2, 1 - rss / df / (tss / 59))
    close(report.model(data), x @ beta)
    covariance = np.cov([*x.T[1:5], y], aweights=w)
    correlation = covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2))
    close(report.correlations[1:5], correlation[4, :4])
    close(report.vif[1:5], np.diag(np.linalg.inv(correlation[:4, :4])))


def test_powers_of_years_keep_their_digits():
    years, wanted = range(1990, 2021), [Fraction(n) for n in (7, -3, 2, -1)]
    y = [float(sum(c * (year - 2000) ** k for k, c in enumerate(wanted))) for year in years]
    report = regression_report(make_table("y", year=years, y=y), degree=3)
    close(report.coefficients, [7 + 6000 + 8e6 + 8e9, -3 - 8000 - 12e6, 2 + 6000, -1])
    assert report.rss == 0 and report.f == np.inf and report.significant
    assert "8008006007 − 12008003 · year + 6002 · year²" in report.equation()


def test_collinear_terms_are_named():
    a, b, c, y = np.random.default_rng(0).normal(size=(4, 30))
    data = make_table("y", a=a, b=b, c=c, total=a + 2 * c + 1, flag=a > 0, one=[1] * 30, y=y)
    report = regression_report(data, degree=2)
    assert report.collinear == {"total": ["a", "c"], "flag²": ["flag"]}
    assert all(name in " ".join(report.notes) for name in ("'one'", "'total²'"))
    close(report.rss, regression_report(data, "y", ["a", "b", "c", "flag"], 2).rss)
    nearly = regression_report(make_table("y", a=a, b=a + b / 100, c=c, y=y))
    assert nearly.notes[0].endswith("unsteady: 'a', 'b'. Leave one out.")


def test_a_column_of_categories_is_named_once_and_a_rare_first_one_is_no_alarm():
    codes, y = np.repeat([0, 1, 2], [2, 50, 50]), np.random.default_rng(0).normal(size=102)
    report = regression_report(make_table("y", kind=[f"k{c}" for c in codes], code=codes, y=y))
    assert report.vif[1] > 10
    assert report.notes == ["'code' is left out: it is collinear with 'kind'."]


def test_incomplete_rows_are_counted_and_kept_in_the_output():
    data = Table("heart_disease")
    report = regression_report(data, "max HR")
    assert report.n == 297 and "6 rows" in report.notes[0]
    table = report.with_residuals()
    assert (table.ids == data.ids).all()
    fitted, residuals = table.get_column("Fitted"), table.get_column("Residual")
    assert np.isnan(residuals).sum() == 6
    close((fitted + residuals)[report.used], report.y)
    assert np.isfinite(report.model(data)).all()


def test_the_model_reads_labels_and_holds_no_rows():
    data = make_table("y", kind=list("aabbcc") * 500, y=[1, 3, 5, 7, 9, 11] * 500)
    stored = pickle.dumps(regression_report(data).model)
    assert len(stored) < 3000
    close(pickle.loads(stored)(make_table(kind=["c", "new", None, "b"])), [10, 6, 6, 6])


def test_nomogram_draws_the_model_and_a_learner_on_the_powers():
    data = Table("heart_disease")
    report = regression_report(data, "max HR", ["age", "chest pain"], 3)
    powers = with_powers(data, report.target, report.model.domain.attributes, 3)
    close(powers.get_column("age³"), data.get_column("age") ** 3)
    for model in (report.model, pickle.loads(pickle.dumps(LinearRegressionLearner()(powers)))):
        nomogram = Nomogram(model, data)
        assert [variable.name for variable in nomogram.variables] == ["age", "chest pain"]
        np.testing.assert_allclose(nomogram.predict(data), model(powers), rtol=1e-5)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1, 2, 3], "y": [2, 2, 2]}, "never varies"),
        ({"x": [1, None, 3], "y": [1, 2, 4]}, "3 complete rows.*'x'"),
        ({"x": [1, 2, 3], "z": [1, 0, 5], "y": [1, 2, 4]}, "pass through every row"),
        ({"x": list("abc"), "y": [1, 2, 4]}, "No predictor"),
        ({"x": list("aab"), "y": list("abb")}, "numeric column"),
    ],
)
def test_refusals(columns, message):
    with pytest.raises(InputError, match=message):
        regression_report(make_table("y", **columns))


def test_an_id_is_a_predictor_only_if_chosen_or_alone():
    dose, y = np.random.default_rng(0).normal(size=(2, 12))
    data = make_table("y", id=range(12), dose=dose, y=y)
    report = regression_report(data)
    close(report.coefficients, np.polyfit(dose, y, 1)[::-1])
    assert "'id'" in report.notes[0]
    assert regression_report(data, predictors=["id", "dose"]).names[1:] == ["id", "dose"]
    assert regression_report(make_table("y", id=range(12), y=y)).names[1:] == ["id"]
