"""Running a workflow without the canvas."""

import gc
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from AnyQt.QtCore import QEvent, QSettings, qInstallMessageHandler
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas import config
from orangecanvas.registry import WidgetRegistry
from orangecanvas.scheme import SchemeNode, readwrite
from orangecanvas.scheme.signalmanager import LazyValue

_QUIET_SECONDS = 0.25  # some widgets start their work from a timer


class WorkflowError(Exception):
    """The workflow cannot be opened whole."""


@cache
def application() -> QApplication:
    """Return the application, making it if there is none."""
    with suppress(ImportError):  # Qt wants this before the application; only reports need it
        import AnyQt.QtWebEngineWidgets  # noqa: F401
    qInstallMessageHandler(_print_qt_message)
    return QApplication.instance() or QApplication(["orange-discovery"])


def _print_qt_message(_kind: object, _context: object, text: str) -> None:
    if not text.startswith("This plugin does not support"):  # said of every offscreen window
        print(text, file=sys.stderr)


@cache
def registry() -> WidgetRegistry:
    """Return the installed widgets."""
    application()
    settings = Config()
    config.set_default(settings)
    QSettings.setDefaultFormat(QSettings.IniFormat)
    widgets = WidgetRegistry()
    settings.widget_discovery(widgets).run(settings.widgets_entry_points())
    return widgets


class Workflow:
    """A loaded workflow. Use `opened` to get one."""

    def __init__(self) -> None:
        registry()
        self.scheme = Config().workflow_constructor()
        self.crashes: list[str] = []
        self._sent: dict[SchemeNode, dict[str, Any]] = {}
        # The signal manager offers no public way to read an output that has no link.
        manager = self.scheme.signal_manager
        send = manager.send

        def record(widget: Any, channel: str, value: Any, *args: Any, **kwargs: Any) -> None:
            node = self.scheme.node_for_widget(widget)
            self._sent.setdefault(node, {})[channel] = value
            send(widget, channel, value, *args, **kwargs)

        manager.send = record

    def load(self, path: Path) -> None:
        """Read the file as the canvas does when it asks no question."""
        problems: list[Exception] = []
        self.scheme.set_runtime_env("basedir", str(path.resolve().parent))
        self.scheme.signal_manager.pause()
        try:
            with path.open("rb") as stream:
                readwrite.scheme_load(
                    self.scheme,
                    stream,
                    registry(),
                    error_handler=problems.append,
                    warning_handler=lambda _warning: None,  # each repeats an error
                    pickle_fallback=readwrite.PickleFallback.RESTRICTED,
                )
        except OSError as error:
            raise WorkflowError(f"The file cannot be read: {error.strerror}.") from error
        except (ParseError, ValueError) as error:
            raise WorkflowError(f"This is not an Orange workflow: {error}") from error
        if problems:
            raise WorkflowError(" ".join(map(_explain, problems)))

    def run(self, timeout: float) -> bool:
        """Run until every widget is idle, and tell whether that was in time."""
        manager, app = self.scheme.signal_manager, application()
        last_busy = start = time.monotonic()
        for node in self.scheme.nodes:
            # Orange would store a deleted widget's settings as the user's defaults.
            self.widget(node).saveSettings = lambda: None
        manager.resume()
        while time.monotonic() - start < timeout:
            app.processEvents()
            if self.busy_nodes():
                last_busy = time.monotonic()
            elif time.monotonic() - last_busy > _QUIET_SECONDS:
                return True
            time.sleep(0.005)
        return not self.busy_nodes()

    def busy_nodes(self) -> list[SchemeNode]:
        """Return the nodes that work or wait for input."""
        manager = self.scheme.signal_manager
        tests = manager.is_pending, manager.is_active, manager.is_blocking, manager.is_invalidated
        return [node for node in self.scheme.nodes if any(test(node) for test in tests)]

    def node(self, title: str) -> SchemeNode:
        """Return the node with this title."""
        return {node.title: node for node in self.scheme.nodes}[title]

    def widget(self, node: SchemeNode | str) -> Any:
        """Return the widget of a node, or of the node with this title."""
        return self.scheme.widget_for_node(self.node(node) if isinstance(node, str) else node)

    def outputs(self, node: SchemeNode | str) -> dict[str, Any]:
        """Return what a node last sent, by signal name, leaving out the empty outputs."""
        sent = self._sent.get(self.node(node) if isinstance(node, str) else node, {})
        values = {n: v.get_value() if LazyValue.is_lazy(v) else v for n, v in sent.items()}
        return {name: value for name, value in values.items() if value is not None}

    def messages(self, node: SchemeNode) -> list[tuple[str, str]]:
        """Return the kind ("Error", "Warning" or "Information") and text of each message."""
        kinds = {3: "Error", 2: "Warning", 1: "Information"}
        groups = self.widget(node).message_groups
        return [(kinds[group.severity], str(text)) for group in groups for text in group.active]

    def close(self) -> None:
        """Delete the widgets."""
        self.scheme.signal_manager.stop()
        self.scheme.clear()
        QApplication.sendEvent(self.scheme, QEvent(QEvent.Close))
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)
        gc.collect()


@contextmanager
def opened(path: Path | None) -> Iterator[Workflow]:
    """Open a workflow, or an empty one. A widget's crash is added to its `crashes`."""
    workflow, hook = Workflow(), sys.excepthook
    sys.excepthook = lambda *error: workflow.crashes.append(
        "".join(traceback.format_exception(*error))
    )
    try:
        if path is not None:
            workflow.load(path)
        yield workflow
    finally:
        workflow.close()
        sys.excepthook = hook


def _explain(problem: Exception) -> str:
    if isinstance(problem, readwrite.UnknownWidgetDefinition):
        return f"The widget {problem.args[0]} is not installed."
    if isinstance(problem, readwrite.UnsafeUnpicklingError | readwrite.UnsupportedFormatError):
        return (
            f"The settings of '{problem.node.title}' are stored as a pickle that could run code, "
            "so they were not read."
        )
    return f"A part of the workflow cannot be read: {problem}"
