from unittest.mock import patch

import numpy as np
from Orange.data import Table
from Orange.evaluation import RMSE, CrossValidation
from Orange.regression import MeanLearner
from Orange.widgets.tests.utils import simulate

from orangecontrib.discovery.recommend import MatrixFactorizationLearner, NeighborhoodLearner
from orangecontrib.discovery.samples import load_sample
from orangecontrib.discovery.widgets.owmatrixfactorization import OWMatrixFactorization
from orangecontrib.discovery.widgets.owneighborhood import OWNeighborhood
from orangecontrib.discovery.widgets.owrecommendations import OWRecommendations
from tests.helpers import make_table
from tests.recommend.planted import rows
from tests.widgets import contract
from tests.widgets.contract import MARKUP

FILMS = load_sample("films")
MATRIX = make_table(user=["Ann", "Bob"], Alien=[5, None], Brazil=[None, 4], Casablanca=[1, 2])


def click(chooser, title, column=0):
    chooser.search.setText(title)
    chooser.view.clicked.emit(chooser.view.model().index(0, column))


class RecommenderCase(contract.DataWidgetCase):
    def usual_data(self):
        return FILMS

    def choose(self, combo, text):
        simulate.combobox_activate_item(combo, text)
        self.settle()

    def test_the_learner_works_on_the_ratings_of_a_matrix(self):
        self.feed(MATRIX)
        ratings = self.output("ratings")
        assert len(ratings) == 4 and ratings.domain.attributes and ratings.domain.class_var
        assert "4 ratings from 1 to 5, of 2 users" in self.widget.caption.text()
        assert np.isfinite(RMSE(CrossValidation(k=2)(ratings, [self.output("learner")]))[0])

    def test_the_guess_is_shown_and_a_choice_is_kept(self):
        self.feed(FILMS)
        assert [c.currentText() for c in self.widget.choosers] == ["viewer", "film", "rating"]
        self.choose(self.widget.choosers[1], "genre")
        assert "Merged" in self.messages()
        self.feed(FILMS, widget=(other := self.reopened()))
        assert len(self.output("model", other).titles) == 4
        self.choose(self.widget.choosers[2], "(none)")
        assert self.output("model").ratings.implicit and "Recommendations" in self.messages()

    def test_columns_can_be_changed_after_an_error(self):
        self.feed(rows("ab", "xy", ["4,5", "3"]))
        assert "Load Data" in self.messages() and not self.results()
        self.choose(self.widget.choosers[2], "(none)")
        assert self.output("model") is not None

    def test_items_name_a_new_copy_of_the_model(self):
        self.feed(rows("aabb", [1, 2, 2, 3], [1, 3, 5, 3]))
        plain = self.output("model")
        self.feed(make_table(metas=["title"], item=[1, 2], title=[MARKUP, "B"]), "items")
        assert self.output("model").titles == [MARKUP, "B", "3"] and plain.titles[0] == "1"
        assert "1 item" in self.messages() and MARKUP not in self.report()
        self.feed(Table("zoo")[:, :0], "items")
        assert self.output("model").titles == plain.titles and "No column" in self.messages()
        self.feed(None, "items")
        assert not self.messages()


class TestMatrixFactorization(RecommenderCase):
    WIDGET = OWMatrixFactorization

    def test_the_model_is_the_scripts_and_the_factors_have_labels(self):
        self.feed(FILMS, "items")
        self.feed(FILMS)
        expected = MatrixFactorizationLearner()(FILMS)(FILMS)
        np.testing.assert_array_equal(self.output("model")(FILMS), expected)
        metas = [meta.name for meta in self.output("item_factors").domain.metas]
        assert metas == ["film", "Bias", "Users"] and len(self.output("user_factors")) == 240
        assert self.output("item_factors").domain.class_var.name == "genre"
        curve = self.widget.plot.curve
        assert curve.training[-1] < curve.validation[-1] < curve.baselines["biases"]

    def test_a_small_matrix_is_shown_whole_with_its_gaps_filled(self):
        self.feed(MATRIX)
        product = self.widget.product.product
        assert np.isnan(product.given).sum() == 2 and np.isfinite(product.filled).all()
        assert product.given[product.users.index("Ann"), product.items.index("Alien")] == 5
        self.widget.tabs.setCurrentIndex(1)
        self.widget.grab()
        assert not self.crashes and "too little data" in self.widget.verdict.text()

    def test_overfitting_and_divergence_are_reported(self):
        self.choose(self.widget.controls.method, "Gradient descent")
        self.widget.controls.regularization.setValue(0)
        self.widget.controls.n_epochs.setValue(300)
        self.feed(FILMS)
        assert "overfits" in self.messages()
        self.widget.controls.learning_rate.setValue(2)
        self.settle()
        assert "diverged" in self.messages() and self.output("model") is None

    def test_purchases_get_als_and_a_ranking_curve(self):
        self.feed(FILMS[:, :2])
        assert self.output("learner").method == "als"
        assert self.widget.plot.curve.measure == "nDCG@10" and "Regularisation" in self.report()


class TestNeighborhood(RecommenderCase):
    WIDGET = OWNeighborhood

    def test_settings_reach_the_model_and_the_neighbours_are_shown(self):
        self.widget.controls.k.setValue(3)
        self.feed(FILMS)
        self.choose(self.widget.controls.kind, "Items")
        self.choose(self.widget.controls.similarity, "Pearson")
        expected = NeighborhoodLearner(kind="item", similarity="pearson", k=3)(FILMS)
        np.testing.assert_array_equal(self.output("model")(FILMS), expected(FILMS))
        click(self.widget.page.chooser, "shrek")
        self.settle()
        shown = [row[0] for row in self.widget.page.table.as_text(9)[1:]]
        assert shown == expected.similar_items("Shrek", 3).metas[:, 0].tolist()
        self.feed(FILMS, widget=(other := self.reopened()))
        assert other.page.caption.text().endswith("'Shrek'")


class TestRecommendations(contract.WidgetCase):
    WIDGET = OWRecommendations
    MODEL = MatrixFactorizationLearner()

    def test_all_users_and_then_chosen_ones(self):
        self.feed(model := NeighborhoodLearner()(FILMS), "model")
        assert len(self.output("recommendations")) == 2400
        click(self.widget.for_users.chooser, "Rok Z")
        self.widget.controls.n_items.setValue(3)
        self.settle()
        expected = model.recommend(["Rok Z."], 3).metas
        np.testing.assert_array_equal(self.output("recommendations").metas, expected)
        self.feed(model, "model", other := self.reopened())
        np.testing.assert_array_equal(self.output("recommendations", other).metas, expected)
        self.feed(NeighborhoodLearner()(MATRIX), "model")
        assert "1 user chosen" in self.messages() and len(self.output("recommendations")) == 2

    def test_stars_are_folded_in_without_refitting(self):
        self.feed(model := self.MODEL(FILMS), "model")
        assert self.output("yours") is None
        with patch.object(MatrixFactorizationLearner, "factorize", side_effect=AssertionError):
            click(self.widget.yours.chooser, "Alien", 5)
            click(self.widget.yours.chooser, "Titanic", 1)
            click(self.widget.similar.chooser, "Heat")
            self.settle()
        expected = model.recommend_new({"Alien": 5, "Titanic": 1}).X
        np.testing.assert_array_equal(self.output("yours").X, expected)
        np.testing.assert_array_equal(self.output("similar_items").X, model.similar_items("Heat").X)
        click(self.widget.yours.chooser, "Titanic", 1)
        assert self.widget.stars == {"Alien": 5}
        self.widget.yours.chooser.clear_button.click()
        self.settle()
        assert self.output("yours") is None

    def test_purchases_are_ticked(self):
        self.feed(self.MODEL(FILMS[:, :2]), "model")
        click(self.widget.yours.chooser, "Alien")
        self.settle()
        assert self.output("yours").get_column("Reason")[0] == "because you chose Alien"

    def test_test_data(self):
        is_test = np.arange(len(FILMS)) % 5 == 0
        self.feed(self.MODEL(FILMS[~is_test]), "model")
        self.feed(FILMS[is_test], "test_data")
        model, popularity = self.output("evaluation").get_column("nDCG@10")
        assert model > 1.3 * popularity and "Evaluation" in self.report()
        self.feed(FILMS, "test_data")
        assert "trained on" in self.messages()
        for data in contract.awkward_tables().values():
            self.feed(data, "test_data")
            assert "cannot be tested" in self.messages() and self.output("evaluation") is None
        assert self.output("recommendations")

    def test_removal_and_other_models_clear_everything(self):
        for model, message in ((None, ""), (MeanLearner()(FILMS), "no recommender")):
            self.feed(self.MODEL(FILMS), "model")
            self.feed(model, "model")
            assert message in self.messages() and bool(message) == bool(self.messages())
            assert self.output("recommendations") is self.output("similar_items") is None
            assert not self.widget.result_table().model().rowCount()
            self.report()

    def test_cancel_and_restart(self):
        self.send_signal(self.widget.Inputs.model, self.MODEL(FILMS))
        self.widget.cancel_button.click()
        assert not self.widget.busy and "Cancelled" in self.messages()
        self.widget.cancel_button.click()
        self.settle()
        assert self.output("recommendations")

    def test_markup_stays_text(self):
        self.feed(self.MODEL(rows([MARKUP, "b"], ["x", MARKUP], [1, 2])), "model")
        for tab in range(3):
            self.widget.tabs.setCurrentIndex(tab)
            assert MARKUP not in self.report()
