import random

import pytest
from scipy.stats import binom

from experiments.protocol import Protocol
from harness.gold_simulation import share_stopped
from judgments.quality.rules import chance_of_errors, fails_gold


@pytest.mark.parametrize(("errors", "trials"), [(0, 5), (4, 9), (30, 100), (1300, 12_000)])
def test_the_tail_matches_scipy(errors, trials):
    assert chance_of_errors(errors, trials, 0.1) == pytest.approx(binom.sf(errors - 1, trials, 0.1))


@pytest.mark.parametrize(
    ("right", "seen", "fails"),
    [(0, 5, False), (2, 6, True), (3, 6, False), (6, 10, False), (70, 100, False), (69, 100, True)],
)
def test_the_rule_waits_for_evidence(right, seen, fails):
    assert fails_gold(right=right, seen=seen, min_accuracy=0.7, min_gold=6) is fails


def test_careful_people_stay_and_guessers_go():
    rules, chance = Protocol(), random.Random(1)
    assert share_stopped(rules, accuracy=0.95, trials=1000, people=500, chance=chance) < 0.02
    assert share_stopped(rules, accuracy=0.5, trials=100, people=2000, chance=chance) > 0.9
