from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from phraselab.errors import InputError
from phraselab.stats.forced_choice import analyse
from phraselab.stats.planning import rank_two
from phraselab.stats.planning.assumptions import RANK_TWO, Assumptions
from phraselab.stats.planning.forced_choice import invent_phrases, plan_forced_choice, simulate_run


def planned(sizes):
    return next(size for size in sizes if size["planned"])


def full_run(assumed, seed):
    """Whether the analysis finds the effect, and the reliability of the raw scores."""
    world, answers = simulate_run(invent_phrases(100), assumed, 5, seed=seed)
    (test,) = analyse(answers, world[["adjective", "noun", "measure"]])["comparisons"]
    wins = np.bincount(
        np.where(answers["chose_right"], answers["right"], answers["left"]), None, 100
    )
    return test["p"] < assumed.alpha, np.corrcoef(wins, world["share"])[0, 1] ** 2


def test_gold_and_excluded_answers_cost_time_and_money():
    assumed = Assumptions(gold_share=0.2, excluded_share=0.5, pay_per_answer=0.02, fee=0.5)
    effort = replace(assumed, seconds_per_answer=3.6, annotators_at_once=5).effort(1000)
    expected = {"judgments": 1000, "answers": 2500, "work_hours": 2.5, "hours": 0.5, "cost": 75}
    assert effort == pytest.approx(expected)


def test_every_smaller_size_is_a_balanced_design_too():
    _, answers = simulate_run(invent_phrases(40), Assumptions(), per_side=7, overlap=2)
    for side in ("left", "right"):
        assert answers.loc[answers["round"] < 3, side].value_counts().tolist() == [6] * 40


def test_a_forced_choice_plan_foretells_full_runs():
    assumed = Assumptions(effect=0.22)
    sizes = plan_forced_choice(invent_phrases(100), assumed)
    found, reliability = np.mean([full_run(assumed, 100 + n) for n in range(40)], axis=0)
    assert planned(sizes)["power"] == pytest.approx(found, abs=0.18)
    assert planned(sizes)["reliability"] == pytest.approx(reliability, abs=0.04)
    figures = pd.DataFrame(sizes)
    for name in ("judgments", "power", "reliability", "pooled_reliability"):
        assert figures[name].is_monotonic_increasing
    assert (figures["pooled_reliability"] > figures["reliability"]).all()


def test_a_rank_two_plan_foretells_full_runs():
    sets, assumed = rank_two.invent_sets(100), replace(RANK_TWO, effect=0.5)
    runs = (rank_two.simulate_run(sets, assumed, 5, 100 + n) for n in range(120))
    found = np.mean([rank_two.contrast(sets, answers)["p"] < 0.05 for answers in runs])
    assert planned(rank_two.plan_rank_two(sets, assumed))["power"] == pytest.approx(found, abs=0.12)


def test_where_nothing_differs_the_test_rejects_at_its_level():
    nothing = Assumptions(effect=0, item_sd=0, word_sd=0, alpha=0.1)
    for size in plan_forced_choice(invent_phrases(10), nothing):
        assert size["power"] == pytest.approx(0.1, abs=0.01)
        assert size["reliability"] == 0


def test_a_plan_past_the_limits_is_refused():
    with pytest.raises(InputError, match="from 10 to 250,000 phrases, not 5"):
        invent_phrases(5)
    with pytest.raises(InputError, match="not 5,000,000"):
        plan_forced_choice(invent_phrases(100), Assumptions(), overlap=10_000)
    with pytest.raises(InputError, match="not 1,000,000"):
        rank_two.plan_rank_two(rank_two.invent_sets(100), RANK_TWO, 10_000)


def test_a_plan_reports_progress_from_its_start_and_within_each_size():
    reports = []
    sizes = plan_forced_choice(
        invent_phrases(3000), Assumptions(), 2, 1, lambda f, _: reports.append(f)
    )
    assert 0 < reports[0] < 0.02 and reports == sorted(reports) and reports[-1] <= 1
    assert len(set(reports)) > 3 * len(sizes)
