"""What Random Rules shows: attribute importance, its leading rules, and accuracy by class."""

import numpy as np
import pyqtgraph as pg
from AnyQt.QtCore import Qt

from ....core.wording import amount, figure, percent
from ....subgroups import Assessment
from ..plot import ACCENT, Plot
from ..table import Column

IMPORTANCE = (
    "How much the error on unseen rows grows when the attribute's values are shuffled, as a share "
    "of the error of a guess without attributes. Near 0, the rules do as well without it."
)

_MAX_BARS, _MIN_BARS = 15, 6


class ImportancePlot(Plot):
    """A bar for each of the most important attributes."""

    def __init__(self) -> None:
        super().__init__()
        self.label_axes("Importance", "")
        self.setToolTip(f"<span>{IMPORTANCE}</span>")
        self.show_bars([], np.empty(0))

    def show_bars(self, names: list[str], importance: np.ndarray) -> None:
        """Show the first of the attributes, which come sorted."""
        elided = self.fontMetrics().elidedText
        self._names = [elided(name, Qt.ElideMiddle, 170) for name in names[:_MAX_BARS]]
        self._lengths = importance[:_MAX_BARS]
        self.redraw()

    def draw(self) -> None:
        places, axis = -np.arange(len(self._names)), self.getAxis("left")
        axis.setTicks([list(zip(places.tolist(), self._names, strict=True))])
        axis.setStyle(tickLength=0)
        axis.setWidth(max(map(self.fontMetrics().horizontalAdvance, self._names), default=0) + 15)
        self.getAxis("bottom").setStyle(showValues=bool(self._names))
        across = self._lengths.min(initial=0), 1.03 * self._lengths.max(initial=0.01)
        self.setRange(xRange=across, yRange=(0.4 - max(len(places), _MIN_BARS), 0.6), padding=0)
        if self._names:
            looks = {"brush": ACCENT, "pen": pg.mkPen(None)}
            self.addItem(pg.BarGraphItem(x0=0, width=self._lengths, y=places, height=0.7, **looks))


def expectation(assessment: Assessment) -> str:
    """Return how well the model should do on new rows, beside a guess without attributes."""
    model, study = assessment.model, assessment.study
    if study.variable.is_continuous:
        squares = (assessment.out_of_bag[:, 0] - study.values) ** 2
        error = figure(np.average(squares, weights=study.weight) ** 0.5)
        share = figure(model.expected_accuracy) or "undefined"
        return f"Expected R² on new rows: {share}, with a typical error (RMSE) of {error}."
    sizes = np.bincount(study.values.astype(np.intp), study.weight)
    return (
        f"Expected accuracy on new rows: {percent(model.expected_accuracy)}. Always answering "
        f"'{study.variable.values[sizes.argmax()]}' gives {percent(sizes.max() / sizes.sum())}."
    )


def rule_columns(assessment: Assessment) -> list[Column]:
    """Return the columns for the leading rules."""
    rules = assessment.rules
    tip = "Among the first rules of the teams. Later rules make finer corrections."
    columns = [
        Column("If", tip, lambda number: rules[number].label, wide=1),
        Column("Vote for", "What the rule makes likelier.", lambda number: rules[number].target),
        Column.of("Rows", "How many rows meet the rule.", [rule.size for rule in rules], amount),
    ]
    if assessment.study.variable.is_continuous:
        means = [rule.outcome[0] for rule in rules]
        return [*columns, Column.of("Mean", "The target's mean in those rows.", means, figure)]
    tip = "The share of those rows that have the class voted for."
    return [*columns, Column.of("Precision", tip, [rule.precision for rule in rules], percent)]


def class_columns(assessment: Assessment) -> list[Column]:
    """Return the columns for the out-of-bag figures of each class."""
    study, guessed = assessment.study, assessment.out_of_bag.argmax(axis=1)
    names, labels = study.variable.values, study.values.astype(np.intp)
    sizes, chosen, hits = (
        np.bincount(codes, weight, len(names))
        for codes, weight in (
            (labels, study.weight),
            (guessed, study.weight),
            (labels, study.weight * (labels == guessed)),
        )
    )
    with np.errstate(invalid="ignore"):
        recall, precision = hits / sizes, hits / chosen
    unseen = ", by rules that never saw them."
    return [
        Column("Class", study.variable.name, names.__getitem__, wide=1),
        Column.of("Rows", "How many rows have the class.", sizes, amount),
        Column.of("Recall", f"The share of its rows that are recognised{unseen}", recall, percent),
        Column.of(
            "Precision",
            f"The share of the rows given this class that have it{unseen}",
            precision,
            percent,
        ),
    ]
