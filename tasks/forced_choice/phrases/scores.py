"""Each phrase's score as of the latest refit: the pages under Items, and the API's list."""

from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_GET
from drf_spectacular.utils import extend_schema
from rest_framework.serializers import ModelSerializer

from experiments.access import study_view
from experiments.models import Stimulus, Study
from judgments.monitor import tables
from judgments.monitor.api import RowList
from judgments.monitor.serializers import SearchQuery
from judgments.monitor.views import listed, with_answers
from phraselab.semantics.measures import LABELS

_SORTS = {"shown": "shown", "chosen": "chosen", "score": tables.ratio("chosen", "shown")}
COLUMNS = tables.SearchAndSorts(["text"], {"phrase": "text", **_SORTS, "pooled": "pooled"})


def item_list(request: Any, study: Study) -> HttpResponse | None:
    """The phrases with their scores, if the study has any."""
    if not study.stimuli.exists():
        return None
    listing = listed(request, _scored(study), COLUMNS)
    unsettled = not all(phrase.converged for phrase in listing.page)
    context = {"study": study, "listing": listing, "unsettled": unsettled}
    return render(request, "forced_choice/all_scores.html", context)


@require_GET
@study_view()
def phrase_page(request: Any, study: Study, phrase_id: int) -> HttpResponse:
    """One phrase's scores, answers and predictors."""
    phrase = get_object_or_404(study.stimuli, pk=phrase_id)
    values = phrase.predictors | phrase.uploaded
    names = [*(name for name in LABELS if name in values), *sorted(values.keys() - LABELS)]
    predictors = [(LABELS.get(name, name), values[name]) for name in names]
    rows, template = tables.answers(study, stimulus=phrase.pk), "forced_choice/phrase_scores.html"
    return with_answers(request, study, template, rows, phrase=phrase, predictors=predictors)


class ScoreSerializer(ModelSerializer):
    class Meta:
        model = Stimulus
        fields = [
            *("id", "text", "shown", "chosen", "pooled", "low", "high", "converged"),
            *("predictors", "uploaded"),
        ]


@extend_schema(parameters=[SearchQuery])
class ScoreList(RowList):
    """Phrases, as of the latest refit. Sort by phrase, shown, chosen, score or pooled."""

    serializer_class, columns = ScoreSerializer, COLUMNS

    def get_queryset(self) -> QuerySet:
        return _scored(self.study)


def _scored(study: Study) -> QuerySet:
    return study.stimuli.filter(Q(struck=False) | Q(shown__gt=0)).order_by("text")
