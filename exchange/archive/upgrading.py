"""Bringing an older release's archive up to date, by the migrations that update a database.

Its rows go into a scratch database that has that release's tables, which is migrated and archived
anew. This needs a process of its own, since migrations work on the default database.
"""

import os
import subprocess
import sys
from pathlib import Path

from phraselab.errors import InputError

_CHILD = """
import sys, django
django.setup()
from exchange.archive.scratch_database import main
main(*sys.argv[1:])
"""


def upgrade_archive(path: Path, name: str, folder: Path) -> Path:
    """Write the archive in today's form into the empty `folder`, and return its path."""
    target = folder / "upgraded.zip"
    scratch = {
        "PHRASELAB_HOME": str(folder / "home"),
        "DATABASE_URL": "",
        "DJANGO_SETTINGS_MODULE": "server.settings",
    }
    command = [sys.executable, "-P", "-c", _CHILD, str(path), name, str(target)]
    done = subprocess.run(command, env=os.environ | scratch, capture_output=True, text=True)
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2]
        raise InputError(cause if name in cause else f"{name} could not be upgraded ({cause}).")
    return target
