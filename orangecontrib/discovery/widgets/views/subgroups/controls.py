"""The search settings of Subgroup Rules."""

from collections.abc import Callable

from AnyQt.QtWidgets import QHBoxLayout, QLabel, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ....subgroups.goal import MAX_CONDITIONS, MAX_RULES
from ...common.forms import Form
from .columns import QUALITIES


def add_search_controls(widget: OWWidget, changed: Callable[[], None]) -> QWidget:
    """Add the controls for the widget's settings. Return the part that applies only to qg."""
    form = Form(widget, "Quality", changed)
    form.combo(None, "quality", [(name, meaning) for name, *_, meaning in QUALITIES.values()])
    scale = QHBoxLayout(generality := QWidget())
    scale.setContentsMargins(0, 0, 0, 0)
    slider = gui.hSlider(
        None, widget, "generality", minValue=0, maxValue=20, createLabel=False, callback=changed
    )
    for part in (QLabel("Specific"), slider, QLabel("General")):
        scale.addWidget(part)
    form.add(None, generality, "Sets g: small, pure subgroups or large, mixed ones.")

    form = Form(widget, "Rules", changed)
    form.spin("Rules per target:", "n_rules", 1, MAX_RULES, "The most rules to list.")
    tip = "The most conditions in a rule. An interval counts as two."
    form.spin("Conditions:", "max_conditions", 1, MAX_CONDITIONS, tip)
    tip = "The fewest rows in a subgroup. Auto is 1% of the rows, and less for a small class."
    form.spin("Minimum rows:", "min_size", 0, 10_000_000, tip, specialValueText="Auto")
    form.check("Allow ≠", "negation", "Allow conditions such as colour ≠ red.")
    tip = "Weighted covering: positives that earlier rules cover count less for later rules."
    form.check("Make the rules differ", "covering", tip)
    tip = "Try every rule of up to three conditions that could be better. This is slower."
    form.check("Exact search", "exact", tip)

    form = Form(widget, "Significance", changed)
    tip = "How many times the search is repeated on shuffled targets to get the p-values."
    form.spin(
        "Shuffles:", "n_permutations", 0, 10_000, tip, specialValueText="None", singleStep=100
    )
    return generality
