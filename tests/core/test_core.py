import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from Orange.data import Table
from Orange.preprocess import Impute, Normalize

from orangecontrib.discovery.core.columns import values_of
from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.literals import MAX_BINS, Grid
from orangecontrib.discovery.core.threads import share_out
from orangecontrib.discovery.subgroups import RuleColumn
from tests.helpers import make_table


def test_numbers_and_labels_match_across_types():
    labels, numbers = make_table(x=["1", "10", "2.0"]), make_table(x=[10, 2, 3, None])
    np.testing.assert_equal(values_of(numbers, labels.domain["x"]), [1, 2, -1, np.nan])
    np.testing.assert_equal(values_of(labels, numbers.domain["x"]), [1, 10, 2])
    with pytest.raises(InputError, match="holds text: '1,5'"):
        values_of(make_table(x=["1,5"]), numbers.domain["x"])


@pytest.mark.parametrize("seed", range(5))
def test_bins_keep_the_order_of_values(seed):
    random = np.random.default_rng(seed)
    values = np.where(random.random(3000) < seed / 5, 0, random.normal(size=3000).round(seed + 1))
    grid = Grid(values[:, None], [0])
    tops = grid.tops[0, : grid.arrays.n_bins[0]]
    assert min(len(set(values)), MAX_BINS // 2) <= len(tops) <= MAX_BINS
    assert tops[-1] == values.max()
    np.testing.assert_equal(grid.codes(0), np.searchsorted(tops, values))


def test_shared_work_keeps_its_order_and_may_nest():
    def total(count):
        return sum(share_out(abs, range(count)))

    assert share_out(total, range(30)) == [sum(range(count)) for count in range(30)]


def test_a_model_from_a_newer_release_is_refused(monkeypatch):
    monkeypatch.setattr(RuleColumn, "VERSION", 99)
    saved = pickle.dumps(RuleColumn(()))
    monkeypatch.undo()
    with pytest.raises(InputError, match="newer"):
        pickle.loads(saved)


def test_a_normalised_column_does_not_pass_for_the_raw_one():
    heart = Table("heart_disease")
    age, scaled = heart.domain["age"], Impute()(Normalize()(heart))
    with pytest.raises(InputError, match="'age' has been normalised"):
        values_of(scaled, age)
    assert values_of(Impute()(heart), age)[0] == 63
    assert values_of(heart, scaled.domain["age"])[0] == scaled.X[0, 0]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems ignore XDG_CACHE_HOME")
def test_compiled_code_is_kept_outside_the_package(tmp_path):
    code = "from orangecontrib.discovery.core import stats; stats.fisher_greater(1, 1, 1, 2)"
    environment = os.environ | {"NUMBA_CACHE_DIR": "", "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(tmp_path.rglob("stats.*.nbi"))
