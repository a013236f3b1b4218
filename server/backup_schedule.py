"""A backup every day, of which the latest few are kept. PHRASELAB_BACKUPS turns it on."""

import time
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils import timezone

from jobs.calls import Call
from jobs.queue import enqueue, latest
from jobs.run import Run
from server.backup import back_up

EVERY = timedelta(days=1)
AFTER_A_FAILURE = timedelta(hours=1)
_KEY = "backup"
_NAME = "phraselab-%Y%m%dT%H%M%SZ.zip"
_OURS = f"phraselab-{'[0-9]' * 8}T{'[0-9]' * 6}Z.zip"


def request_if_due() -> None:
    """Queue a backup if the folder has none from the last day. The scheduler calls this."""
    if not settings.PHRASELAB_BACKUPS:
        return
    made, tried = _scheduled_backups(), latest(_KEY)
    if made and time.time() - made[-1].stat().st_mtime < EVERY.total_seconds():
        return
    if not (tried and tried.error and timezone.now() - tried.created_at < AFTER_A_FAILURE):
        enqueue(Call(back_up_and_rotate), title="Backing up", key=_KEY)


def back_up_and_rotate(run: Run) -> dict[str, Any]:
    """Write a backup, and only then remove the oldest. Other files in the folder are left alone."""
    if not settings.PHRASELAB_BACKUPS:  # this job was restored from the backup that it wrote
        return {}
    folder = Path(settings.PHRASELAB_BACKUPS)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    summary = back_up(path=folder / timezone.now().strftime(_NAME), progress=run.progress)
    for old in _scheduled_backups()[: -max(settings.PHRASELAB_BACKUPS_KEPT, 1)]:
        old.unlink()
    return summary


def _scheduled_backups() -> list[Path]:
    return sorted(Path(settings.PHRASELAB_BACKUPS).glob(_OURS))
