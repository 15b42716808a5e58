import numpy as np
import pytest
from Orange.data import ContinuousVariable, Domain, Table, TimeVariable

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.regression import lag_features
from tests.helpers import make_table


@pytest.mark.parametrize("seed", range(8))
def test_against_loops_over_each_series(seed):
    random, n_lags, horizon = np.random.default_rng(seed), seed % 4 + 1, seed % 3 + 1
    days = {shop: np.sort(random.permutation(60)[: random.integers(20, 50)]) for shop in "abc"}
    # A value tells its shop and its day, so that a leak would show.
    rows = [(shop, day, 100 * ord(shop) + day) for shop in days for day in days[shop]]
    shop, day, sales = zip(*(rows[at] for at in random.permutation(len(rows))), strict=True)
    data = make_table(metas=["shop"] * (seed % 2), shop=shop, day=day, sales=sales)
    lagged = lag_features(data, n_lags=n_lags, horizon=horizon)
    assert [column.name for column in lagged.roles] == ["sales", "day", "shop"]
    training, test = set(), set()
    for name, times in days.items():
        values = (100 * ord(name) + times).tolist()
        for now in range(n_lags - 1, len(times) - horizon):
            row = (*values[now - n_lags + 1 : now + 1], values[now + horizon])
            if times[now] >= lagged.split:
                test.add(row)
            elif times[now + horizon] <= lagged.split:
                training.add(row)
    for table, wanted in ((lagged.training, training), (lagged.test, test)):
        assert sorted(map(tuple, np.column_stack([table.X, table.Y]))) == sorted(wanted)
        assert (table.get_column("day") == table.Y % 100).all()
    assert (lagged.training.Y % 100).max() <= (lagged.test.X[:, -1] % 100).min()
    errors = np.array([row[-1] - row[-2] for row in test])
    assert (lagged.rmse, lagged.mae) == pytest.approx((np.mean(errors**2) ** 0.5, errors.mean()))


def test_unknown_values_keep_their_place():
    data = make_table(v=[1, 2, None, 4, 5, 6, 7, 8])
    lagged = lag_features(data, n_lags=2)
    np.testing.assert_equal(lagged.training.X, [[np.nan, 4], [4, 5], [5, 6]])
    assert [v.name for v in lagged.test.domain.variables] == ["v (t-1)", "v (t)", "v (t+1)"]
    assert lagged.notes == ["Left out: 2 rows with no last value or no target."]


def test_the_finest_time_is_guessed():
    months = np.arange(48)
    data = make_table(year=months // 12, time=months, close=months * 2, volume=months * 3)
    assert [c and c.name for c in lag_features(data).roles] == ["close", "time", None]


def test_refusals():
    with pytest.raises(InputError, match="Several rows have 'day' = 2"):
        lag_features(make_table(day=[1, 2, 2, 3], v=[1, 2, 3, 4]), n_lags=1)
    months = np.arange(48)
    with pytest.raises(InputError, match="Several rows have 'month'"):
        lag_features(make_table(year=months // 12, month=months % 12, v=months), n_lags=2)
    with pytest.raises(InputError, match="too short"):
        lag_features(make_table(v=range(11)))
    with pytest.raises(InputError, match="different columns"):
        lag_features(make_table(day=range(30), v=range(30)), "day", "day")


@pytest.mark.parametrize("time", [{"day": range(40)}, {}])
def test_patients_seen_on_different_days_do_not_mix(time):
    data = make_table(**{"Patient ID": [1, 2] * 20}, **time, glucose=[5, 100] * 20)
    lagged = lag_features(data, n_lags=2)
    assert lagged.roles.group.name == "Patient ID" and lagged.rmse == 0
    assert lag_features(make_table(patients=[1, 2] * 20, **time, v=range(40))).roles.group is None


def test_quarters_are_no_separate_series():
    steps = np.arange(80)
    with pytest.raises(InputError, match="Several rows have 'year'"):
        lag_features(make_table(year=steps // 4, quarter=steps % 4, gdp=steps))


def test_neither_a_duration_nor_a_birthday_orders_the_rows():
    hours = np.random.default_rng(0).normal(7, 1, 40)
    assert lag_features(make_table(sleep_time=hours, v=range(40))).roles.time is None
    assert lag_features(make_table(time=hours, v=range(40))).roles.time.name == "time"
    domain = Domain([TimeVariable("born"), TimeVariable("seen"), ContinuousVariable("v")])
    data = Table.from_list(domain, [[0, day, day] for day in range(40)])
    assert lag_features(data).roles.time.name == "seen"
