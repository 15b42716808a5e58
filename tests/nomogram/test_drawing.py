"""The picture is read as with a ruler, from its ticks and markers alone."""

import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from Orange import classification as c
from Orange import regression as r
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable
from orangewidget.io import PdfFormat, SvgFormat
from scipy.special import expit, logit

from orangecontrib.discovery.nomogram import AdditiveLearner, Nomogram, NotAdditiveError, Scales
from orangecontrib.discovery.widgets.views.nomogram.axes import CurveAxis, LevelAxis, LineAxis
from orangecontrib.discovery.widgets.views.nomogram.footer import OUTCOME_Y, TOTAL_Y
from orangecontrib.discovery.widgets.views.nomogram.paper import printed
from orangecontrib.discovery.widgets.views.nomogram.reading import Reading
from orangecontrib.discovery.widgets.views.nomogram.sheet import Sheet, ranked
from tests.helpers import make_table
from tests.nomogram.models import (
    CASES,
    PREPROCESSING,
    awkward_rows,
    fit,
    is_additive,
    own_answer,
)


def number(text):
    return float(text.replace("−", "-").replace(",", "").rstrip("%"))


def numbers_at(drawing, y=None):
    """Return the pixels and values of a scale's ticks, from left to right."""
    ticks = sorted((x, number(t)) for t, x, at in drawing.ticks if t != "?" and y in (None, at))
    return np.array(ticks).T


def measure(drawing, x, y=None):
    """Read an even scale at a pixel."""
    return np.polyval(np.polyfit(*numbers_at(drawing, y), 1), x)


def sheet_for(nomogram, row, label=None, in_points=True, top=100, width=950):
    scales = Scales(nomogram.extended(row[None]), label, in_points)
    return Sheet(scales, ranked(scales, 0, top), width, [Reading(scales, row, None, "Row")])


def read_total(sheet):
    """Add up the markers on the ruler, check the total's marker, and return the model's total."""
    header, marks = sheet.header(), sheet.footer.marks(sheet.readings)
    markers = [sheet.marks(row).markers[0][1].x() for row in range(len(sheet.axes))]
    total = measure(header, markers).sum() + sheet.scales.start
    assert measure(sheet.footer.scale, marks.markers[0][1].x(), TOTAL_Y) == pytest.approx(total)
    column = sheet.scales.column
    return sheet.scales.totals_at(np.array([total]), sheet.scales.nomogram.baseline)[0, column]


@pytest.mark.parametrize(("task", "name"), CASES)
def test_the_drawn_markers_give_the_models_prediction(task, name):
    rows = awkward_rows(task)[[0, -4, -1]]
    for turn, steps in enumerate(PREPROCESSING):
        model, data = fit(task, name, steps, upstream=False)
        if not is_additive(name, steps):
            with pytest.raises(NotAdditiveError):
                Nomogram(model, data)
            continue
        nomogram, expected = Nomogram(model, data), own_answer(model, rows)
        labels = nomogram.classes if len(nomogram.classes) > 2 else [None]
        for row, answer in zip(nomogram.read(rows), expected, strict=True):
            sheets = [sheet_for(nomogram, row, label, turn % 2 == 0) for label in labels]
            read = np.array([[read_total(sheet) for sheet in sheets]])
            link = nomogram.link.probabilities
            size = 1 if link else np.ptp(own_answer(model, data))
            np.testing.assert_allclose(
                (link(read) if link else read)[0],
                answer,
                0,
                size * (1e-5 if "XG" in name else 1e-6),
            )


@pytest.mark.parametrize("label", ["0", "1"])
def test_a_blank_print_works_with_a_ruler(label):
    heart = Table("heart_disease")
    model = c.LogisticRegressionLearner()(heart)
    scales = Scales(Nomogram(model, heart), label)
    sheet = Sheet(scales, ranked(scales, 0, 100), 880, [], on_paper=True)
    sheet.footer.marks([])
    for row in heart[[0, 5, 87, 166]]:  # the last two have unknown values
        total = 0
        for axis in sheet.axes:
            value = row[scales.nomogram.variables[axis.index]]
            if value.variable.is_discrete or np.isnan(value):
                (x,) = [x for text, x, _ in axis.drawing.ticks if text == str(value)]
            else:
                x = np.polyval(np.polyfit(*numbers_at(axis.drawing)[::-1], 1), float(value))
            total += measure(sheet.header(), x)
        x = np.polyval(np.polyfit(*numbers_at(sheet.footer.scale, TOTAL_Y)[::-1], 1), total)
        pixels, percents = numbers_at(sheet.footer.scale, OUTCOME_Y)
        read = expit(np.polyval(np.polyfit(pixels, logit(percents / 100), 1), x))
        assert read == pytest.approx(model(row, model.Probs)[int(label)], abs=1e-4)


def test_the_outcome_scale_of_a_number_and_the_weights_of_classes():
    housing, iris = Table("housing"), Table("iris")
    model = r.LinearRegressionLearner()(housing)
    sheet = sheet_for(Nomogram(model, housing), housing.X[7])
    x = sheet.footer.marks(sheet.readings).markers[1][1].x()
    assert measure(sheet.footer.scale, x, OUTCOME_Y) == pytest.approx(model(housing[7]))

    model, weights = c.NaiveBayesLearner()(iris), []
    for scales in Scales(Nomogram(model, iris)).of_each_class():
        reading = Reading(scales, iris.X[70], None, "")
        footer = Sheet(scales, [0], 880, [reading], on_paper=True).footer
        x = footer.marks([reading]).markers[1][1].x()
        ticks = [(at, t) for t, at, y in footer.scale.ticks if y == OUTCOME_Y and "⁻" not in t]
        line = np.polyfit([at for at, _ in ticks], np.log([number(t) for _, t in ticks]), 1)
        weights.append(np.exp(np.polyval(line, x)))
    assert weights / np.sum(weights) == pytest.approx(model(iris[70], model.Probs), abs=1e-3)


def odd_shapes():
    random = np.random.default_rng(0)
    x, count, day = (
        random.uniform(-3, 3, 300),
        random.poisson(1, 300),
        random.integers(900, size=300),
    )
    place = [f"a town with a long name {index}" for index in random.integers(25, size=300)]
    y = x**2 + count + day / 500 + random.normal(0, 0.3, 300)
    table = make_table("y", x=x, count=count, tiny=1e-9 * x[::-1], place=place, y=y)
    dates = TimeVariable("day", have_date=True)
    domain = Domain([*table.domain.attributes, dates], ContinuousVariable("y"))
    return Table.from_numpy(domain, np.column_stack([table.X, 1.6e9 + 86_400 * day]), y)


def test_each_effect_gets_a_form_that_suits_it():
    data = odd_shapes()
    nomogram = Nomogram(AdditiveLearner(smooth=True)(data), data)
    sheet = sheet_for(nomogram, nomogram.typical)
    axes = {nomogram.variables[axis.index].name: axis for axis in sheet.axes}
    assert [type(axes[n]) for n in ("x", "count", "place")] == [CurveAxis, LineAxis, LevelAxis]
    assert all(text.isdigit() for text, *_ in axes["count"].drawing.ticks)
    assert all(re.match(r"20\d\d", text) for text, *_ in axes["day"].drawing.ticks)
    assert len(axes["place"].drawing.ticks) == 25
    curve = axes["x"]
    assert curve.value_at(curve.x([-2])[0], curve.y(-2)) == -2  # although 2 has the same points


@pytest.mark.parametrize("width", [560, 1000])
def test_labels_never_overlap(width):
    heart, shapes, iris = Table("heart_disease"), odd_shapes(), Table("iris")
    for learner, data in [
        (AdditiveLearner(), heart),
        (c.NaiveBayesLearner(), heart),
        (c.NaiveBayesLearner(), Table("zoo")),
        (AdditiveLearner(), iris),
        (AdditiveLearner(smooth=True), shapes),
        (r.GBRegressor(max_depth=1, n_estimators=40), shapes),
    ]:
        nomogram = Nomogram(learner(data), data)
        for in_points in (True, False):
            sheet = sheet_for(nomogram, nomogram.values[0], None, in_points, 8, width)
            page = type(printed(sheet.scales, [], []).items()[0])()
            page.add_sheet(sheet)
            texts = [(t.text, t.box.translated(0, top)) for d, top in page.bands for t in d.texts]
            assert all(box.left() >= 0 and box.right() <= width for _, box in texts)
            pairs = itertools.combinations(texts, 2)
            assert not [(a, b) for (a, one), (b, other) in pairs if one.intersects(other)]


def test_the_row_of_the_others_completes_the_sum():
    heart = Table("heart_disease")
    nomogram = Nomogram(AdditiveLearner()(heart), heart)
    for in_points in (True, False):
        sheet = sheet_for(nomogram, heart.X[3], None, in_points, top=4)
        drawings = [*map(sheet.marks, range(4)), sheet.remainder()]
        parts = [number(t.text) for d in drawings for t in d.texts if t.role == "first"]
        assert len(parts) == (5 if in_points else 6)
        assert sum(parts) == pytest.approx(sheet.readings[0].total, abs=0.25 if in_points else 0.03)


def test_saved_images_are_vectors_in_black_and_white(tmp_path):
    heart = Table("heart_disease")
    sheet = sheet_for(Nomogram(AdditiveLearner()(heart), heart), heart.X[0])
    scene = printed(sheet.scales, sheet.shown, sheet.readings)
    SvgFormat.write_image(str(tmp_path / "n.svg"), scene)
    PdfFormat.write_image(str(tmp_path / "n.pdf"), scene)
    svg = (tmp_path / "n.svg").read_text()
    texts = {node.text for node in ElementTree.fromstring(svg).iter()}
    assert {variable.name for variable in heart.domain.attributes} <= texts
    assert "<image" not in svg and b"/Subtype /Image" not in (tmp_path / "n.pdf").read_bytes()
    assert all(color[:2] * 3 == color for color in re.findall(r'"#(\w{6})"', svg))
