"""The Matrix Factorization Recommender widget."""

from typing import Any

from AnyQt.QtWidgets import QTabWidget, QVBoxLayout, QWidget
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Msg, Output

from ..core.wording import figure
from ..recommend import (
    Curve,
    MatrixFactorizationLearner,
    MatrixFactorizationModel,
    Ratings,
    learning_curve,
)
from ..recommend.catalog import Catalog
from ..recommend.factorization import DEFAULTS, MAX_FACTORS, RATE, REGULARIZATION
from .common.forms import Form
from .common.task import Run
from .common.text import plain_label
from .views.recommend import base
from .views.recommend.curve import CurvePlot, overfit_from, verdict
from .views.recommend.product import Product, ProductView, product_of

METHODS = {
    "auto": ("Automatic", "Bayesian for ratings, and implicit ALS for purchases and counts."),
    "bayesian": ("Bayesian", "Averages many plausible factorisations. Nothing needs tuning."),
    "sgd": ("Gradient descent", "Corrects the factors a little at each rating, epoch after epoch."),
    "als": ("Implicit ALS", "Learns who has what, taking the values as counts. It tunes itself."),
}


def validate(learner: MatrixFactorizationLearner, ratings: Ratings, run: Run) -> Curve:
    return learning_curve(learner, ratings, run, run.publish)


class OWMatrixFactorization(base.RecommenderWidget):
    name = "Matrix Factorization Recommender"
    description = "Learn hidden tastes from ratings, purchases or play counts."
    icon = "icons/MatrixFactorization.svg"
    priority = 600
    keywords = "recommender, collaborative filtering, factorisation, latent factors, svd, als"
    default_size = (1180, 640)

    class Outputs(base.RecommenderWidget.Outputs):
        user_factors = Output("User Factors", Table, dynamic=False)
        item_factors = Output("Item Factors", Table, dynamic=False)

    class Warning(base.RecommenderWidget.Warning):
        overfit = Msg(
            "The model overfits: the validation error rises after epoch {}. "
            "Use more regularisation, or fewer factors or epochs."
        )

    settings_version = 1
    method: int = Setting(0)  # an index into METHODS
    n_factors: int = Setting(DEFAULTS["sgd"][0])
    n_epochs: int = Setting(DEFAULTS["sgd"][1])
    learning_rate: float = Setting(RATE)
    regularization: float = Setting(REGULARIZATION)
    biases: bool = Setting(True)
    tab: int = Setting(0, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._validating = self.add_task("Validating…")
        form = Form(self, "Method", self.restart)
        form.combo(None, "method", list(METHODS.values()))
        self._descent = form = Form(self, "Gradient descent", self.restart)
        form.spin(
            "Factors:",
            "n_factors",
            1,
            MAX_FACTORS,
            "How many numbers describe each user and each item.",
        )
        tip = "The size of a step. Too small a rate learns slowly, and too large a one diverges."
        form.spin("Learning rate:", "learning_rate", 0.0001, 10, tip, decimals=4, singleStep=0.005)
        tip = "The pull of every factor and bias towards 0, which holds overfitting back."
        form.spin("Regularisation:", "regularization", 0.0, 10, tip, decimals=3, singleStep=0.01)
        form.spin("Epochs:", "n_epochs", 1, 5000, "How many times every rating is visited.")
        form.check(
            "Biases", "biases", "Also learn how generous each user is, and how liked each item."
        )
        gui.rubber(self.controlArea)

        self.plot, self.product = CurvePlot("Epoch"), ProductView()
        self.verdict, self.legend = plain_label(), plain_label()
        self.tabs = QTabWidget()
        for title, view, label in (
            ("Learning", self.plot, self.verdict),
            ("R ≈ P × Q", self.product, self.legend),
        ):
            layout = QVBoxLayout(page := QWidget())
            layout.addWidget(view, 1)
            layout.addWidget(label)
            self.tabs.addTab(page, title)
        self.tabs.setCurrentIndex(self.tab)
        self.tabs.currentChanged.connect(lambda index: setattr(self, "tab", index))
        self.mainArea.layout().addWidget(self.tabs, 1)
        self.restart()

    @property
    def _method(self) -> str:
        return list(METHODS)[self.method]

    def wants_counts(self) -> bool | None:
        return None if self._method == "auto" else self._method == "als"

    def make_learner(
        self, columns: dict[str, Any], implicit: bool | None
    ) -> MatrixFactorizationLearner:
        method = self._method
        if method == "auto" and implicit is not None:  # so that no fold guesses otherwise
            method = "als" if implicit else "bayesian"
        names = "n_factors", "n_epochs", "learning_rate", "regularization", "biases"
        settings = {name: getattr(self, name) for name in names if method == "sgd"}
        return MatrixFactorizationLearner(**columns, method=method, **settings)

    def clear_results(self) -> None:
        self._descent.box.setEnabled(self._method == "sgd")
        self.controls.method.setItemText(0, METHODS["auto"][0])
        self.plot.show_curve(None)
        self.product.show_product(None)
        self.verdict.clear()
        self.legend.clear()
        self.Outputs.user_factors.send(None)
        self.Outputs.item_factors.send(None)

    def start_work(self, ratings: Ratings) -> None:
        learner = self.learner()
        if self._method == "auto":
            self.controls.method.setItemText(0, f"Automatic ({METHODS[learner.method][0]})")
        self._validating.start(
            validate, learner, ratings, done=self._on_curve, partial=self.plot.show_curve
        )

    def _on_curve(self, curve: Curve) -> None:
        self.plot.show_curve(curve)
        after = " The model that is sent is then fitted to all the data." * bool(curve.validation)
        self.verdict.setText(verdict(curve) + after)
        if (best := overfit_from(curve)) is not None:
            self.Warning.overfit(best + 1)
        self.start_fitting()

    @staticmethod
    def present(
        model: MatrixFactorizationModel, catalog: Catalog | None
    ) -> tuple[Table, Table, Product]:
        return model.user_factors(), model.item_factors(catalog), product_of(model)

    def show_results(self, model: MatrixFactorizationModel, results: Any) -> None:
        users, items, product = results
        self.product.show_product(product)
        self.legend.setText(product.caption)
        self.Outputs.user_factors.send(users)
        self.Outputs.item_factors.send(items)

    def pictures(self) -> dict[str, Any]:
        return {"Learning": self.plot.getPlotItem(), "R ≈ P × Q": self.product.scene()}

    def send_report(self) -> None:
        learner, penalty = self.learner(), getattr(self._model, "regularization", None)
        facts = [("Name", learner.name), ("Method", METHODS[learner.method][0])]
        if learner.method == "sgd":
            penalty = self.regularization
            facts += [
                ("Factors", self.n_factors),
                ("Learning rate", self.learning_rate),
                ("Epochs", self.n_epochs),
                ("Biases", "yes" if self.biases else "no"),
            ]
        self.report_facts(
            "Learner", [*facts, ("Regularisation", None if penalty is None else figure(penalty))]
        )
        self.report_ratings()
        if self.product.product is not None:
            self.report_text("Learning", [self.verdict.text()])
            self.report_plot(self.plot.getPlotItem())
            self.report_text("R ≈ P × Q", [self.legend.text()])
            self.report_plot(self.product.scene())
