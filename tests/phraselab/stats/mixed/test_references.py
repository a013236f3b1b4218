"""Published data, and fits of it by R's packages and by a dense Laplace likelihood."""

import json

import pandas as pd
import pytest
from pytest import approx

from phraselab import fit

BASELINE = (
    "chose_right ~ alen_l + nlen_l + afam_l + nfam_l + langmod_l + alen_r + nlen_r + afam_r"
    " + nfam_r + langmod_r + (1|annotator) + (1|adj_l) + (1|noun_l) + (1|adj_r) + (1|noun_r)"
)


@pytest.fixture
def load(shared_data):
    return lambda name: pd.read_csv(shared_data / "mixed" / f"{name}.csv.xz")


def test_verbal_aggression(load):
    formula = "yes ~ anger + male + scold + shout + own + (1|person) + (1|item)"
    model = fit(formula, load("verbagg"))
    assert model.loglik == approx(-4075.6999, abs=0.01)
    assert model.aic == approx(2 * 4075.6999 + 2 * 8, abs=0.02)
    assert model.sd == approx({"person": 1.3397, "item": 0.4953}, rel=0.005)
    anger, shout = model.fixed["anger"], model.fixed["shout"]
    assert (anger.estimate, shout.estimate) == approx((0.05743, -2.1054), rel=0.002)
    assert (anger.se, shout.se) == approx((0.01684, 0.2594), rel=0.02)


@pytest.mark.parametrize(
    "name",
    ["kb07-slopes", "kb07-maximal", "bs10-maximal", "kwdyz", "kkl", "verbagg-slopes", "soup"],
)
def test_experiments_with_correlated_slopes(shared_data, name):
    theirs = json.loads((shared_data / "mixed" / "references.json").read_text())[name]
    table = pd.read_csv(shared_data / "mixed" / theirs["data"])
    model = fit(theirs["formula"], table, theirs["family"], theirs["reml"])
    assert model.loglik == approx(theirs["loglik"], abs=0.01)
    ours = model.thresholds | model.fixed
    assert ours.keys() == theirs["fixed"].keys()
    for term, entry in theirs["fixed"].items():
        assert ours[term].estimate == approx(entry.pop("estimate"), abs=0.02 * entry["se"])
        assert {key: ours[term][key] for key in entry} == approx(entry, rel=0.02)


def test_instructor_evaluations(load):
    model = fit("y ~ service + (1|s) + (1|d) + (1|dept)", load("insteval"), "gaussian")
    assert model.loglik == approx(-118860.8844, abs=0.01)
    assert model.sd == approx({"s": 0.3255, "d": 0.515, "dept": 0.0785, "residual": 1.1775}, 0.005)
    service = model.fixed["service"]
    assert (service.estimate, service.se) == approx((-0.09259, 0.01338), rel=0.002)


def test_an_exact_fit_of_unscaled_predictors(load):
    model = fit(BASELINE, load("choices-2k"), exact=True)
    assert (model.solver, model.loglik_se) == ("exact", 0)
    assert model.loglik == approx(-1304.723, abs=0.01)
    assert list(model.sd.values()) == approx([0.302, 0.352, 0.310, 0.223, 0.576], rel=0.005)


@pytest.mark.parametrize(
    ("name", "tolerance", "baseline", "with_cosine", "sds"),
    [
        ("choices-10k", 0.1, -6467.50, -6347.22, [0.178, 0.382, 0.419, 0.482, 0.367]),
        ("choices-115k", 0.5, -71897.64, -70582.65, [0.224, 0.435, 0.442, 0.444, 0.442]),
    ],
)
def test_the_default_solver_on_large_studies(load, name, tolerance, baseline, with_cosine, sds):
    table = load(name)
    small, large = fit(BASELINE, table), fit(BASELINE + " + cosine_l + cosine_r", table)
    assert small.solver == "matrix-free" and 0 < small.loglik_se < tolerance / 2
    assert (small.loglik, large.loglik) == approx((baseline, with_cosine), abs=tolerance)
    assert 2 * (large.loglik - small.loglik) == approx(2 * (with_cosine - baseline), abs=0.2)
    assert list(small.sd.values()) == approx(sds, rel=0.01)
