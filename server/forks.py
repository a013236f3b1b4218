"""Several processes forked from one, so that they share what it has imported."""

import gc
import multiprocessing
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from multiprocessing.process import BaseProcess

from common.orphans import end_with_parent
from server.supervisor import stop_requested

GRACE_SECONDS = 3


def keep_running(duties: Sequence[Callable[[], None]]) -> None:
    """Run each duty in a process until told to stop. One that ends is replaced; the rest go on."""
    stopping = stop_requested()
    gc.freeze()  # or collecting would write to, and so copy, the memory that they share
    children = [_fork(duty) for duty in duties]
    while not stopping.wait(0.5):
        for place, child in enumerate(children):
            if not child.is_alive():
                if child.exitcode:
                    print(f"Process {child.pid} ended; starting another.", file=sys.stderr)
                children[place] = _fork(duties[place])
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        child.join(max(0, deadline - time.monotonic()))
        child.kill()


def _fork(duty: Callable[[], None]) -> BaseProcess:
    parent = os.getpid()

    def begin() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        end_with_parent(parent)
        duty()

    child = multiprocessing.get_context("fork").Process(target=begin)
    child.start()
    return child
