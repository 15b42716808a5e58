"""The canvas category. Orange imports this at every start, so it imports nothing heavy."""

from importlib.resources import files

NAME = "Knowledge Discovery"
DESCRIPTION = "Rules, exceptions, patterns and other findings that a person can read."
ICON = "icons/Category.svg"
BACKGROUND = "#BFE3D9"
PRIORITY = 100

_index = str(files("orangecontrib.discovery.doc") / "index.html")
# Orange passes the location through str.format.
WIDGET_HELP_PATH = ((_index.replace("{", "{{").replace("}", "}}"), None),)
