import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile

import pytest

from phraselab.corpus import sources
from phraselab.errors import InputError
from tests.phraselab.corpus.reading import read, texts

FIRST, SECOND = b"The dog ran.", b"A cat sat."
BOTH = ["The dog ran .", "A cat sat ."]


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members, links=()):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for target in links:
            link = tarfile.TarInfo("link.txt")
            link.type, link.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(link)
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


MEMBERS = {"./c/a.txt": FIRST, "c/b.txt.gz": gzip.compress(SECOND), "c/README.md": b"Not this."}
PACKED = {
    "gz": gzip.compress(FIRST + b"\n") + gzip.compress(SECOND),
    "xz": lzma.compress(FIRST + b"\n" + SECOND),
    "bz2": bz2.compress(FIRST + b"\n" + SECOND),
    "zip": zipped(MEMBERS | {"__MACOSX/c/._a.txt": b"\0\1"}),
    "tar": tarred(MEMBERS),
    "tar.gz": gzip.compress(tarred(MEMBERS)),
    "zip in tar.xz": lzma.compress(tarred({"inner.zip": zipped(MEMBERS)})),
}


@pytest.mark.parametrize("kind", PACKED)
def test_containers_are_recognised_by_content(stored, kind):
    assert texts(stored(PACKED[kind], name="upload")) == BOTH


def test_a_folder_is_read_in_name_order_and_its_binaries_are_reported(tmp_path):
    (folder := tmp_path / "texts" / "inner").mkdir(parents=True)
    for name, content in {"b": SECOND, "a": FIRST, "c.pdf": b"%PDF-1.4 text", ".x": FIRST}.items():
        (folder / name).write_bytes(content)
    store = read([folder.parent], tmp_path / "store")
    assert texts(store) == BOTH
    assert "inner/c.pdf is a binary file" in store.arrays.meta["notes"][0]


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_members_never_reach_the_disk(stored, tmp_path, pack):
    store = stored(pack({"../a.txt": FIRST, str(tmp_path / "b.txt"): SECOND}), name="archive")
    assert sorted(texts(store)) == sorted(BOTH)
    assert {path.name for path in tmp_path.iterdir()} == {"archive", "store"}
    assert not (tmp_path.parent / "a.txt").exists()


def test_links_in_archives_are_not_followed(stored, tmp_path):
    (secret := tmp_path / "secret.txt").write_bytes(SECOND)
    assert texts(stored(tarred({"a.txt": FIRST}, links=[secret]))) == BOTH[:1]


@pytest.mark.parametrize(
    "pack", [lzma.compress, lambda text: zipped({"a.gz": gzip.compress(text)})]
)
def test_expansion_is_limited(stored, monkeypatch, tmp_path, pack):
    monkeypatch.setattr(sources, "EXPANSION_ALLOWANCE", 1 << 20)
    with pytest.raises(InputError, match="expands to more than"):
        stored(pack(b"a a a\n" * 1_000_000))
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]


def nested(depth):
    return gzip.compress(nested(depth - 1)) if depth else FIRST


BAD = {
    "nothing": (b"", "is empty"),
    "white space": (b" \n\n\t\n", "is empty"),
    "punctuation": (b"... --- ...", "is empty"),
    "empty archive": (zipped({}), "is empty"),
    "random bytes": (random.Random(0).randbytes(5000), "is a binary file"),
    "zeros": (bytes(5000), "is a binary file"),
    "Word": (zipped({"[Content_Types].xml": b"<Types/>"}), "is a binary file"),
    "archive of binaries": (zipped({"a.bin": bytes(range(256))}), "a.bin is a binary file"),
    "short xz": (PACKED["xz"][:-20], "damaged or cut short"),
    "short zip": (PACKED["zip"][:-30], "damaged or cut short"),
    "short tar": (tarred({"a.txt": FIRST * 500})[:2000], "damaged or cut short"),
    "nested": (nested(9), "nested too deeply"),
}


@pytest.mark.parametrize("kind", BAD)
def test_bad_input_names_its_cause_and_leaves_nothing(stored, tmp_path, kind):
    content, cause = BAD[kind]
    with pytest.raises(InputError, match=cause):
        stored(content)
    assert [path.name for path in tmp_path.iterdir()] == ["corpus.txt"]
