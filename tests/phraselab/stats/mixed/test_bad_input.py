import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from phraselab import fit
from phraselab.errors import InputError
from phraselab.stats.mixed import search
from tests.support.mixed import crossed

DATA = crossed(300)
PLAIN = "y ~ x + (1|g)"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x:offset(z) + (1|g)", "An offset is a term of its own"),
        ("y ~ offset(kind) + (1|g)", "kind must hold numbers"),
        ("cbind(y, z) ~ (1|g)", "cbind takes counts of successes and of failures, but z is"),
        ("cbind(y) ~ (1|g)", "can only be the whole outcome"),
        ("y ~ (factor(g)|h)", "has 30 correlated effects; the limit is 20"),
        ("y ~ s(x) + (1|g)", "Smooth terms"),
        ("y ~ ar1(x + 0 | g)", "Structured covariances"),
        ("y ~ . + (1|g)", "The dot"),
        ("y ~ x %in% kind + (1|g)", "%in% is not supported"),
        ("y ~ log(tan(x)) + (1|g)", "The function tan is not supported"),
        ("y ~ x", "no random effect"),
        ("y ~ x + 1|g", "brackets of its own"),
        ("y ~ x * (1|g)", "brackets of its own"),
        ("y ~ (1|g + h)", "The grouping in (1|g + h)"),
        ("y ~ (1|g) + (1|g)", "g appears twice"),
        ("y ~ (1|g - g)", "cancel"),
        ("y ~ (1|g", "brackets do not match"),
        ("y ~ (1|g) + x +", "cannot be read"),
        ("", "one ~"),
        ("y + v ~ (1|g)", "one outcome"),
        ("y ~ kinds + (1|g)", "no column kinds. Did you mean kind?"),
        ("y ~ log(x) + (1|g)", "log(x) is infinite or undefined in data row"),
        ("y ~ (1|x)", "x has a level for every row"),
        ("v ~ (1|g)", "use the gaussian family"),
        ("kind ~ (1|g)", "must hold two values, not a, b, c"),
    ],
)
def test_what_cannot_be_fitted_is_refused_by_name(formula, message):
    with pytest.raises(InputError, match=re.escape(message)):
        fit(formula, DATA)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": DATA["y"] + DATA["z"] / 100}, "Separation: .* perfectly by x,"),
        ({"x": (DATA["y"] == 1) & (DATA.index < 9)}, "Separation: .* perfectly by x,"),
        ({"x": DATA["x"].astype(object).where(DATA.index != 5, "1..2")}, "the text '1..2'"),
        ({"x": DATA["x"].where(DATA.index != 5, np.inf)}, "data row 6"),
        ({"x": DATA["x"] * 1e200}, "rescale"),
        ({"x": pd.Timestamp("2020-01-01")}, "dates"),
        ({"x": np.nan}, "no rows to fit"),
        ({"g": "everyone"}, "g has one level"),
        ({"y": 1}, "the same in every row"),
    ],
)
def test_data_that_allow_no_estimate_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        fit(PLAIN, DATA.assign(**change))


def test_an_unknown_family_is_refused():
    with pytest.raises(InputError, match="'poisson' is not supported"):
        fit(PLAIN, DATA, "poisson")


@pytest.mark.parametrize(
    ("term", "copy", "warning"),
    [
        ("copy", 3 - 2 * DATA["x"], "copy was dropped because it is collinear with x."),
        ("copy", (DATA["x"] / 3).round(7), "copy was dropped because it is collinear with x."),
        ("copy", 7, "copy was dropped because it is constant."),
        ("(1|copy)", 99 - DATA["g"], "copy was dropped because it groups the rows as g does"),
    ],
)
def test_a_redundant_term_is_dropped_in_words(term, copy, warning):
    model, plain = fit(f"{PLAIN} + {term}", DATA.assign(copy=copy)), fit(PLAIN, DATA)
    assert model.warnings[0].startswith(warning)
    assert (list(model.fixed), list(model.sd)) == (["(Intercept)", "x"], ["g"])
    assert model.aic == approx(plain.aic)


@pytest.mark.parametrize("exact", [True, False])
def test_a_zero_variance_is_reported(exact):
    twice = pd.concat([DATA.assign(half="first"), DATA.assign(half="second")])
    model = fit(f"{PLAIN} + (1|half)", twice, exact=exact)
    assert model.converged and model.sd["half"] == 0
    assert model.warnings == ["The variance of half is estimated as zero (singular fit)."]
    assert model.loglik == approx(fit(PLAIN, twice).loglik, abs=0.01)


@pytest.mark.parametrize(
    ("column", "gap"), [("x", np.nan), ("x", "n/a"), ("y", None), ("kind", "NA"), ("g", "NA")]
)
def test_rows_with_missing_values_are_left_out_and_counted(column, gap):
    formula, gappy = "y ~ x + kind + (1|g)", DATA.astype({column: object})
    gappy.loc[:19, column] = gap
    model = fit(formula, gappy)
    assert model.warnings == [f"Left out 20 of 300 rows with missing values in {column}."]
    assert (model.rows, model.loglik) == (280, approx(fit(formula, DATA[20:]).loglik))


def test_na_is_a_group_among_words():
    words = DATA["g"].map(lambda level: f"word {level}" if level else "NA")
    model = fit(PLAIN, DATA.assign(g=words))
    assert (model.rows, "NA" in model.random["g"]) == (300, True)


def test_a_group_that_decides_the_outcome_gives_no_numbers():
    model = fit(PLAIN, DATA.assign(y=DATA["g"] % 2))
    assert not model.converged and math.isnan(model.loglik)
    assert "g all but determines the outcome (separation)" in str(model)
    plain = json.loads(json.dumps(model.as_dict(), allow_nan=False))
    assert (plain["loglik"], plain["aic"], plain["fixed"], plain["sd"]) == (None, None, {}, {})


def test_a_search_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(search, "MOST_STEPS", 2)
    model = fit(PLAIN, DATA)
    assert (model.converged, model.fixed) == (False, {})
    assert model.warnings == ["The fit did not converge: it was still moving after 2 steps."]


@pytest.mark.parametrize("labels", [[False, True], ["no", "Yes"], ["0", "1"]])
def test_an_outcome_may_be_spelt_in_any_usual_way(labels):
    spelt = fit(PLAIN, DATA.assign(y=np.take(labels, DATA["y"])))
    assert spelt.fixed["x"] == approx(fit(PLAIN, DATA).fixed["x"])


@pytest.mark.parametrize("name", ["word length", "lambda", "scale", "Intercept", "länge", "a.b"])
def test_a_column_may_have_any_name(name):
    model = fit(f"y ~ `{name}` + (1|g)", DATA.rename(columns={"x": name}))
    assert model.fixed[name] == approx(fit(PLAIN, DATA).fixed["x"])


def test_coefficients_are_named_after_their_columns():
    model = fit("y ~ flag + kind + factor(k) + (x||g)", DATA.assign(k=DATA["h"] % 2 + 1))
    assert list(model.fixed) == ["(Intercept)", "flag", "kind[T.b]", "kind[T.c]", "factor(k)[T.2]"]
    assert list(model.sd) == ["g", "x|g"]
