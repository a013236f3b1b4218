"""Researchers' own models, from the formula on the page to the R script."""

import json
import re
from datetime import timedelta

import pytest
from django.utils import timezone
from pytest import approx

from exchange.archive.restoring import restore_study
from exchange.archive.writing import archive_study
from exchange.export.package import export_study
from experiments.lifecycle.cloning import clone_study
from experiments.models import Study
from jobs.limited import OverLimit, run_limited
from jobs.models import Job
from jobs.queue import cancel
from jobs.run import Run
from judgments.models import Answer
from judgments.quality.exclusion import exclude
from modeling import answers, refitting
from modeling.analysis_table import analysis_table
from modeling.own_models import fitting
from modeling.own_models.saving import checked_form, save_model
from modeling.own_models.scheduling import notice_results
from modeling.refitting import current_result
from phraselab.errors import InputError
from phraselab.formula import parse
from phraselab.stats.mixed import fit
from server.main import dispatch
from tests.jobs.endless import spin
from tests.support.mixed import run_r
from tests.support.simulated import designed_study, simulated_study

pytestmark = pytest.mark.django_db

API, PAGE = "/api/v1/studies/study/models/", "/studies/study/results/models/"
BASE = "chose_right ~ 1 + (1|annotator) + (1|right - left)"
LENGTH = BASE.replace("1 +", "noun_length_diff +")


@pytest.fixture
def in_process(monkeypatch):
    """Spares each fit the start of a process."""

    def run(function, arguments, **limits):
        return json.loads(json.dumps(list(function(**arguments))))

    monkeypatch.setattr(fitting, "run_limited", run)


@pytest.fixture
def study(researcher):
    study, _ = simulated_study(owner=researcher)
    for item in (items := list(study.items.filter(kind="real").order_by("pk"))):
        size = "" if item.pk % 10 == 0 else f"{item.pk % 7},5"
        item.columns = {"kind": ["=odd", "plain", "rare"][item.pk % 3], "size": size, "Trial": "a"}
    study.items.model.objects.bulk_update(items, ["columns"])
    for stimulus in study.stimuli.all():
        stimulus.columns = {"tone": "warm" if "warm" in stimulus.text else "cold", "n": "3"}
        stimulus.save(update_fields=["columns"])
    exclude(annotator=study.annotators.order_by("real_answers").last(), reason="Test")
    current_result(Run(), study)
    return study


def save(study, **given):
    model = save_model(checked_form(study, given, None))
    fitting.fit_model(Run(), model)
    return model


def command(capsys, *words):
    capsys.readouterr()
    dispatch([*map(str, words), "--json"])
    return json.loads(capsys.readouterr().out)


def test_a_typed_formula_is_fitted_in_a_worker_and_shown(signed_in, study, run_jobs):
    page = signed_in.get(PAGE).text
    assert "<code>noun_length_diff</code>" in page
    assert all(f"<code>{name}</code>" in page for name in ("own_Trial", "left_tone", "n_diff"))
    formula = BASE.replace("1 +", "kind +")
    saved = signed_in.post(PAGE, {"formula": formula, "family": "binomial", "name": "<b>Kinds"})
    assert [(job.state, job.is_refit) for job in run_jobs()] == [("done", False)]
    page = signed_in.get(saved.url).text
    for part in ("Coefficients", "Marginal means", "plain - rare", "Tests of terms", "&lt;b&gt;"):
        assert part in page
    assert "<b>Kinds" not in page
    report = signed_in.get("/api/v1/studies/study/report/").text
    assert "Kinds: marginal means" in report
    assert "We also fitted the logit mixed model chose_right ~ kind" in report


def test_mistakes_are_named_and_nothing_is_saved(signed_in, study):
    for given, words in [
        ({"formula": BASE.replace("annotator", "anotator")}, "Did you mean annotator?"),
        ({"formula": "chose_right ~ system('ls') + (1|item)"}, "system"),
        ({"formula": "chose_right ~ kind"}, "no random effect"),
        ({"formula": BASE, "reml": True}, "Gaussian family only"),
        ({"formula": LENGTH, "means": "kind"}, "Those are noun_length_diff."),
        ({"formula": BASE, "against": "Nothing"}, "no other model called"),
        ({"formula": "a" * 10_001}, "10000 characters"),
    ]:
        assert words in signed_in.post(API, given, "application/json").json()["detail"]
        assert words in signed_in.post(PAGE, given | {"family": "binomial"}).text
    assert not study.own_models.exists()


def test_the_export_gives_fit_and_r_the_same_model(study, in_process, tmp_path, capsys):
    models = [
        save(study, formula=LENGTH.replace("~", "~ kind + size +"), name='A "model"'),
        save(
            study, formula="log(response_ms) ~ trial + (1|annotator)", family="gaussian", reml=True
        ),
    ]
    summary = export_study(study=study, folder=tmp_path)
    assert summary["analysis"] == Answer.objects.counted(study).count() < 600
    for model in models:
        given = ["--formula", model.formula, "--family", model.family, *["--reml"] * model.reml]
        again, stored = (
            command(capsys, "fit", tmp_path / "analysis.csv", *given),
            model.fitted["fit"],
        )
        assert again["loglik"] == approx(stored["loglik"], abs=1e-6)
        assert list(again["fixed"]) == list(stored["fixed"])
    assert "size" in models[0].fitted["fit"]["fixed"]  # a number, for all its decimal comma
    script = tmp_path / "analysis.R"
    ours = script.read_text()[script.read_text().index("# Refits mixed models that Phraselab") :]
    script.write_text(f'sink("printed.txt")\n{ours}')  # another test runs the task's own part
    run_r("analysis.R", tmp_path)
    pairs = re.findall(r"(\S+) here, (\S+) in Phraselab", (tmp_path / "printed.txt").read_text())
    assert [float(r) for r, _ in pairs] == approx(
        [m.fitted["fit"]["loglik"] for m in models], abs=0.01
    )


def test_models_compare_on_the_same_rows_and_follow_each_other(
    signed_in, study, in_process, run_jobs
):
    base = save(study, formula=BASE, name="Base")
    sized = save(study, formula=BASE.replace("1 +", "size +"), against="Base")
    table = analysis_table(study, answers.used_by(study.results.first())).rows.dropna(subset="size")
    found = sized.fitted["comparison"]
    assert found["rows"] == len(table) < base.fitted["fit"]["rows"]
    gain = fit(sized.formula, table).loglik - fit(BASE, table).loglik
    assert found["chisq"] == approx(2 * gain, abs=1e-4)

    signed_in.patch(f"{API}{base.pk}/", {"name": "Length", "formula": LENGTH}, "application/json")
    assert [model["result"] for model in signed_in.get(API).json()] == [None, None]
    notice_results()
    run_jobs()
    found = signed_in.get(f"{API}{sized.pk}/").json()["result"]["comparison"]
    assert (found["names"][0], found["nested"], found["p"]) == ("Length", False, None)
    signed_in.post(f"{PAGE}{base.pk}/delete/")
    assert [(m["name"], m["against"]) for m in signed_in.get(API).json()] == [(sized.name, "")]


def test_a_model_saved_before_any_answer_follows_them(signed_in, researcher, in_process, run_jobs):
    study, crowd = simulated_study(owner=researcher, share=0)
    for formula in (BASE, BASE.replace("1 +", "nothing +")):
        saved = signed_in.post(API, {"formula": formula, "family": "binomial"}, "application/json")
        assert (saved.status_code, "job" in saved.json()) == (201, False)

    def tick():
        current_result(Run(), study)
        Job.objects.exclude(finished_at=None).update(
            finished_at=timezone.now() - timedelta(hours=1)
        )
        notice_results()
        return len(run_jobs())

    assert tick() == 0
    for share in (0.6, 1):
        crowd.deliver(share)
        assert (tick(), tick()) == (2, 0)
        good, bad = signed_in.get(API).json()
        assert good["current"]
        assert good["result"]["fit"]["rows"] == Answer.objects.counted(study).count()
        assert bad["result"]["error"] == "The table has no column nothing."
    signed_in.patch(f"{API}{good['id']}/", {"formula": LENGTH}, "application/json")
    cancel(Job.objects.get(state="queued"))
    assert tick() == 0
    assert "Fit again" in signed_in.get(f"{PAGE}{good['id']}/").text


def test_a_fit_of_an_earlier_formula_is_dropped(study, in_process):
    model = save_model(checked_form(study, {"formula": BASE}, None))
    save_model(checked_form(study, {"formula": LENGTH}, study.own_models.get()))
    fitting.fit_model(Run(), model)
    assert study.own_models.get().fitted is None


def test_clones_and_archives_keep_the_definitions(study, researcher, in_process, tmp_path, capsys):
    save(study, formula=BASE, name="Base")
    made = command(capsys, "study", "model", "study", "L", "--formula", LENGTH, "--against", "Base")
    clone_study(study=study, user=researcher, slug="clone", title="Clone")
    archive_study(study=study, path=tmp_path / "study.zip")
    restore_study(path=tmp_path / "study.zip", slug="restored")
    for slug in ("clone", "restored"):
        copies = Study.objects.get(slug=slug).own_models.all()
        assert [m.definition for m in copies] == [m.definition for m in study.own_models.all()]
        assert [m.fitted for m in copies] == [None, None]
    again = command(capsys, "study", "models", "restored")["models"][1]["result"]
    assert again["comparison"]["chisq"] == approx(made["result"]["comparison"]["chisq"])
    command(capsys, "study", "model", "study", "L", "--delete")
    assert [model.name for model in study.own_models.all()] == ["Base"]


def test_rank_two_has_a_row_for_each_answer():
    study, _ = simulated_study("rank-two")
    used = answers.load(study, Answer.objects.counted(study))
    rows, meanings, formula, family = analysis_table(study, used)
    assert list(rows) == list(meanings)
    assert rows["picked_compexp"].tolist() == [int(2 in choice) for choice in used["choice"]]
    assert rows["first_bigram"].tolist() == [int(choice[0] in (0, 3)) for choice in used["choice"]]
    assert fit(formula, rows, family).converged


@pytest.mark.parametrize("task", ["forced-choice", "rank-two"])
def test_a_study_without_answers_has_an_empty_table(task, tmp_path):
    assert export_study(study=designed_study(task), folder=tmp_path)["analysis"] == 0


def test_a_model_over_a_limit_is_left_alone(study, monkeypatch):
    monkeypatch.setattr(fitting, "MEMORY", 10**7)
    model = save(study, formula=BASE)
    assert model.fitted["error"] == "It ran out of memory; the limit is 0.01 GB."
    study.own_models.update(fitted_stamp="earlier")
    notice_results()
    assert not Job.objects.exists()


def test_limited_work_is_stopped_and_keeps_what_it_finished(monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    limits = {"seconds": 1, "memory": 10**9, "waiting": lambda: None}
    parts = run_limited(spin, {}, **limits)
    assert next(parts) == "begun"
    with pytest.raises(OverLimit, match="limit of 1 seconds"):
        next(parts)
    with pytest.raises(InputError, match="no random effect"):
        next(run_limited(parse, {"formula": "y ~ x"}, **limits))


def test_columns_are_listed_afresh_when_the_design_changes(monkeypatch):
    monkeypatch.setattr(refitting, "DESCRIBED_ANSWERS", 10)
    study, crowd = simulated_study("rank-two", share=0.98)
    first = current_result(Run(), study).analysis["table"]
    revision = study.revision
    crowd.deliver(1)
    Study.objects.update(revision=revision)  # as after live answers, which do not touch the study
    assert current_result(Run(), study).analysis["table"] == first
    study.items.create(options=["a", "b"], columns={"unanswered": "1"})
    study.touch()
    assert current_result(Run(), study).analysis["table"]["columns"][-1]["name"] == "unanswered"
