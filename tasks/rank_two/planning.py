"""Planning a rank-two study."""

from typing import Any

from experiments.models import Study
from jobs.run import Run
from modeling.planning.task_interface import Sizes
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import RANK_TWO, Assumptions
from tasks.rank_two.sentences.candidates import shown_sets

ASSUMPTIONS = RANK_TWO
WORDING = {
    "items": ("Sources", "Leave empty for the study's own."),
    "effect": ("Effect to detect", "By how much one measure beats another, in log-odds."),
    "item_sd": ("Spread among candidates", "A standard deviation, in log-odds."),
}
UNITS, PER_ITEM = "sources", "Answers per source"
RELIABILITY_OF = "of candidates’ votes"
NOTE = "Power is that of the test between the first two measures."


def design_facts(study: Study) -> dict[str, Any]:
    """The number of candidates."""
    return {"candidates": study.candidates.filter(sentence__struck=False).count()}


def simulate(run: Run, study: Study, assumed: Assumptions, items: int | None) -> tuple[int, Sizes]:
    """Simulate the study's own sets, or this many invented ones."""
    from phraselab.stats.planning.rank_two import invent_sets, plan_rank_two

    if not (sets := invent_sets(items) if items else shown_sets(study, limit=None)):
        raise InputError("This study has no candidate sets yet. Say how many to plan for.")
    return len(sets), plan_rank_two(sets, assumed, study.overlap, run.progress)
