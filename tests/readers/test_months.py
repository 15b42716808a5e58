from orangecontrib.discovery.readers import read


def test_months_are_dates_in_cells_and_names_in_a_header(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "month,season,n\n2020-01,2011-12,5\n2020-12,2012-13,6\n"
    )
    data = read(path).data
    assert data.get_column("month").tolist() == [1577836800, 1606780800]
    assert str(data[0]["season"]) == "2011-12"
    path.write_text("shop,2020-01,2020-02\nnorth,1,2\nsouth,3,4\neast,5,6\n")
    assert read(path).data.get_column("2020-02").tolist() == [2, 4, 6]
