"""A study of any task, from its file to its archive."""

import random
import re

import pytest
from django.contrib.staticfiles import finders

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.imports.storing import import_judgments
from exchange.imports.undoing import undo_import
from exchange.task_interface import TaskFiles
from experiments.changes import real_items
from experiments.design.materials import clear_design
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.deleting import delete_study
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import create_study
from experiments.models import MAX_TEXT_LENGTH, Item, Study
from experiments.registry import task_named
from harness.routes import study_paths
from jobs.run import Run
from judgments.task_interface import Answering
from modeling import answers
from modeling.refitting import current_result, reproduce
from modeling.task_interface import Analyst, MethodsWriter, Presenter
from phraselab.errors import InputError
from phraselab.tables import read_table
from tests.contract.conftest import (
    LONG,
    TEXTS,
    each_task,
    exported,
    opened,
    sample_of,
    work_through,
)
from tests.support.crowd import Person

pytestmark = each_task
PARTS = {
    "answering": Answering,
    "files": TaskFiles,
    "results": Presenter,
    "methods": MethodsWriter,
    "analysis": Analyst,
}


def test_it_has_every_part(task):
    app = task_named(task)
    for name, interface in PARTS.items():
        functions = [key for key in vars(interface) if not key.startswith("_")]
        wanted = {*functions, *interface.__annotations__}
        assert wanted - set(dir(app.part(name))) == set(), name
    assert {"instructions", "question"} <= set(app.part("wording").TEXTS)
    assert all(finders.find(f"{app.label}/widget.{kind}") for kind in ("js", "css"))


def test_an_answer_is_checked_and_stored_once(study):
    person = Person(study)
    trial, choice = person.trial, sample_of(study.task).choose(person.trial, random.Random(1))
    for bad in [len(trial["options"])], [0] * 30, [-1]:
        assert person.answer(bad).json()["code"] == "bad_choice"
    assert [person.answer(choice, trial).status_code for _ in range(2)] == [200, 200]
    assert study.answers.count() == 1


def test_texts_and_own_columns_reach_annotators_the_export_and_the_archive(study, tmp_path):
    trials = [trial for theirs in work_through(study) for trial in theirs]
    assert len(LONG) == MAX_TEXT_LENGTH
    assert set(TEXTS) <= {text for each in trials for text in (each["source"], *each["options"])}
    assert not re.search(r"\bt[0-9]\b|secret", str(trials))
    result = current_result(Run(), study)
    assert result.judgments == len(trials)
    assert reproduce(Run(), result)["judgments"] == len(trials)

    tables = exported(study, tmp_path / "before")
    assert len(tables["judgments"]) == len(trials)
    topics = [row["Topic"] for rows in tables.values() for row in rows if "Topic" in row]
    assert topics and all(re.search("t[0-9]", cell) for cell in topics)

    archive_study(study=study, path=tmp_path / "study.zip")
    copy = restore_study(path=tmp_path / "study.zip", slug="copy")
    assert exported(copy, tmp_path / "after") == tables
    assert copy.options == study.options


def test_its_analysis_table_is_the_same_in_pieces(study, tmp_path, monkeypatch):
    work_through(study)
    whole = exported(study, tmp_path / "whole")["analysis"]
    monkeypatch.setattr(answers.frames, "__defaults__", (len(whole) // 8 + 1,))
    assert exported(study, tmp_path / "pieces")["analysis"] == whole


def test_its_export_imports_once_and_that_can_be_undone(study, tmp_path):
    work_through(study)
    count = len(exported(study, tmp_path / "export")["judgments"])
    table = read_table(tmp_path / "export" / "judgments.csv")
    assert import_judgments(study=study, table=table)["added"] == 0
    other = create_study(slug="other", task=study.task, options=study.options)
    assert [import_judgments(study=other, table=table)["added"] for _ in range(2)] == [count, 0]
    assert current_result(Run(), other).judgments == count
    undo_import(study=other, number=1)
    assert not other.answers.exists() and not real_items(other).exists()


def test_every_page_opens_at_every_stage(study, signed_in, researcher):
    def opens(slug):
        replies = {page: signed_in.get(page) for page in study_paths(slug)}
        assert [page for page, reply in replies.items() if reply.status_code >= 500] == []
        for name in "", "design/", "settings/", "launch/", "results/", "files/":
            assert replies[f"/studies/{slug}/{name}"].status_code == 200
        assert not any(b"<b>bold" in r.getvalue() for r in replies.values() if is_html(r))

    def is_html(reply):
        return reply.get("Content-Type", "").startswith("text/html")

    empty = create_study(slug="empty", task=study.task, owner=researcher)
    current_result(Run(), empty)
    opens("empty")
    opens(study.slug)
    work_through(study)
    current_result(Run(), study)
    opens(study.slug)


def test_a_clone_has_the_design_and_can_be_cleared_and_deleted(study, researcher, tmp_path):
    def design(study):
        fields = ("source", "options", "methods", "group", "condition", "columns", "details")
        return list(real_items(study).order_by("pk").values_list(*fields))

    work_through(study, people=1)
    clone_study(study=study, user=researcher, slug="clone", title="Clone")
    clone = Study.objects.get(slug="clone")
    assert design(clone) == design(study) and clone.options == study.options
    set_state(study=clone, state="open")
    assert work_through(clone, people=1)[0]
    clone_study(study=study, user=researcher, slug="spare", title="Spare")
    clear_design(study=(spare := Study.objects.get(slug="spare")))
    assert design(spare) == [] and design(study)
    set_state(study=clone, state="closed")
    delete_study(study=clone, user=researcher, confirmation="clone")
    assert not Item.objects.filter(study=clone.pk).exists()


def test_a_text_past_the_limit_is_refused(task, db, tmp_path):
    sample = sample_of(task)
    rows = sample.rows([f"{LONG}!", *TEXTS[:5], *TEXTS[6:]])
    with pytest.raises(InputError, match="20,000 characters"):
        opened(task, rows, tmp_path, options=getattr(sample, "OPTIONS", {}))
    assert not Item.objects.exists()
