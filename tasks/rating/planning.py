"""Planning a rating study: power by participants and items."""

from typing import Any

from common.phrasing import counted, quoted
from common.templatetags.workbench import fixed, percent
from experiments.changes import real_items
from experiments.models import Study
from jobs.run import Run
from modeling.planning.task_interface import Sizes, assumption
from phraselab.design.rating.scale import YES_NO
from phraselab.design.rating.sets import ALL_TO_ALL, BETWEEN_ITEMS, LATIN_SQUARE, PRACTICE
from phraselab.errors import InputError
from phraselab.stats.planning.assumptions import Assumptions
from tasks.rating.options import scale_of
from tasks.rating.stored import arrangement_of, stored_sets

ASSUMPTIONS = Assumptions(effect=0.6, item_sd=0.5, seconds_per_answer=8, excluded_share=0.1)
WORDING = {
    "effect": ("Effect to detect", "In log-odds: 1 is about 0.8 points on a scale of seven."),
    "items": ("Items", "Of the first experiment. Leave empty for the study's own."),
    "item_sd": ("Spread of the effect among items", "A standard deviation, in log-odds."),
}
FIELDS = {
    "person_sd": assumption(
        "Spread of the effect among people", 0, 3, "A standard deviation, in log-odds."
    ),
}
UNITS, PER_ITEM = "items", "Participants"
RELIABILITY_OF = "of a text’s mean"
NOTE = (
    "Power is that of a main effect in the first experiment. In norming it is the chance of "
    "telling two texts apart, and the participants are those who rate each text."
)
MOST_ITEMS, MOST_RATERS = 500, 1_000  # simulated
ENOUGH = 0.8


def design_facts(study: Study) -> dict[str, Any]:
    """The lists, the scale and the designs that were chosen."""
    designs = arrangement_of(study).designs
    return {"lists": study.lists, "scale": study.options["scale"], "designs": designs}


def simulate(run: Run, study: Study, assumed: Assumptions, items: int | None) -> tuple[int, Sizes]:
    """The first experiment, or norming; without materials, two conditions among fillers."""
    from phraselab.stats.planning import rating

    sets, points, texts = stored_sets(study), scale_of(study).size, real_items(study).count()
    if not (sets or items):
        raise InputError("This study has no materials yet. Say how many items to plan for.")
    if sets and not study.lists:
        return items or texts, _norming(study, assumed, items or texts)
    if first := next((each for each in sets if each.is_experiment), None):
        design, cells, lists = first.design, len(first.conditions), study.lists
        own = len({material.item for material in first.on_list(1)})
        rest = [each for each in sets if each is not first and each.design != PRACTICE]
        others = sum(not material.expected for each in rest for material in each.on_list(1))
    else:
        design, cells, lists, own, others = LATIN_SQUARE, 2, 2, 0, items or 0
    items, people = items or own, lists * study.overlap
    if not 3 <= items <= MOST_ITEMS or not 3 <= people <= MOST_RATERS:
        raise InputError(f"A plan is for 3 to {MOST_ITEMS} items and 3 to {MOST_RATERS:,} people.")
    rounded = (max(2, round(share * items / cells)) * cells for share in (0.5, 1.5, 2))
    counts = list(dict.fromkeys([items, *rounded]))
    sizes = rating.plan_experiment(design, cells, people, counts, points, assumed, run.progress)
    trials = others + items * (cells if design == ALL_TO_ALL else 1)
    for size in sizes:
        people = size["per_item"] = size.pop("participants")
        each = people if design in (ALL_TO_ALL, BETWEEN_ITEMS) else people / cells
        size["reliability"] = rating.mean_reliability(each, points, rating.crowd_of(assumed))
        size |= assumed.effort(people * trials)
    name = f" in {quoted(first.name)}" if first else ""
    _conclude(sizes, study, assumed, f"and {counted(items, 'item')}{name}")
    return items, sizes


def _norming(study: Study, assumed: Assumptions, texts: int) -> Sizes:
    from phraselab.stats.planning import rating

    points, planned = scale_of(study).size, min(study.overlap, MOST_RATERS)
    sizes = [
        {"per_item": each, "planned": each == planned, **assumed.effort(texts * each)}
        | {"power": rating.norming_power(each, points, assumed)}
        | {"reliability": rating.mean_reliability(each, points, rating.NORMING_CROWD)}
        for each in sorted({*rating.RATINGS_PER_WORD, planned})
    ]
    _conclude(sizes, study, assumed, "for each text")
    return sizes


def _conclude(sizes: Sizes, study: Study, assumed: Assumptions, material: str) -> None:
    """Give the planned size its finding."""
    from phraselab.stats.planning.rating import effect_in_points

    scale, planned = scale_of(study), next(size for size in sizes if size["planned"])
    gap = effect_in_points(assumed.effect, scale.size)
    amount = f"{fixed(100 * gap, 0)} percentage" if scale.kind == YES_NO else fixed(gap)
    enough = next((size["per_item"] for size in sizes if size["power"] >= ENOUGH), None)
    planned["finding"] = (
        f"With {counted(planned['per_item'], 'participant')} {material}, there is a "
        f"{percent(planned['power'])} chance of showing a difference of about {amount} points. "
    ) + (
        f"Of the sizes below, {counted(enough, 'participant')} is the first to reach {ENOUGH:.0%}."
        if enough
        else f"None of the sizes below reaches {ENOUGH:.0%}."
    )
