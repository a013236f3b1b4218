"""Which outputs of which systems to set against each other, within a budget. No NumPy here."""

import heapq
import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from itertools import combinations
from typing import Any, NamedTuple

from phraselab.errors import InputError
from phraselab.progress import Progress, silent

MOST_SYSTEMS = 500
Outputs = Mapping[Any, Mapping[str, str]]  # prompt -> system -> text


class Match(NamedTuple):
    """Two systems' outputs for one prompt, on their sides."""

    prompt: Any
    left: str
    right: str


def reading(text: str) -> str:
    """What a person sees of a text. Outputs that read alike are never set against each other."""
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def count_pairs(outputs: Outputs) -> tuple[int, int]:
    """How many pairs of outputs for the same prompt differ, and how many are identical."""
    every = sum(math.comb(len(texts), 2) for texts in outputs.values())
    identical = sum(math.comb(len(same), 2) for texts in outputs.values() for same in _alike(texts))
    return every - identical, identical


def implied_ties(outputs: Outputs, answers: int) -> list[Match]:
    """The ties that identical outputs would have got, beside so many answers to differing ones.

    Without them, two systems that mostly write the same would seem as far apart as they are on
    the few prompts where they differ.
    """
    differing, identical = count_pairs(outputs)
    if not (differing and identical):
        return []
    pairs = [
        Match(prompt, *systems)
        for prompt, texts in outputs.items()
        for same in _alike(texts)
        for systems in combinations(sorted(same), 2)
    ]
    pairs.sort(key=lambda match: match[1:])  # so that rounding is fair to each two systems
    rate = answers / differing
    return [
        pair for n, pair in enumerate(pairs) for _ in range(round(n * rate), round((n + 1) * rate))
    ]


def _alike(texts: Mapping[str, str]) -> list[set[str]]:
    """The systems, grouped by what they wrote."""
    groups = defaultdict(set)
    for system, text in texts.items():
        groups[reading(text)].add(system)
    return list(groups.values())


def design_matches(
    outputs: Outputs,
    budget: int,
    seed: int = 1,
    existing: Iterable[Match] = (),
    progress: Progress = silent,
    enough: float = math.inf,
) -> list[Match]:
    """Up to `budget` new matches, which link every system to every other by some chain.

    Prompts take turns. Each turn goes to the output that has been shown least, and its opponent
    is the least shown output of the system that it has met least. Counts start from the
    `existing` matches, so added systems and prompts catch up first. No match is made twice,
    and none for the sake of an output that has been shown `enough` times.
    """
    draw = random.Random(seed)
    plan = _Plan(outputs, draw)
    for match in existing:
        if match.left in plan.group and match.right in plan.group:
            plan.note(*match)
    new = plan.link()
    if len(new) > budget:
        raise InputError(
            f"Linking all {len(plan.group):,} systems takes at least {len(new):,} pairs, "
            f"and the budget leaves room for {budget:,}."
        )
    turns = [(prompt.matches, n) for n, prompt in enumerate(plan.order)]
    heapq.heapify(turns)
    while turns and len(new) < budget:
        count, n = heapq.heappop(turns)
        if found := plan.choose(plan.order[n], enough=enough):
            new.append(found)
            heapq.heappush(turns, (count + 1, n))
        if len(new) % 1000 == 0:
            progress(len(new) / budget, "Choosing pairs")
    draw.shuffle(new)
    return _balance_sides(new)


class _Prompt:
    """One prompt's outputs: how often each was shown, and whom it may no longer meet."""

    def __init__(self, key: Hashable, texts: Mapping[str, str], draw: random.Random) -> None:
        self.key, self.matches = key, 0
        self.shown = dict.fromkeys(draw.sample(sorted(texts), len(texts)), 0)
        self.barred = {system: set(same) for same in _alike(texts) for system in same}


class _Plan:
    """The counts that the next choice depends on."""

    def __init__(self, outputs: Outputs, draw: random.Random) -> None:
        self.prompts = {key: _Prompt(key, texts, draw) for key, texts in outputs.items()}
        self.order = draw.sample(list(self.prompts.values()), len(self.prompts))
        # Systems that a chain of matches joins share one set.
        self.group = {system: {system} for texts in outputs.values() for system in texts}
        self.shown: Counter[str] = Counter()
        self.met: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def note(self, key: Hashable, first: str, second: str) -> None:
        prompt = self.prompts.get(key)
        for system, other in ((first, second), (second, first)):
            self.shown[system] += 1
            self.met[system][other] += 1
            if prompt and system in prompt.shown and other in prompt.shown:
                prompt.shown[system] += 1
                prompt.barred[system].add(other)
        if prompt:
            prompt.matches += 1
        ours, theirs = self.group[first], self.group[second]
        if ours is not theirs:
            ours |= theirs
            self.group.update(dict.fromkeys(theirs, ours))

    def choose(
        self, prompt: _Prompt, linking: bool = False, enough: float = math.inf
    ) -> Match | None:
        """Makes the prompt's most needed match; if `linking`, one between unlinked systems."""
        here, overall, rivals = prompt.shown, self.shown, len(self.group) - 1
        for first in sorted(here, key=lambda system: (here[system], overall[system])):
            if here[first] >= enough:
                break
            barred, met = prompt.barred[first], self.met[first]
            if linking:
                barred = barred | self.group[first]
            if opponents := [system for system in here if system not in barred]:
                second = min(opponents, key=lambda s: (here[s], rivals * met[s] + overall[s]))
                self.note(prompt.key, first, second)
                return Match(prompt.key, first, second)
        return None

    def link(self) -> list[Match]:
        """The fewest matches that put all systems on one scale."""
        made: list[Match] = []
        useful = sorted(self.order, key=lambda prompt: prompt.matches)
        while useful and not self._is_linked():
            tried, useful = useful, []
            for prompt in tried:
                if not self._is_linked() and (found := self.choose(prompt, linking=True)):
                    made.append(found)
                    useful.append(prompt)
        if not self._is_linked():
            apart = min(self.group.values(), key=len)
            raise InputError(
                f"{', '.join(sorted(apart)[:5])} cannot be compared with the other systems: "
                "no prompt has an output from both, or those outputs are identical."
            )
        return made

    def _is_linked(self) -> bool:
        return len(next(iter(self.group.values()), ())) == len(self.group)


def _balance_sides(matches: list[Match]) -> list[Match]:
    """Each system, and each two that meet, are as often one way round as the other, give or take 1.

    The meetings of two systems alternate. Those left over are walked as trails, and a trail that
    enters a system on one side leaves it on the other.
    """
    meetings = defaultdict(list)
    for n, match in enumerate(matches):
        meetings[min(match.left, match.right), max(match.left, match.right)].append(n)
    on_left: dict[int, str] = {}
    spare: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for (a, b), numbers in meetings.items():
        if len(numbers) % 2:
            spare[a][b] = spare[b][a] = numbers.pop()
        on_left.update((n, (a, b)[turn % 2]) for turn, n in enumerate(numbers))
    for open_ended in (True, False):  # trails between systems with an odd number, then loops
        for start in list(spare):
            system = start
            if open_ended and len(spare[start]) % 2 == 0:
                continue
            while spare[system]:
                other, n = spare[system].popitem()
                del spare[other][system]
                on_left[n], system = system, other
    return [
        match if match.left == on_left[n] else Match(match.prompt, match.right, match.left)
        for n, match in enumerate(matches)
    ]
