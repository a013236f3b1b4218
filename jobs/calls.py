"""A function with its arguments, checked by mypy here and stored by name in a job's row.

The web process imports a job's function in order to queue it. So the function's module must not
import NumPy at its top: the function imports its heavy modules when it runs.
"""

from collections.abc import Callable
from typing import Any, Concatenate, Generic, ParamSpec

from django.utils.module_loading import import_string

from jobs.run import Run

P = ParamSpec("P")


class Call(Generic[P]):
    """`function(run, **arguments)`, for a worker to carry out. The arguments are JSON."""

    def __init__(
        self, function: Callable[Concatenate[Run, P], Any], /, *unnamed: P.args, **named: P.kwargs
    ) -> None:
        if unnamed:
            raise TypeError("A job's arguments are stored by name, so give them by name.")
        self.function = name_of(function)
        self.arguments: dict[str, Any] = named


def name_of(function: Callable[..., Any]) -> str:
    """The name under which a row stores a module-level function.

    Rows outlive an upgrade, so moving such a function after a release takes a data migration.
    """
    if not function.__qualname__.isidentifier():
        raise TypeError(f"{function.__qualname__} is not defined at the top of a module.")
    return f"{function.__module__}.{function.__qualname__}"


def function_named(name: str) -> Callable[..., Any]:
    """The function for which `name_of` gave this name."""
    return import_string(name)
