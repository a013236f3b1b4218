"""Studies, their settings and their state."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework.generics import ListAPIView
from rest_framework.response import Response

from accounts.models import Role
from common.api import valid
from experiments.access import PRIVATE_SETTINGS, StudyAPIView
from experiments.changes import log_outcome
from experiments.endpoints import serializers
from experiments.endpoints.steps import STEP, reply
from experiments.lifecycle.cloning import clone_study
from experiments.lifecycle.deleting import delete_study
from experiments.lifecycle.links import entry_links, preview_link
from experiments.lifecycle.states import checklist, next_states, set_state
from experiments.lifecycle.studies import (
    create_from_preset,
    create_study,
    update_settings,
    update_study,
)
from experiments.lifecycle.summary import summarise
from experiments.models import Study
from experiments.protocol import ConsentVersion
from jobs.api import JobSerializer
from phraselab.errors import InputError


class Studies(ListAPIView):
    """The studies that are shared with you, newest first."""

    serializer_class = serializers.StudySerializer
    queryset = Study.objects.none()

    def get_queryset(self) -> QuerySet:
        return Study.objects.visible_to(self.request.user).select_related("corpus").order_by("-pk")

    @extend_schema(request=serializers.NewStudySerializer, responses={201: serializer_class})
    def post(self, request: Any) -> Response:
        """Make an empty draft."""
        data = valid(serializers.NewStudySerializer(data=request.data, context={"view": self}))
        if ("task" in data) == ("preset" in data):
            raise InputError("Give either a task or a preset.")
        create: Any = create_from_preset if "preset" in data else create_study
        return Response(self.get_serializer(create(owner=request.user, **data)).data, 201)


class OneStudy(StudyAPIView):
    serializer_class = serializers.StudySerializer

    @property
    def to_change(self) -> Role:  # type: ignore[override]
        return Role.OWNER if self.request.method == "DELETE" else Role.EDITOR

    def get(self, request: Any, slug: str) -> Response:
        """One study."""
        return Response(self.get_serializer(self.study).data)

    def patch(self, request: Any, slug: str) -> Response:
        """Change its settings."""
        values = valid(self.get_serializer(self.study, data=request.data, partial=True))
        log_outcome(self.study, request.user, update_study(study=self.study, **values))
        return self.get(request, slug)

    @extend_schema(
        parameters=[serializers.DeletionQuery], responses={202: JobSerializer, 204: None}
    )
    def delete(self, request: Any, slug: str) -> Response:
        """Delete it, with all its answers. An open study must be paused or closed first."""
        query = valid(serializers.DeletionQuery(data=request.query_params))
        job = delete_study(study=self.study, user=request.user, **query)
        return reply(job) if job else Response(status=204)


class Clone(StudyAPIView):
    serializer_class = serializers.CloneSerializer

    @extend_schema(responses=STEP)
    def post(self, request: Any, slug: str) -> Response:
        """Make a draft with the same design and settings, under a new slug."""
        names = valid(self.get_serializer(data=request.data))
        return reply(clone_study(study=self.study, user=request.user, **names)[1])


class StudyProtocol(StudyAPIView):
    """Workload, quality control, screening, recruitment and the texts that annotators see.

    Viewers do not get the completion URL and codes.
    """

    serializer_class = serializers.ProtocolSerializer

    def get(self, request: Any, slug: str) -> Response:
        shown = dict(self.get_serializer(self.study.protocol).data)
        if (self.study.team.role_of(request.user) or Role.VIEWER) < Role.EDITOR:
            shown = {name: shown[name] for name in shown if name not in PRIVATE_SETTINGS}
        return Response(shown)

    def patch(self, request: Any, slug: str) -> Response:
        rules = valid(self.get_serializer(data=request.data, partial=True))
        texts = rules.pop("texts", None)
        outcome = update_settings(study=self.study, values={}, protocol=rules, texts=texts)
        log_outcome(self.study, request.user, outcome)
        return self.get(request, slug)


class Wording(StudyAPIView):
    """Every text that annotators see, by name. Change them through the protocol."""

    serializer_class = serializers.WordingSerializer

    def get(self, request: Any, slug: str) -> Response:
        return Response({"texts": self.study.protocol.wording()})


class ConsentVersions(StudyAPIView, ListAPIView):
    """Each consent text that somebody has agreed to."""

    serializer_class = serializers.ConsentVersionSerializer
    queryset = ConsentVersion.objects.none()

    def get_queryset(self) -> QuerySet:
        return self.study.consent_versions.all()


class Launch(StudyAPIView):
    serializer_class = serializers.LaunchSerializer

    def get(self, request: Any, slug: str) -> Response:
        """The state, the checklist and the links."""
        launch = summarise(self.study) | {
            "next_states": next_states(self.study),
            "checklist": checklist(self.study),
            "entry_links": entry_links(request, self.study),
            "preview_link": preview_link(request, self.study),
        }
        return Response(self.get_serializer(launch).data)

    def post(self, request: Any, slug: str) -> Response:
        """Open, pause or close the study, preview it, or return it to draft."""
        state = valid(self.get_serializer(data=request.data))["state"]
        set_state(study=self.study, state=state, user=request.user)
        return self.get(request, slug)
