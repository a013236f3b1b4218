"""The order in which one person meets the trials of their list."""

import random
from collections.abc import Sequence

from phraselab.design.rating.materials import Material
from phraselab.design.rating.sets import PRACTICE, MaterialSet, natural

WARM_UP = 3  # a block opens with this many fillers, if it can spare them


def own_order(
    sets: Sequence[MaterialSet], number: int, seed: int | str
) -> dict[str, list[Material]]:
    """The trials of list `number` by block, without practice. One seed gives one order.

    Blocks follow one another in the order of their names, and each is shuffled by itself.
    """
    draw = random.Random(seed)
    return {name: _mix(*block, draw) for name, block in blocks_of(sets, number, draw).items()}


def blocks_of(
    sets: Sequence[MaterialSet], number: int, draw: random.Random
) -> dict[str, tuple[list[Material], list[Material]]]:
    """Each block's fillers and targets. Fillers that name no block go where most are lacking."""
    blocks: dict[str, tuple[list[Material], list[Material]]] = {}
    spare = []
    for each in sets:
        for material in each.on_list(number) if each.design != PRACTICE else ():
            if each.is_experiment or material.block:
                blocks.setdefault(material.block, ([], []))[each.is_experiment].append(material)
            else:
                spare.append(material)
    blocks = {name: blocks[name] for name in sorted(blocks, key=natural)} or {"": ([], [])}
    draw.shuffle(spare)
    for material in spare:
        min(blocks.values(), key=lambda block: len(block[0]) - len(block[1]))[0].append(material)
    return blocks


def _mix(fillers: list[Material], targets: list[Material], draw: random.Random) -> list[Material]:
    """A filler first, and as few targets side by side as the fillers allow."""
    draw.shuffle(fillers)
    draw.shuffle(targets)
    trials: list[Material] = []
    last = None
    for place, count in enumerate(_run_lengths(len(fillers), len(targets), draw)):
        trials += fillers[place : place + 1]
        for beside_a_target in [False, *[True] * count][:count]:
            last = targets.pop(_least_alike(targets, last, beside_a_target))
            trials.append(last)
    return trials


def _run_lengths(fillers: int, targets: int, draw: random.Random) -> list[int]:
    """How many targets follow each filler."""
    if not fillers:
        return [targets]
    opening = max(0, min(WARM_UP - 1, fillers - targets))
    each, more = divmod(targets, fillers - opening)
    lengths = [each + 1] * more + [each] * (fillers - opening - more)
    draw.shuffle(lengths)
    return [0] * opening + lengths


def _least_alike(deck: list[Material], last: Material | None, beside: bool) -> int:
    """The first target that is another item, and of another experiment if it comes `beside` it."""
    if last is None:
        return 0

    def likeness(place: int) -> int:
        same_set = deck[place].set == last.set
        return same_set * (beside + 2 * (deck[place].item == last.item))

    return min(range(min(len(deck), 50)), key=likeness)
