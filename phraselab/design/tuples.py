"""Tuples of texts for best-worst scaling. Texts are numbered from 0. No NumPy here.

A design is a table with a row for each tuple and a column for each position. Every text is dealt
evenly to the columns, and the search only swaps within a column, so it cannot upset the balance.
"""

import heapq
import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, permutations
from typing import NamedTuple

from phraselab.errors import InputError
from phraselab.progress import Progress, silent

SIZES = range(3, 8)
MOST_PLACES = 4_000_000  # texts times appearances
PATIENCE = 30_000  # swaps tried in vain before the search ends
MOST_SWEEPS = 5_000
PATTERN_PATIENCE = 3_000
REPEATED_TUPLE = 1_000  # its cost, beside 1 for the first recurrence of a pair


class Evenness(NamedTuple):
    """How even a design is."""

    fewest: int  # appearances of any text
    most: int
    position_gap: int  # the most by which a text is in one position oftener than in another
    recurring_pairs: int  # pairs of texts that meet more than once
    most_meetings: int


def feasible_appearances(count: int, size: int, appearances: int) -> int:
    """How often each of `count` texts can appear before a tuple must repeat."""
    return min(appearances, math.comb(count - 1, size - 1))


def balanced_tuples(
    count: int, size: int = 4, appearances: int = 8, seed: int = 1, progress: Progress = silent
) -> list[list[int]]:
    """Tuples in which each text appears equally often, evenly over the positions, and pairs
    recur as little as the search can manage.

    If the places do not fill a whole number of tuples, fewer than `size` texts appear once more.
    Too few texts lower `appearances` to `feasible_appearances`.
    """
    _check(count, size, appearances)
    draw, appearances = random.Random(seed), feasible_appearances(count, size, appearances)
    if appearances % size:
        rows = _dealt(_filled([appearances] * count, [0] * count, size, draw), size, draw)
    else:
        rows = _turned_patterns(count, size, appearances // size, draw)
    return _Search(rows, (), count, draw).run(progress)


def further_tuples(
    count: int,
    existing: Sequence[Sequence[int]],
    size: int = 4,
    appearances: int = 8,
    seed: int = 1,
    progress: Progress = silent,
) -> list[list[int]]:
    """Tuples that bring every text up to `appearances`, counting the `existing` tuples.

    Texts in no existing tuple share theirs with at least as many others, the least shown first:
    if new texts met only each other, their scores would be on a scale of their own.
    """
    _check(count, size, appearances)
    draw, appearances = random.Random(seed), feasible_appearances(count, size, appearances)
    seen = Counter(chain.from_iterable(existing))
    shown = [seen[text] for text in range(count)]
    wanted = [max(0, appearances - times) for times in shown]
    if new := count - len(seen):
        # A few new texts get more old company, or they would meet each other again and again.
        in_each = min(size / 2, 1 + (new - 1) / appearances)
        anchors = math.ceil(appearances * min(len(seen), new * (size / in_each - 1)))
        _top_up(wanted, shown, seen, anchors - sum(wanted[text] for text in seen), math.inf, draw)
    rows = _dealt(_filled(wanted, shown, size, draw), size, draw)
    return _Search(rows, existing, count, draw).run(progress)


def balance(tuples: Sequence[Sequence[int]]) -> Evenness:
    """The balance of at least one tuple, over the texts that appear."""
    shown = Counter(chain.from_iterable(tuples))
    columns = [
        Counter(row[place] for row in tuples if place < len(row))
        for place in range(max(map(len, tuples)))
    ]
    by_position = zip(*([column[text] for text in shown] for column in columns), strict=True)
    gap = max(max(times) - min(times) for times in by_position)
    meetings = _meetings(tuples, max(shown) + 1).values()
    recurring = sum(times > 1 for times in meetings)
    return Evenness(min(shown.values()), max(shown.values()), gap, recurring, max(meetings))


def _check(count: int, size: int, appearances: int) -> None:
    if size not in SIZES:
        raise InputError(f"A tuple has from {SIZES[0]} to {SIZES[-1]} texts, not {size}.")
    if count < size:
        raise InputError(f"Tuples of {size} need at least {size} different texts, not {count}.")
    if appearances < 1:
        raise InputError("Each text must appear at least once.")
    if count * appearances > MOST_PLACES:
        raise InputError(
            f"{count:,} texts that appear {appearances:,} times each are too many: "
            f"the product of the two can be at most {MOST_PLACES:,}."
        )


def _filled(wanted: list[int], shown: list[int], size: int, draw: random.Random) -> list[int]:
    """Adds the fewest appearances that let `wanted` fill whole tuples with no text twice in one."""
    rows = max(math.ceil(sum(wanted) / size), *wanted)
    _top_up(wanted, shown, range(len(wanted)), rows * size - sum(wanted), rows, draw)
    return wanted


def _top_up(
    wanted: list[int],
    shown: list[int],
    among: Iterable[int],
    places: int,
    limit: float,
    draw: random.Random,
) -> None:
    """Gives each of so many places to whichever text would then have appeared least."""
    queue = [(shown[text] + wanted[text], draw.random(), text) for text in among]
    heapq.heapify(queue)
    while places > 0:
        times, _, text = heapq.heappop(queue)
        if wanted[text] < limit:
            wanted[text] += 1
            places -= 1
            heapq.heappush(queue, (times + 1, draw.random(), text))


def _dealt(wanted: list[int], size: int, draw: random.Random) -> list[list[int]]:
    """Random tuples with each text as often as wanted, and never twice in one."""
    texts = draw.sample(range(len(wanted)), len(wanted))
    places = [text for text in texts for _ in range(wanted[text])]
    columns = [places[position::size] for position in range(size)]
    for column in columns:
        draw.shuffle(column)
    rows = [list(row) for row in zip(*columns, strict=True)]
    for row in rows:
        while len(set(row)) < size:
            position, other = draw.randrange(size), draw.choice(rows)
            if row.count(row[position]) > 1 and row[position] not in other:
                row[position], other[position] = other[position], row[position]
    return rows


def _turned_patterns(count: int, size: int, patterns: int, draw: random.Random) -> list[list[int]]:
    """A cyclic design: texts sit round a table, and each pattern of seats is turned to every seat.

    Two texts meet as often as their distance occurs in the patterns, so only those few need a
    search. The first pattern has neighbouring seats, which links every text to every other.
    """
    seats = [[0, 1, *draw.sample(range(2, count), size - 2)]]
    seats += [draw.sample(range(count), size) for _ in range(patterns - 1)]
    distances = Counter((a - b) % count for each in seats for a, b in permutations(each, 2))

    def shift(pattern: list[int], position: int, step: int) -> int:
        change, moved = 0, pattern[position]
        for seat in pattern[:position] + pattern[position + 1 :]:
            for distance in ((moved - seat) % count, (seat - moved) % count):
                change += 2 * step * distances[distance] + 1
                distances[distance] += step
        return change

    for _ in range(PATTERN_PATIENCE):
        pattern, position, seat = draw.choice(seats), draw.randrange(size), draw.randrange(count)
        if seat not in pattern and (position > 1 or pattern is not seats[0]):
            former, change = pattern[position], shift(pattern, position, -1)
            pattern[position] = seat
            if change + shift(pattern, position, 1) > 0:
                shift(pattern, position, -1)
                pattern[position] = former
                shift(pattern, position, 1)
    seated = draw.sample(range(count), count)
    return [
        list(row)
        for pattern in seats
        for row in zip(*(seated[seat:] + seated[:seat] for seat in pattern), strict=True)
    ]


def _meetings(tuples: Iterable[Sequence[int]], count: int) -> Counter[int]:
    return Counter(a * count + b for row in tuples for a, b in combinations(sorted(row), 2))


class _Search:
    """Swaps texts between tuples whenever that does not make pairs recur more."""

    def __init__(
        self,
        rows: list[list[int]],
        fixed: Sequence[Sequence[int]],
        count: int,
        draw: random.Random,
    ) -> None:
        self.rows, self.count, self.draw = rows, count, draw
        self.meetings = _meetings(chain(rows, fixed), count)
        self.copies = Counter(map(frozenset, chain(rows, fixed)))
        # Spread evenly, no pair would meet more often than this.
        self.fair = max(1, self.meetings.total() // math.comb(count, 2))

    def run(self, progress: Progress) -> list[list[int]]:
        """The tuples in a random order, once no swap seems to help."""
        in_vain = 0
        for sweep in range(MOST_SWEEPS):
            progress(1 - 0.9 ** (sweep + 1), "Spreading the pairs")
            if in_vain > PATIENCE or not (crowded := self._crowded()):
                break
            for row, position in crowded * max(1, len(self.rows) // len(crowded) // 50):
                if self._is_crowded(row, position):
                    in_vain = 0 if self._try_swap(row, position) else in_vain + 1
        self.draw.shuffle(self.rows)
        return self.rows

    def _crowded(self) -> list[tuple[list[int], int]]:
        pairs = (pair for pair, times in self.meetings.items() if times > self.fair)
        suspects = {text for pair in pairs for text in divmod(pair, self.count)}
        suspects.update(*(texts for texts, copies in self.copies.items() if copies > 1))
        return [
            (row, position)
            for row in (self.rows if suspects else ())
            for position, text in enumerate(row)
            if text in suspects and self._is_crowded(row, position)
        ]

    def _is_crowded(self, row: list[int], position: int) -> bool:
        pairs = self._pairs(row[position], row)
        return any(self.meetings[p] > self.fair for p in pairs) or self.copies[frozenset(row)] > 1

    def _pairs(self, text: int, others: Iterable[int]) -> list[int]:
        count = self.count
        return [text * count + o if text < o else o * count + text for o in others if o != text]

    def _try_swap(self, row: list[int], position: int) -> bool:
        """Swaps with a random tuple unless that is worse, and says whether it was better."""
        other = self.draw.choice(self.rows)
        mine, theirs = row[position], other[position]
        if mine in other or theirs in row:
            return False
        stay = [text for text in row if text != mine and text not in other]
        stay_there = [text for text in other if text != theirs and text not in row]
        parted = self._pairs(mine, stay) + self._pairs(theirs, stay_there)
        joined = self._pairs(theirs, stay) + self._pairs(mine, stay_there)
        meetings, copies = self.meetings, self.copies
        before = [frozenset(row), frozenset(other)]
        after = [texts ^ {mine, theirs} for texts in before]
        change = sum(meetings[p] for p in joined) - sum(meetings[p] - 1 for p in parted)
        if stay:  # otherwise the two tuples merely change places
            change += REPEATED_TUPLE * sum(copies[texts] for texts in after)
            change -= REPEATED_TUPLE * sum(copies[texts] - 1 for texts in before)
        if change <= 0:
            row[position], other[position] = theirs, mine
            meetings.subtract(parted)
            meetings.update(joined)
            copies.subtract(before)
            copies.update(after)
        return change < 0
