import csv
import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile

from accounts.models import Role
from accounts.teams import new_team
from corpora.ingesting import add_from_paths
from corpora.library import remove_corpus
from corpora.spaces import files, score_sets
from corpora.spaces.computing import ensure_space
from corpora.spaces.space_jobs import build
from jobs.run import Run
from phraselab.errors import InputError
from phraselab.semantics.measures import PREDICTORS
from tests.phraselab.semantics.spaces.obvious import ADJECTIVES, NOUNS, as_conllu, make_sentences

PAGES, API = "/corpora/tiny/", "/api/v1/corpora/tiny/"
SIMILARITY = "noak\tnoao\t4\nnoak\tnoal\t1\nnoal\tnoap\t3\nnoam\tnoao\t2\nnoak\tzzz\t2\n"
# Simulated: a phrase scores high if its adjective comes early in the list.
JUDGED = [(f"{a} {n}", float(at < 8), 10) for at, a in enumerate(ADJECTIVES) for n in NOUNS[:6]]


def upload(text, name="table.csv"):
    return {"file": SimpleUploadedFile(name, text.encode())}


def content(response):
    return b"".join(response.streaming_content).decode()


@pytest.fixture
def bare(researcher, tmp_path):
    (tmp_path / "text.conllu").write_text(as_conllu(make_sentences()))
    return add_from_paths(Run(), name="tiny", paths=[tmp_path / "text.conllu"], owner=researcher)


@pytest.fixture
def corpus(bare):
    ensure_space(Run(), bare)
    return bare


@pytest.fixture
def finish(run_jobs):
    def result():
        (job,) = run_jobs()
        assert job.state == "done", job.error
        return job.result

    return result


def test_building_from_the_page(bare, signed_in, finish):
    for page in ("space/", "phrase/?q=adak+noak", "quality/"):
        assert "No semantic space yet" in signed_in.get(PAGES + page).text
    assert signed_in.get(API + "space/").status_code == 404
    assert "no space yet" in signed_in.get(API + "phrase/?q=adak+noak").json()["detail"]
    assert "greater than or equal to 2" in signed_in.post(PAGES + "space/", {"dimensions": 1}).text

    signed_in.post(PAGES + "space/", {"dimensions": 8, "tune": "on"})
    assert "being replaced already" in signed_in.post(API + "space/").json()["detail"]
    page = signed_in.get(finish()["url"]).text
    assert "Scaled down for" in page and "Tuning of dilation" in page
    space = signed_in.get(API + "space/").json()
    assert (space["dimensions"], len(space["tuning"]), space["imported_from"]) == (8, 27, None)


def test_a_typed_phrase(corpus, signed_in):
    page = signed_in.get(PAGES + "phrase/", {"q": "adak noak"}).text
    assert "<mark>adak noak" in page and page.count("Nearest neighbours") == 4
    page = signed_in.get(PAGES + "phrase/", {"q": "<b>x noak"}).text
    assert "is not in the corpus" in page and "<b>x" not in page and "Not attested" in page
    assert "Type two words" in signed_in.get(PAGES + "phrase/", {"q": "adak"}).text
    found = signed_in.get(API + "phrase/", {"q": "written harvest"}).json()
    assert [predictor["name"] for predictor in found["predictors"]] == list(PREDICTORS)
    assert found["adjective"]["any_tag"] and len(found["neighbours"]["lf"]) == 10


def test_export_then_import(corpus, signed_in, finish, run_jobs):
    assert signed_in.get(PAGES + "space/download/").status_code == 404
    signed_in.get(API + "phrase/", {"q": "adak noak"})
    signed_in.post(PAGES + "space/export/")
    assert "Download (" in signed_in.get(finish()["url"]).text
    vectors = content(signed_in.get(API + "space/export/"))

    signed_in.post(API + "space/import/", upload("not vectors", "notes.txt"))
    assert "notes.txt is not in word2vec's text format" in run_jobs()[0].error
    assert files.space_summary(corpus)["source"] is None

    signed_in.post(PAGES + "space/import/", upload(vectors, "mine.txt"))
    assert "from mine.txt" in signed_in.get(finish()["url"]).text
    assert "No mult" in signed_in.get(API + "phrase/", {"q": "adak noak"}).json()["notes"]
    assert signed_in.get(PAGES + "space/download/").status_code == 404


def test_evaluation_sets_follow_the_space(corpus, signed_in, finish):
    signed_in.post(PAGES + "quality/", upload(SIMILARITY, "pairs.tsv"))
    assert "4 of 5" in signed_in.get(finish()["url"]).text
    signed_in.post(API + "space/import/", upload("adak 1 0\nnoak 1 1\nnoal 0 1\n"))
    finish()
    (result,) = signed_in.get(API + "evaluations/").json()["results"]
    assert [(f["value"], f["covered"]) for f in result["figures"]] == [(None, 1)]
    assert signed_in.delete(API + f"evaluations/{result['key']}/").status_code == 204
    assert files.evaluations(corpus) == []


def test_scoring_a_list(corpus, signed_in, finish):
    signed_in.post(API + "scored/", upload("phrase\nadak noak\nnull\n"))
    result = finish()
    assert f"phrase/scored/{result['token']}/" in signed_in.get(result["url"]).text
    text = content(signed_in.get(API + f"scored/{result['token']}/")).lstrip("\ufeff")
    first, second = csv.DictReader(io.StringIO(text))
    assert (first["noun_length"], second["phrase"], second["noun_length"]) == ("4", "null", "")


def test_predictions_from_an_uploaded_table(corpus, signed_in, finish, run_jobs):
    signed_in.post(API + "scores/", upload("phrase,score\nadak noak,1\n"))
    assert "at least" in run_jobs()[0].error
    assert signed_in.get(API + "scores/").json()["count"] == 0

    table = "item,score\n" + "".join(f"{phrase},{score}\n" for phrase, score, _ in JUDGED)
    preview = signed_in.post(PAGES + "phrase/", upload(table) | {"upload-step": "judged"})
    confirmed = {"upload-step": "judged", "upload-action": "confirm", "upload-header": "yes"}
    confirmed |= {"upload-token": preview.context["judged"].upload.token}
    signed_in.post(
        PAGES + "phrase/", confirmed | {"judged-phrase": "item", "judged-score": "score"}
    )
    name = finish()["name"]
    high, low = (
        signed_in.get(API + "phrase/", {"q": f"{adjective} nocm"}).json()["predicted"][0]["score"]
        for adjective in ("adak", "addn")
    )
    assert high > 0.7 > 0.3 > low
    signed_in.post(PAGES + f"phrase/scores/{name}/remove/")
    assert signed_in.get(API + "phrase/", {"q": "adak nocm"}).json()["predicted"] == []


def test_a_studys_scores_are_for_its_team_alone(corpus, signed_in, researcher, finish):
    team = new_team()
    score_sets.save_scores(corpus, "study-a", "Secret pilot", JUDGED, team.pk, simulated=True)
    assert "Secret pilot" not in signed_in.get(PAGES + "phrase/").text
    assert signed_in.post(API + "scores/study-a/train/").status_code == 404

    team.memberships.create(user=researcher, role=Role.VIEWER)
    signed_in.post(PAGES + "phrase/scores/study-a/train/")
    finish()
    page = signed_in.get(PAGES + "phrase/", {"q": "adak nocm"}).text
    assert "from Secret pilot" in page and "Simulated answers" in page
    assert signed_in.delete(API + "scores/study-a/").status_code == 400

    score_sets.save_scores(corpus, "study-a", "Secret pilot", JUDGED[1:], team.pk)
    assert score_sets.find_set(corpus, researcher, "study-a")["outdated"]
    signed_in.post(API + "space/")
    finish()
    assert not score_sets.find_set(corpus, researcher, "study-a")["trained"]
    team.delete()
    assert score_sets.visible_sets(corpus, researcher) == []


def test_viewers_can_look_but_not_change(corpus, signed_in):
    corpus.team.memberships.update(role=Role.VIEWER)
    for page in ("space/", "phrase/", "quality/"):
        assert 'method="post"' not in signed_in.get(PAGES + page).text
        assert signed_in.post(PAGES + page).status_code == 403
    for path in ("space/", "space/import/", "space/export/", "evaluations/", "scores/", "scored/"):
        assert signed_in.post(API + path).status_code == 403


def test_a_corpus_cannot_be_removed_while_a_command_builds_its_space(bare, signed_in):
    refusals = []

    def progress(*_):
        if not refusals:
            refusals.append(signed_in.delete(API).json()["detail"])

    build(Run(progress), corpus_id=bare.pk)
    assert "is working on 'tiny'" in refusals[0]
    remove_corpus(corpus=bare)
    with pytest.raises(InputError, match="has been removed"):
        ensure_space(Run(), bare)
    assert not bare.folder.exists()


def test_score_sets_that_were_files_become_rows(corpus, researcher):
    built_at = files.space_summary(corpus)["built_at"]
    for name, team in (("ours", corpus.team_id), ("theirs", new_team().pk), ("orphan", 999_999)):
        about = {"name": name, "title": name, "phrases": 3, "simulated": False, "stamp": "new"}
        folder = score_sets.folder_of(corpus, name)
        files.write_record(folder / "about.json", about | {"team_id": team})
        files.write_record(folder / "trained.json", {"stamp": "old", "built_at": built_at})
    import_module("corpora.migrations.0003_adopt_score_sets").adopt_files(apps, None)
    (seen,) = score_sets.visible_sets(corpus, researcher)
    assert (seen["name"], seen["trained"], seen["outdated"]) == ("ours", True, True)
    assert corpus.score_sets.count() == 2


def test_an_evaluation_set_in_a_named_encoding(corpus, signed_in, finish):
    file = SimpleUploadedFile("set.tsv", (SIMILARITY + "crème\tnoak\t1\n").encode("mac-roman"))
    signed_in.post(API + "evaluations/", {"file": file, "encoding": "mac-roman"})
    finish()
    assert "mac-roman, which gives “crème”" in signed_in.get(PAGES + "quality/").text
    refused = signed_in.post(API + "evaluations/", upload(SIMILARITY) | {"encoding": "klingon"})
    assert "not a known text encoding" in refused.json()["detail"]
