"""What the notes of the tutorials on Orange's own widgets, and the manual's answers, claim."""

import numpy as np
from Orange.evaluation import AUC, CA
from Orange.widgets.tests.utils import simulate
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from tests.tutorials.running import tutorial


def scores(workflow, score):
    assert workflow.run(100)
    results = workflow.outputs("Test and Score")["Evaluation Results"]
    return dict(zip(results.learner_names, score(results), strict=True))


def stands_apart(data, column, value):
    """Tell if no value of the column is shared by this class and another."""
    inside = data.domain.class_var.values.index(value) == data.Y
    groups = data.get_column(column)
    return set(groups[inside]).isdisjoint(groups[~inside])


def test_maps():
    with tutorial("maps") as workflow:
        pca = workflow.outputs("PCA")
        loadings, points = pca["Components"], pca["Transformed Data"]
        assert 0.45 < loadings.get_column("variance").sum() < 0.55
        heaviest = [loadings.domain[int(i)].name for i in np.argsort(-abs(loadings.X[0]))[:4]]
        assert {name.partition("=")[0] for name in heaviest} == {"milk", "eggs"}
        is_mammal = points.domain.class_var.values.index("mammal") == points.Y
        assert points.X[is_mammal, 0].min() > points.X[~is_mammal, 0].max()
        maps = [workflow.outputs(title)["Data"].metas[:, 1:3] for title in ("MDS", "t-SNE")]
        for places in (points.X, *maps):
            assert cross_val_score(KNeighborsClassifier(1), places, points.Y, cv=4).mean() > 0.8


def test_clusters():
    with tutorial("clusters") as workflow:
        rules = workflow.outputs("Subgroup Rules")["Model"].rules
        assert [(len(rule.conditions), rule.precision, rule.recall) for rule in rules] == [
            (1, 1, 1)
        ] * 2
        for title, column in (("Kohonen map", "som_cell"), ("Hierarchical Clustering", "Cluster")):
            assert stands_apart(workflow.outputs(title)["Data"], column, "Iris-setosa")
        workflow.widget("k-Means").table_view.selectRow(1)
        assert workflow.run(100)
        three = workflow.outputs("k-Means")["Data"]
        assert len(three.domain["Cluster"].values) == 3
        apart = [stands_apart(three, "Cluster", name) for name in three.domain.class_var.values]
        assert apart == [True, False, False]


def test_classifiers():
    with tutorial("classifiers") as workflow:
        auc = scores(workflow, AUC)
        assert len(auc) == 5 and auc["Random Forest"] > auc["Tree"] + 0.05
        assert min(auc, key=auc.get) == "kNN"


def test_pruning():
    with tutorial("pruning") as workflow:
        full, pruned = (workflow.outputs(title)["Model"] for title in ("Full tree", "Pruned tree"))
        assert full.leaf_count() > 5 * pruned.leaf_count() and pruned.depth() == 3
        auc = scores(workflow, AUC)
        assert auc["Pruned tree"] > auc["Full tree"]
        tester = workflow.widget("Test and Score")
        tester.controls.resampling.buttons[tester.TestOnTrain].click()
        auc = scores(workflow, AUC)
        assert auc["Full tree"] > 0.99 > auc["Pruned tree"]


def test_xnor():
    with tutorial("xnor") as workflow:
        accuracy = scores(workflow, CA)
        assert accuracy["Logistic Regression"] < 0.6 and accuracy["Neural Network"] > 0.95
        simulate.combobox_activate_index(
            workflow.widget("Neural Network").controls.activation_index, 0
        )
        assert scores(workflow, CA)["Neural Network"] < 0.6


def test_digits():
    with tutorial("digits") as workflow:
        assert scores(workflow, CA)["Neural Network"] > 0.8
        results = workflow.outputs("Test and Score")["Evaluation Results"]
        read = [(results.predicted[0][results.actual == d] == d).mean() for d in range(10)]
        assert min(read[1], read[7]) > max(read[8], read[9])
