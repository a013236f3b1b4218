import csv
from datetime import UTC, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.tables import FORMATS, read_table, write_table, writing

FORMULAS = ["=1+1", "-ing", "+ANIM", "@home", "'=quoted", "''-twice"]
AWKWARD = [
    *FORMULAS,
    "null",
    "NA",
    "true",
    "007",
    "-5",
    "'tis",
    'a "b", c',
    "two\nlines",
    "红 שלום",
]
TEXT = st.text("ab ,;\t\n\"'=+-@|é红0", min_size=1).filter(lambda text: text == text.strip())


@pytest.mark.parametrize("extension", [*FORMATS, "csv.gz", "jsonl.xz"])
def test_what_we_write_reads_back_the_same(tmp_path, extension):
    path, moment = tmp_path / f"out.{extension}", datetime(2024, 3, 2, 1, 0, tzinfo=UTC)
    rows = [(text, -0.1 * n, n % 2 == 0, moment, None) for n, text in enumerate(AWKWARD)]
    assert write_table(path, ["phrase", "score", "gold", "at", "none"], iter(rows)) == len(rows)
    table = read_table(path)
    assert table.text("phrase") == AWKWARD
    assert table.numbers("score") == pytest.approx([row[1] for row in rows], rel=1e-14)
    assert table.flags("gold") == [row[2] for row in rows]
    assert (set(table.times("at")), set(table.text("none"))) == ({moment}, {""})


@settings(max_examples=200)
@given(
    st.integers(1, 3).flatmap(lambda n: st.lists(st.tuples(*[TEXT] * n), min_size=1, max_size=5))
)
def test_any_text_survives_csv(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_table(path, ["phrase", "left", "right"][: len(rows[0])], rows)
    assert read_table(path).rows == rows


def test_spreadsheets_get_no_formulas(tmp_path):
    for name in ("out.csv", "out.xlsx"):
        write_table(tmp_path / name, ["=name"], [[text] for text in FORMULAS])
    with (tmp_path / "out.csv").open(newline="") as file:
        assert {cell[0] for (cell,) in csv.reader(file)} == {"'"}
    cells = [cell for (cell,) in openpyxl.load_workbook(tmp_path / "out.xlsx").active]
    assert [(c.data_type, c.value) for c in cells] == [("s", t) for t in ["=name", *FORMULAS]]


def test_numpy_and_pandas_values(tmp_path):
    rows = [(np.float32(0.1), np.int64(3), np.True_, np.nan, pd.NA)]
    write_table(tmp_path / "out.csv", list("abcde"), rows)
    assert (tmp_path / "out.csv").read_text().splitlines()[1] == "0.1,3,true,,"


def test_a_full_sheet_continues_on_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr(writing, "SHEET_ROWS", 3)
    write_table(tmp_path / "out.xlsx", ["n"], [[n] for n in range(5)])
    sheets = [[n for (n,) in s.values] for s in openpyxl.load_workbook(tmp_path / "out.xlsx")]
    assert sheets == [["n", 0, 1], ["n", 2, 3], ["n", 4]]
    assert read_table(tmp_path / "out.xlsx").numbers("n") == [0, 1, 2, 3, 4]


def test_xlsx_keeps_milliseconds_and_awkward_cells(tmp_path):
    moment = datetime(2024, 3, 2, 1, 0, 5, 250_000, tzinfo=UTC)
    rows = [(None, 1, "x" * 40_000), (moment, float("inf"), ["a"])]
    write_table(tmp_path / "out.xlsx", ["at", "n", "text"], rows)
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert list(sheet.values)[1:] == [
        (None, 1, "x" * 32_767),
        (moment.replace(tzinfo=None), "inf", '["a"]'),
    ]
    assert (sheet.freeze_panes, sheet["A1"].font.b) == ("A2", True)


def test_xlsx_without_rows_has_its_header(tmp_path):
    assert write_table(tmp_path / "out.xlsx", ["a", "b"], []) == 0
    assert next(openpyxl.load_workbook(tmp_path / "out.xlsx").active.values) == ("a", "b")


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(ZeroDivisionError):
        write_table(path, ["n"], ([1 / n] for n in range(5000, -1, -1)))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_xlsx_text_is_never_markup(tmp_path):
    texts = ["<r>a & b</r>", "<r></r>", "_x0041_", "{=1+1}", "http://a.test/"]
    write_table(tmp_path / "out.xlsx", ["text"], [[text] for text in texts])
    assert read_table(tmp_path / "out.xlsx").text(0) == texts
    assert [path.name for path in tmp_path.iterdir()] == ["out.xlsx"]


@pytest.mark.parametrize(("name", "sep"), [("out.csv", ","), ("out.tsv", "\t")])
def test_numbers_beside_texts_keep_their_columns(tmp_path, name, sep):
    rows = [(None, 1, "null", 0.5, True, float("inf")), (2, None, None, float("nan"), None, 1.5)]
    write_table(tmp_path / name, list("abcdef"), rows)
    lines = (tmp_path / name).read_text().splitlines()[1:]
    assert lines == [line.replace(",", sep) for line in (",1,null,0.5,true,inf", "2,,,,,1.5")]
