"""What a task's `planning` module provides. A task without one has no Plan page."""

from typing import Any, Protocol

from django import forms
from django.http import Http404

from experiments.models import Study
from jobs.run import Run
from phraselab.stats.planning.assumptions import Assumptions

Sizes = list[dict[str, Any]]


class Planner(Protocol):
    """The names in a task's `planning` module."""

    ASSUMPTIONS: Assumptions  # the usual ones
    WORDING: dict[str, tuple[str, str]]  # label and help for the form's fields that it uses
    FIELDS: dict[str, forms.Field]  # optional: the `Assumptions` that only it asks for
    UNITS: str  # what `items` counts
    PER_ITEM: str  # the heading of the sizes' `per_item`
    NOTE: str  # what the power is the power of
    RELIABILITY_OF: str  # a few words under that figure, unless there is a pooled one to show

    def design_facts(self, study: Study) -> dict[str, Any]:
        """Counts of the materials, by which a plan is known to be out of date."""

    def simulate(
        self, run: Run, study: Study, assumed: Assumptions, items: int | None
    ) -> tuple[int, Sizes]:
        """The number of units and each size's figures: of the study's design, or of `items`."""


def assumption(label: str, low: float, high: float, help_text: str = "") -> forms.FloatField:
    """A field of the plan's form for a number between these limits."""
    return forms.FloatField(label=label, min_value=low, max_value=high, help_text=help_text)


def planner(study: Study) -> Planner:
    """The study's `planning` module."""
    if "planning" not in study.task_app:
        raise Http404("This task has no planner.")
    return study.task_app.part("planning")
