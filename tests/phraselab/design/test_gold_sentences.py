import pytest

from phraselab.design.candidate_sets import CandidateSet
from phraselab.design.gold_sentences import hide_paraphrase, paraphrase, propose_gold
from phraselab.errors import InputError

OTHERS = [f"The {thing}." for thing in ("rain", "ship", "bell", "fox", "moon", "tree", "wall")]
SETS = [CandidateSet("We must sing.", [*OTHERS, "Perhaps it will rain."], [[]] * 8)]


@pytest.mark.parametrize(
    ("sentence", "reworded"),
    [
        ("Perhaps we must go.", "Maybe we have to go."),
        ("They don’t know.", "They do not know."),
        ("Yes, I think he began it.", "Yes, I believe he started it."),
        ("Here we are.", None),
        ("We must not go.", None),
        ("We need to go.", None),
        ("Don't you know?", None),
        ("The dog barked.", None),
    ],
)
def test_rewording(sentence, reworded):
    assert paraphrase(sentence) == reworded


def test_a_proposal_hides_one_paraphrase_among_unrelated_sentences():
    (gold,) = propose_gold(SETS)
    assert gold.source == "Perhaps it will rain."
    assert gold.options[gold.correct] == "Maybe it will rain."
    assert "The rain." not in gold.options and len(set(gold.options)) == len(gold.options) == 8
    assert propose_gold(SETS) == [gold]
    assert len({propose_gold(SETS, seed=seed)[0].correct for seed in range(20)}) > 4


def test_an_uploaded_pair_is_hidden_too():
    gold = hide_paraphrase("A ship sank.", "A boat went down.", SETS)
    assert gold.options[gold.correct] == "A boat went down." and "The ship." not in gold.options
    with pytest.raises(InputError, match="too few sentences"):
        hide_paraphrase("a", "b", [CandidateSet("s", ["x", "y"], [[], []])])
