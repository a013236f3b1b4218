"""Freezing a study's document, and the departures from it."""

import hashlib

import pytest

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from experiments.design.gold import add_gold
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study, update_settings
from experiments.models import Gold
from jobs.run import Run
from judgments.erasure import erase
from judgments.quality.exclusion import exclude, reinstate
from modeling.ethics.document import freeze, write_draft
from modeling.ethics.summary import summarise_ethics
from modeling.own_models.saving import checked_form, delete_model, save_model
from modeling.planning.plans import checked_assumptions, make_plan
from modeling.refitting import current_result
from modeling.report import write_report
from phraselab.errors import InputError
from tests.support.crowd import Person, open_study

pytestmark = pytest.mark.django_db
PAGE, API = "/studies/crowd/ethics/", "/api/v1/studies/crowd/ethics/"


@pytest.fixture
def study(researcher):
    study = open_study(pairs=12, rate="0.02", gold_rate=0)
    study.team.memberships.create(user=researcher, role=3)
    return study


def departures(study, number=1):
    study.refresh_from_db()
    found = summarise_ethics(study)["registrations"][number - 1]["departures"]
    return {each["subject"]: (each["registered"], each["actual"]) for each in found}


def change(study, texts=None, **protocol):
    update_settings(study=study, values={}, protocol=protocol, texts=texts)


def save(study, name, formula, model=None):
    return save_model(
        checked_form(study, {"name": name, "formula": formula, "family": "binomial"}, model)
    )


def test_a_setting_that_was_changed_back_departs_only_if_anyone_worked_under_it(study):
    change(study, fast_ms=100)
    Person(study).work(1)
    change(study, fast_ms=600)
    freeze(study=study)
    change(study, min_accuracy=0.5)
    change(study, min_accuracy=0.7)
    assert departures(study) == {}
    change(study, min_accuracy=0.9, texts={"question": "Which?"})
    Person(study).work(3)
    change(study, min_accuracy=0.7, cap=50, texts={"question": ""})
    assert departures(study) == {
        "Lowest accuracy on gold": ("0.7", "0.9 for 3 answers; then changed back"),
        "The text “question”": ("the built-in text", "Which? for 3 answers; then changed back"),
        "Most answers per person": ("1000", "50"),
    }


def test_gold_models_size_and_exclusions_depart(study, researcher):
    kept, dropped = (save(study, name, "chose_right ~ 1 + (1|annotator)") for name in "ab")
    freeze(study=study)
    people = [Person(study) for _ in range(3)]
    for person in people:
        person.work(2)
    exclude(annotator=people[0].row, reason="Odd")
    exclude(annotator=people[1].row, reason="Odd")
    reinstate(annotator=people[1].row)
    erase(annotator=people[2].row, user=researcher)
    add_gold(
        study=study, gold=[Gold(text="a b", label="acceptable"), Gold(text="c d", label="deviant")]
    )
    save(study, "a", "chose_right ~ 1 + (1|item)", kept)
    delete_model(dropped)
    delete_model(save(study, "peek", "chose_right ~ trial + (1|item)"))
    save(study, "new", "chose_right ~ trial + (1|annotator)")
    assert "Sample size" not in departures(study)
    set_state(study=study, state="closed")
    found = departures(study)
    assert found.pop("Sample size") == ("12 judgments", "2 judgments")
    assert found.pop("Excluded by hand") == ("nobody", "2 annotators")
    assert found.pop("Reinstated by hand") == found.pop("Erased by a researcher")
    assert found.pop("Gold, practice and quiz")[0] == found.pop("The model “new”")[0] == "none"
    assert found.pop("The model “b”")[1] == "none" and "(1|item)" in found.pop("The model “a”")[1]
    assert [actual for _, actual in found.values()] == ["“peek”: chose_right ~ trial + (1|item)"]


def test_an_amendment_replaces_nothing(study):
    first = freeze(study=study)
    assert freeze(study=study) == first
    Person(study).work(12)
    change(study, cap=50)
    with pytest.raises(InputError, match="Give a reason"):
        freeze(study=study)
    second = freeze(study=study, reason="Shorter sessions")
    assert freeze(study=study, reason="Shorter sessions") == second
    assert b"already had 12 answers" in second.document and first.digest.encode() in second.document
    assert bytes(study.registrations.first().document) == first.document
    assert (list(departures(study)), departures(study, 2)) == (["Most answers per person"], {})
    current_result(Run(), study)
    report = write_report(study, lambda spec, kind: b"")
    for words in first.digest, second.digest, "Departures from amendment 1", "Most answers per":
        assert words in report


def test_answers_that_were_erased_before_the_freeze_are_owned_up_to(study):
    (person := Person(study)).work(4)
    person.post("erase")
    assert not study.answers.exists()
    assert b"but 4 earlier answers had been removed" in freeze(study=study).document


def test_the_document_says_whether_the_power_holds(study):
    assert b"No power analysis was made" in write_draft(study)
    make_plan(Run(), study_id=study.pk, assumptions=checked_assumptions(study, {"items": 20}))
    draft = write_draft(study)
    assert b"gives a power of" in draft and b"is for another size" in draft
    assert b"that is 24.00 USD an hour" in draft
    update_settings(study=study, values={"overlap": 2}, protocol={})
    assert b"The power analysis is out of date" in write_draft(study)


def test_a_study_without_items_has_a_draft_but_cannot_be_frozen():
    empty = create_study(slug="empty", task="rating")
    assert b"no items yet" in write_draft(empty)
    with pytest.raises(InputError, match="no items"):
        freeze(study=empty)


def test_the_page_and_the_api_give_the_same_bytes(study, signed_in):
    signed_in.post(f"{PAGE}aims/", {"text": "We expect **much**. <script>x</script>"})
    signed_in.post(f"{PAGE}freeze/")
    (frozen,) = signed_in.get(API).json()["registrations"]
    assert frozen["sha256"] in signed_in.get(PAGE).text
    signed_in.put(API, {"aims": "Less."}, "application/json")
    assert "Aims and hypotheses" in signed_in.get(f"{PAGE}departures/").text
    for root in PAGE, API:
        document = signed_in.get(f"{root}document/1/").content
        assert hashlib.sha256(document).hexdigest() == frozen["sha256"]
    assert b"<strong>much</strong>" in document and b"<script>x" not in document
    assert signed_in.post(f"{API}freeze/").status_code == 400
    assert signed_in.post(f"{API}freeze/", {"reason": "New aims"}).json()["title"] == "Amendment 1"
    assert signed_in.get(f"{API}document/3/").status_code == 404


def test_an_archive_with_a_damaged_document_is_refused(study, tmp_path):
    study.registrations.create(number=1, document=b"<p>No facts</p>")
    archive_study(study=study, path=tmp_path / "study.zip")
    with pytest.raises(InputError, match="damaged"):
        restore_study(path=tmp_path / "study.zip", slug="again")
