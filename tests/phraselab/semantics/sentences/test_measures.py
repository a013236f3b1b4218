import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phraselab.errors import InputError
from phraselab.semantics.sentences import index as indexing
from phraselab.semantics.sentences import matching, measure
from phraselab.semantics.sentences.bigram import Bigram
from phraselab.semantics.sentences.compare import compare, describe_pair, paper_measures
from phraselab.semantics.sentences.compexp import CompExp
from phraselab.semantics.sentences.contexts import contexts_of
from phraselab.semantics.sentences.vectorbag import VectorBag
from tests.phraselab.semantics.sentences import obvious

WORDS = ["the", "a", "cat", "dog", "sat", "ran", "on", "in", "mat", "rug", "red", "old"]
_chance = random.Random(0)
CORPUS = [
    _chance.choices([*WORDS, ","], [1 / rank for rank in range(1, 14)], k=_chance.randint(1, 11))
    for _ in range(60)
]
words = st.sampled_from([*WORDS, "unseen"])
texts = st.lists(words, min_size=1, max_size=7) | st.tuples(words, st.just(","), words).map(list)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    return obvious.index_of(CORPUS, tmp_path_factory.mktemp("sentences"), shard_bytes=2000)


def test_the_index_holds_the_corpus_across_shards(index):
    stored = np.split(index.stream, index.starts[1:-1])
    assert [index.words.texts(sentence) for sentence in stored] == CORPUS
    for word in range(len(index.words)):
        assert index.occurrences(word).tolist() == np.flatnonzero(index.stream == word).tolist()


def test_a_frequent_word_is_sampled_evenly(tmp_path, monkeypatch):
    monkeypatch.setattr(indexing, "SAMPLED_OCCURRENCES", 4)
    index = obvious.index_of([["x"] * 10 + ["y"]], tmp_path)
    assert [index.occurrences(word).tolist() for word in (0, 1)] == [[0, 3, 6, 9], [10]]


def test_the_papers_example_context(index):
    (text,) = index.encode(["the cat sat on the mat"])
    left, right = contexts_of(text)[-1].weights(2)
    named = {index.words[word]: weight for word, weight in left.items()}
    assert named == {"the": 2**-1 + 2**-5, "on": 2**-2, "sat": 2**-3, "cat": 2**-4}
    assert right == {}


def test_what_the_cat_sat_on(tmp_path):
    corpus = ["the cat sat on the mat", "a dog lay on the rug", "we saw the sea"]
    index = obvious.index_of([sentence.split() for sentence in corpus], tmp_path)
    slot = contexts_of(index.encode(["the cat sat on the floor"])[0])[-1]
    fit = dict(zip(index.words.texts(range(12)), next(CompExp(index).fits([slot])), strict=True))
    the = 2**-1 + 2**-5
    assert fit["mat"] == pytest.approx((the**2 + 2**-4 + 2**-6 + 2**-8) ** 2)
    assert fit["rug"] == pytest.approx((the / 2 + 2**-4) ** 2)
    assert fit["sea"] == pytest.approx((the / 2) ** 2)
    assert fit["we"] == 0
    described = describe_pair(index, "the cat sat on the floor", "we saw")["left"]
    assert [each["word"] for each in described["positions"][-1]["expected"][:2]] == ["mat", "rug"]
    assert described["unknown"] == ["floor"]


@settings(max_examples=25)
@given(texts, st.sampled_from([(2, 1, 0), (2, 12, 5), (1.5, 1, 30), (3, 8, 0)]))
def test_compexp_is_the_obvious_one(index, text, chosen):
    (vector,) = CompExp(index, *chosen).vectors([" ".join(text)])
    slow = obvious.compexp(CORPUS, text, *chosen)
    assert vector == pytest.approx([slow[index.words[i]] for i in range(len(vector))], rel=1e-4)


@pytest.mark.parametrize(("common", "base"), [(2, 2), (6, 1.5), (20, 3)])
def test_sharing_skeletons_changes_no_vector(tmp_path, monkeypatch, common, base):
    chance, rare = random.Random(common), [f"w{number}" for number in range(80)]
    corpus = [[*sentence, *chance.sample(rare, 2)] for sentence in CORPUS]
    for sentence in corpus:
        chance.shuffle(sentence)
    many = [[*sentence[:5], "unseen"][:: chance.choice([1, -1])] for sentence in corpus]
    many = [[word for word in text if word != ","] for text in many]
    index = obvious.index_of(corpus, tmp_path)
    for name, value in {"COMMON_WORDS": common, "_CONTEXTS_AT_ONCE": 200, "_MARK_BITS": 3}.items():
        monkeypatch.setattr(matching, name, value)
    monkeypatch.setattr(matching.ContextMatcher, "_work", lambda _, batches: -len(batches))
    vectors = CompExp(index, base, 1, 0).vectors([" ".join(text) for text in many])
    for text, vector in list(zip(many, vectors, strict=True))[7::17]:
        slow = obvious.compexp(corpus, text, base, 1, 0)
        assert vector == pytest.approx([slow[index.words[i]] for i in range(len(vector))], rel=1e-4)


@settings(max_examples=10)
@given(texts, st.sampled_from([1, 3, 400]))
def test_vectorbag_is_the_obvious_one(index, text, reach):
    (vector,) = VectorBag(index, reach=reach).vectors([" ".join(text)])
    slow = obvious.vectorbag(CORPUS, text, reach)
    assert vector == pytest.approx([slow[index.words[i]] for i in range(len(vector))], abs=1e-5)


@given(st.lists(st.text("abc", min_size=2, max_size=9), min_size=2, max_size=2))
def test_bigram_is_the_obvious_one(pair):
    assert Bigram().pairs(pair[:1], pair[1:])[0] == obvious.bigram(*pair)


def test_bigram_by_hand():
    left, right = ["night", "Red  Car", "a", "a", ""], ["nacht", "red car", "a", "b", "x"]
    assert Bigram().pairs(left, right) == pytest.approx([1 / 7, 1, 1, 0, np.nan], nan_ok=True)


def test_many_texts_at_once_give_what_each_gives_alone(index, monkeypatch):
    monkeypatch.setattr(measure, "TEXTS_AT_ONCE", 7)
    many = [" ".join(sentence) for sentence in CORPUS[:25]]
    for each in paper_measures(index):
        alone = [each.pairs([many[3]], [text])[0] for text in many]
        assert each.matrix(many)[3] == pytest.approx(alone, abs=1e-5, nan_ok=True)
        assert each.pairs([many[3]] * 25, many) == pytest.approx(alone, abs=1e-5, nan_ok=True)


def test_only_compexp_minds_word_order(index):
    scores = compare(paper_measures(index), ["old cat sat"], ["sat cat old"])
    assert scores["vectorbag"][0] == pytest.approx(1)
    slow = (
        obvious.compexp(CORPUS, text.split(), smoothing=1)
        for text in ("old cat sat", "sat cat old")
    )
    assert scores["compexp"][0] == pytest.approx(obvious.cosine(*slow), abs=1e-5)
    assert scores["compexp"][0] < 0.99


@pytest.mark.parametrize(
    ("left", "right", "vectorbag", "compexp"),
    [
        ("“The CAT sat.”", "the cat sat", 1, 1),
        ("cat", "cat", 1, 1),
        ("cat unseen", "cat unheard", 1, 1),
        ("unseen unheard", "the cat", None, None),
        ("unseen", "unseen", None, None),
        ("?!", "the cat", None, None),
        ("", "", None, None),
    ],
)
def test_stated_results_for_awkward_texts(index, left, right, vectorbag, compexp):
    described = describe_pair(index, left, right)
    listed = compare(paper_measures(index), [left], [right])
    for name, expected in ("vectorbag", vectorbag), ("compexp", compexp):
        assert described[name] == pytest.approx(expected)
        assert listed[name][0] == pytest.approx(expected or np.nan, nan_ok=True)


def test_a_text_longer_than_any_context(index):
    text = WORDS * 10
    (vector,) = CompExp(index, 2, 1, 0).vectors([" ".join(text)])
    slow = obvious.compexp(CORPUS, text)
    assert vector == pytest.approx([slow[index.words[i]] for i in range(len(vector))], rel=1e-4)


def test_the_page_and_the_list_agree(index):
    pair = "the old cat, a red dog", "rug"
    described = describe_pair(index, *pair)
    for name, (score,) in compare(paper_measures(index), pair[:1], pair[1:]).items():
        assert described[name] == pytest.approx(score, abs=1e-6)
    assert [each["word"] for each in described["right"]["positions"]] == ["_ rug", "rug _"]


def test_no_pairs_and_bad_settings(index):
    assert all(len(scores) == 0 for scores in compare(paper_measures(index), [], []).values())
    with pytest.raises(InputError, match="above 1"):
        CompExp(index, base=1)
    with pytest.raises(InputError, match="1 left texts but 2"):
        compare(paper_measures(index), ["a"], ["a", "b"])
