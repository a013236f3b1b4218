"""A real installation: its own home and database, driven through the `phraselab` command."""

import json
import os
import re
import subprocess
import sys
import uuid
from contextlib import ExitStack
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from harness.servers import Redis, free_port, wait_for

PASSWORD = "correct horse battery"
_HTTP = httpx.Client(headers={"Connection": "close"})  # making one takes 25 ms


class Installation:
    """On the configuration that the environment names, unless `env` says otherwise."""

    def __init__(self, home, **env):
        self.home, self.port, self.process = home, free_port(), None
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = home.with_name(f"{home.name}.log")
        self.cleanup = ExitStack()
        self.env = os.environ | {
            "PHRASELAB_HOME": str(home),
            "DJANGO_SETTINGS_MODULE": "server.settings",
            **env,
        }
        self.env.pop("DJANGO_ALLOW_ASYNC_UNSAFE", None)
        if "DATABASE_URL" not in env and os.environ.get("DATABASE_URL"):
            self.env["DATABASE_URL"] = self._new_database(os.environ["DATABASE_URL"])
        if "REDIS_URL" not in env and os.environ.get("REDIS_URL"):
            # Installations side by side would take each other's messages from one broker.
            self.env["REDIS_URL"] = self.cleanup.enter_context(Redis()).url

    def _new_database(self, url):
        name = f"test_{uuid.uuid4().hex}"
        admin = self.cleanup.enter_context(psycopg.connect(url, autocommit=True))
        admin.execute(f"CREATE DATABASE {name}")
        self.cleanup.callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        return urlsplit(url)._replace(path=f"/{name}").geturl()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self.cleanup.close()

    def command(self, *arguments):
        return [sys.executable, "-m", "server", *map(str, arguments)]

    def attempt(self, *arguments, **options):
        return subprocess.run(
            self.command(*arguments), env=self.env, capture_output=True, text=True, **options
        )

    def run(self, *arguments):
        """The JSON result of a command that must succeed."""
        done = self.attempt(*arguments, "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def python(self, code):
        """Run code against this installation's database and return what it prints."""
        done = self.attempt("shell", "--no-imports", "-c", code)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *, demo=False, web_only=False):
        words = ["web"] if web_only else ["serve"] if demo else ["serve", "--no-demo"]
        return self.serve(*words)

    def serve(self, *words):
        """Start the command that `words` name on this installation's port, and wait for it."""
        self.log.touch()
        self.process = self.spawn(*words, "--port", self.port)
        wait_for(self.healthy, what="the server")
        return self

    def spawn(self, *arguments):
        with self.log.open("ab") as log:
            return subprocess.Popen(self.command(*arguments), env=self.env, stdout=log, stderr=log)

    def health(self):
        return _HTTP.get(f"{self.url}/health/", timeout=60).json()

    def healthy(self):
        assert self.process is None or self.process.poll() is None, self.log.read_text()
        try:
            return _HTTP.get(f"{self.url}/health/").status_code == 200
        except httpx.TransportError:
            return False

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    def processes(self, service):
        """The "web", "worker" or "scheduler" process, then its children."""
        children = psutil.Process(self.process.pid).children()
        main = next(child for child in children if service in child.cmdline())
        return [main, *main.children(recursive=True)]

    def kill(self, service):
        """Kill one service outright. `serve` starts it again within a second or so."""
        os.killpg(self.processes(service)[0].pid, 9)

    def first_account_link(self):
        return re.findall(r"http\S+/invitations/\S+", self.log.read_text())[-1]

    def sign_up(self, page):
        """Create the first account in the browser, as a newcomer would."""
        page.goto(self.first_account_link())
        page.get_by_label("Username").fill("researcher")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.get_by_role("link", name="Account").wait_for()
