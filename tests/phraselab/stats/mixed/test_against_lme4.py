import numpy as np
import pytest
from pytest import approx

from phraselab import fit
from tests.support.mixed import crossed, run_r

MODELS = [
    ("y ~ x * kind + (1|g) + (1|h)", "binomial"),
    ("y ~ 0 + kind + flag:x + (1|g)", "binomial"),
    ("y ~ scale(x) + poly(z, 2) + (x||g) + (1|h)", "binomial"),
    ("y ~ gappy + log(x.y) + I(x^2) + (1|g) + (0 + x|g)", "binomial"),
    ("v ~ x * kind + (1 + x || g) + (1|h)", "gaussian"),
    ("scale(v) ~ (x + z + flag)^2 + (1|h/g)", "gaussian"),
    ("v ~ factor(h) + kind/x + (1|g)", "gaussian"),
]
SCRIPT = """
library(lme4)
d <- read.csv("data.csv", colClasses = c(g = "factor", h = "factor", flag = "logical"))
control <- glmerControl(optimizer = "bobyqa", tolPwrss = 1e-12)
binomial_fit <- function(f) glmer(f, d, binomial, control = control)
gaussian_fit <- function(f) lmer(f, d, REML = FALSE)
show <- function(m) {
  table <- coef(summary(m))
  cat(logLik(m), AIC(m), "|", table[, 1], "|", table[, 2], "|")
  cat(as.data.frame(VarCorr(m))$sdcor, "\\n")
}
"""


@pytest.fixture(scope="module")
def data():
    table = crossed(700, (30, 9), slope_sd=0.6, seed=3)
    table["gappy"] = table["x"].where(table["z"] < 1.5)
    table["x.y"] = np.exp(table["z"]) + 1
    return table


@pytest.fixture(scope="module")
def lme4_fits(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lme4")
    data.to_csv(folder / "data.csv", index=False)
    calls = [f"show({family}_fit({formula}))" for formula, family in MODELS]
    (folder / "fit.R").write_text(SCRIPT + "\n".join(calls))
    lines = run_r("fit.R", folder).splitlines()
    return [[np.array(part.split(), float) for part in line.split("|")] for line in lines]


@pytest.mark.parametrize(("formula", "family"), MODELS)
def test_exact_fits_match(data, lme4_fits, formula, family):
    (loglik, aic), estimates, errors, sds = lme4_fits[MODELS.index((formula, family))]
    model = fit(formula, data, family, exact=True)
    assert model.loglik == approx(loglik, abs=0.01)
    assert model.aic == approx(aic, abs=0.02)
    # The two programs order and name their terms differently.
    ours = np.array(sorted((entry.estimate, entry.se) for entry in model.fixed.values()))
    assert ours[:, 0] == approx(np.sort(estimates), abs=0.003, rel=0.002)
    assert ours[:, 1] == approx(errors[np.argsort(estimates)], rel=0.02)
    assert np.sort(list(model.sd.values())) ** 2 == approx(np.sort(sds) ** 2, rel=0.01, abs=1e-5)
