"""Gold: texts that are known to lie at the top, in the middle or at the bottom of the scale."""

import random
from collections.abc import Collection, Sequence
from itertools import cycle, islice

from experiments.models import Gold, Item, Study
from phraselab.design.pairing import crossed_pairs

LABELS = ("best", "middle", "worst")
GOLD_TUPLES = 200  # more than one person meets, few enough to notice a bad one


def known_items(
    study: Study, gold: Sequence[Gold], training: int, struck: Collection[str]
) -> tuple[list[Item], list[Item]]:
    """Tuples of one best text, one worst, and middle ones for the rest."""
    best, middle, worst = ([each.text for each in gold if each.label == name] for name in LABELS)
    # Feedback gives the two ends away, so training has best and worst texts of its own.
    spare = min(training, len(best) // 3, len(worst) // 3)
    hidden = max(GOLD_TUPLES, len(best), len(worst))
    return (
        _tuples(study, best[:spare], middle, worst[:spare], training),
        _tuples(study, best[spare:], middle, worst[spare:], hidden),
    )


def _tuples(
    study: Study, best: list[str], middle: list[str], worst: list[str], limit: int
) -> list[Item]:
    between, draw = study.options["tuple_size"] - 2, random.Random(study.seed)
    if len(middle) < between:
        return []
    fillers, items = cycle(draw.sample(middle, len(middle))), []
    for top, bottom in crossed_pairs(len(best), len(worst), limit, study.seed):
        options = [best[top], worst[bottom], *islice(fillers, between)]
        draw.shuffle(options)
        details = {"worst": options.index(worst[bottom])}
        items.append(Item(options=options, correct=options.index(best[top]), details=details))
    return items
