"""Which outputs of which systems to set against each other, within a budget. No NumPy here."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from phraselab.errors import InputError
from phraselab.progress import Progress, silent

Outputs = Mapping[Hashable, Mapping[str, str]]  # prompt -> system -> text


class Match(NamedTuple):
    """Two systems' outputs for one prompt, on their sides."""

    prompt: Hashable
    left: str
    right: str


def reading(text: str) -> str:
    """What a person sees of a text. Outputs that read alike are never set against each other."""
    return "\n".join(line.rstrip() for line in text.strip().splitlines())


def count_pairs(outputs: Outputs) -> tuple[int, int]:
    """How many pairs of outputs for the same prompt differ, and how many are identical."""
    every = sum(len(texts) * (len(texts) - 1) // 2 for texts in outputs.values())
    identical = sum(
        count * (count - 1) // 2
        for texts in outputs.values()
        for count in Counter(map(reading, texts.values())).values()
    )
    return every - identical, identical


def design_matches(
    outputs: Outputs,
    budget: int,
    seed: int = 1,
    existing: Iterable[Match] = (),
    progress: Progress = silent,
) -> list[Match]:
    """Up to `budget` new matches, which link every system to every other by some chain.

    Prompts take turns. Each turn goes to the output that has been shown least, and its opponent
    is the least shown output of the system that it has met least. Counts start from the
    `existing` matches, so added systems and prompts catch up first. No match is made twice.
    """
    draw = random.Random(seed)
    plan = _Plan(outputs, draw)
    for match in existing:
        plan.note(*match)
    new = plan.link()
    if len(new) > budget:
        raise InputError(
            f"Linking all {len(plan.group):,} systems takes at least {len(new):,} pairs, "
            f"and the budget is {budget:,}."
        )
    turns = [(prompt.matches, n) for n, prompt in enumerate(plan.order)]
    heapq.heapify(turns)
    while turns and len(new) < budget:
        count, n = heapq.heappop(turns)
        if found := plan.choose(plan.order[n]):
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
        alike = defaultdict(set)
        for system, text in texts.items():
            alike[reading(text)].add(system)
        self.barred = {system: set(same) for same in alike.values() for system in same}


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
        ours, theirs = (self.group.setdefault(system, {system}) for system in (first, second))
        if ours is not theirs:
            ours |= theirs
            self.group.update(dict.fromkeys(theirs, ours))

    def choose(self, prompt: _Prompt, linking: bool = False) -> Match | None:
        """Makes the prompt's most needed match; if `linking`, one between unlinked systems."""
        here, overall, rivals = prompt.shown, self.shown, len(self.group) - 1
        for first in sorted(here, key=lambda system: (here[system], overall[system])):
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
