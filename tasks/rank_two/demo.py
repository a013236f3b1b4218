"""The task's demo study, and the answers of a simulated crowd."""

import random
from collections.abc import Iterator

from experiments.changes import real_items
from experiments.models import Study
from jobs.run import Run
from judgments.outside_answers import OutsideAnswer
from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats.rank_two_simulation import simulate_answers
from tasks.rank_two.sentences import drawing

SLUG, TITLE = "demo-sentences", "Demo: which sentences are closest?"


def design(run: Run, study: Study) -> None:
    """Draw candidate sets and gold from the study's corpus."""
    drawing.generate_sets(run, study, size=200, keep=0.5, own_pool=False)
    drawing.propose_paraphrases(Run(), study, count=20)


def answers(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    """Simulated rankings, which favour the measures' candidates over random ones."""
    items = list(real_items(study).order_by("pk"))
    sets = [CandidateSet(item.source, item.options, item.methods) for item in items]
    for row in simulate_answers(sets, len(people), study.overlap, study.seed).to_dict("records"):
        person, item = people[row["annotator"]], items[row["item"]].pk
        choice = (row["first"], row["second"])
        yield OutsideAnswer(person, item, row["order"], choice, row["response_ms"])
