"""A workflow saved by a released version. It is never regenerated: later releases must open it."""

from pathlib import Path

from tests.readers.plain import columns
from tests.tutorials.running import finished


def test_workflow_with_a_kept_file_and_choices():
    with finished(Path(__file__).with_name("load-data-1.ows")) as workflow:
        data = workflow.outputs("Load Data")["Data"]
        assert data.domain.class_var.name == "grade"
        assert columns(data) == {
            "id": ["007", "7", "8"],
            "town": ["Šibenik", "Šibenik", "Šibenik"],
            "pay": [1700, None, 2125],
            "seen": ["2020-03-04", "2020-05-06", "2020-07-08"],
            "grade": ["2", "3", "2"],
        }
