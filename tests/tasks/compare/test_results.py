import pytest

from common.charts import render
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study, update_study
from jobs.run import Run
from judgments.models import Answer
from judgments.simulated_crowd import SimulatedCrowd
from modeling.answers import load
from modeling.methods.text import methods_text
from modeling.refitting import current_result, reproduce
from modeling.report import write_report
from tasks.compare import analysis, demo
from tasks.compare.results import sections
from tests.tasks.compare.conftest import HEADER, answer_all, outputs


def names(systems):
    return [row["system"] for row in systems]


def test_the_leaderboard_follows_the_answers_on_either_side(make):
    rows = [(*row, "old" if row[1] < "model-2" else "new") for row in outputs(12, range(4))]
    study = make(rows, header=(*HEADER, "family"), overlap=2)
    answer_all(study, people=2)
    found = current_result(Run(), study).analysis

    assert names(found["systems"]) == ["model-3", "model-2", "model-1", "model-0"]
    assert [row["losses"] for row in found["systems"]] == [0, 24, 48, 72]
    assert found["side"]["estimate"] == pytest.approx(0, abs=1e-3)
    assert [(part["value"], part["prompts"]) for part in found["by"]["category"]] == [
        ("code", 6),
        ("prose", 6),
    ]
    new, old = found["between"]["family"]
    assert (new["system"], new["wins"], old["wins"]) == ("new", 96, 0)
    assert sections(found)[0].findings[0].startswith("model-3 is ahead of every other")

    rows = analysis.tabulator(study)(load(study, Answer.objects.counted(study))).rows
    assert ((rows.preference == 1) == (rows.left_system > rows.right_system)).all()


def test_systems_that_mostly_write_the_same_are_close(make):
    same = [(f"Easy {n}", f"model-{s}", "Yes.", "code") for n in range(16) for s in range(2)]
    study = make([*outputs(4, range(2)), *same], overlap=2)
    answer_all(study, people=2)
    result = current_result(Run(), study)

    assert (result.judgments, result.analysis["implied_ties"]) == (8, 32)
    assert result.analysis["win_rates"]["observed"][0][1] == 0.6
    assert result.analysis["tie_share"] == 0
    assert reproduce(Run(), result)["systems"] == result.analysis["systems"]


def test_the_first_answer_already_gives_a_page_and_a_report(make, signed_in):
    study = make(outputs(3, range(3)))
    answer_all(study, limit=1)
    current_result(Run(), study)
    assert "no intervals yet" in signed_in.get("/studies/arena/results/").text
    assert "Bradley" in write_report(study, draw=lambda spec, kind: b"")


def test_the_methods_say_for_how_many_answers_ties_were_allowed(make):
    study = make(outputs(5, range(2)))
    answer_all(study, limit=2)
    update_study(study=study, options={"ties": False})
    answer_all(study, limit=1)
    text = methods_text(study, current_result(Run(), study))["Materials"]
    assert "Ties were allowed for 2 answers and not allowed for 1 answer." in text


def test_the_demo_finds_its_made_up_order_and_draws_its_figures(db):
    study = create_study(slug="demo", task="compare", simulated=True)
    demo.design(Run(), study)
    set_state(study=study, state="open")
    SimulatedCrowd(study, 10).deliver(1)
    found = current_result(Run(), study).analysis

    assert names(found["systems"]) == list(demo.QUALITY)
    report = write_report(study, draw=render)
    assert report.count("data:image/svg") == 3 and "model-written" in report
