"""Write the tutorials, and the manual's screenshots, from the descriptions in this folder.

    python tutorials/source/build.py [NAME.toml ...]

A description has a `title`, a `description`, `links` as [source, output, sink, input], `[[notes]]`
with a `box` (x, y, width, height) and Markdown `text`, and `[nodes."Title"]` with the `widget`'s
class name, where it is `at`, and optionally `settings`, `open` (show it with the workflow) and
`screenshot` (the picture's name in doc/images).
"""

import os
import sys
import tomllib
from pathlib import Path

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from orangecanvas.scheme import Scheme, SchemeTextAnnotation, readwrite
from orangecanvas.utils import name_lookup

from orangecontrib.discovery.cli import runner
from orangecontrib.discovery.widgets.common.base import DiscoveryWidget

HERE = Path(__file__).resolve().parent
IMAGES = HERE.parents[1] / "doc" / "images"


def description_of(class_name):
    """Return a widget's description, preferring ours where Orange has one of the same name."""
    found = [w for w in runner.registry().widgets() if w.qualified_name.endswith(f".{class_name}")]
    return min(found, key=lambda w: not w.qualified_name.startswith("orangecontrib.discovery"))


def settings_of(description, chosen):
    """Spell out all our settings, since a user's own defaults would replace those left out."""
    widget_class = name_lookup(description.qualified_name)
    settings = {"__version__": widget_class.settings_version}
    if issubclass(widget_class, DiscoveryWidget):
        declared = widget_class.settingsHandler.provider.settings
        if unknown := chosen.keys() - declared.keys():
            raise ValueError(f"{description.name} has no settings {unknown}")
        settings |= {n: s.default for n, s in declared.items() if n != "savedWidgetGeometry"}
    return settings | chosen


def write(source, target):
    scheme = Scheme(title=source["title"], description=source["description"].strip())
    nodes = {}
    for title, node in source["nodes"].items():
        description = description_of(node["widget"])
        settings = settings_of(description, node.get("settings", {}))
        nodes[title] = scheme.new_node(description, title, tuple(node["at"]), settings)
    for start, output, end, input_ in source["links"]:
        start, end = nodes[start], nodes[end]
        scheme.new_link(start, start.output_channel(output), end, end.input_channel(input_))
    for note in source["notes"]:
        text = note["text"].strip()
        scheme.add_annotation(SchemeTextAnnotation(tuple(note["box"]), text, "text/markdown"))
    if shown := [(nodes[title], b"") for title, node in source["nodes"].items() if "open" in node]:
        scheme.set_window_group_presets([Scheme.WindowGroup("Start", True, shown)])
    with target.open("wb") as stream:
        readwrite.scheme_to_ows_stream(scheme, stream, pretty=True)


def take_screenshots(source, path):
    wanted = {title: n["screenshot"] for title, n in source["nodes"].items() if "screenshot" in n}
    if not wanted:
        return
    with runner.opened(path) as workflow:
        for title in wanted:
            workflow.widget(title).show()
            workflow.widget(title).resize(workflow.widget(title).sizeHint())
        if not workflow.run(120) or workflow.crashes:
            raise RuntimeError(f"{path.name} did not run: {workflow.crashes}")
        for title, name in wanted.items():
            workflow.widget(title).grab().save(str(IMAGES / f"{name}.png"))


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:] or sorted(HERE.glob("*.toml"))):
        source = tomllib.loads(path.read_text("utf-8"))
        write(source, HERE.parent / f"{path.stem}.ows")
        take_screenshots(source, HERE.parent / f"{path.stem}.ows")
