"""What every command's options share."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

Decorator = Callable[[Any], Any]


class CommandLine(SimpleNamespace):
    """A command's arguments and options, as Click has parsed them."""


def together(*parameters: Decorator) -> Decorator:
    """Several of Click's arguments and options as one decorator, to use in several commands."""

    def decorate(function: Any) -> Any:
        for parameter in reversed(parameters):
            function = parameter(function)
        return function

    return decorate
