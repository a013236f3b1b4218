"""Keeps the web server, workers and scheduler running, and ends them together."""

import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

GRACE_SECONDS = 5


class Service:
    """One of the processes that `serve` starts, and restarts when it dies."""

    def __init__(self, *arguments: str, pause: float = 0) -> None:
        """`pause` is the least time in seconds from one start to the next."""
        self.arguments = arguments
        self.pause, self.due = pause, 0.0
        self.start()

    def start(self) -> None:
        self.due = time.monotonic() + self.pause
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "server", *self.arguments],
            stdin=subprocess.PIPE,
            process_group=0,
            env=os.environ | {"PHRASELAB_SUPERVISED": "1"},
        )

    def revive(self) -> None:
        if self.process.poll() is not None and time.monotonic() >= self.due:
            print(f"The {self.arguments[0]} process ended; starting it again.", file=sys.stderr)
            self.kill()
            self.start()

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def stop_requested() -> threading.Event:
    """An event that Ctrl-C, SIGTERM or a closed terminal sets, instead of ending the process."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    return stopping


def stop_all(services: list[Service]) -> None:
    """Stop the services.

    Requests in flight may finish. A job cut short is taken up again at the next start.
    """
    for service in services:
        service.process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for service in services:
        with suppress(subprocess.TimeoutExpired):
            service.process.wait(max(0, deadline - time.monotonic()))
        service.kill()


def end_with_supervisor() -> None:
    """Make this process end when the supervisor does.

    That works even if it is killed outright: its end of our standard input then closes.
    """

    def watch() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    if os.environ.pop("PHRASELAB_SUPERVISED", None):
        threading.Thread(target=watch, daemon=True).start()
