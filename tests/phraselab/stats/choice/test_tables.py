"""Each table against a calculation that shares none of the analysis' bookkeeping."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import chi2
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import binom_test, proportion_confint

from phraselab import fit
from phraselab.progress import silent
from phraselab.stats.choice.layouts import Symmetric
from phraselab.stats.choice.nested import NestedModels
from phraselab.stats.choice.study import ChoiceData
from phraselab.stats.forced_choice import analyse
from phraselab.stats.simulate import simulate_choices, simulate_merit, simulate_study
from tests.support.mixed import dense_logit, indicators

EFFECTS = {"noun_length": 0.3, "cosine_add": 0.5, "density_lf": -0.4, "own": 0}
MEASURES = list(EFFECTS)[1:]
GROUPS = "(1|annotator) + (1|adjective_l) + (1|noun_l) + (1|adjective_r) + (1|noun_r)"


@pytest.fixture(scope="module")
def study():
    judgments, phrases = simulate_study(600, effects=EFFECTS, adjectives=12, nouns=20, word_sd=0.7)
    phrases.loc[phrases["adjective"].isin(["a0", "a1"]), "density_lf"] = np.nan
    return judgments, phrases


@pytest.fixture(scope="module")
def result(study):
    return json.loads(json.dumps(analyse(*study), allow_nan=False))


@pytest.fixture(scope="module")
def published(result):
    return result["as_published"]


@pytest.fixture(scope="module")
def wide(study):
    judgments, phrases = study
    joined = judgments.join(phrases.add_suffix("_l"), on="left")
    return joined.join(phrases.add_suffix("_r"), on="right")


@pytest.fixture(scope="module")
def scores(study):
    judgments, phrases = study
    wins = [
        judgments.set_index("right")["chose_right"],
        ~judgments.set_index("left")["chose_right"],
    ]
    return phrases.assign(score=pd.concat(wins).groupby(level=0).mean())


def by_side(wide, *measures):
    terms = [f"{name}_{side}" for name in ("noun_length", *measures) for side in "lr"]
    return fit(f"chose_right ~ {' + '.join(terms)} + {GROUPS}", wide)


def assert_holm(rows):
    corrected = multipletests([row["p"] for row in rows], method="holm")[1]
    assert [row["p_holm"] for row in rows] == approx(corrected)


def assert_comparison(row, small, large, df):
    assert (row["rows"], row["df"], row["chisq_df"]) == (small.rows, large.df, df)
    assert row["aic"] == approx(large.aic, abs=1e-3)
    assert row["aic_change"] == approx(large.aic - small.aic, abs=1e-3)
    assert row["p"] == approx(chi2.sf(2 * (large.loglik - small.loglik), df), rel=1e-3)


def test_figure_1_counts_phrases_by_score(result, scores):
    expected = [int(np.isclose(scores["score"], tenth / 10).sum()) for tenth in range(11)]
    assert [entry["phrases"] for entry in result["distribution"]] == expected
    assert sum(expected) == result["phrases"] == 120


def test_table_1_is_the_papers_formula(published, wide):
    baseline, model = published["baseline"], by_side(wide)
    assert baseline["loglik"] == approx(model.loglik, abs=1e-4)
    assert list(baseline["sd"].values()) == approx(list(model.sd.values()), abs=1e-3)
    for row, entry in zip(baseline["coefficients"], model.fixed.values(), strict=True):
        assert {key: row[key] for key in entry} == approx(entry, abs=1e-3)
    assert [row["side"] for row in baseline["coefficients"]] == ["", "left", "right"]
    assert_holm(baseline["coefficients"][1:])


def test_table_2_compares_models_of_the_same_answers(published, wide):
    for row, measure in zip(published["comparisons"], MEASURES, strict=True):
        known = wide.dropna(subset=[f"{measure}_l", f"{measure}_r"])
        large = by_side(known, measure)
        assert_comparison(row, by_side(known), large, df=2)
        for effect, side in zip(row["effects"], "lr", strict=True):
            entry = large.fixed[f"{measure}_{side}"]
            assert (effect["estimate"], effect["se"]) == approx((entry.estimate, entry.se), 0.02)
    assert [row["rows"] < 600 for row in published["comparisons"]] == [False, True, False]
    assert [row["p_holm"] < 0.01 for row in published["comparisons"]] == [True, True, False]
    assert_holm(published["comparisons"])


def test_table_3_is_an_exact_binomial_test_against_the_commoner_side(published, wide):
    for row, measure, sign in zip(published["accuracy"], MEASURES, (1, -1, 1), strict=True):
        known = wide.dropna(subset=[f"{measure}_l", f"{measure}_r"])
        favours_right = sign * known[f"{measure}_r"] > sign * known[f"{measure}_l"]
        hits, rows = (favours_right == known["chose_right"]).sum(), len(known)
        majority = known["chose_right"].value_counts().max() / rows
        assert (row["accuracy"], row["majority"]) == approx((hits / rows, majority))
        assert (row["low"], row["high"]) == approx(proportion_confint(hits, rows, method="beta"))
        assert row["p"] == approx(binom_test(hits, rows, majority))
    assert_holm(published["accuracy"])


def test_table_d1_models_each_phrases_score(published, scores):
    formula = "score ~ noun_length + (1|adjective) + (1|noun)"
    for row, measure in zip(published["score_comparisons"], MEASURES, strict=True):
        known = scores.dropna(subset=measure)
        small, large = (fit(f, known, "gaussian") for f in (formula, f"{formula} + {measure}"))
        assert_comparison(row, small, large, df=1)
    assert_holm(published["score_comparisons"])


def test_the_default_model_matches_a_dense_computation(result, wide, study):
    blocks = [indicators(wide["annotator"])]
    for word in ("adjective", "noun"):
        levels = np.unique(study[1][word])
        blocks.append(indicators(wide[f"{word}_r"], levels) - indicators(wide[f"{word}_l"], levels))
    texts = np.unique(study[1].index)
    blocks.append(indicators(wide["right"], texts) - indicators(wide["left"], texts))
    x = np.c_[np.ones(len(wide)), wide["noun_length_r"] - wide["noun_length_l"]]
    loglik, beta, sds = dense_logit(wide["chose_right"], x, blocks)
    model = result["baseline"]
    assert model["loglik"] == approx(loglik, abs=1e-3)
    assert [row["estimate"] for row in model["coefficients"]] == approx(beta, abs=2e-3)
    assert list(model["sd"].values()) == approx(sds, abs=5e-3)


def test_a_large_studys_default_tests_match_an_exact_fit():
    pairs, phrases = simulate_study(3000, effects={"own": 0}, adjectives=160, nouns=250)
    merit = simulate_merit(phrases, {"own": 0.3}) + np.random.default_rng(0).normal(0, 0.65, 600)
    judgments = simulate_choices(pairs, merit, annotators=25)
    (ours,) = NestedModels(ChoiceData(judgments, phrases), Symmetric, {}, silent).models[1:]
    wide = judgments.join(phrases.add_suffix("_l"), on="left")
    wide = wide.join(phrases.add_suffix("_r"), on="right").eval("lead = own_r - own_l")
    signed = "(1|adjective_r - adjective_l) + (1|noun_r - noun_l) + (1|right - left)"
    exact = fit(f"chose_right ~ lead + (1|annotator) + {signed}", wide, exact=True).fixed["lead"]
    assert ours["solver"] == "matrix-free"
    assert ours["coefficients"][1]["estimate"] == approx(exact.estimate, abs=0.1 * exact.se)
    assert ours["coefficients"][1]["se"] == approx(exact.se, rel=0.03)


def test_a_large_studys_warm_refit_matches_exact_fits():
    judgments, phrases = simulate_study(3000, effects=EFFECTS, adjectives=160, nouns=250)
    refit = analyse(judgments, phrases, analyse(judgments[:2900], phrases)["warm"])["as_published"]
    wide = judgments.join(phrases.add_suffix("_l"), on="left")
    wide = wide.join(phrases.add_suffix("_r"), on="right")
    formula = f"chose_right ~ noun_length_l + noun_length_r + {GROUPS}"
    small = fit(formula, wide, exact=True)
    assert refit["baseline"]["solver"] == "matrix-free"
    assert refit["baseline"]["loglik"] == approx(small.loglik, abs=0.1)
    for row, measure in zip(refit["comparisons"], MEASURES, strict=True):
        large = fit(f"{formula} + {measure}_l + {measure}_r", wide, exact=True)
        assert row["chisq"] == approx(2 * (large.loglik - small.loglik), abs=0.2)
