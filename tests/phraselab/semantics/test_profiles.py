import random
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from phraselab.progress import silent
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


@pytest.mark.parametrize("content", ["One .", "of the of the of the", "red car red car red car"])
def test_a_corpus_too_small_to_say_anything_is_harmless(tmp_path, content):
    (tmp_path / "corpus.txt").write_text(content)
    profiles = WordProfiles.ensure(read([tmp_path / "corpus.txt"], tmp_path / "store"))
    assert np.isfinite(profiles.vectors(["red", "one"])).all()
    assert not profiles.vectors(["zzz"]).any()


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
