"""An answer is one point of the scale, perhaps with a comment and a comprehension answer."""

from collections.abc import Sequence
from typing import Any

from experiments.models import Study
from judgments.task_interface import LONGEST_DETAIL
from phraselab.design.rating.materials import Material
from phraselab.design.rating.order import own_order
from phraselab.design.rating.scale import MOST_SLIDER_STEPS
from phraselab.design.rating.sets import MaterialSet
from tasks.rating.options import FURTHER_RATINGS, further_questions, scale_of
from tasks.rating.stored import arrangement_of, stored_sets

OPTIONS = range(2, MOST_SLIDER_STEPS + 1)
PICKS = (1,)
ON_A_SCALE = True


def arrange(count: int, known: bool) -> list[int]:
    """A scale is never shuffled."""
    return list(range(count))


def passes(choice: Sequence[int], correct: int, details: Any) -> bool:
    """Gold is passed by any rating in its expected range."""
    low, high = details["expected"]
    return low <= choice[0] <= high


def further(options: Sequence[str], details: Any) -> dict[str, Sequence[str]]:
    """A comment is taken even if they have been switched off since the page was loaded."""
    allowed = {"comment": (), **dict.fromkeys(FURTHER_RATINGS, options)}
    return (
        allowed | {"answer": choices} if (choices := details["shown"].get("choices")) else allowed
    )


def page(study: Study) -> dict[str, Any]:
    """The scale, any further questions, and whether to offer a comment."""
    scale = scale_of(study)
    comments = {"comments": study.options["comments"], "longestComment": LONGEST_DETAIL}
    questions = [
        {"name": name, "question": text, "labels": own.labels}
        for name, (text, own) in further_questions(
            study.options, study.protocol.translation
        ).items()
    ]
    first = {"kind": scale.kind, "points": scale.points, "labels": scale.labels}
    return {**first, "further": questions, **comments}


def order_for(
    sets: Sequence[MaterialSet], number: int, seed: int, person: str
) -> dict[str, list[Material]]:
    """A person's order follows from the study's seed and their pseudonym."""
    return own_order(sets, number, f"{seed}:{person}")


def list_order(study_id: int, number: int, person: str) -> list[tuple[str, list[int]]]:
    """The items of a list, block by block, as this person meets them."""
    seed = Study.objects.values_list("seed", flat=True).get(pk=study_id)
    blocks = order_for(stored_sets(study_id), number, seed, person)
    return [(name, [material.id for material in trials]) for name, trials in blocks.items()]


def block_instructions(study: Study) -> dict[str, str]:
    """Each block's instructions, as written on the Design page."""
    return arrangement_of(study).blocks
