"""Quick computations for a page, in a side process that ends when idle.

This keeps NumPy's memory and long holds on the GIL out of the process that stores answers.
"""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from typing import ParamSpec, TypeVar

from loky import get_reusable_executor

from phraselab.parallel import KEEP_WORKERS

IDLE_SECONDS = 900

P = ParamSpec("P")
T = TypeVar("T")


def in_side_process(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Call a function whose module needs no database, and which returns plain Python."""
    return _process().submit(function, *args, **kwargs).result()


def warm_up(load: Callable[[], object]) -> None:
    """Have the side process call `load`, to import what the user is about to need."""
    _process().submit(load)


def _process() -> Executor:
    return get_reusable_executor(
        1, timeout=IDLE_SECONDS, initializer=os.nice, initargs=(5,), env=KEEP_WORKERS
    )
