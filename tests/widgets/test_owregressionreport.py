import numpy as np
from Orange.data import Table

from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owregressionreport import OWRegressionReport
from tests.helpers import make_table
from tests.widgets import contract


class TestRegressionReport(contract.DataWidgetCase):
    WIDGET = OWRegressionReport

    def usual_data(self):
        return load_sample("flats")

    def test_predictors_degree_and_level(self):
        self.feed(data := self.usual_data())
        assert "[district = suburb]" in self.widget.equation.text() and not self.messages()
        self.widget.picker.toggle("area")
        self.widget.controls.degree.setValue(2)
        self.widget.controls.level.setValue(1)
        self.settle()
        wanted = np.polyfit(data.get_column("area"), data.Y, 2)[::-1]
        np.testing.assert_allclose(self.output("coefficients").get_column("Coefficient"), wanted)
        assert [v.name for v in self.output("features").domain.attributes] == ["area", "area²"]
        np.testing.assert_allclose(
            self.output("model")(data), self.output("data").metas[:, 0].astype(float)
        )
        assert "99% interval" in self.report() and "1% level" in self.widget.verdict.text()
        self.feed(Table("iris"))
        assert "lacks the chosen predictors 'area'" in self.messages()
        assert "'petal width' was taken" in self.messages()

    def test_features_go_out_when_least_squares_has_too_few_rows(self):
        self.widget.controls.degree.setValue(5)
        self.feed(make_table("y", x=[1, 2, 3, 4], y=[1, 3, 2, 5]))
        assert "lower degree" in self.messages() and list(self.results()) == ["Features"]

    def test_exact_fits_categories_and_many_rows_are_drawn(self):
        x = np.arange(3000)
        for column in (x, [f"v{value % 20}" for value in x]):
            self.feed(make_table("y", x=column, y=x % 20 if isinstance(column, list) else 2 * x))
            assert "F = ∞" in self.widget.verdict.text() and "use every row" in self.messages()
            self.widget.grab()
