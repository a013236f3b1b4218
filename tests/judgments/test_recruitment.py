import pytest

from experiments.models import State, Study
from experiments.platforms import entry_link
from experiments.protocol import Protocol, consent_digest
from judgments.erasure import erase
from judgments.models import Annotator
from judgments.pay.accounts import statement
from tests.support.crowd import Person, always_wrong, answers_per_item, open_study, set_to

pytestmark = pytest.mark.django_db

PROLIFIC = {"PROLIFIC_PID": "5f1a", "STUDY_ID": "77", "SESSION_ID": "first"}
SONA_URL = (
    "https://school.example/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code=X"
)


def test_entry_links_carry_each_services_placeholders():
    assert entry_link("/s/a/", "prolific") == (
        "/s/a/?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    assert entry_link("/s/a/", "sona") == "/s/a/?survey_code=%SURVEY_CODE%"
    assert entry_link("/s/a/", "connect") == entry_link("/s/a/", "open") == "/s/a/"


def test_the_entry_link_resumes_midway_and_gives_the_same_exit_afterwards():
    study = open_study(pairs=4, platform="prolific")
    person = Person(study, entry=PROLIFIC)
    person.work(2)
    elsewhere = Person(study, entry=PROLIFIC)
    assert elsewhere.trial == person.trial
    elsewhere.work()
    code = study.protocol.completed_code
    assert (
        elsewhere.reply["exit"]["url"] == f"https://app.prolific.com/submissions/complete?cc={code}"
    )
    assert Person(set_to(study, State.CLOSED), entry=PROLIFIC).reply["exit"]["code"] == code
    assert Annotator.objects.count() == 1


@pytest.mark.parametrize("session", [{}, {"SESSION_ID": ""}, {"SESSION_ID": "guess"}])
def test_a_platform_id_alone_resumes_nothing(client, session):
    study = open_study(platform="prolific")
    owner = Person(study, entry=PROLIFIC)
    entry = {"PROLIFIC_PID": "5f1a", "STUDY_ID": "77", **session}
    other = Person(study, entry=entry)
    assert (other.joining.status_code, other.token) == (409, "")
    assert other.post("erase").status_code == 401
    assert owner.token not in client.get("/s/crowd/", entry).text
    assert owner.token in client.get("/s/crowd/", PROLIFIC).text


def test_sona_credits_by_survey_code_and_resumes_only_with_the_browsers_key():
    study = open_study(pairs=2, platform="sona", completion_url=SONA_URL)
    entry = {"survey_code": "30417"}
    person = Person(study, entry=entry, key="k" * 24)
    assert Person(study, entry=entry).joining.status_code == 409
    assert Person(study, entry=entry, key="k" * 24).token == person.token
    person.work()
    assert person.reply["exit"]["url"] == SONA_URL.replace("=X", "=30417")


def test_connects_completion_link_is_only_for_completing():
    url = "https://connect.example/done"
    study = open_study(pairs=60, gold=8, platform="connect", completion_url=url, gold_rate=0.2)
    failing = Person(study, entry={"participantId": "A1", "assignmentId": "B1"})
    failing.work(choose=always_wrong)
    assert (failing.status, failing.reply["exit"]["url"]) == ("stopped", "")
    good = Person(study, entry={"participantId": "A2", "assignmentId": "B2"})
    good.work()
    assert good.reply["exit"]["url"] == url
    assert statement(study).approval_lines() == "A1\nA2\n"


@pytest.mark.parametrize("entry", [{}, {"PROLIFIC_PID": "{{%PROLIFIC_PID%}}"}])
def test_nobody_works_without_an_id_to_pay(entry):
    refused = Person(open_study(platform="prolific"), entry=entry).joining
    assert (refused.status_code, refused.json()["code"]) == (400, "bad_link")


@pytest.mark.parametrize("state", ["full", "paused", "closed"])
def test_each_reason_to_turn_people_away_has_its_exit(state):
    study = open_study(pairs=1)
    Person(study).work() if state == "full" else set_to(study, state)
    reply = Person(study, entry=PROLIFIC).reply
    assert (reply["status"], reply["trial"], reply["exit"]["reason"]) == ("full", None, state)
    assert reply["exit"]["code"] == study.protocol.full_code
    assert not Annotator.objects.filter(platform_id="5f1a").exists()


def test_drafts_and_simulated_studies_take_nobody(client):
    study = set_to(open_study(), State.DRAFT)
    assert Person(study).joining.status_code == client.get("/s/crowd/").status_code == 404
    assert client.get("/s/crowd/", {"preview": study.preview_key}).status_code == 200
    Study.objects.update(simulated=True, state=State.OPEN)
    assert Person(study).status == "full" and not Annotator.objects.exists()


def test_screening_is_final_and_demographics_are_optional():
    study = open_study(native_languages="en", countries="us, UK", demographics="Age | young | old")
    assert Person(study).joining.json()["code"] == "screening"
    british = {"native_language": "en", "country": "GB"}
    assert Person(study, details=british).status == "working"
    person = Person(study, details=british | {"Age": "old", "Unasked": "x"})
    assert person.row.details == british | {"Age": "old"}
    for details in british | {"country": "FR"}, british:
        reply = Person(study, entry=PROLIFIC, details=details).reply
        assert reply["exit"]["code"] == study.protocol.screened_out_code


def test_each_person_keeps_the_consent_text_that_they_agreed_to():
    study = open_study(texts={"consent": "First text"})
    first = Person(study, consent_version=consent_digest("First text"))
    Protocol.objects.update(texts={"consent": "Second text"})
    stale = Person(study, consent_version=consent_digest("First text"))
    assert stale.joining.json()["code"] == "consent_changed"
    assert [p.row.consent.text for p in (first, Person(study))] == ["First text", "Second text"]


def test_leaving_a_paid_batch_early_gives_no_code_but_an_open_ended_study_does():
    for slug, length, reason in ("batch", 5, "left"), ("free", None, "completed"):
        study = open_study(slug, session_length=length)
        person = Person(study)
        person.work(2)
        way_out = person.post("finish").json()["exit"]
        assert (way_out["reason"], bool(way_out["code"])) == (reason, length is None)
        assert sum(answers_per_item(study)) == 2


def test_a_new_session_starts_another_batch_up_to_the_cap():
    study = open_study(pairs=20, session_length=3, cap=5)
    token = (first := Person(study, entry=PROLIFIC)).token
    assert len(first.work()) == 3
    assert Person(study, entry=PROLIFIC, token=token).status == "done"
    assert len(Person(study, entry=PROLIFIC | {"SESSION_ID": "second"}, token=token).work()) == 2
    assert Person(study, entry=PROLIFIC | {"SESSION_ID": "third"}, token=token).status == "full"


@pytest.mark.parametrize("how", ["withdraw", "erase", "by the researcher"])
def test_withdrawal_and_erasure_reach_answers_counters_results_and_exports(
    how, django_capture_on_commit_callbacks
):
    study = open_study(pairs=5, demographics="Age")
    person = Person(study, entry=PROLIFIC, details={"Age": "40"})
    person.work(3)
    held = person.trial
    (study.folder / "exports").mkdir(parents=True)
    with django_capture_on_commit_callbacks(execute=True):
        erase(annotator=person.row) if how == "by the researcher" else person.post(how)
    assert person.answer(trial=held).status_code in (401, 409)
    assert answers_per_item(study) == [0] * 5 and not study.answers.exists()
    assert Study.objects.get().revision > study.revision
    assert not (study.folder / "exports").exists()
    left = list(Annotator.objects.values_list("answers", "details"))
    assert left == ([(0, {})] if how == "withdraw" else [])
    assert len(Person(study).work()) == 5
