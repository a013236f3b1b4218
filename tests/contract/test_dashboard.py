"""Every task's pages, as a researcher finds them from the navigation."""

import html
import re

import pytest

from experiments.design.interface import design_of
from experiments.design.materials import review
from experiments.lifecycle.states import set_state
from experiments.lifecycle.studies import update_study
from experiments.models import Study
from experiments.registry import all_tasks
from experiments.templatetags.study_navigation import stages
from jobs.run import Run
from modeling.freshness import request_refit
from modeling.refitting import current_result
from phraselab.errors import InputError
from tests.contract.conftest import each_task, work_through

pytestmark = pytest.mark.django_db


def current_links(page):
    navigation = page.partition('class="study-nav"')[2].partition("</div>")[0]
    return re.findall(r'aria-current="(?:true|page)">([^<]+)', navigation)


def words_on(page):
    prose = re.sub(r"<(code|pre|textarea|title)\b.*?</\1>", " ", page, flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", " ", prose))


@each_task
def test_each_page_says_where_it_is_and_shows_no_raw_name(study, signed_in):
    work_through(study)
    current_result(Run(), study)
    found = stages(study, can_edit=True)
    assert list(found) == ["Design", "Launch", "Collect", "Results", "Settings"]
    for stage, pages in found.items():
        for title, url in pages:
            page = signed_in.get(url).text
            assert current_links(page) == [stage, title]
            if title not in ("Your own models", "Checklist and link"):  # columns, and addresses
                assert not re.findall(r"\b[a-z]+_[a-z_]+\b", words_on(page)), title


@each_task
def test_settings_are_those_that_the_task_uses(study, signed_in):
    design = design_of(study.task)
    url = "/studies/study/settings/"
    general, quality = signed_in.get(url).text, signed_in.get(f"{url}quality/").text
    assert ('name="corpus"' in general) == ("corpus" in design.settings)
    assert ('name="quiz_trials"' in quality) == bool(design.known_items)
    assert ("/settings/task/" in general) == bool(design.options)
    assert signed_in.post(url, {"title": "New", "seed": 1}).status_code == 302


@each_task
def test_a_setting_that_is_greyed_says_why(study, signed_in):
    page = signed_in.get("/studies/study/settings/").text
    assert re.search(r'name="seed"[^>]* disabled', page) and "Return it to draft" in page
    assert "Return it to draft" not in signed_in.get("/studies/study/settings/pay/").text


@pytest.mark.parametrize("task", ["best-worst"])
def test_withdrawing_too_early_names_the_next_step(study):
    ids = list(study.stimuli.values_list("pk", flat=True)[:1])
    with pytest.raises(InputError, match="Return to draft and strike"):
        review(study=study, action="withdraw", ids=ids)
    set_state(study=study, state="draft")
    with pytest.raises(InputError, match=r"yet\. Strike it out"):
        review(study=study, action="withdraw", ids=ids)


@pytest.mark.parametrize("task", ["best-worst"])
def test_the_list_of_jobs_names_a_study_once(study, researcher, signed_in):
    update_study(study=study, title="Odd words")
    request_refit(study, researcher)
    assert signed_in.get("/jobs/").text.count("Odd words") == 1


def test_a_new_study_starts_from_a_question_with_a_picture(signed_in):
    page = signed_in.get("/new-study/").text
    real = [task for task in all_tasks().values() if task.name.startswith("tasks.")]
    assert all(task.question and task.question in page for task in real)
    assert page.count('<svg class="picture"') == len(real)
    assert "Choose the kind of study" in signed_in.post("/new-study/", {"title": "Mine"}).text
    assert not Study.objects.exists()
