"""Files saved by released versions. They are never regenerated: later releases must open them."""

from pathlib import Path

from tests.tutorials.running import finished


def test_workflow():
    with finished(Path(__file__).with_name("exploratory-clustering-1.ows")) as workflow:
        outputs, found = workflow.outputs("Clusters"), workflow.widget("Clusters")._found
        assert len(outputs["Clusters"]) == 2 and outputs["Selected Data"].get_column("milk").all()
        assert [len(columns) for columns in (*found.layers, found.reference)] == [12, 3, 2]
