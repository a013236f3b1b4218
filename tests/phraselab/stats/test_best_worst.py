from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from harness.simulated_scaling import long_run_scores
from phraselab.design.tuples import balanced_tuples
from phraselab.errors import InputError
from phraselab.stats.best_worst.picks import Picks, counted_scores
from phraselab.stats.best_worst.pooled import pooled_scores
from phraselab.stats.best_worst.reliability import split_half
from phraselab.stats.best_worst.simulation import Judges
from phraselab.stats.best_worst.study import position_scores

TUPLES = balanced_tuples(600)


def simulated(judges, overlap=3, seed=1, draw="normal"):
    random = np.random.default_rng(seed)
    values = getattr(random, draw)(size=600)
    picks = judges.answer(values, TUPLES, overlap, random)
    return picks, long_run_scores(judges, values, 4)[picks.texts]


def test_counts_by_hand_with_mixed_sizes_and_orders():
    picks = Picks.of(["abcd", "dcba", "abe"], best=[0, 3, 1], worst=[3, 1, 2])
    assert len(picks.tuples) == 2
    assert counted_scores(picks).T.to_dict("list") == {
        "a": [3, 2, 0, 2 / 3],
        "b": [3, 1, 0, 1 / 3],
        "c": [2, 0, 1, -0.5],
        "d": [2, 0, 1, -0.5],
        "e": [1, 0, 1, -1],
    }
    pooled = pooled_scores(picks)["pooled"]
    assert pooled["a"] > pooled["b"] > 0 > pooled["e"]


@pytest.mark.parametrize("best, worst", [(1, 1), (3, 0), (-1, 0)])
def test_refuses_impossible_picks(best, worst):
    with pytest.raises(InputError, match="Answer 2 needs two different places"):
        Picks.of(["abcd", "abc"], [0, best], [1, worst])


def test_with_every_tuple_and_many_answers_pooling_is_counting():
    random = np.random.default_rng(0)
    values = np.linspace(-1, 1, 8)
    picks = Judges().answer(values, list(permutations(range(8), 4)), 10, random)
    table = pooled_scores(picks).join(counted_scores(picks))
    assert table["pooled"].to_numpy() == pytest.approx(table["score"], abs=0.03)
    true = long_run_scores(Judges(), values, 4)[picks.texts]
    assert table["score"].to_numpy() == pytest.approx(true, abs=0.03)


@pytest.mark.parametrize(
    "judges, overlap, draw",
    [
        (Judges(), 1, "normal"),
        (Judges(), 3, "exponential"),
        (Judges(context=0.8), 8, "normal"),
        (Judges(people=4, taste=0.8), 3, "normal"),
    ],
)
def test_intervals_hold_and_pooling_beats_counting(judges, overlap, draw):
    picks, true = simulated(judges, overlap, draw=draw)
    table = pooled_scores(picks)
    assert table.attrs["converged"]
    assert 0.92 <= np.mean((table["low"] <= true) & (true <= table["high"])) <= 0.98
    assert np.std(table["pooled"] - true) < 0.92 * np.std(counted_scores(picks)["score"] - true)


def test_swapping_best_and_worst_turns_the_scale_over():
    picks, _ = simulated(Judges())
    turned = replace(picks, best=picks.worst, worst=picks.best)
    assert -pooled_scores(turned)["low"].to_numpy() == pytest.approx(
        pooled_scores(picks)["high"], abs=0.02
    )


@pytest.mark.filterwarnings("ignore:Pooling did not converge")
@pytest.mark.parametrize("answers", [1, 500])
def test_one_tuple_with_unanimous_answers(answers):
    table = pooled_scores(Picks.of(["abcd"] * answers, [0] * answers, [3] * answers))
    assert (table["low"] <= table["pooled"]).all() and (table["pooled"] <= table["high"]).all()
    assert -1 <= table["pooled"]["d"] < table["pooled"]["b"] < table["pooled"]["a"] <= 1


def test_unlinked_groups_are_counted_and_keep_wide_intervals():
    random = np.random.default_rng(0)
    table = pooled_scores(
        Judges().answer(random.normal(size=40), np.arange(40).reshape(10, 4), 200, random)
    )
    assert table.attrs["groups"] == 10
    assert (table["high"] - table["low"]).median() > 0.4


def test_reliability_is_that_of_two_separate_half_size_studies():
    random, found = np.random.default_rng(2), []
    values = random.normal(size=600)
    for _ in range(4):
        one, other = (counted_scores(Judges().answer(values, TUPLES, 2, random)) for _ in range(2))
        found.append(one["score"].corr(other["score"]))
    picks = Judges().answer(values, TUPLES, 4, random)
    by_answers = split_half(picks)
    assert by_answers["value"] == pytest.approx(np.mean(found), abs=0.015)
    assert by_answers["low"] < by_answers["value"] < by_answers["high"]
    assert split_half(picks, "tuples")["value"] < by_answers["value"] < by_answers["whole"]


def test_guessing_is_not_reliable_and_single_answers_cannot_be_split_within_tuples():
    picks, _ = simulated(Judges(careless=1), overlap=1)
    assert split_half(picks) is None
    by_tuples = split_half(picks, "tuples")
    assert by_tuples["low"] < 0 < by_tuples["high"]
    assert split_half(Picks.of(["abcd"], [0], [1]), "annotators") is None


@pytest.mark.parametrize("people, habit", [(40, 0), (12, 0.5)])
def test_position_is_seldom_blamed_for_nothing(people, habit):
    """With a `habit`, each person likes some positions, but people as a whole like none."""
    random, tuples, alarms = np.random.default_rng(3), np.array(balanced_tuples(30)), 0
    for _ in range(200):
        shown, who = np.repeat(tuples, 3, axis=0), np.arange(180) % people
        seen = random.normal(size=30)[shown] + random.normal(size=shown.shape)
        seen += habit * random.normal(size=(people, 4))[who]
        picks = Picks.of(shown.tolist(), seen.argmax(axis=1), seen.argmin(axis=1), who)
        alarms += min(row["p"] for row in position_scores(picks)) < 0.05
    assert alarms <= 14


def test_a_habit_of_position_is_found():
    picks, _ = simulated(Judges(careless=1))
    best = np.where(picks.positions[1] == 0, picks.positions[0], 0)
    first = position_scores(replace(picks, positions=np.array([best, picks.positions[1]])))[0]
    assert first["low"] < 0.5 < first["high"] and first["p"] < 0.001
