import pytest

from experiments.design.materials import review
from phraselab.errors import InputError
from phraselab.semantics.sentences.uploaded import OwnMethod
from tasks.rank_two.sentences.candidates import add_sets, agreement_table, shown_sets
from tasks.rank_two.sentences.own_methods import add_method, remove_method
from tests.experiments.conftest import SETS, answer_once, ids_of, sentence


def by_source(study):
    return {each.source: each for each in shown_sets(study)}


def test_sets_are_stored_as_given_and_only_once(ranking):
    assert add_sets(study=ranking, sets=SETS).count == 0
    assert shown_sets(ranking) == SETS
    assert set(ranking.items.values_list("target", flat=True)) == {5}


def test_a_struck_sentence_leaves_every_set_and_can_come_back(ranking):
    ids = ids_of(ranking.sentences, sentence(9), sentence(101), sentence(100))
    review(study=ranking, action="strike", ids=ids)
    sets = by_source(ranking)
    assert sorted(sets) == [sentence(n) for n in range(1, 9)]  # the first is left too small
    assert sets[sentence(1)].options == SETS[1].options[1:]
    assert sets[sentence(1)].methods == SETS[1].methods[1:]
    review(study=ranking, action="restore", ids=ids)
    assert by_source(ranking) == {each.source: each for each in SETS}


def test_after_an_answer_sets_are_withdrawn_whole(ranking):
    answer_once(ranking)
    ids = ids_of(ranking.sentences, sentence(101))
    with pytest.raises(InputError, match="frozen"):
        review(study=ranking, action="strike", ids=ids)
    review(study=ranking, action="withdraw", ids=ids)
    assert shown_sets(ranking) == SETS[2:] and ranking.answers.count() == 1


def test_an_uploaded_method_adds_its_two_best_and_can_be_removed(ranking):
    scores = {sentence(0): 9, sentence(100): 0.9, sentence(5): 0.8, sentence(101): 0.1}
    outcome = add_method(study=ranking, method=OwnMethod("mine", {sentence(0): scores}, True))
    first = by_source(ranking)[sentence(0)]
    assert {first.options[n] for n in first.chosen_by("mine")} == {sentence(100), sentence(5)}
    assert first.methods[0] == ["bigram", "mine"] and "9 sources" in outcome.notes[0]
    shares = {(row["first"], row["second"]): row["now"] for row in agreement_table(ranking)}
    assert shares["bigram", "mine"] == shares["bigram", "compexp"] == 0.5
    remove_method(study=ranking, name="mine")
    assert shown_sets(ranking) == SETS


def test_a_method_for_other_sentences_is_refused(ranking):
    with pytest.raises(InputError, match="None of the file's sentences"):
        add_method(study=ranking, method=OwnMethod("mine", {"other": {"thing": 1}}, True))
    assert not ranking.own_methods.exists()
