import pytest

from experiments.design.materials import review
from phraselab.errors import InputError
from tests.experiments.conftest import answer_once, ids_of
from tests.support.gold import texts, upload


def test_a_paraphrase_hides_among_the_studys_sentences_that_are_not_struck(ranking):
    upload(ranking, "source,paraphrase\nShe left.,She went away.\n")
    item = ranking.items.get(kind="gold")
    assert item.options[item.correct] == "She went away." and len(item.options) == 6
    unrelated = item.options[item.correct - 1]
    review(study=ranking, action="strike", ids=ids_of(ranking.sentences, unrelated))
    assert texts(ranking, "gold") == set(item.options) - {unrelated}


def test_the_researcher_may_choose_the_unrelated_sentences(ranking):
    upload(ranking, "source,paraphrase,correct\ns,a,no\ns,b,yes\ns,c,no\n")
    item = ranking.items.get(kind="gold")
    assert sorted(item.options) == ["a", "b", "c"] and item.options[item.correct] == "b"
    with pytest.raises(InputError, match="2 paraphrases"):
        upload(ranking, "source,paraphrase\nt,a\nt,b\n")


def test_a_withdrawn_sentence_leaves_the_gold_too(ranking):
    upload(ranking, "source,paraphrase\nShe left.,She went away.\n")
    answer_once(ranking)
    item = ranking.items.get(kind="gold")
    unrelated = item.options[item.correct - 1]
    review(study=ranking, action="withdraw", ids=ids_of(ranking.sentences, unrelated))
    shown = ranking.items.get(kind="gold", retired=False)
    assert set(shown.options) == set(item.options) - {unrelated}
