"""The selected row's explanation, and the steps of the saturation filter."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from AnyQt.QtWidgets import QGridLayout, QTabWidget, QWidget

from ....core.wording import counted, figure, percent
from ....outliers import Exceptions, Explanation
from ....outliers.steps import Step
from ...common.text import plain_label
from ..plot import value_color
from ..table import Column, ResultTable

_MAX_COMPARED = 500  # columns of the data


def sentences(found: Exceptions, why: Explanation) -> list[str]:
    """Return the rule that the row breaks, and its identical rows."""
    target, rule = found.study.variable, why.rule
    is_ = f"{target.name} = " if target.is_discrete else f"{target.name} "
    if rule is None:
        lines = [f"Row {why.row + 1} breaks no short rule that points to {is_}{why.other}."]
    else:
        lines = [
            f"Row {why.row + 1} has {is_}{why.own}, and breaks the rule: if {rule}, then "
            f"{is_}{why.other}. It holds for {rule.n_other:,} of {rule.size:,} other such rows."
        ]
    if n_conflicts := found.n_conflicts[why.row]:
        rows = counted(n_conflicts, "row has", "rows have")
        lines.append(f"{rows} exactly the same features and another {target.name}.")
    return lines


class Details(QTabWidget):
    """A tab on the selected row and, for the saturation filter, one with its steps."""

    def __init__(self) -> None:
        super().__init__(tabBarAutoHide=True)
        self.caption = plain_label()
        self.objections = ResultTable(numbered=False, selectable=False)
        self.nearest = ResultTable(numbered=False, selectable=False)
        self.steps = ResultTable()
        page = QWidget()
        layout = QGridLayout(page)
        layout.addWidget(self.caption, 0, 0, 1, 2)
        for place, (title, table) in enumerate(
            (
                ("Values that speak against it", self.objections),
                ("Beside its nearest rows (• marks a different value)", self.nearest),
            )
        ):
            label = plain_label(title)
            label.setStyleSheet("font-weight: bold")
            layout.addWidget(label, 1, place)
            layout.addWidget(table, 2, place)
            layout.setColumnStretch(place, 5 + 4 * place)
        layout.setRowStretch(2, 1)
        self.addTab(page, "Selected Row")

    def clear_row(self, placeholder: str = "") -> None:
        """Show no row."""
        self.caption.setText(placeholder)
        self.objections.clear()
        self.nearest.clear()

    def show_row(self, found: Exceptions, why: Explanation) -> None:
        """Show why a row does not fit."""
        self.caption.setText(" ".join(sentences(found, why)))
        self.objections.clear("No single value speaks against it.")
        if why.objections:
            self.objections.show_results(_objection_columns(found, why), len(why.objections))
        self._compare(found, why)

    def _compare(self, found: Exceptions, why: Explanation) -> None:
        study, telling = found.study, [objection.column for objection in why.objections]
        first = [*dict.fromkeys([*telling, *range(min(len(study.features), _MAX_COMPARED))])]
        variables = [study.variable, *(study.features[column] for column in first)]
        values = why.compared[:, [0, *(column + 1 for column in first)]]

        def cell(place: int, line: int) -> str:
            own, text = (variables[line].str_val(values[n, line]) for n in (0, place))
            return f"• {text}" if text != own and line else text

        tip = "The target, then the most telling columns, then the others."
        columns = [Column("Column", tip, lambda line: variables[line].name, wide=1)]
        for place, row in enumerate([why.row, *why.nearest]):
            tip = "One of the nearest rows of its class." if place else "The selected row."
            title = f"Row {row + 1}" if place else "This row"
            columns.append(Column(title, tip, partial(cell, place)))
        self.nearest.show_results(columns, len(variables))

    def show_steps(self, steps: Sequence[Step]) -> None:
        """Show the tab of steps, or remove it if there are none."""
        self.removeTab(1)
        self.steps.clear()
        if steps:
            self.addTab(self.steps, "Steps of the Filter")
            self.steps.show_results(_step_columns(steps), len(steps))


def _objection_columns(found: Exceptions, why: Explanation) -> list[Column]:
    features, objections = found.study.features, why.objections
    texts = [f"{features[objection.column].name}: {objection.text}" for objection in objections]
    columns = [
        Column("Value", "The row's value, the most telling first.", texts.__getitem__, wide=1)
    ]
    for group, field in ((why.own, "own_share"), (why.other, "other_share")):
        shares = np.array([getattr(objection, field) for objection in objections])
        tip = f"The share of such values among the other rows whose target is {group}."
        title = f"Class {group}" if found.study.variable.is_discrete else f"Target {group}"
        column = Column.of(title[:20], tip, shares, percent)
        column.bar = partial(_bar, shares, value_color(found.study.variable, group))
        columns.append(column)
    return columns


def _bar(shares: np.ndarray, color: object, row: int) -> list:
    return [(shares[row], color)]


def _step_columns(steps: Sequence[Step]) -> list[Column]:
    def outcome(number: int) -> str:
        step = steps[number]
        return f"row {step.row + 1} removed" if step.removed else "none is too heavy"

    tip = (
        "How many literals it takes to tell every positive row from every negative one. Point at "
        "a number to see them."
    )
    needed = Column.of("Literals", tip, [len(step.literals) for step in steps], str)
    needed.cell_tip = lambda number: "\n".join(steps[number].literals)
    return [
        Column("Positive class", "It is set against all the others.", lambda n: steps[n].target),
        needed,
        Column.of("Weight", "That of the heaviest row.", [step.weight for step in steps], figure),
        Column("Outcome", "The heaviest row goes if it is above the threshold.", outcome),
        Column(
            "Needed for the heaviest row",
            "The literals that alone cover some pair of this row and one of the other side.",
            lambda number: ", ".join(steps[number].reasons),
            wide=1,
        ),
    ]
