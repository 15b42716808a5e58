"""`orange-discovery run`: printing and saving what the widgets of a workflow produce."""

import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from Orange import evaluation
from Orange.data import Table
from Orange.util import deepgetattr
from orangecanvas.scheme import SchemeNode
from orangewidget.io import PngFormat

from ..core.wording import counted, figure, listed
from ..widgets.common.base import DiscoveryWidget
from .runner import Workflow, WorkflowError, application, opened

PRINTED_ROWS = 20
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def run_all(paths: Sequence[Path], folder: Path | None, timeout: float) -> int:
    """Run each workflow, and return 1 if any had a problem."""
    failed, names = False, set[str]()
    for path in paths:
        _say(f"== {path.name}")
        try:
            with opened(path) as workflow:
                in_time = workflow.run(timeout)
                target = folder and folder / _file_name(path.stem, names)
                problems = _report(workflow, target if in_time else None)
                if not in_time:
                    busy = listed([node.title for node in workflow.busy_nodes()])
                    _say(f"{path.name}: timed out after {timeout:g} s in {busy}.", sys.stderr)
                    # Another add-on's thread may never end, and closing would wait for it.
                    os._exit(1)
        except (WorkflowError, OSError) as error:
            problems = [str(error)]
        for problem in problems:
            _say(f"{path.name}: {problem}", sys.stderr)
        failed |= bool(problems)
    return int(failed)


def _report(workflow: Workflow, folder: Path | None) -> list[str]:
    """Print and save each widget's results, and return the errors."""
    errors, names = [], set[str]()
    for node in workflow.scheme.nodes:
        _say(f"\n{node.title}")
        for kind, text in workflow.messages(node):
            _say(f"  {kind}: {text}")
            errors += [f"{node.title}: {text}"] * (kind == "Error")
        for name, value in workflow.outputs(node).items():
            _say(f"  {name}: {_describe(value)}")
        widget = workflow.widget(node)
        if isinstance(widget, DiscoveryWidget) and (table := widget.result_table()) is not None:
            _print_rows(table.as_text(PRINTED_ROWS), table.model().rowCount())
        if folder is not None:
            _save(workflow, node, folder, names)
    _say("")
    return errors + [f"A widget crashed.\n{crash}" for crash in workflow.crashes]


def _describe(value: Any) -> str:
    if isinstance(value, Table):
        n_columns = len(value.domain.variables) + len(value.domain.metas)
        return f"{counted(len(value), 'row')}, {counted(n_columns, 'column')}"
    if isinstance(value, evaluation.Results) and len(value.predicted) and value.domain.class_var:
        score = evaluation.CA if value.domain.has_discrete_class else evaluation.RMSE
        names = getattr(value, "learner_names", range(1, len(value.predicted) + 1))
        scores = zip(names, score(value), strict=False)
        return ", ".join(f"{name} {score.__name__} {figure(result)}" for name, result in scores)
    if isinstance(value, np.ndarray):
        return " × ".join(map(str, value.shape))
    return str(getattr(value, "name", None) or type(value).__name__)


def _print_rows(rows: list[list[str]], n_rows: int) -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        line = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        _say("\n" * (number == 0) + f"  {line}".rstrip())
    if n_rows > PRINTED_ROWS:
        _say(f"  and {n_rows - PRINTED_ROWS:,} more")


def _save(workflow: Workflow, node: SchemeNode, folder: Path, names: set[str]) -> None:
    def path(name: str, extension: str) -> str:
        folder.mkdir(parents=True, exist_ok=True)
        return str(folder / (_file_name(f"{node.title} - {name}", names) + extension))

    for name, value in workflow.outputs(node).items():
        if isinstance(value, Table):
            # Orange would pickle a table's attributes into a file beside it.
            plain = value.copy() if not value.is_sparse() else value.to_dense()
            plain.attributes = {}
            plain.save(path(name, ".tab"))
    widget = workflow.widget(node)
    if widget.graph_name:
        widget.show()  # a plot is laid out only once it is shown
        widget.resize(widget.sizeHint().expandedTo(widget.size()))
        for _ in range(3):
            application().processEvents()
        if isinstance(widget, DiscoveryWidget):
            pictures = widget.pictures()
        else:
            pictures = {"Picture": deepgetattr(widget, widget.graph_name, None)}
        for name, picture in pictures.items():
            if picture is not None:
                PngFormat.write(path(name, ".png"), picture)
        widget.hide()


def _file_name(title: str, taken: set[str]) -> str:
    """Return a name that is new and, whatever the title holds, stays inside its folder."""
    base = name = re.sub(r"[^\w\- ]", "_", title)[:60].strip() or "_"
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{base} ({number})"
    taken.add(name.casefold())
    return name


def _say(text: str, stream: Any = None) -> None:
    """Print users' text without the characters that a terminal would obey."""
    print(_CONTROL_CHARACTERS.sub(" ", text), file=stream, flush=True)
