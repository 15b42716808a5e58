"""One table, saved in many ways."""

import bz2
import csv
import gzip
import io
import random

import pytest

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.readers import delimited
from tests.readers.plain import columns, doubts, notes

CLEAN = """id,name,born,weight,income,smoker
007,Ana Novak,1980-03-24,61.5,14000,yes
012,Ivo Horvat,1975-11-02,90.25,20500.5,no
7,Eva Šošić,1990-07-15,,1000,no
020,Jan Perić,1962-01-30,77,1250000,yes
"""
PATIENTS = {
    "id": ["007", "012", "7", "020"],
    "name": ["Ana Novak", "Ivo Horvat", "Eva Šošić", "Jan Perić"],
    "born": ["1980-03-24", "1975-11-02", "1990-07-15", "1962-01-30"],
    "weight": [61.5, 90.25, None, 77],
    "income": [14000, 20500.5, 1000, 1250000],
    "smoker": ["yes", "no", "no", "yes"],
}
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
MARKED = CLEAN.replace(",,", ",?,")


def saved(text=CLEAN, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(csv.reader(text.splitlines()))
    return out.getvalue()


SAME = {
    "tabs": saved(delimiter="\t"),
    "bars": saved(delimiter="|"),
    "two colons": CLEAN.replace(",", "::"),
    "spaces": saved(MARKED, delimiter=" "),
    "aligned": "\n".join("".join(f"{c:13}" for c in r.split(",")) for r in MARKED.splitlines()),
    "all quoted": saved(quoting=csv.QUOTE_ALL),
    "spaces around cells": CLEAN.replace(",", " , "),
    "separator at the end": CLEAN.replace("\n", ",\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": CLEAN.replace("61.5", '"61,5"').replace("90.25", '"90,25"'),
    "thousands points": EUROPEAN.replace("14000", "14.000").replace("20500", "20.500"),
    "thousands spaces": EUROPEAN.replace("1250000", "1\xa0250\xa0000").replace("14000", "14 000"),
    "thousands commas": CLEAN.replace("14000", '"14,000"').replace("20500.5", '"20,500.5"'),
    "currency": CLEAN.replace("14000", "$14000").replace(",1000,", ',"$1,000.00",'),
    "Excel's separator line": "sep=;\n" + EUROPEAN,
    "title": "Survey, spring\n\n" + CLEAN,
    "padded title": "Survey;;;;;\n;;;;;\n" + EUROPEAN + ";;;;;\n",
    "export details": "Exported:,2024-01-01\nBy:,Ana\n\n" + CLEAN,
    "comments": "# a, b\n# c\n" + CLEAN,
    "group names": "Person,Person,Person,Values,Values,Values\n" + CLEAN,
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\n012", "\n\n  \n,,,,,\n012"),
    "header again": CLEAN.replace("\n7,", f"\n{HEADER}\n7,"),
    "unknown in capitals": CLEAN.replace(",,", ",N/A,"),
    "dash for unknown": CLEAN.replace(",,", ",-,"),
    "spreadsheet error": CLEAN.replace(",,", ",#DIV/0!,"),
    "yes in any case": CLEAN.replace("1250000,yes", "1250000,YES"),
    "decomposed accents": CLEAN.replace("ć", "c\u0301"),
    "cp1250": CLEAN.encode("cp1250"),
    "UTF-8 with a mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": saved(delimiter="\t").encode("utf-16"),
    "gzipped": gzip.compress(CLEAN.encode()),
    "bzipped": bz2.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAME)
def test_ways_to_save_a_table(reading, way):
    loaded = reading(SAME[way], "patients.TXT")
    assert columns(loaded.data) == PATIENTS
    assert not doubts(loaded)


@pytest.mark.parametrize(
    ("text", "left_out", "keep"),
    [
        (CLEAN + "Total,,,228.75,1285500.5,\n", "Total 228.75", {"skip_bottom": 0}),
        (CLEAN + "\nSource: a survey", "Source", {"skip_bottom": 0}),
        (f"```csv\n{CLEAN}```\n", "```", {"skip_bottom": 0}),
        (f"{HEADER}\n,,,kg,EUR,\n{BODY}", "kg EUR", {"header": 1}),
    ],
)
def test_totals_remarks_and_units_are_left_out_with_a_warning(reading, text, left_out, keep):
    loaded = reading(text)
    assert columns(loaded.data) == PATIENTS and left_out in doubts(loaded)
    assert len(reading(text, **keep).data) == 5


def test_what_is_left_out_is_named(reading):
    assert "'Survey spring'" in notes(reading(SAME["title"]))
    assert "3 rows (3, 4, 5)" in notes(reading(SAME["empty rows"]))
    assert "header: row 4" in notes(reading(SAME["header again"]))


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        (BODY, None, 4),
        ("Survey\n\n" + BODY, None, 4),
        ("1,,\n2,3.5,4\n3,4.5,5\n4,5.5,6\n", None, 4),
        ("a,x\nb,x\na,y\n", None, 3),
        ("Ann,1,2\nBob,3,1\n", None, 2),
        ("1 10 5\n1 20 3\n2 10 4\n", None, 3),
        ("1.5 2\n2.5 3\n", None, 2),
        ("1,5 2,5\n3,5 4\n", None, 2),
        ("sex,smoker\nF,yes\nM,yes\n", ["sex", "smoker"], 2),
        ("land,2019,2020\nPL,1.5,2\nHR,3,4\n", ["land", "2019", "2020"], 2),
        ("user,10,25\nAnn,1,2\nBob,3,1\n", ["user", "10", "25"], 2),
        (",a,b\n0,x,y\n1,x,z\n", ["Column 1", "a", "b"], 2),
        ('"a" "b"\n"1" 3 4\n"2" 5 6\n', ["Column 1", "a", "b"], 2),
        ("a,a,b\n1,2,3\n4,5,6\n", ["a (1)", "a (2)", "b"], 2),
        ("weight\n61,5\n70,25\n80\n", ["weight"], 3),
        ("sex\n\nF\nM\nF\n", ["sex"], 3),
        ("Survey\n\nage\n5\n6\n", ["age"], 2),
        ("name\nAna Novak\nIvo Horvat\n", ["name"], 2),
        ("weight, kg;height, cm\n61,5;170\n70;180\n", ["weight, kg", "height, cm"], 2),
        ("who,a,b\nAnn,<5,<2\nBob,7,8\nCy,9,3\nDi,6,4\n", ["who", "a", "b"], 4),
        ("who,a,b\nAnn,absent,absent\nBob,7,8\nCy,9,3\n", ["who", "a", "b"], 3),
        ("C# book,tea\n1,0\n0,1\n", ["C# book", "tea"], 2),
        ("#,age\n1,30\n2,40\n", ["#", "age"], 2),
        ("firm,a\nTotal,1\nShell,2\nTotal,3\n", ["firm", "a"], 3),
        ("a b c\nx y z\nx y w\nx v z\n", ["a", "b", "c"], 3),
        ("id,note\n1,He came in very late today\n2,She is not here at all\n", ["id", "note"], 2),
    ],
)
def test_header_or_none(reading, text, names, n_rows):
    loaded = reading(text)
    found = [column.name for column in loaded.columns]
    assert found == (names or [f"Column {n + 1}" for n in range(max(len(found), 2))])
    assert len(loaded.data) == n_rows


def test_options_replace_guesses(reading):
    loaded = reading(
        "x\na:b:c\n1:-99:NA\n2:5:u\n9:9:9\n",
        separator=":",
        skip_top=1,
        skip_bottom=1,
        unknown=["-99"],
        types={"a": "categorical"},
        roles={"a": "target", "gone": "skip"},
    )
    assert columns(loaded.data) == {"a": ["1", "2"], "b": [None, 5], "c": ["NA", "u"]}
    assert loaded.data.domain.class_var.name == "a" and "'gone'" in doubts(loaded)
    assert len(reading(CLEAN, header=0).data) == 5
    assert "name" not in reading(CLEAN, roles={"name": "skip"}).data.domain
    with pytest.raises(InputError, match="'number' is not a choice"):
        reading(CLEAN, types={"id": "number"})


def test_uneven_rows_lose_nothing(reading):
    loaded = reading("a,b,c\n1,x,2\n2,Novak, Ana,3\n3,y\n4,z,5\n5,z,6\n")
    assert columns(loaded.data)["Column 4"] == [None, 3, None, None, None]
    assert "more cells than names in row 3" in doubts(loaded)
    assert "too few cells in row 4" in doubts(loaded)


@pytest.mark.parametrize("separator", [",", "\t"])
def test_stray_quotes_join_no_rows(reading, separator):
    names = ['"Weird Al" Yankovic', '"open', '12" ruler', 'closed"']
    loaded = reading(f"n{separator}name\n" + "".join(f"5{separator}{name}\n" for name in names))
    assert columns(loaded.data)["name"] == names


def test_two_stray_quotes_that_pair_up(reading):
    assert "over several lines" in doubts(reading('n,name\n5,"open\n6,x\n7,closed"\n8,y\n'))


def test_typed_headers(reading):
    text = "a,b,c,d,e,f\nc,low\\ risk high,s,d,c,t\nweight,class,meta,ignore,k=2,\n"
    data = reading(text + "2,high,007,x,1.700,2020-01-02\n3,low risk,NA,y,?,?\n").data
    assert data.W.tolist() == [2, 3] and data.domain.class_var.values == ("low risk", "high")
    assert data.domain["e"].attributes == {"k": 2}
    assert columns(data) == {
        "b": ["high", "low risk"],
        "c": ["007", "NA"],
        "e": [1.7, None],
        "f": ["2020-01-02", None],
    }
    data = reading("mS#code,cD#y,x\n1,2,3\n4,5,6\n").data
    assert data.domain.class_var.values == ("2", "5") and columns(data)["code"] == ["1", "4"]


@pytest.mark.parametrize("seed", range(12))
def test_blocks_give_the_cells_that_were_written(reading, monkeypatch, seed):
    monkeypatch.setattr(delimited, "_BLOCK", 200)
    monkeypatch.setattr(delimited, "_MANY_ROWS", 0 if seed % 3 else 100)
    chance = random.Random(seed)
    separator, decimal = chance.choice([",.", ";,", "\t."])
    pieces = ["a", "ž", ",", ";", '"', "\n", " b", "\t"]
    texts = ["x" + "".join(chance.choices(pieces, k=3)) + "y" for _ in range(300)]
    numbers = [round(chance.gauss(0, 50), 2) if n % 7 else None for n in range(300)]
    cells = ["" if number is None else str(number).replace(".", decimal) for number in numbers]
    if seed % 2:  # too late for the first rows to show
        cells[280] = "missing"
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows([("t", "n"), *zip(texts, cells, strict=True)])
    assert columns(reading(out.getvalue()).data) == {"t": texts, "n": numbers}


def test_late_rows_decide_too(reading):
    rows = [f"{n + 1},{n}.25" for n in range(1500)]
    loaded = reading("\n".join(["a,b", *rows, "007,1,extra", ""]))
    found = columns(loaded.data)
    assert (found["a"][-1], found["Column 3"][-1]) == ("007", "extra")


@pytest.mark.parametrize(
    ("ending", "n_rows"),
    [("Average;4\n", 3), (";\nMean;4\nSD;1\nMin;3\nMax;5\n", 3), ("Max;4\n", 4)],
)
def test_a_row_of_means_is_no_pupil(reading, ending, n_rows):
    loaded = reading("name;maths\nAnn;5\nBob;3\nCy;4\n" + ending)
    assert len(loaded.data) == n_rows
    assert bool(doubts(loaded)) == (n_rows == 3)


@pytest.mark.parametrize("word", ["Total", "average"])
def test_a_category_in_the_last_row_is_no_summary(reading, word):
    region = "".join(f"group {n},{n}\n" for n in range(12)) + f"{word},66\n"
    assert len(reading("group,cases\n" + 2 * region).data) == 26


def test_names_with_a_gap_above_words(reading):
    loaded = reading("name,sex,,town\nAnn,f,new,Rome\nBob,m,old,Oslo\nCy,m,ill,Bern\n")
    assert columns(loaded.data)["town"] == ["Rome", "Oslo", "Bern"]


def test_a_laboratory_table(reading):
    loaded = reading("name,ion,FeNO,ICD9\nNat,Na,25,250.0\nBob,K,31,250.00\nCy,NA,12,401.9\n")
    assert columns(loaded.data) == {
        "name": ["Nat", "Bob", "Cy"],
        "ion": ["Na", "K", None],
        "FeNO": [25, 31, 12],
        "ICD9": ["250.0", "250.00", "401.9"],
    }


def test_time_stamps_of_online_forms(reading):
    loaded = reading("sent,n\n2024/01/02 1:03:00 PM GMT+1,5\n2024/01/02 9:00:00 AM GMT+5:30,6\n")
    assert columns(loaded.data)["sent"] == ["2024-01-02 12:03:00", "2024-01-02 03:30:00"]


def test_names_in_two_rows(reading):
    loaded = reading("Name,Pressure,,Age\n,sys,dia,\nAnn,120,80,50\nBob,130,85,60\nCy,125,82,70\n")
    assert set(columns(loaded.data)) == {"Name", "sys", "dia", "Age"} and not doubts(loaded)


def test_a_dash_is_a_result_beside_several_pluses(reading):
    assert columns(reading("n,protein\n1,++\n2,-\n3,++\n").data)["protein"] == ["++", "-", "++"]


def test_units_beside_a_name_that_is_merged_over_both_rows(reading):
    loaded = reading("name,weight\nname,kg\nAnn,60\nBob,80\n")
    assert columns(loaded.data) == {"name": ["Ann", "Bob"], "weight": [60, 80]}
