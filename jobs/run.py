"""What a job's function is given, whether a worker or a command calls it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from tqdm import tqdm

from phraselab.parallel import Spread, spread_over_cores
from phraselab.progress import Progress, silent, within


class Cancelled(Exception):
    """The job has been cancelled, or handed to another worker."""


@dataclass(frozen=True)
class Run:
    """How long work reports progress, shares itself out, and passes its commit point."""

    progress: Progress = silent
    spread: Spread = spread_over_cores
    on_commit: Callable[[Any], None] | None = None
    committed: bool = False  # an earlier attempt passed the commit point: only finish its work
    result: Any = None  # what that attempt gave to `commit`

    def commit(self, result: Any = None) -> None:
        """Pass the job's commit point. Call it inside the transaction that publishes the work.

        If a cancel came first this raises Cancelled, which rolls the transaction back; a later
        cancel is refused. `result` is JSON that is kept for a repeated attempt. Outside a job,
        as in a command, this does nothing.
        """
        if self.on_commit:
            self.on_commit(result)

    def within(self, start: float, end: float) -> "Run":
        """The run of one stage that fills `start` to `end` of the whole."""
        return replace(self, progress=within(self.progress, start, end))


class TerminalProgress:
    """A bar on a terminal; elsewhere one line for each stage."""

    def __init__(self) -> None:
        self.bar: tqdm | None = None
        self.stage = ""

    def __call__(self, fraction: float, message: str) -> None:
        if self.bar is None:
            layout = "{percentage:3.0f}% |{bar:20}| {remaining} left  {desc}"
            self.bar = tqdm(total=1, bar_format=layout, leave=False, disable=None)
        if not self.bar.disable:
            self.bar.set_description_str(message, refresh=False)
            self.bar.update(min(fraction, 1) - self.bar.n)
        elif message != self.stage:
            print(f"{fraction:4.0%} {message}", file=sys.stderr)
        self.stage = message


def terminal_run() -> Run:
    """A run for a command, which shows its progress on standard error."""
    return Run(progress=TerminalProgress())
