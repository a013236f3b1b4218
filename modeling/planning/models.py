"""A study's latest plan, with what it was simulated on."""

from django.db import models
from django.utils import timezone

from experiments.models import Study


class Plan(models.Model):
    """Simulated power, reliability, hours and cost at several sizes."""

    study = models.OneToOneField(Study, models.CASCADE, related_name="plan")
    created_at = models.DateTimeField(default=timezone.now)
    # The study's design and pay at the time, to tell when they change. Empty if not known.
    basis = models.JSONField(default=dict)
    assumptions = models.JSONField(default=dict)
    items = models.PositiveIntegerField()
    currency = models.CharField(max_length=3)
    sizes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Plan of study {self.study_id}"
