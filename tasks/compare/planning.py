"""Planning: how many prompts and answers tell two systems apart."""

from typing import Any

from common.phrasing import counted
from common.templatetags.workbench import percent
from experiments.changes import real_items
from experiments.models import Study
from jobs.run import Run
from modeling.planning.task_interface import Sizes, assumption
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import STEPS, Assumptions

ASSUMPTIONS = Assumptions(effect=0.1, seconds_per_answer=40)
WORDING = {
    "items": ("Prompts", "Leave empty for the study's own."),
    "effect": ("Lead to detect", "In win rate: 0.1 means that one system beats another 60 to 40."),
}
FIELDS = {
    "tie_share": assumption("Share of ties", 0, 0.9, "Taken as 0 if ties are switched off."),
    "likeness": assumption(
        "Likeness of answers", 0, 1, "The correlation of two people's answers about one pair."
    ),
}
UNITS, PER_ITEM = "prompts", "Answers per prompt"
RELIABILITY_OF = "of one prompt’s verdict"
NOTE = "Power is the chance of telling two given systems apart. It is computed, by a t test."


def design_facts(study: Study) -> dict[str, Any]:
    """The numbers of systems and prompts, and whether there are ties."""
    outputs = study.outputs.filter(struck=False)
    counts = {f"{name}s": outputs.values(name).distinct().count() for name in ("system", "prompt")}
    return counts | {"ties": study.options["ties"]}


def simulate(run: Run, study: Study, assumed: Assumptions, items: int | None) -> tuple[int, Sizes]:
    """The study's systems, or two if it has none, on its own prompts or on this many."""
    from phraselab.stats.planning.compare import Contest

    facts = design_facts(study)
    if not (prompts := items or facts["prompts"]):
        raise InputError("This study has no outputs yet. Say how many prompts to plan for.")
    systems, ties = max(facts["systems"], 2), assumed.tie_share * facts["ties"]
    contest = Contest(
        0.5 + assumed.effect, ties, assumed.likeness, assumed.alpha, systems, study.overlap
    )
    own = facts["prompts"] and real_items(study).count() * study.overlap / facts["prompts"]
    planned = max(round(own or study.overlap), 1)
    sizes = [
        {
            "per_item": answers,
            "planned": answers == planned,
            "power": contest.power(prompts, answers),
            "items_needed": contest.prompts_needed(answers),
            "reliability": contest.reliability(answers),
            **assumed.effort(prompts * answers),
        }
        for answers in sorted({planned, *(round(step * systems / 2) for step in STEPS)})
    ]
    size = next(size for size in sizes if size["planned"])
    needed = size["items_needed"]
    size["finding"] = (
        f"If one system beats another {percent(contest.win_rate)} of the time, "
        f"{counted(prompts, 'prompt')} with {counted(planned, 'answer')} each have a "
        f"{percent(size['power'])} chance of showing it. An 80% chance takes "
        f"{counted(needed, 'prompt')}, or {counted(needed * planned, 'answer')} in all."
    )
    return prompts, sizes
