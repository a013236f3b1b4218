import pytest

from experiments.lifecycle.studies import create_study
from phraselab.semantics import neural_extra
from tasks.forced_choice.phrases.pairs import add_phrases
from tasks.forced_choice.phrases.predictors import own_predictors
from tests.phraselab.semantics.test_neural import CAUSAL, needs_extra

PAGE, API = "/studies/odd/results/surprisal/", "/api/v1/studies/odd/surprisal/"


@pytest.fixture
def study(researcher):
    study = create_study(slug="odd", task="forced-choice", owner=researcher)
    add_phrases(study=study, phrases=["red car", "red parliament", "old man"])
    return study


def test_without_the_extra_the_page_and_the_api_name_it(signed_in, study, monkeypatch):
    monkeypatch.setattr(neural_extra, "find_spec", lambda name: None)
    assert ".[neural]" in signed_in.get(PAGE).text
    refusal = signed_in.post(API)
    assert refusal.status_code == 400
    assert ".[neural]" in refusal.json()["detail"]


@needs_extra
def test_surprisal_becomes_a_predictor(signed_in, study, run_jobs, settings):
    settings.PHRASELAB_LANGUAGE_MODEL = CAUSAL
    signed_in.post(PAGE)
    assert [job.error for job in run_jobs()] == [""]
    study.refresh_from_db()
    assert own_predictors(study) == ["surprisal"]
    bits = dict(study.stimuli.values_list("text", "uploaded__surprisal"))
    assert bits["red car"] < bits["red parliament"]
    assert "Compute again" in signed_in.get(PAGE).text
