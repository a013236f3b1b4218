"""The rows, searches and sort orders that the pages and the API share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, NullIf

from accounts.models import Role
from experiments.models import Kind, Study
from judgments.models import Annotator, Answer


@dataclass(frozen=True)
class SearchAndSorts:
    search: list[str] = field(default_factory=list)
    sorts: Mapping[str, Any] = field(default_factory=dict)


def _ratio(part: str, whole: str) -> Any:
    return Cast(part, FloatField()) / NullIf(Cast(whole, FloatField()), 0.0)


ANNOTATORS = SearchAndSorts(
    ["pseudonym", "status"],
    {
        "annotator": "pseudonym",
        "status": "status",
        "answers": "answers",
        "gold": _ratio("gold_right", "gold_seen"),
        "time": _ratio("total_ms", "timed_answers"),
        "seen": "last_seen_at",
    },
)
PHRASES = SearchAndSorts(
    ["text"],
    {
        "phrase": "text",
        "shown": "shown",
        "chosen": "chosen",
        "score": _ratio("chosen", "shown"),
        "pooled": "pooled",
    },
)
# Items are searched by `items`, since their texts are in other tables.
ITEMS = SearchAndSorts(sorts={"item": "id", "answers": "answered", "wanted": "target"})
ANSWERS = SearchAndSorts(sorts={"when": "id", "time": "response_ms", "gold": "gold"})
GROUPS = {"flagged": ~Q(flags=[]) & Q(excluded=False), "excluded": Q(excluded=True)}


def annotator_columns(study: Study, user: Any) -> SearchAndSorts:
    """Only those who may see platform ids can search by them."""
    if not Study.objects.visible_to(user, Role.EDITOR).filter(pk=study.pk).exists():
        return ANNOTATORS
    return replace(ANNOTATORS, search=[*ANNOTATORS.search, "platform_id"])


def annotators(study: Study, show: str = "") -> QuerySet:
    """The study's people, or those of one of GROUPS, the latest seen first."""
    people = Annotator.objects.enrolled(study).filter(GROUPS.get(show, Q()))
    return people.defer("hand", "training").order_by(F("last_seen_at").desc(), "pk")


def phrases(study: Study) -> QuerySet:
    return study.stimuli.filter(Q(struck=False) | Q(shown__gt=0)).order_by("text")


def items(study: Study, text: str = "") -> QuerySet:
    found = study.items.filter(kind=Kind.REAL, retired=False).order_by("id")
    if not (text := text.strip()):
        return found
    if not study.stimuli.exists():
        return found.filter(source__icontains=text)
    matching = study.stimuli.filter(text__icontains=text).values("pk")
    return found.filter(Q(left__in=matching) | Q(right__in=matching))


def answers(
    study: Study,
    *,
    annotator: int | None = None,
    item: int | None = None,
    phrase: int | None = None,
) -> QuerySet:
    rows = Answer.objects.select_related("item", "annotator").order_by("-id")
    if annotator is item is phrase is None:
        return rows.filter(study=study)
    # Narrowed through their own indexes: with the study named, SQLite would walk all its answers.
    if annotator is not None:
        rows = rows.filter(
            annotator__in=list(study.annotators.filter(pk=annotator).values_list("pk", flat=True))
        )
    if item is not None:
        rows = rows.filter(item__in=list(study.items.filter(pk=item).values_list("pk", flat=True)))
    if phrase is not None:
        pairs = study.items.filter(Q(left__pk=phrase) | Q(right__pk=phrase))
        rows = rows.filter(item__in=list(pairs.values_list("pk", flat=True)))
    return rows


def as_shown(answer: Answer) -> list[dict[str, Any]]:
    """The options in the order seen, each with its place in the choice, if it has one."""
    places = {option: place for place, option in enumerate(answer.choice, 1)}
    return [{"text": answer.item.options[i], "place": places.get(i)} for i in answer.order]
