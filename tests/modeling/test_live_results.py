from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from corpora.ingesting import add_from_paths
from experiments.lifecycle.states import set_state
from jobs.models import Job
from jobs.run import Run
from judgments.erasure import erase
from judgments.models import Answer
from judgments.quality.exclusion import exclude, reinstate
from modeling import freshness
from modeling.history import effect_history
from modeling.refitting import current_result, reproduce
from phraselab.errors import InputError
from tests.support.simulated import designed_study, simulated_study

pytestmark = pytest.mark.django_db


@pytest.fixture
def tick(run_jobs):
    """One round of the scheduler, a while after the last."""

    def run():
        Job.objects.update(finished_at=timezone.now() - timedelta(hours=1))
        freshness.notice_changes()
        freshness.notice_changes()
        return [job.state for job in run_jobs()]

    return run


def test_refits_follow_answers_and_exclusions_one_at_a_time(tick):
    study, crowd = simulated_study(share=0.6)
    assert (tick(), tick()) == (["done"], [])
    crowd.deliver(1)
    assert tick() == ["done"]
    everyone = study.results.first()
    assert everyone.judgments == Answer.objects.filter(gold=False).count() == 600

    person = study.annotators.order_by("-real_answers").first()
    exclude(annotator=person, reason="Test")
    tick()
    assert study.results.first().judgments == 600 - person.real_answers
    reinstate(annotator=person)
    tick()
    again = study.results.first()
    assert again.digest == everyone.digest
    logliks = [result.analysis["baseline"]["loglik"] for result in (again, everyone)]
    assert logliks[0] == pytest.approx(logliks[1], abs=0.01)
    sizes = [point["judgments"] for point in effect_history(study, again.effects[0]["name"])]
    assert len(sizes) == 3
    assert sizes[-1] == 600


def test_raw_scores_are_the_counts_of_the_answers():
    study, _ = simulated_study()
    current_result(Run(), study)
    shown, chosen = Counter(), Counter()
    for answer in Answer.objects.counted(study).select_related("item"):
        shown.update(answer.item.options)
        chosen[answer.item.options[answer.choice[0]]] += 1
    for phrase in study.stimuli.all():
        assert (phrase.shown, phrase.chosen) == (shown[phrase.text], chosen[phrase.text])
        assert phrase.low < phrase.pooled < phrase.high


@pytest.mark.parametrize("task", ["forced-choice", "rank-two"])
def test_a_result_is_reproduced_until_its_answers_are_erased(task):
    study, crowd = simulated_study(task, share=0.7)
    early = current_result(Run(), study)
    crowd.deliver(1)
    person = study.annotators.order_by("-real_answers").first()
    exclude(annotator=person, reason="Test")
    again = reproduce(Run(), early)
    assert again["judgments"] == early.judgments
    assert again["models"][0]["loglik"] == pytest.approx(early.analysis["models"][0]["loglik"])
    erase(annotator=person)
    with pytest.raises(InputError, match="erased"):
        reproduce(Run(), early)


def test_too_little_data_gives_a_message_and_no_number(signed_in, researcher):
    study, _ = simulated_study(share=0.04, owner=researcher)
    analysis = current_result(Run(), study).analysis
    assert analysis["models"] == []
    page = signed_in.get("/studies/study/results/").text
    assert analysis["messages"][0][:20] in page
    assert "The baseline" not in page


@pytest.mark.parametrize("task", ["forced-choice", "rank-two"])
def test_a_study_without_answers_says_what_to_do(signed_in, researcher, task):
    study = designed_study(task, owner=researcher)
    assert current_result(Run(), study).judgments == 0
    assert "No results yet" in signed_in.get("/studies/study/results/").text
    assert "No answers yet" in signed_in.get("/studies/study/").text
    assert signed_in.get("/studies/study/results/report/").status_code == 400


def test_a_corpus_without_adjectives_costs_only_its_predictors(tmp_path):
    (text := tmp_path / "plain.txt").write_text("The cat sat on the mat with the dog. " * 20)
    study, _ = simulated_study(corpus=add_from_paths(Run(), name="plain", paths=[text]))
    analysis = current_result(Run(), study).analysis
    assert analysis["baseline"]["predictors"] == ["adjective_length", "noun_length"]
    assert analysis["messages"][-1].startswith("The corpus gives no predictors.")


def test_results_are_interim_until_the_planned_size_or_closing():
    study, crowd = simulated_study(share=0.5)
    result = current_result(Run(), study)
    assert freshness.is_interim(study, result)
    study.planned_answers = result.judgments
    assert not freshness.is_interim(study, result)
    crowd.deliver(0.6)
    study.refresh_from_db()
    set_state(study=study, state="closed")
    assert freshness.is_interim(study, result)  # it lacks the last answers
    assert not freshness.is_interim(study, current_result(Run(), study))


def test_a_failed_refit_is_shown_and_not_repeated(tick, signed_in, researcher, monkeypatch):
    simulated_study(owner=researcher)

    def run_out(*_):
        raise MemoryError

    monkeypatch.setattr("tasks.forced_choice.analysis.analyse", run_out)
    assert (tick(), tick()) == (["failed"], [])
    assert "ran out of memory" in signed_in.get("/studies/study/results/").text
