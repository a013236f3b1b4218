import json

from pytest import approx

from phraselab import fit
from tests.support.mixed import crossed

DATA = crossed()


def test_json_holds_the_librarys_fit(offline, tmp_path):
    # As numbers, the groups 1.1 and 1.10 would merge.
    path, formula = tmp_path / "answers.csv", "v ~ x + (1|g) + (1|h)"
    saved = DATA.assign(g=[f"1.{g}" for g in DATA["g"]]).rename(columns=str.upper)
    saved.to_csv(path, sep=";", decimal=",", index=False)
    done = offline.attempt("fit", path, "--formula", formula, "--family", "gaussian", "--json")
    printed, model = json.loads(done.stdout), fit(formula, DATA, "gaussian")
    assert printed["converged"] is True
    assert (printed["loglik"], printed["aic"]) == approx((model.loglik, model.aic))
    assert printed["fixed"]["x"] == approx(model.fixed["x"])
    assert printed["sd"] == approx(model.sd)


def test_people_get_a_table_or_one_line(offline, tmp_path):
    path, formula = tmp_path / "answers.csv", "y ~ x + (1|g)"
    DATA.to_csv(path, index=False)
    printed = offline.attempt("fit", path, "--formula", formula, "--exact").stdout
    assert f"Log-likelihood {fit(formula, DATA).loglik:.3f}" in printed
    assert "exact solver" in printed and "estimate" in printed
    refused = offline.attempt("fit", path, "--formula", "y ~ x + (x|g)")
    assert refused.returncode == 1
    assert refused.stderr.count("\n") == 1 and "Correlated random effects" in refused.stderr
