"""A problem with one predictor or one model costs only that, and is put in words."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from phraselab.errors import InputError
from phraselab.stats import forced_choice
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

EFFECTS = {"noun_length": 0.3, "cosine_add": 0.4}
JUDGMENTS, PHRASES = simulate_study(400, effects=EFFECTS, adjectives=8, nouns=12)


def analyse(judgments=JUDGMENTS, phrases=PHRASES, warm=None):
    return json.loads(json.dumps(forced_choice.analyse(judgments, phrases, warm), allow_nan=False))


def names(result):
    return [model["name"] for model in result["models"]]


def told(result, words):
    return any(words in message for message in result["messages"])


@pytest.mark.parametrize("name", ["langmod", "own"])
def test_a_separating_predictor_costs_only_itself(name):
    star, judgments = PHRASES.index[0], JUDGMENTS.copy()
    judgments.loc[judgments["right"] == star, "chose_right"] = True
    judgments.loc[judgments["left"] == star, "chose_right"] = False
    result = analyse(judgments, PHRASES.assign(**{name: (PHRASES.index == star) / 10}))
    assert names(result) == ["baseline", "cosine_add"]
    assert told(result, f"Separation: the outcome of some rows is predicted perfectly by {name}")
    without = analyse(judgments)
    assert [m["aic"] for m in result["models"]] == approx([m["aic"] for m in without["models"]])


@pytest.mark.parametrize(
    ("values", "words"),
    [
        (2 * PHRASES["noun_length"], "collinear with the baseline"),
        (1.5, "the same for every phrase"),
        (np.nan, "no answer has it"),
        ("high", "must hold numbers"),
        (PHRASES["cosine_add"] * 1e200, "rescale it"),
        (PHRASES["cosine_add"].where(np.arange(len(PHRASES)) < 15), "needs at least"),
    ],
)
def test_an_unusable_measure_costs_only_itself(values, words):
    result = analyse(phrases=PHRASES.assign(own=values))
    assert names(result) == ["baseline", "cosine_add"]
    assert [row["measure"] for row in result["score_comparisons"]] == ["cosine_add"]
    assert told(result, words)


def test_a_collinear_baseline_predictor_is_dropped():
    result = analyse(phrases=PHRASES.assign(noun_family=PHRASES["noun_length"] + 1))
    assert "noun_family was dropped" in result["baseline"]["warnings"][0]
    assert result["comparisons"][0]["chisq"] == approx(analyse()["comparisons"][0]["chisq"], 1e-4)


def test_a_rarely_known_baseline_predictor_becomes_a_measure():
    known = np.arange(len(PHRASES)) % 3 > 0
    result = analyse(phrases=PHRASES.assign(langmod=PHRASES["cosine_add"].where(known)))
    assert (result["baseline"]["rows"], result["baseline"]["predictors"]) == (400, ["noun_length"])
    assert result["comparisons"][0]["baseline"] == "baseline for langmod"


def test_answers_that_follow_a_rule_leave_the_models_of_scores():
    result = analyse(JUDGMENTS.assign(chose_right=JUDGMENTS["annotator"] % 2 == 0))
    assert told(result, "annotator all but determines the outcome (separation)")
    assert (result["baseline"], result["models"]) == (None, [])
    assert result["score_comparisons"] and result["accuracy"]


def test_pairs_that_always_share_their_adjective():
    words = PHRASES.reset_index()[["phrase", "adjective"]]
    pairs = words.merge(words, on="adjective").query("phrase_x != phrase_y")
    pairs = pairs.rename(columns={"phrase_x": "left", "phrase_y": "right"})
    result = analyse(simulate_choices(pairs, simulate_merit(PHRASES, EFFECTS), annotators=6))
    assert list(result["symmetric"]["sd"]) == ["annotator", "noun", "phrase", "pair"]
    assert "adjective_right was dropped" in result["as_published"]["baseline"]["warnings"][0]


def test_one_annotator_and_phrases_that_are_not_two_words():
    result = analyse(JUDGMENTS.assign(annotator="all"), PHRASES.assign(adjective="", noun=""))
    assert list(result["baseline"]["sd"]) == ["phrase"]
    assert list(result["as_published"]["baseline"]["sd"]) == ["phrase_left", "phrase_right"]
    assert told(result, "No word recurs")


@pytest.mark.parametrize("count", [0, 1, 29])
def test_too_few_answers_give_no_estimate(count):
    result = analyse(JUDGMENTS[:count])
    assert result["messages"] == [f"Models need at least 30 answers, and have {count}."]
    assert (result["judgments"], result["models"], result["accuracy"]) == (count, [], [])


def test_a_warm_start_from_other_units_changes_nothing():
    rescaled = PHRASES.assign(**{name: PHRASES[name] * 1e6 for name in EFFECTS})
    cold = analyse()
    warm = analyse(phrases=rescaled, warm=cold["warm"])
    assert [m["aic"] for m in warm["models"]] == approx([m["aic"] for m in cold["models"]])


def test_surprisal_predicts_the_loser():
    result = analyse(phrases=PHRASES.assign(surprisal=-PHRASES["cosine_add"]))
    assert len({row["accuracy"] for row in result["accuracy"]}) == 1


def test_a_judgment_without_a_choice_is_refused():
    with pytest.raises(InputError, match="chose_right"):
        analyse(JUDGMENTS.assign(chose_right=None))


@settings(max_examples=40)
@given(
    answers=st.integers(30, 250),
    words=st.tuples(st.integers(1, 25), st.integers(2, 25)),
    annotators=st.integers(1, 40),
    word_sd=st.sampled_from([0, 0.5, 3, 20]),
    seed=st.integers(0, 1000),
)
def test_any_small_study_gets_each_model_or_a_reason(answers, words, annotators, word_sd, seed):
    judgments, phrases = simulate_study(
        answers,
        effects=EFFECTS | {"langmod": 0},
        adjectives=words[0],
        nouns=words[1],
        annotators=annotators,
        word_sd=word_sd,
        seed=seed,
    )
    result = analyse(judgments, phrases.assign(langmod=(phrases["langmod"] - 1).clip(0)))
    assert result["baseline"] or told(result, "There is no model of answers.")
    assert result["score_baseline"] or told(result, "There is no model of phrases.")
