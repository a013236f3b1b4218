import pytest
from rest_framework.test import APIClient

from accounts.models import Role
from corpora.ingesting import add_from_paths
from experiments.models import Study
from jobs.models import Job
from jobs.queue import cancel
from jobs.run import Run
from phraselab.corpus.settings import IngestSettings
from tasks.forced_choice.phrases import drawing
from tasks.rank_two.sentences.candidates import shown_sets
from tests.experiments.conftest import PHRASES, assert_balanced, csv_file


@pytest.fixture
def api(researcher):
    client = APIClient()
    client.force_authenticate(researcher)

    def call(method, path, data=None, status=200, **options):
        response = getattr(client, method)(f"/api/v1/studies/{path}", data, **options)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    return call


@pytest.fixture
def add_corpus(researcher):
    def add(name, path):
        corpus = add_from_paths(Run(), name=name, paths=[path], settings=IngestSettings())
        corpus.team.memberships.create(user=researcher, role=Role.VIEWER)

    return add


def test_showings_on_each_side_are_a_field_of_the_study(api):
    made = api("post", "", {"slug": "s", "preset": "vecchi", "per_side": 2}, 201)
    assert (made["per_side"], made["options"]) == (2, {"per_side": 2})
    sent = {"kind": "phrases", "file": csv_file("\n".join(PHRASES))}
    api("post", "s/uploads/", sent, format="multipart")
    assert api("patch", "s/", made | {"per_side": 3})["per_side"] == 3
    whole = api("get", "s/") | {"options": {"per_side": 4}}
    assert api("patch", "s/", whole)["per_side"] == 4
    assert_balanced(Study.objects.get(), PHRASES, 4)
    assert "per_side" in str(api("patch", "s/", {"per_side": 0}, 400))
    other = api("post", "", {"slug": "t", "task": "rank-two", "per_side": 2}, 201)
    assert api("patch", "t/", other)["options"] == {}


def test_from_an_upload_to_an_open_study_and_its_deletion(api):
    assert api("post", "", {"slug": "s", "task": "forced-choice"}, 201)["overlap"] == 1
    assert "no pairs" in api("post", "s/launch/", {"state": "open"}, 400)["detail"]
    sent = {"kind": "phrases", "file": csv_file("\n".join(PHRASES))}
    assert api("post", "s/uploads/", sent, format="multipart")["count"] == 30
    (found,) = api("get", "s/stimuli/?q=noun29")["results"]
    api("post", "s/stimuli/review/", {"action": "strike", "ids": [found["id"]]})
    assert_balanced(Study.objects.get(), PHRASES[:29])

    assert api("patch", "s/", {"overlap": 2, "pay_per_answer": "0.02"})["overlap"] == 2
    assert api("patch", "s/protocol/", {"cap": 50, "texts": {"start": "Los"}})["cap"] == 50
    assert api("get", "s/wording/")["texts"]["start"] == "Los"
    assert "no text named" in api("patch", "s/protocol/", {"texts": {"nope": "x"}}, 400)["detail"]

    launch = api("post", "s/launch/", {"state": "open"})
    assert (launch["items"], launch["entry_links"]["open"]) == (145, "http://testserver/s/s/")
    api("post", "s/clone/", {"slug": "t"})
    assert "Pause or close" in api("delete", "s/?confirmation=s", status=400)["detail"]
    api("post", "s/launch/", {"state": "closed"})
    api("delete", "s/?confirmation=s", status=204)
    assert [each["slug"] for each in api("get", "")["results"]] == ["t"]


def test_generation_is_reproducible_and_respects_strikes_and_vetoes(
    api, add_corpus, corpus_text, run_jobs, tmp_path, monkeypatch
):
    def generate(**options):
        api("post", "s/phrases/generate/", {"count": 30, **options}, 202)
        assert "still running" in api("post", "s/phrases/generate/", {}, 400)["detail"]
        assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]
        return {
            row["text"]: row["id"]
            for row in api("get", "s/stimuli/")["results"]
            if not row["struck"]
        }

    add_corpus("speeches", corpus_text)
    api("post", "", {"slug": "s", "preset": "vecchi", "corpus": "speeches"}, 201)
    first = list(generate(seed=5))
    assert first != list(generate(seed=6))
    again = generate(seed=5)
    assert list(again) == first

    job = api("post", "s/phrases/generate/", {"count": 30, "seed": 7}, 202)
    with monkeypatch.context() as patch:  # the cancel comes when all but the saving is done
        patch.setattr(drawing, "own_predictors", lambda _: cancel(Job.objects.get(pk=job["id"])))
        assert [job.state for job in run_jobs()] == ["cancelled"]
    assert api("get", "s/")["seed"] == 5
    assert dict(Study.objects.get().stimuli.values_list("text", "pk")) == again

    api("post", "s/stimuli/review/", {"action": "strike", "ids": [again[first[0]]]})
    api(
        "put",
        "s/sensitive-words/",
        {"words": [*api("get", "s/sensitive-words/")["words"], first[1].split()[1]]},
    )
    other = tmp_path / "other.txt"
    other.write_text(f"{corpus_text.read_text()[:200_000]}\nWe saw the {first[2]} there.\n")
    add_corpus("other", other)
    last = generate(veto=["other"])
    assert len(last) == 30 and set(first[:3]).isdisjoint(last) and len(set(first) & set(last)) > 24
    assert_balanced(Study.objects.get(), last)
    assert api("get", "s/")["provenance"]["generated"]["veto"] == ["other"]


def test_another_labs_corpus_cannot_be_attached(api, empty, corpus_text, tmp_path):
    path = tmp_path / "theirs.txt"
    path.write_text(corpus_text.read_text()[:200_000])
    add_from_paths(Run(), name="theirs", paths=[path], settings=IngestSettings())
    assert "corpus" in api("patch", "odd/", {"corpus": "theirs"}, 400)["fields"]


def test_candidate_sets_keep_strikes_and_own_methods_when_made_again(
    api, add_corpus, corpus_text, run_jobs
):
    def step(path, **options):
        api("post", f"r/{path}/", options, 202)
        assert [(job.state, job.error) for job in run_jobs()] == [("done", "")]
        return shown_sets(Study.objects.get())

    add_corpus("speeches", corpus_text)
    api("post", "", {"slug": "r", "preset": "washtell", "corpus": "speeches"}, 201)
    sets = step("sets/generate", size=40)
    assert len(sets) == 20 and len(api("get", "r/register/")["words"]) == 300
    pool = {row["text"]: row["id"] for row in api("get", "r/stimuli/")["results"]}
    struck, source, pick = (each.source for each in sets[:3])
    api("post", "r/stimuli/review/", {"action": "strike", "ids": [pool[struck]]})
    choices = csv_file(f'source,candidate\n"{source}","{pick}"\n')
    api(
        "post",
        "r/uploads/",
        {"kind": "method", "name": "mine", "file": choices},
        format="multipart",
    )

    sets = {each.source: each for each in step("sets/generate", own_pool=True, keep=1)}
    assert set(sets) == set(pool) - {struck}
    assert all(struck not in each.options for each in sets.values())
    assert [sets[source].options[n] for n in sets[source].chosen_by("mine")] == [pick]
    first = api("get", "r/sets/agreement/")["results"][0]
    assert first["before"] == first["after"] == pytest.approx(first["now"], abs=1e-3)

    step("gold/propose", count=10)
    gold = api("get", "r/gold/")["results"]
    assert len(gold) == 10 and not any(row["approved"] or row["source"] in sets for row in gold)
