import json
from collections import Counter
from functools import partial

import numpy as np
import pytest

from phraselab.corpus import merge, pieces
from phraselab.corpus.ingest import ingest
from phraselab.corpus.settings import IngestSettings
from phraselab.corpus.store import TokenStore
from phraselab.corpus.tags import Tag
from phraselab.errors import InputError
from phraselab.parallel import spread_over_cores
from phraselab.storage import ArrayFolder, writing
from tests.phraselab.corpus.reading import one_worker, read, tagged

SMALL_SHARDS = IngestSettings(shard_bytes=20_000)


@pytest.fixture(scope="module")
def files(corpus_text, tmp_path_factory):
    """One file of several shards between two small ones."""
    folder, text = tmp_path_factory.mktemp("files"), corpus_text.read_text(encoding="utf-8")
    for name, part in {"a": text[:5000], "b": text[5000:150_000], "c": text[-5000:]}.items():
        (folder / name).write_text(part, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def store(files, tmp_path_factory):
    return ingest([files], tmp_path_factory.mktemp("store"), SMALL_SHARDS, spread=one_worker)


def contents(store):
    return {path.name: path.read_bytes() for path in store.folder.iterdir()}


def test_counts_match_the_running_text(store):
    tokens = [token for sentence in tagged(store) for token in sentence]
    lemmas = zip(store.lemmas.strings.to_pylist(), store.lemmas.tags, strict=True)
    assert store.tokens == len(tokens) == store.readings.counts.sum()
    for vocabulary, keys, expected in (
        (store.forms, store.forms.strings.to_pylist(), [t[0] for t in tokens]),
        (store.words, store.words.strings.to_pylist(), [t[0].lower() for t in tokens]),
        (store.lemmas, [(text, Tag(tag).name) for text, tag in lemmas], [t[1:] for t in tokens]),
    ):
        assert dict(zip(keys, vocabulary.counts, strict=True)) == Counter(expected)
        assert (np.diff(vocabulary.counts) <= 0).all()
    assert store.words.ids(["the", "no-such-word"]).tolist() == [0, -1]


def test_any_number_of_workers_gives_the_same_bytes(store, files, tmp_path, monkeypatch):
    monkeypatch.setattr(merge, "PIECES_AT_ONCE", 2)
    spread = partial(spread_over_cores, workers=3)
    assert contents(ingest([files], tmp_path / "s", SMALL_SHARDS, spread=spread)) == contents(store)


def test_shard_size_does_not_change_the_text(store, files, tmp_path):
    whole = read([files], tmp_path / "store")
    assert whole.shard_count == 1 < store.shard_count
    assert tagged(whole) == tagged(store)


def test_an_interrupted_run_goes_on_where_it_stopped(store, files, tmp_path, monkeypatch):
    read_tokens, calls = pieces.read_tokens, []

    def stopping_once(*arguments):
        calls.append(None)
        if len(calls) == 5:
            raise KeyboardInterrupt
        return read_tokens(*arguments)

    monkeypatch.setattr(pieces, "read_tokens", stopping_once)
    run = partial(ingest, [files], tmp_path / "store", SMALL_SHARDS, spread=one_worker)
    with pytest.raises(KeyboardInterrupt):
        run()
    assert not (tmp_path / "store").exists()
    assert contents(run()) == contents(store)
    assert len(calls) == store.shard_count + 1
    assert [path.name for path in tmp_path.iterdir()] == ["store"]


def test_a_folder_of_other_files_is_never_replaced(files):
    with pytest.raises(InputError, match="already holds other files"):
        read([files / "a"], files)
    assert (files / "b").exists()


def test_a_failed_write_keeps_the_old_folder(tmp_path):
    with writing(tmp_path / "f", "thing", 1, {"n": 1}) as writer:
        writer.strings("words", ["é", "", "b"])
        writer.strings("none", [])
    with pytest.raises(ValueError, match="pickle"), writing(tmp_path / "f", "thing", 1) as writer:
        writer.array("objects", np.array([{}]))
    folder = ArrayFolder.open(tmp_path / "f", "thing", 1)
    assert (folder.meta, folder.strings("words").to_pylist()) == ({"n": 1}, ["é", "", "b"])
    assert len(folder.strings("none")) == 0
    assert [path.name for path in tmp_path.iterdir()] == ["f"]


def test_a_newer_or_missing_store_is_refused(tmp_path):
    with pytest.raises(InputError, match="no corpus"):
        TokenStore.open(tmp_path)
    (tmp_path / "manifest.json").write_text(json.dumps({"kind": "corpus", "version": 99}))
    with pytest.raises(InputError, match="newer Phraselab"):
        TokenStore.open(tmp_path)
