import gzip

import numpy as np
import pandas as pd
import pytest

from phraselab.errors import InputError
from phraselab.progress import silent
from phraselab.semantics.measures import PREDICTORS
from phraselab.semantics.predictors import score_phrases
from phraselab.semantics.vector_files import read_vectors
from phraselab.semantics.word2vec import export_space, import_space
from tests.phraselab.semantics.spaces.conftest import SETTINGS

GLOVE = "Adak 0 0 1\nadak 1 0 0\nadal 0 1 1\nnoak 1 1 0\nnoal 0 1 0\nnull 3 0 4\nnoam 0 0 0\n"


@pytest.mark.parametrize("name", ["space.txt", "space.txt.gz"])
def test_a_round_trip_keeps_everything_but_mult(space, store, tmp_path, name):
    assert export_space(space, tmp_path / name) == len(space.vectors)
    imported = import_space(store, tmp_path / name, tmp_path / "space", SETTINGS)
    before, after = (
        score_phrases(s, store, ["adak nobl", "adbl noaks"]) for s in (space, imported)
    )
    kept = [predictor for predictor in PREDICTORS if not predictor.endswith("mult")]
    pd.testing.assert_frame_equal(before[kept], after[kept], atol=1e-4)
    assert after.filter(like="mult").isna().all(axis=None)
    assert (
        after.notes[0] == "No mult: it needs the unreduced counts, which an imported space lacks."
    )


def test_the_export_is_word2vec_text(space, tmp_path):
    export_space(space, tmp_path / "space.txt")
    head, *lines = (line.split(" ") for line in (tmp_path / "space.txt").read_text().splitlines())
    assert head == [str(len(lines)), "12"]
    rows = {key: np.array(numbers, float) for key, *numbers in lines}
    assert {"adak-j", "noak-n", "adak-j_noak-n"} < set(rows)
    row = space.rows["noun"]["noak"]
    np.testing.assert_allclose(rows["noak-n"], space.vectors[row] * space.lengths[row], rtol=1e-6)


@pytest.mark.parametrize(
    "content",
    [
        GLOVE.encode(),
        ("\ufeff7 3\n" + GLOVE).replace("\n", " \r\n\r\n").encode(),
        GLOVE.replace(" ", "\t").encode(),
        gzip.compress(GLOVE.encode()),
    ],
)
def test_untagged_files_as_people_have_them(store, tmp_path, content):
    (tmp_path / "upload").write_bytes(content)
    space = import_space(store, tmp_path / "upload", tmp_path / "space")
    table = score_phrases(space, store, ["adak noak", "adak null", "noal noak", "adak noam"])
    expected = [np.sqrt(0.58 + 0.42 * c) for c in (0.5**0.5, 0.6, 0.5**0.5)]
    assert table.vlength_add[:3].tolist() == pytest.approx(expected)
    assert "No lf: it is learnt from phrase rows" in table.notes[0]
    assert table.notes[3] == "'noam' has no vector in the imported file."
    assert table.noun_family[3] > 0


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not in word2vec's text format"),
        (b"2 3\nadak \xcd\xcc\x8c\x3f\xff\xfe", "binary"),
        (b"9 3\n" + GLOVE.encode(), "promises 9 vectors but holds 7"),
        (b"999999999 300\nadak 1 2\n", "more than"),
        (GLOVE.encode() + b"short 1 2\n", "line 8: expected a word and 3 numbers"),
        (GLOVE.encode() + b"alone\n", "line 8"),
        (GLOVE.encode() + b"bad 1 nan 2\n", "line 8"),
        (b"other 1 2\nwords 2 1\n", "0 of the corpus's adjectives"),
        (gzip.compress(GLOVE.encode())[:-12], "cannot be read"),
        (gzip.compress(b"x" * 10**6), "too long"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_refused_by_cause(store, tmp_path, content, message):
    (tmp_path / "upload").write_bytes(content)
    with pytest.raises(InputError, match=message):
        import_space(store, tmp_path / "upload", tmp_path / "space")
    assert not (tmp_path / "space").exists()


@pytest.mark.parametrize("odd", [b"at home", b"", "très é".encode()[-2:-1], "ab月".encode()[:-1]])
@pytest.mark.parametrize("header", [b"", b"3 2\n"])
def test_a_key_that_no_word_can_match_is_skipped(tmp_path, odd, header):
    (path := tmp_path / "v").write_bytes(header + "café 1 2\n".encode() + odd + b" 3 4\ntea 5 6\n")
    index, vectors, notes = read_vectors(path, "v", silent)
    assert {key: vectors[row].tolist() for key, row in index.items()} == {
        "café": [1, 2],
        "tea": [5, 6],
    }
    assert notes[0].startswith("Skipped 1 of 3 keys")


def test_vectors_in_another_encoding(tmp_path):
    (path := tmp_path / "v").write_bytes("crème 1 2\nbrûlée 3 4\n".encode("mac-roman"))
    index, _, notes = read_vectors(path, "v", silent, "mac-roman")
    assert list(index) == ["crème", "brûlée"]
    assert "“crème”" in notes[0]
