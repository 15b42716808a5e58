import numpy as np
import pytest
from Orange.data import Table
from sklearn.metrics import adjusted_rand_score, silhouette_score

from orangecontrib.discovery.clustering import describe_clusters, explore, explore_clusters, forest
from orangecontrib.discovery.core.errors import InputError
from tests.helpers import make_table


def planted(n_clusters, n_rows=240, seed=0, unknown=0.0):
    """Return columns of numbers on unlike scales and of categories, and the true clusters."""
    random, columns = np.random.default_rng(seed), {}
    truth = random.integers(n_clusters, size=n_rows)
    for at in range(4):
        numbers = (4 * random.permutation(n_clusters)[truth] + random.normal(size=n_rows)) * 10**at
        codes = np.where(random.random(n_rows) < 0.1, random.permutation(truth), truth)
        for name, values in ((f"n{at}", numbers.tolist()), (f"c{at}", [f"v{c}" for c in codes])):
            columns[name] = [None if random.random() < unknown else value for value in values]
    return columns, truth


@pytest.mark.parametrize("count", [2, 3, 5, 8])
def test_finds_planted_clusters_in_mixed_data_with_gaps(count):
    columns, truth = planted(count, seed=count, unknown=0.1)
    found = explore_clusters(make_table(**columns))
    assert found.proposed == count and adjusted_rand_score(truth, found.labels()) > 0.93


def test_figures_against_their_definitions():
    found = explore_clusters(make_table(**planted(3, 50)[0]))
    rules, similarity = found._rules, found.similarity.astype(float)
    np.testing.assert_allclose(similarity, (rules[:, None] == rules).mean(axis=2), atol=1e-6)
    for count, solution in found.solutions.items():
        labels = solution.labels
        assert len(set(labels)) == count and (np.diff(np.bincount(labels)) <= 0).all()
        left = sum(
            row[side].var() * side.sum()
            for row, label in zip(similarity, labels, strict=True)
            for side in (labels == label, labels != label)
        )
        assert solution.variability[0] == pytest.approx(left / 50 / similarity.var(1).sum(), 1e-4)
        silhouette = silhouette_score(1 - similarity, labels, metric="precomputed")
        assert solution.silhouette == pytest.approx(silhouette, abs=1e-5)
        means = np.transpose([similarity[:, labels == at].mean(axis=1) for at in range(count)])
        ours = forest.mean_similarities(rules, forest.profiles(rules, labels))
        np.testing.assert_allclose(ours, means, atol=1e-4)


def test_units_do_not_matter():
    data = Table("iris")
    scaled = Table.from_numpy(data.domain, data.X * [1024, 1, 1 / 64, 2], data.Y)
    np.testing.assert_equal(explore_clusters(data).similarity, explore_clusters(scaled).similarity)


def test_a_merge_must_help_in_both_layers():
    (first, one), (second, other) = planted(2, seed=1), planted(2, seed=2)
    second = {f"second {name}": second[name] for name in ("n0", "n1", "n2")}
    data = make_table(**first, **second)
    layered = explore_clusters(data, second_layer=list(second))
    assert layered.proposed == 4 and adjusted_rand_score(2 * one + other, layered.labels()) > 0.9


def test_reference_columns_only_describe():
    columns, truth = planted(3)
    data = make_table(**columns, name=[f"group {label}" for label in truth])
    found = explore_clusters(data, reference=["name"])
    np.testing.assert_equal(found.similarity, explore_clusters(make_table(**columns)).similarity)
    labels = found.labels()
    for at, cluster in enumerate(describe_clusters(found, labels)):
        assert cluster.reference_rule.label == f"name = group {np.median(truth[labels == at]):.0f}"
        assert "name" not in cluster.rule.label
        assert (cluster.rule.covers(data) == (labels == at)).mean() > 0.97


def test_further_rows_join_the_clusters_of_a_sample(monkeypatch):
    monkeypatch.setattr(explore, "MAX_COMPARED", 80)
    columns, truth = planted(4, unknown=0.05)
    found = explore_clusters(make_table(**{name: [None, *v] for name, v in columns.items()}))
    labels, distances = found.labels(), found.distances()
    assert labels[0] == -1 and "1 row" in found.notes[0]
    assert adjusted_rand_score(truth, labels[1:]) > 0.95
    assert distances.shape == (240, 240) and (distances.row_items.ids == found.data.ids[1:]).all()
    places = np.ix_(*[found.compared - 1] * 2)
    np.testing.assert_allclose(np.asarray(distances)[places], 1 - found.similarity, atol=1e-6)
    monkeypatch.setattr(explore, "MAX_DISTANCES", 100)
    assert len(found.distances().row_items) == 80


def test_equal_rows_are_never_parted():
    found = explore_clusters(make_table(a=list("xyz") * 20))
    assert list(found.solutions) == [2, 3] and found.proposed == 3
    with pytest.raises(InputError, match="2, 3 clusters, not 4"):
        found.labels(4)
    with pytest.raises(InputError, match="do not differ in 'a'"):
        explore_clusters(make_table(a=[1, 1, 1, None]))


def test_an_id_forms_no_clusters():
    columns, _ = planted(2, 40)
    found = explore_clusters(make_table(patient_id=range(40), **columns))
    np.testing.assert_equal(found.similarity, explore_clusters(make_table(**columns)).similarity)
    assert "'patient_id'" in found.notes[0]
