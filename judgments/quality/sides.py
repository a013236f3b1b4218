"""Telling a habit of one side from pairs whose better option sat on one side."""

from collections import defaultdict
from typing import Any

from experiments.storage.bulk import batches
from judgments.models import Annotator, Flag

LEANS_FROM = 0.65  # of a person's answers
FEWEST_ANSWERS = 10


def forgive_shared_sides(study: Any, people: Any = Annotator) -> None:
    """Unflag "always one side" where pairs were not counterbalanced and most others lean so too.

    Without others to compare with, such pairs show no habit either. A migration passes its own
    `people` model.
    """
    reversible = "reversible" if people is Annotator else "ready_made"  # as that migration has it
    if not study.items.filter(**{reversible: True}).exists():
        return
    enrolled = people.objects.filter(study=study, preview=False)
    told = enrolled.filter(answers__gte=FEWEST_ANSWERS)
    rows = list(told.values_list("pk", "flags", "answers", "first_picks", "last_picks"))
    to_first, to_last = (sum(row[side] >= LEANS_FROM * row[2] for row in rows) for side in (3, 4))
    forgiven = defaultdict(list)  # by the flags that they keep
    for pk, flags, _, first, last in rows:
        others, alike = len(rows) - 1, (to_first if first > last else to_last) - 1
        if Flag.ONE_SIDE in flags and 2 * alike >= others:
            forgiven[tuple(flag for flag in flags if flag != Flag.ONE_SIDE)].append(pk)
    for kept, ids in forgiven.items():
        for some in batches(ids):
            people.objects.filter(pk__in=some).update(flags=list(kept), first_picks=0, last_picks=0)
