"""What the notes of the Load Data tutorial, and the answer in the manual, claim."""

import runpy
from pathlib import Path

import numpy as np

from orangecontrib.discovery.readers.keeping import from_kept
from tests.tutorials.running import tutorial

SOURCE = Path(__file__).parents[2] / "tutorials" / "source" / "clinic.py"


def test_load_data():
    with tutorial("load-data") as workflow:
        widget, data = workflow.widget("Load Data"), workflow.outputs("Load Data")["Data"]
        assert from_kept("", widget.kept).content == runpy.run_path(str(SOURCE))["clinic"]()
        assert len(data) == 120 and data.get_column("Patient ID")[0] == "007"
        weights = data.get_column("Weight")
        assert np.isnan(weights).sum() == 10
        imputed = workflow.outputs("Impute")["Data"].get_column("Weight")
        np.testing.assert_allclose(imputed[np.isnan(weights)], np.nanmean(weights))
        assert data.get_column("Age").mean() > 100 and data.get_column("Age").max() == 999
        assert len(data.domain["Town"].values) == 7

        widget.notes.buttons[0].click()
        widget.guesses.editors["unknown"].insert("? n/a 999")
        widget.guesses.editors["unknown"].editingFinished.emit()
        assert workflow.run(100)
        data = workflow.outputs("Load Data")["Data"]
        assert len(data.domain["Town"].values) == 6 and "Đakovo" in data.domain["Town"].values
        ages = data.get_column("Age")
        assert (round(np.nanmean(ages)), np.isnan(ages).sum()) == (52, 8)
