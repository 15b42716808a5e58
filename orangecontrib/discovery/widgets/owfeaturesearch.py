"""The Feature Search widget."""

import time
from typing import Any

from Orange.base import Learner
from Orange.data import Table
from Orange.preprocess import Preprocess
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import AttributeList, Input, Msg, Output

from ..core.wording import counted, listed
from ..selection import FeatureSearch, SearchResult
from .common.base import DiscoveryWidget
from .common.columns import TargetChooser
from .common.forms import Form
from .common.task import Run
from .common.text import plain_label
from .views.panes import panes
from .views.selection.plots import FitnessPlot, PopulationPlot
from .views.table import Column, ResultTable

METHODS = {
    "genetic": ("Genetic algorithm", "Good subsets are crossed, and their children mutate."),
    "swarm": ("Particle swarm", "Each subset moves towards its own best and the swarm's best."),
    "ants": ("Ant colony", "Features of good subsets get pheromone, which draws the next ants."),
}
_MEASURES = {
    "AUC": "The chance that a row of a class is ranked above a row of another; 0.5 is guessing.",
    "R²": "The share of the target's variation that the predictions explain.",
}
_PAUSE = 0.2  # seconds a generation, in slow motion
_FEW_TEST_ROWS = 50


def run(search: FeatureSearch, data: Table, pause: float, task: Run) -> tuple[SearchResult, Table]:
    def watch(result: SearchResult) -> None:
        task.publish(result)
        time.sleep(pause)

    result = search.search(data, task, watch)
    return result, result.reduce(data)


def score_columns(result: SearchResult, method: str) -> list[Column]:
    """Return the columns for the search's choice, random search's, and all features."""
    names = [method, "Random search", "All features"]
    subsets = [result.trace.best, result.random_trace.best, result.trace.best | True]
    chosen = [[c.name for c, on in zip(result.candidates, s, strict=True) if on] for s in subsets]
    scores = [result.score, result.random_score, result.all_score]
    tip = f"On the rows that no search saw. {_MEASURES[result.measure]}"
    return [
        Column("Choice", "Both searches tried as many subsets.", names.__getitem__),
        Column.of(result.measure, tip, scores, "{:.3f}".format),
        Column.of("Size", "The number of features.", [*map(len, chosen)], "{:,}".format),
        Column(
            "Features",
            "The features chosen.",
            lambda row: ", ".join(chosen[row][:8]) + ", …" * (len(chosen[row]) > 8),
            cell_tip=lambda row: listed(chosen[row], 100),
            wide=1,
        ),
    ]


class OWFeatureSearch(DiscoveryWidget):
    name = "Feature Search"
    description = "Choose features for a learner by a genetic algorithm, a swarm or an ant colony."
    icon = "icons/FeatureSearch.svg"
    priority = 730
    keywords = "feature selection, wrapper, genetic algorithm, particle swarm, pso, ant colony, aco"
    graph_name = "graph"
    default_size = (1240, 640)

    class Inputs:
        data = Input("Data", Table)
        learner = Input("Learner", Learner)

    class Outputs:
        reduced_data = Output("Reduced Data", Table, default=True, dynamic=False)
        features = Output("Features", AttributeList, dynamic=False)
        preprocessor = Output("Preprocessor", Preprocess, dynamic=False)

    class Warning(DiscoveryWidget.Warning):
        notes = Msg("{}")

    class Information(DiscoveryWidget.Information):
        guessed = Msg("The data has no single target, so '{}' was taken. Change it under Target.")
        few_rows = Msg("The scores rest on only {}, so small differences are chance.")

    settings_version = 1
    target_column: str | None = Setting(None, schema_only=True)
    method: int = Setting(0)  # an index into METHODS
    population: int = Setting(20)
    generations: int = Setting(30)
    cost: float = Setting(0.002)
    test_percent: int = Setting(30)
    seed: int = Setting(0)
    slow_motion: bool = Setting(False, schema_only=True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.learner: Learner | None = None
        self._result: SearchResult | None = None
        self._next_drawing = 0.0
        self._searching = self.add_task("Searching…")

        self.target = TargetChooser(self, "target_column", self.restart)
        Form(self, "Target", self.restart).add(None, self.target, "The column to predict.")
        form = Form(self, "Search", self.restart)
        form.combo(None, "method", list(METHODS.values()))
        form.spin("Population:", "population", 4, 200, "The subsets tried in each generation.")
        form.spin("Generations:", "generations", 1, 500, "How many times it is renewed.")
        tip = "How much of the score a feature must add to be worth keeping."
        form.spin("Feature cost:", "cost", 0.0, 0.1, tip, decimals=4, singleStep=0.001)
        form.spin("Seed:", "seed", 0, 9999, "Another seed gives another split and another search.")
        form.check("Slow motion", "slow_motion", "Pause at each generation, to show it to a class.")
        tip = "The rows that the search never sees. The reported scores come from them."
        form = Form(self, "Test", self.restart)
        form.spin("Rows kept apart:", "test_percent", 10, 50, tip, suffix="%")
        gui.rubber(self.controlArea)

        self.caption, self.table = plain_label(), ResultTable(numbered=False, selectable=False)
        self.fitness_plot, self.population_plot = FitnessPlot(), PopulationPlot()
        left = panes({self.fitness_plot: 410, self.table: 160}, stacked=True)
        both = panes({left: 620, self.population_plot: 400})
        self.mainArea.layout().addWidget(self.caption)
        self.mainArea.layout().addWidget(both, 1)
        self.restart()

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.target.set_data(data)

    @Inputs.learner
    def set_learner(self, learner: Learner | None) -> None:
        self.learner = learner

    def handleNewSignals(self) -> None:
        self.restart()

    def search(self) -> FeatureSearch:
        """Return a search with the widget's settings."""
        column = self.target.column
        is_own = column is None or self.data is None or column == self.data.domain.class_var
        return FeatureSearch(
            self.learner,
            list(METHODS)[self.method],
            self.population,
            self.generations,
            self.cost,
            self.test_percent / 100,
            None if is_own else self.target.currentText(),
            self.seed,
        )

    def restart(self) -> None:
        self.reset()
        self._result = None
        self.caption.clear()
        self.table.clear("Connect data to search among its features." * (self.data is None))
        self._draw(None)
        self.Outputs.reduced_data.send(None)
        self.Outputs.features.send(None)
        self.Outputs.preprocessor.send(search := self.search())
        if self.data is not None:
            is_guess = search.target not in (None, self.target_column)
            self.Information.guessed(search.target, shown=is_guess)
            arguments = search, self.data, _PAUSE * self.slow_motion
            self._searching.start(run, *arguments, done=self._on_found, partial=self._on_generation)

    def _draw(self, result: SearchResult | None) -> None:
        for plot in (self.fitness_plot, self.population_plot):
            plot.show_result(result, self.generations)

    def _on_generation(self, result: SearchResult) -> None:
        if time.monotonic() > self._next_drawing:  # drawing holds the search up
            self.caption.setText(f"Generation {len(result.trace.fitness)} of {self.generations}.")
            self._draw(result)
            self._next_drawing = time.monotonic() + _PAUSE / 2

    def _on_found(self, found: tuple[SearchResult, Table]) -> None:
        self._result, reduced = found
        result, n_test = found[0], len(found[0].test_rows)
        self.Warning.notes("\n".join(result.notes), shown=bool(result.notes))
        self.Information.few_rows(counted(n_test, "row"), shown=n_test < _FEW_TEST_ROWS)
        self.caption.setText(
            f"With {len(result.features):,} of {len(result.candidates):,} features, "
            f"{self._learner_name()} has {result.measure} {result.score:.3f} on "
            f"{counted(n_test, 'row')} that the search never saw."
        )
        self._draw(result)
        self.table.show_results(score_columns(result, self.controls.method.currentText()), 3)
        self.Outputs.reduced_data.send(reduced)
        self.Outputs.features.send(AttributeList(result.features))

    def _learner_name(self) -> str:
        return "a linear model" if self.learner is None else self.learner.name

    def result_table(self) -> ResultTable:
        return self.table

    def pictures(self) -> dict[str, Any]:
        plots = {"Fitness": self.fitness_plot, "Population": self.population_plot}
        return {name: plot.getPlotItem() for name, plot in plots.items()}

    def send_report(self) -> None:
        if (result := self._result) is not None:
            facts = [
                ("Target", result.target.name),
                ("Budget", f"{self.generations} generations of {self.population}"),
                ("Feature cost", self.cost),
                ("Seed", self.seed),
                ("Result", self.caption.text()),
                ("Features", ", ".join(feature.name for feature in result.features)),
            ]
            self.report_facts(self.controls.method.currentText(), facts)
            self.report_messages()
            self.report_results("On the rows kept apart", self.table)
            for picture in self.pictures().values():
                self.report_plot(picture)
