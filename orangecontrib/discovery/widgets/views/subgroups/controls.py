"""The search settings of Subgroup Rules."""

from collections.abc import Callable

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QHBoxLayout, QLabel, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

from ....subgroups.goal import MAX_CONDITIONS, MAX_RULES
from ...common.text import as_html
from .columns import QUALITIES


def add_search_controls(widget: OWWidget, changed: Callable[[], None]) -> QWidget:
    """Add the controls for the widget's settings. Return the part that applies only to qg."""

    def box(title: str) -> QFormLayout:
        form = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        gui.widgetBox(widget.controlArea, title, orientation=form)
        return form

    def spin(form: QFormLayout, label: str, setting: str, low: int, high: int, tip: str) -> QWidget:
        control = gui.spin(None, widget, setting, low, high, callback=changed, tooltip=as_html(tip))
        control.setKeyboardTracking(False)
        control.setAlignment(Qt.AlignRight)
        form.addRow(label, control)
        return control

    def check(form: QFormLayout, label: str, setting: str, tip: str) -> None:
        form.addRow(
            gui.checkBox(None, widget, setting, label, callback=changed, tooltip=as_html(tip))
        )

    form = box("Quality")
    measure = gui.comboBox(
        None, widget, "quality", items=[name for name, *_ in QUALITIES.values()], callback=changed
    )
    for index, (*_, meaning) in enumerate(QUALITIES.values()):
        measure.setItemData(index, as_html(meaning), Qt.ToolTipRole)
    form.addRow(measure)
    scale = QHBoxLayout(generality := QWidget())
    scale.setContentsMargins(0, 0, 0, 0)
    slider = gui.hSlider(
        None, widget, "generality", minValue=0, maxValue=20, createLabel=False, callback=changed
    )
    for part in (QLabel("Specific"), slider, QLabel("General")):
        scale.addWidget(part)
    generality.setToolTip(as_html("Sets g: small, pure subgroups or large, mixed ones."))
    form.addRow(generality)

    form = box("Rules")
    spin(form, "Rules per target:", "n_rules", 1, MAX_RULES, "The most rules to list.")
    tip = "The most conditions in a rule. An interval counts as two."
    spin(form, "Conditions:", "max_conditions", 1, MAX_CONDITIONS, tip)
    tip = "The fewest rows in a subgroup. Auto is 1% of the rows, and less for a small class."
    spin(form, "Minimum rows:", "min_size", 0, 10_000_000, tip).setSpecialValueText("Auto")
    check(form, "Allow ≠", "negation", "Allow conditions such as colour ≠ red.")
    tip = "Weighted covering: positives that earlier rules cover count less for later rules."
    check(form, "Make the rules differ", "covering", tip)
    tip = "Try every rule of up to three conditions that could be better. This is slower."
    check(form, "Exact search", "exact", tip)

    form = box("Significance")
    tip = "How many times the search is repeated on shuffled targets to get the p-values."
    shuffles = spin(form, "Shuffles:", "n_permutations", 0, 10_000, tip)
    shuffles.setSpecialValueText("None")
    shuffles.setSingleStep(100)
    return generality
