import re
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from experiments.lifecycle.studies import create_study
from judgments.models import Annotator, Answer
from judgments.monitor import tables
from judgments.monitor.progress import progress
from tasks.forced_choice.phrases.pairs import add_phrases
from tests.support.simulated import simulated_study

pytestmark = pytest.mark.django_db
API = "/api/v1/studies/study"


@pytest.fixture
def study(researcher):
    return simulated_study(share=0.5, owner=researcher, pay_per_answer=Decimal("0.02"))[0]


def test_progress_pace_time_left_and_cost(study):
    Answer.objects.update(answered_at=timezone.now() - timedelta(minutes=10))
    real = Answer.objects.counted(study).count()
    now = progress(study)
    assert (now.filled, now.wanted, now.excluded) == (real, 600, 1)
    assert now.per_hour == pytest.approx(6 * real, rel=0.05)
    assert now.seconds_left == pytest.approx(600 * (600 - real) / real, rel=0.05)
    assert now.cost == Answer.objects.count() * Decimal("0.02")
    Answer.objects.update(answered_at=timezone.now() - timedelta(hours=1))
    assert progress(study).per_hour is None


def test_tables_are_searched_and_sorted_down_to_single_answers(signed_in, study):
    def rows(path, **query):
        return signed_in.get(f"{API}/{path}/", {"page_size": 1000, **query}).json()["results"]

    people = rows("annotators", sort="-answers")
    assert [p["answers"] for p in people] == sorted((p["answers"] for p in people), reverse=True)
    assert rows("annotators", sort="gold")[0] == rows("annotators", show="excluded")[0]
    assert len(rows("answers", annotator=people[0]["id"])) == people[0]["answers"]
    [phrase] = rows("scores", q="RED ONION")
    pairs = rows("questions", q="red onion")
    assert len(pairs) == 10
    answers = rows("answers", phrase=phrase["id"])
    assert len(answers) == sum(pair["answered"] for pair in pairs)
    page = signed_in.get(f"/studies/study/items/phrases/{phrase['id']}/").text
    assert page.count("<mark>") == len(answers) > 0


def test_exclusion_needs_a_reason_and_is_logged_with_its_author(signed_in, study):
    person = study.annotators.filter(excluded=False).first()
    url = f"/studies/study/annotators/{person.pk}/decide/"
    assert "Give a reason" in signed_in.post(url, {"excluded": "yes"}, follow=True).text
    signed_in.post(url, {"excluded": "yes", "reason": "A bot"})
    [decision] = signed_in.get(f"{API}/annotators/{person.pk}/").json()["decisions"]
    assert (decision["by"], decision["reason"]) == ("researcher", "A bot")


def test_marking_as_paid_leaves_later_answers_due(signed_in, researcher):
    study, crowd = simulated_study(share=0.5, owner=researcher, pay_per_answer=1)
    Annotator.objects.filter(pseudonym="simulated-01").update(platform_id="PID1")
    page, paid = signed_in.get("/studies/study/annotators/payments/").text, Answer.objects.count()
    assert f"PID1,{study.annotators.get(platform_id='PID1').answers}.00" in page
    crowd.deliver(1)
    shown = re.search(r'name="shown" value="(.*?)"', page)[1]
    signed_in.post("/studies/study/annotators/payments/", {"shown": shown})
    due = sum(float(row["due"]) for row in signed_in.get(f"{API}/payments/").json()["results"])
    assert due == Answer.objects.count() - paid


def test_retiring_gold_on_the_page_recomputes_accuracy(signed_in, study):
    worst = signed_in.get(f"{API}/gold-health/").json()["results"][0]
    before = sum(study.annotators.values_list("gold_seen", flat=True))
    named = " ".join(map(str, worst["item_ids"]))
    signed_in.post("/studies/study/annotators/gold/", {"retire": named})
    lost = Answer.objects.filter(item__in=worst["item_ids"]).count()
    assert sum(study.annotators.values_list("gold_seen", flat=True)) == before - lost < before


def test_pairs_are_found_by_accents_and_quotes(db):
    study = create_study(slug="accents", task="forced-choice")
    add_phrases(study=study, phrases=['café "noir"', *(f"plain phrase{n}" for n in range(20))])
    assert [tables.items(study, text).count() for text in ("CAFé", '"noir"', '","')] == [10, 10, 0]


@pytest.mark.parametrize("mark", "[,]")
def test_a_mark_is_found_only_in_the_texts(db, mark):
    study = create_study(slug="marks", task="best-worst")
    study.items.create(options=['a "quoted" text', "a back\\slash\\", "plain"])
    marked = study.items.create(options=['"plain"', f"with {mark} in it"])
    assert list(tables.items(study, mark)) == [marked]


def test_a_persons_page_is_in_words_and_confirms_a_decision(signed_in, study):
    person = study.annotators.filter(excluded=False).first()
    study.annotators.filter(pk=person.pk).update(details={"native_language": "en", "Age": "40"})
    url = f"/studies/study/annotators/{person.pk}/decide/"
    page = signed_in.post(url, {"excluded": "yes", "reason": "Asked to"}, follow=True).text
    assert "<dt>Native language</dt>" in page and "<dt>Age</dt>" in page
    assert f"{person} is excluded." in page
