"""Nomogram: agreement with the model, the coverage of its intervals, and its response times."""

import time
import warnings
from functools import partial

import numpy as np
from harness import application, data_folder, print_table, print_widget_table, timed, widget_times
from Orange import classification as c
from Orange.data import ContinuousVariable, DiscreteVariable, Domain, Table
from scipy.special import expit

from orangecontrib.discovery.nomogram import AdditiveLearner, Bootstrap, Nomogram, Scales, contrasts
from orangecontrib.discovery.nomogram.bootstrap import interval

application()

from AnyQt.QtCore import QPoint, Qt  # noqa: E402
from AnyQt.QtTest import QTest  # noqa: E402

from orangecontrib.discovery.widgets.ownomogram import OWNomogram  # noqa: E402

N_STUDIES = 100


def table_of(x, y, is_class):
    features = [ContinuousVariable(f"x{index}") for index in range(x.shape[1])]
    target = DiscreteVariable("y", ["no", "yes"]) if is_class else ContinuousVariable("y")
    return Table.from_numpy(Domain(features, target), x, y.astype(float))


def generated(n_rows, n_columns):
    random = np.random.default_rng(0)
    x = random.normal(size=(n_rows, n_columns))
    return table_of(x, random.random(n_rows) < expit(x[:, :5].sum(axis=1)), True)


def agreement(name, data, learner):
    model = learner(data)
    seconds, nomogram = timed(partial(Nomogram, model, data), 1)
    error = np.abs(nomogram.predict(data) - model(data, model.Probs)).max()
    return name, model.name, f"{error:.0e}", f"{seconds:.2f}"


def coverage(is_class):
    effects, predictions = [], []
    slopes = np.array([1, -0.8, 0.6, -0.4, 0, 0, 0, 0])
    for seed in range(N_STUDIES):
        random = np.random.default_rng(seed)
        x = random.normal(size=(300, len(slopes)))
        totals = x @ slopes
        y = random.random(300) < expit(totals) if is_class else totals + random.normal(size=300)
        data = table_of(x, y, is_class)
        nomogram = Nomogram(AdditiveLearner()(data), data)
        bootstrap = Bootstrap(nomogram, AdditiveLearner(), data, random_state=seed)
        found = contrasts(Scales(nomogram), bootstrap)[::2]  # those per unit
        truths = np.exp(slopes) if is_class else slopes
        effects += [one.low < truth < one.high for one, truth in zip(found, truths, strict=True)]
        for row in random.normal(size=(5, len(slopes))):
            low, high = interval(bootstrap.totals(row)[:, 0])
            predictions.append(low < row @ slopes < high)
    name = "logistic" if is_class else "linear"
    return name, f"{np.mean(effects):.1%}", f"{np.mean(predictions):.1%}"


def drag(name, data, model=None, learner=None):
    widget = OWNomogram.__new__(OWNomogram, stored_settings={"n_refits": 0 if learner else 200})
    widget.__init__()
    widget.show()
    widget.resize(widget.sizeHint())
    widget.set_data(data)
    widget.set_model(model)
    widget.set_learner(learner)
    widget_times(widget.handleNewSignals, lambda: not widget.busy)
    if learner:
        widget.controls.n_refits.setValue(2000)
    view, seconds = widget.view, []
    pixels = np.linspace(view.sheet.ruler.left, view.sheet.ruler.right, 100).astype(int).tolist()
    QTest.mousePress(view.viewport(), Qt.LeftButton, pos=QPoint(pixels[0], view.origin + 20))
    for x in pixels:
        start = time.perf_counter()
        QTest.mouseMove(view.viewport(), QPoint(x, view.origin + 20))
        application().processEvents()
        seconds.append(time.perf_counter() - start)
    QTest.mouseRelease(view.viewport(), Qt.LeftButton)
    widget.onDeleteWidget()
    widget.hide()
    return name, *(f"{1000 * s:.1f}" for s in np.percentile(seconds, [50, 95]))


def main():
    warnings.simplefilter("ignore")
    tabular = data_folder(__doc__) / "tabular"
    heart, adult = Table("heart_disease"), Table(str(tabular / "adult.tab.gz"))
    credit, arrhythmia = (Table(str(tabular / f"{n}.tab")) for n in ("credit_g", "arrhythmia"))
    logistic, bayes = c.LogisticRegressionLearner(), c.NaiveBayesLearner()
    rows = [
        agreement(*case)
        for case in [
            ("adult", adult, logistic),
            ("adult", adult, bayes),
            ("arrhythmia", arrhythmia, logistic),
            ("credit_g", credit, c.GBClassifier(max_depth=1)),
            ("credit_g", credit, c.SVMLearner(kernel="linear", probability=True)),
            ("credit_g", credit, AdditiveLearner(smooth=True)),
        ]
    ]
    print_table(["Data", "Model", "Largest difference", "Seconds"], rows, "From a script")

    rows = [coverage(is_class) for is_class in (True, False)]
    print_table(["Regression", "Effects", "Prediction"], rows, "Coverage of 95% intervals")

    wide, wider = generated(1000, 1000), generated(1000, 10_000)
    wide_model = logistic(wide)
    rows = [
        drag("heart_disease, with intervals", heart),
        drag("heart_disease, while Logistic Regression is resampled", heart, None, logistic),
        drag("iris, three classes, with intervals", Table("iris")),
        drag("1,000 × 1,000", wide, wide_model),
    ]
    print_table(["Data", "Median, ms", "95th percentile, ms"], rows, "A step of a drag")

    print_widget_table(
        (name, OWNomogram, inputs, {"n_refits": 0}, lambda widget: widget.view.sheet)
        for name, inputs in [
            ("heart_disease, own fit", {"data": heart}),
            ("adult, own fit", {"data": adult}),
            ("325,000 × 14, own fit", {"data": generated(325_000, 14)}),
            ("1,000 × 1,000, logistic model", {"data": wide, "model": wide_model}),
            ("1,000 × 1,000, naive Bayes model", {"data": wide, "model": bayes(wide)}),
            ("1,000 × 10,000, logistic model", {"data": wider, "model": logistic(wider)}),
        ]
    )


if __name__ == "__main__":
    main()
