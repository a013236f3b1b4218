"""Fits, tests, means and predictions against lme4, lmerTest, ordinal and emmeans.

R runs the script that Phraselab writes for the models, so that is tested too.
"""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from phraselab.stats.mixed import (
    compare,
    contrasts,
    fit,
    marginal_means,
    predict,
    r_script,
    term_tests,
)
from phraselab.tables import write_table
from tests.support.mixed import crossed, run_r

ODD = 'a "b") ; stop(1) # \\ é'
MODELS = {
    "factors": ("y ~ x * kind + (1|g) + (1|h)", "binomial", {}),
    "no intercept": ("y ~ 0 + kind + flag:x + (1|g)", "binomial", {}),
    "transforms": ("y ~ scale(x) + poly(z, 2) + (x||g) + (1|h)", "binomial", {}),
    "gaps": ("y ~ poly(gappy, 2) + log(x.y, 2) + I(x^3) + (1|g) + (0 + x|g)", "binomial", {}),
    "logit slopes": ("y ~ x + kind + offset(z/4) + (x|g) + (1|h)", "binomial", {"weights": "w"}),
    "counts": ("cbind(wins, 6 - wins) ~ x + (1|g) + (1|row)", "binomial", {}),
    "shares": ("wins/6 ~ x + (1|g)", "binomial", {"weights": "six"}),
    "signed logit": ("y ~ x + (1|g - rival)", "binomial", {}),
    "uncorrelated": ("v ~ x * kind + (1 + x + flag || g) + (1|h)", "gaussian", {}),
    "nested": ("scale(v) ~ (x + z + flag)^2 + (1|h/g)", "gaussian", {}),
    "within": ("v ~ factor(h) + kind/x + (1|g)", "gaussian", {}),
    "reml": ("v ~ kind * flag + x + (x|g) + (1|h)", "gaussian", {"reml": True}),
    "reml, smaller": ("v ~ kind + x + (1|g) + (1|h)", "gaussian", {"reml": True}),
    "singular": ("v ~ x + z + (x + z|g) + (z|h)", "gaussian", {"reml": True}),
    "weighted": ("v ~ x + offset(z) + (x|g)", "gaussian", {"reml": True, "weights": "w"}),
    "signed slopes": ("v ~ x + (x|g - rival) + (1|h)", "gaussian", {}),
    ODD: (f"v ~ C(`{ODD}`, contr.sum) + center(`if`) + (1|g)", "gaussian", {}),
    "ratings": ("rating ~ x + kind + (x|g) + (1|h)", "ordinal", {}),
    "symmetric": ("rating ~ x + (1|g)", "ordinal", {"thresholds": "symmetric", "weights": "w"}),
}
SUMMARIES = """
suppressMessages(library(emmeans))
emm_options(lmer.df = "satterthwaite")
found <- lapply(models, function(m) {
  table <- coef(summary(m))
  list(loglik = logLik(m)[1], parameters = attr(logLik(m), "df"), estimate = I(table[, 1]),
       se = I(table[, 2]), df = if ("df" %in% colnames(table)) I(table[, "df"]),
       sd = I(unlist(lapply(lme4::VarCorr(m), attr, "stddev"))),
       correlation = I(unlist(lapply(lme4::VarCorr(m), function(v) cov2cor(v)[lower.tri(v)]))))
})
d <- read.csv("data.csv", stringsAsFactors = TRUE)
d$flag <- as.logical(d$flag)
both <- function(grid, ...) summary(pairs(grid, ...), infer = TRUE)
m <- models$reml
found$more <- list(
  f = anova(m, type = 2),
  dropped = drop1(lme4::lmer(v ~ kind * flag + x + (x|g) + (1|h), d, REML = FALSE), test = "Chisq"),
  compared = anova(models[["reml, smaller"]], m),
  means = summary(emmeans(m, "kind", data = d)),
  tukey = both(emmeans(m, c("flag", "kind"), data = d)),
  holm = both(emmeans(m, "kind", by = "flag", data = d), adjust = "holm"),
  logit = summary(emmeans(models$factors, "kind", at = list(x = 1), data = d), type = "response"),
  latent = summary(emmeans(models$ratings, "kind", data = d)),
  latent_pairs = both(emmeans(models$ratings, "kind", data = d)),
  own = predict(models$transforms, type = "response"),
  new = predict(m, transform(d[1:9, ], g = g + 25, x = 2), allow.new.levels = TRUE)
)
found$more[1:9] <- lapply(found$more[1:9], function(table) as.list(as.data.frame(table)))
writeLines(jsonlite::toJSON(found, digits = 10, auto_unbox = TRUE, null = "null", na = "null"),
           "found.json", useBytes = TRUE)
"""


@pytest.fixture(scope="module")
def data():
    table = crossed(500, (30, 9), slope_sd=0.6, seed=3)
    random = np.random.default_rng(0)
    return table.assign(
        gappy=table["x"].where(table["z"] < 1.5),
        w=random.integers(1, 4, 500),
        wins=random.binomial(6, 1 / (1 + np.exp(-table["v"]))),
        six=6,
        row=table.index,
        **{
            "x.y": np.exp(table["z"]) + 1,
            ODD: table["kind"].map({"a": "-ing", "b": '"); stop(2)', "c": "ü\\"}),
            "if": table["x"],
        },
    )


@pytest.fixture(scope="module")
def fits(data):
    return {name: fit(f, data, family, **rest) for name, (f, family, rest) in MODELS.items()}


@pytest.fixture(scope="module")
def in_r(data, fits, tmp_path_factory):
    folder = tmp_path_factory.mktemp("r")
    write_table(folder / "data.csv", list(data), data.itertuples(index=False))
    (folder / "fit.R").write_text(r_script(fits, "data.csv") + SUMMARIES)
    assert run_r("fit.R", folder).count("in Phraselab") == len(MODELS)
    return json.loads((folder / "found.json").read_text(encoding="utf-8"))


def column(rows, key):
    return np.array([row[key] for row in rows])


@pytest.mark.parametrize("name", MODELS)
def test_fits_match(fits, in_r, name):
    model, theirs = fits[name], in_r[name]
    assert (model.loglik, model.df) == approx((theirs["loglik"], theirs["parameters"]), abs=0.002)
    ours, order = [*model.thresholds.values(), *model.fixed.values()], slice(None)
    if name == "symmetric":  # clmm lists the parameters of the thresholds
        ours, order = ours[-1:], [-1]
    else:  # the two programs order an interaction's columns differently
        ours, order = sorted(ours, key=lambda row: row.estimate), np.argsort(theirs["estimate"])
    assert column(ours, "estimate") == approx(
        np.array(theirs["estimate"])[order], abs=0.003, rel=0.002
    )
    assert column(ours, "se") == approx(np.array(theirs["se"])[order], rel=0.01)
    if theirs["df"]:
        assert column(ours, "df") == approx(np.array(theirs["df"])[order], rel=0.01)
    sds = sorted(sd for title, sd in model.sd.items() if title != "residual")
    assert np.square(sds) == approx(np.sort(theirs["sd"]) ** 2, rel=0.01, abs=1e-4)
    assert sorted(model.correlation.values()) == approx(
        sorted(theirs["correlation"] or []), abs=0.01
    )


def test_a_singular_fit_says_so(fits):
    assert fits["singular"].singular and not fits["reml"].singular
    assert "direction" in fits["singular"].warnings[0]


def test_term_tests_match(fits, in_r):
    ours, theirs = term_tests(fits["reml"]), in_r["more"]["f"]
    assert list(column(ours, "term")) == ["kind", "flag", "x", "kind:flag"]
    for key, name in [
        ("f", "F value"),
        ("df", "NumDF"),
        ("denominator_df", "DenDF"),
        ("p", "Pr(>F)"),
    ]:
        assert column(ours, key) == approx(theirs[name], rel=0.01)
    assert column(ours[2:], "chisq") == approx(in_r["more"]["dropped"]["LRT"][1:], abs=0.002)


def test_comparisons_match(fits, in_r):
    ours, theirs = compare(fits["reml"], fits["reml, smaller"]), in_r["more"]["compared"]
    assert (ours["chisq"], ours["df"]) == approx((theirs["Chisq"][1], theirs["Df"][1]), abs=0.002)
    assert ours["p"] == approx(theirs["Pr(>Chisq)"][1], rel=0.01)
    assert column(ours["models"][::-1], "bic") == approx(theirs["BIC"], abs=0.002)


@pytest.mark.parametrize(
    ("key", "make"),
    [
        ("means", lambda fits: marginal_means(fits["reml"], ["kind"])),
        ("tukey", lambda fits: contrasts(fits["reml"], ["kind", "flag"])),
        ("holm", lambda fits: contrasts(fits["reml"], ["kind"], ["flag"], "holm")),
        ("latent", lambda fits: marginal_means(fits["ratings"], ["kind"])),
        ("latent_pairs", lambda fits: contrasts(fits["ratings"], ["kind"])),
    ],
)
def test_means_and_contrasts_match(fits, in_r, key, make):
    ours, theirs = make(fits), in_r["more"][key]
    names = {"emmean": "estimate", "estimate": "estimate", "SE": "se", "p.value": "p"}
    names |= {"lower.CL": "low", "asymp.LCL": "low", "upper.CL": "high", "asymp.UCL": "high"}
    shared = names.keys() & theirs.keys()
    assert len(shared) >= 4
    for name in shared:
        assert column(ours, names[name]) == approx(theirs[name], abs=0.002)


def test_a_logit_mean_is_also_a_probability(fits, in_r):
    ours, theirs = marginal_means(fits["factors"], ["kind"], {"x": [1]}), in_r["more"]["logit"]
    assert column(ours, "probability") == approx(theirs["prob"], abs=0.001)
    assert column(ours, "probability_low") == approx(theirs["asymp.LCL"], abs=0.001)


def test_predictions_match(data, fits, in_r):
    own = predict(fits["transforms"])["probability"]
    assert own.tolist() == approx(in_r["more"]["own"], abs=0.001)
    # A few rows are transformed as the whole table was, and text names the same groups.
    few = predict(fits["transforms"], data[5:8].astype({"g": str}))
    pd.testing.assert_series_equal(few["probability"], own[5:8])
    new = predict(fits["reml"], data[:9].assign(g=data["g"] + 25, x=2))
    assert new["estimate"].tolist() == approx(in_r["more"]["new"], abs=0.001)
