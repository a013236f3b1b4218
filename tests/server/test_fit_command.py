import json

import pandas as pd
from pytest import approx

from phraselab import fit
from phraselab.stats.mixed.result import summary
from tests.support.mixed import crossed, run_r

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


def test_tests_means_predictions_and_the_r_script(offline, tmp_path):
    data, formula = DATA.assign(w=1 + DATA["h"] % 2), "v ~ kind * flag + (x|g)"
    data.to_csv(tmp_path / "answers.tsv", sep="\t", index=False)
    (tmp_path / "new.csv").write_text("kind,flag\nb,true\nc,\n")
    options = ["--family", "gaussian", "--reml", "--weights", "w"]
    options += ["--terms", "--means", "kind", "--by", "flag"]
    options += ["--new-rows", tmp_path / "new.csv", "--predictions", tmp_path / "out.csv"]
    options += ["--r-script", tmp_path / "refit.R", "--json"]
    done = offline.attempt("fit", tmp_path / "answers.tsv", "--formula", formula, *options)
    assert done.returncode == 0, done.stderr
    printed, model = json.loads(done.stdout), fit(formula, data, "gaussian", True, weights="w")
    assert (printed["reml"], printed["singular"]) == (True, model.singular)
    assert printed["correlation"] == approx({"1,x|g": model.correlation["1,x|g"]})
    assert printed["fixed"]["flag"]["df"] == approx(model.fixed["flag"].df)
    assert [row["term"] for row in printed["terms"]] == ["kind", "flag", "kind:flag"]
    assert "a - b | flag=False" in summary(printed)
    mean = next(row for row in printed["means"] if row["levels"] == {"flag": True, "kind": "b"})
    predicted = pd.read_csv(tmp_path / "out.csv")
    assert predicted.loc[0, ["estimate", "low"]].tolist() == approx([mean["estimate"], mean["low"]])
    assert predicted["estimate"].isna().tolist() == [False, True]
    in_r = run_r("refit.R", tmp_path).split("Log-likelihood:")[1].split()[0]
    assert float(in_r) == approx(model.loglik, abs=0.002)
