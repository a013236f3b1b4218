"""Quick computations for a page, in a side process that ends when idle.

This keeps NumPy's memory and long holds on the GIL out of the process that stores answers.
"""

import os
from concurrent.futures import Future
from pkgutil import resolve_name
from typing import Any

from loky import get_reusable_executor

from phraselab.parallel import KEEP_WORKERS

IDLE_SECONDS = 900


def sideline(function: str, /, **arguments: Any) -> Any:
    """Call a database-free function by its dotted name. Its result must be plain Python."""
    return _submit(_call, function, arguments).result()


def warm_up(function: str) -> None:
    """Start importing a function that the user is about to need."""
    _submit(_load, function)


def _submit(*call: Any) -> Future:
    pool = get_reusable_executor(
        1, timeout=IDLE_SECONDS, initializer=os.nice, initargs=(5,), env=KEEP_WORKERS
    )
    return pool.submit(*call)


def _call(function: str, arguments: dict[str, Any]) -> Any:
    return resolve_name(function)(**arguments)


def _load(function: str) -> None:
    resolve_name(function)
