"""Render each Markdown page of the manual as HTML beside it. setup.py runs this."""

import re
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt

PAGE = """<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8" /><title>{title}</title>
<link rel="stylesheet" href="{root}style.css" /></head>
<body>
{body}</body>
</html>
"""


def title_of(page: Path) -> str:
    return page.read_text("utf-8").partition("\n")[0].lstrip("# ")


def write(path: Path, title: str, body: str, root: str = "") -> None:
    path.write_text(PAGE.format(title=escape(title), body=body, root=root), "utf-8")


def build(folder: Path) -> None:
    markdown = MarkdownIt("commonmark").enable("table")
    widgets = sorted(folder.glob("widgets/*.md"))
    for page in folder.rglob("*.md"):
        body = markdown.render(page.read_text("utf-8"))
        body = re.sub(r'(href="[^":]*)\.md(?=[#"])', r"\1.html", body)
        write(page.with_suffix(".html"), title_of(page), body, "../" * (page.parent != folder))
    # Orange finds a widget's page in this list, by a link whose text is the widget's name.
    links = "".join(
        f'<li><a href="widgets/{page.stem}.html">{escape(title_of(page))}</a></li>\n'
        for page in widgets
    )
    body = f'<h1>Knowledge Discovery</h1>\n<div id="widgets"><ul>\n{links}</ul></div>\n'
    write(folder / "index.html", "Knowledge Discovery", body)


if __name__ == "__main__":
    build(Path(__file__).parent)
