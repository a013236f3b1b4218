"""Sentences about results claim what the numbers do, and no more."""

import random
import re

import pytest
from scipy.special import expit
from scipy.stats import norm

from jobs.run import Run
from modeling.findings import Claim, family_findings
from modeling.refitting import current_result
from modeling.task_interface import presenter
from phraselab.stats.multiplicity import holm
from phraselab.stats.rank_two import analyse
from phraselab.stats.rank_two_simulation import simulate_answers
from tasks.forced_choice.findings import label
from tasks.rank_two import results as rank_two
from tests.phraselab.stats.test_rank_two import make_sets
from tests.support.simulated import simulated_study


def told(*estimates):
    """The findings on effects A, B and so on, each with a standard error of 1."""
    ps = [2 * norm.sf(abs(each)) for each in estimates]
    half = norm.isf(0.025)
    claims = [
        Claim(
            {"name": name, "estimate": each, "low": each - half, "high": each + half},
            f"{name} adds {{}}",
            {"p": p, "p_holm": p_holm},
        )
        for name, each, p, p_holm in zip("ABCDEFGH", estimates, ps, holm(ps), strict=False)
    ]
    return family_findings(claims, noun="measure", did="helped")


def test_a_clear_effect_has_its_size_and_interval():
    assert told(-5) == [
        "The one measure clearly helped.",
        "A adds −5.0 (95% interval −7.0 to −3.0; p < 0.0001).",
    ]


def test_nothing_found_is_said_plainly():
    assert told(1, 0.5, 0.1) == [
        "None of the 3 measures clearly helped.",
        "This may be chance: A adds 1.0 (95% interval −1.0 to 3.0; corrected p = 0.9519).",
    ]


def test_an_interval_that_the_correction_overrules_is_explained():
    lead, effect, why = told(1.97, 0, 0)
    assert lead.startswith("None") and "(95% interval 0.01 to 3.93; corrected p = 0.14" in effect
    assert "Taken alone, A would count as clear, but not after that correction" in why


def test_the_count_and_every_sentence_follow_the_corrected_tests():
    chance = random.Random(0)
    for _ in range(200):
        estimates = [chance.gauss(0, 2.5) for _ in range(chance.randint(2, 8))]
        corrected = holm([2 * norm.sf(abs(each)) for each in estimates])
        clear = {name for name, p in zip("ABCDEFGH", corrected, strict=False) if p < 0.05}
        lead, *rest = told(*estimates)
        count = lead.split()[0]
        assert {"None": "0", "All": str(len(estimates))}.get(count, count) == str(len(clear))
        claimed = [s for s in rest if not s.startswith(("This may be chance", "Intervals"))]
        assert set(re.findall(r"\b[A-H]\b", " ".join(claimed))) == clear


@pytest.mark.django_db
def test_forced_choice_opens_with_what_predicts_choices():
    study, _ = simulated_study()
    chance = random.Random(0)
    for phrase in study.stimuli.order_by("text"):
        phrase.uploaded = {"{noise}": chance.random(), "shortness": -(len(phrase.text) ** 3)}
        phrase.save(update_fields=["uploaded"])
    analysis = current_result(Run(), study).analysis
    sections = presenter(study).sections(analysis)
    assert sections[0].title == "Which measures predict choices" and sections[0].chart
    for row in analysis["comparisons"]:
        (sentence,) = (s for s in sections[0].findings if f"in {label(row['measure'])} were" in s)
        wins = [100 * expit(row[key] * row["spread"]) for key in ("estimate", "low", "high")]
        said = [float(figure) for figure in re.findall(r"(\d+\.\d+)%", sentence)]
        assert said == pytest.approx(wins, abs=0.05)
        assert ("more often" in sentence) == (row["estimate"] > 0)
        assert ("may be chance" in sentence) == (row["p_holm"] >= 0.05)
    assert all(s.published or not re.search(r"Table|Figure", s.title) for s in sections)


def test_rank_two_opens_with_which_method_wins():
    sets = make_sets(80)
    analysis = analyse(simulate_answers(sets, 15, 3), dict(enumerate(sets)))
    sections = rank_two.sections(analysis)
    lead, first, *_ = sections[0].findings
    clear = sum(row["p_holm"] < 0.05 for row in analysis["contrasts"])
    assert clear and re.match(f"({clear}|All) of the 6 comparisons", lead)
    better, worse, wins = re.search(r"from (\w+) above one from (\w+) ([\d.]+)%", first).groups()
    pair = (better.lower(), worse.lower())
    (row,) = (row for row in analysis["contrasts"] if (row["better"], row["worse"]) == pair)
    assert float(wins) == pytest.approx(100 * row["odds"] / (1 + row["odds"]), abs=0.05)
    assert not any("Table" in section.title for section in sections)
