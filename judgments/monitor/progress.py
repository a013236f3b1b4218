"""How far a study is, how fast it is going and what it has cost."""

from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal
from typing import NamedTuple

from django.db.models import Count, Q, Sum
from django.utils import timezone

from experiments.design.recall import design_size
from experiments.models import State, Study
from judgments.assignment import pool
from judgments.assignment.lists import places
from judgments.assignment.sql import Sql
from judgments.models import Annotator, Status
from judgments.pay.accounts import statement

PACE_WINDOW = timedelta(minutes=15)
PACE_SAMPLE = 1000  # the latest answers that the pace is judged by
SHORTEST_SPAN = timedelta(seconds=20)
ACTIVE_WITHIN = timedelta(minutes=2)


class Quota(NamedTuple):
    """How many answers a study's items have, of those that they want."""

    filled: int
    wanted: int


@dataclass(frozen=True)
class Progress:
    """How far collection has come, as the overview and the API show it."""

    judgments: int  # those that count: not gold, not excluded
    filled: int
    wanted: int
    annotators: int
    active: int
    excluded: int
    per_hour: float | None
    seconds_left: float | None
    cost: Decimal

    @property
    def share(self) -> float:
        return self.filled / self.wanted if self.wanted else 0


def quota(study: Study) -> Quota:
    """How many of the answers that the real items want have been given."""
    wanted = design_size(study).wanted
    if not (study.lists and study.annotators.filter(list_number__gt=0, preview=False).exists()):
        return Quota(max(0, wanted - pool.answers_lacking(Sql(), study.pk)), wanted)
    # What people gave before they dropped out is analysed, but finishes no list.
    share = wanted / study.lists
    done = sum(
        min(each.judgments, share - (each.finished < study.overlap))
        for each in places(Sql(), study.pk, study.lists).values()
    )
    return Quota(round(done), wanted)


def is_filled(study: Study) -> bool:
    """Whether the study has all the answers that it wants. Quick enough to ask every second."""
    if not study.lists and pool.has_unfinished_item(Sql(), study.pk):
        return False
    filled, wanted = quota(study)
    return 0 < wanted <= filled


def progress(study: Study) -> Progress:
    """How far the collection has got, how fast it goes and what it costs."""
    filled, wanted = quota(study)
    lately = Q(status=Status.WORKING, last_seen_at__gt=timezone.now() - ACTIVE_WITHIN)
    people = Annotator.objects.enrolled(study).aggregate(
        judgments=Sum("real_answers", filter=Q(excluded=False), default=0),
        annotators=Count("pk", filter=Q(answers__gt=0)),
        active=Count("pk", filter=lately),
        excluded_people=Count("pk", filter=Q(excluded=True)),
    )
    per_hour = pace(study) if study.state == State.OPEN and filled < wanted else None
    return Progress(
        judgments=people["judgments"],
        filled=filled,
        wanted=wanted,
        annotators=people["annotators"],
        active=people["active"],
        excluded=people["excluded_people"],
        per_hour=per_hour,
        seconds_left=3600 * (wanted - filled) / per_hour if per_hour else None,
        cost=statement(study).cost,
    )


def pace(study: Study) -> float | None:
    """Real answers an hour, of late. None if nobody has been answering."""
    now = timezone.now()
    latest = study.answers.order_by("-id").values_list("answered_at", "gold")[:PACE_SAMPLE]
    recent = [(at, gold) for at, gold in latest if at and now - PACE_WINDOW < at]
    if len(recent) < 2:
        return None
    span = now - min(at for at, _ in recent)
    if len(recent) < PACE_SAMPLE:
        span = max(span, SHORTEST_SPAN)
    return sum(not gold for _, gold in recent) * (timedelta(hours=1) / span)
