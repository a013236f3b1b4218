"""Answers the questions of `experiments.collected.Collected`, where each is described."""

from collections.abc import Collection

from django.db.models import Count, Q, Sum

from experiments.models import Study
from judgments.models import Annotator, Answer


class StoredAnswers:
    """What has been collected, read from the tables of annotators and answers."""

    def answer_count(self, study: Study, at_most: int | None = None) -> int:
        return study.answers.all()[:at_most].count()

    def totals(self, study: Study) -> dict[str, int]:
        return Annotator.objects.enrolled(study).aggregate(
            judgments=Sum("real_answers", filter=Q(excluded=False), default=0),
            people=Count("pk", filter=Q(answers__gt=0)),
        )

    def held_items(self, study: Study) -> set[int]:
        hands = Annotator.objects.enrolled(study).exclude(hand=[]).values_list("hand", flat=True)
        return {trial["item"] for hand in hands for trial in hand}

    def answered_items(self, item_ids: Collection[int]) -> set[int]:
        return set(Answer.objects.filter(item__in=item_ids).values_list("item", flat=True))
