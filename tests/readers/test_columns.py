"""Numbers, dates, ids, unknown values and letter case."""

import pytest

from tests.readers.plain import columns, doubts, notes


@pytest.fixture
def column(reading):
    """Read cells as a column, and return its values and the warnings."""

    def read_column(cells, name="x", **options):
        rows = "".join(f"{cell};{n + 2}\n" for n, cell in enumerate(cells))
        loaded = reading(f"{name};n\n{rows}", **options)
        return columns(loaded.data)[name], doubts(loaded)

    return read_column


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.700", "0.5"], [1.7, 0.5]),
        (["1.700", "2,5"], [1700, 2.5]),
        (["1.700", "1.234.567"], [1700, 1234567]),
        (["0.125", "0.250"], [0.125, 0.25]),
        (["1'200.5", "−3", "+4", ".5", "1e-3", "２"], [1200.5, -3, 4, 0.5, 0.001, 2]),
        (["12%", "7,5 %"], [12, 7.5]),
        (["-€5", "12,50 €"], [-5, 12.5]),
        (["2", "none", "inf", "NULL", ".", "NaN"], [2, None, None, None, None, None]),
        (["007", "7"], ["007", "7"]),
        (["12E3", "12000"], ["12E3", "12000"]),
        (["12345678901234567", "12345678901234568"],) * 2,
        (["+38591234567", "+38591234568"],) * 2,
        (["none", "mild", "Unknown", "n/A"], ["none", "mild", None, None]),
        (["+", "-", "+"],) * 2,
        (["+", "-", "++"],) * 2,
        (["Y", "y", "N", "y"], ["y", "y", "N", "y"]),
        (["TRUE", "false", "True", "TRUE"], ["TRUE", "false", "TRUE", "TRUE"]),
        (["120/80", "130/85"],) * 2,
        (["9:05", "1:30 PM"], ["09:05:00", "13:30:00"]),
        (
            ["1/31/2024 12:05 AM", "2/1/2024 1:00 pm"],
            ["2024-01-31 00:05:00", "2024-02-01 13:00:00"],
        ),
        (
            ["2024-01-31T10:00:00+02:00", "2024-01-31T10:00Z"],
            ["2024-01-31 08:00:00", "2024-01-31 10:00:00"],
        ),
        (["1600-01-01", "9999-12-31"],) * 2,
    ],
)
def test_cells_with_one_reading(column, cells, values):
    assert column(cells) == (values, "")


@pytest.mark.parametrize(
    "spelling",
    [
        *("31/01/2024", "1/31/2024", "31.01.2024", "31. 1. 2024.", "31-01-2024", "2024/01/31"),
        *("31 Jan 2024", "31-JAN-2024", "January 31, 2024", "31st January 2024", "31jan2024"),
        *("2024-01-31 00:00:00", "20240131"),
    ],
)
def test_dates(column, spelling):
    assert column([spelling, "?", spelling], "date") == (["2024-01-31", None, "2024-01-31"], "")


@pytest.mark.parametrize(
    ("cells", "values", "warning", "option", "then"),
    [
        (
            ["1.700", "2.125"],
            [1.7, 2.125],
            "'1.700' was taken as 1.7",
            {"decimal": ","},
            [1700, 2125],
        ),
        (["1.700", "950"], [1700, 950], "'1.700' was taken as 1700", {"decimal": "."}, [1.7, 950]),
        (
            ["03/04/2020"],
            ["2020-04-03"],
            "taken as 2020-04-03",
            {"day_first": False},
            ["2020-03-04"],
        ),
        (["AA", "Aa", "AA"], ["AA", "Aa", "AA"], "'AA / Aa'", {"merge_case": ["x"]}, ["AA"] * 3),
        (["tea", "tea."], ["tea", "tea."], "final point", {"merge_case": ["x"]}, ["tea"] * 2),
    ],
)
def test_cells_with_two_readings(column, cells, values, warning, option, then):
    found, text = column(cells)
    assert found == values and warning in text and "'x'" in text
    assert column(cells, **option) == (then, "")


def test_other_columns_settle_what_one_leaves_open(reading):
    loaded = reading("a;b;c;d\n1.700;2,5;03/04/2020;12/31/2020\n")
    found = columns(loaded.data)
    assert (found["a"], found["c"]) == ([1700], ["2020-03-04"])
    assert "Column 'a'" in doubts(loaded) and "Column 'c'" in doubts(loaded)


def test_a_word_among_numbers_is_kept_until_the_user_decides(column):
    cells = ["5", "6.5", "<2", "7"]
    values, warning = column(cells)
    assert values == cells and "except for '<2'" in warning
    values, warning = column(cells, types={"x": "numeric"})
    assert values == [5, 6.5, None, 7] and "made 1 cell unknown: '<2'" in warning


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["31/01/2024", "01/31/2024"], "both day first and month first"),
        (["2024-01-30", "2024-01-31", "2024-02-31"], "except for '2024-02-31'"),
        (["$5", "€5"], "mixes the units"),
    ],
)
def test_cells_that_do_not_agree_stay_text(column, cells, warning):
    values, text = column(cells)
    assert values == cells and warning in text


def test_short_years_and_day_numbers(column):
    values, warning = column(["31/1/29", "31/1/55"])
    assert values == ["2029-01-31", "1955-01-31"] and "1930 to 2029" in warning
    assert "set the type to Time" in column(["45322"], "date")[1]
    assert column(["45322"], types={"x": "time"})[0] == ["2024-01-31"]
    assert column(["86400000000"], types={"x": "time"})[0] == ["4707-11-29"]


def test_codes_with_points(column):
    assert column(["250.0", "250.00", "008.45"], "ICD code")[0] == ["250.0", "250.00", "008.45"]


def test_namibia(column):
    assert column(["NA", "DE"], "country")[0] == ["NA", "DE"]
    assert column(["NA", "AG"], "genotype")[0] == [None, "AG"]


def test_types_and_roles(reading):
    rows = "".join(f"{n},{n % 3},{n % 2},1,name {n},{'ab'[n % 2]}\n" for n in range(12))
    loaded = reading("id,userId,sick,all,who,Class\n" + rows)
    assert [f"{c.type} {c.role}" for c in loaded.columns] == [
        *("text meta", "categorical feature", "categorical feature", "categorical feature"),
        *("text meta", "categorical target"),
    ]
    assert loaded.data.get_column("all").tolist() == [1] * 12


def test_notes_on_many_columns_are_summed_up(reading):
    loaded = reading(",".join(f"c{n}" for n in range(50)) + "\n" + ",".join(["1.700"] * 50))
    assert len(loaded.notes) == 5 and "46 more columns" in notes(loaded)
