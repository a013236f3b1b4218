"""Formulas give the columns that R's model.matrix gives, and are never run as code."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from phraselab import fit
from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.stats.mixed.design import build_design
from tests.support.mixed import crossed, run_r

DATA = crossed(120).assign(k=lambda d: d["h"] % 3 * 5, size=lambda d: np.exp(d["z"]))
DATA["gappy"] = DATA["v"].where(DATA["x"] < 0.5)
DATA["count"] = DATA["k"].map({0: "none", 5: "1", 10: "2"})
FORMULAS = [
    "gappy ~ scale(x) + poly(z, 3) + scale(size, scale = FALSE)",
    "v/1000 ~ log(size, 2) + log(size, base = 10):x + I(-x^2 + 2*(z - 1)/3)",
    "-1/size ~ poly(x, 2, raw = TRUE) * kind",
    "v ~ factor(count) + x",
    "v ~ count",
    "v ~ 0 + kind * flag + factor(k):x",
    "v ~ kind:flag",
    "v ~ x + kind/z - 1",
    "v ~ (x + kind + flag)^3 - x:kind:flag",
    "v ~ 0 + I(x > 0):z + I(kind == 'b' & !flag | z <= -1)",
    "v ~ C(factor(k), contr.sum) * C(factor(kind), contr.helmert)",
    "v ~ ordered(k) + relevel(factor(kind), ref = 'c')",
    "v ~ factor(kind, levels = c('b', 'c', 'a')) + as.numeric(flag):x",
]


def design(formula, data=DATA):
    return build_design(parse(f"{formula} + (1|g)"), data, "gaussian")


@pytest.fixture(scope="module")
def in_r(tmp_path_factory):
    folder = tmp_path_factory.mktemp("notation")
    DATA.to_csv(folder / "data.csv", index=False)
    lines = [
        'd <- read.csv("data.csv", colClasses = c(flag = "logical"))',
        "show <- function(f) cat(model.response(model.frame(f, d)), model.matrix(f, d), '\\n')",
        "options(digits = 12)",
        *(f"show({formula})" for formula in FORMULAS),
    ]
    (folder / "show.R").write_text("\n".join(lines))
    return dict(zip(FORMULAS, run_r("show.R", folder).splitlines(), strict=True))


@pytest.mark.parametrize("formula", FORMULAS)
def test_the_columns_are_those_of_r(in_r, formula):
    found = design(formula)
    ours = np.c_[found.outcome.y, found.x]
    theirs = np.array(in_r[formula].split(), float).reshape(-1, len(ours)).T
    # R orders the variables of an interaction by their first appearance in the formula.
    mixture = np.random.default_rng(0).normal(size=len(ours))
    assert np.sort(mixture @ ours) == approx(np.sort(mixture @ theirs), abs=1e-7)


@pytest.mark.parametrize(
    ("terms", "names"),
    [
        ("I(x^2) + log(size,2)", ["I(x ** 2)", "log(size, 2)"]),
        ("poly(x,2):flag + flag", ["flag", "poly(x, 2)[1]:flag[False]"]),
        ('C(kind, contr.treatment("b"))', ["C(kind, contr.treatment('b'))[T.a]"]),
        ("C(k, contr.sum)", ["C(k, contr.sum)[S.0]", "C(k, contr.sum)[S.5]"]),
        ("as.factor(k)", ["factor(k)[T.5]", "factor(k)[T.10]"]),
        ("factor(count)", ["factor(count)[T.2]", "factor(count)[T.none]"]),
    ],
)
def test_columns_are_named(terms, names):
    assert design(f"v ~ {terms}").names[1 : 1 + len(names)] == names


def test_a_word_beside_a_few_numbers_is_a_category_and_says_so():
    assert design("v ~ count").frame.warnings == [
        "count holds numbers, but also the text 'none', so its values are taken as categories."
    ]


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("x/1000", "To calculate a predictor, write I(x / 1000)."),
        ("x^2", "write I(x ** 2)"),
        ("x > 1", "as in I(x > 1)"),
        ("log()", "write log(x, base)"),
        ("log(x, 2, 3)", "write log(x, base)"),
        ("sqrt(x, y = 2)", "write sqrt(x)"),
        ("log(kind)", "kind must hold numbers, not a, b, c."),
        ("poly(x, 99)", "degree must be a whole number from 1 to 12"),
        ("poly(k, 3)", "needs at least 4 different values"),
        ("log(poly(x, 2))", "is several columns"),
        ("scale(I(0 * x))", "is constant"),
        ("C(kind, contr.treatment('d'))", "no category 'd', only a, b, c"),
        ("C(kind, sum2)", "contr must be one of contr.treatment"),
        ("factor(kind, levels = c('a', 'b'))", "does not list c"),
        ("I(kind == 'B')", "kind has no category 'B'"),
        ("I(x + 'a')", "Text can only be compared"),
        ("word length", "“length” is not expected after “v ~ word”"),
        ("2", "2 is not a term"),
        ("I(9^9^9^9 * x)", "infinite or undefined"),
        ("I(__import__('os'))", "The function __import__ is not supported"),
        ("I(x.__class__)", "no column x.__class__"),
        ("I(x[0])", "cannot be read"),
        ("{x + 1}", "cannot be read"),
        ("(" * 300 + "x" + ")" * 300, "nested more than 40 deep"),
        (":".join(["x"] * 2000), "nested more than 40 deep"),
        (" + ".join(["x"] * 5000), "the limit is 10,000"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes_are_named(terms, message):
    with pytest.raises(InputError, match=re.escape(message)):
        design(f"v ~ {terms}")


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ("a0 * a1", "With a0:a1, the model has 160,000 coefficients; the limit is 1,000"),
        ("(0 + a0:a1 || g)", "160,000 coefficients"),
        (":".join(f"a{k}" for k in range(12)), "coefficients; the limit is 1,000"),
        (" * ".join(f"a{k}" for k in range(12)), "too many terms"),
        (f"({' + '.join(f'a{k}' for k in range(12))})^99999999", "too many terms"),
    ],
    ids=lambda text: text[:30],
)
def test_columns_are_counted_before_they_are_built(terms, message):
    data = crossed(2000).assign(
        **{f"a{k}": lambda d: "L" + (d.index % 400).astype(str) for k in range(12)}
    )
    with pytest.raises(InputError, match=message):
        fit(f"y ~ {terms} + (1|g)", data)


PIECES = "x z kind flag g k 0 1 2 'a' ( ) + - * / : ^ | || , = == ! & log( I( poly( factor( C( TRUE"


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=7))
def test_any_text_gives_a_design_or_a_message(pieces):
    text = " ".join(pieces)
    try:
        found = design(f"v ~ {text}" + ")" * (text.count("(") - text.count(")")))
    except InputError as error:
        assert str(error)
    else:
        assert np.isfinite(found.x).all() and found.x.shape == (120, len(found.names))


def test_reading_a_formula_needs_no_numpy():
    code = "import sys, phraselab.formula as f; f.parse('y ~ (x|g)'); print('numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_a_category_may_be_called_na():
    data = DATA.assign(kind=pd.Series(DATA["kind"]).replace("c", "NA"))
    assert fit("y ~ kind + (1|g)", data, na_is_word=True).rows == 120
    assert fit("y ~ kind + (1|g)", data).rows == (data["kind"] != "NA").sum()
