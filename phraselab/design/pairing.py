"""Balanced designs for paired comparison (Vecchi et al., section 3)."""

import random
from itertools import product

from phraselab.errors import InputError

Pair = tuple[int, int]


def feasible_per_side(count: int, per_side: int) -> int:
    """How often each of `count` phrases can stand on each side before a pair must repeat."""
    return min(per_side, (count - 1) // 2)


def balanced_pairs(count: int, per_side: int = 5, seed: int = 1) -> list[Pair]:
    """(left, right) indexes that put each phrase `per_side` times on each side.

    No phrase meets itself and no two meet twice, in either order. Too few phrases lower
    `per_side` to `feasible_per_side`; two phrases make one pair.

    The phrases are seated round a table, and in round r each faces the one r seats on. That is
    already valid, so shuffling the right-hand sides by swaps that keep it valid cannot get stuck.
    Round 1 is left as a ring, which links every phrase to every other: all scores share a scale.
    """
    if count < 2:
        raise InputError(f"A design needs at least 2 different phrases, and has {count}.")
    draw = random.Random(seed)
    seated = list(range(count))
    draw.shuffle(seated)
    if count == 2:
        return [(seated[0], seated[1])]
    rounds = feasible_per_side(count, per_side)
    faces: list[list[int]] = [[] for _ in range(count)]
    for seat, phrase in enumerate(seated):
        faces[phrase] = [seated[(seat + step) % count] for step in range(1, rounds + 1)]
    for turn in range(1, rounds):
        _shuffle_round(faces, turn, draw)
    return [(left, right) for left, rights in enumerate(faces) for right in rights]


def _shuffle_round(faces: list[list[int]], turn: int, draw: random.Random) -> None:
    """Fisher-Yates over one round's right-hand sides, skipping swaps that break the rules."""
    for a, of_a in enumerate(faces):
        b = int(draw.random() * (a + 1))
        of_b = faces[b]
        x, y = of_a[turn], of_b[turn]
        if y in of_a or x in of_b or a == y or b == x or a in faces[y] or b in faces[x]:
            continue
        of_a[turn], of_b[turn] = y, x


def crossed_pairs(firsts: int, seconds: int, limit: int, seed: int = 1) -> list[Pair]:
    """Up to `limit` distinct pairs of one index from each list, using each list evenly."""
    draw = random.Random(seed)
    if firsts * seconds <= limit:
        pairs = list(product(range(firsts), range(seconds)))
    else:
        longer, shorter = max(firsts, seconds), min(firsts, seconds)
        many, few = draw.sample(range(longer), longer), draw.sample(range(shorter), shorter)
        steps = (divmod(number, longer) for number in range(limit))
        pairs = [(many[place], few[(place + lap) % shorter]) for lap, place in steps]
        if firsts < seconds:
            pairs = [(first, second) for second, first in pairs]
    draw.shuffle(pairs)
    return pairs
