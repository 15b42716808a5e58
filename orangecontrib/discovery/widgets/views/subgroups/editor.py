"""The rule editor: a line of controls per condition."""

import math
from collections.abc import Sequence

import numpy as np
from AnyQt.QtCore import Qt
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QToolButton,
    QVBoxLayout,
    QWidget,
)
from Orange.data import Variable

from ....core.errors import InputError
from ....subgroups import Condition, Rule
from ....subgroups.rules import OPERATORS, is_calendar
from ....subgroups.study import Study
from ...common.columns import ColumnCombo, narrow_combo
from ...common.text import plain_label


class ConditionLine(QWidget):
    """A column, an operator, and a value or a threshold."""

    changed = Signal()
    removed = Signal(object)

    def __init__(self, study: Study, condition: Condition | None) -> None:
        super().__init__()
        self._study = study
        self._stops = np.zeros(1)
        self.column = ColumnCombo()
        self.column.offer(study.features, condition.variable.name if condition else None)
        self.operator = QComboBox()
        self.value = narrow_combo()
        self.threshold = QLineEdit(maximumWidth=110)
        self.slider = QSlider(Qt.Horizontal)
        self.remove = QToolButton(text="×", toolTip="Drop this condition")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        parts = self.column, self.operator, self.value, self.threshold, self.slider, self.remove
        for part, stretch in zip(parts, (5, 0, 6, 2, 4, 0), strict=True):
            layout.addWidget(part, stretch)
        self._show_column(condition)
        self.column.activated.connect(lambda: self._show_column(None))
        for combo in (self.column, self.operator, self.value):
            combo.activated.connect(self.changed)
        self.threshold.textEdited.connect(self._typed)
        self.slider.valueChanged.connect(self._slid)
        self.remove.clicked.connect(lambda: self.removed.emit(self))

    @property
    def _variable(self) -> Variable:
        return self.column.column

    def _show_column(self, condition: Condition | None) -> None:
        variable = self._variable
        self.operator.clear()
        for operator in OPERATORS[:2] if variable.is_discrete else OPERATORS[2:]:
            self.operator.addItem(operator.replace("!=", "≠"), operator)
        if condition is not None:
            self.operator.setCurrentIndex(self.operator.findData(condition.operator))
        self.value.setVisible(variable.is_discrete)
        self.threshold.setVisible(variable.is_continuous)
        self.slider.setVisible(variable.is_continuous)
        if variable.is_discrete:
            self.value.clear()
            self.value.addItems(variable.values)
            self.value.setCurrentIndex(variable.values.index(condition.value) if condition else 0)
            return
        grid, column = self._study.grid(), self.column.currentIndex()
        tops = grid.tops[column, : grid.arrays.n_bins[column]]
        self._stops = tops[np.isfinite(tops)] if np.isfinite(tops).any() else np.zeros(1)
        value = float(condition.value if condition else self._stops[len(self._stops) // 2])
        self._write(value)
        self._place(value)

    def _write(self, value: float) -> None:
        self.threshold.setText(Condition(self._variable, "<", value).value_text)

    def _place(self, value: float) -> None:
        self.slider.blockSignals(True)
        self.slider.setRange(0, len(self._stops) - 1)
        self.slider.setValue(int(np.searchsorted(self._stops, value)))
        self.slider.blockSignals(False)

    def _slid(self, position: int) -> None:
        self._write(float(self._stops[position]))
        self.changed.emit()

    def _typed(self) -> None:
        if math.isfinite(value := self._read()):
            self._place(value)
        self.changed.emit()

    def _read(self) -> float:
        text = self.threshold.text().strip()
        try:
            # Parsing a date records its format in the variable, so a copy does it.
            return self._variable.copy().parse(text) if is_calendar(self._variable) else float(text)
        except ValueError:
            return math.nan

    def condition(self) -> Condition:
        """Return the condition shown, or raise `InputError` if its threshold cannot be read."""
        variable, operator = self._variable, self.operator.currentData()
        if variable.is_discrete:
            return Condition(variable, operator, self.value.currentText())
        if not math.isfinite(value := self._read()):
            example = (
                "a date, such as 2024-12-31" if is_calendar(variable) else "a number, such as 2.5"
            )
            raise InputError(f"The threshold for '{variable.name}' must be {example}.")
        return Condition(variable, operator, float(value))


class RuleEditor(QWidget):
    """Emits `changed` at every edit; the widget answers with `show_figures`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._study: Study | None = None
        self.lines: list[ConditionLine] = []
        self._lines_layout = QVBoxLayout(holder := QWidget())
        self._lines_layout.setContentsMargins(0, 0, 0, 0)
        self._lines_layout.addStretch()
        scroll = QScrollArea(widgetResizable=True, frameShape=QScrollArea.NoFrame)
        scroll.setWidget(holder)
        holder.setAutoFillBackground(False)
        scroll.viewport().setAutoFillBackground(False)
        self.figures = plain_label()
        self.add_button = QPushButton("Add Condition", autoDefault=False)
        self.keep_button = QPushButton("Keep Rule", autoDefault=False)
        self.keep_button.setToolTip("Put this rule in the table, the outputs and the workflow.")
        self.forget_button = QPushButton("Delete Rule", autoDefault=False)
        self.forget_button.setToolTip("Delete this edited rule.")
        buttons = QHBoxLayout()
        buttons.addWidget(self.add_button)
        buttons.addStretch()
        buttons.addWidget(self.forget_button)
        buttons.addWidget(self.keep_button)
        layout = QVBoxLayout(self)
        layout.addWidget(scroll, 1)
        layout.addWidget(self.figures)
        layout.addLayout(buttons)
        self.add_button.clicked.connect(self._add_new)
        self.show_rule(None, None)

    def show_rule(self, study: Study | None, rule: Rule | None) -> None:
        """Start editing a rule, or show nothing."""
        self._study = study
        for line in list(self.lines):
            self._remove(line)
        for condition in rule.conditions if rule else ():
            self._add(condition)
        self.add_button.setEnabled(rule is not None)
        self.forget_button.setVisible(rule is not None and rule.edited)
        self.show_figures("" if rule else "Select a rule to edit it.", can_keep=False)

    def show_figures(self, text: str, can_keep: bool) -> None:
        """Show the figures of the rule as edited, or what is wrong with it."""
        self.figures.setText(text)
        self.keep_button.setEnabled(can_keep)

    def conditions(self) -> Sequence[Condition]:
        """Return the conditions in the order of their columns."""
        lines = sorted(self.lines, key=lambda line: line.column.currentIndex())
        return list(dict.fromkeys(line.condition() for line in lines))

    def _add(self, condition: Condition | None) -> None:
        assert self._study is not None
        line = ConditionLine(self._study, condition)
        line.changed.connect(self.changed)
        line.removed.connect(self._remove)
        line.removed.connect(self.changed)
        self._lines_layout.insertWidget(len(self.lines), line)
        self.lines.append(line)

    def _add_new(self) -> None:
        self._add(None)
        self.changed.emit()

    def _remove(self, line: ConditionLine) -> None:
        self.lines.remove(line)
        self._lines_layout.removeWidget(line)
        line.hide()
        line.deleteLater()
