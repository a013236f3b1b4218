import json
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.inter_rater import fleiss_kappa

from phraselab.design.candidate_sets import CandidateSet
from phraselab.errors import InputError
from phraselab.stats.multiplicity import holm
from phraselab.stats.planning.rank_two import invent_sets
from phraselab.stats.rank_two import analyse, vote_shares
from phraselab.stats.rank_two_simulation import simulate_answers
from phraselab.stats.rankings import Rankings

METHODS = ["bigram", "vectorbag", "compexp", "random"]
PLANTED = {"bigram": 1.0, "vectorbag": 1.5, "compexp": 1.0}


def make_sets(count, seed=0):
    """The measures pick from a few likely sentences, so they often share a candidate."""
    chance = np.random.default_rng(seed)
    return [
        CandidateSet.merge(
            f"source {number}",
            [
                (f"candidate {pick}", [method])
                for method in METHODS
                for pick in chance.choice(300 if method == "random" else 6, 2, replace=False)
            ],
        )
        for number in range(count)
    ]


def simulated(sets, *arguments, **options):
    return analyse(simulate_answers(sets, *arguments, **options), dict(enumerate(sets)))


def test_a_small_study_by_hand():
    sets = {
        "x": CandidateSet(
            "X", list("abcd"), [["bigram", "compexp"], ["bigram"], ["compexp"], ["random"]]
        ),
        "y": CandidateSet("Y", list("efg"), [["compexp"], ["bigram"], ["random"]]),
    }
    rows = [
        ("p", "x", 0, 1, 4000),
        ("q", "x", 0, 3, 6000),
        ("p", "y", 0, 1, 9000),
        ("r", "y", 0, 1, None),
    ]
    answers = pd.DataFrame(rows, columns=["annotator", "item", "first", "second", "response_ms"])
    result = analyse(answers, sets)
    bigram, compexp, _ = result["votes"]
    assert (bigram["first"]["share"], bigram["all"]["share"]) == (2 / 4, 5 / 8)
    assert compexp["first"]["ratio"] == pytest.approx(4 / (2 / 4 + 2 / 4 + 1 / 3 + 1 / 3))
    assert result["kappa"]["first"]["kappa"] == 1
    assert result["kappa"]["both"]["kappa"] == pytest.approx((3 / 4 - 7 / 12) / (1 - 7 / 12))
    assert result["time"]["median_seconds"] == 6
    assert [result["annotators"][key] for key in ("count", "fewest", "median", "most")] == [
        3,
        1,
        1,
        2,
    ]
    unanimous = result["unanimous"][1]
    assert [(win["source"], win["candidate"]) for win in unanimous["wins"]] == [("Y", "e")]
    assert unanimous["rejections"] == []  # c lost, but to a candidate that it had chosen too
    (rejected,) = result["unanimous"][2]["rejections"]
    assert (rejected["candidate"], rejected["favourite"]) == ("g", "e")
    assert result["models"][0]["loglik"] == pytest.approx(-2 * np.log(12) - 2 * np.log(6))
    assert "needs 30 answers" in result["messages"][-1]


def test_random_voters_score_chance():
    result = simulated(make_sets(400), 100, 40, preference={}, candidate_sd=0)
    for row in result["votes"]:
        assert [row["first"]["ratio"], row["all"]["ratio"]] == pytest.approx([1, 1], abs=0.04)
    assert all(abs(kappa["kappa"]) < 0.01 for kappa in result["kappa"].values())
    assert all(contrast["p_holm"] > 0.05 for contrast in result["contrasts"])


def test_a_planted_preference_is_recovered():
    options = {"preference": PLANTED, "position_effect": -0.2, "candidate_sd": 0, "annotator_sd": 0}
    result = simulated(make_sets(400), 100, 25, **options)
    found = {effect["name"]: effect["estimate"] for effect in result["effects"]}
    expected = PLANTED | {"each further measure": 0, "position 2": -0.2, "position 5": -0.8}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=0.1)
    significant = {(c["better"], c["worse"]) for c in result["contrasts"] if c["p_holm"] < 0.01}
    assert significant == {("vectorbag", "bigram"), ("vectorbag", "compexp")} | {
        (method, "random") for method in PLANTED
    }
    assert np.all(np.diff([model["aic"] for model in result["models"][:3]]) < 0)


def test_intervals_keep_their_coverage_when_people_and_candidates_differ():
    sets, covered, naive = make_sets(60), [], []
    options = {"preference": dict.fromkeys(METHODS, 0), "annotator_sd": 0.7}
    for seed in range(100):
        answers = simulate_answers(sets, 40, 12, seed, **options)
        rankings = Rankings.from_answers(answers, dict(enumerate(sets)))
        for cell in (row["first"] for row in vote_shares(rankings, np.arange(len(answers)))):
            covered.append(cell["low"] < 1 < cell["high"])
            error = np.sqrt(cell["chance"] * (1 - cell["chance"]) / len(answers))
            naive.append(abs(cell["share"] - cell["chance"]) < 1.96 * error)
    assert np.mean(covered) > 0.9 and np.mean(naive) < 0.75


def test_kappa_and_time_match_a_walk_over_every_pair():
    sets = make_sets(30)
    answers = simulate_answers(sets, 12, 5).sample(frac=0.7, random_state=0)
    result = analyse(answers, dict(enumerate(sets)))
    for key, places in ("first", ["first"]), ("both", ["first", "second"]):
        observed, chance, times = [], [], []
        for item, rows in answers.groupby("item"):
            if pairs := list(combinations(map(set, rows[places].to_numpy()), 2)):
                observed.append(np.mean([len(a & b) / len(places) for a, b in pairs]))
                chance.append(len(places) / len(sets[item].options))
                times.append(rows["response_ms"].median())
        kappa = (np.mean(observed) - np.mean(chance)) / (1 - np.mean(chance))
        assert result["kappa"][key]["kappa"] == pytest.approx(kappa)
        if key == "first":
            rho = stats.spearmanr(observed, times)
            assert result["time"]["spearman"] == pytest.approx(rho.statistic)
            strangers = analyse(answers.assign(annotator=answers.index), dict(enumerate(sets)))
            assert strangers["time"]["p"] == pytest.approx(rho.pvalue, rel=0.05)
            levels = np.histogram(observed, [0, 1 / 3, 2 / 3, 1])[0]
            assert [level["sources"] for level in result["by_agreement"]] == list(
                levels[levels > 0]
            )


R_SCRIPT = """
library(survival)
d <- read.csv(commandArgs(TRUE)[1])
fit <- function(cluster) coxph(
  Surv(rank, rank < 3) ~ factor(position) + bigram + vectorbag + compexp + further + strata(answer),
  data = d, cluster = cluster, ties = "breslow")
v <- function(by) diag(vcov(fit(by))) * length(unique(by)) / (length(unique(by)) - 1)
a <- v(d$annotator); s <- v(d$item)
m <- fit(d$answer)
cat(format(c(m$loglik[2], coef(m), sqrt(pmax(a + s - v(d$answer), a, s))), digits = 12))
"""


def test_the_logit_matches_rs_stratified_cox_model(tmp_path):
    probe = ["Rscript", "-e", "library(survival)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("R with its survival package is not installed.")
    # No sentence recurs, since coxph cannot cluster by candidate as well.
    sets = [replace(s, options=[f"{s.source} {o}" for o in s.options]) for s in make_sets(50)]
    answers = simulate_answers(sets, 20, 8)
    rows = [
        {
            "answer": row.Index,
            "annotator": row.annotator,
            "item": row.item,
            "position": position,
            "rank": {row.first: 1, row.second: 2}.get(option, 3),
            **{method: int(method in names) for method in PLANTED},
            "further": max(len(set(names) - {"random"}) - 1, 0),
        }
        for row in answers.itertuples()
        for position, option in enumerate(row.order)
        for names in [sets[row.item].methods[option]]
    ]
    pd.DataFrame(rows).to_csv(tmp_path / "long.csv")
    (tmp_path / "fit.R").write_text(R_SCRIPT)
    printed = subprocess.check_output(["Rscript", "fit.R", "long.csv"], cwd=tmp_path, text=True)
    result = analyse(answers, dict(enumerate(sets)))
    ours = [effect[key] for key in ("estimate", "se") for effect in result["effects"]]
    theirs = [float(number) for number in printed.split()]
    assert [result["models"][-1]["loglik"], *ours] == pytest.approx(theirs, abs=1e-4)


def test_a_method_that_never_wins_gives_a_message_and_no_test():
    sets = [CandidateSet(str(n), list("abcd"), [[m] for m in METHODS]) for n in range(20)]
    result = simulated(sets, preference={"compexp": -50})
    assert result["contrasts"] == [] and "never" in result["messages"][0]
    never = result["votes"][2]["first"]
    assert never["low"] == pytest.approx(0) and never["high"] > 0.1


def test_methods_are_compared_without_a_control():
    sets = [CandidateSet(str(n), list("abcd"), [["a"], ["a"], ["b"], ["b"]]) for n in range(200)]
    (contrast,) = simulated(sets, preference={"b": 1}, candidate_sd=0, annotator_sd=0)["contrasts"]
    assert (contrast["better"], contrast["estimate"]) == ("b", pytest.approx(1, abs=0.15))


odd_sets = st.lists(
    st.lists(st.lists(st.sampled_from(METHODS), max_size=2, unique=True), min_size=2, max_size=5),
    min_size=1,
    max_size=8,
)


@settings(max_examples=60)
@given(odd_sets, st.integers(1, 12), st.integers(0, 99), st.booleans())
def test_any_study_gives_strict_json(methods, people, seed, recorded):
    sets = [CandidateSet("s", list("abcde"[: len(each)]), each) for each in methods]
    answers = simulate_answers(sets, people, people, seed)
    if not recorded:
        answers = answers.assign(order=[()] * len(answers), response_ms=None)
    result = analyse(answers, dict(enumerate(sets)))
    assert json.loads(json.dumps(result, allow_nan=False))["judgments"] == len(answers)
    assert result["contrasts"] == [] or len(answers) >= 30


def test_no_answers_and_impossible_ones():
    sets = dict(enumerate(make_sets(1)))
    answers = pd.DataFrame({"annotator": ["p"], "item": [0], "first": [1], "second": [1]})
    assert analyse(answers[:0], sets)["messages"] == ["There are no answers to analyse yet."]
    with pytest.raises(InputError, match="two different options"):
        analyse(answers, sets)
    with pytest.raises(InputError, match="no candidate set"):
        analyse(answers, {})


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.5]) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_kappa_is_randolphs_where_sets_are_alike():
    sets = invent_sets(40)
    answers = simulate_answers(sets, 12, 5)
    votes = pd.crosstab(answers["item"], answers["first"]).to_numpy()
    found = analyse(answers, dict(enumerate(sets)))["kappa"]["first"]["kappa"]
    assert found == pytest.approx(fleiss_kappa(votes, "randolph"))


def test_a_methods_favourite_sentences_do_not_pass_for_its_merit():
    rejected, covered = [], []
    for seed in range(60):
        chance = np.random.default_rng(seed)
        sets = [
            CandidateSet(
                str(n), [f"{m} {chance.integers(25)}" for m in METHODS], [[m] for m in METHODS]
            )
            for n in range(150)
        ]
        result = simulated(sets, 30, 4, seed, preference={}, candidate_sd=0.5, sentence_sd=1)
        rejected += [contrast["p"] < 0.05 for contrast in result["contrasts"]]
        covered += [row["first"]["low"] < 1 < row["first"]["high"] for row in result["votes"]]
    assert 0.02 < np.mean(rejected) < 0.1 and np.mean(covered) > 0.9
