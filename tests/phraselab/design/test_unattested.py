import re
from collections import Counter
from itertools import pairwise, product

import pytest

from phraselab.corpus.adjacency import ever_adjacent
from phraselab.design.gold_phrases import propose_gold
from phraselab.design.sensitive import SENSITIVE_WORDS
from phraselab.design.unattested import PhraseSettings, generate_phrases, word_lists
from phraselab.errors import InputError
from tests.phraselab.corpus.reading import read


@pytest.fixture(scope="module")
def speeches(corpus_text, tmp_path_factory):
    return read([corpus_text], tmp_path_factory.mktemp("store"), shard_bytes=1 << 20)


@pytest.fixture(scope="module")
def bigrams(corpus_text):
    """Found without the tokenizer or the tagger."""
    return Counter(pairwise(re.findall(r"[a-z]+|[^a-z\s]", corpus_text.read_text("utf-8").lower())))


@pytest.fixture
def stored(tmp_path):
    def store(text, name="a", **settings):
        (path := tmp_path / f"{name}.txt").write_text(text, encoding="utf-8")
        return read([path], tmp_path / name, **settings)

    return store


def drawn(store, veto=(), **settings):
    return [p.phrase for p in generate_phrases(store, PhraseSettings(**settings), veto).phrases]


def test_phrases_never_occur_and_are_distinct_and_inoffensive(speeches, bigrams):
    phrases = [tuple(text.split()) for text in drawn(speeches, adjectives=150, nouns=400)]
    assert len(set(phrases)) == 25_000
    for adjective, noun in phrases:
        assert adjective != noun
        assert not any(bigrams[adjective, noun + ending] for ending in ("", "s"))
    assert not {word for phrase in phrases for word in phrase} & set(SENSITIVE_WORDS)


def test_the_seed_decides_and_a_strike_replaces_only_its_own_phrases(speeches):
    first = drawn(speeches, count=300, seed=1)
    assert not set(first[:20]) & set(drawn(speeches, count=20, seed=2))
    word = first[0].split()[0]
    kept = [text for text in first if word not in text.split() and text != first[1]]
    again = drawn(speeches, count=300, seed=1, struck=[word.upper(), first[1]])
    assert (again[: len(kept)], len(again)) == (kept, 300)


def test_word_lists_are_clean_marked_and_scaled(speeches):
    lists = word_lists(speeches, PhraseSettings(struck=["new"]))
    adjectives = {word.text.lower(): word for word in lists.adjectives}
    assert adjectives["new"].struck and adjectives["foreign"].sensitive
    assert not {"other", "many", "able", "aware", "more"} & set(adjectives)
    nouns = {word.text for word in lists.nouns}
    assert {"year", "child"} <= nouns
    assert not {"years", "something", "america", "%"} & nouns
    assert f"only {len(nouns):,} usable nouns" in lists.notes[-1]
    edited = word_lists(speeches, PhraseSettings(sensitive=["new"]))
    assert [word.text for word in edited.adjectives if word.sensitive] == ["new"]


def test_any_inflection_case_tag_or_hyphen_is_an_occurrence(stored):
    text = "REDDER MICE ran. A dark-blue car-door. A green-cup. They dry harvests. Old, cup."
    store = stored(f"{text} My car is blue or green.")
    adjectives, nouns = ["red", "blue", "green", "dry", "old"], ["mouse", "car", "cup", "harvest"]
    seen = ever_adjacent(store, adjectives, nouns)
    found = {pair for pair, flag in zip(product(adjectives, nouns), seen.flat, strict=True) if flag}
    assert found == {("red", "mouse"), ("blue", "car"), ("green", "cup"), ("dry", "harvest")}


def test_expected_counts_and_veto(stored):
    store = stored("I saw the big dog. " * 6 + "I saw the small cat. " * 2)
    made = generate_phrases(store)
    assert {p.phrase: p.expected_count for p in made.phrases} == {"big cat": 1.5, "small dog": 1.5}
    assert any("these 2 are all" in note for note in made.notes)
    assert drawn(store, veto=[stored("Big cats sleep.", "b")]) == ["small dog"]


def vertical(*phrases):
    return "".join(
        f"{n}\tNOUN\t{n}\n{a}\tADJ\t{a}\n.\tSENT\t.\n" for n, a in map(str.split, phrases)
    )


def test_the_adjective_may_follow_the_noun(stored):
    pairs = ["vino rosso", "pane fresco", "vino fresco", "mare calmo", "cielo sereno"]
    store = stored(vertical(*pairs * 3), adjective_after_noun=True)
    everything = product(["vino", "pane", "mare", "cielo"], ["rosso", "fresco", "calmo", "sereno"])
    unattested = {" ".join(pair) for pair in everything} - set(pairs)
    assert set(drawn(store)) == unattested
    gold = propose_gold(store, count=2)
    assert {p.phrase for p in gold.proposals if p.label == "acceptable"} == set(pairs[-2:])
    assert {p.phrase for p in gold.proposals if p.label == "deviant"} < unattested


def test_a_tiny_corpus_is_called_too_small(stored):
    with pytest.raises(InputError, match="too small"):
        generate_phrases(stored("The big dog ran home."))


def test_a_few_thousand_words_still_give_phrases(stored, corpus_text):
    assert len(drawn(stored(corpus_text.read_text("utf-8")[:20_000]), count=200)) == 200


def test_gold_is_frequent_or_absent_and_avoids_what_it_is_told_to(speeches, bigrams):
    proposals = propose_gold(speeches, count=20, seed=3).proposals
    assert Counter(p.label for p in proposals) == {"acceptable": 20, "deviant": 20}
    for proposal in proposals:
        adjective, noun = proposal.phrase.split()
        assert bool(bigrams[adjective, noun]) == (proposal.label == "acceptable")
        assert bigrams[adjective, noun] >= bigrams[adjective, f"{noun}s"]  # not "civil right"
    avoid = [proposals[0].phrase, proposals[-1].phrase]
    again = propose_gold(speeches, count=20, seed=3, avoid=avoid).proposals
    assert again[0] == proposals[1]
    assert not {p.phrase for p in again} & set(avoid)
