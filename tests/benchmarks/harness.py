"""What the benchmarks share: arguments, timing, memory, and driving a widget."""

import argparse
import os
import statistics
import threading
import time
from pathlib import Path


def data_folder(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder described in doc/benchmarks.md")
    return parser.parse_args().data


def timed(function, repeats=5, warm_up=True):
    """Return the median seconds of a call, after one call to warm up, and its result."""
    result, seconds = function() if warm_up else None, []
    for _ in range(repeats):
        result = None  # freeing it is no part of the next call
        start = time.perf_counter()
        result = function()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result


def measured(function):
    """Return the seconds of one call, and the MB by which it raised the process's memory."""
    import psutil

    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch():
        while not done.wait(0.005):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        function()
    finally:
        seconds = time.perf_counter() - start
        done.set()
        watcher.join()
    return seconds, (max(samples) - samples[0]) / 1e6


def application():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from orangecontrib.discovery.cli.runner import application

    return application()


def widget_times(action, is_done):
    """Return the seconds from `action` until `is_done`, and the event loop's longest stall."""
    app = application()
    start = last = time.perf_counter()
    action()
    stall = 0.0
    while True:
        app.processEvents()
        now = time.perf_counter()
        stall = max(stall, now - last)
        if is_done():
            return now - start, stall
        time.sleep(0.001)
        last = now


def through_widget(widget_class, inputs, settings=None, is_filled=None):
    """Send the inputs to a new, shown widget.

    Return the seconds until its view is filled, the event loop's longest stall until its outputs
    are sent, and the MB added meanwhile. By default, filled means that the outputs are sent.
    """
    app = application()
    widget = widget_class.__new__(widget_class, stored_settings=dict(settings or {}))
    widget.__init__()
    widget.show()
    app.processEvents()
    figures = []

    def send():
        for name, value in inputs.items():
            getattr(widget, getattr(widget.Inputs, name).handler)(value)
        widget.handleNewSignals()

    def is_sent():
        return not widget.isInvalidated()

    def run():
        figures.extend(widget_times(send, (lambda: is_filled(widget)) if is_filled else is_sent))
        figures.append(widget_times(lambda: None, is_sent)[1])

    _, memory = measured(run)
    errors = [str(message) for message in widget.Error.active]
    widget.onDeleteWidget()
    widget.hide()
    if errors:
        raise RuntimeError(f"{widget.name}: {errors}")
    return figures[0], max(figures[1:]), memory


def print_widget_table(cases):
    """Time cases of (label, widget class, inputs[, settings[, is_filled]]) with `through_widget`.

    Each widget's first case runs once beforehand, to load its compiled code.
    """
    rows, warm = [], set()
    for label, widget_class, *case in cases:
        if widget_class not in warm:
            warm.add(widget_class)
            through_widget(widget_class, *case)
        seconds, stall, memory = through_widget(widget_class, *case)
        rows.append((widget_class.name, label, f"{seconds:.2f}", f"{stall:.2f}", f"{memory:.0f}"))
    header = ["Widget", "Data", "Filled view, s", "Longest stall, s", "Added MB"]
    print_table(header, rows, "Through the widget")


def print_table(header, rows, title=None):
    """Print a Markdown table."""
    if title:
        print(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
