"""Asking a model and importing its answers, when things go wrong or are done twice."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from hypothesis import given
from hypothesis import strategies as st

from exchange.imports.options import Options
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from experiments.lifecycle.deleting import delete_study
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from judgments.model_answers import ModelAnswer
from modeling import answers
from modeling.judges.measuring import measure_judges
from modeling.methods.text import methods_text
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.judge import endpoint
from phraselab.judge.prompt import Briefing, Prompt
from phraselab.tables import read_table
from server.main import dispatch
from tests.support.chat_endpoint import by_alphabet, chat_endpoint

pytestmark = pytest.mark.django_db

KEY = "made-up-key-for-the-mock"
PAIRS = [(f"red {n}", f"wet {n}") for n in ("cat", "sea", "map", "oak", "fog", "tax")]
PAIR = Prompt(Briefing("", ""), "", ["x", "y"], ties=True)
TWO = Prompt(Briefing("", "", ("Best", "Worst")), "", ["w", "x", "y", "z"])
SCALE = Prompt(Briefing("", "", (), True, ("Bad", "Good")), "x", ["-1", "0", "1"])


@pytest.fixture
def load(tmp_path):
    def load(study, lines, **options):
        (path := tmp_path / "answers.csv").write_text("\n".join(lines))
        return import_judgments(study=study, table=read_table(path), options=Options(**options))

    return load


@pytest.fixture
def study(researcher, load):
    """Two people always choose red, and a third always wet."""
    study = create_study(slug="study", task="forced-choice", owner=researcher)
    rows = [f"p{n},{a},{b},{b if n == 2 else a}" for n in range(3) for a, b in PAIRS]
    load(study, ["annotator,left,right,chosen", *rows])
    return study


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("PHRASELAB_JUDGE_KEY", KEY)
    monkeypatch.setattr(endpoint, "LONGEST_WAIT", 0)
    with chat_endpoint() as server:
        yield server


@pytest.fixture
def ask(server, capsys):
    def ask(*words):
        capsys.readouterr()
        dispatch(
            ["study", "judge", "study", "--endpoint", server.url, "--model", "m", "--json", *words]
        )
        printed = capsys.readouterr()
        assert KEY not in printed.out + printed.err
        return json.loads(printed.out)

    return ask


def test_it_retries_resumes_and_keeps_no_key(study, server, ask):
    assert (ask("--dry-run")["trials"], server.requests) == (12, [])
    server.script += [429, 503, 1.0, "Hmm.", by_alphabet, 400, "?", "A or B", KEY, by_alphabet, 401]
    with pytest.raises(InputError, match=r"refused the key \(401\)\.$"):
        ask("--parallel", "1", "--timeout", "0.5")
    assert ModelAnswer.objects.count() == 2
    assert server.requests[0][:2] == ("/v1/chat/completions", f"Bearer {KEY}")
    server.script.append(400)
    assert ask()["notes"] == [
        '1 trial: 127.0.0.1 replied 400: {"error": {"message": "No, Bearer [hidden]"}}'
    ]
    assert [ask()["added"] for _ in "12"] == [1, 0]
    record = study.imports.get(model="m")
    assert (record.answers, record.options["unanswered"]) == (12, 0)
    assert KEY not in repr([*study.imports.values(), *study.team.changes.values()])

    (judge,) = current_result(Run(), study).analysis["judges"]
    (row,) = judge["agreement"]
    assert [row[who]["estimate"] for who in ("model", "people")] == pytest.approx([2 / 3, 1 / 3])
    assert judge["first_shown"]["model"]["estimate"] == 0.5


def test_other_settings_need_another_name_and_a_side_bias_shows(study, server, ask):
    ask("--items", "1")
    with pytest.raises(InputError, match="another --name, or undo import 2"):
        ask("--temperature", "1")
    server.judge = "Answer: A"
    assert ask("--temperature", "1", "--name", "Lefty")["added"] == 12
    lefty = current_result(Run(), study).analysis["judges"][1]
    assert (lefty["first_shown"]["model"]["estimate"], lefty["consistency"]["estimate"]) == (1, 0)
    assert lefty["agreement"][0]["model"]["estimate"] == 0.5


@pytest.mark.parametrize(
    ("reply", "words", "requests"),
    [
        (307, "Check the endpoint's address", 1),
        (404, "404", 1),
        ("No idea", "8 trials in a row", 24),
    ],
)
def test_a_hopeless_run_stops_and_leaves_nothing(study, server, ask, reply, words, requests):
    server.judge = reply
    with pytest.raises(InputError, match=words) as refusal:
        ask()
    assert KEY not in str(refusal.value)
    assert (len(server.requests), study.imports.count()) == (requests, 1)


def test_a_key_is_not_sent_in_the_clear(study, server, ask, monkeypatch):
    monkeypatch.setattr(endpoint, "THIS_MACHINE", set())  # the mock stands for another machine
    with pytest.raises(InputError, match="others could read the key"):
        ask()
    assert server.requests == []


@pytest.mark.parametrize(
    ("prompt", "reply", "picks"),
    [
        (PAIR, "b.", (1,)),
        (PAIR, "Answer: A? No.\n**Final answer:** Response B", (1,)),
        (PAIR, "<think>Answer: A</think>\nAnswer:\n\nTie", ()),
        (PAIR, "<think>Answer: A", None),
        (PAIR, "A cat is better than B", None),
        (PAIR, "Answer: A or B", None),
        (PAIR, "Answer: C", None),
        (TWO, "Answer: D, A", (3, 0)),
        (TWO, "Answer: D, D", None),
        (TWO, "Answer: tie", None),
        (SCALE, "Answer: −1 (Bad)", (0,)),
        (SCALE, "Answer: 0.5", None),
    ],
)
def test_replies_are_read_and_never_guessed(prompt, reply, picks):
    assert prompt.read(reply) == picks


@given(st.text("ABCDE,: \nanswer"))
def test_any_reply_is_a_sound_answer_or_none(reply):
    picks = TWO.read(f"Answer: {reply}")
    assert picks is None or len(set(picks) & {0, 1, 2, 3}) == len(picks) == 2


def test_a_file_adds_no_item_and_is_corrected_only_by_a_models(study, load, researcher):
    rows = [
        "left,right,chosen",
        "wet cat,red cat,red cat",
        "red sea,wet sea,wet sea",
        "a b,c d,a b",
    ]
    found = load(study, rows, model=" GPT  X ")
    assert (found["added"], found["model"]) == (2, "GPT X")
    assert found["notes"][-1] == "Skipped 1 answer to questions that the study lacks."
    assert list(ModelAnswer.objects.values_list("order", "choice")) == [
        ([1, 0], [0]),
        ([0, 1], [1]),
    ]
    assert (study.items.count(), study.annotators.count(), study.answers.count()) == (6, 3, 18)
    methods = methods_text(study, current_result(Run(), study))
    assert "GPT X gave 2 answers to 2 items" in methods["Models as judges"]
    for lines, options, words in [
        (rows, {"model": "GPT X", "replace": 1}, "holds people's answers"),
        (rows, {"replace": 2}, "holds a model's answers"),
        ([rows[0], rows[3]], {"model": "Other"}, "None of the questions"),
        (
            [f"worker,{rows[0]}", f"a,{rows[1]}", f"b,{rows[1]}"],
            {"model": "M"},
            "several annotators",
        ),
    ]:
        with pytest.raises(InputError, match=words):
            load(study, lines, **options)
    assert load(study, rows[:2], model="GPT X", replace=2)["added"] == 1
    assert ModelAnswer._base_manager.count() == 1
    assert "1 answer that models gave" in undo_import(study=study, number=1)["notes"][0]
    assert "judges" not in current_result(Run(), study).analysis
    delete_study(study=study, user=researcher, confirmation="study")
    assert not ModelAnswer._base_manager.exists()


def test_the_api_and_the_files_page_label_a_models_import(study, signed_in, run_jobs):
    file = SimpleUploadedFile("m.csv", b"left,right,chosen\nred cat,wet cat,red cat\n")
    signed_in.post("/api/v1/studies/study/imports/", {"file": file, "model": "<i>M"})
    assert run_jobs()[0].result["added"] == 1
    assert signed_in.get("/api/v1/studies/study/imports/2/").json()["model"] == "<i>M"
    assert "Model: &lt;i&gt;M" in signed_in.get("/studies/study/files/").text
    signed_in.post("/studies/study/files/imports/2/")
    assert not ModelAnswer._base_manager.exists()


def test_gpt_4_on_llmfao(shared_data):
    study = create_study(slug="llmfao", task="compare")
    for name, model in ("crowd", ""), ("gpt4", "GPT-4"):
        table = read_table(shared_data / "compare" / f"llmfao-{name}.csv.xz")
        import_judgments(study=study, table=table, options=Options(model=model))
    (judge,) = measure_judges(study, answers.load(study, study.answers.all()))
    same = judge["agreement"][0]
    assert [same[who]["estimate"] for who in ("model", "people")] == pytest.approx(
        [0.41, 0.53], abs=0.01
    )
