"""What the endpoints that change or list a design have in common.

A task's view inherits one of these, names its function, and describes itself in its docstring.
"""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from common.api import valid
from common.listing import narrow
from experiments.access import StudyAPIView
from experiments.changes import Outcome, log_outcome
from experiments.endpoints import serializers
from jobs.api import JobSerializer
from jobs.models import Job

DONE = {200: serializers.OutcomeSerializer}
QUEUED = {202: JobSerializer}
STEP = DONE | QUEUED


def reply(result: Outcome | Job) -> Response:
    """The reply to a change: its outcome, or its job with status 202."""
    if isinstance(result, Job):
        return Response(JobSerializer(result).data, 202)
    return Response(serializers.OutcomeSerializer(result).data)


class DesignView(StudyAPIView):
    def sent(self) -> dict[str, Any]:
        """The request's checked body."""
        return valid(self.get_serializer(data=self.request.data))

    def logged(self, outcome: Outcome) -> Response:
        """Enter the outcome in the study's log, and reply with it."""
        return reply(log_outcome(self.study, self.request.user, outcome))


class ChangeView(DesignView):
    """Calls `change(study=..., **body)`, and logs its outcome."""

    change: Callable[..., Outcome]

    @extend_schema(responses=DONE)
    def post(self, request: Any, slug: str) -> Response:
        return self.logged(type(self).change(study=self.study, **self.sent()))


class QueueView(DesignView):
    """Calls `start(study=..., user=..., **body)`, which queues a job."""

    start: Callable[..., Job]

    @extend_schema(responses=QUEUED)
    def post(self, request: Any, slug: str) -> Response:
        return reply(type(self).start(study=self.study, user=request.user, **self.sent()))


class RebuildView(DesignView):
    """Calls `rebuild(study=..., user=...)`, which queues a job only for a large design."""

    rebuild: Callable[..., Outcome | Job]

    @extend_schema(request=None, responses=STEP)
    def post(self, request: Any, slug: str) -> Response:
        return reply(type(self).rebuild(study=self.study, user=request.user))


class WordsView(DesignView):
    """A list of words that `read(study)` gives and `save(study=..., words=...)` replaces."""

    serializer_class = serializers.WordListSerializer
    read: Callable[..., list[str]]
    save: Callable[..., Outcome]

    def get(self, request: Any, slug: str) -> Response:
        return Response({"words": type(self).read(self.study)})

    @extend_schema(responses=DONE)
    def put(self, request: Any, slug: str) -> Response:
        return self.logged(type(self).save(study=self.study, **self.sent()))


class OwnNamesView(DesignView):
    """The names of uploads that `read(study)` gives, and `remove(study=..., name=...)` removes."""

    serializer_class = serializers.OwnNamesSerializer
    read: Callable[..., list[str]]
    remove: Callable[..., Outcome]

    def get(self, request: Any, slug: str) -> Response:
        return Response({"names": type(self).read(self.study)})

    @extend_schema(parameters=[serializers.OwnNameQuery], responses=DONE)
    def delete(self, request: Any, slug: str) -> Response:
        query = valid(serializers.OwnNameQuery(data=request.query_params))
        return self.logged(type(self).remove(study=self.study, **query))


@extend_schema(parameters=[serializers.TextSearchQuery])
class Searchable(StudyAPIView, ListAPIView):
    def filter_queryset(self, queryset: QuerySet) -> QuerySet:
        return narrow(queryset.order_by("pk"), self.request.GET, ["text"], {})
