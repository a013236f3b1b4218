"""What a forced-choice study's results read, and what they show."""

import random

import pytest
from pytest import approx

from experiments.models import Kind, Stimulus
from jobs.run import Run
from judgments.models import Answer
from modeling import freshness
from modeling.history import effect_history
from modeling.refitting import current_result, reproduce
from modeling.task_interface import presenter
from tests.support.simulated import simulated_study

pytestmark = pytest.mark.django_db


def refitted(study):
    study.touch()
    return current_result(Run(), study).analysis


def test_sides_are_read_as_shown():
    study, _ = simulated_study()
    before, scores = refitted(study), set(study.stimuli.values_list("text", "chosen"))
    Answer.objects.counted(study).update(order=[1, 0])
    after = refitted(study)
    assert after["right_share"] == approx(1 - before["right_share"])
    assert after["side_bias"]["share"] == approx(1 - before["side_bias"]["share"], abs=1e-3)
    assert set(study.stimuli.values_list("text", "chosen")) == scores


def test_answers_count_though_their_phrase_is_struck_or_gone():
    study, _ = simulated_study()
    struck, gone = study.stimuli.all()[:2]
    study.stimuli.filter(pk=struck.pk).update(struck=True)
    Stimulus.objects.filter(pk=gone.pk).delete()
    analysis = refitted(study)
    assert (analysis["judgments"], analysis["phrases"]) == (600, 120)
    assert analysis["baseline"] and study.stimuli.get(pk=struck.pk).shown == 10


def test_prompts_reach_the_analysis():
    study, _ = simulated_study()
    plain = current_result(Run(), study).digest
    study.items.filter(kind=Kind.REAL).update(source="Which is odder?")
    assert refitted(study)["judgments"] == 600
    assert freshness.latest_result(study).digest != plain


def test_aics_stand_only_as_published_and_beside_those_of_the_same_rows():
    study, _ = simulated_study()
    chance = random.Random(0)
    for number, phrase in enumerate(study.stimuli.order_by("text")):
        phrase.uploaded = {"all": chance.random(), "most": chance.random() if number % 7 else None}
        phrase.save(update_fields=["uploaded"])
    tables = {s.key: s.table for s in presenter(study).sections(refitted(study)) if s.table}
    measures = {key: [row[0] for row in t.rows] for key, t in tables.items() if "AIC" in t.columns}
    assert measures == {
        f"published-{table}-{number}": ["Baseline", measure]
        for table in ("2", "d1")
        for number, measure in ((1, "all"), (2, "most"))
    }
    assert {"Estimate", "95% interval", "Direction"} <= set(tables["table-2"].columns)


def test_pooling_that_stops_short_says_so(signed_in, researcher, monkeypatch):
    study, _ = simulated_study(owner=researcher)
    with monkeypatch.context() as short:
        short.setattr("phraselab.stats.pooling.posterior.MAX_ROUNDS", 1)
        assert refitted(study)["pooling"] == {"converged": False}
    assert not study.stimuli.filter(converged=True).exists()
    assert "did not converge" in signed_in.get("/studies/study/results/").text
    assert refitted(study)["pooling"] == {"converged": True}
    assert not study.stimuli.filter(converged=False).exists()


def test_a_result_of_the_first_release_is_never_shown_as_current(signed_in, researcher):
    study, _ = simulated_study(owner=researcher)
    old = current_result(Run(), study)
    published = old.analysis.pop("as_published")
    for key in ("format", "side_bias", "reliability", "pooling"):
        del old.analysis[key]
    old.analysis |= published
    old.stamp = f"{study.revision}:600:"
    old.save()

    assert not freshness.is_current(study)
    assert effect_history(study, old.effects[0]["name"]) == []
    for page in ("/studies/study/", "/studies/study/results/"):
        assert "The baseline" not in signed_in.get(page).text
    api = "/api/v1/studies/study/results/"
    assert signed_in.get(api).status_code == 404
    past = signed_in.get(f"{api}history/{old.pk}/").json()
    assert past["outdated"] and not past["current"] and "Do not cite" in past["messages"][0]
    again = reproduce(Run(), old)["as_published"]["baseline"]
    assert again["loglik"] == approx(published["baseline"]["loglik"])
    assert current_result(Run(), study).pk != old.pk
