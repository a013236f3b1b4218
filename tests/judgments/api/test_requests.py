import pytest
from django.core.cache.backends.locmem import LocMemCache
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from judgments.api.views import JoinThrottle
from judgments.models import Annotator, Answer
from tests.support.crowd import Person, open_study

pytestmark = pytest.mark.django_db

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
FIELDS = [
    "trial",
    "choice",
    "response_ms",
    "left_tab",
    "ahead",
    "entry",
    "details",
    "key",
    "token",
    "consent_version",
]


@pytest.mark.parametrize("body", [b"", b"{", b"[]", b"null", b"\xff\xfe", b"[" * 9000, b"{}"])
@pytest.mark.parametrize("path", ["answers", "studies/crowd/join"])
def test_malformed_bodies_are_refused(path, body):
    assert Person(open_study()).post(path, body).status_code == 400


@pytest.mark.parametrize("choice", [[], [2], [-1], [0, 1], [True], ["0"], [0.5], 0, None, [2**70]])
def test_a_bad_choice_stores_nothing_and_keeps_the_trial(choice):
    person = Person(open_study())
    trial = person.trial
    assert person.answer(choice).status_code == 400
    assert person.refresh().trial == trial and not Answer.objects.exists()


def test_no_field_can_cause_a_server_error():
    study = open_study(pairs=200, demographics="Age")
    person = Person(study)

    @settings(max_examples=60, suppress_health_check=list(HealthCheck))
    @given(st.dictionaries(st.sampled_from(FIELDS), JSON, max_size=2))
    def send(fields):
        answer = {"trial": person.trial["id"], "choice": [0]} | fields
        assert person.post("answers", answer).status_code < 500
        assert Person(study, **fields).joining.status_code < 500

    send()
    assert Person(study, details={"Age": "\0"}).joining.status_code == 400


def test_oversized_requests_are_refused():
    assert Person(open_study()).answer(padding="x" * 20_000).status_code == 413


@pytest.mark.parametrize("consent", [False, None, "true", 1])
def test_only_true_is_consent(consent):
    assert Person(open_study(), consent=consent).joining.status_code == 400
    assert not Annotator.objects.exists()


def test_each_answer_keeps_its_own_person_and_study(client):
    study, other_study = open_study(), open_study("other", pairs=1)
    one, two, elsewhere = Person(study), Person(study), Person(other_study)
    for stranger in two, elsewhere:
        assert stranger.answer(trial=one.trial).status_code == 404
    assert one.answer(trial={"id": one.trial["id"] + 1}).status_code == 404
    assert Person(other_study, token=one.token).joining.status_code == 401
    assert not Answer.objects.exists()
    elsewhere.work()
    assert elsewhere.reply["exit"]["code"] == other_study.protocol.completed_code
    assert study.protocol.completed_code not in client.get("/s/crowd/").text + str(one.reply)


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer " + "0" * 48, "Basic é"])
def test_a_missing_or_unknown_token_is_refused(client, header):
    assert client.get("/api/v1/trial/", headers={"Authorization": header}).status_code == 401


def test_other_sites_may_call_the_api_and_no_cookie_or_address_is_kept(client):
    preflight = client.options("/api/v1/answers/")
    assert "Authorization" in preflight["Access-Control-Allow-Headers"]
    person = Person(open_study())
    response = person.answer()
    assert response["Access-Control-Allow-Origin"] == "*"
    assert not (response.cookies or person.joining.cookies or client.get("/s/crowd/").cookies)
    assert "127.0.0.1" not in str([*Annotator.objects.values(), *Answer.objects.values()])
    assert client.delete("/api/v1/answers/").status_code == 405


def test_a_class_of_200_gets_in_and_a_flood_does_not(monkeypatch):
    monkeypatch.setattr(JoinThrottle, "cache", LocMemCache("a test's joins", {}))
    monkeypatch.setattr(JoinThrottle, "timer", lambda _: 0.0)
    study = open_study(pairs=200)
    people = [Person(study) for _ in range(200)]
    assert {person.status for person in people} == {"working"}
    flood = [people[0].post("studies/crowd/join", {}).status_code for _ in range(401)]
    assert flood == [400] * 400 + [429]
    assert people[0].answer().status_code == 200


def test_the_researchers_texts_stay_text(client):
    texts = {
        "question": "<b>Which?</b>",
        "consent": "**Yes** <script>x</script> ![a](http://a.b/c)",
    }
    open_study(texts=texts)
    page = client.get("/s/crowd/").text
    assert "<strong>Yes</strong>" in page and "&lt;b&gt;Which?" in page
    assert "<script>x" not in page and "<img" not in page
