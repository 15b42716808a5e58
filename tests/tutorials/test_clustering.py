"""What the notes of the clustering tutorial, and the answer in the manual, claim."""

from tests.tutorials.running import tutorial


def test_exploratory_clustering():
    with tutorial("exploratory-clustering") as workflow:
        outputs = workflow.outputs("Exploratory Clustering")
        clusters = outputs["Clusters"]
        assert len(clusters) == 6 == len(workflow.outputs("Describe k-Means")["Rules"])
        assert [*clusters.X[0, :3], *clusters.metas[0, 1:]] == [
            41,
            1,
            1,
            "milk = 1",
            "type = mammal",
        ]
        types = [row.get_class().value for row in outputs["Selected Data"]]
        assert types.count("amphibian") == types.count("reptile") == 4 and len(types) == 9
        for _ in range(4):
            workflow.widget("Exploratory Clustering").coarser.click()
        assert workflow.run(100)
        rules = workflow.outputs("Exploratory Clustering")["Clusters"].get_column("Rule")
        assert list(rules) == ["milk = 0", "milk = 1"]
