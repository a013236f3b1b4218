"""Sets of materials, how each is shared out, and the lists that follow."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from phraselab.design.rating.materials import Material

LATIN_SQUARE, ALL_TO_ALL = "latin-square", "all-to-all"
BETWEEN_PARTICIPANTS, BETWEEN_ITEMS = "between-participants", "between-items"
FILLERS, PRACTICE = "fillers", "practice"
DESIGNS = {
    LATIN_SQUARE: "Latin square: each item once, each condition equally often",
    ALL_TO_ALL: "All to all: every item in every condition",
    BETWEEN_PARTICIPANTS: "Between participants: every item, in one condition",
    BETWEEN_ITEMS: "Between items: each item has one condition of its own",
    FILLERS: "Fillers, or items to be normed",
    PRACTICE: "Practice: shown first, and not stored",
}
_PRACTICE_NAMES = ("practice", "example", "examples", "training")


def natural(name: str) -> list[tuple[int, str]]:
    """A key that sorts 2 before 10."""
    parts = re.split(r"(\d{1,18})", name)
    return [(int(part), "") if k % 2 else (-1, part) for k, part in enumerate(parts)]


@dataclass
class MaterialSet:
    """One experiment, or a set of fillers or of practice items."""

    name: str
    materials: list[Material] = field(default_factory=list)
    chosen: str = ""  # the design that the researcher asked for

    @cached_property
    def items(self) -> dict[str, list[Material]]:
        """Each item's materials, in the order of the spreadsheet."""
        items: dict[str, list[Material]] = {}
        for material in self.materials:
            items.setdefault(material.item, []).append(material)
        return items

    @cached_property
    def conditions(self) -> list[str]:
        """The conditions, in the order of their names."""
        return sorted({material.condition for material in self.materials}, key=natural)

    @cached_property
    def designs(self) -> list[str]:
        """The designs that its materials allow, the usual one first."""
        if len(self.materials) > len(self.items):
            return [LATIN_SQUARE, ALL_TO_ALL, BETWEEN_PARTICIPANTS, FILLERS, PRACTICE]
        return [FILLERS, *[BETWEEN_ITEMS] * (len(self.conditions) > 1), PRACTICE]

    @property
    def design(self) -> str:
        """One of `DESIGNS`."""
        if self.chosen in self.designs:
            return self.chosen
        return PRACTICE if self.name.casefold() in _PRACTICE_NAMES else self.designs[0]

    @property
    def is_experiment(self) -> bool:
        """Whether its conditions are to be compared."""
        return self.design not in (FILLERS, PRACTICE)

    @property
    def versions(self) -> int:
        """How many different selections of it the lists hold."""
        return len(self.conditions) if self.design in (LATIN_SQUARE, BETWEEN_PARTICIPANTS) else 1

    def on_list(self, number: int) -> list[Material]:
        """Its materials on a list; lists are numbered from 1."""
        if self.versions == 1:
            return [material for material in self.materials if not material.retired]
        # Going block by block balances the conditions within each block too.
        items = sorted(self.items.values(), key=lambda item: natural(item[0].block))
        step = self.design == LATIN_SQUARE
        return [
            material
            for place, item in enumerate(items)
            for material in item
            if material.condition == self.conditions[(step * place + number - 1) % self.versions]
            and not material.retired
        ]


def sets_of(
    materials: Iterable[Material], chosen: Mapping[str, str] | None = None
) -> list[MaterialSet]:
    """The materials by set. `chosen` has the design of those that are not to get the usual one."""
    by_set: dict[str, list[Material]] = {}
    for material in materials:
        by_set.setdefault(material.set, []).append(material)
    return [MaterialSet(name, each, (chosen or {}).get(name, "")) for name, each in by_set.items()]


def list_count(sets: Sequence[MaterialSet]) -> int:
    """The fewest lists that balance every experiment. Norming, which has no experiment, has 0."""
    versions = [each.versions for each in sets if each.is_experiment]
    return math.lcm(*versions) if versions else 0


def list_length(sets: Sequence[MaterialSet]) -> int:
    """The trials of a list, without practice."""
    return sum(len(each.on_list(1)) for each in sets if each.design != PRACTICE)
