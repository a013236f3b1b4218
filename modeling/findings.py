"""A family of tests in sentences, which claim no more than the corrected tests allow."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from common.phrasing import listed
from common.templatetags.workbench import fixed
from modeling.presentation import Effect, p_clause

ALPHA = 0.05
MOST_DECIMALS = 6
MOST_TOLD = 3  # the other clear effects get only their names and sizes


@dataclass(frozen=True)
class Claim:
    """One test of a family, on the scale on which a reader is told of it."""

    effect: Effect
    statement: str  # its direction and size, which `{}` stands for, without the full stop
    test: Mapping[str, Any]  # with `p` and `p_holm`
    null: float = 0
    unit: str = ""
    decimals: int = 1

    @property
    def clear(self) -> bool:
        """Whether it passes the correction, with an interval that says the same."""
        return self.test["p_holm"] < ALPHA and self.beyond_null

    @property
    def beyond_null(self) -> bool:
        """Whether its interval, which is not corrected, lies on one side of no effect."""
        return not self.effect["low"] <= self.null <= self.effect["high"]

    @property
    def size(self) -> float:
        """How far the estimate is from no effect."""
        return abs(self.effect["estimate"] - self.null)

    def sentence(self, *, corrected: bool) -> str:
        """The statement, with its interval and p-value."""
        estimate, low, high = self._figures()
        evidence = "corrected " * corrected + p_clause(self.test["p_holm"])
        before, _, after = self.statement.rpartition("{}")  # a name before it may hold braces
        return f"{before}{estimate}{after} (95% interval {low} to {high}; {evidence})."

    def brief(self) -> str:
        """Its name and its estimate, which shows its direction."""
        return f"{self.effect['name']} ({self._figures()[0]})"

    def _figures(self) -> list[str]:
        """With enough decimals that rounding puts no end of the interval on no effect."""
        values = [self.effect["estimate"], self.effect["low"], self.effect["high"]]
        decimals = self.decimals
        while decimals < MOST_DECIMALS and any(
            end != self.null and round(end, decimals) == round(self.null, decimals)
            for end in values[1:]
        ):
            decimals += 1
        return [f"{fixed(value, decimals)}{self.unit}" for value in values]


def as_wins(name: str, row: Mapping[str, Any], unit: float = 1) -> Effect:
    """So many units of a row's log-odds and interval, as the percentage of contests won."""
    estimate, low, high = (
        50 + 50 * math.tanh(row[key] * unit / 2) for key in ("estimate", "low", "high")
    )
    return {"name": name, "estimate": estimate, "low": low, "high": high}


def family_findings(tests: Sequence[Claim], *, noun: str, did: str) -> list[str]:
    """How many of the tests, each of a `noun`, clearly `did` something; then a few of them.

    `tests` come in the order of their interest.
    """
    if not tests:
        return []
    clear, unclear = ([t for t in tests if t.clear == wanted] for wanted in (True, False))
    several = len(tests) > 1
    if several:
        count = "All" if not unclear else len(clear) or "None"
        lead = f"{count} of the {len(tests)} {noun}s clearly {did}."
    else:
        one = f"the one {noun}"
        lead = f"The one {noun} clearly {did}." if clear else f"It is not clear that {one} {did}."
    sentences = [lead, *(test.sentence(corrected=several) for test in clear[:MOST_TOLD])]
    if clear[MOST_TOLD:]:
        sentences.append(f"Also clear: {listed([test.brief() for test in clear[MOST_TOLD:]])}.")
    for test in unclear if len(unclear) <= 2 else unclear[: not clear]:
        sentences.append(f"This may be chance: {test.sentence(corrected=several)}")
    if several and (lost := [test for test in unclear if test.beyond_null]):
        names = listed([test.effect["name"] for test in lost])
        sentences.append(
            f"Intervals are not corrected for making {len(tests)} tests. Taken alone, "
            f"{names} would count as clear, but not after that correction."
        )
    return sentences
