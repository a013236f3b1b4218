import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import multivariate_normal

from phraselab import fit
from phraselab.formula import parse
from phraselab.stats.mixed.derivatives import Derivatives
from phraselab.stats.mixed.design import build_design
from phraselab.stats.mixed.exact import ExactSolver
from phraselab.stats.mixed.families import FAMILIES
from phraselab.stats.mixed.laplace import Model, Point
from phraselab.stats.mixed.matrix_free import MatrixFreeSolver
from phraselab.stats.mixed.structure import Structure
from tests.support.mixed import crossed, dense_logit, indicators

OUTCOMES = {"binomial": "y", "gaussian": "v"}
RANDOM_PARTS = ["(1|g)", "(1|g) + (1|h)", "(x||g) + (1|h)", "(1|g - rival) + (1|h)", "(1|h/g)"]


def evaluator(data, random_part, family, solver):
    design = build_design(parse(f"{OUTCOMES[family]} ~ x + {random_part}"), data, family)
    structure = Structure(design.terms, len(data))
    model = Model(design.y, design.x, structure, FAMILIES[family], solver(structure))
    return lambda parameters: Point(model, parameters, np.zeros(structure.size)), len(design.terms)


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize("random_part", RANDOM_PARTS)
def test_gradients_match_finite_differences(family, random_part):
    at, terms = evaluator(crossed(400, (80, 70)), random_part, family, ExactSolver)
    parameters = np.r_[-0.3, 0.8, [0.9, 0.2, 0.4][:terms]]
    differences = [
        (at(parameters + step).loglik - at(parameters - step).loglik) / 2e-4
        for step in np.eye(len(parameters)) * 1e-4
    ]
    assert Derivatives(at(parameters)).gradient == approx(differences, rel=1e-4, abs=1e-3)


@pytest.mark.parametrize("family", OUTCOMES)
def test_probed_gradients_match_exact_ones(family):
    data, parameters = crossed(5000, (500, 400)), np.array([-0.3, 0.8, 0.2, 0.1])
    exact, probed = (
        Derivatives(evaluator(data, "(1|g) + (1|h)", family, solver)[0](parameters)).gradient
        for solver in (ExactSolver, MatrixFreeSolver)
    )
    assert probed == approx(exact, rel=0.01)


@pytest.mark.parametrize("family", OUTCOMES)
@pytest.mark.parametrize("random_part", RANDOM_PARTS[1:4])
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


def test_cutting_the_matrix_into_strips_changes_nothing(monkeypatch):
    data, formula = crossed(3000, (300, 200)), "y ~ x + (1|g - rival) + (1|h)"
    whole = fit(formula, data, exact=False)
    monkeypatch.setattr("phraselab.stats.mixed.structure.STRIP", 70)
    cut = fit(formula, data, exact=False)
    assert cut.loglik == approx(whole.loglik, abs=1e-3)
    assert cut.sd == approx(whole.sd, abs=1e-4)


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
