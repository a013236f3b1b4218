"""The API for following and cancelling jobs."""

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from jobs import queue
from jobs.models import Job
from jobs.views import job_to_cancel


class JobSerializer(serializers.ModelSerializer):
    unattended = serializers.BooleanField(read_only=True, help_text="No worker is running.")
    committed = serializers.BooleanField(
        read_only=True, help_text="Its work has been saved, so it can no longer be cancelled."
    )

    class Meta:
        model = Job
        fields = [
            *("id", "title", "state", "progress", "message", "result", "error", "unattended"),
            *("committed", "cancel_requested", "created_at", "finished_at"),
        ]


class JobView(generics.GenericAPIView):
    serializer_class = JobSerializer
    lookup_url_kwarg = "job_id"
    queryset = Job.objects.none()

    def get_queryset(self) -> QuerySet[Job]:
        return queue.visible_jobs(self.request.user)


class JobList(JobView, generics.ListAPIView):
    """Background jobs, newest first."""


class JobDetail(JobView, generics.RetrieveAPIView):
    """One job. Poll it until its state is done, failed or cancelled."""


class JobCancel(APIView):
    @extend_schema(request=None, responses=JobSerializer)
    def post(self, request: Request, job_id: int) -> Response:
        """Ask a job to stop. If the answer says `committed`, it came too late and is refused."""
        job = job_to_cancel(request.user, job_id)
        queue.cancel(job)
        return Response(JobSerializer(job).data)


urlpatterns = [
    path("jobs/", JobList.as_view()),
    path("jobs/<int:job_id>/", JobDetail.as_view()),
    path("jobs/<int:job_id>/cancel/", JobCancel.as_view()),
]
