"""Which studies the scheduler refits, and what looking for them costs."""

from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from common.disk import DISK_FULL
from corpora.models import Corpus
from experiments.lifecycle.studies import create_study
from experiments.models import Item, State, Study
from jobs.models import Job
from judgments.models import Annotator, Answer
from modeling import freshness
from modeling.models import Result

pytestmark = pytest.mark.django_db


def answer(study):
    item = Item.objects.create(study=study, options=["red idea", "blue idea"])
    person = Annotator.objects.create(study=study, real_answers=1)
    Answer.objects.create(
        study=study, item=item, annotator=person, number=1, order=[0, 1], choice=[0]
    )


def closed_and_fitted(slug):
    study = create_study(slug=slug, task="forced-choice", state=State.CLOSED)
    answer(study)
    empty = {"judgments": 1, "versions": {}, "analysis": {}, "effects": []}
    Result.objects.create(study=study, stamp=freshness.stamp(study), **empty)
    return study


def queries_to_look():
    with CaptureQueriesContext(connection) as queries:
        freshness.notice_changes()
    return len(queries)


def test_closed_studies_add_no_queries():
    closed_and_fitted("first")
    few = queries_to_look()
    for number in range(10):
        closed_and_fitted(f"more-{number}")
    assert queries_to_look() == few
    assert not Job.objects.exists()


def give_a_corpus(study):
    corpus = Corpus.objects.create(name="text", ready=True, team=study.team)
    Study.objects.filter(pk=study.pk).update(corpus=corpus)


def as_an_earlier_release_left_it(study):
    study.results.update(stamp=f"{study.revision}:1:")


@pytest.mark.parametrize(
    "change", [answer, Study.touch, give_a_corpus, as_an_earlier_release_left_it]
)
def test_a_closed_study_is_refitted_when_it_changes(change):
    closed_and_fitted("other")
    change(study := closed_and_fitted("changed"))
    freshness.notice_changes()
    assert [(job.arguments["study_id"], job.is_refit) for job in Job.objects.all()] == [
        (study.pk, True)
    ]


@pytest.mark.parametrize(("error", "jobs"), [("No model fits.", 1), (DISK_FULL, 2)])
def test_a_failed_refit_is_repeated_only_if_the_disk_was_at_fault(error, jobs):
    closed_and_fitted("study").touch()
    freshness.notice_changes()
    Job.objects.update(state="failed", error=error, finished_at=timezone.now() - timedelta(hours=1))
    freshness.notice_changes()
    assert Job.objects.count() == jobs
