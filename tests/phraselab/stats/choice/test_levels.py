"""The default tests find noise no more often than they should, and real effects on any sides."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit
from statsmodels.stats.meta_analysis import combine_effects

from phraselab.stats.choice.calibration import between_annotators
from phraselab.stats.comparison_graph import side_evidence
from phraselab.stats.forced_choice import analyse
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study
from tests.phraselab.stats.pooling.worlds import ready_made

NOISE = dict.fromkeys("abcdefghij", 0)
TABLES = ("comparisons", "accuracy", "score_comparisons")


def rejected(results, table):
    return np.mean([row["p"] < 0.05 for result in results for row in result[table]])


def test_phrases_that_differ_beyond_their_words_do_not_make_noise_significant():
    results = []
    for seed in range(20):
        pairs, phrases = simulate_study(300, effects=NOISE, seed=seed)
        merit = simulate_merit(phrases, {}, seed=seed)
        merit += np.random.default_rng(seed).normal(0, 0.9, len(merit))
        judgments = simulate_choices(pd.concat([pairs] * 5), merit, annotators=20, seed=seed)
        results.append(analyse(judgments, phrases))
    for table in TABLES:
        assert 0.015 <= rejected(results, table) <= 0.095  # 99% of runs of 200 tests
    for table in TABLES[:2]:
        assert rejected([result["as_published"] for result in results], table) > 0.2


def test_a_measure_that_sways_one_busy_annotator_is_no_finding():
    judgments, phrases = simulate_study(3000, effects={"own": 0}, adjectives=20, nouns=30)
    lead = (
        phrases["own"][judgments["right"]].to_numpy() - phrases["own"][judgments["left"]].to_numpy()
    )
    annotator = np.minimum(np.arange(3000) % 10, 7)
    swayed = np.where(annotator == 7, lead > 0, judgments["chose_right"])
    result = analyse(judgments.assign(annotator=annotator, chose_right=swayed), phrases)
    for table in TABLES:
        assert result["as_published"][table][0]["p"] < 1e-6 < 0.05 < result[table][0]["p"]


def test_annotators_spread_is_that_of_a_meta_analysis():
    random, annotator = np.random.default_rng(0), np.repeat(np.arange(6), [9, 20, 30, 40, 60, 90])
    x = random.normal(size=len(annotator))
    y = x * random.normal(size=6)[annotator] + random.normal(size=len(x))
    information = np.bincount(annotator, x**2)
    meta = combine_effects(
        np.bincount(annotator, x * y) / information, np.mean(y**2) / information, "dl"
    )
    found = between_annotators(annotator, x, y, np.ones(len(x)))
    assert found.value == approx(meta.tau2 * np.sum((information / information.sum()) ** 2))


def test_each_measure_has_an_estimate_an_interval_and_a_direction():
    judgments, phrases = simulate_study(3000, effects={"good": 0.5, "bad": -0.5})
    result = analyse(judgments, phrases)
    for row, sign in zip(result["comparisons"], (-1, 1), strict=True):
        assert row["low"] < row["estimate"] < row["high"] and row["direction"] == sign
        assert row["estimate"] * row["spread"] == approx(sign * 0.5, abs=0.12)
    assert [row["direction"] for row in result["score_comparisons"]] == [-1, 1]


def test_reliability_is_the_correlation_between_two_runs():
    judgments, phrases = simulate_study(4000, effects={})
    merit = simulate_merit(phrases, {}, word_sd=0.7)
    pairs = [judgments.assign(right=np.roll(judgments["right"], n)) for n in (3, 11)]
    runs = [simulate_choices(one, merit, annotators=60, seed=n) for n, one in enumerate(pairs)]
    wins = [run["right"].where(run["chose_right"], run["left"]).value_counts() for run in runs]
    expected = pd.concat(wins, axis=1).reindex(phrases.index).fillna(0).corr().iloc[0, 1]
    assert analyse(runs[0], phrases)["reliability"]["value"] == approx(expected, abs=0.06)
    assert analyse(runs[0].assign(annotator=1), phrases)["reliability"] is None


def test_only_swapped_sides_are_evidence_of_a_side_bias():
    left, right = np.repeat([[0, 1, 2], [1, 0, 3]], 10, axis=1)
    assert side_evidence(left, right, 4).tolist() == [1] * 20 + [0] * 10
    assert side_evidence(left[10:], right[10:], 4) is None


@pytest.mark.parametrize(("fixed", "swaps"), [(0, 0), (0.7, 0), (1, 0.05), (1, 0)])
def test_the_better_side_is_not_taken_for_a_side_bias(fixed, swaps):
    judgments, phrases = ready_made(fixed, swaps, side_bias=0.2)
    result = analyse(judgments, phrases.assign(good=phrases.index.str.startswith("good") * 1.0))
    (effect,), (accuracy,) = result["comparisons"], result["accuracy"]
    assert effect["estimate"] == approx(2, abs=0.35) and effect["p"] < 1e-6
    assert accuracy["chance"] == approx(0.5, abs=0.03) and accuracy["p"] < 1e-6
    if (fixed, swaps) == (1, 0):
        assert result["side_bias"] is None
        assert any("no side bias is estimated" in message for message in result["messages"])
    else:
        assert result["side_bias"]["low"] < expit(0.2) < result["side_bias"]["high"]


def test_the_same_options_under_several_prompts_are_several_pairs():
    random = np.random.default_rng(0)
    prompt = np.repeat(np.arange(40), 12)
    yes = random.random(480) < expit(random.normal(0, 1.5, 40))[prompt]
    judgments = pd.DataFrame({"annotator": np.arange(480) % 12, "prompt": prompt.astype(str)})
    judgments = judgments.assign(left="No", right="Yes", chose_right=yes)
    result = analyse(judgments, pd.DataFrame(index=["No", "Yes"]))
    assert result["baseline"]["sd"]["pair"] == approx(1.5, abs=0.5)
