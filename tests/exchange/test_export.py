import json
import threading
import zipfile

import frictionless
import pyarrow.parquet as pq
import pytest
from django.db import connection

from exchange import file_jobs
from exchange.export.package import export_study
from exchange.stored import KEPT, PACKAGE_FORMATS, stored_files
from experiments.design.materials import review
from experiments.lifecycle.studies import create_study
from experiments.models import Item, Study
from experiments.storage.bulk import ids_of, with_ids
from jobs.run import Run
from judgments.erasure import erase
from judgments.models import Annotator, Answer
from judgments.outside_answers import OutsideAnswer, store_answers
from judgments.quality.exclusion import exclude
from phraselab.errors import InputError
from phraselab.tables import read_table
from tests.exchange.conftest import PHRASES, PLATFORM_ID, records


def problems(folder):
    return frictionless.validate(str(folder / "datapackage.json")).flatten(["type", "message"])


def test_judgments_hold_what_each_person_saw_and_chose(pairs_study, exported):
    rows = pq.read_table(exported(pairs_study, "parquet") / "judgments.parquet").to_pylist()
    for row, answer in zip(rows, pairs_study.answers.order_by("pk"), strict=True):
        options = answer.item.options
        assert [row["left"], row["right"]] == [options[index] for index in answer.order]
        assert row["chosen"] == options[answer.choice[0]]
        assert (row["annotator"], row["excluded"]) == (
            str(answer.annotator),
            answer.annotator.excluded,
        )
        assert (row["gold"], row["correct"]) == (answer.gold, answer.correct)
        assert (row["response_ms"], row["answered_at"]) == (answer.response_ms, answer.answered_at)


def test_the_csv_has_the_fixed_columns_and_spellings(pairs_study, ranking_study, exported):
    row = records(exported(pairs_study) / "judgments.csv")[0]
    assert (row["gold"], row["excluded"], row["response_ms"]) == ("false", "false", "900")
    assert row["answered_at"] == "2024-03-02T10:00:00+00:00"
    assert next(iter(row)) == "annotator"
    row, answer = (
        records(exported(ranking_study) / "judgments.csv")[0],
        ranking_study.answers.earliest("pk"),
    )
    assert row["source"] == "Source 0."
    assert [row["first"], row["second"]] == [answer.item.options[index] for index in answer.choice]
    assert json.loads(row["options"]) == [answer.item.options[index] for index in answer.order]


@pytest.mark.parametrize("extension", PACKAGE_FORMATS)
def test_every_format_keeps_awkward_text(pairs_study, exported, extension):
    table = read_table(exported(pairs_study, extension) / f"judgments.{extension}")
    assert {*table.text("left"), *table.text("right")} == {*PHRASES, "good idea", "wet prime"}
    assert len(table) == pairs_study.answers.count()


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_frictionless_validates_the_package(any_study, exported, extension):
    assert problems(exported(any_study, extension)) == []


def test_an_empty_study_exports(db, exported):
    folder = exported(create_study(slug="Empty", task="forced-choice"))
    assert problems(folder) == []
    assert records(folder / "judgments.csv") == []


def test_scores_count_only_real_answers_of_included_people(pairs_study, exported):
    pairs_study.stimuli.filter(text="null").update(pooled=0.4, low=0.2, high=0.6, shown=20)
    folder = exported(pairs_study)
    scores = {row["phrase"]: row for row in records(folder / "scores.csv")}
    counted = Answer.objects.counted(pairs_study)
    wins = sum(answer.item.options[answer.choice[0]] == "null" for answer in counted)
    assert list(scores["null"].values())[1:] == list(
        map(str, [24, wins, wins / 24, 0.4, 0.2, 0.6, 20, "true"])
    )
    assert scores["NA"]["pooled"] == ""
    first, second, *_ = records(folder / "predictors.csv")
    assert list(first)[3:] == ["noun_length", "cosine_add", "surprisal"]
    assert (first["noun_length"], first["surprisal"], second["surprisal"]) == ("3", "", str(1 / 7))


def test_a_withdrawn_phrase_stays_and_one_never_shown_goes(pairs_study, exported):
    review(study=pairs_study, action="withdraw", ids=[pairs_study.stimuli.get(text="null").pk])
    pairs_study.stimuli.create(text="never shown", struck=True)
    folder = exported(pairs_study)
    for name in ("predictors.csv", "scores.csv"):
        assert set(read_table(folder / name).text("phrase")) == set(PHRASES)


def test_nothing_private_is_published(any_study, exported):
    folder = exported(any_study)
    text = "".join(file.read_text(encoding="utf-8") for file in folder.iterdir())
    secrets = [PLATFORM_ID, "secret-session", "the-preview", any_study.preview_key]
    secrets += [
        any_study.protocol.completed_code,
        *Annotator.objects.values_list("token", flat=True),
    ]
    assert [secret for secret in secrets if secret in text] == []
    people = records(folder / "annotators.csv")
    assert [person["exclusion_reason"] for person in people] == ["", "", "", "Guessing"]
    assert people[0]["country"] == "GB"


def test_a_simulated_study_says_so_everywhere(pairs_study, exported):
    Study.objects.update(simulated=True)
    folder = exported(pairs_study)
    assert {row["simulated"] for row in records(folder / "judgments.csv")} == {"true"}
    assert json.loads((folder / "provenance.json").read_bytes())["simulated"] is True
    for name in ("datapackage.json", "codebook.md"):
        assert "SIMULATED DATA" in (folder / name).read_text(encoding="utf-8")


def test_the_items_of_a_long_piece_are_found_as_those_of_a_short_one(pairs_study):
    ids = ids_of(pairs_study.items.all())[::2]
    assert ids_of(with_ids(Item, [*ids, *range(10**9, 10**9 + 5_000)])) == ids


def test_only_an_earlier_export_is_overwritten(pairs_study, exported, tmp_path):
    assert export_study(study=pairs_study, folder=exported(pairs_study))["items"] == 37
    (tmp_path / "items.csv").write_text("mine")
    with pytest.raises(InputError, match=r"items\.csv exists and is not from an export"):
        export_study(study=pairs_study, folder=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def elsewhere(change):
    """Commit a change from another connection, which must not have to wait for ours."""

    def run():
        change()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    thread.join(40)
    assert not thread.is_alive()


@pytest.mark.django_db(transaction=True)
def test_an_export_is_one_snapshot_and_blocks_nobody(pairs_study, tmp_path):
    before = pairs_study.answers.count()

    def change():
        newcomer = Annotator.objects.create(study=pairs_study)
        answer = OutsideAnswer(newcomer.pk, pairs_study.items.earliest("pk").pk, [0, 1], [0])
        store_answers(study=pairs_study, answers=[answer])
        exclude(annotator=pairs_study.annotators.earliest("pk"), reason="Meanwhile")

    export_study(study=pairs_study, folder=tmp_path, progress=lambda *_: elsewhere(change))
    assert pairs_study.answers.count() > before == len(records(tmp_path / "judgments.csv"))
    assert [p["excluded"] for p in records(tmp_path / "annotators.csv")] == ["false"] * 3 + ["true"]
    assert {item["answered"] for item in records(tmp_path / "items.csv")} == {"3", ""}


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("kind", ["csv", "archive"])
def test_stored_files_follow_erasure_even_while_being_written(pairs_study, kind):
    first, second = pairs_study.annotators.order_by("pk")[:2]
    file_jobs.export(Run(), study_id=pairs_study.pk, kind=kind)
    erase(annotator=first)
    assert stored_files(pairs_study) == []
    file_jobs.export(
        Run(lambda *_: elsewhere(lambda: erase(annotator=second))),
        study_id=pairs_study.pk,
        kind=kind,
    )
    (stored,) = stored_files(pairs_study)
    with zipfile.ZipFile(stored.path) as file:
        names = [name for name in file.namelist() if "accounts.change" not in name]
        assert second.pseudonym.encode() not in b"".join(map(file.read, names))


def test_only_the_latest_files_are_kept(pairs_study):
    names = [
        file_jobs.export(Run(), study_id=pairs_study.pk, kind="csv")["name"]
        for _ in range(KEPT + 1)
    ]
    assert {file.name for file in stored_files(pairs_study)} == set(names[1:])
