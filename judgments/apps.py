"""Registers the app, and lets the layer below ask about answers."""

from django.apps import AppConfig


class Judgments(AppConfig):
    name = "judgments"

    def ready(self) -> None:
        from experiments.collected import provide
        from experiments.lifecycle.clone_hooks import ALSO_COPY
        from judgments.collected import StoredAnswers
        from judgments.retention.models import copy_period

        provide(StoredAnswers())
        ALSO_COPY.add(copy_period)
