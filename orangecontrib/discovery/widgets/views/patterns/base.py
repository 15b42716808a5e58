"""What the pattern widgets share: read the data, search it, filter the results, send them."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg

from ....core.errors import InputError
from ....core.progress import Progress, span
from ....core.wording import counted, percent
from ...common import selection
from ...common.base import DiscoveryWidget
from ...common.forms import Form
from ...common.text import plain_label
from ..table import Column, ResultTable

TOP, SHARE, COUNT = range(3)
MAX_STORED = 10_000


class View(NamedTuple):
    """The results that pass the filters, and their columns."""

    shown: Any
    columns: Sequence[Column]
    n_redundant: int = 0


class Steps(NamedTuple):
    """The work to do, as functions that hold plain values and not the widget."""

    guess: Callable[[Table], Any]
    read: Callable[[Table, Any], Any]
    search: Callable[[Any, Progress], Any]
    view: Callable[[Any, Progress], View]


class Outcome(NamedTuple):
    """What each step gave, as far as the work got. A change of settings keeps the earlier ones."""

    reading: Any = None
    source: Any = None
    found: Any = None
    view: View | None = None
    keys: np.ndarray = np.empty(0, np.int64)  # the fingerprint of each result shown
    problem: InputError | None = None


def chosen_columns(settings: dict[str, str | None], data: Table) -> dict[str, Any]:
    """Return, by role, those settings of a `ColumnChooser` that apply to this data."""
    return {
        role: name or None
        for role, name in settings.items()
        if name == "" or (name is not None and name in data.domain)
    }


def complete(data: Table, steps: Steps, done: Outcome, progress: Progress) -> Outcome:
    try:
        if done.source is None:
            done = done._replace(reading=steps.guess(data))
            done = done._replace(source=steps.read(data, done.reading))
        if done.found is None:
            done = done._replace(found=steps.search(done.source, span(progress, 0, 0.8)))
        view = steps.view(done.found, span(progress, 0.8, 1))
    except InputError as problem:
        return done._replace(problem=problem.with_traceback(None))
    return done._replace(view=view, keys=view.shown.fingerprints())


def select(data: Table, owners: np.ndarray, chosen: Any, progress: Progress) -> selection.Selection:
    mask = np.append(chosen.matches(progress), False)[owners] if len(chosen) else owners < -1
    return selection.select_rows(data, mask)


class PatternWidget(DiscoveryWidget, openclass=True):  # type: ignore[call-arg]
    """A subclass gives its `steps`, and has the outputs `results`, and those of a selection."""

    RESULT = "itemset"
    UNIT = "basket"
    LOOSEN = "Lower the minimum support, or loosen the other limits."

    class Warning(DiscoveryWidget.Warning):
        not_stored = Msg(f"The workflow will keep only the first {MAX_STORED:,} selected rows.")

    class Information(DiscoveryWidget.Information):
        notes = Msg("{}")
        cut_tie = Msg("Others are as frequent as the last of the top {:,}. Shorter ones were kept.")

    support_mode: int = Setting(TOP)
    top: int = Setting(100)
    min_percent: float = Setting(1.0)
    min_count: int = Setting(3)
    max_size: int = Setting(0)  # 0 for any
    #: The fingerprints of the selected results.
    selected: list[int] = Setting([], schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.outcome = Outcome()
        self._working = self.add_task("Searching…")
        self._selecting = self.add_task("Selecting rows…")
        self._sending = self.add_task("Writing the table…")
        self.controlArea.layout().addStrut(245)  # Orange would not widen it when rows appear
        self.caption = plain_label()
        self.table = ResultTable(sorting=self.add_task("Sorting…", holds_outputs=False))
        self.table.selected.connect(lambda: self.choose(self.table.selected_results()))

    def add_support_controls(self, form: Form, top_tip: str) -> None:
        """Add the choice between the top N, a share and a count."""
        choices = [
            ("Most frequent", "Find a number of them, and show the support that this implies."),
            ("Minimum share", f"Find all that are in at least this share of the {self.UNIT}s."),
            ("Minimum count", f"Find all that are in at least this many {self.UNIT}s."),
        ]
        form.combo("Support:", "support_mode", choices)
        share = {"suffix": " %", "decimals": 3, "singleStep": 0.5}
        self._support_form = form
        self._support_controls = [
            form.spin("Top:", "top", 1, 1_000_000, top_tip, singleStep=100),
            form.spin("At least:", "min_percent", 0.0, 100.0, choices[SHARE][1], **share),
            form.spin("At least:", "min_count", 1, 1_000_000_000, choices[COUNT][1]),
        ]

    def support_options(self) -> dict[str, Any]:
        """Return the settings that every search takes."""
        given = [("top", self.top), ("min_support", self.min_percent / 100)]
        name, value = [*given, ("min_count", self.min_count)][self.support_mode]
        return {name: value, "max_size": self.max_size or None}

    # For subclasses

    def steps(self) -> Steps:
        """Return the work that the settings ask for."""
        raise NotImplementedError

    def owners(self) -> np.ndarray:
        """Return the basket or sequence that each row of the data belongs to, or -1."""
        raise NotImplementedError

    def show_outcome(self) -> None:
        """Bring the controls, views and further outputs in line with `outcome`, even if empty."""

    def show_selection(self, chosen: np.ndarray) -> None:
        """Mark the selected results in the views beside the table."""

    def send_results(self, view: View) -> None:
        """Write the results as a table, and send it."""
        self._sending.start(view.shown.to_table, done=self.Outputs.results.send)

    # The work

    def restart(self) -> None:
        self._start(Outcome())

    def search_again(self) -> None:
        """Search the same baskets with new settings."""
        self._start(Outcome(*self.outcome[:2]))

    def filter_again(self) -> None:
        """Filter the same results with new settings."""
        self._start(Outcome(*self.outcome[:3]))

    def _start(self, kept: Outcome) -> None:
        self.reset()
        self.outcome = kept
        for mode, control in enumerate(self._support_controls):
            self._support_form.show_row(control, mode == self.support_mode)
        self.caption.clear()
        self.table.clear(f"Connect data to find its {self.RESULT}s." if self.data is None else "")
        self.Outputs.results.send(None)
        selection.send_selection(self)
        if self.data is not None:
            self._working.start(complete, self.data, self.steps(), kept, done=self._on_done)
        self.show_outcome()

    def _on_done(self, outcome: Outcome) -> None:
        self.outcome = _, source, found, view, keys, problem = outcome
        if problem is not None:
            self.Error.bad_input(problem)
        if source is not None and source.notes:
            self.Information.notes("\n".join(source.notes))
        if view is not None:
            self.Information.cut_tie(self.top, shown=found.cut_tie)
            self.caption.setText(self.summary(found, view))
            nothing = f"There are no {self.RESULT}s. {self.LOOSEN}"
            self.table.clear("The filters hide every result." if len(found) else nothing)
            if len(view.shown):
                self.table.show_results(view.columns, len(view.shown))
        self.show_outcome()
        if view is not None:
            stored = np.isin(keys, self.selected) if self.selected else np.empty(0)
            self._show_chosen(np.flatnonzero(stored), in_table=True)
            self.send_results(view)

    def summary(self, found: Any, view: View) -> str:
        """Say how many were found, at what support, and how many are shown."""
        share = f" ({percent(found.min_count / found.total)})" if found.total else ""
        least = f"at least {counted(found.min_count, self.UNIT)}{share}"
        parts = [f"{counted(len(found), self.RESULT)} in {least}."]
        n_filtered = len(found) - len(view.shown) - view.n_redundant
        hidden = {"filtered out": n_filtered, "hidden as redundant": view.n_redundant}
        if reasons := [f"{count:,} {why}" for why, count in hidden.items() if count]:
            parts.append(f"{len(view.shown):,} shown, {', '.join(reasons)}.")
        return " ".join(parts)

    def choose(self, chosen: np.ndarray, in_table: bool = False) -> None:
        """Take the user's selection. With `in_table`, the table is yet to show it."""
        if self.outcome.view is not None:
            self.selected = self.outcome.keys[chosen[:MAX_STORED]].tolist()
            self.Warning.not_stored(shown=len(chosen) > MAX_STORED)
            self._show_chosen(chosen, in_table)

    def _show_chosen(self, chosen: np.ndarray, in_table: bool) -> None:
        assert self.outcome.view is not None
        if in_table:
            self.table.select(chosen)
        self.show_selection(chosen)
        arguments = self.data, self.owners(), self.outcome.view.shown.take(chosen)
        self._selecting.start(select, *arguments, done=lambda s: selection.send_selection(self, s))

    # Results

    def result_table(self) -> ResultTable:
        return self.table

    def report_search(self, facts: Sequence[tuple[str, object]]) -> None:
        """Report the reading, these settings, the messages and the table."""
        if self.outcome.view is not None:
            read = ("Data", self.outcome.source.describe())
            size = ("Greatest size", self.max_size or None)
            self.report_facts("Search", [read, *facts, size, ("Found", self.caption.text())])
            self.report_messages()
            self.report_results(f"{self.RESULT.capitalize()}s", self.table)
