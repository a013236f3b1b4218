"""Two savings on the seconds that each command of an `Installation` spends before it does anything.

Commands are forked from a process that has imported the large libraries, and a new SQLite home
starts with a copy of a migrated database. The mark `cold` turns both off for a test.
"""

import multiprocessing
import os
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from harness.installation import Installation

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        *("django.db.models", "django.db.migrations", "django.forms", "django.template", "celery"),
        *("pandas", "pyarrow.csv", "numba", "scipy.stats", "scipy.sparse.linalg", "sqlalchemy"),
    ]
)


class Shortcuts:
    """Stands in for two methods of `Installation`."""

    def __init__(self, folder):
        self.folder, self.cold = folder, False
        self.command, self.attempt = Installation.command, Installation.attempt

    def install(self, monkeypatch):
        monkeypatch.setattr(Installation, "command", lambda *given: self._command(*given))
        monkeypatch.setattr(Installation, "attempt", lambda *a, **k: self._attempt(*a, **k))

    def _command(self, site, *arguments):
        database = site.home / "phraselab.sqlite3"
        wanted = not (self.cold or "DATABASE_URL" in site.env or arguments[:1] == ("restore",))
        if wanted and not database.exists():
            site.home.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copy(self._migrated(), database)
        return self.command(site, *arguments)

    def _migrated(self):
        database = self.folder / "phraselab.sqlite3"
        if not database.exists():
            site = Installation(self.folder, DATABASE_URL="", REDIS_URL="")
            subprocess.run(self.command(site, "study", "list"), env=site.env, check=True)
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return database

    def _attempt(self, site, *arguments, cwd=None, **options):
        if self.cold or options:
            return self.attempt(site, *arguments, cwd=cwd, **options)
        command = site.command(*arguments)
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, name) for name in ("stdout", "stderr")]
            child = _FORKS.Process(target=_run, args=(command, site.env, cwd, outputs))
            child.start()
            child.join()
            return subprocess.CompletedProcess(
                command, child.exitcode, *map(Path.read_text, outputs)
            )


def _run(command, env, cwd, outputs):
    os.environ.clear()
    os.environ.update(env)
    os.chdir(cwd or ".")
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv, tempfile.tempdir = command[2:], None
    runpy.run_module("server", run_name="__main__")
