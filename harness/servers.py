"""Private PostgreSQL and Redis servers on loopback, for tests that stop them, and for CI."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def free_port():
    """A loopback port that nothing listens on."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120, what="the condition"):
    """Call `condition` until it gives something true, and return that."""
    start = time.monotonic()
    while not (value := condition()):
        if (waited := time.monotonic() - start) > seconds:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(min(0.05 + waited / 10, 1))  # asking often would slow what is waited for
    return value


def postgres_program(name):
    """The path of one of PostgreSQL's programs, if it is installed."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    return str(found[-1]) if found else shutil.which(name)


class Server:
    """Use as a context manager; `kill` and `start` may be called in between."""

    def __init__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="phraselab-server-")
        self.options = {"cwd": self.folder, "stdout": subprocess.DEVNULL}

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder)

    def start(self):
        self.process = subprocess.Popen(self.command, stderr=subprocess.DEVNULL, **self.options)
        wait_for(self.ready, what=self.command[0])

    def kill(self):
        self.process.send_signal(self.crash_signal)
        self.process.wait()

    def ready(self):
        return subprocess.run(self.ping, capture_output=True).returncode == 0


class Postgres(Server):
    available = bool(postgres_program("initdb"))
    crash_signal = signal.SIGQUIT  # no checkpoint: the next start recovers from the log

    def __init__(self):
        super().__init__()
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root
            shutil.chown(self.folder, "postgres")
            self.options["user"] = "postgres"
        cluster = ["-D", self.folder]
        setup = ["-U", "phraselab", "-A", "trust", "-E", "UTF8", "--locale=C.UTF-8", "--no-sync"]
        subprocess.run([postgres_program("initdb"), *cluster, *setup], check=True, **self.options)
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self.command = [postgres_program("postgres"), *cluster, *address, "-k", "", "-N", "300"]
        self.ping = [postgres_program("pg_isready"), *address]
        self.url = f"postgresql://phraselab@127.0.0.1:{self.port}/postgres"


class Redis(Server):
    available = bool(shutil.which("redis-server"))
    crash_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        port = str(self.port)
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""]
        self.ping = ["redis-cli", "-h", "127.0.0.1", "-p", port, "ping"]
        self.url = f"redis://127.0.0.1:{port}/0"


class TlsRedis(Redis):
    """Behind a self-signed certificate for 127.0.0.1."""

    def __init__(self):
        super().__init__()
        self.certificate, key = f"{self.folder}/certificate.pem", f"{self.folder}/key.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
        request += " subjectAltName=IP:127.0.0.1"
        files = ["-keyout", key, "-out", self.certificate]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
        self.command += ["--port", "0", "--tls-port", str(self.port), "--tls-auth-clients", "no"]
        self.command += ["--tls-cert-file", self.certificate, "--tls-key-file", key]
        self.ping[1:1] = ["--tls", "--cacert", self.certificate]
        self.url = self.url.replace("redis:", "rediss:")


if __name__ == "__main__":  # python -m harness.servers COMMAND...
    with Postgres() as postgres, Redis() as redis:
        urls = {"DATABASE_URL": postgres.url, "REDIS_URL": redis.url}
        sys.exit(subprocess.call(sys.argv[1:], env=os.environ | urls))
