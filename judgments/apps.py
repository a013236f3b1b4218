"""Registers the app, and lets the layer below ask about answers."""

from django.apps import AppConfig


class Judgments(AppConfig):
    name = "judgments"

    def ready(self) -> None:
        from experiments.collected import provide
        from judgments.collected import StoredAnswers

        provide(StoredAnswers())
