"""The Sample Data widget."""

from html import escape

from AnyQt.QtWidgets import QTextBrowser
from Orange.data import Table
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Output

from ..core.wording import counted
from ..samples import load_sample, samples
from .common.base import DiscoveryWidget
from .views.table import Column, ResultTable


class OWSampleData(DiscoveryWidget):
    name = "Sample Data"
    description = "Load one of the small data sets that come with the tutorials."
    icon = "icons/SampleData.svg"
    priority = 10
    keywords = "sample data, example, dataset, tutorial"
    want_main_area = False
    default_size = (520, 560)

    class Outputs:
        data = Output("Data", Table)

    settings_version = 1
    sample: str = Setting("heart_disease")

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self._loading = self.add_task("Loading…")
        self._samples = listed = list(samples().values())
        self.table = ResultTable(numbered=False)
        self.table.setSelectionMode(ResultTable.SingleSelection)
        columns = [
            Column("Sample", "The data set's name.", lambda n: listed[n].title, wide=True),
            Column("Suits", "The kind of lesson it is for.", lambda n: listed[n].topic),
        ]
        self.table.show_results(columns, len(listed))
        self.table.select([n for n, sample in enumerate(listed) if sample.key == self.sample])
        self.table.selected.connect(self._on_selection)
        self.about = QTextBrowser()
        self.controlArea.layout().addWidget(self.table, 1)
        self.controlArea.layout().addWidget(self.about, 1)
        self.restart()

    def _on_selection(self) -> None:
        for number in self.table.selection():
            self.sample = self._samples[number].key
            self.restart()

    def restart(self) -> None:
        self.reset()
        self._show(None)
        key = self.sample
        self._loading.start(lambda _: load_sample(key), done=self._show)

    def _show(self, data: Table | None) -> None:
        self.data = data
        facts = [f"<p><b>{name}:</b> {escape(text)}</p>" for name, text in self._facts()]
        self.about.setHtml("".join(facts))
        self.Outputs.data.send(data)

    def _facts(self) -> list[tuple[str, str]]:
        if self.data is None:
            return []
        sample, domain = samples()[self.sample], self.data.domain
        size = f"{counted(len(self.data), 'row')}, {counted(len(domain.attributes), 'feature')}"
        return [
            (sample.title, sample.description),
            ("Size", size),
            ("Source", sample.source),
            ("Licence", sample.licence),
        ]

    def send_report(self) -> None:
        self.report_facts("Sample", self._facts())
