"""The API for adding a language model's surprisal as a predictor."""

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from experiments.access import StudyAPIView
from jobs.api import JobSerializer
from tasks.forced_choice.surprisal.requests import request_surprisal


class StudySurprisal(StudyAPIView):
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a language model's surprisal to the study's predictors. Needs the `neural` extra."""
        job = request_surprisal(study=self.study, user=request.user)
        return Response(JobSerializer(job).data, status=202)
