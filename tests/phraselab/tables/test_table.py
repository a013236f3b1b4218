from datetime import UTC, datetime

import pytest

from phraselab.errors import InputError
from phraselab.tables import read_table
from phraselab.tables.mapping import Field, apply_mapping, guess_mapping

MOMENT = datetime(2019, 11, 19, 23, 37, 38, tzinfo=UTC)


def column(*cells, separator="\t"):
    lines = [f"item{separator}value", *(f"x{separator}{cell}" for cell in cells)]
    return read_table("\n".join(lines).encode())


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,200", "0,5"], [1.2, 0.5]),
        (["1,200", "0.5"], [1200, 0.5]),
        (["1.200", "3"], [1.2, 3]),
        (["1 200", "1'200.5", "1e-3", "１２"], [1200, 1200.5, 0.001, 12]),
        (["1", "NA", "", "NaN"], [1, None, None, None]),
    ],
)
def test_a_column_settles_its_own_decimal_mark(cells, numbers):
    assert column(*cells).numbers("value") == numbers


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (column("7", "1,200"), "row 3: “1,200” in “value” could be 1.2 or 1200"),
        (column("7", "1.200", separator=";"), "could be 1.2 or 1200"),
        (column("0.5", "0.7", "0,6"), "row 4: “0,6” in “value” has another decimal mark"),
        (column("1", "1e999"), "row 3: “1e999” in “value” is not a number"),
    ],
)
def test_unclear_numbers_are_not_guessed(table, message):
    with pytest.raises(InputError, match=message):
        table.numbers("value")


@pytest.mark.parametrize(
    "cell",
    [
        *("2019-11-19T23:37:38Z", "2019-11-20 00:37:38+01:00", "2019/11/19 23:37:38"),
        *("Tue Nov 19 15:37:38 PST 2019", "11/19/2019 23:37:38", "19/11/2019 23:37:38"),
        *("19.11.2019 23:37:38", "11/19/19 11:37:38 PM", "19 Nov 2019 23:37:38"),
        *("1574206658", "1574206658000", "43788.98446759"),
    ],
)
def test_times_in_every_spelling(cell):
    assert column(cell, "").times("value") == [MOMENT, None]


def test_day_and_month_are_not_guessed():
    with pytest.raises(InputError, match=r"row 2: .* day or the month first"):
        column("4/12/2017 07:06").times("value")
    assert column("4/12/2017 07:06").times("value", day_first=True)[0].month == 12
    assert column("4/12/2017", "4/13/2017").times("value")[0].month == 4
    for cell in ("soon", "07:06", "19 Nov 2019 10:00 XYZ"):
        with pytest.raises(InputError, match="row 2"):
            column(cell).times("value")


def test_a_frame_types_numbers_and_keeps_words_and_codes():
    table = read_table(b"word,code,n,x,ok\nnull,007,1,0.5,TRUE\nNA,7,2,NA,false\n")
    frame = table.frame()
    assert frame[["word", "code"]].to_numpy().tolist() == [["null", "007"], ["NA", "7"]]
    assert [frame[name].dtype.kind for name in ("n", "x", "ok")] == ["i", "f", "b"]
    assert table.frame(["N"], text=["n"])["N"].tolist() == ["1", "2"]


def test_a_stray_word_does_not_turn_a_predictor_into_text():
    with pytest.raises(InputError, match="row 4: “3o” in “value” is not a number"):
        column("1", "2", "3o").frame(["value"])


def test_the_level_none_is_not_dropped_as_missing():
    table = column("none", "1", "2")
    assert table.frame(["value"], text=["value"])["value"].tolist() == ["none", "1", "2"]
    with pytest.raises(InputError, match="row 2: “none” in “value” is not a number"):
        table.frame(["value"])


def test_errors_name_the_columns():
    with pytest.raises(InputError, match=r"no column “score”\. Its columns are: item, value"):
        column("1").text("score")
    with pytest.raises(InputError, match="2 columns named “n”"):
        read_table(b"phrase,n,n\na,1,2\n").text("n")
    with pytest.raises(InputError, match="row 3: “value” is empty"):
        column("1", "").text(1, required=True)


@pytest.mark.parametrize(
    ("header", "column"),
    [
        ("ID,Stimulus,n", "Stimulus"),
        ("Group,STIMULI,n", "STIMULI"),
        ("Item no.,Group,Text", "Text"),
        ("#,Wortpaar,n", "Wortpaar"),
        ("Wortpaar,Text,n", "Wortpaar"),
        ("Stimulus,Phrase,n", "Phrase"),
    ],
)
def test_a_name_that_we_know_counts_for_more_than_the_first_place(header, column):
    rows = [",".join("7" if c[0] in "I#n" else f"red {w}" for c in header.split(",")) for w in "ab"]
    table = read_table("\n".join([header, *rows]).encode(), expect=["phrase"])
    assert guess_mapping(table, [Field("phrase", "", position=0)]) == {"phrase": column}


def test_mapping_goes_by_choice_then_name_then_position():
    fields = [Field("phrase", "", position=0), Field("label", "", False, aliases=["class"])]
    table = read_table(b"item,Class,n\na b,deviant,1\n")
    assert apply_mapping(table, fields, {}).rows == [("a b", "deviant")]
    chosen = apply_mapping(table, fields, {"phrase": "n", "label": ""}, others=True)
    assert chosen.columns == ["phrase", "item", "Class"]
    for wrong, message in (({"phrase": "class"}, "chosen twice"), ({"frase": "n"}, "“frase”")):
        with pytest.raises(InputError, match=message):
            apply_mapping(table, fields, wrong)
