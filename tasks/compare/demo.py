"""The task's demo study, and the answers of a simulated crowd.

Its prompts and outputs, in demo.jsonl, are model-written. The four systems are made up.
"""

import random
from collections.abc import Iterator
from pathlib import Path

from experiments.changes import real_items
from experiments.models import Study
from jobs.run import Run
from judgments.outside_answers import OutsideAnswer
from judgments.simulated_crowd import reading_time
from phraselab.tables import read_table
from tasks.compare.gold import propose_gold
from tasks.compare.outputs import add_outputs

SLUG, TITLE = "demo-compare", "Demo: which made-up assistant is best?"
QUALITY = {"Alder": 1.2, "Birch": 0.6, "Cedar": -0.2, "Dogwood": -1.6}  # in log-odds
OUTPUT_SD, SIDE, MARGIN = 0.7, 0.15, 0.7


def design(run: Run, study: Study) -> None:
    """Add the outputs, and propose gold from them."""
    add_outputs(study=study, table=read_table(Path(__file__).with_name("demo.jsonl")))
    study.record(materials="The prompts and outputs are model-written, for made-up systems.")
    propose_gold(run, study, count=12)


def answers(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    """Simulated verdicts, which follow each system's quality and each output's own luck."""
    merit = {
        (prompt, system): chance.gauss(QUALITY.get(system, 0), OUTPUT_SD)
        for prompt, system in study.outputs.order_by("pk").values_list("prompt", "system")
    }
    for item in real_items(study).order_by("pk"):
        first = chance.randrange(2)
        for turn, person in enumerate(chance.sample(people, min(study.overlap, len(people)))):
            order = (0, 1) if (first + turn) % 2 else (1, 0)
            left, right = (merit[item.source, item.methods[side][0]] for side in order)
            lead = chance.gauss(left - right + SIDE, 1.7)
            choice = () if abs(lead) < MARGIN else (order[lead < 0],)
            yield OutsideAnswer(person, item.pk, order, choice, 8 * reading_time(chance))
