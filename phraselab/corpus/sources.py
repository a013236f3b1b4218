"""The documents inside files, folders and archives, compressed or not.

Archives are read as streams and never extracted, so no member's name or link can reach the disk.
"""

import io
import re
import shutil
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from xopen import xopen

from phraselab.errors import InputError

# Text compresses 3 to 5 times and annotated text 10 to 30 times.
EXPANSION_RATIO = 200
EXPANSION_ALLOWANCE = 256 << 20
MOST_MEMBERS = 1_000_000
DEEPEST_NESTING = 5  # a compressed member of a compressed archive in an archive is 4 deep
HEAD_BYTES = 256 << 10
_COMPRESSED = re.compile(rb"\x1f\x8b|BZh[1-9](1AY|\x17rE)|\xfd7zXZ\x00|\x28\xb5\x2f\xfd")
_NOT_CONTENT = re.compile(r"(readme|licen[cs]e|copying|contributing|changelog)(\.\w+)?", re.I)


@dataclass(frozen=True)
class Document:
    name: str
    head: bytes
    stream: IO[bytes]  # from the first byte
    named: bool  # given by the user itself, rather than found in a folder or an archive


@dataclass(frozen=True)
class CorpusFile:
    path: str
    name: str
    size: int
    named: bool


def find_sources(paths: Sequence[Path | str]) -> list[CorpusFile]:
    """The files that these paths name, looking inside folders."""
    sources = []
    for path in map(Path, paths):
        if path.is_file():
            sources.append(CorpusFile(str(path.absolute()), path.name, path.stat().st_size, True))
        elif path.is_dir():
            for file in sorted(path.rglob("*")):
                name = file.relative_to(path).as_posix()
                if file.is_file() and _is_content(name):
                    sources.append(
                        CorpusFile(str(file.absolute()), name, file.stat().st_size, False)
                    )
        else:
            raise InputError(f"There is no file or folder {path}.")
    if not sources:
        raise InputError("The corpus is empty: there are no files to read.")
    return sources


def _is_content(name: str) -> bool:
    path = PurePosixPath(name)
    hidden = any(re.match(r"\.[^.]|__MACOSX$", part) for part in path.parts)
    return not hidden and not _NOT_CONTENT.fullmatch(path.name)


class _Layer(io.RawIOBase):
    """One level of unpacking. It counts what it yields, and gives its head a second time."""

    def __init__(self, stream: IO[bytes], reader: "SourceReader") -> None:
        self.stream, self.reader, self.unread = stream, reader, b""
        self.head = self.unread = self._next(HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.unread[: len(buffer)] or self._next(len(buffer))
        self.unread = self.unread[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def _next(self, size: int) -> bytes:
        with self.reader.naming_damage():
            data = self.stream.read(size)
        self.reader.spend(len(data))
        return data


class SourceReader:
    """Reads one file's documents in order. Each must be read before the next is asked for."""

    def __init__(self, source: CorpusFile) -> None:
        self.source = source
        self.bytes_left = EXPANSION_ALLOWANCE + EXPANSION_RATIO * source.size
        self.members = 0
        self.file: IO[bytes] | None = None

    def documents(self) -> Iterator[Document]:
        with self.naming_damage(), Path(self.source.path).open("rb") as self.file:
            yield from self._open(self.file, self.source.name, self.source.named, depth=0)

    def bytes_read(self) -> int:
        return self.file.tell() if self.file and not self.file.closed else 0

    def spend(self, size: int) -> None:
        self.bytes_left -= size
        if self.bytes_left < 0 or self.members > MOST_MEMBERS:
            raise InputError(
                f"{self.source.name} expands to more than {EXPANSION_RATIO} times its size or "
                f"{MOST_MEMBERS:,} files. If it really is a corpus, unpack it and add the files."
            )

    @contextmanager
    def naming_damage(self) -> Iterator[None]:
        try:
            yield
        except (InputError, MemoryError):
            raise
        except PermissionError:
            raise InputError(f"There is no permission to read {self.source.name}.") from None
        except Exception as error:  # each decompressor has error classes of its own
            raise InputError(f"{self.source.name} is damaged or cut short ({error}).") from None

    def _open(self, raw: IO[bytes], name: str, named: bool, depth: int) -> Iterator[Document]:
        if depth > DEEPEST_NESTING:
            raise InputError(f"{self.source.name} has archives nested too deeply. Unpack it first.")
        layer = _Layer(raw, self)
        stream = io.BufferedReader(layer, 1 << 20)
        if _COMPRESSED.match(layer.head):
            with xopen(stream, "rb", threads=0) as inner:
                yield from self._open(inner, name, named, depth + 1)
        elif layer.head.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _is_office(layer.head):
            yield from self._members(self._zip(raw if depth == 0 else stream), name, depth)
        elif layer.head[257:263] in (b"ustar\x00", b"ustar "):
            yield from self._members(self._tar(stream), name, depth)
        else:
            yield Document(name, layer.head, stream, named)

    def _members(
        self, members: Iterator[tuple[str, IO[bytes] | None]], archive: str, depth: int
    ) -> Iterator[Document]:
        for name, stream in members:
            self.members += 1
            self.spend(0)
            if stream and _is_content(name):
                yield from self._open(stream, f"{archive}/{name}", False, depth + 1)

    def _zip(self, stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
        with tempfile.TemporaryFile() as copy:
            if not stream.seekable():  # a zip's directory is at its end
                shutil.copyfileobj(stream, copy)
                stream = copy
            with zipfile.ZipFile(stream) as archive:
                for member in sorted(archive.infolist(), key=lambda m: m.filename.split("/")):
                    if member.flag_bits & 1:
                        raise InputError(f"{self.source.name} is protected by a password.")
                    if not member.is_dir() and not stat.S_ISLNK(member.external_attr >> 16):
                        with archive.open(member) as content:
                            yield member.filename, content

    @staticmethod
    def _tar(stream: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
        with tarfile.open(fileobj=stream, mode="r|", bufsize=1 << 16) as archive:
            for member in archive:
                yield member.name, archive.extractfile(member) if member.isfile() else None


def _is_office(head: bytes) -> bool:
    """Word, Excel, OpenDocument and EPUB files are zips too, but of markup."""
    return any(mark in head for mark in (b"[Content_Types].xml", b"_rels/.rels", b"mimetypeappl"))
