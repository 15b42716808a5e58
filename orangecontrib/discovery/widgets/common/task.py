"""Background work for widgets."""

import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from AnyQt.QtCore import QObject, QTimer
from AnyQt.QtCore import pyqtSignal as Signal

from ...core.garbage import older_objects_hidden
from ...core.progress import Cancelled


class Run:
    """One call in the background. The work gets it as its progress callback."""

    def __init__(self) -> None:
        self.share = 0.0
        self.cancelled = False
        self.latest: list[Any] = []

    def __call__(self, share: float) -> None:
        if self.cancelled:
            raise Cancelled
        self.share = share

    def publish(self, partial_result: Any) -> None:
        """Offer a result so far. If they come faster than they are shown, the latest wins."""
        self.latest = [partial_result]


class Task(QObject):
    """A lane for one kind of work: starting a call cancels the one before and drops its result.

    The GUI thread polls the worker, which therefore never touches Qt and may outlive the widget.
    Unlike Orange's `ConcurrentWidgetMixin`, a widget can have several lanes, start one from
    another's result, and be deleted without waiting.
    """

    changed = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject, status: str, holds_outputs: bool) -> None:
        super().__init__(parent)
        self.status, self.holds_outputs = status, holds_outputs
        self.run: Run | None = None
        self._executor = ThreadPoolExecutor(1)
        self._call: tuple[Future[Any], Callable[[Any], Any], Callable[[Any], Any] | None] | None
        self._call = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._poll)

    def start(
        self,
        work: Callable[..., Any],
        *args: Any,
        done: Callable[[Any], Any],
        partial: Callable[[Any], Any] | None = None,
    ) -> None:
        """Call `work(*args, progress)` in the background, then `done(result)` on the GUI thread.

        Give `work` plain values, never the widget. `partial` gets what `progress.publish` got.
        """
        self._drop()
        # A repaint takes the GIL hundreds of times; at the usual 5 ms each, it would stall.
        sys.setswitchinterval(min(sys.getswitchinterval(), 0.0005))
        self.run = Run()
        future = self._executor.submit(older_objects_hidden()(work), *args, self.run)
        self._call = (future, done, partial)
        self._timer.start(1)
        self.changed.emit()

    def cancel(self) -> None:
        """Stop the running call, if any."""
        if self.run is not None:
            self._drop()
            self.changed.emit()

    def close(self) -> None:
        """Cancel, and let the thread end."""
        self._drop()
        self._executor.shutdown(wait=False)

    def _drop(self) -> None:
        if self.run is not None and self._call is not None:
            self.run.cancelled = True
            self._call[0].cancel()
        self.run = self._call = None
        self._timer.stop()

    def _poll(self) -> None:
        if self.run is None or self._call is None:
            return
        future, done, partial = self._call
        # Quick work is noticed at once, and long work is not disturbed.
        self._timer.setInterval(min(self._timer.interval() + 1, 15))
        try:
            if future.done():
                self._drop()
                if (error := future.exception()) is None:
                    done(future.result())
                else:
                    self.failed.emit(error)
            elif partial is not None and self.run.latest:
                partial(self.run.latest.pop())
        finally:
            self.changed.emit()  # last, so that the outputs are valid only once they are sent
