import pytest

from accounts.models import Role
from corpora.ingesting import add_from_paths
from corpora.sentences.computing import ensure_index
from jobs.run import Run

PAGE, API = "/corpora/tiny/sentences/", "/api/v1/corpora/tiny/sentences/"
PAIR = {"left": "The cat sat on the <b>floor", "right": "A dog lay on the rug"}


@pytest.fixture
def corpus(researcher, tmp_path):
    path = tmp_path / "text.txt"
    path.write_text("The cat sat on the mat. A dog lay on the rug. We saw the sea. " * 3)
    return add_from_paths(Run(), name="tiny", paths=[path], owner=researcher)


def test_the_first_comparison_builds_the_index_and_then_shows_the_pair(corpus, signed_in, run_jobs):
    assert f'action="{PAGE}index/"' in signed_in.get(PAGE, PAIR).text
    assert not corpus.sentence_folder.exists()
    assert signed_in.post(f"{PAGE}index/", PAIR).status_code == 302
    (job,) = run_jobs()
    page = signed_in.get(job.result["url"]).text
    assert "<span>mat</span>" in page and "Not in the corpus: b, floor." in page
    assert "<b>" not in page
    assert f"{signed_in.get(f'{API}compare/', PAIR).json()['compexp']:.3f}" in page


def test_the_api(corpus, signed_in, run_jobs):
    assert "no sentence index" in signed_in.get(f"{API}compare/", PAIR).json()["detail"]
    assert signed_in.post(f"{API}index/").status_code == 202
    run_jobs()
    assert signed_in.get(f"{API}index/").json() == {"built": True}
    found = signed_in.get(f"{API}compare/", {"left": "zebra", "right": "the cat"}).json()
    assert (found["bigram"], found["vectorbag"], found["compexp"]) == (0, None, None)
    assert [position["word"] for position in found["right"]["positions"]] == ["the", "cat"]
    assert signed_in.get(f"{API}compare/", {"left": "a"}).status_code == 400


def test_a_long_text_is_refused_by_name(corpus, signed_in):
    ensure_index(Run(), corpus)
    pair = {"left": "a " * 101, "right": "the cat"}
    assert "not 101" in signed_in.get(PAGE, pair).text
    assert "not 101" in signed_in.get(f"{API}compare/", pair).json()["detail"]


def test_a_viewer_cannot_start_the_job(corpus, signed_in):
    corpus.team.memberships.update(role=Role.VIEWER)
    assert "not been indexed" in signed_in.get(PAGE).text
    assert signed_in.post(f"{PAGE}index/", PAIR).status_code == 403
    assert signed_in.post(f"{API}index/").status_code == 403
