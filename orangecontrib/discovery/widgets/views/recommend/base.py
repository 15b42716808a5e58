"""What the two recommender widgets share: reading ratings, fitting, and naming the items."""

from copy import copy
from typing import Any, NamedTuple

from Orange.base import Learner, Model
from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Msg, Output

from ....core.columns import all_columns
from ....core.errors import InputError
from ....core.progress import Progress
from ....core.wording import counted, exact, percent
from ....recommend import Layout, Ratings, Recommender, RecommenderLearner, read_ratings
from ....recommend.catalog import Catalog
from ....recommend.layout import guess_layout
from ...common.base import DiscoveryWidget
from ...common.columns import ColumnChooser
from ...common.forms import Form
from ...common.text import plain_label

LAYOUTS = [
    ("Automatic", "Guess from the columns."),
    ("A row per rating", "Each row has a user, an item and perhaps a rating or a count."),
    ("A matrix", "Each row is a user, and each numeric column an item."),
]


class Reading(NamedTuple):
    """The columns that were used, and the ratings or why there are none."""

    layout: Layout
    ratings: Ratings | InputError
    table: Table | None = None


class Named(NamedTuple):
    """A model with its items' titles, how Items matched, and a widget's further results."""

    model: Any
    catalog: Catalog | InputError | None
    results: Any


def read(data: Table, given: Layout, implicit: bool | None, progress: Progress) -> Reading:
    layout = guess_layout(data, given)
    try:
        ratings = read_ratings(data, layout, implicit, progress)
    except InputError as error:
        return Reading(layout, error)
    return Reading(layout, ratings, ratings.to_table())


def name_items(model: Recommender, items: Table | None, present: Any, _: Progress) -> Named:
    model = copy(model)  # the one sent before may still be in use
    try:
        catalog = None if items is None else model.name_items(items)
    except InputError as error:
        return Named(model, error, present(model, None))
    return Named(model, catalog, present(model, catalog))


def summary(ratings: Ratings) -> str:
    """Describe the ratings in a sentence."""
    users, items = counted(len(ratings.users), "user"), counted(len(ratings.items), "item")
    share = percent(len(ratings) / len(ratings.users) / len(ratings.items))
    what = counted(len(ratings), "pair") + " with counts, not ratings,"
    if not ratings.implicit:
        scale = (
            f"from {exact(round(ratings.scale.low, 6))} to {exact(round(ratings.scale.high, 6))}"
        )
        what = f"{counted(len(ratings), 'rating')} {scale},"
    return f"{what} of {users} and {items}: {share} of the cells."


class RecommenderWidget(DiscoveryWidget, openclass=True):  # type: ignore[call-arg]
    """Reads, fits and names in three lanes. A subclass shows the results, and sends its own."""

    graph_name = "graph"

    class Inputs:
        data = Input("Data", Table, default=True)
        items = Input("Items", Table)

    class Outputs:
        learner = Output("Learner", Learner, dynamic=False)
        model = Output("Model", Model, dynamic=False)
        ratings = Output("Ratings", Table, default=True, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")
        items = Msg("{}")

    class Information(DiscoveryWidget.Information):
        implicit = Msg(
            "The model ranks items and predicts no counts, so judge it in Recommendations with "
            "Test Data, not in Test and Score."
        )

    learner_name: str = Setting("", schema_only=True)
    data_layout: int = Setting(0, schema_only=True)  # an index into LAYOUTS
    user_column: str | None = Setting(None, schema_only=True)
    item_column: str | None = Setting(None, schema_only=True)
    rating_column: str | None = Setting(None, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.items: Table | None = None
        self.ratings: Ratings | None = None
        self._model: Recommender | None = None
        self._new_data = False
        self._reading = self.add_task("Reading the ratings…")
        self._fitting = self.add_task("Fitting…")
        self._naming = self.add_task("Naming the items…")

        name = gui.lineEdit(None, self, "learner_name", callback=self.restart)
        name.setPlaceholderText(self.name.removesuffix(" Recommender"))
        tip = "The learner's name in Test and Score and in Predictions."
        Form(self, "Name", self.restart).add(None, name, tip)
        form = self._columns = Form(self, "Data", self.restart)
        form.combo("Layout:", "data_layout", LAYOUTS)
        self.choosers = [
            form.add(label, ColumnChooser(self, setting, self.restart, none), tip)
            for label, setting, none, tip in (
                ("User:", "user_column", "(row number)", "Who rated, bought or played."),
                ("Item:", "item_column", None, "What was rated, bought or played."),
                (
                    "Rating:",
                    "rating_column",
                    "(none)",
                    "A rating or a count. With none, a row is a purchase.",
                ),
            )
        ]
        self.caption = plain_label()
        self.mainArea.layout().addWidget(self.caption)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data, self._new_data = data, True

    @Inputs.items
    def set_items(self, items: Table | None) -> None:
        self.items = items

    def handleNewSignals(self) -> None:
        if self._new_data:
            self._new_data = False
            self._show_layout(Layout())
            self.restart()
        else:
            self._start_naming()

    # What a subclass provides

    def make_learner(self, columns: dict[str, Any], implicit: bool | None) -> RecommenderLearner:
        """Return a learner with the widget's settings. `implicit` is None until data is read."""
        raise NotImplementedError

    def wants_counts(self) -> bool | None:
        """Tell if the settings take the values as counts; None leaves it to a guess."""
        raise NotImplementedError

    def clear_results(self) -> None:
        """Empty the subclass's views and outputs."""
        raise NotImplementedError

    def start_work(self, ratings: Ratings) -> None:
        """Start what the subclass shows of the ratings, and call `start_fitting`."""
        raise NotImplementedError

    @staticmethod
    def present(model: Any, catalog: Catalog | None) -> Any:
        """Return, in the background, what `show_results` needs."""

    def show_results(self, model: Any, results: Any) -> None:
        """Show the model."""
        raise NotImplementedError

    # Read, then fit, then name

    def learner(self) -> Any:
        """Return the learner. Once data is read, it names the columns of the Ratings output."""
        if self.ratings is None:
            learner = self.make_learner({}, None)
        else:
            columns = dict(zip(("user", "item", "rating"), self.ratings.names, strict=True))
            learner = self.make_learner(columns, self.ratings.implicit)
        learner.name = self.learner_name or learner.name
        return learner

    def restart(self) -> None:
        self.reset()
        self.ratings = self._model = None
        self.caption.setText("Connect ratings, purchases or play counts." * (self.data is None))
        self.clear_results()
        self.Outputs.learner.send(self.learner())
        self.Outputs.model.send(None)
        self.Outputs.ratings.send(None)
        if self.data is None:
            return
        domain, matrix = self.data.domain, (None, False, True)[self.data_layout]
        user, item, rating = (
            name if name == "" or (name is not None and name in domain) else None
            for name in (self.user_column, self.item_column, self.rating_column)
        )
        if user == "" and matrix is None:
            matrix = True
        arguments = self.data, Layout(user, item, rating, matrix), self.wants_counts()
        self._reading.start(read, *arguments, done=self._on_read)

    def _show_layout(self, layout: Layout) -> None:
        columns = () if self.data is None else all_columns(self.data.domain)
        for chooser, name in zip(self.choosers, layout, strict=False):
            chooser.offer(columns, name or None)
        for chooser in self.choosers[1:]:
            self._columns.show_row(chooser, not layout.matrix)
        guess = f" ({'matrix' if layout.matrix else 'rows'})" * (layout.matrix is not None)
        self.controls.data_layout.setItemText(0, LAYOUTS[0][0] + guess * (not self.data_layout))

    def _on_read(self, reading: Reading) -> None:
        self._show_layout(reading.layout)
        if isinstance(ratings := reading.ratings, InputError):
            self.show_failure(ratings)
            return
        self.ratings = ratings
        self.caption.setText(summary(ratings))
        self.Warning.notes("\n".join(ratings.notes), shown=bool(ratings.notes))
        self.Information.implicit(shown=ratings.implicit)
        self.Outputs.learner.send(self.learner())
        self.Outputs.ratings.send(reading.table)
        self.start_work(ratings)

    def start_fitting(self) -> None:
        """Fit the model to all the ratings."""
        self._fitting.start(self.learner(), self.ratings, done=self._on_fitted)

    def _on_fitted(self, model: Recommender) -> None:
        self._model = model
        self._start_naming()

    def _start_naming(self) -> None:
        if self._model is not None:
            arguments = self._model, self.items, self.present
            self._naming.start(name_items, *arguments, done=self._on_named)

    def _on_named(self, named: Named) -> None:
        problem = str(named.catalog) if isinstance(named.catalog, InputError) else ""
        if isinstance(named.catalog, Catalog) and named.catalog.n_missing:
            problem = (
                f"Not in Items, and so shown by id: {counted(named.catalog.n_missing, 'item')}."
            )
        self.Warning.items(problem, shown=bool(problem))
        self.show_results(named.model, named.results)
        self.Outputs.model.send(named.model)

    def report_ratings(self) -> None:
        """Report which columns were read, and what they hold."""
        if self.ratings is not None:
            user, item, rating, matrix = self.ratings.layout
            facts = [("User", user or "row number"), ("Item", "each column" if matrix else item)]
            self.report_facts(
                "Data", [*facts, ("Rating", rating or None), ("Size", summary(self.ratings))]
            )
        self.report_messages()
