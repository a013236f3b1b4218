"""Running a computation in a process of its own, which is ended if it takes too much."""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import psutil

from phraselab.errors import InputError

_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
_LOOK_SECONDS = 0.1


class OverLimit(InputError):
    """The work needs more time, memory or room than it is allowed."""


def run_limited(
    function: Callable[..., Iterator[Any]],
    arguments: dict[str, Any],
    *,
    seconds: int,
    memory: int,
    waiting: Callable[[], object],
) -> Iterator[Any]:
    """What a database-free generator yields, as JSON values; then OverLimit if it was stopped.

    It gets one core for `seconds`, and `memory` bytes. `waiting` is called often, and may raise.
    """
    with TemporaryDirectory() as folder:
        call, output = Path(folder, "call"), Path(folder, "output")
        call.write_bytes(pickle.dumps((function, arguments, seconds)))
        output.touch()
        command = [sys.executable, "-P", "-m", __name__, str(call), str(output)]
        with psutil.Popen(
            command, env=os.environ | _ONE_THREAD, stdout=subprocess.DEVNULL
        ) as child:
            try:
                code = _watch(child, memory, waiting)
            finally:
                with suppress(psutil.NoSuchProcess):
                    child.kill()
        *lines, _ = output.read_bytes().split(b"\n")
    for refusal, value in map(orjson.loads, lines):
        if refusal:
            raise InputError(refusal)
        yield value
    if code is None or code == -signal.SIGKILL:
        raise OverLimit(f"It ran out of memory; the limit is {memory / 1e9:g} GB.")
    if code == -signal.SIGXCPU:
        raise OverLimit(f"It was stopped at the limit of {seconds:,} seconds of computing.")
    if code:
        raise RuntimeError(f"{function.__name__} ended with status {code}.")


def _watch(child: psutil.Popen, memory: int, waiting: Callable[[], object]) -> int | None:
    """The exit code, or None as soon as the process is too large."""
    while True:
        waiting()
        with suppress(psutil.TimeoutExpired):
            return child.wait(_LOOK_SECONDS)
        with suppress(psutil.NoSuchProcess):
            if child.memory_info().rss > memory:
                return None


def _perform(call: str, output: str) -> None:
    function, arguments, seconds = pickle.loads(Path(call).read_bytes())
    # The system keeps this limit, so it holds even if the worker dies.
    for kind, most in ((resource.RLIMIT_CORE, 0), (resource.RLIMIT_CPU, seconds)):
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    with Path(output).open("wb", buffering=0) as file:
        try:
            for value in function(**arguments):
                file.write(orjson.dumps(["", value], option=options))
        except InputError as error:
            file.write(orjson.dumps([str(error), None], option=options))


if __name__ == "__main__":
    _perform(*sys.argv[1:])
