"""From the Launch tab to a published study, and who may enter it."""

import time
from decimal import Decimal

import pytest

from experiments.lifecycle.deleting import delete_study
from experiments.models import Study
from experiments.protocol import Protocol
from judgments.models import Annotator
from judgments.prolific import drafting
from judgments.prolific.audience import Audience, earlier_studies
from judgments.prolific.demographics import import_demographics
from judgments.prolific.models import ProlificStudy
from phraselab.errors import InputError
from tests.support.crowd import Person, set_to

PAGE = "/studies/crowd/launch/prolific/"
FORM = {"project": "lab/", "name": "Phrases", "description": "Is a < b?", "minutes": 2}
FORM |= {"places": 4, "devices": ["desktop", "mobile"]}


def test_the_draft_has_the_link_codes_filters_and_cost_and_waits_for_confirmation(
    new_lab, prolific, signed_in
):
    lab = new_lab(countries="GB")
    assert PAGE in signed_in.get("/studies/crowd/launch/").text
    assert 'name="places" value="4"' in signed_in.get(PAGE).text
    more = {"first_language": "english; German", "youngest": 25}
    more |= {"screen_out_reward": "0.15", "screen_outs": 2}
    assert "3.07 GBP" in signed_in.post(PAGE, FORM | more, follow=True).text
    signed_in.post(PAGE, FORM | more)  # a second click
    [there], protocol = prolific.studies.values(), lab.study.protocol
    assert (there["reward"], there["status"]) == (50, "UNPUBLISHED")
    assert there["description"] == "<p>Is a &lt; b?</p>"
    assert there["external_study_url"].endswith("&SESSION_ID={{%SESSION_ID%}}")
    assert {each["code"]: each["actions"][0]["action"] for each in there["completion_codes"]} == {
        protocol.completed_code: "MANUALLY_REVIEW",
        protocol.no_consent_code: "REQUEST_RETURN",
        protocol.full_code: "REQUEST_RETURN",
        protocol.failed_quiz_code: "REQUEST_RETURN",
        protocol.screened_out_code: "FIXED_SCREEN_OUT_PAYMENT",
    }
    assert there["filters"] == [
        {"filter_id": "first-language", "selected_values": ["19", "25"]},
        {"filter_id": "age", "selected_range": {"lower": 25, "upper": 100}},
    ]
    confirmed = {"do": "publish", "cost": "3.07", "budget": "10"}
    assert "Committed" in signed_in.post(f"{PAGE}act/", confirmed, follow=True).text
    assert (there["status"], lab.study.state, lab.listing.budget) == ("ACTIVE", "open", 10)
    assert "published already" in signed_in.post(f"{PAGE}act/", confirmed, follow=True).text


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"minutes": 6}, "is 5.00 an hour, and Prolific's minimum is 6.00.*at least 0.60"),
        ({"audience": Audience({"first-language": ["Englsh"]})}, "Did you mean English"),
        ({"audience": Audience({"fluent-languages": ["English"]})}, "does not offer"),
        ({"project": "gone"}, "project: No such project"),
    ],
)
def test_a_bad_draft_is_refused_with_its_cause(lab, prolific, changed, message):
    with pytest.raises(InputError, match=message):
        lab.draft(**changed)
    assert not prolific.studies and not lab.listing


def test_a_draft_needs_the_workspaces_currency_and_a_public_address(lab, prolific, monkeypatch):
    prolific.currency = "USD"
    with pytest.raises(InputError, match="pays in USD"):
        lab.draft()
    monkeypatch.setattr(drafting, "is_local", lambda url: url != prolific.url)
    with pytest.raises(InputError, match="public address"):
        lab.draft()


def test_only_what_was_confirmed_is_published(lab, prolific):
    def refused(message, cost="2.67", budget="50"):
        with pytest.raises(InputError, match=message):
            drafting.publish(**lab.who, cost=Decimal(cost), budget=Decimal(budget))

    lab.draft()
    refused("budget must cover", budget="2")
    prolific.study["total_available_places"] = 40
    refused("now costs 26.67")
    prolific.balance = 2000
    refused("has 20.00 GBP", cost="26.67")
    Protocol.objects.update(completed_code="OTHER")
    refused("differs from the study in its completion codes", cost="26.67")
    assert (prolific.study["status"], lab.study.state) == ("UNPUBLISHED", "draft")
    drafting.discard_draft(**lab.who)
    assert not prolific.studies
    lab.draft()
    prolific.studies.clear()  # deleted there
    drafting.discard_draft(**lab.who)
    assert lab.publish().listing.codes["completed_code"] == "OTHER"
    with pytest.raises(InputError, match="Close it instead"):
        drafting.discard_draft(**lab.who)


def test_a_publication_without_an_answer_is_settled_by_reading(lab, prolific):
    prolific.fail("transition", 503, "done, then 504")
    with pytest.raises(InputError, match="503"):
        lab.publish()
    assert not lab.listing.published
    assert lab.publish().listing.status == "ACTIVE"
    assert prolific.count("transition") == 2


def test_the_people_of_earlier_studies_are_kept_out(new_lab, prolific, django_user_model):
    by_api, by_hand, lab = new_lab("first").publish(), new_lab("second"), new_lab()
    for name, each in ("ann", by_hand), ("bob", lab):
        Person(set_to(each.study, "open"), entry={"PROLIFIC_PID": name})
    earlier = list(earlier_studies(lab.user, lab.study))
    assert not earlier_studies(django_user_model.objects.create_user("outsider"), lab.study)
    lab.draft(audience=Audience(not_from=earlier))
    assert prolific.study["filters"] == [
        {"filter_id": "custom_blocklist", "selected_values": ["ann", "bob"]},
        {"filter_id": "previous_studies_blocklist", "selected_values": [by_api.listing.remote_id]},
    ]


def test_demographics_come_without_addresses_and_go_when_consent_does(lab, prolific):
    ann, bob = lab.publish().worker("ann"), lab.worker("bob")
    lab.worker("cat").post("withdraw")
    Annotator.objects.filter(platform_id="ann").update(details={"Hand": "left"})
    wanted = ["age", "first language", "nationality"]
    told = import_demographics(**lab.who, wanted=wanted)
    assert told.endswith("for 2 annotators. Its export has no nationality.")
    prolific.end(bob.entry, "RETURNED")
    import_demographics(**lab.who, wanted=wanted)
    facts = {"Hand": "left", "Prolific: age": "34", "Prolific: first language": "Welsh"}
    assert ann.row.details == facts
    assert list(Annotator.objects.exclude(details={})) == [ann.row]


def test_a_signed_link_admits_its_own_person_only_and_outlasts_consent(lab, prolific, client):
    def door(**parameters):
        return client.get("/s/crowd/", parameters, follow=True).context["setup"]["door"]

    lab.publish(signed=True)
    entry, other = prolific.enter("ann"), prolific.enter("bob")
    for token in (
        *("", "a.b.c", prolific.sign(other), prolific.sign(entry, key="forged")),
        prolific.sign(entry, exp=time.time() - 60),
        prolific.sign(entry, aud="https://other.test/s/crowd/"),
        prolific.sign(entry, iss="https://other.test"),
        prolific.sign(entry | {"STUDY_ID": "another"}),
    ):
        assert door(**entry, prolific_token=token) == {"problem": "bad_link"}
    arrived = client.get("/s/crowd/", entry | {"prolific_token": prolific.sign(entry)}, follow=True)
    passed = arrived.wsgi_request.GET.dict()
    assert passed.keys() == {*entry, "pass"} and door(**passed) == {}
    assert Person(lab.study, entry=passed | other).joining.json()["code"] == "bad_link"
    ann = Person(lab.study, entry=passed)
    assert len(ann.work()) == 5
    invented = Person(lab.study, entry=passed | {"SESSION_ID": "more"}, token=ann.token)
    assert invented.joining.json()["code"] == "bad_link"


def test_deleting_the_study_takes_its_listing(lab, signed_in):
    lab.publish().worker("ann")
    assert "not finished" in signed_in.get("/studies/crowd/settings/delete/").text
    lab.move("closed")
    delete_study(**lab.who, confirmation="crowd")
    assert not Study.with_unseen.exists() and not ProlificStudy.objects.exists()
