"""How long computations say how far they are. A callback may raise in order to cancel."""

from collections.abc import Callable

Progress = Callable[[float, str], None]  # (fraction done, what is happening)


def silent(fraction: float, message: str) -> None:
    """A `Progress` that reports nothing."""


def within(progress: Progress, start: float, end: float) -> Progress:
    """The progress of one stage that fills `start` to `end` of the whole."""
    return lambda fraction, message: progress(start + fraction * (end - start), message)
