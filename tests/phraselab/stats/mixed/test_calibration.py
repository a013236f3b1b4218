"""Over simulated studies, intervals cover at 95% and tests of no effect reject at 5%."""

import numpy as np
import pytest
from scipy.stats import binom, chi2

from phraselab import fit
from phraselab.stats.mixed.estimator import Estimator
from phraselab.stats.mixed.structure import make_term
from tests.support.mixed import crossed

RUNS = 200


@pytest.mark.parametrize(
    ("family", "outcome", "exact"),
    [("binomial", "y", True), ("binomial", "y", False), ("gaussian", "v", True)],
)
def test_intervals_cover_and_null_tests_hold_their_level(family, outcome, exact):
    truth = {"one": 0.2, "x": 0.5, "of_g": 0}
    missed, rejected = dict.fromkeys(truth, 0), 0
    for seed in range(RUNS):
        data = crossed(700, (50, 40), seed=seed).assign(one=1.0)
        # A property of the group: a model that lacked the group's variance would often reject.
        data["of_g"] = np.random.default_rng([seed, 1]).normal(size=50)[data["g"]]
        terms = [make_term(name, data[name]) for name in "gh"]
        estimator = Estimator(data[outcome].to_numpy(float), terms, family, exact)
        small, large = (
            estimator.fit(data[names].to_numpy(), names, hessian=False)
            for names in (["one", "x"], list(truth))
        )
        rejected += chi2.sf(2 * (large.loglik - small.loglik), 1) < 0.05
        for name, value in truth.items():
            missed[name] += not large.fixed[name].low < value < large.fixed[name].high
    low, high = binom.interval(0.998, RUNS, 0.05)
    assert all(low <= count <= high for count in [rejected, *missed.values()]), (rejected, missed)


@pytest.mark.parametrize(
    ("family", "outcome", "groups"), [("gaussian", "v", 6), ("ordinal", "rating", 30)]
)
def test_intervals_of_a_slope_that_varies_cover(family, outcome, groups):
    runs, missed = RUNS if family == "gaussian" else RUNS // 2, 0
    for seed in range(runs):
        data = crossed(300, (groups, 2), sds=(0.8, 0), slope_sd=0.5, seed=seed)
        slope = fit(f"{outcome} ~ x + (x|g)", data, family, family == "gaussian").fixed["x"]
        missed += not slope.low < 0.5 < slope.high
    low, high = binom.interval(0.99, runs, 0.05)
    assert low <= missed <= high
