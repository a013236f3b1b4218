"""A simulated crowd for a study that is marked as simulated."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from django.utils import timezone

from experiments.changes import real_items
from experiments.models import Kind, Study, Task
from judgments.models import Annotator, Status
from judgments.outside_answers import OutsideAnswer, store_answers
from phraselab.design.candidate_sets import CandidateSet
from phraselab.stats.rank_two_simulation import simulate_answers
from phraselab.stats.simulate import BASELINE_EFFECTS, simulate_choices, simulate_merit

EFFECTS = {**BASELINE_EFFECTS, "cosine_dil": 0.3}
GOLD_EACH = 12
CAREFUL, GUESSING = 0.95, 0.35  # the chance of passing a gold question


class SimulatedCrowd:
    """Its answers follow from the study's seed, so an interrupted delivery can go on."""

    def __init__(self, study: Study, size: int) -> None:
        self.study, self.chance = study, random.Random(study.seed)
        names = [f"simulated-{number:02}" for number in range(1, size + 2)]
        Annotator.objects.bulk_create(
            [Annotator(study=study, pseudonym=name, status=Status.COMPLETED) for name in names],
            ignore_conflicts=True,
        )
        ids = dict(study.annotators.values_list("pseudonym", "pk"))
        *careful, guesser = (ids[name] for name in names)
        real = list(REAL_ANSWERS[study.task](study, careful, self.chance))
        real += self._gold(careful, CAREFUL)
        self.chance.shuffle(real)
        self.answers = [*self._gold([guesser], GUESSING), *real]

    def deliver(self, share: float) -> None:
        """Store answers until this share of them has arrived."""
        due = self.answers[self.study.answers.count() : round(share * len(self.answers))]
        now = timezone.now()
        timed = (answer._replace(answered_at=now) for answer in due)
        store_answers(study=self.study, answers=timed, simulated=True, judge_by_gold=True)

    def _gold(self, people: list[int], accuracy: float) -> Iterator[OutsideAnswer]:
        items = self.study.items.filter(kind=Kind.GOLD).order_by("pk")
        gold: list[Any] = list(items.values_list("pk", "options", "correct"))
        places = 2 if self.study.task == Task.RANK_TWO else 1
        for person in people:
            for item, options, correct in self.chance.sample(gold, min(GOLD_EACH, len(gold))):
                order = list(range(len(options)))
                wrong = [option for option in order if option != correct]
                ranking = (
                    [correct, *wrong] if self.chance.random() < accuracy else [*wrong, correct]
                )
                yield OutsideAnswer(
                    person, item, order, ranking[:places], _reading_time(self.chance)
                )


def _reading_time(chance: random.Random) -> int:
    return round(2500 * chance.lognormvariate(0, 0.4))


def _choices(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    stimuli = study.stimuli.order_by("pk").values_list("pk", "adjective", "noun", "predictors")
    phrases = pd.DataFrame.from_dict(
        {pk: {"adjective": a, "noun": n, **predictors} for pk, a, n, predictors in stimuli}, "index"
    )
    items = real_items(study).order_by("pk").values_list("pk", "left_id", "right_id")
    pairs = pd.DataFrame(list(items), columns=["item", "left", "right"])
    merit = simulate_merit(phrases, EFFECTS, seed=study.seed)
    made = simulate_choices(pairs, merit, annotators=len(people), seed=study.seed)
    for item, person, right in made[["item", "annotator", "chose_right"]].to_numpy(int).tolist():
        yield OutsideAnswer(people[person], item, (0, 1), (right,), _reading_time(chance))


def _rankings(study: Study, people: list[int], chance: random.Random) -> Iterator[OutsideAnswer]:
    items = list(real_items(study).order_by("pk"))
    sets = [CandidateSet(item.source, item.options, item.methods) for item in items]
    for row in simulate_answers(sets, len(people), study.overlap, study.seed).to_dict("records"):
        person, item = people[row["annotator"]], items[row["item"]].pk
        choice = (row["first"], row["second"])
        yield OutsideAnswer(person, item, row["order"], choice, row["response_ms"])


REAL_ANSWERS: dict[str, Callable[[Study, list[int], random.Random], Iterator[OutsideAnswer]]] = {
    Task.FORCED_CHOICE: _choices,
    Task.RANK_TWO: _rankings,
}
