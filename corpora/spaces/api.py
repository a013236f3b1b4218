"""The API for a corpus's space, its evaluations and its predictions for phrases."""

from typing import Any

from django.http import FileResponse, Http404
from django.urls import include, path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Role
from common.api import valid
from common.table_upload import TableUploadSerializer
from corpora.access import CorpusAPIView
from corpora.spaces import actions, files, score_sets
from corpora.spaces import serializers as s
from jobs.api import JobSerializer
from jobs.models import Job
from phraselab.semantics.settings import SpaceSettings

STARTED = {202: JobSerializer}


def _started(job: Job) -> Response:
    return Response(JobSerializer(job).data, status=202)


class SpaceAPIView(CorpusAPIView):
    def editor(self) -> dict[str, Any]:
        return {"corpus": self.corpus(Role.EDITOR), "user": self.request.user}

    def paged(self, records: Any) -> Response:
        page = self.paginate_queryset(records)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)


class UploadView(SpaceAPIView):
    parser_classes = [MultiPartParser]

    def sent(self) -> dict[str, Any]:
        return valid(s.SpaceFileSerializer(data=self.request.data))

    def table(self, fields: list) -> Any:
        upload = TableUploadSerializer(data=self.request.data)
        valid(upload)
        return upload.table(fields)


class SpaceView(SpaceAPIView):
    @extend_schema(responses=s.SpaceSerializer)
    def get(self, request: Request, name: str) -> Response:
        """The space's sizes, settings and tuning."""
        if not (summary := files.space_summary(self.corpus())):
            raise Http404
        return Response(s.SpaceSerializer(summary).data)

    @extend_schema(request=s.SpaceSettingsSerializer, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Build the space. The present one serves until the new one is complete."""
        editor = self.editor()
        settings = SpaceSettings(**valid(s.SpaceSettingsSerializer(data=request.data)))
        return _started(actions.start_build(**editor, settings=settings))


class ImportView(UploadView):
    @extend_schema(request=s.SpaceFileSerializer, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Replace the space with vectors in word2vec text format."""
        return _started(actions.start_import(**self.editor(), **self.sent()))


class ExportView(SpaceAPIView):
    @extend_schema(responses={(200, "text/plain"): OpenApiTypes.STR})
    def get(self, request: Request, name: str) -> FileResponse:
        """The space in word2vec text format, once a POST here has prepared it."""
        return files.exported_file(self.corpus())

    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Prepare the word2vec file."""
        return _started(actions.start_export(**self.editor()))


class EvaluationList(UploadView):
    serializer_class = s.EvaluationSerializer

    @extend_schema(responses=s.EvaluationSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """The space's result on each uploaded set."""
        return self.paged(files.evaluations(self.corpus()))

    @extend_schema(request=s.SpaceFileSerializer, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Evaluate the space on a similarity or categorisation set, and keep the set."""
        return _started(actions.start_evaluation(**self.editor(), **self.sent()))


class EvaluationDetail(SpaceAPIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, key: str) -> Response:
        """Remove an evaluation set."""
        actions.remove_evaluation(**self.editor(), name=key)
        return Response(status=204)


class PhraseView(SpaceAPIView):
    @extend_schema(parameters=[s.PhraseQuerySerializer], responses=s.PhraseReportSerializer)
    def get(self, request: Request, name: str) -> Response:
        """One phrase's predictors, neighbours, corpus lines and predicted scores."""
        corpus = self.corpus()
        text = valid(s.PhraseQuerySerializer(data=request.query_params))["q"]
        found = actions.look_up(corpus=corpus, user=request.user, text=text)
        return Response(s.PhraseReportSerializer(found).data)


class ScoringView(UploadView):
    @extend_schema(request=TableUploadSerializer, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Score a list of phrases. The job's result holds the `token` of the table."""
        return _started(
            actions.start_scoring(**self.editor(), table=self.table([score_sets.PHRASE]))
        )


class ScoredView(SpaceAPIView):
    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.STR})
    def get(self, request: Request, name: str, token: str) -> FileResponse:
        """A scored list, kept for a week."""
        return files.scored_file(self.corpus(), token)


class ScoreSetList(UploadView):
    serializer_class = s.ScoreSetSerializer

    @extend_schema(responses=s.ScoreSetSerializer(many=True))
    def get(self, request: Request, name: str) -> Response:
        """The scores that predictions can be trained on: uploaded ones, and your studies'."""
        return self.paged(score_sets.visible_sets(self.corpus(), request.user))

    @extend_schema(request=TableUploadSerializer, responses=STARTED)
    def post(self, request: Request, name: str) -> Response:
        """Train on a table with `phrase`, `score` and, optionally, `shown`."""
        return _started(actions.add_scores(**self.editor(), table=self.table(score_sets.FIELDS)))


class ScoreSetDetail(SpaceAPIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, name: str, key: str) -> Response:
        """Remove uploaded scores and their model."""
        actions.remove_scores(**self.editor(), name=key)
        return Response(status=204)


class TrainingView(SpaceAPIView):
    @extend_schema(request=None, responses=STARTED)
    def post(self, request: Request, name: str, key: str) -> Response:
        """Train, or train again, on a set of scores."""
        return _started(actions.start_training(**self.editor(), name=key))


routes = [
    path("space/", SpaceView.as_view()),
    path("space/import/", ImportView.as_view()),
    path("space/export/", ExportView.as_view()),
    path("evaluations/", EvaluationList.as_view()),
    path("evaluations/<slug:key>/", EvaluationDetail.as_view()),
    path("phrase/", PhraseView.as_view()),
    path("scored/", ScoringView.as_view()),
    path("scored/<slug:token>/", ScoredView.as_view()),
    path("scores/", ScoreSetList.as_view()),
    path("scores/<slug:key>/", ScoreSetDetail.as_view()),
    path("scores/<slug:key>/train/", TrainingView.as_view()),
]
urlpatterns = [path("corpora/<slug:name>/", include(routes))]
