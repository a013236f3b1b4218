"""The table of jobs."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from accounts.models import Team
from jobs.presence import workers_present

LIVE = ("queued", "running")
NEWS_FOR = timedelta(hours=1)


class Job(models.Model):
    """The row is the truth about a job. A broker message only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict)
    undo = models.CharField(max_length=200, blank=True)
    title = models.TextField()
    key = models.CharField(max_length=300, blank=True, db_index=True)
    team = models.ForeignKey(Team, models.SET_NULL, null=True, related_name="jobs")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True)
    is_refit = models.BooleanField(default=False)  # one worker takes nothing else
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="pieces")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)

    created_at = models.DateTimeField(auto_now_add=True)
    woken_at = models.DateTimeField(null=True)
    started_at = models.DateTimeField(null=True)
    heartbeat_at = models.DateTimeField(null=True)
    committed_at = models.DateTimeField(null=True)  # see Run.commit
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                fields=["key"],
                condition=models.Q(state__in=LIVE) & ~models.Q(key=""),
                name="one_live_job_per_key",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def live(self) -> bool:
        return self.state in LIVE

    @property
    def committed(self) -> bool:
        """Whether the job's work has been published."""
        return self.committed_at is not None or self.state == self.State.DONE

    @property
    def time_left(self) -> timedelta | None:
        if self.state != self.State.RUNNING or self.started_at is None or self.progress < 0.03:
            return None
        return (timezone.now() - self.started_at) * (1 - self.progress) / self.progress

    @property
    def result_url(self) -> str:
        done = self.state == self.State.DONE and isinstance(self.result, dict)
        return self.result.get("url", "") if done else ""

    @property
    def followed(self) -> bool:
        """Whether people have asked for more since it ended, which its result's page now shows."""
        if not (self.team and self.finished_at):
            return False
        later = self.team.jobs.filter(pk__gt=self.pk, created_at__gt=self.finished_at)
        return later.exclude(user=None).exists()

    @property
    def done_since(self) -> bool:
        """Whether a later try at the same thing went well."""
        tries = Job.objects.filter(key=self.key, title=self.title, pk__gt=self.pk)
        return bool(self.key) and tries.filter(state=self.State.DONE).exists()

    @property
    def past(self) -> bool:
        """Whether the way it ended is no longer news."""
        ended = self.finished_at
        return ended is not None and (timezone.now() - ended > NEWS_FOR or self.done_since)

    @property
    def unattended(self) -> bool:
        return self.live and not workers_present()
