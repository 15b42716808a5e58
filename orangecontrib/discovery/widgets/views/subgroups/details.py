"""The tabs about the selected rule. Each is computed in the background when it is shown."""

from collections.abc import Callable

from AnyQt.QtCore import pyqtSignal as Signal
from AnyQt.QtWidgets import QHBoxLayout, QTabWidget, QVBoxLayout, QWidget

from ....core.errors import InputError
from ....core.wording import figure, percent
from ....subgroups import Factor, Rule, supporting_factors
from ....subgroups.distribution import Distribution, distribution
from ....subgroups.lesson import Lesson, literals_lesson
from ....subgroups.study import Study
from ...common.columns import ColumnCombo
from ...common.task import Task
from ...common.text import plain_label
from ..plot import value_color
from ..table import ResultTable
from .columns import factor_columns, sides, summary
from .distribution import DistributionPlot
from .editor import RuleEditor
from .literals import LiteralsView

DISTRIBUTION, FACTORS, EDITOR, LITERALS = range(4)


class RuleDetails(QTabWidget):
    """`add_task` is the widget's, so that this work shares its progress bar and Cancel."""

    #: The rule as it is being edited, or None.
    drafted = Signal(object)

    def __init__(self, add_task: Callable[..., Task]) -> None:
        super().__init__()
        self._tasks = [add_task("Describing the rule…", holds_outputs=False) for _ in range(4)]
        self._study: Study | None = None
        self._test: Study | None = None
        self.rule: Rule | None = None
        self.draft: Rule | None = None
        self._stale: set[int] = set()

        self.feature = ColumnCombo()
        self.feature.activated.connect(self._compute_distribution)
        self.plot = DistributionPlot()
        layout = QVBoxLayout(page := QWidget())
        layout.addLayout(line := QHBoxLayout())
        line.addWidget(self.feature, 1)
        line.addWidget(plain_label("Solid: the rule's rows. Pale: the others."), 1)
        layout.addWidget(self.plot, 1)
        self.factors = ResultTable(numbered=False, selectable=False)
        self.editor = RuleEditor()
        self.editor.changed.connect(self._compute_draft)
        self.literals = LiteralsView()
        self.addTab(page, "Distribution")
        self.addTab(self.factors, "Supporting Factors")
        self.addTab(self.editor, "Edit Rule")
        self.addTab(self.literals, "Literals")
        self.currentChanged.connect(self._refresh)

    def show_rule(self, study: Study | None, test: Study | None, rule: Rule | None) -> None:
        """Describe a rule, or nothing."""
        same_literals = (
            study is self._study and rule and self.rule and rule.target == self.rule.target
        )
        if study is not self._study:
            self.feature.offer(study.features if study else [])
        self._study, self._test, self.rule = study, test, rule
        for task in self._tasks[: LITERALS if same_literals else None]:
            task.cancel()
        self._stale |= {DISTRIBUTION, FACTORS, EDITOR}
        self.plot.show_distribution(None)
        self.factors.clear()
        self.editor.show_rule(None, None)
        self._show_draft(None)
        if not same_literals:
            self._stale.add(LITERALS)
            self.literals.show_lesson(None)
        if rule is not None and rule.conditions:
            numeric_first = min(rule.conditions, key=lambda part: part.variable.is_discrete)
            self.feature.show_column(numeric_first.variable.name)
        self._refresh()

    def _refresh(self) -> None:
        study, rule = self._study, self.rule
        if study is None or rule is None:
            return
        # The first two go in the report, so they are made even while hidden.
        due = self._stale & {DISTRIBUTION, FACTORS, self.currentIndex()}
        self._stale -= due
        if DISTRIBUTION in due:
            self._compute_distribution()
        if FACTORS in due:
            task = self._tasks[FACTORS]
            task.start(supporting_factors, study, rule, self._test, done=self._show_factors)
        if EDITOR in due:
            self.editor.show_rule(study, rule)
            self.editor.show_figures(self._figures(rule), can_keep=False)
        if LITERALS in due:
            self._tasks[LITERALS].start(literals_lesson, study, rule.target, done=self._show_lesson)

    def _compute_distribution(self) -> None:
        study, rule, feature = self._study, self.rule, self.feature.column
        if study is None or rule is None:
            return

        def show(counts: Distribution) -> None:
            color = value_color(study.variable, rule.target)
            self.plot.show_distribution((counts, rule, color, sides(study.variable, rule.target)))

        self._tasks[DISTRIBUTION].start(lambda _: distribution(study, rule, feature), done=show)

    def _show_factors(self, factors: list[Factor]) -> None:
        self.factors.clear("No other feature sets this rule's positives apart from the negatives.")
        if factors:
            self.factors.show_results(factor_columns(factors, self._test is not None), len(factors))

    def _show_lesson(self, lesson: Lesson) -> None:
        assert self._study is not None and self.rule is not None
        study = self._study
        caption = f"Positive (+) is {sides(study.variable, self.rule.target)[0]}."
        if len(lesson.rows) < len(study.values):
            caption += f" This view uses {len(lesson.rows):,} of {len(study.values):,} rows."
        if lesson.n_features < len(study.features):
            caption += (
                f" It shows the first {lesson.n_features:,} of {len(study.features):,} features."
            )
        self.literals.show_lesson(lesson, caption)

    def _compute_draft(self) -> None:
        study, rule = self._study, self.rule
        assert study is not None and rule is not None
        self.editor.keep_button.setEnabled(False)
        try:
            conditions = self.editor.conditions()
        except InputError as error:
            self._tasks[EDITOR].cancel()
            self._show_draft(None)
            self.editor.show_figures(str(error), can_keep=False)
            return
        self._tasks[EDITOR].start(
            lambda _: study.measure(conditions, rule.target, edited=True), done=self._show_draft
        )

    def _show_draft(self, draft: Rule | None) -> None:
        self.draft = draft
        self.drafted.emit(draft)
        if draft is not None and self.rule is not None:
            differs = set(draft.conditions) != set(self.rule.conditions)
            self.editor.show_figures(self._figures(draft), differs and bool(draft.conditions))

    def _figures(self, rule: Rule) -> str:
        assert self._study is not None
        text = summary(rule, self._study.variable)
        if not rule.size:
            return text
        return (
            f"{text} Recall {percent(rule.recall)}, lift {figure(rule.lift)}, "
            f"quality {figure(rule.quality)}."
        )
