"""Files saved by released versions. They are never regenerated: later releases must open them."""

from pathlib import Path

from tests.tutorials.running import finished


def test_workflow():
    with finished(Path(__file__).with_name("feature-search-1.ows")) as workflow:
        outputs = workflow.outputs("Search")
        search = outputs["Preprocessor"]
        assert (search.method, search.population, search.generations) == ("ants", 8, 5)
        assert (search.cost, search.test_share, search.random_state) == (0.01, 0.4, 3)
        assert outputs["Reduced Data"].domain.class_var.name == "NOX"
