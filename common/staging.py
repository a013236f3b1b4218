"""Uploaded files, kept between a preview and its confirmation or until a job has read them."""

import re
import secrets
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile

from phraselab.errors import InputError

KEPT_SECONDS = 6 * 3600


@dataclass(frozen=True)
class Staged:
    """An uploaded file that waits on disk until it is confirmed and stored."""

    token: str  # starts with its owner's id, so nobody else can name it

    @property
    def folder(self) -> Path:
        return _root() / self.token

    @property
    def path(self) -> Path:
        return self.folder / "content"

    @property
    def name(self) -> str:
        try:
            return (self.folder / "name").read_text(encoding="utf-8")
        except FileNotFoundError:
            raise InputError("That upload is no longer here. Choose the file again.") from None

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _root() -> Path:
    return settings.PHRASELAB_HOME / "staged"


def stage(upload: UploadedFile, *, user_id: int | None) -> Staged:
    """Keep an uploaded file, so that a later request or a job can read it."""
    purge()
    staged = Staged(f"{user_id}-{secrets.token_hex(16)}")
    staged.folder.mkdir(parents=True, mode=0o700)
    with staged.path.open("wb") as file:
        file.writelines(upload.chunks())
    (staged.folder / "name").write_text(upload.name or "The file", encoding="utf-8")
    return staged


def scratch() -> TemporaryDirectory:
    """A temporary folder for personal data. If its process is killed, `purge` removes it."""
    _root().mkdir(parents=True, exist_ok=True)
    return TemporaryDirectory(dir=_root())


def find_staged(token: str, *, user_id: int | None) -> Staged | None:
    """The staged file with this token, if it still exists and is this user's."""
    if re.fullmatch(rf"{user_id}-[0-9a-f]{{32}}", token) and Staged(token).path.exists():
        return Staged(token)
    return None


def purge() -> None:
    """Remove uploads that nobody confirmed: they may hold personal data."""
    for folder in _root().glob("*"):
        try:
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)
        except FileNotFoundError:
            continue


def discard_upload(*, token: str, **others: object) -> None:
    """The `undo` of a job whose argument `token` names a staged file."""
    Staged(token).discard()
