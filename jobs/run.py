"""What a job's function is given, whether a worker or a command calls it."""

import sys
from dataclasses import dataclass

from tqdm import tqdm

from phraselab.parallel import Spread, spread_over_cores
from phraselab.progress import Progress, silent, within


class Cancelled(Exception):
    """Raised by `progress` once the job has been cancelled or handed to another worker."""


@dataclass(frozen=True)
class Run:
    progress: Progress = silent
    spread: Spread = spread_over_cores

    def within(self, start: float, end: float) -> "Run":
        """The run of one stage that fills `start` to `end` of the whole."""
        return Run(within(self.progress, start, end), self.spread)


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
    return Run(progress=TerminalProgress())
