"""Jobs that release 1 left in a database still run, although their functions have moved."""

from importlib import import_module
from inspect import signature
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from common.staging import stage
from experiments.lifecycle.studies import create_study
from jobs.calls import function_named
from jobs.models import Job
from tests.support.simulated import designed_study

pytestmark = pytest.mark.django_db
migration = import_module("jobs.migrations.0004_rename_functions")

# As release 1 stored them: the function, the names of its arguments, and its undo.
SPACE, FILES = "corpora.spaces.work", "judgments.exchange.work"
JOBS = [
    ("corpora.work.add_uploaded", "corpus_id", "corpora.library.discard_unfinished"),
    ("corpora.sentences.work.build_index", "corpus_id url", ""),
    (f"{SPACE}.build", "corpus_id settings", f"{SPACE}.discard_counts"),
    (f"{SPACE}.import_upload", "corpus_id token", "corpora.spaces.actions.discard_upload"),
    (f"{SPACE}.export", "corpus_id", ""),
    (f"{SPACE}.add_evaluation", "corpus_id token name", "corpora.spaces.actions.discard_upload"),
    (f"{SPACE}.train", "corpus_id name", "corpora.spaces.actions.discard_scores"),
    (f"{SPACE}.score_list", "corpus_id token", ""),
    ("experiments.deleting.remove", "study_id", ""),
    (f"{FILES}.export", "study_id kind", ""),
    (
        f"{FILES}.import_upload",
        "study_id user_id token columns header day_first",
        f"{FILES}.discard_upload",
    ),
    (f"{FILES}.restore_upload", "token slug user_id", f"{FILES}.discard_upload"),
    ("modeling.work.refit", "study_id stamp", ""),
    ("modeling.planning.work.plan", "study_id assumptions", ""),
    ("modeling.surprisal.work.add_surprisal", "study_id", ""),
    ("server.demo.work.build", "", ""),
    ("server.demo.work.fill", "", ""),
]
STEPS = {
    "cloning.copy_design": "original",
    "uploads.store_step": "kind upload header mapping name",
    "generation.rebuild_step": "",
    "work.make_word_lists": "adjectives nouns",
    "work.generate_phrases": "count adjectives nouns veto",
    "work.propose_gold_phrases": "count",
    "work.propose_register": "size",
    "work.generate_sets": "size keep own_pool",
    "work.propose_paraphrases": "count",
}


def upgraded(function, arguments, undo=""):
    job = Job.objects.create(function=function, arguments=arguments, undo=undo)
    migration.rename(apps, SimpleNamespace(connection=connection))
    job.refresh_from_db()
    return job


def upgraded_step(step, options, study_id=0):
    arguments = {"step": f"experiments.{step}", "options": options, "study_id": study_id}
    arguments |= {"user_id": 0, "url": "/"}
    return upgraded("experiments.background.perform", arguments, "experiments.background.give_up")


def assert_callable(job):
    signature(function_named(job.function)).bind("run", **job.arguments)
    if job.undo:
        signature(function_named(job.undo)).bind(**job.arguments)


def test_every_job_and_step_finds_a_function_that_takes_its_arguments():
    for function, names, undo in JOBS:
        assert_callable(upgraded(function, dict.fromkeys(names.split()), undo))
    for step, names in STEPS.items():
        job = upgraded_step(step, dict.fromkeys(names.split()))
        assert_callable(job)
        function = function_named(job.arguments["step"])
        signature(function).bind("run", "study", **job.arguments["options"])


def test_a_waiting_clone_is_filled(run_jobs):
    original = designed_study()
    clone = create_study(slug="clone", title="Clone", task=original.task)
    upgraded_step("cloning.copy_design", {"original": original.pk}, clone.pk)
    assert [job.state for job in run_jobs()] == ["done"]
    assert clone.items.count() == original.items.count() > 0


def test_a_waiting_import_keeps_its_order_of_day_and_month(run_jobs):
    study = create_study(slug="imported", title="Imported", task="forced-choice")
    text = b"worker,left,right,choice,answered_at\nw1,red idea,tall tree,left,02/03/2020 10:00\n"
    token = stage(SimpleUploadedFile("answers.csv", text), user_id=None).token
    arguments = {"study_id": study.pk, "user_id": 0, "token": token, "columns": {}}
    upgraded(f"{FILES}.import_upload", arguments | {"header": True, "day_first": True})
    assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]
    assert study.answers.get().answered_at.month == 3
