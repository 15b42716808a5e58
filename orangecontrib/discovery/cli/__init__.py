"""The `orange-discovery` command."""

import argparse
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

NO_QT = """Qt could not be loaded: {}
Install the add-on with its [qt] extra and, on Linux, the system libraries that the README lists."""


def tutorials() -> list[Path]:
    """Return the example workflows in the order of the course."""
    return sorted(Path(str(files("orangecontrib.discovery.tutorials"))).glob("*.ows"))


def has_display() -> bool:
    """Tell whether a window would be seen."""
    if os.environ.get("QT_QPA_PLATFORM", "").startswith(("offscreen", "minimal")):
        return False
    windowed = sys.platform in ("win32", "darwin")
    return windowed or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def parser() -> argparse.ArgumentParser:
    """Return the parser of the command line."""
    main_parser = argparse.ArgumentParser(
        prog="orange-discovery",
        description="Open Orange on the first tutorial or, with no display, print its results.",
    )
    run = main_parser.add_subparsers(dest="command").add_parser(
        "run", help="run workflows without the canvas and print their results"
    )
    run.add_argument("workflows", nargs="+", type=Path, metavar="FILE.ows")
    run.add_argument("--output", type=Path, metavar="FOLDER", help="save tables and pictures here")
    run.add_argument(
        "--timeout", type=float, default=300, metavar="SECONDS", help="for each (default: 300)"
    )
    return main_parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command and return its exit code."""
    options = parser().parse_args(arguments)
    on_canvas = options.command is None and has_display()
    if not on_canvas:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        import AnyQt.QtWidgets  # noqa: F401
    except ImportError as error:
        print(NO_QT.format(error), file=sys.stderr)
        return 1
    if on_canvas:
        from Orange.canvas.__main__ import main as canvas

        return canvas([sys.argv[0], str(tutorials()[0])]) or 0

    from .command import run_all

    if not sys.warnoptions:  # the libraries' own warnings would bury the widgets' messages
        warnings.simplefilter("ignore")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a console may lack the data's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    if options.command is None:
        print("There is no display, so the first tutorial runs without the canvas.\n")
        return run_all(tutorials()[:1], None, 300)
    return run_all(options.workflows, options.output, options.timeout)
