import pytest

from tests.phraselab.corpus.reading import read


@pytest.fixture
def stored(tmp_path):
    """Stores one file, given as text or bytes."""

    def store(content, name="corpus.txt", **settings):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read([path], tmp_path / "store", **settings)

    return store
