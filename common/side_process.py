"""Quick computations for a page, in a side process that ends when idle.

This keeps NumPy's memory and long holds on the GIL out of the process that stores answers.
"""

import os
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future
from functools import cache, partial
from typing import ParamSpec, TypeVar

from loky import ProcessPoolExecutor

from common.orphans import end_with_parent
from phraselab.parallel import KEEP_WORKERS

IDLE_SECONDS = 900

P = ParamSpec("P")
T = TypeVar("T")
_lock = threading.Lock()


def in_side_process(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function whose module needs no database, and which returns plain Python."""
    return _submit(partial(function, *args, **kwargs)).result()


def warm_up(load: Callable[[], object]) -> None:
    """Have the side process call `load`, to import what the user is about to need."""
    _submit(load)


def _submit(call: Callable[[], T]) -> Future[T]:
    with _lock:
        try:
            return _process().submit(call)
        except BrokenExecutor:  # it was killed during an earlier call
            _process.cache_clear()
            return _process().submit(call)


@cache
def _process() -> Executor:
    """One for all threads. loky's reusable executor would give each thread its own."""
    return ProcessPoolExecutor(
        1, timeout=IDLE_SECONDS, initializer=_begin, initargs=(os.getpid(),), env=KEEP_WORKERS
    )


def _begin(parent: int) -> None:
    os.nice(5)
    end_with_parent(parent)
