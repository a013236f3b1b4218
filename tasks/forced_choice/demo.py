"""The task's demo study, and the answers of a simulated crowd."""

import random
from collections.abc import Iterator

import pandas as pd

from experiments.changes import real_items
from experiments.models import Study
from jobs.run import Run
from judgments.outside_answers import OutsideAnswer
from judgments.simulated_crowd import reading_time
from phraselab.stats.simulate import BASELINE_EFFECTS, simulate_choices, simulate_merit
from tasks.forced_choice.models import WORDS
from tasks.forced_choice.phrases import drawing

SLUG, TITLE = "demo", "Demo: which phrase makes more sense?"
EFFECTS = {**BASELINE_EFFECTS, "cosine_dil": 0.3}


def design(run: Run, study: Study) -> None:
    """Draw phrases and gold from the study's corpus."""
    drawing.generate_phrases(
        run.within(0, 0.7), study, count=600, adjectives=80, nouns=200, veto=[]
    )
    drawing.propose_gold_phrases(run.within(0.7, 1), study, count=20)


def answers(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    """Simulated choices, which follow the phrases' predictors."""
    stimuli = study.stimuli.order_by("pk").values_list("pk", *WORDS, "predictors")
    phrases = pd.DataFrame.from_dict(
        {pk: {"adjective": a, "noun": n, **predictors} for pk, a, n, predictors in stimuli}, "index"
    )
    items = real_items(study).order_by("pk").values_list("pk", "left_id", "right_id")
    pairs = pd.DataFrame(list(items), columns=["item", "left", "right"])
    merit = simulate_merit(phrases, EFFECTS, seed=study.seed)
    made = simulate_choices(pairs, merit, annotators=len(people), seed=study.seed)
    for item, person, right in made[["item", "annotator", "chose_right"]].to_numpy(int).tolist():
        yield OutsideAnswer(people[person], item, (0, 1), (right,), reading_time(chance))
