import random

import pytest

from exchange.imports.options import Options, Unclear
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from experiments.lifecycle.studies import create_study
from jobs.run import Run
from judgments.simulated_crowd import SimulatedCrowd
from modeling.methods.text import methods_text
from modeling.refitting import current_result, reproduce
from phraselab.errors import InputError
from phraselab.tables import read_table
from tasks.best_worst import demo, results
from tests.contract.conftest import exported
from tests.support.crowd import Person
from tests.tasks.best_worst.conftest import by_number, made, tuples_of

pytestmark = pytest.mark.django_db
HEADER = "Item1,Item2,Item3,Item4,BestItem,WorstItem"


@pytest.fixture
def study():
    return create_study(slug="imported", task="best-worst")


@pytest.fixture
def load(study, tmp_path):
    def load(*lines, name="answers.csv", **options):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
        table = read_table(tmp_path / name)
        return import_judgments(study=study, table=table, options=Options(**options))

    return load


def scores(study, folder):
    current_result(Run(), study)
    return {row["text"]: row for row in exported(study, folder / "out")["scores"]}


def test_scores_reach_the_page_the_api_the_export_and_the_methods(signed_in, researcher, tmp_path):
    study = made(overlap=2, state="open", owner=researcher, gold=True)
    for _ in range(2):
        Person(study).work(choose=by_number)
    table, result = scores(study, tmp_path), current_result(Run(), study)
    top = table["word 29"]
    assert [top[name] for name in ("shown", "best", "score", "half")] == ["16", "16", "1.0", "high"]
    assert all(float(r["low"]) <= float(r["pooled"]) <= float(r["high"]) for r in table.values())
    assert reproduce(Run(), result)["scores"] == result.analysis["scores"]
    reliability = result.analysis["reliability"]
    assert (reliability["split"], reliability["value"]) == ("answers", pytest.approx(1))
    halves, sizes = result.analysis["columns"]
    assert [level["level"] for level in halves["levels"]] == ["high", "low"]
    assert halves["p"] < 0.001
    assert sizes["low"] < sizes["correlation"] < sizes["high"] and sizes["correlation"] > 0.85

    first = signed_in.get("/api/v1/studies/words/texts/?sort=score").json()["results"][0]
    assert (first["score"], first["worst"], first["best"]) == (-1, 16, 0)
    assert "“word 29” scores highest" in signed_in.get("/studies/words/results/").text
    assert "word 29" in signed_in.get("/studies/words/items/?q=29&sort=-score").text
    methods = methods_text(study, result)
    assert "30 texts in 60 tuples of 4" in methods["Materials"]
    assert "The ends were called “Best” and “Worst”." in methods["Materials"]
    assert "8 of these tuples, equally often in every position" in methods["Materials"]
    assert "each tuple's answers were dealt at random" in methods["Analysis"]


def test_its_export_keeps_both_ends_of_gold_in_another_study(study, tmp_path):
    original = made(gold=True, state="open", overlap=1)
    Person(original).work(choose=lambda trial: [by_number(trial)[0], by_number(trial)[0] - 1 & 3])
    before = exported(original, tmp_path / "one")["judgments"]
    import_judgments(study=study, table=read_table(tmp_path / "one" / "judgments.csv"))
    after = exported(study, tmp_path / "two")["judgments"]
    names = ("options", "best", "worst", "gold", "correct", "expected", "expected_worst")
    assert [[r[n] for n in names] for r in after] == [[r[n] for n in names] for r in before]
    assert any(row["correct"] == "false" for row in before)


def test_repeated_rows_are_different_people_and_come_in_once(study, load, tmp_path):
    rows = [HEADER, "a,b,c,null,a,null", "a,b,c,null,a,null", "null,c,b,a,b,c", "a,e,f,g,e,a"]
    assert [load(*rows)["added"] for _ in range(2)] == [4, 0]
    assert study.answers.values("annotator", "item").distinct().count() == 4
    table = scores(study, tmp_path)
    assert [float(table[text]["score"]) for text in ("a", "null", "e")] == [1 / 4, -2 / 3, 1]
    assert "lower bound" in str(methods_text(study, current_result(Run(), study)))
    with pytest.raises(Unclear, match="names no annotator"):
        load(HEADER, "a,b,c,h,a,h", name="more.csv")
    assert load(HEADER, "a,b,c,h,a,h", name="more.csv", people="new")["added"] == 1
    undo_import(study=study, number=1)
    assert set(study.stimuli.values_list("text", flat=True)) == set("abch")


def test_a_placeholder_may_be_both_ends_but_one_text_may_not(study, load, tmp_path):
    outcome = load(HEADER, "x,a,x,b,x,x", "b,x,x,a,x,x", "a,b,c,d,a,a", "a,b,c,,c,b", "a,b,c,d,,")
    assert (outcome["added"], outcome["skipped"]) == (3, 2)
    assert "both best and worst in 1 row, from row 4" in " ".join(outcome["notes"])
    assert [scores(study, tmp_path)["x"][name] for name in ("shown", "best", "worst")] == list(
        "422"
    )
    assert tuples_of(study) == [["a", "b", "c"]]


def test_positions_are_read_only_if_it_is_clear_where_they_start(study, load):
    with pytest.raises(Unclear, match="Is the first text 0 or 1"):
        load("worker,text_1,text_2,text_3,best,worst", "p,a,b,c,1,2")
    load("worker,text_1,text_2,text_3,best,worst", "p,a,b,c,1,3")
    assert study.answers.get().choice == [0, 2]


@pytest.mark.parametrize(
    "row, problem",
    [
        ("a,b,c,d,a,z", "row 2: “z” is not a text of this row"),
        ("a,b,,,a,b", "row 2: expected 3 to 7"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(study, load, row, problem):
    with pytest.raises(InputError, match=problem):
        load(HEADER, row, "a,b,c,d,a,b")
    assert not study.stimuli.exists()


def test_a_single_answer_has_results(study, load):
    load(HEADER, "a,b,c,d,a,b")
    analysis = current_result(Run(), study).analysis
    assert analysis["reliability"] is None
    assert [section.key for section in results.sections(analysis)][:2] == ["scores", "reliability"]


def test_the_demo_crowd_finds_the_pleasant_words():
    study = create_study(slug="demo", task="best-worst", simulated=True)
    demo.design(Run(), study)
    assert len(list(demo.answers(study, list(range(30)), random.Random(1)))) == 360
    SimulatedCrowd(study, 30).deliver(1)
    assert study.annotators.filter(excluded=True).count() == 1
    ranked = [row["text"] for row in current_result(Run(), study).analysis["scores"]]
    assert "holiday" in ranked[:10] and "hurricane" in ranked[10:]
