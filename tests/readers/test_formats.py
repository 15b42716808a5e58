"""Excel and ARFF, and the files that are refused."""

import gzip
import io
import pickle
import random
import zipfile
from datetime import date, time

import openpyxl
import pytest

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.core.progress import Cancelled
from orangecontrib.discovery.readers import grid, read, source
from tests.readers.plain import FILES, baskets, columns, doubts, notes


def workbook(**sheets):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "000"
    book.save(out)
    return out.getvalue()


BOOK = workbook(
    About=[["A cover sheet"]],
    Patients=[
        ["Survey"],
        [],
        ["code", "dose", "seen", "at", "ill"],
        [7, 1.125, date(2020, 3, 4), time(9, 30), True],
        ["7", "#N/A", date(2021, 5, 6), time(10), False],
    ],
    Baskets=[["milk", "bread"], ["bread", "milk", "eggs"], ["milk"]],
    Typed=[["price", "n"], ["1.700", 2], ["2.100", 3]],
)
PATIENTS = {
    "code": ["007", "7"],
    "dose": [1.125, None],
    "seen": ["2020-03-04", "2021-05-06"],
    "at": ["09:30:00", "10:00:00"],
    "ill": ["TRUE", "FALSE"],
}


def test_excel(reading):
    loaded = reading(BOOK, "book.XLSX")
    assert columns(loaded.data) == PATIENTS and not doubts(loaded)
    assert loaded.sheets == ["About", "Patients", "Baskets", "Typed"]
    assert "Sheet 'Patients' was read" in notes(loaded)
    assert baskets(reading(BOOK, sheet="Baskets").data)[1] == {"bread", "milk", "eggs"}
    assert "'1.700' was taken as 1.7" in doubts(reading(BOOK, sheet="Typed"))
    with pytest.raises(InputError, match="no data in a sheet 'Gone'"):
        reading(BOOK, sheet="Gone")


def test_old_excel():
    assert columns(read(FILES / "patients.xls").data) == PATIENTS


def test_text_named_as_a_workbook(reading):
    assert columns(reading("a\tb\n2\t3\n", "export.xls").data) == {"a": [2], "b": [3]}


def test_arff(reading):
    data = reading(
        "% comment\n@RELATION 'a b'\n@ATTRIBUTE\t'it\\'s'\tINTEGER\n@attribute note string\n"
        "@attribute day date \"MM/dd/yyyy\"\n@attribute class{NA, 'a, b', none}\n"
        "@attribute x real\n"
        "@DATA\n1,'007',03/04/2020,NA,1.700\n% comment\n?,\"x, y\",?,'a, b',2\n?,?,?,?,?\n",
        "a.txt",
    ).data
    assert columns(data) == {
        "it's": [1, None, None],
        "note": ["007", "x, y", None],
        "day": ["2020-03-04", None, None],
        "class": ["NA", "a, b", None],
        "x": [1.7, 2, None],
    }
    assert data.domain.class_var.values == ("NA", "a, b", "none")


def test_sparse_arff(reading):
    text = "@relation r\n@attribute a numeric\n@attribute b {no,yes}\n@data\n{0 2}\n{1 yes}\n"
    assert columns(reading(text).data) == {"a": [2, 0], "b": ["no", "yes"]}


def archive():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as packed:
        packed.writestr("a.csv", "a,b")
    return out.getvalue()


TABLE = b"a,b,c\n1,2,3\n4,5,6\n7,8,9\n"
WEATHER = (FILES / "weather.arff").read_bytes()
REFUSED = {
    "empty": (b"", "is empty"),
    "blank": (b"\xef\xbb\xbf \r\n", "is empty"),
    "separators": (b",,\n,,\n", "empty rows"),
    "header alone": (b"a,b\n", "no rows of data"),
    "noise": (random.Random(0).randbytes(3000), "binary"),
    "picture": (b"\x89PNG\r\n\x1a\n" + bytes(100), "binary"),
    "archive": (archive(), "not an Excel workbook"),
    "JSON": (b'[{"a": 1, "b": 2}]', "JSON"),
    "pickle": (pickle.dumps([1]), "pickle"),
    "gzipped pickle": (gzip.compress(pickle.dumps([1])), "pickle"),
    "cut gzip": (gzip.compress(TABLE)[:-9], "cut off"),
    "cut workbook": (BOOK[:-200], "cut off"),
    "cut old workbook": ((FILES / "patients.xls").read_bytes()[:900], "damaged"),
    "cut row": (TABLE[:-3], "cut off"),
    "cut quote": (b'a,b\n1,"x, y"\n2,"z, ', "cut off"),
    "cut UTF-16": (TABLE.decode().encode("utf-16")[:-1], "cut off"),
    "cut ARFF": (WEATHER[:-7], "Line 10 .* cut off"),
    "cut ARFF header": (WEATHER[:80], "cut off"),
    "cut SPMF": (b"1 -1 2 -1 -2\n1 -1 3", "cut off"),
    "undeclared value": (WEATHER.replace(b"rainy,12", b"windy,12"), "Line 9 .* not declare"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refused(reading, case):
    content, cause = REFUSED[case]
    with pytest.raises(InputError, match=cause):
        reading(content)


def test_missing_file_and_wrong_encoding(reading, tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read(tmp_path / "iris.tab")
    with pytest.raises(InputError, match="not valid utf-8"):
        reading("a\nč\n".encode("cp1250"), encoding="utf-8")
    with pytest.raises(InputError, match="no text encoding"):
        reading(TABLE, encoding="zlib")


def test_limits(reading, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", len(BOOK) + 1)
    for content in (TABLE * 10_000, gzip.compress(TABLE * 10_000), BOOK):
        with pytest.raises(InputError, match="more than the limit"):
            reading(content)
    monkeypatch.setattr(grid, "MAX_CELLS", 8)
    for content in (TABLE, WEATHER):
        with pytest.raises(InputError, match="past the limit"):
            reading(content)


def test_nothing_is_unpickled(reading, tmp_path):
    trace = tmp_path / "trace"
    payload = f"cbuiltins\nopen\n(V{trace.as_posix()}\nVw\ntR.".encode()
    (tmp_path / "data.tab.metadata").write_bytes(payload)
    assert len(reading(TABLE, "data.tab").data) == 3
    with pytest.raises(InputError, match="pickle"):
        reading(payload, "data.PKL")
    assert not trace.exists()


@pytest.mark.parametrize("content", [TABLE, BOOK, WEATHER, b"1 2\n3\n"], ids=range(4))
def test_cancelling(reading, content):
    def cancel(_share):
        raise Cancelled

    with pytest.raises(Cancelled):
        reading(content, progress_callback=cancel)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("kind", [None, "table", "baskets", "texts"])
def test_any_text_gives_data_or_a_clear_error(reading, kind):
    pieces = [*',,,;\t\n\n\n\n  ""#?-.:|', "::", "a", "b", "c", "1", "0", "-1 -2", "1,5", "é"]
    pieces += ["03/04/2020", "class", "Total", "id", "n/a", "²", "a few more words here."]
    chance, n_read = random.Random(0), 0
    for _ in range(250):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 25)))
        try:
            n_read += len(reading(text, kind=kind).data) > 0
        except InputError as error:
            assert str(error).endswith("."), text
    assert n_read > 125


def test_merged_cells_and_true_numbers_beside_typed_ones(reading):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in (["ward", "ratio", "pay"], ["A", 1.125, "1.200,50"], [None, 2.125, "900"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(out)
    loaded = reading(out.getvalue(), "data.xlsx")
    assert columns(loaded.data) == {
        "ward": ["A", "A"],
        "ratio": [1.125, 2.125],
        "pay": [1200.5, 900],
    }
    assert "repeated in each: 1 cell" in notes(loaded)
