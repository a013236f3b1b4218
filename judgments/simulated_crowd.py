"""A simulated crowd for a study that is marked as simulated."""

import random
from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from experiments.models import Kind, Study
from judgments.models import Annotator, Status
from judgments.outside_answers import OutsideAnswer, store_answers
from judgments.task_interface import answering, graded_choices

GOLD_EACH = 12
CAREFUL, GUESSING = 0.95, 0.35  # the chance of passing a gold question


class SimulatedCrowd:
    """Made-up people. Their answers follow from the seed, so an interrupted delivery can go on."""

    def __init__(self, study: Study, size: int) -> None:
        self.study, self.chance = study, random.Random(study.seed)
        names = [f"simulated-{number:02}" for number in range(1, size + 2)]
        Annotator.objects.bulk_create(
            [Annotator(study=study, pseudonym=name, status=Status.COMPLETED) for name in names],
            ignore_conflicts=True,
        )
        ids = dict(study.annotators.values_list("pseudonym", "pk"))
        *careful, guesser = (ids[name] for name in names)
        real = list(study.task_app.part("demo").answers(study, careful, self.chance))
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
        gold: list[Any] = list(items.values_list("pk", "options", "correct", "details"))
        task = answering(self.study.task)
        for person in people:
            for item, options, *key in self.chance.sample(gold, min(GOLD_EACH, len(gold))):
                graded = graded_choices(task, len(options), *key)
                right = self.chance.random() < accuracy
                fitting = [choice for choice in graded if graded[choice] == right] or list(graded)
                order, choice = list(range(len(options))), self.chance.choice(fitting)
                yield OutsideAnswer(person, item, order, choice, reading_time(self.chance))


def reading_time(chance: random.Random) -> int:
    """A believable response time, in milliseconds."""
    return round(2500 * chance.lognormvariate(0, 0.4))
