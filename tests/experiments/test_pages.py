import re

import pytest
from django.urls import reverse

from accounts.models import Role, Team
from corpora.models import Corpus
from experiments.design import uploads
from experiments.design.materials import review
from experiments.lifecycle.studies import create_study
from experiments.models import Study
from experiments.pages.settings import SECTIONS, page_name
from experiments.texts import texts_for
from judgments.models import Annotator
from judgments.monitor.progress import progress
from tests.experiments.conftest import (
    PHRASES,
    answer_once,
    assert_balanced,
    csv_file,
    ids_of,
    sentence,
    set_protocol,
)


def shown(response):
    assert response.status_code == 200
    return response.content.decode()


def preview_then_confirm(client, url, text, **mapping):
    preview = shown(client.post(url, {"upload-step": "table", "file": csv_file(text)}))
    hidden = dict(re.findall(r'name="(upload-[a-z]+)" value="([^"]*)"', preview)[:3])
    fields = {name if name == "name" else f"table-{name}": value for name, value in mapping.items()}
    return lambda: client.post(url, {**hidden, **fields, "upload-action": "confirm"}, follow=True)


def test_a_preset_makes_a_draft_with_a_free_short_name(signed_in, empty):
    assert "Add a corpus" not in shown(signed_in.get("/"))
    page = signed_in.post("/new-study/", {"preset": "rank-two-pilot", "title": "Odd!"}, follow=True)
    study = Study.objects.get(slug="odd-2")
    assert (study.task, study.overlap, study.protocol.session_length) == ("rank-two", 5, 30)
    assert "Upload candidate sets" in shown(page)


def test_a_task_without_use_for_a_corpus_is_not_given_the_hidden_one(signed_in, researcher):
    team = Team.objects.create()
    team.memberships.create(user=researcher, role=Role.OWNER)
    Corpus.objects.create(name="mine", team=team, ready=True)
    for preset in ("compare", "vecchi"):
        signed_in.post("/new-study/", {"preset": preset, "title": preset, "corpus": "mine"})
    assert dict(Study.objects.values_list("slug", "corpus__name")) == {
        "compare": None,
        "vecchi": "mine",
    }


def test_a_short_name_may_be_typed_as_a_title(signed_in):
    fields = {"preset": "rank-two-pilot", "title": "Odd"}
    signed_in.post("/new-study/", {**fields, "slug": "My café study"})
    assert Study.objects.get().slug == "my-cafe-study"
    assert "letters a to z" in shown(signed_in.post("/new-study/", {**fields, "slug": "???"}))


def test_the_list_counts_as_the_overview_does(signed_in, study):
    answer_once(study)
    study.annotators.update(excluded=True)
    answer_once(study)
    Annotator.objects.create(study=study)  # joined, and never answered
    Annotator.objects.create(study=study)
    [row], now = signed_in.get("/").context["rows"], progress(study)
    assert (row["people"], row["judgments"], row["wanted"]) == (2, 1, 150)
    assert (now.annotators, now.judgments, now.wanted) == (2, 1, 150)


def test_a_sets_page_names_each_candidates_methods(signed_in, ranking):
    page = shown(signed_in.get(reverse("study-item", args=["alike", answer_once(ranking).pk])))
    assert (page.count(">BIGRAM<"), page.count(">RANDOM<")) == (2, 1)


def test_the_empty_home_page_says_what_to_do(signed_in):
    assert "No studies yet" in shown(signed_in.get("/"))


@pytest.mark.parametrize("by_job", [False, True])
def test_an_upload_stores_nothing_before_it_is_confirmed(
    signed_in, empty, run_jobs, monkeypatch, settings, by_job
):
    monkeypatch.setattr(uploads, "SMALL_BYTES", 10 if by_job else 10_000)
    text = "id,text\n" + "".join(f"{n},{text}\n" for n, text in enumerate(PHRASES[:9]))
    confirm = preview_then_confirm(
        signed_in, "/studies/odd/design/upload/phrases/", text, phrase="text"
    )
    assert not empty.stimuli.exists()
    page = confirm()
    for job in run_jobs():
        page = signed_in.get(job.get_absolute_url(), follow=True)
    assert "scaled down" in shown(page)
    assert_balanced(empty, PHRASES[:9], 4)
    assert not list((settings.PHRASELAB_HOME / "staged").iterdir())


def test_a_bad_row_is_shown_beside_the_preview(signed_in, study):
    url, text = "/studies/odd/gold/upload/", "phrase,label\na b,acceptable\nc d,odd\n"
    page = preview_then_confirm(signed_in, url, text, phrase="phrase", label="label")()
    assert "row 3" in shown(page) and "Which column is which" in shown(page)
    assert not study.gold.exists()


def test_a_method_is_uploaded_under_a_name(signed_in, ranking):
    text = f"a,b,score\n{sentence(5)},{sentence(0)},0.7\n"
    url = "/studies/alike/design/upload/similarities/"
    page = preview_then_confirm(
        signed_in, url, text, left="a", right="b", score="score", name="Mine"
    )()
    assert "BIGRAM and MINE" in shown(page)


def test_striking_returns_to_the_same_page_of_the_review(signed_in, study):
    data = {
        "action": "strike",
        "ids": ids_of(study.stimuli, PHRASES[3]),
        "back": "/studies/odd/design/?q=adj3",
    }
    page = signed_in.post("/studies/odd/design/review/", data, follow=True)
    assert page.redirect_chain == [(data["back"], 302)]
    assert f'<s class="specimen" dir="auto">{PHRASES[3]}</s>' in shown(page) and PHRASES[
        4
    ] not in shown(page)
    downloaded = b"".join(signed_in.get("/studies/odd/design/download/").streaming_content)
    assert downloaded.decode().splitlines() == ["phrase", *PHRASES[:3], *PHRASES[4:]]


@pytest.mark.parametrize("section", SECTIONS)
def test_saving_an_untouched_section_changes_nothing(signed_in, study, researcher, section):
    if section == "task":
        study = create_study(slug="toy", task="toy", owner=researcher)
    url = f"/studies/{study.slug}/{page_name(section).removeprefix('study-').replace('-', '/')}/"
    values = {field.name: field.value() for field in signed_in.get(url).context["form"]}
    sent = {
        name: str(value).replace("\n", "\r\n")
        for name, value in values.items()
        if value is not None and value is not False
    }
    assert "Nothing was changed" in shown(signed_in.post(url, sent, follow=True))


def test_every_setting_and_text_has_a_place():
    placed = {name for each in SECTIONS.values() for name in each.protocol}
    texts = set(texts_for("forced-choice"))
    placed |= {key for each in SECTIONS.values() for key in filter(each.texts, texts)}
    rules = {field.name for field in Study.protocol.related.related_model._meta.fields}
    assert (rules | texts) - placed == {"id", "study", "texts"}


def test_texts_and_limits_are_saved_or_refused(signed_in, study):
    signed_in.post("/studies/odd/settings/consent/", {"text_consent": "אני מסכים\r\n**כן**"})
    assert Study.objects.get().protocol.texts == {"consent": "אני מסכים\n**כן**"}
    page = signed_in.post(
        "/studies/odd/settings/collection/", {"overlap": 2, "cap": 0, "lease_minutes": 5}
    )
    assert list(page.context["form"].errors) == ["cap"] and Study.objects.get().overlap == 1


def test_the_launch_page_gives_the_platforms_link(signed_in, study, settings):
    settings.PHRASELAB_URL = "https://lab.example.org"
    set_protocol(study, platform="prolific")
    page = shown(signed_in.post("/studies/odd/launch/state/", {"state": "open"}, follow=True))
    assert "https://lab.example.org/s/odd/?PROLIFIC_PID={{%PROLIFIC_PID%}}" in page
    assert "The study is open" in page and study.protocol.completed_code in page


def test_a_viewer_sees_no_controls_and_no_credit_token(signed_in, study, ranking):
    set_protocol(
        study, completion_url="https://example.org/?credit_token=hush", completed_code="hush"
    )
    for each in (study, ranking):
        each.team.memberships.update(role=Role.VIEWER)
    for path in (
        *("odd/design/", "odd/design/words/", "odd/design/sensitive/", "odd/gold/", "odd/launch/"),
        *(
            "odd/settings/recruitment/",
            "alike/design/",
            "alike/design/pool/",
            "alike/design/register/",
        ),
    ):
        page = shown(signed_in.get(f"/studies/{path}"))
        assert set(re.findall(r"<button[^>]*>([^<]*)", page)) <= {"Search", "Copy"}, path
        assert "hush" not in page
        assert signed_in.post(f"/studies/{path}").status_code == 403
    assert "hush" not in shown(signed_in.get("/api/v1/studies/odd/protocol/"))


@pytest.mark.parametrize("page", ["/new-study/", "/studies/odd/settings/clone/"])
def test_a_form_that_is_sent_twice_makes_one_study(signed_in, study, page):
    def send(**fields):
        return signed_in.post(page, {"preset": "vecchi", "title": "Twice", **fields}).url

    def new_key():
        return re.search(r'name="creation_key" value="(\w+)"', shown(signed_in.get(page)))[1]

    key = new_key()
    assert send(creation_key=key) == send(creation_key=key) == "/studies/twice/design/"
    assert send(creation_key=key, title="Other") == "/studies/other/design/"
    assert send(creation_key=new_key()) == "/studies/twice-2/design/"
    assert Study.objects.count() == 4


def test_the_page_says_how_the_stored_pairs_are_balanced(signed_in, study):
    assert "each phrase 5× on each side" in shown(signed_in.get("/studies/odd/design/"))
    answer_once(study)
    review(study=study, action="withdraw", ids=ids_of(study.stimuli, PHRASES[0]))
    assert "4 to 5× on a side; uneven for 10" in shown(signed_in.get("/studies/odd/design/"))
