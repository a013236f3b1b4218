import io
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Role
from exchange import views
from experiments.lifecycle.studies import update_study
from experiments.models import Study
from modeling.freshness import is_current
from tests.exchange.conftest import take

TEXT = b"My old study\n\nwho;one;other;pick\nw;<b>a</b>;b b;2\nw;c c;d d;1\n"
COLUMNS = {"annotator": "who", "left": "one", "right": "other", "chosen": "pick"}
PAGE = "/studies/pairs/files/"


def upload(content=TEXT, name="old.csv"):
    return SimpleUploadedFile(name, content)


def confirm(client, preview, options=(), **columns):
    data = {f"table-{field}": name for field, name in (COLUMNS | columns).items()}
    data |= {"upload-step": "table", "upload-action": "confirm", "upload-header": "yes"}
    token = preview.context["step"].upload.token
    return client.post(PAGE, data | {"upload-token": token, **dict(options)}, follow=True)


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


@pytest.mark.parametrize("as_a_job", [False, True])
def test_the_page_asks_about_a_second_file_and_undoes_it(
    pairs_study, signed_in, run_jobs, monkeypatch, as_a_job
):
    def shown(response):
        return signed_in.get(PAGE) if run_jobs() else response

    monkeypatch.setattr(views, "IMPORTED_AT_ONCE", 0 if as_a_job else 10)
    before = pairs_study.answers.count()
    take(pairs_study, "subject,left,right,chosen\nw,e,f,e\n", "first.csv")
    preview = signed_in.post(PAGE, {"upload-step": "table", "file": upload()})
    asked = shown(confirm(signed_in, preview))
    if as_a_job:
        form = asked.text.partition('id="imports"')[2].partition("</form>")[0]
        hidden = dict(re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form))
        asked = signed_in.post(PAGE, hidden | {"revise": ""})
        assert asked.context["step"].mapping["chosen"] == "pick" and not run_jobs()
    assert "Are these new people" in asked.text and "--people" not in asked.text
    assert "Imported 2 answers" in shown(confirm(signed_in, asked, {"people": "new"})).text
    assert "Remove 2 answers" in signed_in.get(f"{PAGE}imports/2/").text
    assert "Undid import 2" in shown(signed_in.post(f"{PAGE}imports/2/", follow=True)).text
    assert "already been undone" in signed_in.post(f"{PAGE}imports/2/", follow=True).text
    assert pairs_study.answers.count() == before + 1


def test_the_api_lists_asks_and_undoes(pairs_study, signed_in, run_jobs):
    api, text = "/api/v1/studies/pairs/imports/", b"left,right,response\na,b,f\nc,d,j\n"
    signed_in.post(api, {"file": upload(text)})
    assert "`codes`" in run_jobs()[0].error
    signed_in.post(api, {"file": upload(text), "codes": "f=left,j=right"})
    assert run_jobs()[0].result["import"] == 1
    (listed,) = signed_in.get(api).json()["results"]
    assert (listed["file"], listed["answers"], listed["people"]) == ("old.csv", 2, 1)
    assert signed_in.delete(f"{api}1/").status_code == 202
    assert run_jobs()[0].result["removed"] == 2
    assert signed_in.get(f"{api}1/").json()["state"] == "undone"
    assert [signed_in.delete(f"{api}{n}/").status_code for n in (1, 2)] == [400, 404]


def test_commands_list_replace_and_undo(offline, tmp_path):
    file = tmp_path / "old.csv"
    file.write_text("rater,left,right,response\nr,a,b,f\nr,c,d,j\n")
    command = ("study", "import", "old", file, "--task", "forced-choice")
    assert "--codes" in offline.attempt(*command).stderr
    assert offline.run(*command, "--codes", "j=left,f=right")["import"] == 1
    assert offline.run(*command, "--codes", "f=left,j=right", "--replace", 1)["added"] == 2
    assert offline.run("study", "undo-import", "old", 2)["removed"] == 2
    listed = offline.run("study", "imports", "old")["imports"]
    assert [(each["number"], each["state"]) for each in listed] == [(2, "undone"), (1, "undone")]
    in_words = offline.attempt("study", "imports", "old").stdout.splitlines()
    assert [(line[:2], line.split()[-1]) for line in in_words] == [
        ("2.", "undone"),
        ("1.", "undone"),
    ]


@pytest.mark.parametrize("sent", [{}, {"refit": False}])
def test_an_export_refits_first_unless_told_not_to(pairs_study, signed_in, run_jobs, sent):
    signed_in.post("/api/v1/studies/pairs/exports/", sent, content_type="application/json")
    (job,) = run_jobs()
    assert is_current(Study.objects.get(slug="pairs")) == (not job.result["notes"]) == (not sent)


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
    take(pairs_study, "left,right,chosen\na,b,a\n")
    assert "Remove" not in signed_in.get(f"{PAGE}imports/1/").text
    assert signed_in.post(f"{PAGE}imports/1/").status_code == 403
    assert signed_in.get(PAGE + "refit.lock").status_code == 404
    assert signed_in.post(PAGE, {"upload-step": "table", "file": upload()}).status_code == 403


def test_a_download_is_marked_once_the_study_has_changed(pairs_study, signed_in, run_jobs):
    changes = [
        lambda: take(pairs_study, "annotator,left,right,chosen\nnew,a a,b b,a a\n"),
        lambda: update_study(study=pairs_study, pay_per_answer=1),
        pairs_study.touch,
    ]
    for earlier, change in enumerate(changes):
        signed_in.post(f"{PAGE}export/", {"kind": "csv"})
        run_jobs()
        assert signed_in.get(PAGE).text.count("Out of date") == earlier
        change()
        assert signed_in.get(PAGE).text.count("Out of date") == earlier + 1
