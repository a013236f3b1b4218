import json
import random

import pandas as pd
import pytest
from pytest import approx

from exchange.export.package import export_study
from jobs.run import Run
from judgments.quality.exclusion import exclude
from modeling.refitting import current_result
from tests.support.mixed import run_r
from tests.support.simulated import simulated_study

ODD_NAME = 'my "own" \\ é'


@pytest.mark.django_db(transaction=True)
def test_the_exported_script_agrees_with_the_analysis(tmp_path):
    study, _ = simulated_study()
    exclude(annotator=study.annotators.order_by("real_answers").last(), reason="Test")
    chance = random.Random(0)
    for stimulus in study.stimuli.order_by("text"):
        stimulus.uploaded = {ODD_NAME: chance.gauss(0, 1) if chance.random() < 0.85 else None}
        stimulus.save(update_fields=["uploaded"])
    study.provenance["own_predictors"] = [ODD_NAME]
    study.save()
    current_result(Run(), study)
    export_study(study=study, folder=tmp_path)

    run_r("analysis.R", tmp_path)
    refits = pd.read_csv(tmp_path / "lme4-results.csv").groupby(["layout", "model"])
    analysis = json.loads((tmp_path / "results.json").read_text(encoding="utf-8"))
    by_side = analysis["as_published"]["models"]
    for models in (analysis["models"], by_side):
        assert [m["name"] for m in models] == ["baseline", f"baseline for {ODD_NAME}", ODD_NAME]
    layouts = [("by_side", model) for model in by_side]
    layouts += [("symmetric", model) for model in analysis["models"]]
    for layout, model in [*layouts, ("by_phrase", analysis["score_baseline"])]:
        refit = refits.get_group((layout, model["name"])).set_index("term")
        estimates = refit["estimate"].rename({"sd Residual": "sd residual"})
        assert model["loglik"] == approx(estimates["loglik"], abs=0.01)
        for group, sd in model["sd"].items():
            assert sd == approx(estimates[f"sd {group}"], rel=0.005, abs=0.003)
        for row in model["coefficients"][1:]:
            assert row["estimate"] == approx(estimates[row["name"]], abs=0.02 * row["se"])
            assert row["se"] == approx(refit["se"][row["name"]], rel=0.02)
            assert row["p"] == approx(refit["p"][row["name"]], abs=0.01)
    refit = refits.get_group(("by_phrase", ODD_NAME)).set_index("term")["estimate"]
    assert analysis["score_comparisons"][0]["loglik"] == approx(refit["loglik"], abs=0.01)
