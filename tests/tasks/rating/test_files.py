import csv
import random

import pytest

from exchange.imports.options import Options, Unclear
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from experiments.design.materials import review
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from experiments.models import Study
from jobs.run import Run
from modeling.methods.text import methods_text
from modeling.planning.plans import checked_assumptions, make_plan
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.tables import read_table
from tasks.rating.breakdown import breakdown
from tasks.rating.results import sections
from tests.contract.conftest import exported
from tests.support.crowd import Person
from tests.tasks.rating.materials import experiment, fillers, middling, rating_study

pytestmark = pytest.mark.django_db
L_REX = "materials;participant;is_test_trial;item;condition;position;rating1;content"


def bring(study, folder, rows, columns=None, **options):
    with (path := folder / "results.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=";").writerows(rows)
    table = read_table(path)
    return import_judgments(study=study, table=table, columns=columns, options=Options(**options))


def l_rex_rows():
    chance, rows = random.Random(1), [L_REX.split(";")]
    for person in range(1, 14):
        for item in range(1, 9):
            condition, test = "ab"[(person + item) % 2], "yes" if person == 13 else "no"
            rating = chance.randint(1, 5) + 2 * (condition == "b")
            text = f"Context.\nItem {item}{condition}"
            rows.append(["Verbs", person, test, item, condition, 20 - item, rating, text])
        rows.append(["Example", person, test, 1, "a", 1, 7, "The same everywhere"])
    return rows


@pytest.fixture
def empty():
    return create_study(slug="empty", task="rating")


def test_l_rex_results_need_no_mapping_and_end_in_a_finding(empty, tmp_path):
    done = bring(empty, tmp_path, l_rex_rows())
    assert (done["added"], done["annotators"], done["items"]) == (108, 12, 17)
    assert done["notes"] == ["Left out 9 ratings from test trials."]
    result = current_result(Run(), empty)
    means = {row["condition"]: row["mean"] for row in result.analysis["conditions"][:2]}
    given = [row[6] for row in l_rex_rows() if row[2] == "no" and row[4] == "b"]
    assert means["b"] == pytest.approx(sum(given) / 48)
    (effect,) = result.analysis["effects"]
    assert (effect["set"], effect["term"]) == ("Verbs", "condition") and effect["p"] < 0.01
    (finding,) = sections(result.analysis)[0].findings
    assert finding.startswith(
        f"Condition “b” was rated {means['b'] - means['a']:.2f} points higher than “a”"
    )
    assert "Latin" not in methods_text(empty, result)["Materials"]
    first = exported(empty, tmp_path / "out")["judgments"][0]
    assert (first["set"], first["trial"], first["rating"]) == ("Example", "1", "7")
    assert bring(empty, tmp_path, l_rex_rows())["added"] == 0
    undo_import(study=empty, number=1)
    assert (Study.objects.get().lists, empty.items.count()) == (0, 0)


@pytest.mark.parametrize(
    ("cells", "scale", "ratings"),
    [
        (["-2", "3.0", "NA"], "-3 to 3", ["-2", "3"]),
        (["1 (bad)", "good (7)", "4 = so-so"], "1-7", ["1", "7", "4"]),
        (["Yes", "no"], "yes-no", ["1", "0"]),
        (["12", "88"], "slider 0-100", ["12", "88"]),
    ],
)
def test_an_empty_study_takes_the_scale_of_its_first_file(empty, tmp_path, cells, scale, ratings):
    bring(
        empty,
        tmp_path,
        [("subject", "word", "rating"), *((n, "w", c) for n, c in enumerate(cells))],
    )
    assert Study.objects.get().options["scale"] == scale
    assert [row["rating"] for row in exported(empty, tmp_path / "out")["judgments"]] == ratings


def test_words_for_ratings_are_asked_about_and_a_table_is_mapped(empty, tmp_path):
    rows = [("who", "nr", "len", "verdict"), (1, 1, "long", "bad"), (2, 1, "short", "fine")]
    columns = {"annotator": "who", "item": "nr", "factor1": "len", "rating": "verdict"}
    with pytest.raises(Unclear, match="bad=POINT,fine=POINT"):
        bring(empty, tmp_path, rows, columns)
    bring(empty, tmp_path, rows, columns, codes="bad=1,fine=6")
    found = exported(empty, tmp_path / "out")["judgments"]
    assert [(r["condition"], r["len"], r["rating"]) for r in found] == [
        ("long", "long", "1"),
        ("short", "short", "6"),
    ]
    assert empty.options["factors"] == "len"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (("x", 1, "a", "x 1 a", 9), "row 2: “9” is not on the scale 1-7"),
        (("x", 1, "a", "x 1 a", "3.5"), "row 2: “3.5” in “rating” is no point"),
        (("x", 1, "a", "Other", 3), "has another text in the study"),
        (("x", 9, "a", "x 9 a", 3), "is on none of this study's lists"),
    ],
)
def test_a_file_must_fit_the_studys_own_materials(tmp_path, row, message):
    study = rating_study(experiment() + fillers(), tmp_path)
    with pytest.raises(InputError, match=message):
        bring(study, tmp_path, [("set", "item", "condition", "text", "rating"), row])


def test_the_export_has_the_design_and_comes_back_whole(empty, tmp_path):
    asked = experiment(question="Why?", answer="no", context="Once.", verb="say")
    study = rating_study(asked + fillers(expected="5-7"), tmp_path, participants=2)
    for person in Person(study), Person(study):
        while trial := person.trial:
            details = {"answer": "No", "comment": "Hm"} if "question" in trial else {}
            person.answer(middling(trial), details=details)
    names = "set item condition text rating list verb context expected gold comment question_answer"

    def cells(study, folder):
        rows = exported(study, tmp_path / folder)["judgments"]
        return [[row[name] for name in names.split()] for row in rows]

    before = cells(study, "out")
    assert before[0][7:10] == ["", "5 to 7", "true"]
    assert before[-1][5:] == ["2", "say", "Once.", "", "false", "Hm", "No"]
    import_judgments(study=empty, table=read_table(tmp_path / "out" / "judgments.csv"))
    assert cells(empty, "again") == before
    text = methods_text(study, current_result(Run(), study))["Materials"]
    assert [row["understood"] for row in breakdown(study, "participants")] == [1, 1]
    assert "2 lists of 8 trials, each completed by 1 participant" in text and "adjacent" in text


def test_the_methods_count_no_item_that_was_struck_out(tmp_path):
    study = rating_study(experiment() + fillers(), tmp_path, state="draft")
    struck = study.items.filter(source__in=["x 1 a", "fillers 1"]).values_list("pk", flat=True)
    review(study=study, action="strike", ids=list(struck))
    set_state(study=study, state="open")
    Person(study).work(choose=middling)
    review(study=study, action="withdraw", ids=[study.items.get(source="fillers 2").pk])
    text = methods_text(study, current_result(Run(), study))["Materials"]
    assert "had 3 items in 2 conditions" in text and "had 3 fillers" in text


def test_a_second_question_is_analysed_by_itself_and_one_on_another_scale_is_left(empty, tmp_path):
    header, *rows = l_rex_rows()
    rows = [[*header, "rating2", "rating3"], *([*row, 8 - row[6], "sure"] for row in rows)]
    assert "“rating3” is not on the scale 1-7" in bring(empty, tmp_path, rows)["notes"][1]
    result = current_result(Run(), empty)
    first, second = result.analysis["effects"]
    assert (result.judgments, second["set"]) == (108, "Verbs, question 2")
    assert second["estimate"] == pytest.approx(-first["estimate"], abs=1e-3)
    assert exported(empty, tmp_path / "out")["judgments"][0]["rating2"] == "1"


def test_gold_in_a_file_is_known_by_the_studys_materials(tmp_path):
    study = rating_study(
        fillers(1) + fillers(1, "g", expected="1-2") + fillers(1, "practice"), tmp_path
    )
    rows = [("subject", "text", "rating"), (1, "g 1", 2), (1, "fillers 1", 4), (1, "practice 1", 4)]
    assert bring(study, tmp_path, rows)["items"] == 0
    assert sorted(study.answers.values_list("gold", "correct")) == [(False, None), (True, True)]


def test_a_plan_gives_power_by_participants_and_items(tmp_path):
    study = rating_study(
        experiment(items=8) + fillers(8) + fillers(2, "practice", expected="1"),
        tmp_path,
        participants=20,
    )
    made = make_plan(
        Run(), study_id=study.pk, assumptions=checked_assumptions(study, {"effect": 1})
    )
    (planned,) = (size for size in made["sizes"] if size["planned"])
    assert (planned["per_item"], planned["judgments"]) == (20, 320)
    assert [cell["items"] for cell in planned["by_items"]] == [4, 8, 12, 16]
    powers = [cell["power"] for cell in planned["by_items"]]
    assert powers == sorted(powers) and powers[1] == planned["power"]
