import gzip

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Role, Team
from corpora.ingesting import add_from_paths, open_store
from corpora.models import Corpus
from experiments.lifecycle.studies import create_study
from jobs.queue import cancel
from jobs.run import Run
from phraselab.errors import InputError
from phraselab.storage import is_written
from phraselab.tables import read_table

pytestmark = pytest.mark.django_db
TOO_SMALL = b"The old dog ran home."


@pytest.fixture(scope="module")
def text(corpus_text):
    """About 5,000 words."""
    return corpus_text.read_text("utf-8")[:30_000].encode()


def upload(client, content, url="/corpora/new/", **fields):
    file = SimpleUploadedFile("../<b>speech.gz", gzip.compress(content))
    return client.post(url, {"name": "mine", "files": [file], **fields})


def nothing_left(settings):
    on_disk = list(settings.PHRASELAB_HOME.glob("corpora/*"))
    return not on_disk and not Corpus.objects.exists() and not Team.objects.exists()


def test_upload_preview_build_and_remove(signed_in, text, run_jobs, settings):
    assert upload(signed_in, text).url == "/corpora/mine/preview/"
    page = signed_in.get("/corpora/mine/preview/").text
    assert "Plain text" in page and "&lt;b&gt;speech.gz" in page
    assert "Check and build" in signed_in.get("/corpora/mine/").text
    wrong = signed_in.post("/corpora/mine/preview/", {"format": "conllu", "start": ""})
    assert "not in the chosen format" in wrong.text

    signed_in.post("/corpora/mine/preview/", {"encoding": "utf-8", "start": ""})
    assert "<progress" in signed_in.get("/corpora/mine/").text
    assert "A job is working" in signed_in.post("/corpora/mine/remove/", follow=True).text
    (job,) = run_jobs()
    assert (job.error, job.result["url"]) == ("", "/corpora/mine/")
    corpus = Corpus.objects.get(ready=True)
    assert corpus.tokens == open_store(corpus).tokens > 4000
    assert open_store(corpus).settings["encoding"] == "utf-8"
    assert is_written(corpus.space_folder) and not corpus.upload_folder.exists()
    for url in ("/corpora/", "/corpora/mine/"):
        assert f"{corpus.tokens:,}" in signed_in.get(url).text

    study = create_study(slug="s", title="S", task="forced-choice", corpus=corpus)
    assert "cannot be removed" in signed_in.post("/corpora/mine/remove/", follow=True).text
    study.team.delete()
    signed_in.post("/corpora/mine/remove/")
    assert nothing_left(settings)


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "is empty"),
        (bytes(range(256)), {}, "is a binary file"),
        (TOO_SMALL, {"name": "new"}, "cannot name a corpus"),
        (TOO_SMALL, {"tagger": "/some/folder"}, "not one of the available choices"),
    ],
)
def test_a_refused_upload_leaves_nothing(signed_in, settings, content, fields, cause):
    assert cause in upload(signed_in, content, **fields).text
    assert nothing_left(settings)


@pytest.mark.parametrize("content", [TOO_SMALL, b"It is. " * 20])
def test_a_too_small_corpus_fails_in_words(signed_in, run_jobs, settings, content):
    upload(signed_in, content)
    job_page = signed_in.post("/corpora/mine/preview/", {"start": ""}).url
    run_jobs()
    assert "too small" in signed_in.get(job_page).text
    assert nothing_left(settings)


def test_api(signed_in, text, run_jobs, settings):
    url = "/api/v1/corpora/mine/"
    assert upload(signed_in, text, "/api/v1/corpora/").status_code == 201
    assert "already" in upload(signed_in, text, "/api/v1/corpora/").json()["detail"]
    assert signed_in.get(f"{url}preview/").json()["documents"][0]["format"] == "Plain text"
    for change, status in (({"tagger": "/folder"}, 400), ({"adjective_after_noun": True}, 200)):
        assert signed_in.put(f"{url}preview/", change, "application/json").status_code == status
    started = [signed_in.post(f"{url}start/").json()["id"] for _ in range(2)]
    assert started == [job.pk for job in run_jobs()] * 2
    (listed,) = signed_in.get("/api/v1/corpora/").json()["results"]
    assert listed == signed_in.get(url).json()
    assert listed["ready"] and listed["reading"]["adjective_after_noun"]
    assert signed_in.post(f"{url}start/").status_code == 400
    assert signed_in.delete(url).status_code == 204
    assert nothing_left(settings)


def test_cancelling_leaves_nothing(signed_in, text, run_jobs, settings):
    upload(signed_in, text)
    signed_in.post("/corpora/mine/preview/", {"start": ""})
    cancel(Team.objects.get().jobs.get())
    assert [job.state for job in run_jobs()] == ["cancelled"]
    assert nothing_left(settings)


def test_viewers_cannot_change_and_outsiders_cannot_see(signed_in, text):
    upload(signed_in, text)
    members = Team.objects.get().memberships
    members.update(role=Role.VIEWER)
    for url in ("/corpora/mine/preview/", "/corpora/mine/remove/", "/api/v1/corpora/mine/start/"):
        assert signed_in.post(url).status_code == 403
    members.all().delete()
    assert signed_in.get("/corpora/mine/").status_code == 404
    assert signed_in.get("/api/v1/corpora/").json()["results"] == []


def test_a_stopped_command_can_be_run_again_but_a_finished_one_cannot(tmp_path, text):
    def stop(fraction, message):
        if message == "Counting words":
            raise KeyboardInterrupt

    (path := tmp_path / "a.txt").write_bytes(text)
    with pytest.raises(KeyboardInterrupt):
        add_from_paths(Run(stop), name="mine", paths=[path])
    assert add_from_paths(Run(), name="mine", paths=[path]).ready
    with pytest.raises(InputError, match="already a corpus"):
        add_from_paths(Run(), name="mine", paths=[path])
    assert open_store(Corpus.objects.get()).tokens > 4000


def test_commands(offline, tmp_path, text):
    (path := tmp_path / "a.txt").write_bytes(TOO_SMALL)
    refused = offline.attempt("corpus", "add", "mine", path)
    assert refused.returncode and "too small" in refused.stderr.splitlines()[-1]
    path.write_bytes(text)
    assert "Plain text" in offline.attempt("corpus", "preview", path).stdout
    added = offline.run("corpus", "add", "mine", path)
    assert [c["tokens"] for c in offline.run("corpus", "list")["corpora"]] == [added["tokens"]]

    out, words, strike = (tmp_path / name for name in ("out.csv", "words.csv", "strike.txt"))
    strike.write_text("new\nyear\n")
    options = ("--count", 500, "--out", out, "--words-out", words, "--strike", strike)
    assert offline.run("phrases", "generate", "mine", *options)["phrases"] == 500
    assert not {"new", "year"} & set(" ".join(read_table(out).text("phrase")).split())
    assert sum(read_table(words).flags("struck")) == 2
    assert offline.run("corpus", "remove", "mine") == {"removed": "mine"}
    assert not list(offline.home.glob("corpora/*"))
