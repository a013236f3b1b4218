import gzip
import io
import lzma
import random
import subprocess
import sys

import openpyxl
import pytest

from phraselab.errors import InputError
from phraselab.tables import FORMATS, read_table, sources, write_table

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
    table = read_table(text.encode())
    assert (table.has_header, table.rows) == (has_header, rows)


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


def test_reading_loads_no_numerical_library():
    code = (
        "import sys; from phraselab.tables import read_table; read_table('café\\n'.encode());"
        "print({'numpy', 'pandas', 'pyarrow'} & sys.modules.keys())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
