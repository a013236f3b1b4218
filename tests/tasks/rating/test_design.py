import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from experiments.design.materials import clear_design, review
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.states import checklist
from experiments.lifecycle.studies import create_study, update_study
from experiments.models import Study
from phraselab.errors import InputError
from tasks.rating.choosing import arrange_set
from tasks.rating.stored import experiments_of, materials_of, stored_sets
from tests.support.crowd import Person
from tests.tasks.rating.materials import experiment, fillers, middling, rating_study, upload

pytestmark = pytest.mark.django_db
SQUARE = experiment(conditions="abcd") + fillers()


def factors(study):
    return experiments_of(study, stored_sets(study))


def size(study):
    study = Study.objects.get(pk=study.pk)
    return study.lists, study.overlap, study.protocol.session_length


def test_a_faulty_file_is_refused_with_its_rows_and_a_doubtful_one_is_stored(tmp_path):
    study = create_study(slug="s", task="rating", options={"participants": 9})
    with pytest.raises(InputError, match="Row 4: item 2 of “x” lacks condition “b”"):
        upload(study, [row for row in experiment() if row["text"] != "x 2 b"], tmp_path)
    assert not study.items.exists() and size(study) == (0, 10, None)
    notes = upload(study, experiment(items=3) + fillers(text="Same"), tmp_path).notes
    assert notes[0] == "10 participants are wanted, so that each list has 5."
    assert "Row 7: the 3 items of “x” cannot be divided" in notes[1]
    assert notes[2] == "Row 9: the text is the same as in row 8."


def test_materials_are_added_replaced_and_cleared(tmp_path):
    study = rating_study(SQUARE, tmp_path, state="draft", participants=12)
    assert size(study) == (4, 3, 8)
    upload(study, experiment("y", 3, "abc") + fillers(2, "practice"), tmp_path)
    assert size(study) == (12, 1, 11) and study.protocol.practice_trials == 2
    assert set(study.items.filter(source__startswith="y").values_list("target", flat=True)) == {4}
    with pytest.raises(InputError, match="is in row 18 already"):
        upload(study, fillers(), tmp_path)
    upload(study, [{"text": "one"}, {"text": "two"}], tmp_path, "new-materials")
    upload(study, [{"text": "three"}], tmp_path)
    assert size(study) == (0, 12, None) and study.protocol.practice_trials == 0
    assert [(m.item, m.text) for m in materials_of(study)] == [
        ("1", "one"),
        ("2", "two"),
        ("3", "three"),
    ]
    clear_design(study=study)
    assert not study.items.exists()


def test_answers_fix_the_lists_but_more_people_can_be_asked_for(tmp_path):
    study = rating_study(SQUARE, tmp_path, participants=8)
    Person(study).work(1, middling)
    with pytest.raises(InputError, match="would change the lists"):
        upload(study, fillers(1, "more"), tmp_path)
    for change, message in [({"scale": "1-5"}, "frozen"), ({"participants": 4}, "only be raised")]:
        with pytest.raises(InputError, match=message):
            update_study(study=study, options=change)
    update_study(study=study, overlap=5)
    study.refresh_from_db()
    assert study.options["participants"] == 20
    assert sorted(set(study.items.values_list("target", flat=True))) == [5, 20]


def test_a_new_scale_reaches_the_items_and_their_expected_ratings(tmp_path):
    study = rating_study(fillers(1) + fillers(1, "g", expected="1-3"), tmp_path, state="draft")
    update_study(study=study, options={"scale": "-3..3", "labels": "bad|good"})
    gold = study.items.get(kind="gold")
    assert study.options["scale"] == "-3 to 3" and gold.options[0] == "-3"
    assert (gold.details["expected"], gold.correct) == ([4, 6], 4)
    with pytest.raises(InputError, match="Row 3 expects 1 to 3, which is not on the scale yes-no"):
        update_study(study=study, options={"scale": "yes-no"})
    with pytest.raises(InputError, match="two labels"):
        update_study(study=study, options={"labels": "a|b|c"})


def test_striking_one_version_strikes_its_item_and_a_clone_keeps_the_lists(tmp_path, researcher):
    study = rating_study(SQUARE, tmp_path, state="draft", owner=researcher, participants=8)
    review(study=study, action="strike", ids=[study.items.get(source="x 1 c").pk])
    assert size(study) == (4, 2, 7)
    assert any("equal conditions" in check.text for check in checklist(study))
    clone_study(study=study, user=researcher, slug="clone", title="Clone")
    clone = Study.objects.get(slug="clone")
    assert size(clone) == (4, 2, 7) and clone.items.get(source="fillers 1").target == 8


def test_factors_come_from_columns_and_name_the_conditions(tmp_path):
    rows = [
        {"item": item, "Length": a, "kind": b, "text": f"{item}{a}{b}"}
        for item in range(4)
        for a in ("long", "short")
        for b in "pq"
    ]
    study = rating_study(rows, tmp_path, factors="length, kind")
    assert factors(study)["main"]["length"]["short/q"] == "short" and study.lists == 4
    draft = rating_study(rows, tmp_path, "draft", state="draft", factors="length,kind")
    arrange_set(study=draft, name="main", factors=factors(draft)["main"])
    upload(draft, experiment("main"), tmp_path, "new-materials")
    assert factors(draft) == {"main": {}} and draft.options["factors"] == ""
    with pytest.raises(InputError, match="no column “size”"):
        rating_study(SQUARE, tmp_path, "other", factors="size")
    with pytest.raises(InputError, match="Say which columns hold its condition"):
        rating_study(rows, tmp_path, "third")


def test_factors_and_blocks_are_written_on_the_page(tmp_path, signed_in, researcher):
    study = rating_study(experiment(conditions="abcd", block="one"), tmp_path, owner=researcher)
    form = {"set": "x", "factor0": "A", "factor1": "B"}
    form |= {f"level0_{k}": "ppqq"[k] for k in range(4)} | {
        f"level1_{k}": "uuvv"[k] for k in range(4)
    }
    refused = signed_in.post("/studies/rated/design/set/", form)
    assert "must be a different one" in refused.text and 'value="v"' in refused.text
    signed_in.post("/studies/rated/design/set/", form | {"level1_1": "v", "level1_2": "u"})
    assert factors(study)["x"]["B"] == dict(zip("abcd", "uvuv", strict=True))
    signed_in.post("/studies/rated/design/blocks/", {"block": "one", "instructions": "**Go** <i>"})
    assert "<strong>Go</strong> &lt;i&gt;" in signed_in.get("/s/rated/").text
    assert "x 2 d" in signed_in.get("/studies/rated/design/lists/?list=3").text


def test_the_api_uploads_arranges_and_lists(signed_in, researcher):
    create_study(slug="s", task="rating", owner=researcher)
    file = SimpleUploadedFile("m.csv", b"item,condition,text\n1,a,A\n1,b,B\n2,a,C\n2,b,D\n")
    assert (
        signed_in.post(
            "/api/v1/studies/s/uploads/", {"kind": "materials", "file": file}
        ).status_code
        == 200
    )
    change = {"name": "main", "design": "all-to-all", "factors": {"f": {"a": "x", "b": "y"}}}
    signed_in.post("/api/v1/studies/s/material-sets/", change, "application/json")
    (found,) = signed_in.get("/api/v1/studies/s/material-sets/").json()["results"]
    assert found == change | {"conditions": ["a", "b"], "items": 2}
    (only,) = signed_in.get("/api/v1/studies/s/lists/").json()["results"]
    assert (only["number"], only["finished"], len(only["items"])) == (1, 0, 4)
