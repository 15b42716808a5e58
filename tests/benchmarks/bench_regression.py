"""Regression Report beside statsmodels, and it and Lag Features through their widgets."""

import numpy as np
import statsmodels.api as sm
from harness import data_folder, print_table, print_widget_table, timed
from Orange.data import ContinuousVariable, Domain, Table

from orangecontrib.discovery.regression import regression_report
from orangecontrib.discovery.widgets.owlagfeatures import OWLagFeatures
from orangecontrib.discovery.widgets.owregressionreport import OWRegressionReport

NAMES = [
    ("coefficients", "params"),
    ("standard_errors", "bse"),
    ("t_values", "tvalues"),
    ("rss", "ssr"),
    ("ess", "ess"),
    ("tss", "centered_tss"),
    ("r2", "rsquared"),
    ("adjusted_r2", "rsquared_adj"),
    ("f", "fvalue"),
]


def compare(name, data, target=None, predictors=None, degree=1):
    ours, report = timed(lambda: regression_report(data, target, predictors, degree), 3)
    columns = [np.ones(report.n)]
    for term in report.terms:
        values = data.get_column(term.variable)[report.used]
        columns.append(values**term.exponent if term.category is None else values == term.category)
    matrix = np.column_stack(columns)

    def peer():
        fit = sm.OLS(report.y, matrix).fit(method="qr")
        figures = [getattr(fit, theirs) for _, theirs in NAMES]
        return np.hstack([*figures, fit.conf_int().ravel()]), np.append(fit.pvalues, fit.f_pvalue)

    theirs, (figures, p) = timed(peer, 3)
    mine = np.hstack([*(getattr(report, name) for name, _ in NAMES), report.intervals.ravel()])
    gap = max(np.abs(mine / figures - 1).max(), np.abs([*report.p_values, report.p] - p).max())
    return (
        name,
        len(report.names),
        f"{gap:.0e}",
        f"{ours:.4f}",
        f"{theirs:.4f}",
        f"{theirs / ours:.1f}",
    )


def generated(n_rows, n_columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, n_columns))
    domain = Domain(
        [ContinuousVariable(f"x{i}") for i in range(n_columns)], ContinuousVariable("y")
    )
    return Table.from_numpy(domain, x, x.sum(axis=1) + random.normal(5, 3, n_rows))


def series(n_rows):
    random = np.random.default_rng(0)
    columns = np.column_stack([np.arange(n_rows), random.normal(size=n_rows).cumsum()])
    domain = Domain([ContinuousVariable("time"), ContinuousVariable("value")])
    return Table.from_numpy(domain, random.permutation(columns))


def main():
    tabular, housing = data_folder(__doc__) / "tabular", Table("housing")
    adult, large = Table(str(tabular / "adult.tab.gz")), generated(500_000, 20)
    rows = [
        compare("housing", housing),
        compare("housing, a cubic of LSTAT", housing, None, ["LSTAT"], 3),
        compare("heart_disease", Table("heart_disease"), "max HR"),
        compare("credit_g", Table(str(tabular / "credit_g.tab")), "credit_amount"),
        compare("adult", adult, "age"),
        compare("500,000 × 20", large),
    ]
    header = ["Data", "Coefficients", "Largest difference", "Seconds", "statsmodels'", "Ratio"]
    print_table(header, rows, "Beside statsmodels")
    print_widget_table(
        [
            ("housing", OWRegressionReport, {"data": housing}),
            ("50,000 × 20", OWRegressionReport, {"data": generated(50_000, 20)}),
            ("500,000 × 20", OWRegressionReport, {"data": large}),
            ("5,000 × 900", OWRegressionReport, {"data": generated(5_000, 900)}),
            *((f"{n:,} rows", OWLagFeatures, {"data": series(n)}) for n in (10**4, 10**5, 10**6)),
        ]
    )


if __name__ == "__main__":
    main()
