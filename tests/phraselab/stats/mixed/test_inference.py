"""Tests, means and predictions where R has no answer to compare, and what they refuse."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.stats import studentized_range, ttest_rel

from phraselab.errors import InputError
from phraselab.stats.mixed import (
    compare,
    contrasts,
    fit,
    marginal_means,
    predict,
    term_tests,
    tukey,
)
from tests.support.mixed import crossed

DATA = crossed(400, slope_sd=0.5)


def gaussian(terms, data=DATA, **settings):
    return fit(f"v ~ {terms}", data, "gaussian", **settings)


@pytest.mark.parametrize("means", [2, 5, 40])
@pytest.mark.parametrize("df", [1.5, 11, 300, None])
def test_tukeys_distribution_is_scipys(means, df):
    for ratio in (0.3, 2.5, 6):
        expected = studentized_range.sf(ratio * 2**0.5, means, df or np.inf)
        assert tukey.p_value(ratio, means, df) == approx(expected, rel=1e-4, abs=1e-10)
    assert tukey.p_value(tukey.critical(0.05, means, df), means, df) == approx(0.05, rel=1e-4)


def test_a_balanced_design_gives_the_paired_t_test():
    data = crossed(240, (8, 3), slope_sd=2).assign(g=np.arange(240) // 30, x=np.arange(240) % 2)
    data["v"] += data["g"] * (1 + data["x"] * (data["g"] % 3))
    cells = data.groupby(["g", "x"])["v"].mean().unstack()
    slope, paired = gaussian("x + (x|g)", data, reml=True).fixed["x"], ttest_rel(cells[1], cells[0])
    assert (slope.t, slope.df, slope.p) == approx((paired.statistic, 7, paired.pvalue), rel=0.002)
    assert (slope.low, slope.high) == approx(tuple(paired.confidence_interval()), rel=0.002)


@pytest.mark.parametrize(("outcome", "family"), [("v", "gaussian"), ("rating", "ordinal")])
def test_no_test_or_mean_depends_on_the_contrasts(outcome, family):
    found = []
    for kind in ("kind", "C(kind, contr.helmert)"):
        model = fit(f"{outcome} ~ {kind} * x + (1|g)", DATA, family)
        tests, means = term_tests(model), marginal_means(model, ["kind", "x"])
        found.append([row["p"] for row in tests] + [row["low"] for row in means])
    assert found[0] == approx(found[1], abs=1e-3)


def test_a_term_test_is_the_comparison_of_two_fits():
    small, large = (fit(f"y ~ {terms} + (x|g)", DATA) for terms in ("x", "x + kind"))
    tested, compared = term_tests(large)[1], compare(small, large)
    assert tested["chisq"] == approx(2 * (large.loglik - small.loglik), abs=1e-4)
    assert (compared["df"], compared["p"]) == approx((2, tested["p"]), rel=1e-3)
    small, large = gaussian("x + (x|g)", reml=True), gaussian("x + z + (x|g)", reml=True)
    assert compare(large, small)["p"] == approx(large.fixed["z"].p)


@pytest.mark.parametrize(
    ("smaller", "larger", "nested"),
    [
        ("x + (x||g)", "x + (x|g)", True),
        ("I(2 * x) + (1|g)", "poly(x, 2) + (1|g) + (1|h)", True),
        ("x + (1|g)", "z + kind + (1|g)", False),
        ("x + (1|g)", "x + z + (1|h)", False),
        ("x + (x|g)", "x + kind + (x||g)", False),
        ("x + offset(z) + (1|g)", "x + kind + (1|g)", False),
    ],
)
def test_only_nested_models_get_a_test(smaller, larger, nested):
    found = compare(gaussian(smaller), gaussian(larger))
    assert (found["nested"], found["p"] is not None) == (nested, nested)
    assert [model["formula"] for model in found["models"]] == [f"v ~ {smaller}", f"v ~ {larger}"]


def test_fits_of_other_rows_or_outcomes_are_not_compared():
    plain = gaussian("x + (1|g)")
    with pytest.raises(InputError, match="different rows"):
        compare(plain, gaussian("x + z + (1|g)", DATA.assign(z=DATA["z"].where(DATA.index > 3))))
    with pytest.raises(InputError, match="different outcomes"):
        compare(plain, fit("exp(v) ~ x + (1|g)", DATA, "gaussian"))
    with pytest.raises(InputError, match="different kinds"):
        compare(plain, fit("y ~ x + (1|g)", DATA))


def test_an_empty_cell_has_no_mean_and_no_prediction():
    data = DATA[(DATA["kind"] != "b") | DATA["flag"]]
    model = gaussian("kind * flag + (1|g)", data)
    assert [row["estimate"] is None for row in marginal_means(model, "kind")] == [
        False,
        True,
        False,
    ]
    pairs = contrasts(model, ["kind"], by=["flag"])
    assert [row["p"] is None for row in pairs] == [True, False, True, False, False, False]
    assert pairs[1]["p"] == pairs[1]["p_unadjusted"]
    assert [row["df"] for row in term_tests(model)] == [2, 1, 1]
    new = pd.DataFrame({"kind": "b", "flag": [False, True]})
    assert predict(model, new, random=False)["estimate"].isna().tolist() == [True, False]
    json.dumps([pairs, marginal_means(model, ["flag", "kind"])], allow_nan=False)


def test_means_follow_the_order_of_a_factors_levels():
    model = gaussian("factor(kind, levels = c('c', 'a', 'b')) + factor(h) + offset(z) + (1|g)")
    assert [row["name"] for row in marginal_means(model, ["kind"])] == ["c", "a", "b"]
    rows = marginal_means(model, ["h"], at={"h": [2, 5], "kind": ["a"]})
    new = pd.DataFrame({"h": [2, 5], "kind": "a", "z": DATA["z"].mean()})
    assert [row["high"] for row in rows] == approx(
        predict(model, new, random=False)["high"].tolist()
    )


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda m: marginal_means(m, ["g"]), "g is not one of the model's fixed predictors"),
        (lambda m: marginal_means(m, []), "at least one predictor"),
        (lambda m: marginal_means(m, ["kind"], {"kind": ["d"]}), "no category 'd' of kind"),
        (lambda m: marginal_means(m, ["kind"], {"x": ["d"]}), "x must hold numbers"),
        (lambda m: marginal_means(m, ["x"], {"x": range(2000)}), "2,000 means; the limit"),
        (lambda m: contrasts(m, ["x"], at={"x": range(100)}), "4,950 contrasts; the limit"),
        (lambda m: contrasts(m, ["kind"], adjust="sidak"), "must be one of tukey"),
        (lambda m: predict(m, DATA[["x", "kind"]]), "no column g"),
        (lambda m: predict(m, DATA.assign(kind="d")), "no category 'd' of kind"),
    ],
)
def test_what_cannot_be_answered_is_refused(ask, message):
    with pytest.raises(InputError, match=message):
        ask(gaussian("x + kind + (1|g)"))


def test_a_fit_that_failed_gives_its_reason():
    failed = fit("y ~ kind + (1|g)", DATA.assign(y=DATA["g"] % 2))
    for ask in (term_tests, predict, lambda model: marginal_means(model, ["kind"])):
        with pytest.raises(InputError, match="did not converge"):
            ask(failed)


def test_predicted_ratings_have_about_the_shares_seen():
    model = fit("rating ~ x + (x|g - rival) + (1|h:kind)", DATA, "ordinal")
    shares = predict(model).filter(like="probability")
    assert shares.sum(axis=1).to_numpy() == approx(1)
    assert shares.mean().to_numpy() == approx(np.bincount(DATA["rating"]) / 400, abs=0.02)
    assert predict(model, DATA.assign(x=np.nan))["estimate"].isna().all()


def test_residuals_of_signed_and_nested_terms_are_those_of_the_fit():
    model = gaussian("x + (x|g - rival) + (1|h/kind)")
    residuals = DATA["v"] - predict(model)["estimate"]
    # At the mode, each level's residuals sum to its effect times a ratio of variances.
    ratio = (model.sd["residual"] / model.sd["h"]) ** 2
    assert residuals.groupby(DATA["h"]).sum().tolist() == approx(
        (ratio * model.random["h"]).tolist()
    )


def test_progress_rises_and_may_cancel():
    seen = []
    model = gaussian("x + kind + (x|g) + (1|h)", progress=lambda done, _: seen.append(done))
    assert len(seen) >= model.steps and seen == sorted(seen) and 0 <= seen[0] < seen[-1] < 1

    def cancel(done, message):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        term_tests(model, cancel)


def test_a_fit_keeps_its_answers_when_its_table_changes_or_it_is_pickled():
    data = DATA.copy()
    model = gaussian("x + kind + (x|g)", data)
    before = marginal_means(model, ["kind"]), term_tests(model)
    data.loc[:, ["x", "v"]] = 0.0
    model = pickle.loads(pickle.dumps(model))
    assert (marginal_means(model, ["kind"]), term_tests(model)) == before
