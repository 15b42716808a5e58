"""The Recommendations widget."""

from typing import Any

import numpy as np
from AnyQt.QtWidgets import QTabWidget
from Orange.base import Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ..core.errors import InputError
from ..core.progress import Progress
from ..core.wording import counted
from ..recommend import Evaluation, Recommender, evaluate
from ..recommend.lists import RANKINGS
from .common.base import DiscoveryWidget
from .common.forms import Form
from .common.text import plain_label
from .views.recommend.chooser import N_STARS, ONE, STARS, TICKS, Chooser
from .views.recommend.results import Page, QualityPlot, list_columns, similar_columns
from .views.table import ResultTable

ORDERS = [
    ("Interest × rating", "How likely the user is to pick the item, times its predicted rating."),
    ("Predicted rating", "The rating alone. It favours obscure items, which few users would pick."),
    ("Popularity", "How many users have the item: the same order for everybody."),
]
_ALL_SEEN = "There is nothing left to recommend: every item has been seen."


def similar(model: Recommender, item: str, n: int, _: Progress) -> Table:
    return model.similar_items(item, n)


def judge(
    model: Recommender, test: Table, n: int, ranking: str, progress: Progress
) -> Evaluation | str:
    try:
        return evaluate(model, test, n, ranking, progress)
    except InputError as error:
        return str(error)


class OWRecommendations(DiscoveryWidget):
    name = "Recommendations"
    description = "List the best unseen items for each user, with reasons, and test the lists."
    icon = "icons/Recommendations.svg"
    priority = 620
    keywords = "recommender, top n, similar items, ranking, precision, recall, ndcg"
    graph_name = "graph"
    default_size = (1180, 640)

    class Inputs:
        model = Input("Model", Model)
        test_data = Input("Test Data", Table)

    class Outputs:
        recommendations = Output("Recommendations", Table, default=True, dynamic=False)
        similar_items = Output("Similar Items", Table, dynamic=False)
        yours = Output("Your Recommendations", Table, dynamic=False)
        evaluation = Output("Evaluation", Table, dynamic=False)

    class Error(DiscoveryWidget.Error):
        not_recommender = Msg(
            "This model is no recommender. Connect the model of Matrix Factorization Recommender "
            "or Neighborhood Recommender."
        )
        test_data = Msg("The lists cannot be tested. {}")

    class Warning(DiscoveryWidget.Warning):
        seen = Msg("Left out of the test: {} that the model was trained on.")
        test_notes = Msg("Test data. {}")

    class Information(DiscoveryWidget.Information):
        unknown_tested = Msg("In the test data but unknown to the model: {}.")
        unknown_users = Msg("Not in this model, and so not listed: {} chosen earlier.")
        unknown_items = Msg("Not in this model, and so not used: {} that you marked.")

    settings_version = 1
    n_items: int = Setting(10)
    ranking: int = Setting(0)  # an index into RANKINGS
    tab: int = Setting(0, schema_only=True)
    # The marks of the three Choosers, by label
    users: dict[str, int] = Setting({}, schema_only=True)
    item: dict[str, int] = Setting({}, schema_only=True)
    stars: dict[str, int] = Setting({}, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self._input: Model | None = None
        self.model: Any = None
        self.test_data: Table | None = None
        self._new_model = False
        self._listing = self.add_task("Recommending…")
        self._comparing = self.add_task("Finding similar items…")
        self._folding = self.add_task("Recommending to you…")
        self._testing = self.add_task("Testing the lists…")
        sorting = self.add_task("Sorting…", holds_outputs=False)

        form = Form(self, "Lists", self.restart)
        form.spin("Length:", "n_items", 1, 1000, "How many items a list has at most.")
        form.combo("Rank by:", "ranking", ORDERS)
        gui.rubber(self.controlArea)

        table = ResultTable(numbered=False, selectable=False, sorting=sorting)
        self.for_users = Page(Chooser(TICKS, self.users, "All users"), table, 150)
        self.similar = Page(Chooser(ONE, self.item), ResultTable(selectable=False), 280)
        self.yours = Page(Chooser(STARS, self.stars, "Clear"), ResultTable(False, False), 300)
        self.tabs = QTabWidget()
        for page, title, start in (
            (self.for_users, "For Users", self._list),
            (self.similar, "Similar Items", self._compare),
            (self.yours, "Rate a Few Yourself", self._fold_in),
        ):
            self.tabs.addTab(page, title)
            page.chooser.changed.connect(start)
        self.tabs.setCurrentIndex(self.tab)
        self.tabs.currentChanged.connect(lambda index: setattr(self, "tab", index))
        self.verdict, self.plot = plain_label(), QualityPlot()
        self.plot.setFixedHeight(140)
        for part, stretch in ((self.tabs, 1), (self.verdict, 0), (self.plot, 0)):
            self.mainArea.layout().addWidget(part, stretch)
        self.restart()

    @Inputs.model
    def set_model(self, model: Model | None) -> None:
        self._input, self._new_model = model, True

    @Inputs.test_data
    def set_test_data(self, data: Table | None) -> None:
        self.test_data = data

    def handleNewSignals(self) -> None:
        if not self._new_model:
            self._test()
            return
        self._new_model = False
        self.model = model = self._input if isinstance(self._input, Recommender) else None
        users: tuple[Any, ...] = ()
        items: tuple[Any, ...] = ()
        if model is not None:
            users = (model.ratings.users.labels,)
            items = model.ratings.items.labels, model.titles, model.by_popularity()
            self.yours.chooser.mode = TICKS if model.ratings.implicit else STARS
        for page, offered in ((self.for_users, users), (self.similar, items), (self.yours, items)):
            page.chooser.offer(*offered)
        self.restart()

    def restart(self) -> None:
        self.reset()
        self.Error.not_recommender(shown=self.model is None and self._input is not None)
        # Purchases have no rating to predict, so the first two rankings are the same.
        is_implicit = self.model is not None and self.model.ratings.implicit
        self.controls.ranking.setItemText(0, "Interest" if is_implicit else ORDERS[0][0])
        self.controls.ranking.model().item(1).setEnabled(not is_implicit)
        for start in (self._list, self._compare, self._fold_in, self._test):
            start()

    def _begin(self, page: Page, output: Output, placeholder: str = "") -> bool:
        """Clear a page and its output, and tell if there is a model to fill them."""
        page.clear("Connect a recommender's model." if self.model is None else placeholder)
        output.send(None)
        return self.model is not None

    @property
    def _options(self) -> tuple[int, str]:
        return self.n_items, RANKINGS[self.ranking]

    # Lists for known users

    def _list(self) -> None:
        self.users = dict(self.for_users.chooser.marks)
        if not self._begin(self.for_users, self.Outputs.recommendations):
            return
        known = self.for_users.chooser.known_marks()
        n_absent = len(self.users) - len(known)
        self.Information.unknown_users(counted(n_absent, "user"), shown=n_absent > 0)
        arguments = list(known) or None, *self._options
        self._listing.start(self.model.recommend, *arguments, done=self._on_listed)

    def _on_listed(self, table: Table) -> None:
        n_users = len(self.for_users.chooser.known_marks())
        whom = counted(n_users or len(self.model.ratings.users), "user")
        caption = f"The top {self.n_items} for {whom}." + " Tick users to see only theirs." * (
            not n_users
        )
        self.for_users.show_results(caption, list_columns(table, True), len(table), _ALL_SEEN)
        self.Outputs.recommendations.send(table)

    # Similar items

    def _compare(self) -> None:
        chooser = self.similar.chooser
        self.item = dict(chooser.marks)
        if self._begin(self.similar, self.Outputs.similar_items):
            arguments = self.model, chooser.labels[chooser.picked()], self.n_items
            self._comparing.start(similar, *arguments, done=self._on_compared)

    def _on_compared(self, table: Table) -> None:
        caption = f"Most similar to {self.model.titles[self.similar.chooser.picked()]}"
        empty = "No item is similar to this one. Pick one with more users."
        self.similar.show_results(caption, similar_columns(table), len(table), empty)
        self.Outputs.similar_items.send(table)

    # A new user

    def _fold_in(self) -> None:
        chooser = self.yours.chooser
        self.stars = dict(chooser.marks)
        self._folding.cancel()
        how = "Give stars to" if chooser.mode == STARS else "Tick"
        if not self._begin(self.yours, self.Outputs.yours, f"{how} a few items that you know."):
            return
        known = chooser.known_marks()
        n_absent = len(self.stars) - len(known)
        self.Information.unknown_items(counted(n_absent, "item"), shown=n_absent > 0)
        if known:
            ratings = {label: self._rating(stars) for label, stars in known.items()}
            self._folding.start(
                self.model.recommend_new, ratings, *self._options, done=self._on_folded
            )

    def _rating(self, stars: int) -> float:
        """Spread the stars over the data's scale, unless that is one of five stars already."""
        mean, _, low, high = self.model.ratings.scale
        if self.model.ratings.implicit:
            return mean
        if high == N_STARS and 0 <= low <= 1:
            return stars
        return float(np.interp(stars, (1, N_STARS), (low, high)))

    def _on_folded(self, table: Table) -> None:
        caption = f"For you, from {counted(len(self.yours.chooser.known_marks()), 'item')}."
        self.yours.show_results(caption, list_columns(table, False), len(table), _ALL_SEEN)
        self.Outputs.yours.send(table)

    # Testing

    def _test(self) -> None:
        self._testing.cancel()
        warnings = self.Warning.seen, self.Warning.test_notes
        for message in (self.Error.test_data, *warnings, self.Information.unknown_tested):
            message.clear()
        self._show_evaluation(None)
        if self.model is not None and self.test_data is not None:
            self._testing.start(
                judge, self.model, self.test_data, *self._options, done=self._on_tested
            )

    def _on_tested(self, result: Evaluation | str) -> None:
        if isinstance(result, str):
            self.Error.test_data(result)
            return
        self.Warning.test_notes(" ".join(result.notes), shown=bool(result.notes))
        self.Warning.seen(counted(result.n_seen, "pair"), shown=result.n_seen > 0)
        unknown = [f"{counted(result.n_unknown_users, 'user')}, left out"] * (
            result.n_unknown_users > 0
        )
        unknown += [f"{counted(result.n_unknown_items, 'item')}, counted as missed"] * (
            result.n_unknown_items > 0
        )
        self.Information.unknown_tested("; ".join(unknown), shown=bool(unknown))
        self._show_evaluation(result)

    def _show_evaluation(self, result: Evaluation | None) -> None:
        self.plot.show_evaluation(result)
        self.plot.setVisible(result is not None)
        text = "Connect Test Data to measure how good the lists are." * (
            self.model is not None and self.test_data is None
        )
        if result is not None:
            hit = "has" if self.model.ratings.implicit else "rated at or above the mean"
            users = counted(result.n_users, "user")
            text = f"Means over {users}. A hit is an item that the user {hit} in the test data."
        self.verdict.setText(text)
        self.Outputs.evaluation.send(None if result is None else result.to_table())

    # Results

    def result_table(self) -> ResultTable:
        return self.tabs.currentWidget().table

    def pictures(self) -> dict[str, Any]:
        tested = {"Evaluation": self.plot.getPlotItem()} if self.plot.evaluation else {}
        return tested | {"List": self.result_table()}

    def send_report(self) -> None:
        if self.model is None:
            return
        facts = [("Model", self.model.name), ("Length", self.n_items)]
        self.report_facts("Lists", [*facts, ("Ranked by", self.controls.ranking.currentText())])
        self.report_messages()
        if self.plot.evaluation is not None:
            self.report_text("Evaluation", [self.verdict.text()])
            self.report_plot(self.plot.getPlotItem())
        page = self.tabs.currentWidget()
        self.report_results(page.caption.text().partition(" Tick users")[0], page.table)
