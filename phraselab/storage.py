"""Folders of arrays: written atomically, versioned, memory-mapped and free of pickles."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from phraselab.errors import InputError
from phraselab.nesting import check_nesting

MANIFEST = "manifest.json"


class FolderWriter:
    """Fills a folder that `writing` will put in place. `meta` takes JSON values."""

    def __init__(self, path: Path, meta: Mapping[str, Any]) -> None:
        self.path = path
        self.meta = dict(meta)

    def array(self, name: str, values: np.ndarray) -> None:
        np.save(self.path / f"{name}.npy", values, allow_pickle=False)

    def strings(self, name: str, values: Any) -> None:
        """Stores a list or Arrow array of strings as UTF-8 bytes and their offsets."""
        strings = pa.concat_arrays([pa.array(values, pa.large_string())])
        offsets = np.frombuffer(strings.buffers()[1], np.int64, len(strings) + 1)
        self.array(f"{name}.offsets", offsets)
        self.array(f"{name}.utf8", np.frombuffer(strings.buffers()[2], np.uint8, offsets[-1]))


@contextmanager
def writing(
    folder: Path | str,
    kind: str,
    version: int,
    meta: Mapping[str, Any] | None = None,
    *,
    durable: bool = True,
) -> Iterator[FolderWriter]:
    """Writes beside `folder`, then takes its place, so that nobody sees a half-written one.

    Scratch work that can be made again passes `durable=False` and does not wait for the disk.
    """
    folder = Path(folder)
    if not _replaceable(folder, kind):
        raise InputError(f"{folder} already holds other files. Choose an empty folder.")
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(prefix=f".{folder.name}.writing-", dir=folder.parent))
    try:
        writer = FolderWriter(scratch / "new", meta or {})
        writer.path.mkdir()
        yield writer
        manifest = {"kind": kind, "version": version, "meta": writer.meta}
        (writer.path / MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        if durable:
            _flush(writer.path)
        if folder.exists():
            folder.rename(scratch / "old")
        writer.path.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def remove_unfinished(folder: Path) -> None:
    """Deletes what killed writers of `folder` left beside it. No writer may be running."""
    for scratch in folder.parent.glob(f".{folder.name}.writing-*"):
        shutil.rmtree(scratch, ignore_errors=True)


def is_written(folder: Path | str) -> bool:
    """Whether a folder of arrays has been written to the end."""
    return (Path(folder) / MANIFEST).is_file()


def _manifest(folder: Path) -> dict[str, Any]:
    return json.loads(check_nesting((folder / MANIFEST).read_bytes())) if is_written(folder) else {}


def _replaceable(folder: Path, kind: str) -> bool:
    return not folder.exists() or not any(folder.iterdir()) or _manifest(folder).get("kind") == kind


def _flush(folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


@dataclass(frozen=True)
class ArrayFolder:
    """A folder made by `writing`. Its arrays are read-only views of the files."""

    path: Path
    version: int
    meta: dict[str, Any]

    @classmethod
    def open(cls, folder: Path | str, kind: str, newest_version: int) -> "ArrayFolder":
        folder = Path(folder)
        manifest = _manifest(folder)
        if manifest.get("kind") != kind:
            raise InputError(f"There is no {kind} in {folder}.")
        if manifest["version"] > newest_version:
            raise InputError(f"This {kind} was written by a newer Phraselab. Upgrade to open it.")
        return cls(folder, manifest["version"], manifest["meta"])

    def has(self, name: str) -> bool:
        return any((self.path / f"{name}{end}").is_file() for end in (".npy", ".utf8.npy"))

    def array(self, name: str) -> np.ndarray:
        return np.asarray(np.load(self.path / f"{name}.npy", mmap_mode="r", allow_pickle=False))

    def strings(self, name: str) -> pa.LargeStringArray:
        """A memory-mapped Arrow array; `.to_pylist()` makes it a list."""
        offsets, utf8 = self.array(f"{name}.offsets"), self.array(f"{name}.utf8")
        return pa.LargeStringArray.from_buffers(
            len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(utf8)
        )
