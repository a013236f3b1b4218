"""The files, presets and checks of a rating study."""

from collections import Counter
from functools import partial
from typing import Any

from django.db.models import F, QuerySet

from common.phrasing import counted, quoted
from experiments.design.interface import Check, Preset, TaskDesign, Upload
from experiments.models import Study
from phraselab.design.rating.checks import check_materials
from phraselab.design.rating.materials import FACTOR_FIELDS, FIELDS
from phraselab.design.rating.sets import LATIN_SQUARE
from tasks.rating import arranging
from tasks.rating.options import RatingOptions
from tasks.rating.stored import arrangement_of, experiments_of, stored_sets
from tasks.rating.uploading import add_materials

_ABOUT = (
    "One text a row. Only the text is needed. In an experiment, each item has a row for each "
    "condition; fillers and practice items go in sets of their own. Other columns are kept."
)
_FIELDS = [*FIELDS[:4], *FACTOR_FIELDS, *FIELDS[4:]]


def texts_of(study: Study) -> QuerySet:
    """The items of every kind, as the materials that can be searched and struck out."""
    return study.items.filter(replaced=False).annotate(text=F("source"), struck=F("retired"))


def _checks(study: Study) -> list[Check]:
    sets, checks = stored_sets(study), []
    if problems := check_materials(sets):
        more = f" And {len(problems) - 1:,} more." * (len(problems) > 1)
        level = "bad" if problems[0].fatal else "warn"
        checks.append(Check(level, f"{problems[0]}{more}", "study-design"))
    if untold := sum(not material.text for each in sets for material in each.materials):
        text = f"The import gave no text for {counted(untold, 'item')}."
        checks.append(Check("bad", text, "study-design"))
    for each in sets:
        struck = each.design == LATIN_SQUARE and any(m.retired for m in each.materials)
        shown = Counter(material.condition for material in each.on_list(1))
        if struck and len({shown[condition] for condition in each.conditions}) > 1:
            text = f"With items struck out, nobody sees {quoted(each.name)} in equal conditions."
            checks.append(Check("warn", text, "study-design"))
    if not study.lists and any(material.block for each in sets for material in each.materials):
        text = "Blocks are ignored in norming, where each person gets the texts most in need."
        checks.append(Check("warn", text, "study-design"))
    return checks


def _facts(study: Study) -> dict[str, Any]:
    sets = stored_sets(study)
    return {
        "lists": study.lists,
        "sets": {each.name: each.design for each in sets},
        "factors": experiments_of(study, sets),
        "block_instructions": arrangement_of(study).blocks,
    }


DESIGN = TaskDesign(
    item_name="text",
    material_name="text",
    overlap=10,
    presets={
        "rating": Preset(
            "Rate sentences in an experiment",
            "Your items in several conditions, among fillers, on a scale of seven points. Lists "
            "follow a Latin square, and an ordinal mixed model is refitted as answers arrive.",
        ),
        "norming": Preset(
            "Norm words or sentences",
            "Any number of texts, each rated by ten people in sessions of 100. Every text gets a "
            "pooled score with an interval.",
            protocol={"session_length": 100},
        ),
    },
    uploads={
        "materials": Upload("Upload materials", _ABOUT, _FIELDS, add_materials),
        "new-materials": Upload(
            "Replace the materials",
            f"This file takes the place of all that the study has. {_ABOUT}",
            _FIELDS,
            partial(add_materials, replace=True),
        ),
    },
    list_upload="materials",
    options=RatingOptions,
    fixed_options=["scale", "questions"],
    why_no_proposals=lambda study: "A filler becomes gold when its row has an expected rating.",
    materials=texts_of,
    strike=arranging.strike,
    withdraw=arranging.strike,
    clear=arranging.clear,
    forget=arranging.forget,
    copy_materials=arranging.copy_arrangement,
    follow_settings=arranging.follow_settings,
    materials_page="study-rated-texts",
    checks=_checks,
    facts=_facts,
    tabs=[("study-design", "Sets"), ("study-lists", "Lists"), ("study-rated-texts", "Texts")],
    result_tabs=[("study-by-items", "By item"), ("study-by-participants", "By participant")],
)
