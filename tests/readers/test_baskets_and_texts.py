"""Baskets, sequences and texts, and telling them from tables."""

from itertools import combinations

import pytest

from orangecontrib.discovery.core.errors import InputError
from orangecontrib.discovery.readers import read, read_texts
from tests.readers.plain import baskets, columns, doubts, notes

LINES = "whole milk,bread\nbread,whole milk,eggs\nwhole milk\n"
BASKETS = [{"whole milk", "bread"}, {"whole milk", "bread", "eggs"}, {"whole milk"}]
NUMBERED = "".join(f"T{n},{line}\n" for n, line in enumerate(LINES.splitlines()))


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (LINES.replace(",", "\t"), ""),
        (LINES.replace(",", "; "), ""),
        (LINES.replace("\n", ",\n"), ""),
        (LINES.replace("\n", "\n\n", 1), "1 empty line"),
        ("Sales\n\n" + LINES, "'Sales'"),
        ("items\n" + LINES, "'items'"),
        ("# from the till\n" + LINES, "from the till"),
        (LINES.replace("eggs", "eggs,eggs"), "1 repeat"),
        (LINES.replace("bread\n", "bread,NaN\n"), "'NaN'"),
        (NUMBERED, "'T0'"),
        ("TID,Items\n" + NUMBERED, "'T0'"),
    ],
)
@pytest.mark.parametrize("kind", [None, "baskets"])
def test_a_basket_a_line(reading, text, note, kind):
    loaded = reading(text, kind=kind)
    assert baskets(loaded.data) == BASKETS and note in notes(loaded)


@pytest.mark.parametrize(
    "text",
    [
        "Item 1,Item 2,Item 3\n" + LINES,
        "0,1,2\n" + LINES,
        "".join(f'"{line}"\n' for line in LINES.splitlines()),
        "1,whole milk\n1,bread\n2,bread\n2,whole milk\n2,eggs\n3,whole milk\n",
        "items\n" + "".join(f'"{line}"\n' for line in LINES.splitlines()),
        "whole milk;bread;eggs\nYES;yes;no\nyes;Yes;yes\nyes;no;NO\n",
    ],
)
def test_tables_of_baskets(reading, text):
    assert baskets(reading(text, kind="baskets").data) == BASKETS


def test_items_stay_whole(reading):
    text = 'C# book,size=L,"a,b"\n"a,b",007\n7,size=L\n'
    expected = [{"C# book", "size=L", "a,b"}, {"a,b", "007"}, {"7", "size=L"}]
    assert baskets(reading(text, kind="baskets").data) == expected


def test_first_basket_is_no_header(reading):
    assert len(reading("a,b,c\nd,e\nf\n", kind="baskets").data) == 3
    assert len(reading("tea jam\njam\nham tea jam\n", "b.txt", kind="baskets").data.X.data) == 6
    assert reading("1 3 5 7 9\n2 3 5 8 9\n", "chess.dat").taken["kind"] == "baskets"


def test_a_title_that_could_be_a_basket(reading):
    assert "Only the first basket has 'Sales'" in doubts(reading("Sales\n" + LINES + "eggs\n"))
    assert baskets(reading("Sales\n" + LINES, skip_top=1).data) == BASKETS


def test_words_between_spaces_are_baskets_if_they_combine_freely(reading):
    lines = [" ".join(c) for n in (1, 2, 3, 4) for c in combinations("abcdef", n)]
    loaded = reading("\n".join(lines), "b.txt")
    assert baskets(loaded.data) == [set(line.split()) for line in lines]


def test_baskets_read_as_a_table_lose_no_row(reading):
    assert len(reading("a,b,c\nd\na,b,c,d\nb,a,c,d\na,c,b,d\n", kind="table").data) == 5


def test_items_in_two_cases(reading):
    text = LINES + "Bread\n"
    assert "'bread / Bread'" in doubts(reading(text))
    assert baskets(reading(text, merge_case=["items"]).data)[-1] == {"bread"}


def test_oranges_basket_format(reading):
    loaded = reading(
        'whole milk, bread=2\n"bread"=1,whole milk|eggs\nwhole milk,tea=0\n', "a.basket"
    )
    assert baskets(loaded.data) == BASKETS and "Quantities" in notes(loaded)


def test_sequences(reading):
    text = "@CONVERTED_FROM_TEXT\n@ITEM=3=tea\n1 2 -1 3 -1 -2\n3 -1 -2\n"
    assert columns(reading(text, "a.txt").data) == {
        "sequence": [1, 1, 1, 2],
        "position": [1, 1, 2, 1],
        "item": ["1", "2", "tea", "tea"],
    }
    assert baskets(reading(text, kind="baskets").data) == [{"1", "2", "tea"}, {"tea"}]


def test_negative_numbers_are_no_sequences(reading):
    assert reading("3 -1 -2\n4 5 6\n", "a.txt").data.X.shape == (2, 3)


TEXTS = ['"Call me", she said and left', 'We are out of milk, sorry."', "You have won a big prize"]
LABELS = ["ham", "ham", "spam"]


@pytest.mark.parametrize("kind", [None, "texts"])
@pytest.mark.parametrize("line", ["{label}\t{text}", "{text}\t{label}", "{label};{text}", "{text}"])
def test_a_text_a_line(reading, line, kind):
    lines = [line.format(label=a, text=b) for a, b in zip(LABELS * 2, TEXTS * 2, strict=True)]
    loaded = reading("\n".join(lines), "messages", kind=kind)
    labels = {"label": LABELS * 2} if "label" in line else {}
    assert columns(loaded.data) == {"text": TEXTS * 2, **labels}


@pytest.mark.parametrize("last", ['She will not come back."', "She will not come back."])
def test_quotes_in_prose_join_no_lines(reading, last):
    lines = ["He waited for a day.", '"It is far too late.', last]
    assert columns(reading("\n".join(lines), "a.txt").data) == {"text": lines}


def test_short_texts_lose_no_line(reading):
    found = columns(reading("en\tHello\nhr\tBok\npl\tCześć\n", kind="texts").data)
    assert found == {"label": ["en", "hr", "pl"], "text": ["Hello", "Bok", "Cześć"]}


def test_texts_in_a_table(reading):
    data = reading('kind,message\na,"Hi, you"\na,"Hi, you"\nb,"Two\nlines"\n', kind="texts").data
    assert data.domain.class_var.name == "kind"
    assert data.metas[:, 0].tolist() == ["Hi, you", "Hi, you", "Two\nlines"]


def test_quoted_texts_of_many_lines(reading):
    text = 'a,"One two three\nfour five"\n' * 2 + 'b,"Six seven\neight nine ten"\n'
    assert len(reading(text).data) == len(reading(text, kind="texts").data) == 3


def test_folder(tmp_path):
    files = {
        "pl/10.TXT": "Zażółć gęślą jaźń, powiedział żołnierz.".encode("cp1250"),
        "pl/2.txt": b"",
        "ru/deep/a.txt": "Съешь ещё этих булок".encode("utf-16"),
        "ru/broken.txt": bytes(range(256)),
        "index.csv": b"a,b",
        ".hidden/a.txt": b"no",
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    loaded = read(tmp_path)
    assert columns(loaded.data) == {
        "class": ["pl", "pl", "ru"],
        "name": ["pl/2.txt", "pl/10.TXT", "ru/deep/a.txt"],
        "text": [None, "Zażółć gęślą jaźń, powiedział żołnierz.", "Съешь ещё этих булок"],
    }
    assert "broken.txt" in doubts(loaded) and "index.csv" in notes(loaded)
    assert read_texts(tmp_path / "ru" / "deep").domain.class_var is None
    (tmp_path / "none").mkdir()
    with pytest.raises(InputError, match="no text files"):
        read(tmp_path / "none")


@pytest.mark.parametrize("mark", ["\t", ": "])
def test_baskets_as_textbooks_write_them(reading, mark):
    lines = ["I1, I2, I5", "I2, I4", "I2, I3", "I1, I2, I4", "I3"]
    text = "".join(f"T{n}00{mark}{line}\n" for n, line in enumerate(lines, 1))
    data = reading(text, "baskets.txt", kind="baskets").data
    assert [item.name for item in data.domain.attributes] == ["I1", "I2", "I3", "I4", "I5"]
    assert data.X.sum(axis=0).tolist() == [[2, 4, 2, 2, 1]]
