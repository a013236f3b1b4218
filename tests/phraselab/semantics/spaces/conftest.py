from functools import partial

import pytest

from phraselab.corpus.ingest import ingest
from phraselab.corpus.settings import IngestSettings
from phraselab.parallel import spread_over_cores
from phraselab.semantics.build import build_space
from phraselab.semantics.settings import SpaceSettings
from tests.phraselab.semantics.spaces.obvious import ObviousSpace, as_conllu, make_sentences

ALONE = partial(spread_over_cores, workers=1)
SETTINGS = SpaceSettings(nouns=27, skipped=2, dimensions=12, phrase_threshold=6, partners=50)


def store_of(sentences, folder, **settings):
    (folder / "text.conllu").write_text(as_conllu(sentences))
    reading = IngestSettings(shard_bytes=30_000, **settings)
    return ingest([folder / "text.conllu"], folder / "store", reading, spread=ALONE)


@pytest.fixture(scope="session")
def sentences():
    return make_sentences()


@pytest.fixture(scope="session")
def store(sentences, tmp_path_factory):
    return store_of(sentences, tmp_path_factory.mktemp("tiny"))


@pytest.fixture(scope="session")
def space(store):
    return build_space(store, store.folder.parent / "space", SETTINGS, spread=ALONE)


@pytest.fixture(scope="session")
def obvious(sentences):
    return ObviousSpace(sentences, SETTINGS)
