"""Ids and typed texts all go when they should, and never unwarned or while money is due."""

import random
from datetime import timedelta

import pytest
from django.apps import apps
from django.utils import timezone

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.file_jobs import export
from exchange.imports.storing import import_judgments
from exchange.stored import stored_files
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import update_settings
from experiments.models import Study
from jobs.models import Job
from jobs.run import Run
from judgments.fingerprints import fingerprinter
from judgments.models import Annotator
from judgments.pay.accounts import statement
from judgments.pay.ledger import record_payments
from judgments.prolific.models import BonusAttempt
from judgments.quality.exclusion import exclude
from judgments.retention.models import Retention
from judgments.retention.period import retention_status, set_period
from judgments.retention.purging import purge
from judgments.retention.scheduling import watch_periods
from phraselab.errors import InputError
from phraselab.tables import read_table
from tests.accounts.test_mail import mailbox  # noqa: F401
from tests.support.crowd import Person, open_study
from tests.tasks.rating.materials import experiment, fillers, middling, rating_study

pytestmark = pytest.mark.django_db
ENTRY = {"PROLIFIC_PID": "SECRETworker", "SESSION_ID": "SECRETsession"}
API = "/api/v1/studies/crowd/ethics/"


class Calendar:
    """A server on which days pass, with a closed study whose one worker is to be paid."""

    def __init__(self, monkeypatch, run_jobs):
        self.ahead, self.run_jobs, now = timedelta(0), run_jobs, timezone.now
        monkeypatch.setattr(timezone, "now", lambda: now() + self.ahead)
        self.pk = open_study(rate="0.10", session_length=5, platform="prolific").pk
        Person(self.study, entry=ENTRY).work(5)
        self.move("closed")

    @property
    def study(self):
        return Study.objects.get(pk=self.pk)

    @property
    def purged(self):
        return not Annotator.objects.exclude(platform_id="").exists()

    @property
    def warning(self):
        return retention_status(self.study).warning

    def move(self, state):
        set_state(study=self.study, state=state)

    def pay(self):
        pay(self.study)
        return self

    def run(self, days, down=0):
        self.ahead += timedelta(days=down)
        for _ in range(days):
            self.ahead += timedelta(days=1)
            watch_periods()
            watch_periods()
            self.run_jobs()
        return self


def pay(study):
    visits = statement(study).visits
    approved = [visit.id for visit in visits if visit.to_approve]
    record_payments(study=study, approved=approved, bonuses={v.id: v.bonus for v in visits})


@pytest.fixture
def server(monkeypatch, run_jobs):
    return Calendar(monkeypatch, run_jobs)


def test_nothing_goes_without_a_period(server):
    assert not server.pay().run(10, down=5000).purged


def test_the_warning_comes_a_week_before_the_period_ends(server, client, admin_user):
    set_period(study=server.pay().study, days=30)
    assert not server.run(22).warning
    assert server.run(1).warning
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    assert "will be removed for good" in client.get("/studies/crowd/").text
    assert not server.run(6).purged
    assert server.run(1).purged and not server.warning
    assert "were removed on" in retention_status(server.study).summary


@pytest.mark.parametrize("seed", range(8))
def test_nothing_skips_the_warning(server, seed):
    """Whatever happens, a purge follows seven days of warning on end, and the whole period."""
    chance, days, warned, closed = random.Random(seed), 10, 0, timedelta(0)
    set_period(study=server.pay().study, days=days)
    while not server.purged:
        event, down = chance.choice(["period", "reopen", "outage", *["nothing"] * 12]), 0
        if event == "period":
            days, warned = chance.choice([n for n in (7, 10, 15) if n != days]), 0
            set_period(study=server.study, days=days)
        elif event == "reopen":
            server.move("open")
            server.move("closed")
            closed, warned = server.ahead, 0
        elif event == "outage":
            down = 40
        warned = warned + 1 if server.warning else 0
        server.run(1, down)
    assert warned >= 7 and server.ahead - closed >= timedelta(days=days)


def test_money_that_is_due_or_unsettled_holds_it_back(server):
    set_period(study=server.study, days=7)
    assert not server.run(12).purged
    assert "1 submission must still be approved" in retention_status(server.study).summary
    with pytest.raises(InputError, match="must still be approved"):
        purge(Run(), server.study)
    visit = server.pay().study.submissions.get()
    BonusAttempt.objects.create(submission=visit, batch="b", made_at=timezone.now())
    assert not server.run(12).purged
    BonusAttempt.objects.update(result="seen")
    assert not server.run(7).purged
    assert server.run(1).purged


def test_a_queued_purge_gives_way_to_a_longer_period(server, run_jobs):
    set_period(study=server.pay().study, days=7)
    server.run(7).ahead += timedelta(days=1)
    watch_periods()
    set_period(study=server.study, days=90)
    assert [job.state for job in run_jobs()] == ["done"] and not server.purged


def test_the_warning_is_mailed_once_and_waits_for_a_refused_mail(server, mailbox, researcher):  # noqa: F811
    server.pay().study.team.memberships.create(user=researcher, role=2)
    set_period(study=server.study, days=7)
    mailbox.refusing = "recipient"
    assert not server.run(9).purged
    assert "could not be mailed" in retention_status(server.study).summary
    mailbox.refusing = None
    assert not server.run(7).purged and server.run(1).purged
    assert len(mailbox.mails) == 1


def test_a_restored_study_keeps_its_period_and_is_warned_afresh(server, tmp_path):
    set_period(study=server.pay().study, days=7)
    archive_study(study=server.run(7).study, path=tmp_path / "study.zip")
    restored = restore_study(path=tmp_path / "study.zip", slug="again")
    server.run(7)
    assert retention_status(restored).warning and not retention_status(restored).purged_at
    server.run(1)
    assert retention_status(restored).purged_at


def test_studies_at_rest_cost_no_queries(server, django_assert_num_queries):
    set_period(study=server.pay().study, days=7)
    for number in range(3):
        set_state(study=(other := open_study(f"other{number}", pairs=1)), state="closed")
        set_period(study=other, days=1000)
    assert server.run(10).purged and Retention.objects.count() == 4
    with django_assert_num_queries(1):
        watch_periods()


def everything_stored():
    return repr([list(model._base_manager.values()) for model in apps.get_models()])


def test_no_id_or_typed_text_is_left_anywhere(tmp_path):
    study = rating_study(experiment(items=2, conditions="ab") + fillers(2), tmp_path)
    questions = {"demographics": "Age | young | old\nJob", "countries": "US"}
    update_settings(study=study, values={"options": {"comments": True}}, protocol=questions)
    said = {"Age": "old", "Job": "SECRETjob", "country": "US"}
    worker = Person(study, entry=ENTRY, details=said)
    worker.work(choose=middling, details={"comment": "SECRETcomment"})
    idle = Person(study, entry={"PROLIFIC_PID": "SECRETidle"}, details=said)
    update_settings(study=study, values={}, protocol={"demographics": ""})
    exclude(annotator=worker.row, reason="A message from SECRETworker.")
    Job.objects.create(team=study.team, state="failed", error="Row 2: SECRETworker")
    file = b"participant,set,item,rating\nSECRETimport,fillers,1,3\n"
    import_judgments(study=study, table=read_table(file, "more.csv"))
    export(Run(), study_id=study.pk, kind="csv", refit=False)
    with pytest.raises(InputError, match="not closed"):
        purge(Run(), study)
    set_state(study=study, state="closed")
    pay(study)
    answers, cost = study.answers.count(), statement(study).cost

    assert purge(Run(), study) == {"ids": 3, "texts": 6}
    assert "SECRET" not in everything_stored() and not stored_files(study)
    assert worker.row.details == {"Age": "old", "country": "US"}
    assert worker.row.decisions.get().reason == "A message from [id removed]."
    assert not Annotator.objects.filter(fingerprint=fingerprinter(study)("SECRETworker"))
    assert (study.answers.count(), statement(study).cost) == (answers, cost)
    assert purge(Run(), study) == {"ids": 0, "texts": 0}

    set_state(study=study, state="open")
    assert Person(study, entry=ENTRY, details=said).reply["exit"]["reason"] == "full"
    assert idle.refresh().trial is None  # they could not be paid
    with pytest.raises(InputError, match="counted twice"):
        import_judgments(study=study, table=read_table(file, "more.csv"))
    assert worker.post("withdraw").status_code == 200 and study.answers.count() == 1


def test_only_an_owner_removes_ids_and_only_after_confirming(server, signed_in, researcher):
    member = server.pay().study.team.memberships.create(user=researcher, role=2)
    assert signed_in.post(f"{API}remove-ids/", {"confirmation": "crowd"}).status_code == 403
    assert signed_in.put(f"{API}retention/", {"days": 9}, "application/json").status_code == 403
    type(member).objects.update(role=3)
    assert signed_in.put(f"{API}retention/", {"days": 0}, "application/json").status_code == 400
    assert signed_in.put(f"{API}retention/", {"days": 90}, "application/json").json()["ends_at"]
    page = "/studies/crowd/ethics/remove-ids/"
    assert "short name: crowd" in signed_in.post(page, {"confirmation": "yes"}).text
    assert not server.run(1).purged
    signed_in.post(page, {"confirmation": "crowd"})
    assert server.run(1).purged
