"""Saving the seconds that each process of an `Installation` spends on imports.

Commands and servers are forked from a process that has imported the libraries, and `serve` forks
its services. Under the mark `cold` they start afresh, as they do for users.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest.mock import patch

from harness.installation import Installation

_PRELOADED = multiprocessing.get_context("forkserver")
_PRELOADED.set_forkserver_preload(
    [
        __name__,
        *("django.db.models", "django.db.migrations", "django.forms", "django.test", "click"),
        *("celery.worker", "kombu.transport.sqlalchemy", "chardet", "filelock", "tqdm", "jinja2"),
        *("httpx", "requests", "jwt", "markdown_it", "yaml", "pyarrow.csv", "pyarrow.parquet"),
        *("phraselab.stats.forced_choice", "phraselab.stats.pooling.scores"),
        *("phraselab.corpus.ingest", "phraselab.semantics.build", "phraselab.stats.rank_two"),
    ]
)


class Shortcuts:
    """Stands in for two methods of `Installation`."""

    def __init__(self):
        self.cold = False
        self.attempt, self.spawn = Installation.attempt, Installation.spawn

    def install(self, monkeypatch):
        monkeypatch.setattr(Installation, "attempt", lambda *a, **k: self._attempt(*a, **k))
        monkeypatch.setattr(Installation, "spawn", lambda *given: self._spawn(*given))

    def _spawn(self, site, *arguments):
        if self.cold:
            return self.spawn(site, *arguments)
        return Forked(_PRELOADED, site.command(*arguments), env=site.env, outputs=[site.log] * 2)

    def _attempt(self, site, *arguments, cwd=None, **options):
        if self.cold or options:
            return self.attempt(site, *arguments, cwd=cwd, **options)
        command = site.command(*arguments)
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, name) for name in ("stdout", "stderr")]
            code = Forked(_PRELOADED, command, env=site.env, cwd=cwd, outputs=outputs).wait()
            return subprocess.CompletedProcess(command, code, *map(Path.read_text, outputs))


class Forked:
    """As much of `subprocess.Popen` as the tests and the supervisor use, for a command of ours."""

    def __init__(self, context, command, *, env, cwd=None, outputs=(), **_):
        words = command[command.index("server") + 1 :]
        self.child = context.Process(target=_run, args=(words, env, cwd, outputs))
        self.child.start()
        self.pid, self.terminate, self.kill = self.child.pid, self.child.terminate, self.child.kill

    def poll(self):
        return self.child.exitcode

    def wait(self, timeout=None):
        self.child.join(timeout)
        return self.poll()

    communicate = wait


def _run(words, env, cwd, outputs):
    from common.orphans import end_with_parent

    os.setpgid(0, 0)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.environ.clear()
    os.environ.update(env)
    if os.environ.pop("PHRASELAB_SUPERVISED", None):
        end_with_parent(os.getppid())
    os.chdir(cwd or ".")
    for descriptor, path in enumerate(outputs, 1):
        os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND), descriptor)
    sys.argv, tempfile.tempdir = ["phraselab", *words], None
    if words[0] == "serve":
        patch("server.supervisor.subprocess", Popen=_fork_service, TimeoutExpired=()).start()
    runpy.run_module("server", run_name="__main__")


def _fork_service(command, **options):
    from django.db import connections

    connections.close_all()
    return Forked(multiprocessing.get_context("fork"), command, **options)
