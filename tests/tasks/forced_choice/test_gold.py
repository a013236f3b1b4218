from collections import Counter

import pytest

from experiments.design.gold import add_gold, gold_of, review_gold
from experiments.design.materials import review
from experiments.lifecycle.states import known_counts
from phraselab.errors import InputError
from tasks.forced_choice.phrases.pairs import add_phrases
from tests.experiments.conftest import answer_once, gold_phrases, ids_of, set_protocol
from tests.support.gold import texts, upload


def test_each_question_pairs_one_of_each_label_with_the_sides_balanced(study):
    add_gold(study=study, gold=gold_phrases(30))
    hidden = list(study.items.filter(kind="gold"))
    assert len({frozenset(item.options) for item in hidden}) == 500
    assert Counter(item.correct for item in hidden) == {0: 250, 1: 250}
    for item in hidden:
        assert item.options[item.correct].startswith("acceptable")
        assert item.options[1 - item.correct].startswith("deviant")


def test_training_gives_no_hidden_phrase_away(study):
    add_gold(study=study, gold=gold_phrases(30))
    set_protocol(study, practice_trials=3, quiz_trials=2)
    assert known_counts(study) == {"gold": 500, "practice": 3, "quiz": 4}
    assert texts(study, "gold").isdisjoint(texts(study, "practice") | texts(study, "quiz"))


def test_proposals_count_only_once_approved(study):
    add_gold(study=study, gold=gold_phrases(3, approved=False))
    assert known_counts(study)["gold"] == 0
    ids = ids_of(study.gold, "acceptable 0", "deviant 0", "deviant 1")
    review_gold(study=study, action="approve", ids=ids)
    assert texts(study, "gold") == {"acceptable 0", "deviant 0", "deviant 1"}
    review_gold(study=study, action="remove", ids=ids_of(study.gold, "deviant 0"))
    assert known_counts(study)["gold"] == 1


def test_once_answers_exist_gold_only_grows_and_retired_gold_stays_retired(study):
    add_gold(study=study, gold=gold_phrases(2))
    answer_once(study)
    before = list(study.items.filter(kind="gold").values_list("pk", flat=True))
    study.items.filter(pk=before[0]).update(retired=True)
    add_gold(study=study, gold=gold_phrases(3))
    assert known_counts(study)["gold"] == 8 and study.items.filter(pk__in=before).count() == 4
    with pytest.raises(InputError, match="Retire"):
        review_gold(study=study, action="remove", ids=ids_of(study.gold, "deviant 0"))


@pytest.mark.parametrize(
    "rows, message",
    [("a b,Acceptable\nc d,fine\n", "row 3.*fine"), ("a b,acceptable\na b,DEVIANT\n", "both")],
)
def test_bad_labels_name_their_row(study, rows, message):
    with pytest.raises(InputError, match=message):
        upload(study, f"phrase,label\n{rows}")
    assert not study.gold.exists()


def test_gold_is_never_a_stimulus_whichever_comes_first(study):
    review(study=study, action="strike", ids=ids_of(study.stimuli, "adj1 noun1"))
    for text, why in [("Adj0  noun0", "stimuli"), ("adj1 noun1", "struck out")]:
        with pytest.raises(InputError, match=why):
            upload(study, f"phrase,label\n{text},acceptable\nc d,deviant\n")
    add_gold(study=study, gold=gold_phrases(1) + gold_phrases(2, approved=False))
    with pytest.raises(InputError, match="is gold"):
        add_phrases(study=study, phrases=["Deviant 0"])
    add_phrases(study=study, phrases=["deviant 1"])
    with pytest.raises(InputError, match="stimuli"):
        review_gold(study=study, action="approve", ids=ids_of(study.gold, "deviant 1"))


def test_a_discarded_proposal_does_not_come_back_unless_it_is_uploaded(study):
    def propose():
        return add_gold(study=study, gold=gold_phrases(1, approved=False, origin="proposed"))

    propose()
    review_gold(study=study, action="remove", ids=ids_of(study.gold, "deviant 0"))
    assert propose().count == 0 and list(map(str, gold_of(study))) == ["acceptable 0"]
    upload(study, "phrase,label\ndeviant 0,deviant\n")
    assert gold_of(study).get(text="deviant 0").approved
