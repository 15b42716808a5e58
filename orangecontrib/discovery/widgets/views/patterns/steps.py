"""The classroom view of Apriori: the 0/1 table, then each level's candidates and counts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ....core.progress import Progress
from ....core.wording import amount, counted
from ....patterns import Baskets, Itemset, LimitError, apriori_steps
from ....patterns.apriori import Level
from ...common.text import plain_label
from ..panes import panes
from ..table import Column, ResultTable
from .lattice import DROPPED, FREQUENT, MAX_ITEMS, RARE, WAITING, LatticeView, States

_MAX_COLUMNS = 20


class Lesson(NamedTuple):
    baskets: Baskets
    min_count: int
    levels: list[Level]
    cut_short: str = ""


def lesson_of(baskets: Baskets, min_count: int, excluded: list[str], progress: Progress) -> Lesson:
    """Return as many levels as can be shown."""
    levels: list[Level] = []
    try:
        levels.extend(apriori_steps(baskets, min_count, excluded, progress))
    except LimitError as limit:
        return Lesson(baskets, min_count, levels, str(limit))
    return Lesson(baskets, min_count, levels)


class AprioriSteps(QWidget):
    """Step 0 is the table, steps 2k - 1 and 2k make and count level k, and the last sums up."""

    stepped = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.back = QPushButton("◀ Back", autoDefault=False, clicked=lambda: self._move(-1))
        self.next = QPushButton("Next ▶", autoDefault=False, clicked=lambda: self._move(1))
        self.words = plain_label()
        self.words.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        self.table, self.lattice = ResultTable(False, False), LatticeView()
        top = QHBoxLayout()
        for part, stretch in ((self.back, 0), (self.next, 0), (self.words, 1)):
            top.addWidget(part, stretch)
        both = panes({self.lattice: 300, self.table: 250}, stacked=True)
        layout = QVBoxLayout(self)
        layout.addLayout(top)
        layout.addWidget(both, 1)
        self.show_lesson(None)

    def show_lesson(self, lesson: Lesson | None, step: int = 0) -> None:
        """Show a step of this lesson, or nothing."""
        self.lesson = lesson
        last = 0 if lesson is None else 2 * len(lesson.levels) + 1
        self.step = step = min(step, last)
        self.back.setEnabled(step > 0)
        self.next.setEnabled(step < last)
        self.table.clear()
        self.words.clear()
        items = [i for (i,) in lesson.levels[0].candidates] if lesson and lesson.levels else []
        has_lattice = 0 < len(items) <= MAX_ITEMS
        self.lattice.setVisible(has_lattice)
        if lesson is None:
            self.lattice.show_states({}, {})
            return
        if step == 0:
            words = self._show_baskets(lesson.baskets, items)
        elif step == last:
            words = self._show_summary(lesson)
        else:
            words = self._show_level(lesson, (step + 1) // 2, step % 2 == 0)
        self.words.setText(f"Step {step + 1} of {last + 1}. {words}")
        names = {item: lesson.baskets.names[item] for item in items if has_lattice}
        self.lattice.show_states(names, _states(lesson, step) if has_lattice else {})

    def _move(self, by: int) -> None:
        self.show_lesson(self.lesson, self.step + by)
        self.stepped.emit(self.step)

    def _show_baskets(self, baskets: Baskets, items: list[int]) -> str:
        shown = sorted(sorted(items, key=lambda item: -baskets.counts[item])[:_MAX_COLUMNS])
        labels = (baskets.source and baskets.source.labels) or range(1, len(baskets) + 1)

        def flags(item: int) -> Column:
            held = np.zeros(len(baskets), np.uint8)
            held[
                np.searchsorted(baskets.starts, np.flatnonzero(baskets.members == item), "right")
                - 1
            ] = 1
            return Column.of(baskets.names[item], "1 if the basket holds this item.", held, str)

        first = Column(
            "Basket", "The basket.", lambda row: str(labels[row]), np.arange(len(baskets))
        )
        self.table.show_results([first, *map(flags, shown)], len(baskets))
        some = f" The {len(shown)} most frequent of {len(items):,} items are shown."
        return "The baskets as a 0/1 table." + some * (len(shown) < len(items))

    def _show_level(self, lesson: Lesson, size: int, is_counted: bool) -> str:
        level, names = lesson.levels[size - 1], lesson.baskets.names

        def written(items: Sequence[int]) -> str:
            return str(Itemset(tuple(names[item] for item in items), 0))

        def verdict(row: int) -> str:
            blame = level.blame[row]
            why = "" if blame is None else f": {{{written(blame)}}} is not frequent"
            return _verdict(level, row, is_counted) + why

        def count(row: int) -> str:
            return amount(level.counts[row]) if is_counted and level.blame[row] is None else ""

        rows, kinds = np.arange(len(level.counts)), np.sign(level.counts) + level.frequent
        columns = [
            Column(
                "Candidate",
                "A set that may be frequent.",
                lambda r: written(level.candidates[r]),
                lambda: rows,
                wide=True,
            ),
            Column("Count", "The baskets that hold it.", count, level.counts),
            Column("Verdict", "What becomes of it.", verdict, lambda: -kinds, wide=True),
        ]
        self.table.show_results(columns, len(rows))
        if is_counted:
            return (
                f"Level {size}: count. Frequent, in at least"
                f" {counted(lesson.min_count, 'basket')}: "
                f"{level.n_frequent:,}. Too rare, and so in the negative border: "
                f"{level.n_counted - level.n_frequent:,}."
            )
        if size == 1:
            return f"Level 1: each of the {counted(len(rows), 'item')} is a candidate."
        return (
            f"Level {size}: frequent sets of level {size - 1} that differ only in their last item "
            f"make {counted(len(rows), 'candidate')}. Dropped uncounted, since a subset is not "
            f"frequent: {len(rows) - level.n_counted:,}."
        )

    def _show_summary(self, lesson: Lesson) -> str:
        figures = [
            (len(level.counts), level.n_counted, level.n_frequent) for level in lesson.levels
        ]
        made, n_counted, frequent = np.array(figures, int).reshape(-1, 3).T
        columns = [
            ("Level", "The size of the sets.", np.arange(len(made)) + 1),
            ("Made", "Sets joined from the level before.", made),
            ("Dropped", "Those with a subset that is not frequent.", made - n_counted),
            ("Counted", "The candidates that were counted.", n_counted),
            ("Frequent", "Those in enough baskets.", frequent),
            (
                "Negative border",
                "Those too rare, whose subsets are all frequent.",
                n_counted - frequent,
            ),
        ]
        self.table.show_results([Column.of(*column, amount) for column in columns], len(made))
        if lesson.cut_short:
            return f"The steps end here, before Apriori does. {lesson.cut_short}"
        return (
            f"No more candidates can be made. Apriori counted {counted(n_counted.sum(), 'set')}: "
            f"{frequent.sum():,} frequent, and {(n_counted - frequent).sum():,} in the negative "
            "border."
        )


def _verdict(level: Level, row: int, is_counted: bool) -> str:
    if level.blame[row] is not None:
        return DROPPED
    return WAITING if not is_counted else FREQUENT if level.frequent[row] else RARE


def _states(lesson: Lesson, step: int) -> States:
    states: States = {}
    for size, level in enumerate(lesson.levels[: (step + 1) // 2], 1):
        for row, items in enumerate(level.candidates):
            verdict = _verdict(level, row, step >= 2 * size)
            states[items] = verdict, int(level.counts[row]) if verdict in (FREQUENT, RARE) else None
    return states
