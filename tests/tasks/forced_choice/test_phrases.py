from collections import Counter

import pytest

from experiments.design.materials import clear_design, review
from experiments.design.sensitive import with_sensitive_words
from experiments.lifecycle.states import checklist, set_state
from experiments.lifecycle.studies import create_study, update_study
from judgments.models import Annotator
from phraselab.errors import InputError
from phraselab.tables import read_table
from tasks.forced_choice.models import Word
from tasks.forced_choice.phrases import pairs
from tasks.forced_choice.phrases.balance import balance_of
from tasks.forced_choice.phrases.pairs import add_pairs, add_phrases, rebuild_pairs
from tasks.forced_choice.phrases.predictors import add_predictors, own_predictors, remove_predictor
from tasks.forced_choice.phrases.stimuli import phrases_of
from tasks.forced_choice.phrases.words import review_words, set_sensitive_words
from tests.experiments.conftest import PHRASES, answer_once, assert_balanced, ids_of, pairs_of
from tests.support.crowd import Person

AWKWARD = [
    "null",
    "NA",
    "true",
    "007",
    "赤い 車",
    "שלום עולם",
    'a "b", c',
    "two\nlines",
    "=1+1",
    "back\\slash\t%s",
    "😀",
]


def test_any_text_is_kept_unchanged(empty):
    add_phrases(study=empty, phrases=AWKWARD)
    assert_balanced(empty, AWKWARD)
    parts = {text: rest for text, *rest in empty.stimuli.values_list("text", "modifier", "head")}
    assert parts["赤い 車"] == ["赤い", "車"] and parts["null"] == parts['a "b", c'] == ["", ""]


@pytest.mark.parametrize("count, pairs", [(2, 1), (3, 3), (6, 12), (10, 40)])
def test_a_short_list_scales_the_design_down_and_says_so(empty, count, pairs):
    outcome = add_phrases(study=empty, phrases=PHRASES[:count] + PHRASES[:1])
    assert len(pairs_of(empty)) == pairs
    assert "1 repeated phrase" in outcome.notes[0] and "scaled down" in outcome.notes[1]


@pytest.mark.parametrize(
    "phrases, message", [(["one", "one"], "at least 2"), (["a", "b" * 20_001], "20,000 characters")]
)
def test_a_refused_list_leaves_nothing(empty, phrases, message):
    with pytest.raises(InputError, match=message):
        add_phrases(study=empty, phrases=phrases)
    assert not empty.stimuli.exists()


def test_the_seed_fixes_the_pairs(study):
    twin = create_study(slug="twin", task="forced-choice")
    add_phrases(study=twin, phrases=PHRASES)
    assert pairs_of(twin) == pairs_of(study)
    update_study(study=twin, seed=2, options={"per_side": 3})
    assert_balanced(twin, PHRASES, 3)


def test_strikes_and_additions_keep_a_small_draft_balanced(study):
    ids = ids_of(study.stimuli, *PHRASES[:2])
    review(study=study, action="strike", ids=ids)
    assert_balanced(study, PHRASES[2:])
    add_phrases(study=study, phrases=["new one", PHRASES[0]])
    assert_balanced(study, [*PHRASES[2:], "new one"])
    review(study=study, action="restore", ids=ids)
    assert_balanced(study, [*PHRASES, "new one"])


def test_a_large_design_cannot_open_until_it_is_rebuilt(study, monkeypatch):
    monkeypatch.setattr(pairs, "PAIRED_AT_ONCE", 10)
    review(study=study, action="strike", ids=ids_of(study.stimuli, PHRASES[0]))
    with pytest.raises(InputError, match="rebuild the pairs"):
        set_state(study=study, state="open")
    rebuild_pairs(study=study)
    set_state(study=study, state="open")
    assert_balanced(study, PHRASES[1:])


def test_ready_pairs_stay_as_given_through_strikes(empty):
    given = [("a", "b"), ("b", "a"), ("b", "c"), ("c", "d")]
    assert add_pairs(study=empty, pairs=[*given, ("a", "b")]).notes == ["Skipped 1 repeated pair."]
    assert add_pairs(study=empty, pairs=given).count == 0
    review(study=empty, action="strike", ids=ids_of(empty.stimuli, "a", "d"))
    assert pairs_of(empty) == [("b", "c")]
    review(study=empty, action="restore", ids=ids_of(empty.stimuli, "a", "d"))
    assert pairs_of(empty) == given


def test_real_answers_freeze_the_design(study):
    answer_once(study)
    before = pairs_of(study)
    for change in (
        lambda: review(study=study, action="strike", ids=ids_of(study.stimuli, PHRASES[0])),
        lambda: rebuild_pairs(study=study),
        lambda: clear_design(study=study),
        lambda: update_study(study=study, seed=9),
        lambda: set_sensitive_words(study=study, words=["adj1"]),
    ):
        with pytest.raises(InputError, match="frozen"):
            change()
    assert pairs_of(study) == before


def test_phrases_are_added_to_a_frozen_design_without_disturbing_it(study):
    answer_once(study)
    before, more = pairs_of(study), [f"new {number}" for number in range(12)]
    add_phrases(study=study, phrases=more)
    assert_balanced(study, PHRASES + more)
    add_phrases(study=study, phrases=["lonely one"])
    assert pairs_of(study)[: len(before)] == before
    sides = Counter(pair.index("lonely one") for pair in pairs_of(study)[42 * 5 :])
    assert sides == {0: 5, 1: 5} and balance_of(study).per_side is None


def test_withdrawing_a_phrase_stops_its_pairs_and_keeps_their_answers(study):
    phrase = answer_once(study).options[0]
    review(study=study, action="withdraw", ids=ids_of(study.stimuli, phrase))
    assert len(pairs_of(study)) == 140 and not any(phrase in pair for pair in pairs_of(study))
    assert study.answers.count() == study.provenance["withdrawn"] == 1


def test_items_that_someone_may_be_holding_are_retired_not_deleted(study):
    held = study.items.first()
    Annotator.objects.create(study=study, hand=[{"item": held.pk}])
    rebuild_pairs(study=study)
    assert list(study.items.filter(retired=True)) == [held]
    assert_balanced(study, PHRASES)


def test_a_struck_or_sensitive_word_takes_its_phrases_along(study):
    word = Word.objects.create(study=study, role="adjective", text="adj0")
    review_words(study=study, action="strike", ids=[word.pk])
    set_sensitive_words(study=study, words=["Noun7;noun1"])
    assert_balanced(study, [text for text in PHRASES[2:] if not text.startswith("adj0")])
    review_words(study=study, action="restore", ids=[word.pk])
    assert_balanced(study, [text for text in PHRASES if text not in ("adj1 noun1", "adj0 noun7")])


def test_restoring_a_word_leaves_what_was_struck_by_hand(study):
    word = Word.objects.create(study=study, role="adjective", text="adj0")
    review(study=study, action="strike", ids=ids_of(study.stimuli, "adj0 noun0"))
    review_words(study=study, action="strike", ids=[word.pk])
    review(study=study, action="strike", ids=ids_of(study.stimuli, "adj0 noun7"))
    review_words(study=study, action="restore", ids=[word.pk])
    assert_balanced(study, [text for text in PHRASES if text not in ("adj0 noun0", "adj0 noun7")])


def test_sensitive_words_are_found_in_texts_of_any_length(empty):
    flagged = ["Stupid", "a very stupid idea", "stupid, really", "half-stupid idea"]
    add_phrases(study=empty, phrases=[*flagged, "stupidity wins", "class act"])
    assert sorted(map(str, with_sensitive_words(empty, empty.stimuli.all()))) == sorted(flagged)
    assert "in 4 phrases" in checklist(empty)[-1].text


def test_spellings_of_one_phrase_are_never_paired(study):
    outcome = add_phrases(study=study, phrases=["café idea", "Cafe\u0301  Idea", "ADJ0 noun0"])
    assert outcome.count == 1 and "capitals or spacing" in " ".join(outcome.notes)
    assert_balanced(study, [*PHRASES, "café idea"])


def test_a_ready_pair_does_not_bring_struck_phrases_of_a_large_design_back(study, monkeypatch):
    monkeypatch.setattr(pairs, "PAIRED_AT_ONCE", 10)
    review(study=study, action="strike", ids=ids_of(study.stimuli, *PHRASES[:3]))
    add_pairs(study=study, pairs=[("one more", "and another")])
    set_state(study=study, state="open")
    assert set(PHRASES[:3]).isdisjoint(text for pair in pairs_of(study) for text in pair)


def test_a_trial_on_screen_can_be_answered_after_its_phrase_has_gone(study):
    set_state(study=study, state="open")
    person = Person(study)
    shown = person.trial["options"]
    set_state(study=study, state="draft")
    review(study=study, action="strike", ids=ids_of(study.stimuli, shown[0]))
    clear_design(study=study)
    assert person.answer().status_code == 200
    pair = study.answers.get().item
    assert [pair.left.text, pair.right.text] == shown and not phrases_of(study).exists()


def test_own_predictors(study):
    text = "phrase;Log Freq.;score;note\nadj0 noun0;1,5;2;x\nadj1 noun1;;3;y\nnot here;4;5;z\n"
    revision = study.revision
    outcome = add_predictors(study=study, table=read_table(text.encode()))
    uploaded = dict(study.stimuli.values_list("text", "uploaded"))
    assert uploaded["adj0 noun0"] == {"log_freq": 1.5, "own_score": 2}
    assert uploaded["adj1 noun1"] == {"own_score": 3} and uploaded["adj2 noun2"] == {}
    assert "leaves out 28 phrases" in " ".join(outcome.notes) and study.revision > revision
    remove_predictor(study=study, name="own_score")
    assert own_predictors(study) == ["log_freq"]
    assert study.stimuli.get(text="adj0 noun0").uploaded == {"log_freq": 1.5}


@pytest.mark.parametrize(
    "rows, message",
    [
        ("adj0 noun0,1\nadj1 noun1,lots\n", "row 3"),
        ("adj0 noun0,1\nadj0 noun0,2\n", "other values"),
        ("no such,1\n", "None of the phrases"),
    ],
)
def test_bad_predictors_name_their_fault(study, rows, message):
    with pytest.raises(InputError, match=message):
        add_predictors(study=study, table=read_table(f"phrase,x\n{rows}".encode()))
