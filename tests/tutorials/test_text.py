"""What the notes of the text tutorials, and the answers in the manual, claim."""

from Orange.clustering.hierarchical import leaves, postorder
from Orange.evaluation import CA

from tests.tutorials.running import tutorial


def branches(widget):
    names = widget.items.get_column(widget.annotation)
    return [{names[leaf.value.index] for leaf in leaves(node)} for node in postorder(widget.root)]


def test_language_tree():
    with tutorial("language-tree") as workflow:
        data = workflow.outputs("One story")["Data"]
        trees = [workflow.widget(f"Tree by {method}") for method in ("n-grams", "compression")]
        for group in ("Germanic", "Romance", "Slavic"):
            members = {row["Language"].value for row in data if row["Group"] == group}
            assert all(members in branches(tree) for tree in trees), group
        assert {"Serbian", "Croatian"} in branches(trees[0])
        assert len(workflow.widget("Map").data) == 32

        workflow.widget("Char N-gram Text").controls.transliterate.click()
        assert workflow.run(100)
        assert {"Serbian", "Bulgarian", "Russian", "Ukrainian"} in branches(trees[0])


def test_spam_filter():
    with tutorial("spam-filter") as workflow:

        def accuracy():
            assert workflow.run(100)
            return CA(workflow.outputs("Test and Score")["Evaluation Results"])[0]

        assert workflow.widget("Test and Score").preprocessor.column == "Message"
        assert round((workflow.outputs("Messages")["Data"].Y == 0).mean(), 2) == 0.64
        assert 0.89 < accuracy() < 0.92
        workflow.widget("Char N-gram Text").controls.n_min.setValue(8)
        assert accuracy() < 0.87
        counts = workflow.outputs("Char N-gram Text")["N-grams"].get_column("Texts")
        assert (counts == 1).mean() > 0.9
