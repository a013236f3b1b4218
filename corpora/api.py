"""The API for listing, uploading, previewing and removing corpora."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Role
from corpora import library
from corpora.access import CorpusAPIView
from corpora.models import Corpus
from corpora.serializers import (
    CorpusPreviewSerializer,
    CorpusReadingSerializer,
    CorpusSerializer,
    CorpusUploadSerializer,
)
from jobs.api import JobSerializer


class CorpusList(generics.ListAPIView):
    """The corpora shared with you."""

    serializer_class = CorpusSerializer
    parser_classes = [MultiPartParser]
    queryset = Corpus.objects.none()

    def get_queryset(self) -> QuerySet[Corpus]:
        return Corpus.objects.visible_to(self.request.user)

    @extend_schema(request=CorpusUploadSerializer, responses={201: CorpusSerializer})
    def post(self, request: Request) -> Response:
        """Upload a corpus's files. Check `preview/`, then post to `start/`."""
        upload = CorpusUploadSerializer(data=request.data)
        settings = upload.settings()
        name, files = upload.validated_data["name"], upload.validated_data["files"]
        corpus = library.upload_corpus(
            name=name, files=files, settings=settings, owner=request.user
        )
        return Response(CorpusSerializer(corpus).data, status=201)


class CorpusDetail(CorpusAPIView):
    serializer_class = CorpusSerializer

    def get(self, request: Request, name: str) -> Response:
        """One corpus."""
        return Response(CorpusSerializer(self.corpus(ready=False)).data)

    def delete(self, request: Request, name: str) -> Response:
        """Remove a corpus that no study uses, with its space."""
        library.remove_corpus(corpus=self.corpus(Role.OWNER, ready=False))
        return Response(status=204)


class CorpusPreview(CorpusAPIView):
    serializer_class = CorpusPreviewSerializer

    def get(self, request: Request, name: str) -> Response:
        """How the first of the uploaded files would be read."""
        return Response(library.preview_upload(self.corpus(Role.EDITOR, ready=False)))

    @extend_schema(request=CorpusReadingSerializer)
    def put(self, request: Request, name: str) -> Response:
        """Read the uploaded files with other settings."""
        corpus = self.corpus(Role.EDITOR, ready=False)
        settings = CorpusReadingSerializer(data=request.data).settings()
        library.change_reading(corpus=corpus, settings=settings)
        return Response(library.preview_upload(corpus))


class CorpusStart(CorpusAPIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, name: str) -> Response:
        """Read the uploaded files and build the semantic space."""
        job = library.start_reading(corpus=self.corpus(Role.EDITOR, ready=False), user=request.user)
        return Response(JobSerializer(job).data, status=202)


urlpatterns = [
    path("corpora/", CorpusList.as_view()),
    path("corpora/<slug:name>/", CorpusDetail.as_view()),
    path("corpora/<slug:name>/preview/", CorpusPreview.as_view()),
    path("corpora/<slug:name>/start/", CorpusStart.as_view()),
]
