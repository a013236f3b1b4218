import textwrap

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.corpus.concordance import concordance
from phraselab.corpus.formats import text as plain_text
from phraselab.corpus.layout import read_tokens
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.tokenizer import spaced, tokenize
from phraselab.corpus.tokens import LONGEST_SENTENCE
from phraselab.errors import InputError
from tests.phraselab.corpus.reading import tagged, texts

PROSE = (
    "The naïve travellers reached the old café after a long day on the road. They didn’t expect "
    "the warm welcome that the owner gave to all of them, and they stayed there for three weeks. "
    "Nobody in the quiet village had seen such cheerful people since the end of the great war."
)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("I don’t know O'Brien's dog.", "I do n't know O'Brien 's dog ."),
        ("Dr. Lee paid $1,200.50 in the U.S. today", "Dr. Lee paid $ 1,200.50 in the U.S. today"),
        ("a well-known man--a _very_ old one...", "a well-known man -- a _ very _ old one ..."),
        ("cafe\u0301 soft\u00adware\u00a0here", "café software here"),
        ("(see https://example.org/a?b=1).", "( see https://example.org/a?b=1 ) ."),
    ],
)
def test_tokens(text, tokens):
    assert tokenize(text) == tokens.split()


def test_spacing_restores_ordinary_print():
    text = "She said, \"It isn't John's (old) car!\""
    assert "".join(spaced(tokenize(text))) == text


@settings(max_examples=60)
@given(st.text(st.sampled_from("abnt'S.,!\"-_9é\u00a0\u00ad’ \n\t\r\x0c"), max_size=60))
def test_a_corpus_holds_the_tokens_that_typed_text_gives(text):
    tokens = read_tokens(text.encode(), None, IngestSettings())
    forms = [t["form"] for n in range(len(tokens.starts) - 1) for t in tokens.sentence(n)]
    assert forms == tokenize(text)
    assert (np.diff(tokens.starts) > 0).all()


def test_sentences(stored):
    store = stored(
        'A title\n\n"Go!" said Mr. Lee. "Is it far?" He left (at 3.5 km).Then it rained.'
    )
    assert texts(store) == [
        "A title",
        '" Go ! " said Mr. Lee .',
        '" Is it far ? "',
        "He left ( at 3.5 km ) .",
        "Then it rained .",
    ]


@pytest.mark.parametrize("slice_bytes", [1, 12, 1000])
def test_only_a_line_break_among_spaces_ends_a_sentence(monkeypatch, slice_bytes):
    monkeypatch.setattr(plain_text, "SLICE_BYTES", slice_bytes)
    tokens = read_tokens(b" \n one\ttwo  one \n\n  two\x0cone\none", None, IngestSettings())
    assert [tokens.written(n) for n in range(3)] == ["one two one", "two one", "one"]
    assert len(tokens.starts) == 4


def test_text_without_any_full_stop_is_cut_into_bounded_sentences(stored):
    store = stored("word " * 1000)
    assert store.tokens == 1000
    assert np.diff(store.shard(0).starts).max() == LONGEST_SENTENCE


def test_tags_and_lemmas_follow_the_context(stored):
    first, second = tagged(
        stored("Terrorists will water the larger leaves. The water ran to Paris.")
    )
    assert [token[1:] for token in first[:-1]] == [
        ("terrorist", "NOUN"),
        ("will", "OTHER"),
        ("water", "VERB"),
        ("the", "OTHER"),
        ("large", "ADJ"),
        ("leaf", "NOUN"),
    ]
    assert {("water", "water", "NOUN"), ("ran", "run", "VERB"), ("Paris", "paris", "PROPN")} < set(
        second
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_encodings_and_line_ends_change_nothing(stored, encoding, newline):
    clean = tagged(stored(f"Title\n{PROSE}\n"))
    assert tagged(stored(f"Title{newline}{PROSE}{newline}".encode(encoding))) == clean


def test_wrapped_lines_are_joined_but_listed_sentences_are_not(stored):
    clean = texts(stored(f"Title\n{PROSE}\n{PROSE}"))
    wrapped = "\n\n".join(textwrap.fill(part, 66) for part in ("Title", PROSE, PROSE))
    assert texts(stored(wrapped)) == clean
    assert texts(stored(wrapped, shard_bytes=300)) == clean
    lines = [f"the old man number {n} walks along the quiet road to the sea" for n in range(9)]
    assert texts(stored("\n".join(lines))) == lines


def test_utf8_after_a_long_ascii_start(stored):
    assert texts(stored("Plain words here.\n" * 20_000 + "A café."))[-1] == "A café ."


@pytest.mark.parametrize("start", ["Plain words here.\n" * 20_000, PROSE], ids=["ascii", "utf-8"])
def test_a_change_of_encoding_is_named_rather_than_garbled(stored, start):
    mixed = start.encode() + " Un café.".encode("latin-1") * 100
    with pytest.raises(InputError, match="encoding"):
        stored(mixed)
    assert "100 broken characters" in stored(mixed, encoding="utf-8").arrays.meta["notes"][0]


def test_another_language_is_flagged(stored):
    store = stored("Der alte Hund schläft unter dem großen Baum, während draußen Regen fällt. " * 9)
    assert "not look like English" in store.arrays.meta["notes"][0]


def test_concordance_ignores_case_inflection_and_tags_but_not_sentences(stored):
    store = stored(
        "I saw Redder Cars, twice. It was red\ncar parks are dull. A red car.\nred carpet"
    )
    assert concordance(store, "red car") == [
        {"before": "I saw ", "match": "Redder Cars", "after": ", twice."},
        {"before": "A ", "match": "red car", "after": "."},
    ]
    assert len(concordance(store, "car", limit=2)) == 2
    assert concordance(store, "blue car") == concordance(store, " ") == []


def test_spacy_pipeline(stored, tmp_path):
    pipeline = pytest.importorskip("spacy", reason="spaCy is an optional extra").blank("it")
    ruler = pipeline.add_pipe("attribute_ruler")
    ruler.add([[{"LOWER": "vini"}]], {"POS": "NOUN", "LEMMA": "vino"})
    ruler.add([[{"LOWER": "rossi"}]], {"POS": "ADJ", "LEMMA": "rosso", "MORPH": "Number=Plur"})
    pipeline.to_disk(tmp_path / "pipeline")
    store = stored("Vini rossi. Ecco.", tagger=str(tmp_path / "pipeline"))
    first, _ = tagged(store)
    assert [store.feature_sets[at] for at in store.features(0)[:2]] == ["", "Number=Plur"]
    assert first[:2] == [("Vini", "vino", "NOUN"), ("rossi", "rosso", "ADJ")]


def test_a_missing_pipeline_is_named(stored):
    with pytest.raises(InputError, match="not installed"):
        stored(PROSE, tagger="xx_no_such_pipeline")
