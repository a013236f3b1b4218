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
    refused = offline.attempt("fit", path, "--formula", "y ~ s(x) + (1|g)")
    assert refused.returncode == 1
    assert refused.stderr.count("\n") == 1 and "Smooth terms" in refused.stderr


def test_rs_bare_na_is_nobody_and_none_is_a_category(offline, tmp_path):
    data = DATA.assign(g=[f"p{g}" if g else None for g in DATA["g"]])
    data["k"] = data["kind"].map({"a": "none", "b": "1", "c": "2"})
    data.to_csv(tmp_path / "r.csv", index=False, na_rep="NA")
    formula = "v/10 ~ k + (1|g)"
    arguments = "fit", tmp_path / "r.csv", "--formula", formula, "--family", "gaussian", "--json"
    printed = json.loads(offline.attempt(*arguments).stdout)
    assert printed["rows"] == (DATA["g"] > 0).sum()
    assert printed["loglik"] == approx(fit("I(v/10) ~ kind + (1|g)", data, "gaussian").loglik)
    assert "--na-is-word" in printed["warnings"][0]
    assert json.loads(offline.attempt(*arguments, "--na-is-word").stdout)["rows"] == len(DATA)
