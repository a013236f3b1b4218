import json
from collections import Counter

import pytest

from experiments.changes import real_items
from experiments.design.gold import approve_gold
from experiments.design.uploads import read_items, uploads_for
from experiments.lifecycle.states import checklist, set_state
from experiments.lifecycle.studies import create_study, update_study
from jobs.run import Run
from phraselab.errors import InputError
from tasks.compare.gold import propose_gold
from tasks.compare.outputs import drop_system
from tests.support.crowd import Person, answers_per_item
from tests.tasks.compare.conftest import answer_all, outputs, prefer_higher, table_of

API = "/api/v1/studies/arena"


def showings(study):
    return Counter(name for item in real_items(study) for (name,) in item.methods)


def test_the_budget_is_spent_evenly_and_sides_are_balanced_as_shown(make):
    study = make(outputs(10, range(6)), overlap=3, budget=91)
    assert set(showings(study).values()) == {10}
    assert set(Counter(item.source for item in real_items(study)).values()) == {3}

    trials = answer_all(study, people=3)
    assert len(trials) == 90 and set(answers_per_item(study)) == {3}
    assert set(Counter(trial["options"][0][-1] for trial in trials).values()) <= {14, 15, 16}
    assert "model" not in json.dumps(trials)


def test_json_lines_under_other_names_keep_their_texts(db, tmp_path):
    texts = {"a": "def f():\n    return 1\n\n# done", "b": None}
    lines = [json.dumps({"instruction": "Code", "model": m, "output": t}) for m, t in texts.items()]
    (path := tmp_path / "outputs.jsonl").write_text("\n".join(lines))
    study, (kind, table) = create_study(slug="lines", task="compare"), read_items("compare", path)
    kind.store(study, table, "")
    assert sorted(real_items(study).get().options) == ["", texts["a"]]


def test_empty_outputs_are_shown_and_identical_ones_are_not(make, signed_in):
    rows = [("p", "a", "Yes"), ("p", "b", "Yes"), ("p", "c", ""), ("p", "d", ""), ("q", "a", "x")]
    study = make(rows, header=("prompt", "system", "text"))

    assert [sorted(trial["options"]) for trial in answer_all(study)] == [["", "Yes"]] * 4
    notes = " ".join(study.outcome.notes)
    assert all(n in notes for n in ("2 empty outputs", "2 pairs of identical", "1 prompt cannot"))
    counts = signed_in.get(f"{API}/systems/").json()
    assert (counts["empty"], counts["identical_pairs"], counts["possible_pairs"]) == (2, 2, 4)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (outputs(2, [1]), "at least two systems"),
        ([*outputs(1, [1, 2]), ("Prompt 0", "model-1", "Other", "")], "row 4: “model-1” already"),
        ([*outputs(1, [1, 2]), ("Prompt 1", "Model-1", "Text", "")], "also spelt “model-1”"),
        ([*outputs(1, [1, 2]), ("Prompt 1", "", "Text", "")], "row 4: “system” is empty"),
        ([*outputs(1, [1, 2]), ("Prompt 1", "lone", "Text", "")], "lone cannot be compared"),
        (outputs(1, range(9)), "takes at least 8 pairs"),
    ],
)
def test_a_bad_file_is_refused_whole(db, upload, rows, message):
    study = create_study(slug="bad", task="compare", overlap=1, options={"budget": 5})
    with pytest.raises(InputError, match=message):
        upload(study, rows)
    assert not study.outputs.exists() and not study.items.exists()


def test_a_system_added_during_collection_catches_up_and_nothing_is_lost(make, upload):
    study = make(outputs(6, range(3)))
    person, before = Person(study), set(real_items(study))
    person.work(10, prefer_higher)

    assert upload(study, outputs(6, range(4))).count == 6
    assert before < set(real_items(study))
    assert set(showings(study).values()) == {18}
    assert len(person.work(choose=prefer_higher)) == 26
    assert upload(study, outputs(6, range(4))).count == 0


def test_under_a_budget_a_newcomer_takes_the_pairs_that_nobody_has_begun(make, upload):
    study = make(outputs(10, range(4)), budget=40)
    person = Person(study)
    person.work(15, prefer_higher)
    upload(study, outputs(10, [4]))

    assert real_items(study).count() == 40
    assert max(showings(study).values()) - min(showings(study).values()) <= 2
    person.work(choose=prefer_higher)
    assert study.answers.count() == 40

    with pytest.raises(InputError, match="the budget leaves room for 0"):
        upload(study, outputs(10, [5]))
    update_study(study=study, options={"budget": 41})
    upload(study, outputs(10, [5]))
    assert any("few pairs for model-5" in check.text for check in checklist(study))
    update_study(study=study, options={"budget": 60})
    assert real_items(study).count() == 60 and showings(study)["model-5"] >= 15


def test_more_answers_for_each_pair_stay_within_the_budget(make):
    study = make(outputs(10, range(4)), state="draft", budget=40)
    update_study(study=study, overlap=4)
    assert [item.target for item in study.items.all()] == [4] * 10

    set_state(study=study, state="open")
    answer_all(study)
    with pytest.raises(InputError, match="already take 50 answers"):
        update_study(study=study, overlap=5)


def test_a_system_is_struck_out_in_a_draft_and_withdrawn_later(make, signed_in):
    study = make(outputs(4, range(4)), state="draft")
    assert signed_in.delete(f"{API}/systems/?system=model-3").json()["count"] == 4
    assert showings(study) == dict.fromkeys(["model-0", "model-1", "model-2"], 8)

    set_state(study=study, state="open")
    answer_all(study, limit=5)
    outcome = drop_system(study=study, name="model-0")
    assert "Withdrew 4 outputs" in outcome.summary and "8 pairs" in outcome.notes[0]
    assert set(showings(study)) == {"model-1", "model-2"} and study.answers.count() == 5


def test_an_output_that_names_its_system_is_pointed_out(make, signed_in):
    study = make([*outputs(1, [1, 2]), ("Prompt 0", "Helper", "As helper, I say no.", "")])
    assert any("names itself in 1 output" in check.text for check in checklist(study))
    listed = signed_in.get("/studies/arena/design/?show=named").context["listing"].page
    assert [output.system for output in listed] == ["Helper"]


def test_ties_can_be_switched_off_without_losing_one_that_is_under_way(make):
    study = make(outputs(3, range(2)))
    person = Person(study)
    update_study(study=study, options={"ties": False})

    assert person.answer([]).status_code == 200
    assert person.trial["ties"] is False
    assert person.answer([]).json()["code"] == "bad_choice"
    assert [answer.choice for answer in study.answers.all()] == [[]]


def test_markdown_is_rendered_safely_and_in_the_order_shown(make):
    risky = "**Hi** <script>x()</script> [a](javascript:x) ![b](http://b.example/c.png)"
    study = make([("p", "a", risky, ""), ("p", "b", "- one", "")], overlap=2, markdown=True)
    for trial in (Person(study).trial, Person(study).trial):
        html = dict(zip(trial["options"], trial["html"], strict=True))
        assert "<li>one</li>" in html["- one"] and "<strong>Hi</strong>" in html[risky]
        assert not any(tag in html[risky] for tag in ("<script", "<a", "<img"))


def test_gold_looks_like_the_rest_and_a_tie_fails_it(make):
    study = make(outputs(12, range(3)), state="draft")
    propose_gold(Run(), study, 12)
    assert all(gold.source[7:] + ":" in gold.text for gold in study.gold.all())
    approve_gold(study=study, ids=[gold.pk for gold in study.gold.all()])
    set_state(study=study, state="open")

    trials = Person(study).work(choose=lambda trial: [])
    assert len({tuple(trial) for trial in trials}) == 1
    assert {answer.correct for answer in study.answers.filter(gold=True)} == {False}


def test_a_real_pair_cannot_be_gold(make):
    study, store = make(outputs(1, range(2)), state="draft"), uploads_for("compare")["gold"].store
    header = ("prompt", "better", "worse")
    with pytest.raises(InputError, match="both are outputs"):
        store(study, table_of([header, ("Prompt 0", "Reply to 0: 1", "Reply to 0: 0")]), "")
    assert store(study, table_of([header, ("Prompt 0", "Reply to 0: 1", "Bananas")]), "").count == 1


def test_a_plan_says_how_many_prompts_it_takes(make, signed_in, run_jobs):
    make(outputs(12, range(4)), overlap=2)
    signed_in.post(f"{API}/plan/", {"effect": 0.1}, "application/json")
    run_jobs()
    sizes = signed_in.get(f"{API}/plan/").json()["sizes"]

    (planned,) = (size for size in sizes if size["planned"])
    assert (planned["per_item"], planned["judgments"]) == (12, 144)
    needed = [size["items_needed"] for size in sizes]
    assert needed == sorted(needed, reverse=True) and needed[-1] > 12
    assert f"takes {planned['items_needed']} prompts" in signed_in.get("/studies/arena/plan/").text
