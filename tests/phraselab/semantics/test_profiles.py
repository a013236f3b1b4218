import json
import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from phraselab.progress import silent
from phraselab.semantics import analogies
from phraselab.semantics.profiles import WordProfiles
from phraselab.semantics.windows import count_windows
from tests.phraselab.corpus.reading import read

KINDS = [
    (["hungry", "angry", "tame"], ["dog", "cat", "horse"], ["barked", "slept"]),
    (["wooden", "square", "round"], ["table", "chair", "box"], ["broke", "burned"]),
]


@pytest.fixture(scope="module")
def text():
    draw = random.Random(0)
    sentences = [[draw.choice(words) for words in draw.choice(KINDS)] for _ in range(600)]
    sentences = [s for s in sentences if s[:2] != ["tame", "cat"]]
    return [f"The {' '.join(words)} ." for words in sentences] + ["The hungry dogs slept ."]


@pytest.fixture(scope="module")
def store(text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("profiles")
    (folder / "corpus.txt").write_text("\n".join(text))
    return read([folder / "corpus.txt"], folder / "store")


def test_counts_match_a_plain_reading(store, text):
    counts = count_windows(store, silent)
    dog, dogs, hungry = counts.row_of_word[store.words.ids(["dog", "dogs", "hungry"])]
    before = Counter(line.split()[1] for line in text if " dog" in line)
    assert dog == dogs
    assert counts.frequency[dog] == before.total()
    assert counts.phrases[hungry, dog] == before["hungry"]
    assert counts.windows["next"][dog, store.lemmas.ids(["angry"])[0]] == before["angry"]
    assert counts.windows["next"][[dog]].sum() == 2 * before.total()


def test_words_used_alike_are_close_and_unknown_ones_are_zero(store):
    dog, cat, table, unknown = WordProfiles.ensure(store).vectors(["Dogs", "cat", "table", "zzz"])
    assert dog @ dog == pytest.approx(1)
    assert dog @ cat > dog @ table + 0.3
    assert not unknown.any()


def test_an_unattested_phrase_fits_if_its_like_occur(store):
    described = WordProfiles.ensure(store).describe(["tame", "tame", "zzz"], ["cat", "box", "cat"])
    for name in ("usual nouns", "usual adjectives"):
        fitting, odd, unknown = described[name]
        assert fitting > odd + 0.3
        assert np.isnan(unknown)
    fitting, odd, unknown = described["affinity"]
    assert fitting > odd + 2
    assert np.isnan(unknown)
    for name in ("like nouns", "like adjectives", "like phrases"):
        fitting, odd, unknown = described[name]
        assert fitting > 2 * odd
        assert np.isnan(unknown)


@pytest.mark.parametrize("phrases", [0, 1, 900])
def test_analogies_are_means_over_each_words_nearest(phrases):
    draw = np.random.default_rng(0)
    vectors, pairs = draw.normal(0, 0.3, (300, 8)), draw.random((300, 300)).clip(0.8) - 0.8
    adjectives, nouns = draw.integers(0, 300, (2, phrases))
    products = vectors @ vectors.T

    def weights(count):
        kept = np.exp(8 * products) * (products >= np.sort(products)[:, [-count]])
        return kept / kept.sum(axis=1, keepdims=True)

    found = analogies.analogies(csr_array(pairs), vectors, adjectives, nouns)
    for name, expected in {
        "like nouns": pairs @ weights(100).T,
        "like adjectives": weights(50) @ pairs,
        "like phrases": weights(50) @ pairs @ weights(100).T,
    }.items():
        assert found[name] == pytest.approx(expected[adjectives, nouns], abs=1e-5)


def test_profiles_of_an_earlier_version_are_built_again(store):
    folder = WordProfiles.ensure(store).arrays.path
    manifest = json.loads((folder / "manifest.json").read_text()) | {"version": 1, "meta": {}}
    (folder / "manifest.json").write_text(json.dumps(manifest))
    assert WordProfiles.ensure(store).describe(["tame"], ["cat"])["like phrases"] > 0


@pytest.mark.parametrize("content", ["One .", "of the of the of the", "red car red car red car"])
def test_a_corpus_too_small_to_say_anything_is_harmless(tmp_path, content):
    (tmp_path / "corpus.txt").write_text(content)
    profiles = WordProfiles.ensure(read([tmp_path / "corpus.txt"], tmp_path / "store"))
    assert np.isfinite(profiles.vectors(["red", "one"])).all()
    assert not profiles.vectors(["zzz"]).any()
    assert np.isnan(profiles.describe(["red", "zzz"], ["car", "car"])["like phrases"][1])


def test_the_pool_command_draws_on_a_corpus(offline, tmp_path, text):
    (tmp_path / "corpus.txt").write_text("\n".join(text))
    offline.run("corpus", "add", "toy", tmp_path / "corpus.txt")
    rows = [
        (f"{adjective} {noun}", 20, 18 if first is second else 2)
        for first in KINDS
        for second in KINDS
        for adjective in first[0]
        for noun in second[1]
    ]
    counts = pd.DataFrame(rows, columns=["phrase", "shown", "chosen"]).set_index("phrase")
    counts.loc[["tame cat", "tame box"]] = 0
    counts.to_csv(path := tmp_path / "counts.csv")
    offline.run("phrases", "pool", path, "--corpus", "toy", "--out", tmp_path / "out.csv")
    scores = pd.read_csv(tmp_path / "out.csv", index_col=0)["score"]
    assert scores["tame cat"] > 0.7 > 0.3 > scores["tame box"]
