"""Whether jobs are being run. Each part proves itself by touching a file in the data folder.

The scheduler touches one as it goes round and another when the broker takes a message. A worker
touches its queue's when a message reaches it, and at each heartbeat of a job.
"""

import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

ABSENT_SECONDS = 12
# Each part, and what to say without it. One that is missing silences those after it.
PARTS = {
    "scheduler": "No worker is running, because the scheduler has stopped.",
    "broker": "No worker is running, because the message broker ({broker}) cannot be reached.",
    "worker": "No worker is running.",
    "refits": "The worker that updates results has stopped.",
}


def _marker(part: str) -> Path:
    return settings.PHRASELAB_HOME / "run" / f"{part}.alive"


def announce(part: str) -> None:
    """Record that one of `PARTS` works."""
    with suppress(OSError):  # a full disk is reported by itself
        _marker(part).touch()


def absence() -> str:
    """Why jobs are not being run, or nothing if they are."""
    for part, sentence in PARTS.items():
        marker = _marker(part)
        if not marker.exists() or time.time() - marker.stat().st_mtime > ABSENT_SECONDS:
            return sentence.format(broker="Redis" if settings.REDIS_URL else "in the data folder")
    return ""


def workers_present() -> bool:
    """Whether a job that is queued now will be run."""
    return not absence()
