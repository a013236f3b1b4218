import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import multivariate_normal

from phraselab import fit
from phraselab.stats.mixed import hessian, panels, satterthwaite
from phraselab.stats.mixed.estimator import Estimator
from phraselab.stats.mixed.structure import make_term
from tests.support.mixed import crossed, dense_logit, indicators

OUTCOMES = {"binomial": "y", "gaussian": "v", "ordinal": "rating"}
RANDOM_PARTS = [
    "(1|g)",
    "(1|g) + (1|h)",
    "(x||g) + (1|h)",
    "(1|g - rival) + (1|h)",
    "(x|g) + (1|h)",
    "(1|h/g)",
    "(x + z|g - rival) + (flag|h)",
]


class Started(Exception):
    pass


@pytest.fixture
def point_of(monkeypatch):
    """A model's point some way from its start, where every correlation is other than zero."""

    def stop(point, *rest):
        raise Started(point)

    def point_of(formula, data, family, **settings):
        with pytest.raises(Started) as started:
            fit(formula, data, family, **settings)
        point = started.value.args[0]
        blocks, random = point.covariance.blocks, np.random.default_rng(0)
        step = random.uniform(0, 0.08, blocks.count) + 0.1 * blocks.on_diagonal
        return point.moved(np.r_[random.normal(0, 0.03, len(point.beta)), step])

    monkeypatch.setattr("phraselab.stats.mixed.families.maximise", stop)
    return point_of


@pytest.mark.parametrize(("family", "reml"), [*((f, False) for f in OUTCOMES), ("gaussian", True)])
@pytest.mark.parametrize("random_part", RANDOM_PARTS)
def test_gradients_match_finite_differences(point_of, family, reml, random_part):
    data = crossed(400, (40, 35)).assign(w=lambda d: 1 + d.index % 3)
    formula = f"{OUTCOMES[family]} ~ x + offset(z / 3) + {random_part}"
    point = point_of(formula, data, family, reml=reml, weights="w")
    differences = [
        (point.moved(step).loglik - point.moved(-step).loglik) / 2e-4
        for step in np.eye(len(point.gradient())) * 1e-4
    ]
    assert point.gradient() == approx(differences, rel=1e-4, abs=2e-3)
    assert point.quadratic().gradient == approx(point.gradient())


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize("random_part", ["(1|g) + (1|h)", "(x|g) + (1|h)"])
def test_probed_gradients_match_exact_ones(point_of, family, random_part):
    data, formula = crossed(5000, (500, 400)), f"{OUTCOMES[family]} ~ x + {random_part}"
    exact, probed = (point_of(formula, data, family, exact=e).quadratic() for e in (True, False))
    in_standard_errors = (probed.gradient - exact.gradient) / np.sqrt(exact.information.diagonal())
    assert np.abs(in_standard_errors).max() < 0.1


@pytest.mark.parametrize("reml", [True, False])
@pytest.mark.parametrize("second", ["", "+ (flag|h)"])
def test_degrees_of_freedom_in_closed_form_match_those_from_differences(monkeypatch, reml, second):
    data, formula = crossed(150, (12, 5), slope_sd=0.5), f"v ~ x * kind + (x + z|g) {second}"
    closed = fit(formula, data, "gaussian", reml)
    monkeypatch.setattr(satterthwaite, "LARGEST_CLOSED_FORM", 0)
    for name, entry in fit(formula, data, "gaussian", reml).fixed.items():
        assert entry.df == approx(closed.fixed[name].df, rel=0.005)


@pytest.mark.parametrize("family", ["binomial", "ordinal"])
@pytest.mark.parametrize("seed", range(3))
def test_a_few_differences_give_the_errors_of_the_whole_hessian(monkeypatch, family, seed):
    data = crossed(300, (20, 12), slope_sd=0.5, seed=seed)
    formula = f"{OUTCOMES[family]} ~ x + (x + z + flag|g) + (x + flag|h)"
    few = fit(formula, data, family)
    measure = hessian.Information.measure
    monkeypatch.setattr(
        hessian.Information,
        "measure",
        lambda self, _, progress: measure(self, np.eye(len(self.free)), progress),
    )
    assert few.singular
    for name, entry in fit(formula, data, family).fixed.items():
        assert few.fixed[name].se == approx(entry.se, rel=0.005)


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize("random_part", ["(x|g) + (flag|h)", "(x||g) + (1|h)"])
def test_sparse_panels_give_what_full_ones_do(monkeypatch, family, random_part):
    data, formula = crossed(300, slope_sd=0.5), f"{OUTCOMES[family]} ~ x + {random_part}"
    full = fit(formula, data, family)
    monkeypatch.setattr("phraselab.stats.mixed.exact.FullPanels", panels.SparsePanels)
    sparse = fit(formula, data, family)
    assert sparse.loglik == approx(full.loglik, abs=1e-6)
    assert sparse.fixed["x"] == approx(full.fixed["x"], abs=1e-4)


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize("random_part", RANDOM_PARTS[1:5])
def test_the_two_solvers_agree(family, random_part):
    data = crossed(4000, (300, 200), slope_sd=0.5, seed=1)
    formulas = [f"{OUTCOMES[family]} ~ {fixed} + {random_part}" for fixed in ("x", "x + z")]
    exact, exact_larger = (fit(formula, data, family, exact=True) for formula in formulas)
    probed, probed_larger = (fit(formula, data, family, exact=False) for formula in formulas)
    assert (exact.solver, probed.solver) == ("exact", "matrix-free")
    assert probed.loglik == approx(exact.loglik, abs=min(0.1, 0.02 + 4 * probed.loglik_se))
    gain = exact_larger.loglik - exact.loglik
    assert probed_larger.loglik - probed.loglik == approx(gain, abs=0.05)
    assert probed.sd == approx(exact.sd, abs=0.01)
    for name, entry in exact.fixed.items():
        assert probed.fixed[name].estimate == approx(entry.estimate, abs=0.05 * entry.se)
        assert probed.fixed[name].se == approx(entry.se, rel=0.02)


@pytest.mark.parametrize("family", OUTCOMES)
def test_putting_the_rows_in_cache_order_changes_nothing(monkeypatch, family):
    data = crossed(300).assign(w=lambda d: 1 + d.index % 3)
    formula = f"{OUTCOMES[family]} ~ x + offset(z) + (x|g - rival) + (1|h)"
    plain = fit(formula, data, family, weights="w")
    monkeypatch.setattr("phraselab.stats.mixed.estimator.CACHED_LEVELS", 0)
    ordered = fit(formula, data, family, weights="w")
    assert ordered.loglik == approx(plain.loglik, abs=1e-5)
    assert ordered.fixed["x"].estimate == approx(plain.fixed["x"].estimate, abs=1e-4)


@pytest.mark.parametrize("family", OUTCOMES)
def test_a_slope_that_is_constant_within_groups_spoils_no_test(family):
    data = crossed(300).assign(odd=lambda d: d.g % 2, even=lambda d: 1 - d.g % 2)
    undetermined, determined = (
        fit(f"{OUTCOMES[family]} ~ odd + {term} + (1|h)", data, family)
        for term in ("(odd|g)", "(0 + odd + even||g)")
    )
    assert undetermined.loglik == approx(determined.loglik, abs=1e-3)
    assert undetermined.fixed["odd"].se == approx(determined.fixed["odd"].se, rel=0.005)


def test_size_chooses_the_solver():
    tables = crossed(), crossed(8000, (900, 900))
    assert [fit("y ~ x + (1|g) + (1|h)", t).solver for t in tables] == ["exact", "matrix-free"]


def test_signed_effects_match_a_dense_computation():
    data = crossed(seed=4)
    model = fit("y ~ x + (1|g - rival) + (1|h)", data)
    signed = indicators(data["g"], np.arange(30)) - indicators(data["rival"], np.arange(30))
    x = np.c_[np.ones(len(data)), data["x"]]
    loglik, beta, sds = dense_logit(data["y"], x, [signed, indicators(data["h"])])
    assert model.loglik == approx(loglik, abs=1e-3)
    assert [entry.estimate for entry in model.fixed.values()] == approx(beta, abs=1e-3)
    assert model.sd == approx({"g-rival": sds[0], "h": sds[1]}, abs=1e-3)


def test_a_gaussian_fit_is_the_multivariate_normal_that_it_states():
    data = crossed(200, seed=5)
    model = fit("v ~ x + (1|g - rival)", data, "gaussian")
    z = indicators(data["g"], np.arange(30)) - indicators(data["rival"], np.arange(30))
    variance = model.sd["g-rival"] ** 2
    covariance = variance * z @ z.T + model.sd["residual"] ** 2 * np.eye(200)
    errors = data["v"] - model.fixed["(Intercept)"].estimate - model.fixed["x"].estimate * data["x"]
    assert model.loglik == approx(multivariate_normal(cov=covariance).logpdf(errors), abs=1e-4)
    effects = variance * z.T @ np.linalg.solve(covariance, errors)
    assert model.random["g-rival"].to_numpy() == approx(effects, abs=1e-3)


@pytest.mark.parametrize("exact", [True, False])
def test_results_repeat_whatever_the_order_of_rows_or_the_start(exact):
    data, formula = crossed(2000, (150, 100)), "y ~ x + (1|g) + (1|h)"
    first = fit(formula, data, exact=exact)
    assert fit(formula, data, exact=exact).as_dict() == first.as_dict()
    shuffled = fit(formula, data.sample(frac=1, random_state=0), exact=exact)
    assert shuffled.loglik == approx(first.loglik, abs=1e-4)
    warm = fit(formula, data, exact=exact, start=fit(formula, data[:1900], exact=exact))
    assert warm.loglik == approx(first.loglik, abs=0.01)
    assert warm.steps <= first.steps


@settings(max_examples=15)
@given(power=st.integers(-12, 12), shift=st.floats(-1e5, 1e5), family=st.sampled_from([*OUTCOMES]))
def test_a_predictors_units_make_no_difference(power, shift, family):
    data, formula = crossed(300), f"{OUTCOMES[family]} ~ x + z + (1|g) + (1|h)"
    plain = fit(formula, data, family)
    scaled = fit(formula, data.assign(x=(data["x"] + shift) * 10.0**power), family)
    assert scaled.loglik == approx(plain.loglik, abs=1e-4)
    assert scaled.fixed["x"].estimate * 10.0**power == approx(plain.fixed["x"].estimate, rel=1e-3)
    assert scaled.fixed["x"].z == approx(plain.fixed["x"].z, rel=1e-3)


def test_a_large_model_starts_near_its_variances_and_ends_where_it_would_have(monkeypatch):
    random, rows = np.random.default_rng(0), 50_000
    person, left, right = random.integers(0, [[300], [400], [400]], (3, rows))
    bias, merit = random.normal(0, 0.3, 300), random.normal(0, 0.7, 400)
    x = np.c_[np.ones(rows), random.normal(size=rows)]
    y = random.logistic(size=rows) < 0.5 * x[:, 1] + bias[person] + merit[right] - merit[left]
    terms = [
        make_term("person", pd.Series(person)),
        make_term("phrase", pd.Series(right), minus=pd.Series(left)),
    ]

    def fitted():
        return Estimator(y, terms, "binomial").fit(x, ["1", "x"], hessian=False)

    near = fitted()
    monkeypatch.setattr("phraselab.stats.mixed.estimator.ROWS_FOR_MOMENTS", rows + 1)
    far = fitted()
    assert near.steps < far.steps
    assert near.sd == pytest.approx(far.sd, rel=1e-3)
    assert near.loglik == pytest.approx(far.loglik, abs=0.01)
