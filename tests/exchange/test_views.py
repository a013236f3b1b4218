import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Role
from exchange import views
from experiments.models import Study

TEXT = b"My old study\n\nwho;one;other;pick\nw;<b>a</b>;b b;2\nw;c c;d d;1\n"
COLUMNS = {"annotator": "who", "left": "one", "right": "other", "chosen": "pick"}
PAGE = "/studies/pairs/files/"


def upload(content=TEXT, name="old.csv"):
    return SimpleUploadedFile(name, content)


def confirm(client, preview, **columns):
    data = {f"table-{field}": name for field, name in (COLUMNS | columns).items()}
    data |= {"upload-step": "table", "upload-action": "confirm", "upload-header": "yes"}
    token = preview.context["step"].upload.token
    return client.post(PAGE, data | {"upload-token": token}, follow=True)


@pytest.mark.parametrize("as_a_job", [False, True])
def test_import_by_page(pairs_study, signed_in, run_jobs, monkeypatch, settings, as_a_job):
    monkeypatch.setattr(views, "IMPORTED_AT_ONCE", 0 if as_a_job else 10)
    before = pairs_study.answers.count()
    preview = signed_in.post(PAGE, {"upload-step": "table", "file": upload()})
    assert "&lt;b&gt;a&lt;/b&gt;" in preview.text and "has 2 rows" in preview.text
    assert pairs_study.answers.count() == before
    done = confirm(signed_in, preview)
    if as_a_job:
        run_jobs()
        done = signed_in.get(PAGE)
    assert "Imported 2 answers from old.csv." in done.text
    assert pairs_study.answers.count() == before + 2
    assert not list((settings.PHRASELAB_HOME / "staged").iterdir())


def test_a_wrong_mapping_can_be_corrected(pairs_study, signed_in):
    preview = signed_in.post(PAGE, {"upload-step": "table", "file": upload()})
    wrong = confirm(signed_in, preview, chosen="who", annotator="")
    assert "old.csv: “who” holds “w”. What does each mean" in wrong.text
    assert "Imported 2 answers" in confirm(signed_in, wrong).text


def test_export_archive_and_restore_by_page(pairs_study, signed_in, run_jobs):
    for kind in ("csv", "archive"):
        assert (
            "Waiting for a worker"
            in signed_in.post(f"{PAGE}export/", {"kind": kind}, follow=True).text
        )
        run_jobs()
    archive, package = (
        signed_in.get(PAGE + file.name).getvalue() for file in signed_in.get(PAGE).context["files"]
    )
    assert "pairs/judgments.csv" in zipfile.ZipFile(io.BytesIO(package)).namelist()
    job = signed_in.post("/restore/", {"file": upload(archive, "a.zip"), "slug": "again"})
    run_jobs()
    assert signed_in.get(job.url).url == "/studies/again/"
    assert Study.objects.get(slug="again").answers.count() == pairs_study.answers.count()


def test_the_api_does_the_same(pairs_study, signed_in, run_jobs):
    api = "/api/v1/studies/pairs/"
    columns = str(COLUMNS).replace("'", '"')
    assert (
        signed_in.post(f"{api}imports/", {"file": upload(), "columns": columns}).status_code == 202
    )
    signed_in.post(f"{api}exports/", {"kind": "archive"}, content_type="application/json")
    imported, archived = run_jobs()
    assert imported.result["added"] == 2
    (listed,) = signed_in.get(f"{api}exports/").json()["results"]
    assert listed["name"] == archived.result["name"]
    archive = signed_in.get(f"{api}exports/{listed['name']}", HTTP_ACCEPT="application/zip")
    signed_in.post("/api/v1/restore/", {"file": upload(archive.getvalue()), "slug": "again"})
    assert run_jobs()[0].result["slug"] == "again"
    for wrong in ("[]", '{"nonsense": "who"}'):
        assert (
            signed_in.post(f"{api}imports/", {"file": upload(), "columns": wrong}).status_code
            == 400
        )


def test_a_failed_import_job_says_why_and_drops_the_file(
    pairs_study, signed_in, run_jobs, settings
):
    signed_in.post("/api/v1/studies/pairs/imports/", {"file": upload()})
    assert "say which column holds" in run_jobs()[0].error
    assert not list((settings.PHRASELAB_HOME / "staged").iterdir())


def test_a_viewer_gets_exports_but_no_archive(pairs_study, signed_in, run_jobs):
    for kind in ("csv", "archive"):
        signed_in.post(f"{PAGE}export/", {"kind": kind})
    package, archive = (job.result["name"] for job in run_jobs())
    pairs_study.team.memberships.update(role=Role.VIEWER)
    assert signed_in.get(PAGE + package).getvalue().startswith(b"PK")
    assert signed_in.get(PAGE + archive).status_code == 403
    assert signed_in.get(PAGE + "refit.lock").status_code == 404
    assert signed_in.post(PAGE, {"upload-step": "table", "file": upload()}).status_code == 403
