"""What the notes of the nomogram tutorial, and the answer in the manual, claim."""

import time

import pytest
from AnyQt.QtWidgets import QApplication
from orangecanvas.help import HelpManager

from orangecontrib.discovery.cli import runner
from orangecontrib.discovery.nomogram import contrasts
from tests.tutorials.running import tutorial

RISK = "Probability of diameter narrowing = 1"


def estimate(widget, name):
    return next(c.estimate for c in contrasts(widget.view.sheet.scales) if c.variable == name)


def test_nomograms():
    with tutorial("nomograms") as workflow:

        def risk(title):
            return workflow.outputs(title)["Instance"].get_column(RISK)[0]

        titles = "Logistic nomogram", "Bayes nomogram", "Linear nomogram"
        logistic, bayes, linear = map(workflow.widget, titles)
        assert risk(titles[0]) == pytest.approx(0.215, abs=0.0005)
        logistic.view.edited.emit(logistic.view.sheet.shown[0], 2)
        assert workflow.outputs(titles[0])["Instance"][0]["major vessels colored"] == 2
        assert risk(titles[0]) == pytest.approx(0.78, abs=0.005)
        assert bayes.view.sheet.scales.levels(0)[0][1] == "≤ 47"
        assert estimate(linear, "age") < 0
        for widget in (logistic, bayes):
            widget.panel.row.setValue(3)
        assert 0.99 < risk(titles[0]) < 0.999 < risk(titles[1])
        assert [round(estimate(w, "exerc ind ang")) for w in (logistic, bayes)] == [2, 7]


def test_help_is_ours_although_orange_has_a_widget_of_the_same_name():
    twins = [widget for widget in runner.registry().widgets() if widget.name == "Nomogram"]
    (ours,) = [widget for widget in twins if "discovery" in widget.qualified_name]
    assert len(twins) == 2
    manager = HelpManager()
    manager.set_registry(runner.registry())
    provider = manager.get_provider(ours.project_name)
    for _ in range(500):  # it reads its index from the event loop
        QApplication.processEvents()
        if provider.items:
            break
        time.sleep(0.01)
    assert provider.search(ours).toLocalFile().endswith("widgets/nomogram.html")
