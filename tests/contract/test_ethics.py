"""Every task's ethics document, its pictures, and the removal of its ids."""

import hashlib
import random

import pytest
from playwright.sync_api import expect

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from experiments.changes import real_items
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import update_settings
from experiments.models import Study
from jobs.run import Run
from judgments.pay.accounts import statement
from judgments.pay.ledger import record_payments
from judgments.retention.purging import purge
from modeling.ethics.document import freeze, write_draft
from modeling.ethics.summary import summarise_ethics
from modeling.methods.text import methods_text
from modeling.refitting import current_result, reproduce
from tests.contract.conftest import PLAIN, each_task, opened, sample_of
from tests.support.crowd import Person

pytestmark = each_task


def subjects(study):
    return [each["subject"] for each in summarise_ethics(study)["registrations"][0]["departures"]]


def test_a_study_that_keeps_to_its_plan_has_no_departures(study, researcher, tmp_path):
    frozen = freeze(study=study)
    assert b"before the study had any answers" in frozen.document
    assert study.protocol.completed_code.encode() not in frozen.document
    assert study.task == "toy" or b"is not described here" not in frozen.document
    chance, choose = random.Random(1), sample_of(study.task).choose
    for number in range(12):
        person = Person(study, entry={"PROLIFIC_PID": f"worker{number}", "SESSION_ID": "s"})
        person.work(choose=lambda trial: choose(trial, chance))
    set_state(study=study, state="closed")
    record_payments(study=study, approved=[visit.id for visit in statement(study).to_approve])
    result = current_result(Run(), study)
    assert purge(Run(), study)["ids"] > 0
    assert current_result(Run(), study).digest == result.digest
    assert reproduce(Run(), result)
    cited = methods_text(study, result)["Preregistration"]
    assert hashlib.sha256(frozen.document).hexdigest() in cited and "no departure" in cited

    archive_study(study=study, path=tmp_path / "study.zip")
    restored = restore_study(path=tmp_path / "study.zip", slug="restored")
    assert bytes(restored.registrations.get().document) == frozen.document
    assert subjects(restored) == []
    item = real_items(restored).first()
    restored.items.filter(pk=item.pk).update(source=item.source + "!")
    assert subjects(restored) == ["Materials"]
    clone_study(study=study, user=researcher, slug="clone", title="Clone")
    assert not Study.objects.get(slug="clone").registrations.exists()


@pytest.mark.django_db
def test_the_pictures_show_the_task_and_load_nothing(task, page, tmp_path):
    sample = sample_of(task)
    study = opened(task, sample.rows(PLAIN), tmp_path, options=getattr(sample, "OPTIONS", {}))
    words = 'Is it "good" & <b>true</b></script>?'
    update_settings(study=study, values={}, protocol={}, texts={"question": words})
    (path := tmp_path / "draft.html").write_bytes(write_draft(study))
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(path.as_uri())
    item, frame = real_items(study).order_by("pk")[0], page.frame_locator("iframe >> nth=0")
    expect(frame.locator("#question")).to_have_text(words)
    expect(frame.locator("#trial")).to_contain_text(item.source or item.options[0])
    expect(frame.locator(".option >> nth=0")).to_be_visible()
    expect(page.frame_locator("iframe >> nth=1").locator("#agree")).to_be_visible()
    assert [url for url in asked if not url.startswith("data:")] == [path.as_uri()]
