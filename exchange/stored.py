"""Exports and archives that wait on the server to be downloaded."""

import re
import secrets
import shutil
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from django.utils import timezone

from experiments.models import Study
from modeling import freshness

ARCHIVE = "archive"
KINDS = {
    "csv": "CSV",
    "xlsx": "Excel (xlsx)",
    "parquet": "Parquet",
    "jsonl": "JSON Lines",
    ARCHIVE: "Archive",
}
PACKAGE_FORMATS = [kind for kind in KINDS if kind != ARCHIVE]
KEPT = 3  # of each kind

_STAMP = ".stamp"
_NAME = re.compile(rf"\d{{8}}-\d{{6}}-[0-9a-f]{{4}}-({'|'.join(KINDS)})\.zip")


@dataclass(frozen=True)
class PreparedDownload:
    path: Path
    size: int
    created_at: datetime

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def kind(self) -> str:
        return self.path.stem.rpartition("-")[2]

    @property
    def label(self) -> str:
        return KINDS[self.kind]

    @property
    def stamp(self) -> str:
        """The `study_stamp` when it was made; empty if that is not known."""
        try:
            return self.path.with_suffix(_STAMP).read_text()
        except FileNotFoundError:
            return ""


def study_stamp(study: Study) -> str:
    """A value that changes with the study's answers, items, settings and state."""
    return f"{freshness.stamp(study)}:{study.state}:{study.settings_versions.count()}"


def _folder(study: Study) -> Path:
    return study.folder / "exports"  # judgments.erasure removes it


def find_stored(study: Study, name: str) -> PreparedDownload | None:
    """The study's prepared download of this name, if there is one."""
    if not _NAME.fullmatch(name):
        return None
    path = _folder(study) / name
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return PreparedDownload(path, status.st_size, datetime.fromtimestamp(status.st_mtime, UTC))


def stored_files(study: Study) -> list[PreparedDownload]:
    """The study's prepared downloads, newest first."""
    found = (find_stored(study, path.name) for path in _folder(study).glob("*.zip"))
    return sorted(filter(None, found), key=lambda file: file.created_at, reverse=True)


def store(study: Study, finished: Path, kind: str, stamp: str) -> Path:
    """Move a finished file in among the study's downloads. `stamp` is its `study_stamp`."""
    _folder(study).mkdir(parents=True, exist_ok=True)
    name = f"{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}-{kind}.zip"
    (_folder(study) / name).with_suffix(_STAMP).write_text(stamp)
    path = Path(shutil.move(finished, _folder(study) / name))
    for old in [file for file in stored_files(study) if file.kind == kind][KEPT:]:
        old.path.unlink(missing_ok=True)
        old.path.with_suffix(_STAMP).unlink(missing_ok=True)
    return path
