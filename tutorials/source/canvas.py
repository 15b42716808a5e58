"""Draw Orange's canvas with a workflow on it, as the README shows it.

python tutorials/source/canvas.py WORKFLOW.ows PICTURE.png
"""

import os
import sys
import time

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from Orange.canvas.mainwindow import MainWindow
from orangecanvas.registry.qt import QtWidgetRegistry

from orangecontrib.discovery import widgets
from orangecontrib.discovery.cli import runner


def draw(workflow, picture):
    registry = QtWidgetRegistry(runner.registry())
    window = MainWindow()
    window.set_widget_registry(registry)
    window.load_scheme(workflow)
    window.show()
    window.resize(1100, 800)
    window.current_document().scene().clearSelection()
    window.dock_help_action.setChecked(False)
    toolbox = window.widgets_tool_box
    for index in range(toolbox.count()):
        toolbox.tabAction(index).setChecked(toolbox.tabAction(index).text() == widgets.NAME)
    end = time.monotonic() + 3
    while time.monotonic() < end:
        runner.application().processEvents()
        time.sleep(0.01)
    window.grab().save(picture)


if __name__ == "__main__":
    draw(*sys.argv[1:])
    os._exit(0)  # closing the window would store its state as the user's own
