"""The base of every widget: background tasks with Cancel, messages, pictures and reports."""

import logging
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any

from AnyQt.QtCore import QSize
from AnyQt.QtGui import QCursor, QPalette, QShowEvent
from AnyQt.QtWidgets import QGraphicsItem, QGraphicsScene, QMenu, QStyle
from Orange.widgets import gui, widget
from Orange.widgets.widget import Msg
from pyqtgraph import ScatterPlotItem

from ...core import kernels
from ...core.errors import InputError
from ..views.plot import NEUTRAL
from ..views.table import ResultTable
from .task import Task
from .text import keep_messages_plain, keep_summary_plain

log = logging.getLogger(__name__)

REPORT_ROWS = 100


class DiscoveryWidget(widget.OWWidget, openclass=True):  # type: ignore[call-arg]
    """A subclass makes its lanes with `add_task` and implements `restart`.

    It sets `graph_name = "graph"` and implements `pictures` to get Save Image, and implements
    `result_table` to have that table printed by `orange-discovery run`.
    """

    #: The window's first size, if it is not to follow from the layout. It must fit 1280 x 720.
    default_size: tuple[int, int] | None = None

    class Error(widget.OWWidget.Error):
        bad_input = Msg("{}")
        out_of_memory = Msg("There is not enough memory. Use fewer rows or columns.")
        unexpected = Msg("The work failed because of a fault in the add-on: {}")

    class Warning(widget.OWWidget.Warning):
        cancelled = Msg("Cancelled before the work was finished. Press Restart to run it again.")

    class Information(widget.OWWidget.Information):
        pass

    def __init__(self) -> None:
        super().__init__()
        for group in self.message_groups:
            keep_messages_plain(group)
        keep_summary_plain(self.message_bar)
        palette = QPalette()  # Orange's dark palette leaves hints in empty fields black
        palette.setColor(QPalette.PlaceholderText, NEUTRAL)
        self.setPalette(palette)
        self._tasks: list[Task] = []
        self._picture_name = ""
        self.cancel_button: Any = None
        if self.default_size is not None:  # left to itself, Qt allows two thirds of the screen
            self.resize(self.sizeHint().boundedTo(self.screen().availableSize()))

    def sizeHint(self) -> QSize:
        return QSize(*self.default_size) if self.default_size else super().sizeHint()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        # On a low screen, Qt can place a new window with its title bar above the top edge.
        area, top = self.geometry(), self.screen().availableGeometry().top()
        if not event.spontaneous() and area.top() <= top:
            area.moveTop(top + self.style().pixelMetric(QStyle.PM_TitleBarHeight))
            self.setGeometry(area)

    # Background work

    def add_task(self, status: str, holds_outputs: bool = True) -> Task:
        """Return a new lane. Widgets downstream wait while one that holds the outputs runs."""
        if self.cancel_button is None:
            self.cancel_button = gui.button(
                self.buttonsArea, self, "Cancel", self._cancel_or_restart, autoDefault=False
            )
            self.cancel_button.setEnabled(False)
        task = Task(self, status, holds_outputs)
        task.changed.connect(self._show_progress)
        task.failed.connect(self.show_failure)
        self._tasks.append(task)
        return task

    @property
    def busy(self) -> bool:
        """Whether any lane is running."""
        return any(task.run for task in self._tasks)

    def restart(self) -> None:
        """Clear the views and outputs, and start the work anew. Begin with `self.reset()`."""
        raise NotImplementedError

    def reset(self) -> None:
        """Stop every lane and clear every message."""
        self.clear_messages()
        for task in self._tasks:
            task.cancel()
        self._show_progress()

    def show_failure(self, error: BaseException) -> None:
        """Show an exception as a message."""
        if isinstance(error, InputError):
            self.Error.bad_input(error)
        elif isinstance(error, MemoryError):
            self.Error.out_of_memory()
        else:
            log.error("%s failed", self.name, exc_info=error)
            self.Error.unexpected(f"{type(error).__name__}: {error}", exc_info=error)

    def _cancel_or_restart(self) -> None:
        if not self.busy:
            self.restart()
            return
        self.Warning.cancelled()
        for task in self._tasks:
            task.cancel()

    def _show_progress(self) -> None:
        running = [(task, task.run) for task in self._tasks if task.run is not None]
        if running:
            task, run = running[0]
            if not self.processingState:
                self.progressBarInit()
            self.progressBarSet(round(100 * run.share))
            compiling = kernels.compiling()
            self.setStatusMessage("Compiling, on first use only…" if compiling else task.status)
        elif self.processingState:
            self.progressBarFinished()
            self.setStatusMessage("")
        self.setInvalidated(any(task.holds_outputs for task, _ in running))
        if self.cancel_button is not None:
            restartable = not running and self.Warning.cancelled.is_shown()
            self.cancel_button.setText("Restart" if restartable else "Cancel")
            self.cancel_button.setEnabled(bool(running) or restartable)

    def onDeleteWidget(self) -> None:
        for task in self._tasks:
            task.close()
        super().onDeleteWidget()

    # Results

    def result_table(self) -> ResultTable | None:
        """Return the table that holds the main result."""
        return None

    def pictures(self) -> dict[str, Any]:
        """Return the plots, scenes or views that can be saved as images, by name."""
        return {}

    @property
    def graph(self) -> Any:
        """The picture that Orange saves or copies: the one last chosen."""
        pictures = self.pictures()
        picture = pictures.get(self._picture_name, next(iter(pictures.values()), None))
        # Orange would hand an item to pyqtgraph, whose SVG export fails with Qt 6.12.
        return picture.scene() if isinstance(picture, QGraphicsItem) else picture

    def save_graph(self) -> None:
        names = list(self.pictures())
        if len(names) > 1:
            menu = QMenu(self)
            actions = {menu.addAction(name.replace("&", "&&")): name for name in names}
            chosen = menu.exec(QCursor.pos())
            menu.deleteLater()
            if chosen is None:
                return
            self._picture_name = actions[chosen]
        # Points are otherwise stamped from a sheet of pixels, which an SVG shows whole.
        picture = self.graph
        items = picture.items() if isinstance(picture, QGraphicsScene) else []
        points = [item for item in items if isinstance(item, ScatterPlotItem)]
        for item in points:
            item.setExportMode(True)
        try:
            super().save_graph()
        finally:
            for item in points:
                item.setExportMode(False)

    # Reports. Orange's own `report_*` methods escape nothing.

    def report_facts(self, title: str, facts: Iterable[tuple[str, object]]) -> None:
        """Report named values, leaving out those that are None."""
        items = [(escape(name), escape(str(value))) for name, value in facts if value is not None]
        self.report_items(escape(title), items)

    def report_text(self, title: str, lines: Sequence[str]) -> None:
        """Report sentences, if there are any."""
        if lines:
            self.report_paragraph(escape(title), "<br/>".join(map(escape, lines)))

    def report_messages(self) -> None:
        """Report the messages that are shown."""
        self.report_text("Notes", [str(m) for group in self.message_groups for m in group.active])

    def report_results(self, title: str, table: ResultTable) -> None:
        """Report a table as it is shown, if it has rows."""
        rows = [[escape(cell) for cell in row] for row in table.as_text(REPORT_ROWS)]
        if len(rows) > 1:
            self.report_table(escape(title), rows, header_rows=1)
        if (n_rows := table.model().rowCount()) > REPORT_ROWS:
            self.report_caption(f"The first {REPORT_ROWS} of {n_rows:,} rows.")
