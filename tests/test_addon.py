"""What Orange finds of the add-on, and the rules of its architecture."""

import ast
import doctest
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from Orange.canvas.config import Config
from orangecanvas.application.examples import workflows

from orangecontrib.discovery import widgets
from orangecontrib.discovery.cli import runner, tutorials

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "orangecontrib" / "discovery"
WITH_EXAMPLES = [p for p in sorted(ROOT.glob("doc/**/*.md")) if ">>> " in p.read_text("utf-8")]


def our_widgets():
    return runner.registry().widgets(widgets.NAME)


def test_every_widget_is_found_and_finished():
    modules = {widget.qualified_name.split(".")[-2] for widget in our_widgets()}
    assert modules == {path.stem for path in PACKAGE.glob("widgets/ow*.py")}
    in_tutorials = "".join(path.read_text("utf-8") for path in tutorials())
    for widget in our_widgets():
        assert ElementTree.parse(PACKAGE / "widgets" / widget.icon).getroot().tag.endswith("svg")
        assert widget.keywords and widget.description
        assert widget.qualified_name in in_tutorials


def test_every_widget_has_help_with_a_picture(tmp_path):
    assert Path(widgets.WIDGET_HELP_PATH[0][0]).is_file()
    folder = shutil.copytree(ROOT / "doc", tmp_path / "doc")
    runpy.run_path(str(folder / "build_html.py"))["build"](folder)
    links = ElementTree.parse(folder / "index.html").findall(".//*[@id='widgets']//li/a")
    assert {link.text for link in links} == {widget.name for widget in our_widgets()}
    for link in links:
        assert "<img" in (folder / link.get("href")).read_text("utf-8")
    for page in folder.rglob("*.html"):
        for target in re.findall(r'(?:href|src)="([^":#]+)[#"]', page.read_text("utf-8")):
            assert (page.parent / target).is_file(), (page.name, target)


def test_orange_lists_the_tutorials():
    assert {path.name for path in tutorials()} <= {w.resource for w in workflows(Config())}


def test_every_tutorial_is_in_the_course_and_tested():
    course = (ROOT / "doc" / "course.md").read_text("utf-8")
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/tutorials/test_*.py"))
    for path in tutorials():
        scheme = ElementTree.parse(path).getroot()
        assert f"| {scheme.get('title')} |" in course
        assert f'tutorial("{path.stem.partition("-")[2]}")' in tests
        assert "Exercise" in "".join(note.text for note in scheme.iter("text"))
        assert {part.get("format") for part in scheme.iter("properties")} == {"literal"}


def test_every_widget_is_held_to_the_contract_and_has_a_stored_workflow():
    tests = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/widgets/test_*.py"))
    stored = "".join(path.read_text("utf-8") for path in ROOT.glob("tests/stored/*.ows"))
    for widget in our_widgets():
        assert re.search(rf"WIDGET = \S*{widget.qualified_name.rpartition('.')[2]}\n", tests)
        assert widget.qualified_name in stored


def test_samples_are_small():
    assert sum(path.stat().st_size for path in PACKAGE.glob("samples/data/*")) < 2_000_000


def test_finding_the_widgets_does_not_import_numba():
    names = ", ".join(widget.qualified_name.rpartition(".")[0] for widget in our_widgets())
    code = f"import sys, {names}; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def imported(path):
    """Return the first name of each import, taken within the add-on if it is one of ours."""
    package = path.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level:
            inside = [*package[: len(package) + 1 - node.level], *(node.module or "").split(".")]
            yield f".{inside[0] or node.names[0].name}"
        elif isinstance(node, ast.ImportFrom):
            yield "AnyQt" if node.module.startswith("Orange.widgets") else node.module.split(".")[0]


@pytest.mark.parametrize("part", [p.parent.name for p in sorted(PACKAGE.glob("*/__init__.py"))])
def test_imports_point_one_way(part):
    names = {name for path in (PACKAGE / part).rglob("*.py") for name in imported(path)}
    assert not names & {"orangecontrib", "PyQt5", "PyQt6"}
    if part not in ("widgets", "cli"):
        allowed = {".core", f".{part}"}
        allowed |= {".subgroups"} if part in ("outliers", "clustering") else set()
        assert {name for name in names if name.startswith(".")} <= allowed
        assert not names & {"AnyQt", "pyqtgraph", "orangewidget"}
    assert part == "cli" or ".cli" not in names


def test_modules_with_kernels_import_no_orange():
    for path in PACKAGE.rglob("*.py"):
        if re.search(r"^@kernel", path.read_text("utf-8"), re.MULTILINE):
            assert "Orange" not in set(imported(path)), path


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.stem)
def test_examples_in_the_manual(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8").replace("\n```\n", "\n\n")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    assert doctest.DocTestRunner().run(examples).failed == 0
