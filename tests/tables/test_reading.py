"""Files as people save them give the arrays of a clean one."""

import csv
import datetime
import io
import math
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from sumsq import load_table
from sumsq.tables import TableWarning, sheets
from sumsq.tables.cells import read_number

HEADER = "name,größe,price\n"
BODY = "José,1.5,1200\nAnna,-2.25,350\nBo,3.125,15000\nZoë,4,70\n"
CLEAN = HEADER + BODY
X, Y = [[1.5], [-2.25], [3.125], [4]], [1200, 350, 15000, 70]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["name", "größe", "price"], *(["Bo", x, y] for (x,), y in zip(X, Y, strict=True))]


def assert_clean(path, **options):
    table = load_table(path, "price", **options)
    assert table.X.tolist() == X
    assert table.y.tolist() == Y
    assert table.X.dtype == table.y.dtype == np.float64
    assert [name.lower() for name in table.feature_names] == ["größe"]


SAME = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "runs of spaces": CLEAN.replace(",", "   "),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": "\n".join(f'"{s}"'.replace(";", '","') for s in EUROPEAN.split()),
    "thousands spaces": EUROPEAN.replace("1200", "1\u202f200").replace("15000", "15\u00a0000"),
    "currency": HEADER + 'a,1.5,"$1,200.00"\nb,(2.25),$350\nc,3.125, $15000 \nd,4,$ 70\n',
    "units": HEADER + "a,1.5 m,1200\nb,−2.25m,350\nc,3.125 m,15000\nd,4 m,70\n",
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "spaces": CLEAN.replace(",", " , "),
    "names": '"Name", "Größe" ,\'PRICE\'\n' + BODY,
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "empty rows": "\n\n" + CLEAN.replace("\nBo", "\n\n  \n,,\nBo") + ",,\n\n",
    "empty row under the header": HEADER + "\n" + BODY,
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.split()),
    "title": "Prices in 2024\n\n" + CLEAN,
    "title with commas": "Prices, sizes, names, and more, 2024\n" + EUROPEAN,
    "title wider than the table": "Prices,,,,,\n" + CLEAN,
    "title and old Mac line ends": "Prices\r\r" + CLEAN.replace("\n", "\r"),
    "title of two lines": ',"Prices\nin 2024"\n\n' + CLEAN,
    "title and Windows line ends": "Prices\r\n\r\n" + CLEAN.replace("\n", "\r\n"),
    "export details": "Report:,Prices\nRows:,4\n\n" + CLEAN,
    "details as wide as the table": "Made by,Bo,today\n\n" + CLEAN,
    "comments": "# sizes, prices, names\n" + CLEAN,
    "group names": "who,measured,measured\n" + CLEAN,
    "line for Excel": "sep=;\n" + EUROPEAN,
    "text with separators": CLEAN.replace("Bo", '"Lee, Bo;\n""Jr"""').replace("Anna", "a;b|c"),
    "row numbers": ",größe,price\n0,1.5,1200\n1,-2.25,350\n2,3.125,15000\n3,4,70\n",
    "row numbers saved twice": ",Unnamed: 0,größe,price\n0,1,1.5,1200\n1,2,-2.25,350\n"
    "2,3,3.125,15000\n3,4,4,70\n",
    "dates": CLEAN.replace("José", "1.2.2024").replace("Anna", "3 Jan").replace("Bo", "4 Jan"),
    "serial dates": "date,größe,price\n45000,1.5,1200\n45001,-2.25,350\n45007,3.125,15000\n"
    "45009,4,70\n",
    "months": "when,größe,price\n11.2023,1.5,1200\n12.2023,-2.25,350\n01.2024,3.125,15000\n"
    "02.2024,4,70\n",
    "booleans": "ok,größe,price\nTRUE,1.5,1200\nFALSE,-2.25,350\nTRUE,3.125,15000\nTRUE,4,70\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_same_arrays(write, text):
    assert_clean(write(text))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(write, encoding):
    assert_clean(write(CLEAN, encoding=encoding))
    assert load_table(write('"1.5",2\n3,4\n', encoding=encoding)).X.tolist() == [[1.5, 2], [3, 4]]


def test_an_accent_far_down_decides_the_encoding(write):
    path = write("name,size\n" + "plain,1.5\n" * 20_000 + "Zoë,2\n", encoding="cp1252")
    assert load_table(path).categories["name"][-1] == "Zoë"
    with pytest.raises(ValueError, match=r'not utf-8 text.*encoding="cp1252"'):
        load_table(path, encoding="utf-8")


def test_utf_16_without_a_mark(write):
    path = write(CLEAN, encoding="utf-16-le")
    with pytest.raises(ValueError, match='encoding="utf-16-le"'):
        load_table(path)
    assert_clean(path, encoding="utf-16-le")


def test_a_file_large_enough_for_pandas_to_read_in_parts(write):
    row, n = "a long name to fill the line,1.5,7\n", 160_000
    text = "Title\n\n" + HEADER + row * n + "\nb,NA,1\n" + row * n + "c,2,"
    with pytest.warns(TableWarning, match='1 in "größe"'):
        assert load_table(write(text + "8\n")).X.sum(axis=0).tolist() == [3 * n + 2, 14 * n + 8]
    with pytest.raises(ValueError, match=f'line {2 * n + 6}, column "price"'):
        load_table(write(text + "8o\n"))


def test_another_code_page_is_named_in_the_message(write):
    path = write("цена;вес\n1;2\n5;3\n", encoding="cp1251")
    assert load_table(path).X.tolist() == [[1, 2], [5, 3]]
    with pytest.raises(ValueError, match="encoding="):
        load_table(path, "цена")
    assert load_table(path, "цена", encoding="cp1251").feature_names == ["вес"]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (CLEAN + "Total,6.375,16620\n", "line 6, which holds totals"),
        (CLEAN + "Total,,16620\nAverage,1.594,4155\n", r"line 6, .* \(2 such rows"),
        (HEADER + "Total,6.375,16620\n" + BODY, "line 2, which holds totals"),
        (CLEAN + "Total sales,,16620\n", "line 6, which holds totals"),
        (CLEAN + "Gesamtergebnis,,16620\n", "line 6, which holds totals"),
        (
            CLEAN.replace("Bo,", "North Total,-0.75,1550\nBo,")
            + "South Total,7.125,15070\nGrand Total,6.375,16620\n",
            r"line 4, .* \(3 such rows",
        ),
        (HEADER + "Who?,Size?,Cost?\n{Q1},{Q2},{Q3}\n" + BODY, "line [23], which has words"),
        (HEADER + ",m,$\n" + BODY, "line 2, which has words"),
        (CLEAN.replace("Bo,", HEADER + "Bo,"), "line 4, which holds the header again"),
        ("größe,price\n1.5,1200\n-2.25,350\n3.125,15000\n4,70\n\nSource: us\n", "line 7, .* note"),
    ],
)
def test_rows_that_are_not_data(write, text, warning):
    with pytest.warns(TableWarning, match=warning):
        assert_clean(write(text))


def test_a_long_column_of_names(write):
    rows = "".join(f"C{i},{i % 2}\n" for i in range(6000))
    with pytest.warns(TableWarning, match="line 6004, which holds totals"):
        table = load_table(write(f"who,x\n{rows},\n,1\nTotal,3001\n"))
    assert (table.X.shape, table.left_out) == ((6001, 1), {"who": "text"})
    with pytest.raises(ValueError, match="line 6002 opens a quotation mark"):
        load_table(write(f'who,x\n{rows}"a,1\nb",2\n'))


def test_a_row_that_is_only_called_total_is_kept(write):
    with pytest.warns(TableWarning, match="Kept line 5"):
        assert_clean(write(CLEAN.replace("Zoë", "Total")))


@pytest.mark.parametrize("title", ["", "Prices\n\n"])
@pytest.mark.parametrize("body", [BODY, EUROPEAN.partition("\n")[2]])
def test_no_header(write, title, body):
    table = load_table(write(title + body), "column 3")
    assert (table.X.tolist(), table.y.tolist()) == (X, Y)
    assert "no header" in repr(table)


@pytest.mark.parametrize("header", ["land,2023,2024,2025", ",0,1,2", "id,400,410,420"])
def test_numbers_as_names(write, header):
    table = load_table(write(f"{header}\n1,2.5,3,9\n2,4,1,7\n"), features=header.split(",")[1:])
    assert table.X.tolist() == [[2.5, 3, 9], [4, 1, 7]]


@pytest.mark.parametrize(
    ("text", "message", "option", "expected"),
    [
        ("a;b\n1.234;5\n7;6\n", 'line 2.*decimal=","', {"decimal": ","}, [[1234, 5], [7, 6]]),
        ('a,b\n7,5\n"2,500",6\n', 'line 3.*decimal="."', {"decimal": "."}, [[7, 5], [2500, 6]]),
        ("land,2020\nA,5\nB,7\n", "header=1", {"header": 1}, [[5], [7]]),
        ("dose,10,20,30\nA,5,3,8\n", "header=1", {"header": 1}, [[5, 3, 8]]),
        ("dose,5,10\n" + "A,0.5,3\n" * 9, "header=1", {"header": 1}, [[0.5, 3]] * 9),
        ("0,1,2\n5,3,8\n", "header=1", {"header": 1}, [[5, 3, 8]]),
        ("0,1,2\n5,3,8\n", "header=False", {"header": False}, [[0, 1, 2], [5, 3, 8]]),
        ("a\n1,5\n2,25\n", 'separator=";"', {"separator": ";"}, [[1.5], [2.25]]),
        ("a b\n1  2.5\n3  4\n", 'separator=" "', {"separator": " "}, [[1, 2.5], [3, 4]]),
        ("Rows,3\na,b\n1,7\n3,4\n8,2\n", "header=", {"header": 2}, [[1, 7], [3, 4], [8, 2]]),
    ],
)
def test_doubt_names_the_option_that_settles_it(write, text, message, option, expected):
    path = write(text)
    with pytest.raises(ValueError, match=message):
        load_table(path)
    assert load_table(path, **option).X.tolist() == expected


def test_spaces_that_show_only_far_down(write):
    text = HEADER + "a long name to fill the line,1.5,7\n" * 4000 + "  \nb, NA, 1\nc, 2, 3\n"
    with pytest.warns(TableWarning, match="1 of 4,002 rows"):
        assert load_table(write(text)).X[-2:].tolist() == [[1.5, 7], [2, 3]]


def test_a_decimal_mark_that_shows_only_far_down(write):
    table = load_table(write("a;b\n" + "1.250;7\n" * 500 + "2.500,5;0,5\n"))
    assert table.X[[0, -1]].tolist() == [[1250, 7], [2500.5, 0.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("350", "35O"), 'line 3, column "price", has "35O"'),
        (CLEAN.replace("1.5", "about 1.5"), 'line 2, column "größe"'),
        (CLEAN.replace("70", "inf"), 'line 5, column "price"'),
        (EUROPEAN.replace(";4;", ";4.5;"), 'line 5, column "größe"'),
        ("Title\n\n" + CLEAN.replace("Anna", '"An\nna"').replace("70", "7o"), "line 8, column"),
        (CLEAN + "Al,2,5\n" * 500 + "Al,2,5 kg\n", "line 506, column"),
        ("x\n1o\n2\n3\n", 'line 2, column "x"'),
        ("1.5,o2\n2,7\n3,1\n", "line 1 could hold names or data"),
        (CLEAN.replace("1.5", "1,5"), "line 2 has 4 cells"),
        (CLEAN + "Al,2,5\n" * 500 + "Al,2,5,5\n", "line 506 has 4 cells"),
        (CLEAN.replace("Bo", '"Bo'), "line 4 opens a quotation mark"),
        (CLEAN.replace("Anna", '"').replace("Zoë", '"'), "line 3 opens a quotation mark"),
        ("", "empty"),
        (HEADER, "no rows"),
        ("a,b\nx,y\nz,w\n", "no column of numbers"),
        ("a,b\n1,\n,2\n", 'every row misses a value: 1 in "a", 1 in "b"'),
    ],
    ids=lambda text: text[-30:],
)
def test_faults_are_named(write, text, message):
    with pytest.raises(ValueError, match=message):
        load_table(write(text))


@pytest.mark.parametrize(
    ("cell", "point", "comma"),
    [
        ("1,234", 1234, 1.234),
        ("0,125", None, 0.125),
        ("1.234,5", None, 1234.5),
        ("12,34,567.5", 1234567.5, None),
        ("1'234.5", 1234.5, None),
        ("12.3%", 0.123, None),
        ("$(5)", -5, -5),
        ("5-", -5, -5),
        (" $-   ", 0, 0),
        ("-   €", 0, 0),
        ("1,5E-3", None, 0.0015),
        ("１２", 12, 12),
        *((text, None, None) for text in ["1.2.3", "1,23,4", "5²", "3rd", "1-2", "--1", "1_000"]),
    ],
)
def test_spellings(cell, point, comma):
    assert [None if math.isnan(v) else v for v in read_number(cell)[:2]] == [point, comma]


@given(
    st.lists(
        st.tuples(st.integers(-(10**8), 10**8), st.text("ab ,;\"'\né", max_size=6)), min_size=1
    ),
    st.sampled_from(",;\t"),
    st.sampled_from([{}, {",": ""}, {",": ".", ".": ","}, {",": "", ".": ","}]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-16", "cp1252"]),
)
def test_any_dialect_round_trips(rows, separator, marks, ending, encoding):
    stream = io.StringIO()
    writer = csv.writer(stream, delimiter=separator, lineterminator=ending)
    writer.writerow(["note", "a", "b"])
    spell = str.maketrans(marks)
    writer.writerows([text, f"{n / 100:,.2f}".translate(spell), n % 7] for n, text in rows)
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "t.csv")).write_bytes(stream.getvalue().encode(encoding))
        assert_array_equal(load_table(path).X, [[n / 100, n % 7] for n, _ in rows])


def test_workbooks(write):
    dated = [[None, datetime.date(2024, 1, i + 1), *row, True] for i, row in enumerate(ROWS)]
    dated[0] = [None, "when", *ROWS[0], "ok"]
    as_text = [[str(cell).replace(".", ",") for cell in row] for row in ROWS]
    for rows in (ROWS, as_text, [["Prices"], [], *dated]):
        assert_clean(write({"Notes": [["Read me"]], "Data": rows}))


def test_a_large_workbook_shows_progress(write, monkeypatch, capsys, tmp_path):
    path = write({"Data": ROWS})
    load_table(path)
    assert not capsys.readouterr().out
    monkeypatch.setattr("sumsq.tables.workbook.SLOW_CELLS", 12)
    load_table(path).save(tmp_path / "out.xlsx", {"new": Y})
    reading, writing = capsys.readouterr().out.splitlines()
    assert reading.startswith("Reading table.xlsx: 4 rows")
    assert writing.startswith("Writing the workbook: 3 rows")


def test_several_sheets(write):
    path = write({"Old": [["a", "price"], [1, 2], [3, 5]], "New": ROWS})
    with pytest.warns(TableWarning, match='sheet "Old".*"New"'):
        load_table(path)
    assert_clean(path, sheet="New")
    with pytest.raises(ValueError, match="'Old', 'New'"):
        load_table(path, sheet="Newer")


def test_a_mistyped_cell_in_a_workbook(write):
    with pytest.raises(ValueError, match='row 8, column "price"'):
        load_table(write({"Data": [[], [], *ROWS, ["Al", 2, datetime.date(2024, 1, 5)]]}))


def test_paths_that_are_not_tables(write, tmp_path):
    for path, message in [
        ("https://example.invalid/a.csv", "web address"),
        (tmp_path / "absent.csv", "no file"),
        (tmp_path, "no file"),
        (write(CLEAN, "old.xls"), "Save it as CSV or .xlsx"),
        (write(CLEAN, "renamed.xlsx"), "not a workbook"),
        (3, "must name a file"),
    ]:
        with pytest.raises(ValueError, match=message):
            load_table(path)


def test_the_size_limit(write, monkeypatch):
    packed = write({"Data": ROWS * 100})
    monkeypatch.setattr(sheets, "SIZE_LIMIT", packed.stat().st_size)
    for path in (packed, write(CLEAN * 1000)):
        with pytest.raises(ValueError, match="the limit is"):
            load_table(path)


def test_importing_sumsq_does_not_load_the_readers():
    code = "import sumsq, sys; assert not {'pandas', 'bs4', 'openpyxl'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_slip_in_the_first_cell_does_not_set_the_decimal_mark(write):
    with pytest.raises(ValueError, match=r'line 2, column "a", has "4\.5"'):
        load_table(write("a;b\n4.5;1\n" + "1,5;2\n2,25;7\n" * 4))


def test_a_line_with_empty_cells_past_the_header(write):
    assert_clean(write(CLEAN.replace("350", "350,,")))


def test_a_wide_table(write):
    numbers = np.random.default_rng(0).normal(50, 20, (20, 2000)).round(2)
    names = [f"x{j}" for j in range(2000)]
    rows = [["Spectra"], [], ["id", *names], *([f"s{i}", *row] for i, row in enumerate(numbers))]
    table = load_table(write("\n".join(";".join(map(str, row)) for row in rows).replace(".", ",")))
    assert (table.feature_names, table.left_out) == (names, {"id": "text"})
    assert_array_equal(table.X, numbers)
