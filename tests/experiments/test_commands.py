import json

import pytest

from experiments.models import Study
from phraselab.design.candidate_sets import COLUMNS, to_rows
from phraselab.errors import InputError
from phraselab.tables import write_table
from server.main import dispatch
from tasks.rank_two.sentences.candidates import shown_sets
from tests.experiments.conftest import PHRASES, SETS, assert_balanced, pairs_of

GOLD = "Phrase,Label\nred car,acceptable\nlegal potato,Deviant\n"
LIST = "\n".join(PHRASES)


@pytest.fixture
def study_command(db, tmp_path, monkeypatch, capsys):
    """Runs `study WORDS`, with each keyword written to a file of that name first."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("server.database.migrate", lambda: None)

    def run(words, **files):
        for name, text in files.items():
            (tmp_path / f"{name}.csv").write_text(text, encoding="utf-8")
        dispatch(["study", *words.split(), "--json"])
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    "text, option",
    [
        (LIST, ""),
        (f"\ufeffPhrase\r\n\r\n{LIST}", ""),
        ("stimulus,n\n" + "".join(f"{text},1\n" for text in PHRASES), ""),
        ("n;left\n" + "".join(f"1;{text}\n" for text in PHRASES), "--column LEFT"),
    ],
)
def test_a_phrase_list_becomes_an_open_balanced_study(study_command, text, option):
    words = f"create s --task forced-choice --items items.csv --gold gold.csv --open {option}"
    result = study_command(words, items=text, gold=GOLD)
    assert (result["state"], result["items"], result["gold"], result["overlap"]) == (
        "open",
        150,
        1,
        1,
    )
    study = Study.objects.get()
    assert_balanced(study, PHRASES)
    assert (
        not study.protocol.practice_trials
        + study.protocol.quiz_trials
        + len(study.protocol.screening())
    )


def test_ready_pairs_then_more_and_each_state(study_command):
    study_command(
        "create s --task forced-choice --items items.csv --overlap 3", items="right,left\nNA,null\n"
    )
    assert (
        study_command("add-items s more.csv", more="left,right\nnull,NA\n007,1.0\n")["added"] == 1
    )
    study = Study.objects.get()
    assert pairs_of(study) == [("null", "NA"), ("007", "1.0")]
    assert set(study.items.values_list("target", flat=True)) == {3}
    states = [study_command(f"{verb} s")["state"] for verb in ("open", "pause", "close")]
    assert states == ["open", "paused", "closed"]
    assert [each["slug"] for each in study_command("list")["studies"]] == ["s"]


def test_rank_two_takes_what_sentences_generate_writes(study_command, tmp_path):
    write_table(tmp_path / "sets.csv", COLUMNS, to_rows(SETS))
    assert study_command("create s --task rank-two --items sets.csv --open")["items"] == len(SETS)
    assert shown_sets(Study.objects.get()) == SETS


@pytest.mark.parametrize(
    "options, files, message",
    [
        ("", {"items": "phrase\nred car\n"}, "at least 2"),
        ("", {"items": "left,right\na,b\nc,c\n"}, "row 3.*itself"),
        ("", {"items": "left,other\na,b\n"}, "right"),
        ("", {"items": "source,candidate\na,b\n"}, "rank-two"),
        ("--gold gold.csv", {"gold": "phrase,label\na b,fine\n"}, "row 2"),
        ("--gold gold.csv", {"gold": "phrase,label\na b,deviant\n"}, "makes no gold question"),
        ("--corpus missing", {}, "missing"),
        ("--overlap 0", {}, "overlap"),
        ("--practice 2 --open", {}, "need 2 gold questions"),
    ],
)
def test_bad_input_names_its_cause_and_leaves_no_study(study_command, options, files, message):
    with pytest.raises(InputError, match=message):
        study_command(
            f"create s --task forced-choice --items items.csv {options}", **{"items": LIST} | files
        )
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    "text", ["a b,c d\ne f,g h\n", "oak,elm\nash,fir\n", "good,bad\na b,b a\n"]
)
def test_columns_that_may_be_pairs_are_asked_about(study_command, text):
    with pytest.raises(InputError, match=r"left,right.*--column"):
        study_command("create s --task forced-choice --items items.csv", items=text)
    assert not Study.with_unseen.exists()


def test_rows_that_differ_in_an_unseen_column_are_not_dropped_as_repeats(study_command):
    create = "create s --task forced-choice --items items.csv"
    rows = "id,sentence,left,right\np1,Is ice hot?,Yes,No\np2,Is tea hot?,Yes,No\n"
    with pytest.raises(InputError, match=r"row 3: .* row 2 with another “sentence”.*prompt"):
        study_command(create, items=rows)
    assert study_command(create, items=rows.replace("tea", "ice"))["items"] == 1


def test_the_same_options_under_other_prompts_are_other_questions(study_command):
    rows = "prompt,left,right\nIs ice hot?,Yes,No\nIs tea hot?,Yes,No\nIs ice hot?,Yes,No\n"
    study_command("create s --task forced-choice --items items.csv --fixed-sides", items=rows)
    more = "question,left,right\nIs tea hot?,Yes,No\nIs lava hot?,Yes,No\n"
    assert study_command("add-items s more.csv", more=more)["added"] == 1
    study = Study.objects.get()
    prompts = study.items.filter(reversible=True).order_by("pk").values_list("source", flat=True)
    assert list(prompts) == ["Is ice hot?", "Is tea hot?", "Is lava hot?"] and study.fixed_sides
    assert study.provenance["files"] == [
        {"kind": "pairs", "name": "items.csv", "rows": 2},
        {"kind": "pairs", "name": "more.csv", "rows": 1},
    ]
