"""What the endpoints that change or list a design have in common."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from common.api import valid
from common.listing import narrow
from experiments.access import StudyAPIView
from experiments.changes import Outcome, log_outcome
from experiments.endpoints.serializers import OutcomeSerializer, TextSearchQuery
from jobs.api import JobSerializer
from jobs.models import Job

DONE = {200: OutcomeSerializer}
QUEUED = {202: JobSerializer}
STEP = DONE | QUEUED


def reply(result: Outcome | Job) -> Response:
    """The reply to a change: its outcome, or its job with status 202."""
    if isinstance(result, Job):
        return Response(JobSerializer(result).data, 202)
    return Response(OutcomeSerializer(result).data)


class DesignView(StudyAPIView):
    def sent(self) -> dict[str, Any]:
        return valid(self.get_serializer(data=self.request.data))

    def logged(self, outcome: Outcome) -> Response:
        return reply(log_outcome(self.study, self.request.user, outcome))


@extend_schema(parameters=[TextSearchQuery])
class Searchable(StudyAPIView, ListAPIView):
    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return narrow(queryset.order_by("pk"), self.request.GET, ["text"], {})
