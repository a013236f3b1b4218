"""The task's demo study, and the answers of a simulated crowd."""

import math
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from experiments.design.uploads import read_items
from experiments.lifecycle.studies import update_study
from experiments.models import Study
from jobs.run import Run
from judgments.outside_answers import OutsideAnswer
from judgments.simulated_crowd import reading_time
from phraselab.design.rating.order import own_order
from phraselab.stats.rating.simulate import Crowd, as_points
from tasks.rating.apps import KEY
from tasks.rating.options import scale_of
from tasks.rating.stored import stored_sets

SLUG, TITLE = "demo-ratings", "Demo: how natural are these questions?"
MATERIALS = Path(__file__).with_name("static") / "rating" / "model-written-materials.csv"
# Invented, in log-odds from the middle of the scale.
MEANS = {"short-that": 2.4, "short-whether": 2.0, "long-that": 1.3, "long-whether": -1.4}


def design(run: Run, study: Study) -> None:
    """A two-by-two experiment on questions out of whether-clauses, among fillers."""
    update_study(study=study, options={"factors": "dependency, clause", "participants": 28})
    upload, table = read_items(KEY, MATERIALS)
    upload.store(study, table, "")
    study.record(gold="The materials and their expected ratings are model-written.")


def answers(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    """Simulated ratings of whole lists, with an island effect."""
    sets, size, crowd = stored_sets(study), scale_of(study).size, Crowd()
    leanings: dict[tuple, float] = {}

    def leaning(sd: float, *of: object) -> float:
        return leanings.setdefault(of, chance.gauss(0, sd))

    for place, person in enumerate(people[: study.lists * study.overlap]):
        number = place % study.lists + 1
        study.annotators.filter(pk=person).update(list_number=number)
        trials = [each for block in own_order(sets, number, place).values() for each in block]
        for each in (each for each in trials if not each.expected):
            share = chance.random()
            latent = (
                MEANS.get(each.condition, 0) + math.log(share / (1 - share))
                + leaning(crowd.participant_sd, person)
                + leaning(crowd.participant_slope_sd, person, each.condition)
                + leaning(crowd.item_sd, each.set, each.item)
                + leaning(crowd.item_slope_sd, each.set, each.item, each.condition)
            )  # fmt: skip
            point = int(as_points(np.array(latent), size))
            yield OutsideAnswer(person, each.id, list(range(size)), [point], reading_time(chance))
