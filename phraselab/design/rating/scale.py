"""The scale on which people rate."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from phraselab.errors import InputError

POINTS, YES_NO, SLIDER = "points", "yes-no", "slider"
MOST_POINTS = 11
MOST_SLIDER_STEPS = 101
LONGEST_LABEL = 80

_RANGE = re.compile(r"([+-]?\d{1,6})\s*(?:-|–|\.\.|to)\s*([+-]?\d{1,6})")


def value_of(point: str) -> int:
    """The number that a point's name stands for."""
    return int(point == "yes") if point.isalpha() else int(point)


def parse_range(text: str) -> tuple[int, int] | None:
    """The ends of a range such as 1-7 or -3 to 3; None for anything else."""
    found = _RANGE.fullmatch(text.strip().replace("−", "-"))
    return (int(found[1]), int(found[2])) if found else None


@dataclass(frozen=True)
class Scale:
    """Whole numbers from `low` to `high`. No is 0, and yes is 1."""

    low: int = 1
    high: int = 7
    kind: str = POINTS
    labels: Sequence[str] = ()  # none, the two ends, or one for each point

    def __post_init__(self) -> None:
        if self.kind == SLIDER and not 2 <= self.size <= MOST_SLIDER_STEPS:
            raise InputError(f"A slider has from 2 to {MOST_SLIDER_STEPS} steps, as in 0-100.")
        if self.kind != SLIDER and not 2 <= self.size <= MOST_POINTS:
            raise InputError(
                f"A scale rises through 2 to {MOST_POINTS} points, as in 1-7. "
                "For a finer one, use a slider."
            )
        if len(self.labels) not in ((0, 2) if self.kind == SLIDER else (0, 2, self.size)):
            each = "" if self.kind == SLIDER or self.size == 2 else f", or {self.size}, one a point"
            raise InputError(f"Give two labels, for the ends{each}; not {len(self.labels)}.")
        if any(len(label) > LONGEST_LABEL for label in self.labels):
            raise InputError(f"Keep each label to {LONGEST_LABEL} characters.")

    @classmethod
    def parse(cls, text: str, labels: Sequence[str] = ()) -> "Scale":
        """A scale from its name: 1-7, -3 to 3, yes-no, slider, or slider 1-50."""
        name = text.strip().lower()
        if re.fullmatch(r"yes\W?no", name):
            return cls(0, 1, YES_NO, labels)
        if name == SLIDER:
            return cls(0, 100, SLIDER, labels)
        if not (ends := parse_range(name.removeprefix(SLIDER))):
            raise InputError(f"The scale must be a range such as 1-7, yes-no or slider: “{text}”.")
        return cls(*ends, SLIDER if name.startswith(SLIDER) else POINTS, labels)

    @classmethod
    def of_points(cls, points: Sequence[str]) -> "Scale":
        """The scale with these points: a slider, if they are too many for buttons."""
        if points[0].isalpha():
            return cls.parse(YES_NO)
        return cls(int(points[0]), int(points[-1]), SLIDER if points[MOST_POINTS:] else POINTS)

    def __str__(self) -> str:
        if self.kind == YES_NO:
            return YES_NO
        ends = f"{self.low}-{self.high}" if self.low >= 0 else f"{self.low} to {self.high}"
        return f"{SLIDER} {ends}" if self.kind == SLIDER else ends

    @property
    def size(self) -> int:
        """The number of points."""
        return self.high - self.low + 1

    @cached_property
    def points(self) -> tuple[str, ...]:
        """The points' names, lowest first."""
        if self.kind == YES_NO:
            return ("no", "yes")
        return tuple(map(str, range(self.low, self.high + 1)))

    def name_of(self, span: Sequence[int]) -> str:
        """A range of indexes as `span` reads it."""
        return " to ".join(dict.fromkeys(self.points[index] for index in span))

    def span(self, text: str) -> tuple[int, int] | None:
        """The indexes of the ends of a range, or twice that of a point. None if off the scale."""
        name = text.strip().lower().replace("−", "-")
        if name in self.points:
            return (self.points.index(name),) * 2
        ends = parse_range(name) or parse_range(f"{name}..{name}")
        if not ends or not self.low <= ends[0] <= ends[1] <= self.high:
            return None
        return ends[0] - self.low, ends[1] - self.low
