"""A change to a design is all or nothing, though it is written in many transactions."""

import threading
from functools import partial

import pytest
from django.db import connection

from experiments.changes import real_items
from experiments.lifecycle import cloning, deleting
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import find_study, update_study
from experiments.lifecycle.unseen import building, clear_leftovers
from experiments.models import EditStep, Item, Stimulus, Study, UnfinishedEdit
from experiments.storage import bulk, edits
from experiments.storage.locks import StudyBusy, study_lock
from jobs.models import Job
from jobs.queue import cancel
from jobs.run import Run
from phraselab.errors import InputError
from tasks.forced_choice.phrases import requests
from tasks.forced_choice.phrases.pairs import add_phrases, rebuild_pairs
from tests.experiments.conftest import PHRASES, assert_balanced, pairs_of

MORE = [f"new {number}" for number in range(20)]


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def large(monkeypatch):
    monkeypatch.setattr(edits, "ROWS_AT_COMMIT", 10)
    monkeypatch.setattr(edits, "ROWS_PER_STEP", 40)
    monkeypatch.setattr(requests, "is_large", lambda study: True)
    monkeypatch.setattr(cloning, "COPIED_AT_ONCE", 10)
    monkeypatch.setattr(deleting, "DELETED_AT_ONCE", 10)


def killed_after(writes, action):
    """Let so many statements write, and then none, as if the process had died. True if it did."""
    left = writes

    def gate(execute, sql, *rest):
        nonlocal left
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and (left := left - 1) < 0:
            raise Killed
        return execute(sql, *rest)

    try:
        with connection.execute_wrapper(gate):
            action()
    except Killed:
        return True
    return False


def assert_nothing_is_left_over():
    assert not any(model.objects.exists() for model in (UnfinishedEdit, EditStep))
    assert Study.with_unseen.count() == Study.objects.count()
    for model in (Item, Stimulus):
        assert not model.objects.exclude(study__in=Study.objects.all()).exists()


def test_a_kill_at_any_write_leaves_the_old_design_or_the_new(study):
    sides = set()
    for seed in range(2, 100):
        before = (study.seed, pairs_of(study))
        killed = killed_after(seed - 2, partial(update_study, study=study, seed=seed))
        study = find_study("odd")
        assert_balanced(study, PHRASES)
        assert_nothing_is_left_over()
        assert study.provenance["built_with"]["seed"] == study.seed
        assert (pairs_of(study) == before[1]) == (study.seed == before[0])
        if not killed:
            break
        sides.add(study.seed == seed)
    assert sides == {False, True}


def test_nothing_is_seen_before_the_commit(study):
    set_state(study=study, state="open")
    with pytest.raises(InputError, match="after all"), edits.editing(study):
        add_phrases(study=study, phrases=MORE)
        assert Item.objects.count() == 250 and real_items(study).count() == 150
        raise InputError("Not after all.")
    assert_balanced(study, PHRASES)
    assert_nothing_is_left_over()


def test_a_study_that_was_being_built_goes_with_its_process(db):
    def build():
        with building(slug="new", task="forced-choice") as study:
            add_phrases(study=study, phrases=PHRASES)
            assert is_busy_for_other_threads(study) and not Study.objects.exists()

    writes = 0
    while killed_after(writes, build):
        assert not Study.objects.exists()
        if writes % 2:  # else the next attempt clears the way itself
            clear_leftovers()
            assert_nothing_is_left_over()
        writes += 1
    assert_balanced(Study.objects.get(), PHRASES)
    assert_nothing_is_left_over()


def is_busy_for_other_threads(study):
    refusals = []

    def attempt():
        try:
            with study_lock(study.pk, patience=0):
                pass
        except StudyBusy as refusal:
            refusals.append(refusal)

    thread = threading.Thread(target=attempt)
    thread.start()
    thread.join()
    return bool(refusals)


@pytest.mark.parametrize(
    "start",
    [
        lambda study, user: requests.rebuild(study=study, user=user),
        lambda study, user: cloning.clone_study(study=study, user=user, slug="b", title="")[1],
    ],
    ids=["rebuild", "clone"],
)
def test_a_job_cancelled_while_it_stores_changes_nothing(
    study, researcher, run_jobs, monkeypatch, start
):
    before, job = list(Item.objects.order_by("pk").values()), start(study, researcher)
    insert = bulk.insert_rows

    def insert_and_cancel(*arguments, **shared):
        insert(*arguments, **shared)
        cancel(Job.objects.get(pk=job.pk))

    monkeypatch.setattr(bulk, "insert_rows", insert_and_cancel)
    assert [(job.state, job.committed) for job in run_jobs()] == [("cancelled", False)]
    assert list(Item.objects.order_by("pk").values()) == before and Study.objects.count() == 1
    assert_nothing_is_left_over()


def test_a_job_that_is_killed_at_any_write_is_done_once(study, researcher, run_jobs):
    for writes in range(1, 100, 2):
        job = requests.rebuild(study=study, user=researcher)
        logged = study.team.changes.count()
        if not killed_after(writes, run_jobs):
            break
        Job.objects.filter(pk=job.pk, state="running").update(state="queued")
        run_jobs()
        job.refresh_from_db()
        assert (job.state, job.result["summary"]) == ("done", "Paired 30 phrases.")
        assert study.team.changes.count() == logged + 1
        assert_balanced(study, PHRASES)
        assert_nothing_is_left_over()


def test_a_deletion_that_is_killed_has_not_begun_or_is_completed(researcher, run_jobs):
    for writes in range(0, 100, 2):
        with building(slug=f"s{writes}", task="forced-choice", owner=researcher) as study:
            add_phrases(study=study, phrases=PHRASES)
        killed = killed_after(writes, partial(deleting.remove, Run(), study_id=study.pk))
        clear_leftovers()
        assert_nothing_is_left_over()
        if Study.objects.filter(pk=study.pk).exists():
            assert_balanced(study, PHRASES)
        if not killed:
            break
    assert 0 < Study.objects.count() < writes


def test_a_deleted_study_takes_no_more_changes(study):
    deleting.remove(Run(), study_id=study.pk)
    with pytest.raises(InputError, match="has been deleted"):
        rebuild_pairs(study=study)
