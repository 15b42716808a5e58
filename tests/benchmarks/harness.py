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


def timed(function, repeats=5):
    """Return the median seconds of a call, after one call to warm up, and its result."""
    result, seconds = function(), []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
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


def print_table(header, rows):
    """Print a Markdown table."""
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
    print()
