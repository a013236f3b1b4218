"""What release 1 stored opens whole: a home, a backup and study archives."""

import csv
import json
import tarfile
from pathlib import Path

import httpx
import pytest

from exchange.archive.restoring import restore_study
from exchange.export.package import export_study
from harness.installation import Installation
from harness.servers import wait_for
from jobs.run import Run
from modeling.refitting import current_result

STUDIES = {"phrases": 75, "sentences": 48, "pairs": 12}  # with their answers, gold included


@pytest.fixture
def released(tmp_path):
    with tarfile.open(Path(__file__).with_name("release-1.tar.xz")) as file:
        file.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_same_tables(then, now):
    """Later releases may add columns; every cell that release 1 exported is the same."""
    assert len(rows(then / "judgments.csv")) == STUDIES[then.name]
    for table in then.glob("*.csv"):
        old, new = rows(table), rows(now / table.name)
        assert [{name: row[name] for name in old[0]} for row in new] == old, table.name


def assert_whole_and_working(installation, released):
    for slug in STUDIES:
        installation.run("study", "export", slug, "--out", released / slug, "--no-refit")
        assert_same_tables(released / "exports" / slug, released / slug)
    installation.run("space", "export", "tiny", "--out", released / "vectors.txt")
    assert (released / "vectors.txt").read_text() == (released / "exports/vectors.txt").read_text()

    secrets = json.loads((released / "secrets.json").read_text())
    midway = secrets["midway"]
    with httpx.Client(base_url=f"{installation.start().url}/api/v1/", timeout=60) as api:
        api.headers["Authorization"] = f"Bearer {midway['token']}"
        reply, more = {"trial": midway["trial"]}, 0
        while reply["trial"]:
            pick = int(reply["trial"]["options"][1].startswith("good"))
            answer = {"trial": reply["trial"]["id"], "choice": [pick]}
            reply, more = api.post("answers/", json=answer).raise_for_status().json(), more + 1
        assert (more, reply["exit"]["reason"]) == (12, "completed")

        api.headers["Authorization"] = f"Bearer {secrets['api_token']}"

        def jobs():
            return {job["state"] for job in api.get("jobs/").raise_for_status().json()["results"]}

        wait_for(lambda: not jobs() & {"queued", "running"}, what="the job that was left waiting")
        assert jobs() == {"done"}


def test_a_home_opens_and_its_people_carry_on(released):
    with Installation(released / "home", DATABASE_URL="") as installation:
        assert_whole_and_working(installation, released)


def test_a_backup_restores_and_its_people_carry_on(released, offline):
    assert offline.run("restore", released / "backup.zip")["judgments"] == sum(STUDIES.values())
    assert_whole_and_working(offline, released)


@pytest.mark.parametrize("slug", STUDIES)
def test_an_archive_restores_and_is_analysed(released, slug, db):
    study = restore_study(path=released / f"{slug}.zip")
    export_study(study=study, folder=released / slug)
    assert_same_tables(released / "exports" / slug, released / slug)
    counted = json.loads((released / "exports" / slug / "results.json").read_text())["judgments"]
    assert current_result(Run(), study).judgments == counted
    if slug == "phrases":
        assert study.options == {"per_side": 3} and study.provenance["built_with"]["per_side"] == 3
        assert not study.stimuli.filter(head="").exists()
    assert study.items.filter(reversible=True).exists() == (slug == "pairs")
