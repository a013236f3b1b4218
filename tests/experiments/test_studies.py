import pytest

from accounts.models import Team
from experiments.design.gold import add_gold
from experiments.design.materials import review
from experiments.lifecycle import cloning, deleting
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.deleting import delete_study
from experiments.lifecycle.states import checklist, known_counts, set_state
from experiments.lifecycle.studies import create_study, update_settings, update_study
from experiments.models import Item, Stimulus, Study
from judgments.models import Annotator, Answer
from phraselab.errors import InputError
from tasks.rank_two.sentences.candidates import shown_sets
from tests.experiments.conftest import (
    PHRASES,
    SETS,
    answer_once,
    assert_balanced,
    gold_phrases,
    ids_of,
    pairs_of,
    set_protocol,
)


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"slug": "odd"}, "already a study"),
        ({"slug": "a b"}, "slug"),
        ({"slug": "new", "overlap": 0}, "overlap"),
        ({"slug": "new", "protocol": {"cap": 0}}, "cap"),
    ],
)
def test_a_refused_study_leaves_nothing(empty, fields, message):
    with pytest.raises(InputError, match=message):
        create_study(task="forced-choice", **fields)
    assert Study.objects.count() == Team.objects.count() == 1


def test_the_life_of_a_study(study, researcher):
    with pytest.raises(InputError, match="from draft to paused"):
        set_state(study=study, state="paused")
    for state in ("preview", "open", "draft", "open", "paused", "open", "closed", "open"):
        set_state(study=study, state=state, user=researcher)
        assert Study.objects.get().state == state
    answer_once(study)
    with pytest.raises(InputError, match="cannot return to draft"):
        set_state(study=study, state="draft")
    assert study.team.changes.filter(author="researcher", text="Opened the study").count() == 4


def test_the_checklist_holds_back_a_study_that_cannot_run(empty):
    with pytest.raises(InputError, match="no pairs yet"):
        set_state(study=empty, state="open")
    set_protocol(empty, practice_trials=2)
    assert [check.page for check in checklist(empty) if check.level == "bad"] == [
        "study-design",
        "study-gold",
    ]


def test_overlap_reaches_every_item_and_only_rises_after_answers(study):
    update_study(study=study, overlap=3)
    assert set(study.items.values_list("target", flat=True)) == {3}
    answer_once(study)
    with pytest.raises(InputError, match="only be raised"):
        update_study(study=study, overlap=2)


def test_settings_change_together_or_not_at_all(study):
    with pytest.raises(InputError, match="completion URL"):
        update_settings(study=study, values={"title": "New"}, protocol={"platform": "sona"})
    assert Study.objects.get().title == "odd"


@pytest.mark.parametrize("by_job", [False, True])
def test_a_clone_has_the_design_but_no_answers_or_codes(
    study, researcher, run_jobs, monkeypatch, by_job
):
    monkeypatch.setattr(cloning, "COPIED_AT_ONCE", 10 if by_job else 1000)
    add_gold(study=study, gold=gold_phrases(4))
    set_protocol(study, cap=77, platform="sona", completion_url="https://example.org/?token=1")
    answer_once(study)
    clone_study(study=study, user=researcher, slug="again", title="Again")
    assert [job.state for job in run_jobs()] == ["done"] * by_job
    clone = Study.objects.get(slug="again")
    assert pairs_of(clone) == pairs_of(study) and known_counts(clone)["gold"] == 16
    assert (
        not clone.items.filter(answered__gt=0).exists()
        and not clone.items.filter(left__study=study).exists()
    )
    rules = Study.objects.get(slug="again").protocol
    assert (rules.cap, rules.platform, rules.completion_url) == (77, "sona", "")
    assert rules.completed_code != study.protocol.completed_code
    review(study=clone, action="strike", ids=ids_of(clone.stimuli, PHRASES[0]))
    assert_balanced(clone, PHRASES[1:])
    assert_balanced(study, PHRASES)


def test_a_cloned_ranking_can_restore_what_was_struck(ranking, researcher):
    review(study=ranking, action="strike", ids=ids_of(ranking.sentences, SETS[-1].source))
    clone_study(study=ranking, user=researcher, slug="again", title="")
    clone = Study.objects.get(slug="again")
    review(study=clone, action="restore", ids=ids_of(clone.sentences, SETS[-1].source))
    assert shown_sets(clone) == SETS and shown_sets(ranking) == SETS[:-1]


@pytest.mark.parametrize("by_job", [False, True])
def test_deleting_takes_everything_of_that_study_only(
    study, ranking, researcher, run_jobs, monkeypatch, by_job
):
    monkeypatch.setattr(deleting, "DELETED_AT_ONCE", 10 if by_job else 1000)
    answer_once(study)
    answer_once(ranking)
    study.folder.mkdir(parents=True)
    with pytest.raises(InputError, match="type its short name"):
        delete_study(study=study, user=researcher, confirmation="yes")
    delete_study(study=study, user=researcher, confirmation="odd")
    assert [job.state for job in run_jobs()] == ["done"] * by_job
    left = [model.objects.count() for model in (Study, Team, Annotator, Answer, Item, Stimulus)]
    assert left == [1, 1, 1, 1, len(SETS), 0] and not study.folder.exists()
