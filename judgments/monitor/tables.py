"""The rows, searches and sort orders that the pages and the API share."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import F, FloatField, Q, QuerySet
from django.db.models.functions import Cast, NullIf

from accounts.models import Role
from experiments.changes import real_items
from experiments.design.recall import design_size
from experiments.models import Study
from experiments.storage.bulk import as_json, id_list
from judgments.models import Annotator, Answer


@dataclass(frozen=True)
class SearchAndSorts:
    """The fields that a list is searched in, and what it can be sorted by."""

    search: list[str] = field(default_factory=list)
    sorts: Mapping[str, Any] = field(default_factory=dict)


def ratio(part: str, whole: str) -> Any:
    """One column over another, to sort by; null where the second is 0."""
    return Cast(part, FloatField()) / NullIf(Cast(whole, FloatField()), 0.0)


ANNOTATORS = SearchAndSorts(
    ["pseudonym", "status"],
    {
        "annotator": "pseudonym",
        "status": "status",
        "answers": "answers",
        "gold": ratio("gold_right", "gold_seen"),
        "time": ratio("total_ms", "timed_answers"),
        "seen": "last_seen_at",
    },
)
# Items are searched by `items`, since their options are stored as JSON.
ITEMS = SearchAndSorts(sorts={"item": "id", "answers": "answered", "wanted": "target"})
ANSWERS = SearchAndSorts(sorts={"when": "id", "time": "response_ms", "gold": "gold"})
GROUPS = {"flagged": ~Q(flags=[]) & Q(excluded=False), "excluded": Q(excluded=True)}
FEW_STIMULI = 100
_IN_QUOTES = r'"(\\.|[^"\\])*'  # a JSON string, up to its closing quote


def annotator_columns(study: Study, user: Any) -> SearchAndSorts:
    """How the user may search and sort annotators. Only editors can search by platform id."""
    if not Study.objects.visible_to(user, Role.EDITOR).filter(pk=study.pk).exists():
        return ANNOTATORS
    return replace(ANNOTATORS, search=[*ANNOTATORS.search, "platform_id"])


def annotators(study: Study, show: str = "") -> QuerySet:
    """The study's people, or those of one of GROUPS, the latest seen first."""
    people = Annotator.objects.enrolled(study).filter(GROUPS.get(show, Q()))
    return people.defer("hand", "training").order_by(F("last_seen_at").desc(), "pk")


def items(study: Study, text: str = "") -> QuerySet:
    """The real items in use; with a text, those that contain it."""
    found = real_items(study).order_by("id")
    if not (text := text.strip()):
        return found
    if not design_size(study).with_own_text:
        holding = study.stimuli.filter(text__icontains=text).values_list("pk", flat=True)
        if len(ids := holding[: FEW_STIMULI + 1]) <= FEW_STIMULI:  # then an index alone is read
            return found.filter(Q(left__in=id_list(ids)) | Q(right__in=id_list(ids)))
    in_options = Q(options__icontains=as_json(text)[1:-1])
    if text in ("[", ",", "]"):  # every list of options holds these, as JSON
        in_options = Q(options__regex=rf'^\[({_IN_QUOTES}", ?)*{_IN_QUOTES}\{text}')
    # Beside a source, options are searched only if they are a pair: they may be a scale's points.
    in_options &= Q(source="") | Q(left__isnull=False)
    return found.filter(Q(source__gt="", source__icontains=text) | in_options)


def answers(
    study: Study,
    *,
    annotator: int | None = None,
    item: int | None = None,
    stimulus: int | None = None,
) -> QuerySet:
    """The study's answers, newest first, or those of one annotator, item or stimulus."""
    rows = Answer.objects.select_related("item", "annotator").order_by("-id")
    if annotator is item is stimulus is None:
        return rows.filter(study=study)
    # Narrowed through their own indexes: with the study named, SQLite would walk all its answers.
    if annotator is not None:
        rows = rows.filter(
            annotator__in=list(study.annotators.filter(pk=annotator).values_list("pk", flat=True))
        )
    if item is not None:
        rows = rows.filter(item__in=list(study.items.filter(pk=item).values_list("pk", flat=True)))
    if stimulus is not None:
        showing = study.items.filter(Q(left__pk=stimulus) | Q(right__pk=stimulus))
        rows = rows.filter(item__in=list(showing.values_list("pk", flat=True)))
    return rows


def as_shown(answer: Answer) -> list[dict[str, Any]]:
    """The options in the order seen, each with its place in the choice, if it has one."""
    places = {option: place for place, option in enumerate(answer.choice, 1)}
    options, methods = answer.item.options, answer.item.methods
    return [
        {"text": options[i], "methods": methods and methods[i], "place": places.get(i)}
        for i in answer.order
    ]
