"""Whether anything is there to run jobs. Each such process keeps touching a file in the home."""

import threading
import time
from pathlib import Path

from django.conf import settings

TOUCH_SECONDS = 2
ABSENT_SECONDS = 12


def _marker(role: str) -> Path:
    return settings.PHRASELAB_HOME / "run" / f"{role}.alive"


def announce_forever(role: str) -> None:
    def announce() -> None:
        while True:
            _marker(role).touch()
            time.sleep(TOUCH_SECONDS)

    threading.Thread(target=announce, daemon=True).start()


def workers_present() -> bool:
    return all(
        marker.exists() and time.time() - marker.stat().st_mtime < ABSENT_SECONDS
        for marker in map(_marker, ("worker", "scheduler"))
    )
