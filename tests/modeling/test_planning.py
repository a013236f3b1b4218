from decimal import Decimal
from importlib import import_module
from types import SimpleNamespace

import pytest
import vl_convert
from django.apps import apps
from django.db import connection

from accounts.models import Role
from common.charts import themed
from experiments.lifecycle.studies import create_study, update_study
from jobs.models import Job
from jobs.queue import cancel
from jobs.run import Cancelled, Run
from judgments.models import Answer
from modeling.planning.charts import plan_charts
from modeling.planning.plans import default_assumptions, latest_plan, make_plan
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.rank_two.sentences.candidates import add_sets
from tests.experiments.conftest import PHRASES, SETS

PAGE, API = "/studies/odd/plan/", "/api/v1/studies/odd/plan/"


@pytest.fixture
def empty(researcher):
    return create_study(slug="odd", task="forced-choice", owner=researcher, overlap=2)


def planned(sizes):
    return next(size for size in sizes if size["planned"])


def test_the_page_plans_the_studys_own_design(signed_in, empty, run_jobs):
    add_phrases(study=empty, phrases=PHRASES)
    assert "How many judgments" in signed_in.get(PAGE).text
    given = default_assumptions(empty) | {"items": "", "pay_per_answer": 0.19, "fee": 0.5}
    assert "greater than or equal to 0" in signed_in.post(PAGE, given | {"effect": -1}).text
    assert "Waiting for a worker" in signed_in.post(PAGE, given, follow=True).text
    run_jobs()
    plan = latest_plan(empty)
    assert planned(plan.sizes)["judgments"] == 2 * empty.items.count() == 300
    assert planned(plan.sizes)["cost"] == pytest.approx(90)
    assert "90.00" in signed_in.get(PAGE).text
    assert not Answer.objects.exists()
    for _, spec in plan_charts(plan):
        assert "Judgments" in vl_convert.vegalite_to_svg(themed(spec))


def test_the_page_follows_the_study_and_marks_an_outdated_plan(signed_in, empty, run_jobs):
    def shown():
        page = signed_in.get(PAGE)
        form = page.context["form"].initial
        assert ("out of date" in page.text) == bool(signed_in.get(API).json()["outdated"])
        return form["effect"], form["items"], form["pay_per_answer"], page.context["outdated"]

    def simulate(**given):
        form = signed_in.get(PAGE).context["form"].initial | given
        signed_in.post(PAGE, form | {"items": form["items"] or ""})
        assert [job.error for job in run_jobs()] == [""]

    simulate(effect=0.4, items=12, pay_per_answer=0.5)
    Job.objects.all().delete()  # as the sweeper does in time
    update_study(study=empty, title="Another title")
    assert shown() == (0.4, 12, 0.5, "")
    update_study(study=empty, pay_per_answer=Decimal("0.5"))  # as was planned
    assert shown() == (0.4, 12, 0.5, "")
    update_study(study=empty, pay_per_answer=Decimal("0.03"))
    add_phrases(study=empty, phrases=PHRASES)
    assert shown() == (0.4, None, 0.03, "The study has changed since: the pay and the design.")
    simulate()
    assert shown() == (0.4, None, 0.03, "")
    update_study(study=empty, overlap=3)
    assert shown()[-1] == "The study has changed since: the number of answers."


def test_a_cancelled_plan_leaves_the_stored_one(signed_in, empty):
    def too_late(result):
        raise Cancelled

    assumptions = default_assumptions(empty) | {"items": 12}
    signed_in.post(API, {"items": 30}, "application/json")
    cancel(Job.objects.get())
    assert "was cancelled" in signed_in.get(PAGE).text
    make_plan(Run(), study_id=empty.pk, assumptions=assumptions)
    with pytest.raises(Cancelled):
        make_plan(
            Run(on_commit=too_late), study_id=empty.pk, assumptions=assumptions | {"items": 20}
        )
    assert latest_plan(empty).items == 12
    assert "was cancelled" not in signed_in.get(PAGE).text


def test_a_plan_that_was_only_a_jobs_result_is_kept_and_marked(signed_in, empty, run_jobs):
    signed_in.post(API, {"items": 12, "effect": 0.7, "pay_per_answer": 3}, "application/json")
    run_jobs()
    made = signed_in.get(API).json()
    latest_plan(empty).delete()
    Job.objects.update(function="modeling.planning.work.plan")  # as release 1 named it
    migration = import_module("modeling.migrations.0002_plans")
    migration.store_plans(apps, SimpleNamespace(connection=connection))
    page = signed_in.get(PAGE)
    assert signed_in.get(API).json()["sizes"] == made["sizes"]
    assert "made by an earlier release" in page.text
    assert [page.context["form"][name].initial for name in ("effect", "pay_per_answer")] == [0.7, 0]


def test_the_api_plans_a_rank_two_study(signed_in, researcher, run_jobs):
    add_sets(study=create_study(slug="odd", task="rank-two", owner=researcher), sets=SETS)
    assert signed_in.get(API).status_code == 404
    assert signed_in.post(API, {"alpha": 2}, "application/json").status_code == 400
    assert signed_in.post(API, {"effect": 2}, "application/json").status_code == 202
    assert [job.error for job in run_jobs()] == [""]
    plan = signed_in.get(API).json()
    assert (plan["items"], plan["assumptions"]["seconds_per_answer"]) == (10, 24)
    assert plan["sizes"][-1]["power"] > plan["sizes"][0]["power"]
    assert "Answers per source" in signed_in.get(PAGE).text


def test_a_study_without_phrases_asks_how_many(signed_in, empty, run_jobs):
    signed_in.post(API, {}, "application/json")
    run_jobs()
    assert "Say how many to plan for" in signed_in.get(PAGE).text


def test_a_viewer_reads_but_starts_nothing(signed_in, empty):
    empty.team.memberships.update(role=Role.VIEWER)
    assert "Simulate</button>" not in signed_in.get(PAGE).text
    assert signed_in.post(PAGE, {}).status_code == signed_in.post(API).status_code == 403


def test_the_command_plans_for_a_stated_number(offline, tmp_path):
    (tmp_path / "phrases.csv").write_text("\n".join(["phrase", *PHRASES]))
    offline.run(
        "study", "create", "odd", "--task", "forced-choice", "--items", tmp_path / "phrases.csv"
    )
    plan = offline.run("study", "plan", "odd", "--items", 12, "--seconds-per-answer", 57)
    size = planned(plan["sizes"])
    assert (size["judgments"], size["work_hours"]) == (60, pytest.approx(1))
    assert (
        "effect: Enter a number"
        in offline.attempt("study", "plan", "odd", "--effect", "nan").stderr
    )
