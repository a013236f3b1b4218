"""The task's demo study, and the answers of a simulated crowd.

The words in demo.csv and their pleasantness were written by a language model. They are no norms.
"""

import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from experiments.changes import real_items
from experiments.design.gold import add_gold
from experiments.lifecycle.studies import update_settings
from experiments.models import Gold, Study
from jobs.run import Run
from judgments.outside_answers import OutsideAnswer
from judgments.simulated_crowd import reading_time
from phraselab.stats.best_worst.simulation import Judges
from phraselab.tables import read_table
from tasks.best_worst.tuples import add_texts, read_tuples

SLUG, TITLE = "demo-words", "Demo: which word is most pleasant?"
TEXTS = {
    "question": "Which word is the most pleasant, and which the least?",
    "best": "Most",
    "worst": "Least",
}
GOLD = {
    "best": "joy love delight happiness paradise kindness laughter bliss",
    "middle": "table paper corner button pencil shelf metre column",
    "worst": "torture murder agony misery disaster cruelty massacre plague",
}
MATERIALS = Path(__file__).with_name("demo.csv")


def design(run: Run, study: Study) -> None:
    """Sixty model-written words, and gold."""
    table = read_table(MATERIALS)
    add_texts(study=study, texts=table.text("text"), columns={"topic": table.text("topic")})
    gold = [Gold(text=text, label=label) for label in GOLD for text in GOLD[label].split()]
    add_gold(study=study, gold=gold)
    update_settings(study=study, values={}, protocol={}, texts=TEXTS)


def answers(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    """Simulated picks, which follow the model-labelled pleasantness."""
    table, items = read_table(MATERIALS), dict(read_tuples(real_items(study).order_by("pk")))
    numbers = {text: number for number, text in enumerate(table.text("text"))}
    tuples = [[numbers[text] for text in texts] for texts in items.values()]
    picks = Judges(len(people), noise=1.2, taste=0.5).answer(
        np.array(table.numbers("pleasantness")),
        tuples,
        study.overlap,
        np.random.default_rng(study.seed),
    )
    order = range(study.options["tuple_size"])
    asked = np.repeat(list(items), study.overlap).tolist()
    for item, who, ends in zip(asked, picks.annotator, picks.positions.T.tolist(), strict=True):
        yield OutsideAnswer(people[who], item, tuple(order), tuple(ends), reading_time(chance))
