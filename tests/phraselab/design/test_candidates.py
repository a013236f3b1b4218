import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.design.candidate_sets import (
    COLUMNS,
    CandidateSet,
    agreement,
    read_sets,
    strike,
    to_rows,
)
from phraselab.design.candidates import by_confidence, choose_candidates
from phraselab.errors import InputError
from phraselab.semantics.sentences.measure import VectorMeasure
from phraselab.semantics.sentences.uploaded import COLUMN_NAMES, read_method
from phraselab.tables import read_table, write_table

POOL = [f"Sentence {letter}." for letter in "abcdefghijkl"]


class Drawn(VectorMeasure):
    """A measure over random vectors. It knows nothing of the last sentence."""

    def __init__(self, name, seed):
        self.name = name
        self.rows = np.random.default_rng(seed).normal(size=(len(POOL), 5)).astype(np.float32)
        self.rows[-1] = 0

    def vectors(self, texts, progress=None):
        return self.rows[[POOL.index(text) for text in texts]]


def table(text):
    return read_table(text.encode(), "own.csv", expect=[*COLUMN_NAMES, *COLUMNS])


def picked(item, method):
    return {item.options[option] for option in item.chosen_by(method)}


@settings(max_examples=20)
@given(st.integers(0, 1000))
def test_each_measure_gives_its_two_nearest_and_chance_two_more(seed):
    measures = [Drawn("bigram", seed), Drawn("compexp", seed + 1)]
    chosen = choose_candidates(POOL, measures, keep=1, seed=seed)
    assert sorted(item.source for item in chosen.sets) == POOL
    for item in chosen.sets:
        assert item.source not in item.options and len(set(item.options)) == len(item.options)
        assert len(picked(item, "random")) == 2
        for measure in measures:
            others = [text for text in POOL[:-1] if text != item.source]
            others.sort(key=lambda text: -measure.pairs([item.source], [text])[0])
            assert picked(item, measure.name) == set(others[:2] if item.source != POOL[-1] else [])
    assert chosen.notes[0] == "bigram has no candidate for 1 of the 12 sentences."
    half = choose_candidates(POOL, measures, seed=seed)
    assert half.sets == chosen.sets[:6]
    assert half.agreement[0]["before"] == chosen.agreement[0]["after"]
    assert half.agreement[0]["after"] == agreement(half.sets)["bigram", "compexp"]


def test_sources_are_ordered_by_their_best_rank():
    scores = [[0.9, 0.1, 0.5, 0.4, np.nan], [2, 40, 1, 30, np.nan], [np.nan] * 5]
    assert by_confidence(list(np.array(scores))) == [0, 1, 3, 2, 4]


def test_own_scores_choose_within_the_pool_in_both_directions():
    rows = "sentence A,Sentence b.,1\nSentence c.,Sentence a.,3\nSentence a.,Sentence d.,2\n"
    method = read_method("Mine", table(f"left,right,score\n{rows}Sentence a.,Elsewhere,9\n"))
    sets = {item.source: item for item in choose_candidates(POOL, [], [method], keep=1).sets}
    assert picked(sets[POOL[0]], "mine") == {POOL[2], POOL[3]}
    assert picked(sets[POOL[1]], "mine") == {POOL[0]}


def test_own_choices_may_name_any_sentence():
    rows = "".join(f"Sentence a.,{text}\n" for text in ("Elsewhere", "Sentence f.", "Sentence g."))
    method = read_method("mine", table(f"source,candidate\n{rows}"))
    sets = {item.source: item for item in choose_candidates(POOL, [], [method], keep=1).sets}
    assert picked(sets[POOL[0]], "mine") == {"Elsewhere", "Sentence f."}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("bigram", "source,candidate\na,b\n", "built-in"),
        ("a+b", "source,candidate\na,b\n", "letters, digits"),
        ("mine", "source,score\na,1\n", "needs the columns"),
        ("mine", "left,right,score\na,b,1\na,b,2\n", "row 3"),
        ("mine", "left,right,score\na,b,high\n", "high"),
        ("mine", "left,right,score\na,b,1\n", "nothing for the sentences"),
    ],
)
def test_a_bad_method_is_refused(name, text, cause):
    with pytest.raises(InputError, match=cause):
        choose_candidates(POOL, [], [read_method(name, table(text))])


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"pool": POOL[:3]}, "not 3"), ({"keep": 0}, "above 0"), ({"seed": -1}, "negative")],
)
def test_bad_settings_are_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        choose_candidates(**{"pool": POOL, "measures": [Drawn("bigram", 0)], **options})


def test_sets_survive_a_file(tmp_path):
    sets = choose_candidates(POOL, [Drawn("bigram", 0), Drawn("vectorbag", 0)]).sets
    write_table(tmp_path / "sets.csv", COLUMNS, to_rows(sets))
    assert "bigram+vectorbag" in (tmp_path / "sets.csv").read_text()
    assert read_sets(read_table(tmp_path / "sets.csv", expect=COLUMNS)) == sets


def test_a_candidate_listed_twice_is_merged():
    (item,) = read_sets(table("source,candidate,methods\ns,a,BIGRAM\ns,b,\ns,a,x + bigram\n"))
    assert item == CandidateSet("s", ["a", "b"], [["bigram", "x"], []])


@pytest.mark.parametrize(
    ("rows", "cause"), [("s,a\ns,s\n", "row 3"), ("s,a\ns,a\n", "1 different"), ("s,\n", "empty")]
)
def test_bad_sets_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        read_sets(table(f"source,candidate\n{rows}"))


def test_striking_and_agreement_by_hand():
    sets = [
        CandidateSet("s", ["a", "b", "c", "d"], [["x", "y"], ["x"], ["y"], ["random"]]),
        CandidateSet("a", ["b", "c", "d"], [["x"], ["y"], ["random"]]),
        CandidateSet("t", ["a", "b", "c"], [["x"], ["x"], ["random"]]),
    ]
    assert agreement(sets) == {("x", "y"): 1 / 3, ("x", "random"): 0, ("y", "random"): 0}
    assert strike(sets, ["a"]) == [CandidateSet("s", ["b", "c", "d"], [["x"], ["y"], ["random"]])]
