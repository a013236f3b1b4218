"""The API for exports, archives and imports."""

from dataclasses import fields

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from common.staging import stage
from common.table_upload import TableUploadSerializer
from exchange.imports.columns import import_fields
from exchange.imports.options import DAY_FIRST, LONGEST_NAME, PEOPLE, TIME_UNITS, Options
from exchange.imports.records import LISTED_FIELDS, listed_imports
from exchange.requests import request_export, request_import, request_restore, request_undo
from exchange.stored import KINDS, stored_files
from exchange.views import stored_response
from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from jobs.models import Job
from judgments.imported import Import
from phraselab.tables.mapping import check_names


class ExportSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(
        list(KINDS), default="csv", help_text="The format of the package's tables, or `archive`."
    )
    refit = serializers.BooleanField(
        allow_null=True,
        default=None,
        help_text="Whether to update the analysis first. By default, if the study is not large.",
    )


class StoredFileSerializer(serializers.Serializer):
    name = serializers.CharField()
    kind = serializers.ChoiceField(list(KINDS))
    size = serializers.IntegerField(help_text="In bytes.")
    created_at = serializers.DateTimeField()


class ImportSerializer(TableUploadSerializer):
    dates = serializers.ChoiceField(list(DAY_FIRST), default="auto", help_text="What 4/12 means.")
    codes = serializers.CharField(
        default="", max_length=500, help_text="What they mean, as in `f=left,j=right,0=tie`."
    )
    time_unit = serializers.ChoiceField(
        list(TIME_UNITS), default="", help_text="Of response times."
    )
    people = serializers.ChoiceField(
        list(PEOPLE), default="", help_text="Who the ids that the study has met before stand for."
    )
    model = serializers.CharField(
        default="",
        max_length=LONGEST_NAME,
        help_text="The language model that gave these answers, if people did not.",
    )
    replace = serializers.IntegerField(
        default=None, help_text="The number of the import that this file corrects."
    )


class ImportRecordSerializer(serializers.ModelSerializer):
    class Meta:
        model = Import
        fields = LISTED_FIELDS


class RestoreSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="A study archive.")
    slug = serializers.SlugField(
        max_length=60, required=False, allow_blank=True, help_text="By default, the study's own."
    )


def _accepted(job: Job) -> Response:
    return Response(JobSerializer(job).data, status=202)


class Exports(StudyAPIView):
    @extend_schema(operation_id="studies_exports_list", responses=StoredFileSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The exports and archives that are ready to download, newest first."""
        page = self.paginate_queryset(stored_files(self.study))  # type: ignore[arg-type]
        return self.get_paginated_response(StoredFileSerializer(page, many=True).data)

    @extend_schema(request=ExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make an export or an archive. The job's result has its `name`."""
        form = ExportSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        return _accepted(request_export(study=self.study, user=request.user, **form.validated_data))


class Download(StudyAPIView):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, name: str) -> FileResponse:
        """One export, or for editors an archive, as a zip file."""
        return stored_response(self.study, name, request.user)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> tuple:
        return super().perform_content_negotiation(request, force=True)  # Accept: application/zip


class Imports(StudyAPIView):
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="studies_imports_list", responses=ImportRecordSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The study's imports, newest first, with those that were undone."""
        page = self.paginate_queryset(listed_imports(self.study))
        return self.get_paginated_response(ImportRecordSerializer(page, many=True).data)

    @extend_schema(request=ImportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Import judgments. The job's result says what was `added` and `skipped`."""
        form = ImportSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        check_names(import_fields(self.study.task), form.mapping)
        job = request_import(
            study=self.study,
            upload=form.staged(),
            columns=form.mapping,
            header=form.has_header,
            encoding=form.named_encoding,
            options=Options(**{f.name: form.validated_data[f.name] for f in fields(Options)}),
            user=request.user,
        )
        return _accepted(job)


class OneImport(StudyAPIView):
    @extend_schema(responses=ImportRecordSerializer)
    def get(self, request: Request, slug: str, number: int) -> Response:
        """One import: its file, how it was read, and what it added."""
        record = get_object_or_404(listed_imports(self.study), number=number)
        return Response(ImportRecordSerializer(record).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def delete(self, request: Request, slug: str, number: int) -> Response:
        """Undo an import. The job's result says how many answers were `removed`."""
        get_object_or_404(listed_imports(self.study), number=number)
        return _accepted(request_undo(study=self.study, number=number, user=request.user))


class Restore(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=RestoreSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Make a study of your own from an archive. The job's result has its `slug`."""
        form = RestoreSerializer(data=request.data)
        form.is_valid(raise_exception=True)
        upload = stage(form.validated_data["file"], user_id=request.user.pk)
        slug = form.validated_data.get("slug", "")
        return _accepted(request_restore(upload=upload, slug=slug, user=request.user))


urlpatterns = [
    path("restore/", Restore.as_view()),
    path("studies/<slug:slug>/exports/", Exports.as_view()),
    path("studies/<slug:slug>/exports/<str:name>", Download.as_view()),
    path("studies/<slug:slug>/imports/", Imports.as_view()),
    path("studies/<slug:slug>/imports/<int:number>/", OneImport.as_view()),
]
