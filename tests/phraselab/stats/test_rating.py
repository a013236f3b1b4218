import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from phraselab.design.rating.scale import Scale
from phraselab.design.rating.sets import BETWEEN_PARTICIPANTS, LATIN_SQUARE
from phraselab.stats.planning.assumptions import Assumptions
from phraselab.stats.planning.rating import power
from phraselab.stats.rating.descriptive import mean_interval
from phraselab.stats.rating.model import fit_experiment
from phraselab.stats.rating.reliability import krippendorff_alpha, split_half
from phraselab.stats.rating.simulate import Crowd, layout, simulate_points
from phraselab.stats.rating.study import analyse

SEVEN = Scale()
FACTORS = {
    "length": dict(zip("0123", ["long", "long", "short", "short"], strict=True)),
    "kind": dict(zip("0123", ["island", "plain"] * 2, strict=True)),
}


def ratings_of(means, people=16, items=12, design=LATIN_SQUARE, points=7, seed=1, name="main"):
    trials = layout(design, people, items, len(means))
    (rated,) = simulate_points(trials, means, points, Crowd(), seed)
    return trials.assign(rating=rated + 1, condition=trials["condition"].astype(str), set=name)


def test_terms_are_sized_as_differences_between_levels():
    ratings = ratings_of([-2, 0.5, 1, 1], 32, 24)
    model = fit_experiment(ratings, FACTORS, SEVEN)
    length, _, both = model["tests"]
    means = ratings.groupby("condition")["rating"].mean()
    assert [effect["term"] for effect in model["effects"]] == ["length", "kind", "length:kind"]
    assert length["levels"] == {"length": ["short", "long"]}
    assert length["points"] == pytest.approx(means @ [-0.5, -0.5, 0.5, 0.5])
    assert length["estimate"] == pytest.approx(-2 * model["effects"][0]["estimate"])
    assert length["low"] < 1.75 < length["high"] and both["low"] < -2.5 < both["high"]
    assert both["p"] == pytest.approx(model["effects"][2]["p"])


def test_no_slope_is_fitted_for_what_does_not_vary_within_people():
    model = fit_experiment(ratings_of([0, 1], design=BETWEEN_PARTICIPANTS), {}, SEVEN)
    assert "(1 | participant)" in model["formula"] and "(1 + x1 |" in model["formula"]


@pytest.mark.parametrize("size", [1, 2, 5, 13, 30])
def test_the_first_answers_are_described_without_failing(size):
    found = analyse(ratings_of([0, 1, 1, 0]).head(size), SEVEN, {"main": FACTORS})
    assert sum(row["answers"] for row in found["conditions"]) == size
    assert found["models"] or found["messages"]
    json.dumps(found, allow_nan=False)


def test_alpha_is_that_of_krippendorffs_worked_example():
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    cells = [(unit, int(cell)) for row in rows for unit, cell in enumerate(row) if cell != "."]
    units, values = np.array(cells).T
    assert krippendorff_alpha(units, values, ordinal=True) == pytest.approx(0.815, abs=1e-3)
    assert krippendorff_alpha(units, values, ordinal=False) == pytest.approx(0.849, abs=1e-3)


def test_split_half_estimates_the_reliability_of_the_means():
    draw, (units, raters) = np.random.default_rng(1), np.indices((500, 8)).reshape(2, -1)
    values = draw.normal(size=500)[units] + draw.normal(0, 2, len(units))
    assert split_half(units, raters, values) == pytest.approx(1 / (1 + 4 / 8), abs=0.05)


def test_a_means_interval_allows_for_people_and_items():
    trials = layout(LATIN_SQUARE, 24, 16, 2).query("condition == 0")
    studies = simulate_points(trials, [1, 0], 7, Crowd(), 1, 500).astype(float)
    low, high = np.array([mean_interval(y, trials.participant, trials["item"]) for y in studies]).T
    assert 0.92 < np.mean((low < studies.mean()) & (studies.mean() < high)) < 0.98


def test_planned_power_is_alpha_without_an_effect_and_grows_with_the_study():
    assert 0.02 < power(LATIN_SQUARE, 24, 16, 7, Assumptions(effect=0)) < 0.07
    assumed = Assumptions(effect=0.6)
    assert power(LATIN_SQUARE, 12, 8, 7, assumed) + 0.3 < power(LATIN_SQUARE, 32, 24, 7, assumed)


def test_the_r_script_reproduces_the_tables(tmp_path):
    probe = ["Rscript", "-e", "for (name in c('ordinal', 'lme4')) find.package(name)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        pytest.skip("needs R, with ordinal and lme4")
    words = ratings_of([0], seed=2, name='say "words"').assign(condition="")
    ratings = pd.concat([ratings_of([0, 1], 12, 8), words], ignore_index=True)
    ratings["rating2"] = ratings["rating"][::-1].to_numpy()
    ratings["rating2"] = ratings["rating2"].where(ratings["set"] != "main").astype("Int64")
    found = analyse(ratings, SEVEN, {"main": {}})
    table = ratings.rename(columns={"participant": "annotator"}).assign(gold=False, excluded=False)
    table.to_csv(tmp_path / "judgments.csv", index=False)
    saving = """for (n in names(results$main)) write.csv(results$main[[n]], paste0(n, ".csv"))
        write.csv(results[['say "words", question 2']][["pooled scores"]], "pooled.csv")"""
    (tmp_path / "analysis.R").write_text(found["r_script"] + saving)
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True)
    for name, columns, close in [
        ("conditions", ["mean", "low", "high", "z", "z_low"], 1e-6),
        ("effects", ["estimate", "se", "p"], 0.01),
        ("contrasts", ["estimate", "se", "p"], 0.01),
    ]:
        ours = pd.DataFrame(found[name]).query("set == 'main'")[columns].to_numpy()
        theirs = pd.read_csv(tmp_path / f"{name}.csv")[columns].to_numpy()
        assert ours == pytest.approx(theirs, abs=close)
    pooled = sorted(pd.DataFrame(found["items"]).query("asked == 2")["pooled"])
    assert pooled == pytest.approx(sorted(pd.read_csv(tmp_path / "pooled.csv").pooled), abs=0.01)
