"""An axis leaves out a label that is wider than itself, so test what is really drawn."""

from AnyQt.QtGui import QImage, QPainter
from AnyQt.QtWidgets import QApplication
from Orange.data import Table
from Orange.widgets.tests.base import GuiTest
from scipy.spatial.distance import squareform

from orangecontrib.discovery.selection import FeatureSearch
from orangecontrib.discovery.widgets.views.heatmap import HeatMap, arrange
from orangecontrib.discovery.widgets.views.selection.plots import PopulationPlot


def drawn_names(plot):
    plot.resize(500, 500)
    plot.show()
    QApplication.processEvents()
    plot.redraw()
    plot.grab()
    image = QImage(500, 500, QImage.Format_RGB32)
    painter = QPainter(image)
    texts = plot.getAxis("left").generateDrawSpecs(painter)[2]
    painter.end()
    plot.hide()
    return [text for *_, text in texts]


class TestNamedAxes(GuiTest):
    def test_population_names_every_feature(self):
        plot = PopulationPlot()
        plot.show_result(FeatureSearch(population=4, generations=1).search(Table("heart_disease")))
        names = drawn_names(plot)
        assert len(names) == 13 and names[5].startswith("fasting")

    def test_heat_map_names_every_row(self):
        plot, names = HeatMap(), [f"Universal Declaration of Human Rights {n}" for n in "123"]
        plot.show_square(arrange(squareform([0.1, 0.5, 0.9]), names))
        assert sorted(name[-1] for name in drawn_names(plot)) == list("123")
