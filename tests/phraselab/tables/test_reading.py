import gzip
import io
import lzma
import random
import subprocess
import sys
from unittest.mock import patch

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.errors import InputError
from phraselab.tables import FORMATS, read_table, reading, sources, write_table
from phraselab.tables.cells import are_clean, tidy, unescape
from phraselab.tables.delimited import split_rows
from phraselab.tables.even_rows import even_columns
from phraselab.tables.mapping import Field, apply_mapping

CLEAN = "phrase,score\nred café,0.25\nnull,-1.5\n007,1234.5\n"
PHRASES, SCORES = ["red café", "null", "007"], [0.25, -1.5, 1234.5]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def workbook(*sheets):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


CELLS = [("Phrase", "Score"), *zip(PHRASES, SCORES, strict=True)]
AS_SAVED = {
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "cp1252")},
    "semicolons": GERMAN.encode("cp1252"),
    "thousands": GERMAN.replace("1234", "1.234").encode(),
    "declared": f"sep=;\n{GERMAN}".encode(),
    "tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "old line ends": CLEAN.replace("\n", "\r").encode(),
    "header case": CLEAN.replace("phrase,score", " PHRASE , Score").encode(),
    "title": f"My study, second try\n\nExported,2024-01-01\n\n{CLEAN}".encode(),
    "empty rows": ("\n,\n" + CLEAN.replace("\n", "\r\n\r\n , \r\n")).encode(),
    "trailing separators": CLEAN.replace("\n", ",,\n").encode(),
    "units": CLEAN.replace("score\n", "score\n,(points)\n").encode(),
    "dash for units": CLEAN.replace("score\n", "score\n,-\n").encode(),
    "total": f"{CLEAN}Total,1233.25\n".encode(),
    "repeated header": CLEAN.replace("null", "phrase,score\nnull").replace("\n", ",x\n").encode(),
    "decomposed": CLEAN.replace("é", "e\u0301").replace(" ", "\xa0").replace("-", "−").encode(),
    "gzip": gzip.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "xlsx": workbook(CELLS),
    "xlsx with notes": workbook([["Read me"]], [[], ["My study"], [], *CELLS]),
}


@pytest.mark.parametrize("data", AS_SAVED.values(), ids=AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(data):
    table = read_table(data, "phrases.csv")
    assert (table.text("phrase"), table.numbers("score")) == (PHRASES, SCORES)


@pytest.mark.parametrize(
    ("text", "has_header", "rows"),
    [
        ("red car\nbig idea\n", False, [("red car",), ("big idea",)]),
        ("AN_pair\nred car\nbig idea\n", True, [("red car",), ("big idea",)]),
        (
            "apple\npear\nsentence\nriver\n",
            False,
            [("apple",), ("pear",), ("sentence",), ("river",)],
        ),
        (
            "red car\nbig idea,3\nold moon,4\n",
            False,
            [("red car", ""), ("big idea", "3"), ("old moon", "4")],
        ),
        ("right word\nred car\n", False, [("right word",), ("red car",)]),
        ("# Made in May\nred car\n", False, [("red car",)]),
        ("# A set\n# Left\tRight\tRating\ncup\tmug\t4\n", True, [("cup", "mug", "4")]),
        ("#left\tright\trating\ncup\tmug\t4\n", True, [("cup", "mug", "4")]),
        ("#word\n#metoo\n", False, [("#word",), ("#metoo",)]),
        ("My list\nPhrase\nred car\n", True, [("red car",)]),
        ("cat\nword\nitem\n", False, [("cat",), ("word",), ("item",)]),
        ("phrase\nbig, bad wolf\nred, red rose\n", True, [("big, bad wolf",), ("red, red rose",)]),
        (
            '"No," he said.\nWell, I do.\nFine.\n',
            False,
            [('"No," he said.',), ("Well, I do.",), ("Fine.",)],
        ),
        ("word\titem\t3\ncup\tmug\t4\n", False, [("word", "item", "3"), ("cup", "mug", "4")]),
        (
            "a b,good\nc d,bad\ne f,good\n",
            False,
            [("a b", "good"), ("c d", "bad"), ("e f", "good")],
        ),
        ("a b;0,5\nc d;1,5\n", False, [("a b", "0,5"), ("c d", "1,5")]),
        ("y,x\n1,2\n", True, [("1", "2")]),
        (",y,x\n0,1,2\n1,3,4\n", True, [("0", "1", "2"), ("1", "3", "4")]),
        ("phrase,n\na,1\nb,2\ntotal,9\n", True, [("a", "1"), ("b", "2"), ("total", "9")]),
        ("left,right\nleft,right\na,b\n", True, [("left", "right"), ("a", "b")]),
    ],
)
def test_no_row_of_data_is_taken_for_a_header_or_title(text, has_header, rows):
    table = read_table(text.encode(), expect=["left", "right"])
    assert (table.has_header, table.rows) == (has_header, rows)


@pytest.mark.parametrize(
    "text",
    [
        "fox,hen\nowl,rat\nbee,ant\n",
        "fox\nred car\nbig idea\n",
        "fox,unrated\nowl,3\nbee,4\n",
        "fox,hen\nleft,right\nbee,ant\n",
        "fox\nowl\n\nword\nbee\n",
        "fox hole\nphrase\nred car\nbig idea\n",
    ],
)
def test_a_row_that_only_looks_like_a_header_is_asked_about(text):
    fields, expect = [Field("phrase", "", position=0)], ["left", "right"]
    with pytest.raises(InputError, match=r"could be column names or data.*--header"):
        apply_mapping(read_table(text.encode(), expect=expect), fields, {})
    table = apply_mapping(read_table(text.encode(), expect=expect, header=False), fields, {})
    assert table.text("phrase") == [line.split(",")[0] for line in text.split("\n") if line]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("тёплый закон и громкая мысль", "cp1251"),
        ("żółty księżyc", "cp1250"),
        ("κόκκινη ιδέα", "cp1253"),
        ("静かな月と赤い車", "shift_jis"),
    ],
)
def test_another_encoding_is_read_and_named_with_a_word(text, encoding):
    table = read_table(f"phrase\n{text}\n".encode(encoding))
    assert table.text(0) == [text]
    assert f"“{text.split()[0]}”" in table.notes[0]
    assert "--encoding" in table.notes[0]


def test_a_named_encoding_overrules_and_must_fit():
    data = "phrase\nred car\ncrème brûlée\n".encode("mac-roman")
    assert read_table(data, encoding="mac-roman").text(0)[1] == "crème brûlée"
    assert read_table("\ufeffphrase\né\n".encode(), encoding="utf-8").notes == []
    for name, message in (("utf-8", "line 3: this is not utf-8"), ("rot13", "not a known text")):
        with pytest.raises(InputError, match=message):
            read_table(data, encoding=name)


OPEN_QUOTE = [('"Stay here.', "Here stay."), ("It rains.", "It rain."), ('Or go."', "Go or.")]


def test_quotes_in_tsv_and_lists_do_not_join_rows():
    assert read_table("\n".join(map("\t".join, OPEN_QUOTE)).encode(), "a.tsv").rows == OPEN_QUOTE
    lines = [left for left, _ in OPEN_QUOTE]
    assert read_table("\n".join(lines).encode(), "a.txt").text(0) == lines


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [1, 2])
def test_a_quote_that_joins_rows_of_csv_is_refused(width, ending):
    rows = [("text", "other"), *OPEN_QUOTE]
    with pytest.raises(InputError, match="row 2: a quote opens here and closes 2 line"):
        read_table(ending.join(",".join(row[:width]) for row in rows).encode(), "a.csv")


@pytest.mark.parametrize(
    "text",
    [
        'text\n"One, two\nthree"\n',
        'text,n\n"One, two\nthree",1\n',
        'text\r\n"One, two\nthree"\r\n',
        'text\tn\n"One, two\nthree"\t1\n',
    ],
)
def test_a_cell_may_hold_a_line_break(text):
    assert read_table(text.encode(), "a.csv").text(0) == ["One, two\nthree"]


@pytest.mark.parametrize("separator", " \t,;")
@pytest.mark.parametrize("row_names", [True, False])
def test_what_r_writes(separator, row_names):
    rows = [['"a \\"b\\" NA c"', "NA"], ['"NA"', "2"], ["NA", "3"]]
    named = [[f'"{7 * n}"'] * row_names + row for n, row in enumerate(rows)]
    table = read_table("\n".join(map(separator.join, [['"w"', '"n"'], *named])).encode())
    assert (table.columns, table.na_is_word) == (["w", "n"], True)
    assert table.rows == [('a "b" NA c', ""), ("NA", "2"), ("", "3")]


def test_what_r_writes_unquoted_or_in_one_column():
    assert read_table(b"w n\n1 a 5\n2 b 6\n", expect="wn").rows == [("a", "5"), ("b", "6")]
    assert read_table(b'"phrase"\n"1" "red car"\n"2" "NA"\n').rows == [("red car",), ("NA",)]


def test_pcibex_comments_name_the_columns():
    lines = ["#", "# Columns below this comment are as follows:", "# 1. Value.", "# 2. Comments."]
    lines += ["a%2C b,x", "# 2. left.", "# 3. Comments.", "c,red car,y"]
    table = read_table("\n".join(lines).encode())
    assert (table.format, table.columns) == ("PCIbex", ["Value", "Comments", "left"])
    assert table.rows == [("a, b", "x", ""), ("c", "y", "red car")]
    assert list(table.row_numbers) == [5, 8]


@pytest.mark.parametrize("depth", [101, 300, 5000])
def test_deep_json_is_refused(depth):
    line = '{"a": ' + "[" * depth + "]" * depth + "}"
    for text in (f"{{}}\n{line}", f"[{line}]"):
        with pytest.raises(InputError, match="nested more than 64 levels deep"):
            read_table(text.encode(), "a.json")
    assert read_table(("[" + '{"a": [1]},' * depth + "{}]").encode(), "a.json").text(0)[0] == "[1]"


def test_commas_inside_quotation_marks_do_not_split_a_list():
    lines = ['"Go," he said, "now"', "red car"]
    assert read_table("\n".join(lines).encode(), "a.txt").text(0) == lines


def test_the_header_can_be_overruled():
    assert read_table(b"phrase\nword\n", header=False).text(0) == ["phrase", "word"]
    assert read_table(b"a b\nc d\n", header=True).columns == ["a b"]


@pytest.mark.parametrize("text", ["€ œuvre", "naïve ½", "红色 汽车", "مُحَمَّد", "שָׁלוֹם", "Ã b"])
def test_short_utf8_files_are_not_garbled(text):
    assert read_table(f"phrase\n{text}\n".encode()).text(0) == [text]


@pytest.mark.parametrize(
    ("data", "name", "message"),
    [
        (b"", "a.csv", "a.csv is empty"),
        (b"phrase,score\n\n", "a.csv", "no rows of data"),
        (b"phrase,score\n\na,1\nbig, bad wolf,2\n", "a.csv", "row 4: it has more cells"),
        (b'phrase,score\na,1\n"b,2\nc,3\n', "a.csv", "row 3: a quoted cell is not closed"),
        (bytes(range(256)) * 9, "a.csv", "not a table"),
        (gzip.compress(CLEAN.encode())[:-9], "a.csv.gz", "damaged"),
        (workbook(CELLS)[:900], "a.xlsx", "cannot be opened as a workbook"),
        (b"PAR1 and no more", "a.parquet", "damaged"),
        (b'{"a": 1}\n{"a": \n', "a.jsonl", "line 2: not valid JSON"),
        (b"[1]", "a.json", "row 1: expected an object"),
        (b"a," * 3000, "a.csv", "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_with_the_cause(data, name, message):
    with pytest.raises(InputError, match=message):
        read_table(data, name)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"Cannot read .*nothing\.csv"):
        read_table(tmp_path / "nothing.csv")


def test_the_size_limit_applies_after_unpacking(monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1_000_000)
    with pytest.raises(InputError, match="1 MB once unpacked"):
        read_table(gzip.compress(b"a\n" * 5_000_000))


def test_a_stray_cell_in_a_far_corner_is_refused_before_loading():
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD100000"] = "phrase", "stray"
    book.save(data)
    with pytest.raises(InputError, match="reaches cell XFD100000"):
        read_table(data.getvalue())


@pytest.mark.parametrize("extension", [*FORMATS, "csv.gz", "csv.xz", "csv.bz2", "csv.zst"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, extension):
    path, chance, refused = tmp_path / f"a.{extension}", random.Random(1), 0
    write_table(path, ["phrase", "n"], [(f"café, {n}", n / 7) for n in range(30)])
    for _ in range(150):
        data = bytearray(path.read_bytes())
        start = chance.randrange(len(data))
        data[start : start + chance.choice([1, 5, len(data)])] = chance.randbytes(
            chance.randrange(4)
        )
        try:
            assert len(read_table(bytes(data), path.name)) > 0
        except InputError:
            refused += 1
    assert refused


def test_row_numbers_are_the_spreadsheets():
    table = read_table(workbook([[], ["Title"], [], ["phrase", "n"], ["a", 1], [], ["b", "x"]]))
    with pytest.raises(InputError, match="row 7: “x” in “n” is not a number"):
        table.numbers("N")


CELL = st.one_of(
    st.sampled_from(["a", "", "NA", " b ", '"c, d"', '"e ""f"""', '""', "'=1", "e\u0301", "left"]),
    st.text('a ,\t"\r\n\0\ufeff', max_size=3),
)


@settings(max_examples=150)
@given(
    st.lists(st.lists(CELL, min_size=3, max_size=3) | st.lists(CELL, max_size=4), max_size=3),
    st.sampled_from(",\t;"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([[], [["A title"], []], [['"left"', '"right"', '"n"']]]),
)
def test_a_large_text_gives_the_same_table_or_error_as_a_small_one(rows, separator, end, above):
    lines = [*above, ["left", "right", "n"], *[["x", "y", "1"]] * 250, *rows, ["z", "y", "2"]]
    data, outcomes = end.join(map(separator.join, lines)).encode(), []
    for size in (0, len(data)):
        with patch.object(reading, "LARGE_TEXT", size):
            try:
                outcomes.append(read_table(data, "a.csv", expect=["left"], encoding="utf-8"))
            except InputError as error:
                outcomes.append(str(error))
    assert outcomes[0] == outcomes[1]


def test_an_even_text_is_cut_by_pyarrow():
    found = split_rows('Title\nphrase,n\n"a, ""b""",1\n\nc,1\n', "a.csv", ["phrase"])
    assert even_columns(found, 2, 2, list) == [['a, "b"', "", "c"], ["1", "", "1"]]


def test_reading_loads_no_numerical_library():
    code = (
        "import sys; from phraselab.tables import read_table; read_table('café\\n'.encode());"
        "print({'numpy', 'pandas', 'pyarrow'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@given(st.lists(st.text(" \t\r\n\0'=-ae\xa0\x1c\u0301\u200b\u2003\ufeffé", max_size=4), max_size=3))
def test_cells_that_pass_for_clean_need_no_cleaning(cells):
    assert not are_clean(cells) or cells == [unescape(tidy(cell)) for cell in cells]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_long_table_is_read_like_a_short_one(end):
    rows = [(f"phrase {n % 700}", f"One line,\nand line {n}") for n in range(40_000)]
    lines = ["phrase,note", *(f'{phrase},"{note}"' for phrase, note in rows), "cafe\u0301 , '=1"]
    table = read_table(end.join(lines).encode())
    assert table.rows == [*rows, ("café", "=1")]
    assert table.row_numbers[-1] == len(lines)
    assert len(set(map(id, table.text("phrase")))) < 5_000  # equal cells share their memory
