"""The teaching view: every literal, the rows where it holds, and whether it is relevant."""

import numpy as np
from AnyQt.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from ....core.wording import amount, counted
from ....subgroups.lesson import Lesson
from ...common.text import plain_label
from ..table import Column, ResultTable

_SHOWN = 8  # positives, and as many negatives, whose truth values are spelled out


class LiteralsView(QWidget):
    """A truth table with a row per literal."""

    def __init__(self) -> None:
        super().__init__()
        self.caption = plain_label()
        self.relevant_only = QCheckBox("Hide the irrelevant literals")
        self.relevant_only.toggled.connect(self._fill)
        self.table = ResultTable(numbered=False, selectable=False)
        self.table.horizontalHeader().setMinimumSectionSize(16)
        layout = QVBoxLayout(self)
        for part in (self.caption, self.table, self.relevant_only):
            layout.addWidget(part)
        self.show_lesson(None)

    def show_lesson(self, lesson: Lesson | None, caption: str = "") -> None:
        """Show a truth table under a caption that says what it was made from."""
        self.lesson = lesson
        if lesson is not None:
            n_relevant = int((lesson.table.overshadowed_by < 0).sum())
            caption = f"{counted(len(lesson.names), 'literal')}, {n_relevant:,} relevant. {caption}"
        self.caption.setText(caption)
        self._fill()

    def _fill(self) -> None:
        if self.lesson is None:
            self.table.clear()
            return
        (_, holds, by), names, rows, n_positives, _ = self.lesson
        shown = np.flatnonzero((by < 0) | (not self.relevant_only.isChecked()))
        holds, by = holds[shown], by[shown]

        def truth(title: str, kind: str, example: int) -> Column:
            tip = f"Whether the literal holds in row {rows[example] + 1} of the data, a {kind}."
            return Column.of(title, tip, holds[:, example], lambda true: "✓" if true else "·")

        def status(number: int) -> str:
            if by[number] < 0:
                return "Relevant: any literal that covers its positives is no better."
            return (
                f"Irrelevant: {names[by[number]]} covers all its positives and no further negative."
            )

        columns = [
            Column("Literal", "A test of one feature.", lambda n: names[shown[n]]),
            Column(
                "Relevant",
                "A literal is irrelevant if another covers all its positives and no further "
                "negative. Point at a cell to see which.",
                lambda n: "yes" if by[n] < 0 else "no",
                cell_tip=status,
            ),
            Column.of("Pos.", "Positives where it holds.", holds[:, :n_positives].sum(1), amount),
            Column.of("Neg.", "Negatives where it holds.", holds[:, n_positives:].sum(1), amount),
        ]
        for sign, kind, examples in (
            ("+", "positive", range(n_positives)),
            ("−", "negative", range(n_positives, len(rows))),
        ):
            columns += [truth(f"{sign}\n{rows[e] + 1}", kind, e) for e in examples[:_SHOWN]]
        self.table.show_results(columns, len(shown))
